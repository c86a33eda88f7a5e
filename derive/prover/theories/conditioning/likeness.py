"""Two terms are equal if they are built alike from equal parts, in each case of the tests on their indices.

This goes under every binder, and makes no estimate. So it serves where one sample is written in two ways.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import combinations
from typing import Any

from derive.kernel import TRUTH, Fact, assume, combine, congruence, cut, discharge, generalize, resolve, specialize
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, TRUE, disjuncts, eq, negate, within
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, linear, variable
from derive.prover.core.cases import indicator_value, three_cases
from derive.prover.core.context import NORMAL, Context, by_cases, for_all
from derive.prover.core.families import families, is_about_indices
from derive.prover.core.instances import settle, trimmed
from derive.prover.core.normal_forms import Equal, simplify, solved_for
from derive.prover.core.outcomes import with_atom
from derive.prover.core.rewriting import with_equal_terms
from derive.prover.core.simplex import excluded_middle, follows
from derive.prover.core.state import Flag
from derive.prover.core.structure import closed_nodes, has, has_draw, has_means, is_unfiltered, nodes_in, short_range
from derive.prover.core.totals import over
from derive.prover.theories.sequences.neighbours import aligned

Prove = Callable[[Context, Node], Fact | None]
_RESTATED = Flag()
MAX_STATED, PAIR_WORK = 10, 1_500
_OPAQUE, _TIDIED = ("code", "sup"), ("sum", "inverse")


def by_likeness(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The other methods do not look inside a sample or a supremum, so the goal's are put as the facts write them."""
    if not _hidden(goal):
        return None
    inner = ctx.child()
    has_two = goal.op == "eq" and len(_hidden(goal)) > 1
    if has_two and (fact := alike(inner, goal) or _by_values(inner, goal, closed_nodes(goal, "at"))):
        return fact
    if _RESTATED.is_set(ctx):
        return None
    _RESTATED.set(inner)
    own = _opaque_parts(goal)
    assumed = [atom for formula in ctx.assumed[::-1] for atom in _opaque_parts(formula)]
    others = [atom for fact in ctx.stated[::-1] for atom in _opaque_parts(fact.formula) if atom not in own]
    new = [atom for atom in own if atom not in assumed]
    return _as_stated(inner, goal, list(dict.fromkeys([*own, *assumed, *others]))[:MAX_STATED], new, False)


def _hidden(term: Node) -> set[Node]:
    return {node for node in nodes_in(term) if node.op in _OPAQUE}


@lru_cache(maxsize=2_000)
def _opaque_parts(formula: Node) -> list[Node]:
    """The outermost means, suprema and samples, apart from what is given."""
    found = [] if has_draw(formula) else [atom for atom in closed_nodes(formula, "E", *_OPAQUE) if _hidden(atom)]
    return [a for a in found if not any(a in nodes_in(b)[:-1] for b in found)]


def _as_stated(ctx: Context, goal: Node, stated: list[Node], parts: list[Node], changed: bool) -> Fact | None:
    if not parts:
        return ctx.prove(goal, NORMAL) if changed else None
    atom, *others = parts
    stated, names = [other for other in stated if other is not atom], families(atom)
    for other in stated:
        is_near = other.op == atom.op and (atom.op == "code" or names & other.free) and _hidden(atom) != _hidden(other)
        is_near = is_near and (names != families(other) or may_be_alike(ctx, as_poly(atom) - as_poly(other)))
        if is_near and (fact := ctx.session.within(PAIR_WORK, ctx.cached, _by_parts, atom, other)):
            rest = partial(_as_stated, stated=stated, parts=others, changed=True)
            return with_value(ctx, goal, atom, Equal(as_poly(other), fact), rest)
    return _as_stated(ctx, goal, stated, others, changed)


def may_be_alike(ctx: Context, gap: Poly) -> bool:
    """False if the terms differ for a small sample, which is far quicker to see than that no proof is found."""
    ranges = [node.args[:2] for node in nodes_in(gap) if node.op in ("prod", "code", "greatest", "sum")]
    places = [index for node in nodes_in(gap) if node.op == "at" for index in node.args[1:] if index.integer]
    sizes = {var for _, hi in ranges for var in hi.free} - {var for lo, _ in ranges for var in lo.free}
    sizes -= {index.atom for index in places}
    indices = sorted((var for var in gap.free if var.integer and not var.args[2]), key=lambda var: var.key)
    small = o.substitute(gap, {var: as_poly(4 if var in sizes else 1 + k % 2) for k, var in enumerate(indices)})
    return not (small := _listed(ctx, small)).terms or any(
        node.op in ("sum", "greatest") or (node.op == "indicator" and node.args[0].op == "eq")
        for node in nodes_in(small)
    )


def _listed(ctx: Context, term: Any) -> Any:
    """Each sample or maximum of a fixed size as its entries."""
    if not has(term, "code", "greatest"):
        return term
    if isinstance(term, Poly):
        return linear((c, o.product(as_poly(_listed(ctx, atom)) for atom in m)) for m, c in term.terms.items())
    if term.op == "function":
        return o.function(var := ctx.session.fresh(term.args[0].integer), _listed(ctx, o.apply(term, as_poly(var))))
    is_listed = term.op == "code" or (term.op == "greatest" and is_unfiltered(term))
    if is_listed and (count := (term.args[1] - term.args[0]).value) is not None:
        entries = [_listed(ctx, o.apply(term.args[-1], term.args[0] + k)) for k in range(int(count))]
        entries = entries if term.op == "code" else sorted(entries, key=lambda entry: entry.key)
        return o.at(variable(f"#{term.op}", False, int(count) + 1), ZERO, *entries)
    return o.BUILD[term.op](*[_listed(ctx, part) for part in term.args])


def for_equations(ctx: Context) -> Context:
    """Without the bounds and the means of random variables, whose instances would only slow `alike` down."""
    if any(has(formula, "sup", "member") for formula in ctx.known):
        return ctx  # Two suprema are alike only if a bound shows that they exist.
    return ctx.only(_may_equate)


@lru_cache(maxsize=2_000)
def _may_equate(formula: Node) -> bool:
    nodes = nodes_in(formula)
    has_equation = any(node.op == "eq" and not has_means(node) for node in nodes)
    return formula.op != "independent" and (has_equation or all(not var.args[2] or var.integer for var in formula.free))


def alike(ctx: Context, goal: Node) -> Fact | None:
    """An equation, by its structure and the plain equations that are known."""
    return TRUTH if goal is TRUE else ctx.cached(_alike, goal) if goal.op == "eq" else None


def _alike(ctx: Context, goal: Node) -> Fact | None:
    ctx.session.spend(5)
    ctx.mention(goal)
    settle(ctx)
    if fact := ctx.entails(goal):
        return fact
    gap, leaves = goal.args[0], set(closed_nodes(goal, "var", "at", "code"))
    for fact in ctx.comparisons:
        if (atom := _defined_by(fact.formula)) in leaves and (step := solved_for(atom, fact)):
            return with_value(ctx, goal, atom, step, alike)
    if switch := switch_in(gap):
        return by_switch(ctx, goal, switch, alike)
    is_a_pair = len(gap.terms) == 2 == len(gap.atoms()) and not sum(gap.terms.values())
    if (
        fact := _with_ranges_aligned(ctx, goal)
        or (not is_a_pair and _term_by_term(ctx, gap))
        or _pair_by_pair(ctx, goal)
    ):
        return fact
    is_open = not has(gap, *_OPAQUE, "E")
    if is_open and any(atom.op in _TIDIED for atom in gap.atoms()) and (tidy := simplify(ctx, gap)).poly != gap:
        return (fact := alike(ctx, eq(tidy.poly))) and follows(goal, fact, tidy.fact)
    return None if gap.height else _by_values(ctx, goal, gap.atoms())


def _by_values(ctx: Context, goal: Node, atoms: Iterable[Node]) -> Fact | None:
    """In each case of a clause that may give one of the atoms a value."""
    wanted = set(atoms)
    clauses = [clause for clause in ctx.clauses if any(_defined_by(case) in wanted for case in clause.formula.args)]
    undecided = (trimmed(ctx, clause) or clause for clause in clauses if not any(map(ctx.entails, clause.formula.args)))
    clause = min(undecided, key=lambda clause: len(disjuncts(clause.formula)), default=None)
    return clause and _in_each_case(ctx, clause, goal, lambda inner, _: alike(inner, goal))


def _defined_by(formula: Node) -> Node | None:
    """The part that a plain equation gives in terms of older ones, so that no rewriting goes round in a circle."""
    if formula.op != "eq" or any(
        len(m) > 1 or (m and m[0].op not in ("var", "at", "code")) for m in formula.args[0].terms
    ):
        return None
    p = formula.args[0]
    atom = max(p.atoms(), key=_age)
    rest = p * (1 / p.terms[atom,]) - as_poly(atom)
    return atom if atom not in nodes_in(rest) and (rest.integer or not atom.integer) else None


def _age(atom: Node) -> tuple[int, int, int, int]:
    outcome, index = (max((var.args[1] for var in atom.free if var.integer is k), default=0) for k in (False, True))
    return outcome, index, len(nodes_in(atom)), atom.key


def with_value(ctx: Context, goal: Node, atom: Node, step: Equal, prove: Prove) -> Fact | None:
    """The goal, from the same with a value in the place of the atom."""
    hole = ctx.session.fresh(atom.integer and step.poly.integer)
    shape = o.function(hole, with_atom(ctx, goal, atom, as_poly(hole)))  # type: ignore[arg-type]
    if not (fact := prove(ctx, o.apply(shape, step.poly))):
        return None
    back = resolve(congruence(shape, step.poly, as_poly(atom), combine([(-1, step.fact)])), fact)
    return back if back.formula is goal else follows(goal, back)


def switch_in(term: Poly | Node) -> Node | None:
    """The indicator of a test on indices, or on entries that it chooses between. Inner ones come first."""
    tests = [a for a in closed_nodes(term, "indicator") if a.args[0].op in COMPARISONS and not a.height]
    on_indices = (a for a in tests if is_about_indices(a))
    return next(on_indices, None) or next((a for a in tests if a.args[0].op == "eq"), None)


def _value_of(ctx: Context, switch: Node, case: Node) -> Equal:
    """The indicator's value, assuming the case: that its test holds, or that it fails."""
    holds = case is switch.args[0]
    return Equal(as_poly(int(holds)), indicator_value(ctx, switch.args[0], holds))


def by_switch(ctx: Context, goal: Node, switch: Node, prove: Prove) -> Fact | None:
    """The goal, from the same with the indicator at 1 and at 0."""
    test = switch.args[0]
    clause = three_cases(test) if test.op == "eq" else excluded_middle(test)

    def in_case(inner: Context, case: Node) -> Fact | None:
        side = test if case is test else negate(test)
        value, known = _value_of(ctx, switch, side), inner.entails(side)
        inner.add(known)
        return known and with_value(inner, goal, switch, value._replace(fact=cut(value.fact, known)), prove)

    return _in_each_case(ctx, trimmed(ctx, clause) or clause, goal, in_case)


def in_every_case(ctx: Context, goal: Node) -> Fact | None:
    """A goal on indices that is plain once its tests are decided."""
    return by_switch(ctx, goal, switch, in_every_case) if (switch := switch_in(goal)) else ctx.prove(goal)


def _in_each_case(ctx: Context, clause: Fact, goal: Node, prove: Prove) -> Fact | None:
    return by_cases(clause, goal, lambda case: prove(ctx.assuming(case), case))


def _for_any(ctx: Context, *ends: Poly) -> tuple[Context, Node]:
    var = ctx.session.fresh(integer=bool(ends))
    return ctx.assuming(within(as_poly(var), *ends)) if ends else ctx.child(), var


def _term_by_term(ctx: Context, gap: Poly) -> Fact | None:
    for total in dict.fromkeys(over(atom) for atom in gap.atoms() if atom.op in ("sum", "E")):
        if all(sum(atom.op in ("sum", "E") and over(atom) == total for atom in m) == 1 for m in gap.terms):
            inner, var = _for_any(ctx, *total.ends)
            merged = total.merge(ctx, gap, var)
            if merged and (each := alike(inner, eq(merged.body))) and (fact := total.lift_identity(ctx, var, each)):
                return follows(eq(gap), fact, merged.fact)
    return None


def _pair_by_pair(ctx: Context, goal: Node) -> Fact | None:
    for first, second in combinations(goal.args[0].atoms(), 2):
        if first.op == second.op and (fact := ctx.cached(_by_parts, first, second)):
            return with_value(ctx, goal, first, Equal(as_poly(second), fact), alike)
    return None


def _by_parts(ctx: Context, first: Node, second: Node) -> Fact | None:
    goal = eq(gap := as_poly(first) - as_poly(second))
    ours, theirs = (atom.args[0] if atom.op == "indicator" else atom for atom in (first, second))
    if ours.op != theirs.op or len(ours.args) != len(theirs.args) or ours.op == "var":
        return None
    if ours.op == "max" and (crossed := _by_arguments(ctx, first, second, ours.args, theirs.args[::-1])):
        return crossed
    if ours.op in ("abs", "eq") and (flipped := _by_arguments(ctx, first, second, ours.args, (-theirs.args[0],))):
        return flipped
    if all(isinstance(a, Poly) or a is b for a, b in zip(ours.args, theirs.args, strict=True)):
        return _by_arguments(ctx, first, second, ours.args, theirs.args)
    if ours.args[:-1] != theirs.args[:-1]:
        return None
    fact = _term_by_term(ctx, gap) if ours.op in ("sum", "E") else _by_bodies(ctx, ours, theirs)
    return (
        (fact and follows(goal, fact)) or _transposed(ctx, first, second) or _negated(_transposed(ctx, second, first))
    )


def _negated(fact: Fact | None) -> Fact | None:
    return fact and combine([(-1, fact)])


def _transposed(ctx: Context, first: Node, second: Node) -> Fact | None:
    """The first is the second with two of its terms in each other's places."""
    if first.op not in ("sum", "greatest") or (first.op == "greatest" and not is_unfiltered(first)):
        return None
    index = ctx.session.fresh(integer=True)
    tests = [
        atom.args[0]
        for atom in closed_nodes(o.apply(first.args[-1], as_poly(index)), "indicator")
        if index in atom.free
    ]
    places = [
        as_poly(index) - t.args[0] * c
        for t in tests
        if t.op == "eq" and (c := t.args[0].terms.get((index,))) in (1, -1)
    ]
    if len(places := list(dict.fromkeys(places))) != 2:
        return None
    values = {"a": first.args[0], "b": first.args[1], "j": places[0], "k": places[1], "f": second.args[-1]}
    step = solved_for(second, ctx.rule(f"{first.op}_transposed", **values))
    if not step or not (other := step.poly.atom) or other.op != first.op:
        return None
    same = (
        TRUTH
        if other is first
        else (_term_by_term(ctx, as_poly(first) - step.poly) if first.op == "sum" else _by_bodies(ctx, first, other))
    )
    return same and follows(eq(as_poly(first) - as_poly(second)), same, step.fact)


def _by_arguments(
    ctx: Context, first: Node, second: Node, ours: tuple[Any, ...], theirs: tuple[Any, ...]
) -> Fact | None:
    op, facts = (first.args[0] if first.op == "indicator" else first).op, []
    for k, (old, new) in enumerate(zip(ours, theirs, strict=True)):
        if old != new:
            if not (equal := alike(ctx, eq(old - new))):
                return None
            hole = ctx.session.fresh(old.integer and new.integer)
            built = o.BUILD[op](*theirs[:k], as_poly(hole), *ours[k + 1 :])
            shape = o.function(hole, o.indicator(built) if first.op == "indicator" else built)
            facts.append(congruence(shape, old, new, equal))
    return follows(eq(as_poly(first) - as_poly(second)), *facts) if facts else None


def _by_bodies(ctx: Context, first: Node, second: Node) -> Fact | None:
    if first.op not in ("sup", "prod", "code", "greatest"):
        return None
    if first.op == "sup":
        var = ctx.session.fresh()
        inner = ctx.assuming(o.apply(first.args[0], as_poly(var)))
    else:
        inner, var = _for_any(ctx, *first.args[:2])
    old, new = (o.apply(atom.args[-1], as_poly(var)) for atom in (first, second))
    return (each := alike(inner, eq(old - new))) and with_equal_terms(ctx, first, var, Equal(new, each))


def _with_ranges_aligned(ctx: Context, goal: Node) -> Fact | None:
    """Sums that differ in a few terms at their ends."""
    if (
        not any(atom.op == "sum" for atom in goal.args[0].atoms())
        or len({n.args[:2] for n in closed_nodes(goal, "sum")}) < 2
    ):
        return None
    (step,) = aligned(ctx, [goal.args[0]])
    return (fact := alike(ctx, eq(step.poly))) and follows(goal, fact, step.fact)


def agreeing(ctx: Context, ours: Poly, theirs: Poly) -> Context:
    """A context that assumes two samples to be equal, and knows it of their entries."""
    inner = ctx.child()
    for fact in _entries(ctx, ours, theirs, assume(eq(ours - theirs))):
        inner.add(fact)
    return inner


def _on_condition(ctx: Context, case: Node, fact: Fact) -> Fact:
    """With its "for all" in front, where the instances are found."""
    if fact.formula.op != "all":
        return discharge(case, fact)
    index = ctx.session.fresh(integer=True)
    return generalize(index, _on_condition(ctx, case, specialize(fact, as_poly(index))))


def _entries(ctx: Context, ours: Poly, theirs: Poly, fact: Fact) -> Iterator[Fact]:
    if ours == theirs:
        return
    first, second, index = ours.atom, theirs.atom, ctx.session.fresh(integer=True)
    if first and first.op == "at":
        yield fact
    elif switch := switch_in(ours - theirs):
        shapes = [
            o.function(index, with_atom(ctx, side, switch, as_poly(index))) for side in (ours, theirs, ours - theirs)
        ]
        for case in (switch.args[0], negate(switch.args[0])):
            value = _value_of(ctx, switch, case)
            decided = combine([(1, fact), (-1, congruence(shapes[2], as_poly(switch), *value))])
            sides = (o.apply(shape, value.poly) for shape in shapes[:2])
            yield from (_on_condition(ctx, case, entry) for entry in _entries(ctx, *sides, decided))  # type: ignore[call-arg]
    elif first and second and first.op == second.op == "vector":
        sides = (o.coordinate(side, as_poly(index)) for side in (ours, theirs))
        hole = ctx.session.fresh()
        each = congruence(o.function(hole, o.coordinate(as_poly(hole), as_poly(index))), ours, theirs, fact)
        yield from (generalize(index, entry) for entry in _entries(ctx, *sides, each))  # type: ignore[call-arg]
    elif first and second and first.op == second.op == "code" and first.args[:2] == second.args[:2]:
        (lo, hi, f), g = first.args, second.args[2]
        each = cut(ctx.instance("sample_entries", a=lo, b=hi, f=f, g=g) or TRUTH, fact)
        listed = short_range(lo, hi)
        for k in listed or [as_poly(index)]:
            member = resolve(specialize(each, k), assume(within(k, lo, hi)))
            for entry in _entries(ctx, o.apply(f, k), o.apply(g, k), member):
                yield entry if listed else for_all(index, lo, hi, entry)
    else:
        yield fact
