"""Instances of axioms and of quantified facts, at the terms that occur.

A quantified fact is tried wherever one of its indexed families occurs with a matching index, and a real variable
wherever a subterm has the same shape. Terms that instances bring in are used in turn, up to the context's `reach`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.kernel import Fact, assume, choose, discharge, generalize, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, both, disjuncts, ge, negate, within
from derive.kernel.nodes import ONE, Node, Poly, as_poly
from derive.prover.core.context import Context, as_clause, by_cases
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks, Memo
from derive.prover.core.structure import divide, is_closed, nodes_in, parts, poly_of

MAX_INDICES, MAX_LATE_INDICES = 24, 4
_WIDELY: Marks[tuple[Node, int]] = Marks()  # A quantified fact's function, and how many means there were.
SPARINGLY: Marks[Node] = Marks()  # The functions of the quantified facts that are taken only where an index says so.
_TRIGGERED: Marks[tuple[Node, int, int, int]] = Marks()
_INSTANTIATED: Marks[tuple[Node, Poly]] = Marks()
_INSTANCES: Memo[tuple[Fact, Poly], Fact] = Memo()


def settle(ctx: Context) -> bool:
    """Bring the context up to date with the terms that it has met. Returns whether there were any."""
    if not ctx.unseen or ctx.simplex.conflict:
        return False
    while ctx.unseen and not ctx.simplex.conflict:
        waiting, ctx.unseen = ctx.unseen, []
        for term, generation in waiting:
            _note_atoms(ctx, term, generation)
            _note_indices(ctx, term, generation)
            if isinstance(term, Node) and term.op == "or" and term in ctx.known:
                _note_extremes(ctx, ctx.known[term], generation)
            elif isinstance(term, Node) and term.op == "all" and term in ctx.known and _is_mixed(term):
                var = ctx.session.fresh()
                for part in _parts_without(ctx, var, specialize(ctx.known[term], as_poly(var))):
                    ctx.add(part, generation)
        instantiate_universals(ctx)
    return True


@lru_cache(maxsize=2_000)
def _is_mixed(universal: Node) -> bool:
    """Whether a fact about every outcome has a conjunct that is not about the outcome."""
    var = universal.args[0].args[0]
    joined = (node for node in nodes_in(universal) if node.op == "and" and var in node.free)
    return not var.integer and any(var not in part.free for node in joined for part in node.args)


def _parts_without(ctx: Context, var: Node, fact: Fact) -> Iterator[Fact]:
    """What the fact says that is not about the variable."""
    formula = fact.formula
    if var not in formula.free:
        yield fact
    elif formula.op == "and":
        yield from (part for conjunct in split(fact) for part in _parts_without(ctx, var, conjunct))
    elif formula.op == "all":
        index = ctx.session.fresh(formula.args[0].args[0].integer)
        yield from (generalize(index, part) for part in _parts_without(ctx, var, specialize(fact, as_poly(index))))
    elif formula.op == "or" and sum(var in case.free for case in formula.args) == 1:
        guard = both(*[negate(case) for case in formula.args if var not in case.free])
        yield from (discharge(guard, part) for part in _parts_without(ctx, var, resolve(fact, *split(assume(guard)))))


def _note_extremes(ctx: Context, clause: Fact, generation: int) -> None:
    """What takes one of a few numbers lies between the least and the greatest."""
    cases = clause.formula.args
    if not cases or any(case.op != "eq" for case in cases):
        return
    moving, values = [], []
    for p in (case.args[0] for case in cases):
        scale, unit = o.primitive(p - (constant := p.terms.get((), 0)))
        moving.append(unit)
        values.append(-constant / scale)
    if len(set(moving)) == 1:
        for bound in (ge(moving[0] - min(values)), ge(max(values) - moving[0])):
            ctx.add(by_cases(clause, bound, lambda case, bound=bound: follows(bound, assume(case))), generation)  # type: ignore[misc]


def _note_atoms(ctx: Context, term: Poly | Node, generation: int) -> None:
    if isinstance(term, Node):
        if term.op in COMPARISONS or term.op in ("and", "or", "not", "member"):
            for part in parts(term):
                _note_atoms(ctx, part, generation)
        return
    for monomial in term.terms:
        if monomial and monomial not in ctx.monomials:
            ctx.monomials[monomial] = None
            for atom in monomial:
                if atom not in ctx.atoms:
                    ctx.atoms[atom] = generation
                    _describe(ctx, atom, generation)


def _describe(ctx: Context, atom: Node, generation: int) -> None:
    for part in parts(atom):
        _note_atoms(ctx, part, generation)
    for name, values in ctx.knowledge.lemmas.find("always", atom) if atom.op not in ("var", "at") else ():
        ctx.add(ctx.instance(name, **values), generation)
    if atom.op == "indicator":
        ctx.add(ctx.instance("indicator_bounds", S=lambda _: atom.args[0], x=0), generation)
    elif atom.op == "E" and all(factor.op == "indicator" for factor in atom.args[0].args[1].atoms()):
        ctx.add(ctx.instance("chance_bounds", X=atom.args[0]), generation)
    elif atom.op == "greatest":
        _describe_greatest(ctx, atom, generation)


def _describe_greatest(ctx: Context, atom: Node, generation: int) -> None:
    lo, hi, condition, f = atom.args
    ctx.add(ctx.instance("max_upper", a=lo, b=hi, S=condition, f=f), generation)
    member = lo
    if condition.args[1] is not TRUE:
        var = ctx.session.fresh(integer=True)
        inhabited = o.exists(var, both(within(as_poly(var), lo, hi), o.apply(condition, as_poly(var))))
        if inhabited.op != "any":
            return
        member = o.some(inhabited.args[0])
        if known := ctx.known.get(inhabited):
            ctx.add(choose(known)[1], generation)
    attained = ctx.instance("max_attained", a=lo, b=hi, S=condition, f=f, j=member)
    ctx.add(trimmed(ctx, as_clause(attained)), generation, stated=True)


@lru_cache(maxsize=4_000)
def _indexed(term: Poly | Node) -> tuple[tuple[tuple, Poly], ...]:
    """Each index in the term, with its place: the family and the position. So is k in P(J == k)."""
    nodes = (node for node in nodes_in(term) if node.op in ("at", "member"))
    places = [((node.args[0], k), index) for node in nodes for k, index in enumerate(node.args[1:])]
    bodies = (node.args[0].args for node in nodes_in(term) if node.op == "E")
    for outcome, test in ((var, a.args[0]) for var, body in bodies for a in body.atoms() if a.op == "indicator"):
        random = [atom for atom in test.args[0].atoms() if outcome in atom.free] if test.op == "eq" else []
        if len(random) == 1 and random[0].op == "at" and (c := test.args[0].terms.get((random[0],))) in (1, -1):
            places.append(((random[0].args[0], -1), as_poly(random[0]) - test.args[0] * c))
    return tuple(dict.fromkeys(places))


@lru_cache(maxsize=4_000)
def _closed_indices(term: Poly | Node) -> tuple[tuple[tuple, Poly], ...]:
    return tuple((place, index) for place, index in _indexed(term) if is_closed(index))


def _note_indices(ctx: Context, term: Poly | Node, generation: int) -> None:
    for place, index in _closed_indices(term):
        seen = ctx.indices.get(place, {})
        if seen.get(index, generation + 1) > generation:
            earliest = min([generation, *(other[index] for other in ctx.indices.values() if index in other)])
            ctx.indices[place] = {**seen, index: earliest}  # Children share these tables.


@lru_cache(maxsize=5_000)
def _triggers(universal: Node) -> tuple[tuple[tuple, Poly, Poly], ...]:
    """(place, scale, offset) for each index of the form variable/scale + offset."""
    var = o.fresh("#trigger", universal.args[0].args[0].integer, universal)
    found: dict[tuple[tuple, Poly, Poly], None] = {}
    for place, index in _indexed(o.apply(universal.args[0], as_poly(var))):
        slope, offset = divide(index, (var,))
        if slope.value and var not in offset.free and is_closed(offset):
            found[place, o.inverse(slope), offset] = None
    return tuple(found)


@lru_cache(maxsize=2_000)
def _is_a_dependence(universal: Node) -> bool:
    """That two outcomes which agree on one thing agree on another. Its instances are only cases for a search to try."""
    var, inner = universal.args[0].args
    if var.integer or inner.op != "all" or inner.args[0].args[0].integer:
        return False
    cases = disjuncts(inner.args[0].args[1])
    both_ways = (o.substitute(case.args[0], {var: as_poly(inner.args[0].args[0])}) for case in cases)
    return sorted(case.op for case in cases) == ["eq", "ne"] and not any(gap.terms for gap in both_ways)


@lru_cache(maxsize=2_000)
def _bounds_a_random_total(universal: Node) -> bool:
    """A goal may have only the names in the bound, and so no index that would call for this fact."""
    var, body = universal.args[0].args
    atoms = body.args[0].atoms() if body.op in ("ge", "gt") and not var.integer else []
    totals = [atom for atom in atoms if atom.op == "sum" and var in atom.free]
    return bool(totals) and any(atom.op == "var" and not atom.integer and atom is not var for atom in atoms)


def instantiate_universals(ctx: Context) -> None:
    for universal in ctx.universals:  # Instances that are themselves quantified join the list as it goes.
        if _is_a_dependence(formula := universal.formula):
            continue
        triggers, var = _triggers(formula), ctx.bound
        is_over_integers = formula.args[0].args[0].integer
        if var and (is_over_integers and not triggers if var.integer else _bounds_a_random_total(formula)):
            instantiate_at(ctx, universal, as_poly(var))
        for k, (place, scale, offset) in enumerate(triggers):
            seen = ctx.indices.get(place)
            if not seen or not _TRIGGERED.add(ctx, (formula, k, len(seen), ctx.reach)):
                continue
            is_plain = not offset.terms and scale == ONE
            for index, generation in _worth_trying(seen):
                if generation <= ctx.reach:
                    instantiate_at(ctx, universal, index if is_plain else (index - offset) * scale, generation)


def _worth_trying(seen: dict[Poly, int]) -> list[tuple[Poly, int]]:
    """The first indices, and the last few that no instance brought in, as those are the goal's own."""
    indices = list(seen.items())
    return indices[:MAX_INDICES] + [pair for pair in indices[MAX_INDICES:] if not pair[1]][-MAX_LATE_INDICES:]


def instantiate_at(ctx: Context, universal: Fact, value: Poly, generation: int = 0) -> bool:
    formula = universal.formula
    if (formula.args[0].args[0].integer and not value.integer) or not _INSTANTIATED.add(ctx, (formula, value)):
        return False
    if (instance := _INSTANCES.of(ctx.session).get((universal, value))) is None:
        ctx.session.spend(8)
        instance = _INSTANCES.of(ctx.session)[universal, value] = specialize(universal, value)
    return ctx.add(trimmed(ctx, instance), generation + 1, stated=True)


def trimmed(ctx: Context, clause: Fact | None) -> Fact | None:
    """The clause without the alternatives, such as "out of range", that linear arithmetic rules out."""
    if clause is None or clause.formula.op != "or":
        return clause
    alternatives = [part for part in clause.formula.args if part.op in COMPARISONS]
    return resolve(clause, *[denial for part in alternatives if (denial := ctx.entails(negate(part)))])


def instantiate_widely(ctx: Context) -> bool:
    """Instances that no index suggests: at the ends of a range, by shape, and at the variables that occur."""
    added, mentioned = False, sum(atom.op == "E" and not generation for atom, generation in ctx.atoms.items())
    for universal in list(ctx.universals):
        f = universal.formula.args[0]
        if SPARINGLY.has(ctx, f) or _is_a_dependence(universal.formula) or not _WIDELY.add(ctx, (f, mentioned)):
            continue
        var = o.fresh("#trigger", f.args[0].integer, f)
        body = o.apply(f, as_poly(var))
        values = [*_range_ends(var, body), *_by_shape(ctx, var, body)]
        if not _triggers(universal.formula):
            values += [as_poly(a) for a in ctx.atoms if a.op == "var" and a.integer >= var.integer][:MAX_INDICES]
        before = len(ctx.universals)
        for value in dict.fromkeys(values):
            added |= instantiate_at(ctx, universal, value, ctx.reach)
        for inner in ctx.universals[before:][4:]:
            SPARINGLY.add(ctx, inner.formula.args[0])
    return added


def _range_ends(var: Node, body: Node) -> Iterator[Poly]:
    for guard in disjuncts(body):
        if guard.op in ("ge", "gt") and (inside := negate(guard)).op == "ge":
            slope, rest = divide(inside.args[0], (var,))
            if slope.value and var not in rest.free:
                yield -rest * o.inverse(slope)


def _by_shape(ctx: Context, var: Node, body: Node) -> Iterator[Poly]:
    patterns = [node for node in nodes_in(body) if var in node.free and node.op != "var" and is_closed(node)]
    for atom in [atom for atom, generation in ctx.atoms.items() if generation <= ctx.reach]:
        for pattern in patterns:
            if pattern.op == atom.op:
                for value in dict.fromkeys(guesses(var, pattern, atom)):
                    if is_closed(value) and (value.integer or not var.integer):
                        yield value


def guesses(var: Node, pattern: Poly | Node, target: Poly | Node) -> Iterator[Poly]:
    """Values of the variable that may make the pattern into the target."""
    if var not in pattern.free:
        return
    if isinstance(pattern, Node) and isinstance(target, Node):
        if pattern.op == target.op and len(pattern.args) == len(target.args):
            for inner, other in zip(parts(pattern), parts(target), strict=True):
                yield from guesses(var, inner, other)
    elif isinstance(pattern, Poly) and isinstance(target, Poly):
        slope, rest = divide(pattern, (var,))
        if slope.terms and var not in slope.free and var not in rest.free:
            # A comparison inside an indicator is scaled, so its bound part gives the scale.
            anchor = next((m for m in rest.terms if m in target.terms and not is_closed(poly_of(m))), None)
            scaled = target if anchor is None else target * (rest.terms[anchor] / target.terms[anchor])
            monomial, coefficient = next(iter(slope.terms.items()))
            bound = tuple(atom for atom in monomial if not is_closed(atom))
            share = divide(scaled - rest, bound)[0]
            yield share * o.inverse(Poly({tuple(a for a in monomial if a not in bound): coefficient}))
        for inner in pattern.atoms():
            for other in target.atoms():
                yield from guesses(var, inner, other)
