"""The method for goals on vectors and matrices, and their place in the normal form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from derive.kernel import Fact, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, conjuncts, disjuncts, eq, ge, negate, within
from derive.kernel.nodes import ZERO, Node, Poly, as_poly, by_key
from derive.prover.core.context import BUDGETS, LINEAR, NORMAL, Context, briefly, opened, with_proofs
from derive.prover.core.instances import settle
from derive.prover.core.knowledge import AtomRule
from derive.prover.core.normal_forms import simplified_fact, simplify
from derive.prover.core.plans import by_clearing
from derive.prover.core.rewriting import learned, witnessed
from derive.prover.core.shapes import leaves
from derive.prover.core.signs import Positive, times
from derive.prover.core.simplex import follows
from derive.prover.core.structure import closed_nodes, has, is_closed, nodes_in, nodes_of, range_of
from derive.prover.engines.numbers import by_numbers
from derive.prover.theories.extrema.suprema import learn_suprema
from derive.prover.theories.matrices.algebra import algebra_of, entries_reduced
from derive.prover.theories.matrices.convexity import at_points, vectors_near
from derive.prover.theories.matrices.determinants import positive_traces
from derive.prover.theories.matrices.equations import is_equation, over_vectors
from derive.prover.theories.matrices.estimates import completions
from derive.prover.theories.matrices.forms import as_code, roots_of, sign_of_squares, size_of, vectors_in
from derive.prover.theories.matrices.means import entry_by_entry
from derive.prover.theories.matrices.networks import LETTERS, PLACE, network
from derive.prover.theories.matrices.orders import at_entries, forms, sign_of_form, spreads
from derive.prover.theories.matrices.search import by_bounds
from derive.prover.theories.matrices.sizes import signs_of_bounds
from derive.prover.theories.matrices.steps import inductions

MAX_SQUARES, MAX_BRANCHES, MAX_CANCELLED, SQUARES_WORK = 4, 3, 2, 3_000


def with_products(op: str, general: AtomRule) -> AtomRule:
    """The normal form of a sum or a mean. The general one looks at each term, which is dear for a long product."""

    def normal_form(ctx: Context, *args: Poly | Node) -> Fact | None:
        if not ctx.session.vectors or not (atom := o.BUILD[op](*args).atom):
            return general(ctx, *args)
        algebra, net = algebra_of(ctx), network((atom,))
        if op == "E":
            return general(ctx, *args) or algebra.step(ctx, atom)
        if fact := algebra.step(ctx, atom):
            return fact
        is_settled = net.is_plain and (
            len(net.indices) > 2 or algebra.touches(atom) or not ctx.clauses + ctx.universals
        )
        return None if is_settled else general(ctx, *args)

    return normal_form


def with_squares(general: AtomRule) -> AtomRule:
    """The sign of a sum."""

    def sign(ctx: Context, *args: Poly | Node) -> Fact | None:
        atom = o.BUILD["sum"](*args).atom if ctx.session.vectors else None
        return (atom and (sign_of_squares(ctx, atom) or sign_of_form(ctx, atom))) or general(ctx, *args)

    return sign


def with_vectors(general: AtomRule | None = None) -> AtomRule:
    """The normal form of a vector that is the argument of a function."""

    def normal_form(ctx: Context, lo: Poly, hi: Poly, entries: Node) -> Fact | None:
        if not ctx.session.vectors or lo.terms:
            return general and general(ctx, lo, hi, entries)
        found = entries_reduced(ctx, (hi,), entries)
        return found and with_proofs(ctx, ctx.instance("sample_equal", a=lo, b=hi, f=entries, g=found[0]), found[1])

    return normal_form


def by_linear_algebra(ctx: Context, goal: Node, effort: int) -> Fact | None:
    if not ctx.session.vectors:
        return None
    if goal.op == "eq":
        return _equation(ctx, goal, ())
    if (not goal.height or not ctx.bound) and (facts := list(at_entries(ctx, goal.args[0]))):
        learned(inner := ctx.child(), facts)
        step = algebra_of(ctx).reduced(ctx, goal.args[0])
        if fact := ctx.session.within(SQUARES_WORK, by_numbers, inner, o.BUILD[goal.op](step.poly), effort):
            return follows(goal, fact, step.fact)
    if goal.args[0].integer or (
        not has(goal, "sum", "code", "opnorm", "det") and not any(map(_has_vectors, ctx.stated))
    ):
        return None
    if _is_about_a_coordinate(ctx, goal):
        return None
    inner = ctx.child()
    is_new = sum(inner.add(fact, stated=True) for fact in facts_in_sight(inner, goal))
    inner = inner.child()
    step = simplify(inner, goal.args[0])
    for fact in (fact for fact in ctx.universals if goal.op == "gt" and over_vectors(fact.formula)):
        for size, vector in vectors_in([step.poly]) if fact.formula.args[0].args[1].op == "or" else ():
            if size == size_of(fact.formula):
                inner.add(instance := specialize(fact, as_code(vector)))
                for case in instance.formula.args if instance.formula.op == "or" else ():
                    inner.add(simplify(ctx, case.args[0]).fact if case.op in ("ge", "gt") else None)
    normal = o.BUILD[goal.op](step.poly)
    found = ctx.session.within(SQUARES_WORK // 2, inner.prove, normal, LINEAR) if is_new else inner.entails(normal)
    if not found and normal.args and effort == NORMAL:
        found = ctx.session.within(SQUARES_WORK, _squares, inner, o.BUILD[goal.op], step.poly, MAX_SQUARES)
    if not found and normal.args and by_bounds not in ctx.session.active and not _is_side_condition(ctx):
        found = ctx.session.once(by_bounds, by_bounds, inner, ctx, normal)
    return found and follows(goal, found, step.fact)


def _is_side_condition(ctx: Context) -> bool:
    return ctx.session.limit - ctx.session.work < SQUARES_WORK or bool(ctx.session.lemmas_before)


def _is_about_a_coordinate(ctx: Context, goal: Node) -> bool:
    """Whether another method has taken the vectors apart."""
    summed = {var for atom in closed_nodes(goal, "sum") for var in atom.free}
    for atom in leaves(goal):
        if atom.op in LETTERS and ctx.bound in atom.free and ctx.bound and ctx.bound.integer:
            is_entry = atom.op != "at" or atom.args[0] in summed or sum(index.integer for index in atom.args[1:]) > 1
            if is_entry and not atom.height:
                return True
    return False


def _has_vectors(fact: Fact) -> bool:
    return any(closed_nodes(fact.formula, "sum", "code", "opnorm"))


def facts_in_sight(ctx: Context, goal: Node) -> Iterator[Fact | None]:
    """What is known of all vectors, at those in sight, and that the square of each norm is not negative."""
    if not ctx.session.vectors or not goal.args:
        return
    if any(has(atom, "coordinate") for atom in closed_nodes(goal, "sup")):
        ctx.mention(goal)
        settle(ctx)
        learn_suprema(ctx)
    if any(over_vectors(formula) or (formula.op == "all" and any(closed_nodes(goal, "code"))) for formula in ctx.known):
        for fact in list(at_points(ctx, goal)):
            yield fact
            yield simplified_fact(ctx, fact) if fact and fact.formula.op == "ge" else None
        yield from spreads(ctx, goal.args[0] if goal.op in COMPARISONS else ZERO)
    yield from signs_of_bounds(ctx, goal)
    terms = [goal, *[fact.formula for fact in ctx.stated]]
    yield from positive_traces(ctx, terms) if any(over_vectors(formula) for formula in ctx.known) else ()
    for root in dict.fromkeys(root for term in terms for root in closed_nodes(term, "sqrt") if root.height):
        if len((step := simplify(ctx, root.args[0])).poly.terms) > 1 and not ctx.entails(ge(step.poly)):
            for form in forms(ctx, [step.poly]):
                for vector in ctx.cached(roots_of, form, step.poly, True) or ():
                    yield (fact := form.at(ctx, vector))
                    yield follows(ge(root.args[0]), fact, step.fact)


def prove_for_some_vector(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """That a set of vectors has a member, or that a function has a bound on it which is known for all of them."""
    if not ctx.session.vectors or effort != NORMAL:
        return None
    ctx.mention(goal)
    settle(ctx)
    values: Iterable[Poly] = ()
    if over_vectors(denial := negate(goal)):
        values = map(as_code, [ZERO, *vectors_near(ctx, goal, size_of(denial)), o.indicator(eq(as_poly(PLACE)))])
    elif over_vectors(goal.args[0].args[1]):
        values = _bounds(ctx, goal)
    for value in values:
        if fact := ctx.session.within(SQUARES_WORK, ctx.prove, o.apply(goal.args[0], value), NORMAL):
            return witnessed(goal, value, *split(fact))
    return None


def prove_equal_vectors(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """An equation that is no identity: by induction on a time, or from inequalities, as the norm of the gap is 0."""
    if not ctx.session.vectors or effort < NORMAL or not (ends := range_of(goal)) or not is_equation(goal):
        return None
    if effort == NORMAL and (plan := next(inductions(ctx, goal), None)):
        return algebra_of(ctx).identity(ctx, goal) or ctx.session.within(BUDGETS[NORMAL + 1], plan.run, NORMAL, False)
    gaps = [part.args[0] for part in disjuncts(o.apply(goal.args[0], as_poly(PLACE))) if part.op == "eq"]
    if effort > NORMAL and gaps and any(fact.formula.op == "ge" and _has_vectors(fact) for fact in ctx.stated):
        instance = ctx.instance("zero_square", n=ends[1], vx=o.function(PLACE, gaps[0]))
        return with_proofs(ctx, instance, effort=effort) if instance and instance.formula is goal else None
    return None


def _bounds(ctx: Context, goal: Node) -> Iterator[Poly]:
    level, every = opened(ctx, goal.args[0])
    code, body = opened(ctx, every.args[0])
    claims = [part.args[0] for part in disjuncts(body) if part.op == "ge" and level in part.free]
    for fact in (fact for fact in ctx.universals if over_vectors(fact.formula) and claims):
        for part in disjuncts(o.apply(fact.formula.args[0], as_poly(code))):
            if part.op == "ge" and code not in (gap := part.args[0] - claims[0] + as_poly(level)).free:
                yield gap


def _equation(ctx: Context, goal: Node, used: tuple[Node, ...]) -> Fact | None:
    step = algebra_of(ctx).reduced(ctx, goal.args[0])
    if step.poly.terms and has(step.poly, "inverse", "E", "det"):
        step = step.then(lambda p: simplify(ctx, p))
    left = eq(step.poly)
    fact = ctx.prove(left) or (left.op == "eq" and (by_clearing(ctx, left, NORMAL) or _cancelled(ctx, step.poly, used)))
    fact = fact or (entry_by_entry(ctx, step.poly) if left.op == "eq" else None)
    return follows(goal, fact, step.fact) if fact else None


def _cancelled(ctx: Context, p: Poly, used: tuple[Node, ...]) -> Fact | None:
    """An entry of a vector is 0 if the vector is, once it is multiplied by a matrix whose inverse it has."""
    inverses = {node.args[:2]: None for node in nodes_in(p) if node.op == "inverse_entry" and is_closed(node.args[1])}
    places = sorted((var for var in p.free if var.integer and var.args[1] and not var.args[2]), key=by_key)
    for size, matrix in sorted(inverses, key=lambda pair: -len(nodes_in(pair[1]))) if len(used) < MAX_CANCELLED else ():
        for var in places if matrix not in used else ():
            ends = [node.args[2:] for node in _entries(p) if node.args[:2] == (size, matrix)]
            in_range = [ctx.entails(part) for part in conjuncts(within(as_poly(var), ZERO, size))]
            sides = dict.fromkeys(pair.index(as_poly(var)) for pair in ends if as_poly(var) in pair)
            for side in sides if all(in_range) else ():
                name = ("cancel_left", "cancel_right")[side]
                instance = ctx.instance(name, n=size, MA=matrix, vx=o.function(var, p))
                product = next((h for h in instance.hypotheses if h.op == "all"), None) if instance else None
                fact = product and algebra_of(ctx).identity(ctx, product, partial(_equation, used=(*used, matrix)))
                if fact and (every := with_proofs(ctx, instance, fact, effort=NORMAL)):
                    return resolve(specialize(every, as_poly(var)), *filter(None, in_range))
    return None


def _entries(p: Poly) -> list[Node]:
    return nodes_of(p, "inverse_entry")


def _squares(ctx: Context, relation: Callable[[Poly], Node], p: Poly, room: int) -> Fact | None:
    """The goal, once a few squares are taken from it, each of which leaves few products."""

    def products(q: Poly) -> int:
        return sum(atom.op == "sum" for atom in q.atoms())

    if room < MAX_SQUARES and (fact := ctx.entails(relation(p)) if products(p) else briefly(ctx, relation(p))):
        return fact
    if not room or not products(p):
        return None
    options = []
    for form, weight, vector, cost in completions(ctx, forms(ctx, [p]), p):
        if ctx.may_hold(ge(weight)) and (weight.value is None or weight.value > 0):
            step = simplify(ctx, p - weight * form.square(ctx, vector))
            if products(step.poly) <= products(p) and ctx.may_hold(relation(step.poly)):
                options.append((products(step.poly) + cost / 10, form, weight, vector, step))
            if not step.poly.terms and weight.value:
                break
    tried = 0
    for _, form, weight, vector, step in sorted(options, key=lambda option: option[0]):
        if tried < MAX_BRANCHES and (sign := briefly(ctx, ge(weight))):
            tried += 1
            if rest := _squares(ctx, relation, step.poly, room - 1):
                square = Positive(form.square(ctx, vector), False, form.at(ctx, vector))
                return follows(relation(p), rest, step.fact, times(Positive(weight, False, sign), square).fact)
    return None
