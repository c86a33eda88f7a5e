"""The search for a chain, with vectors kept whole.

It has this theory's bounds and only those general moves that never look at one coordinate, so it is far narrower than
the general search. A goal counts as near when it holds few products that the hypotheses do not bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from derive.kernel import Fact, generalize
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.nodes import ONE, ZERO, Monomial, Node, Poly, as_poly
from derive.prover.core.context import BUDGETS, NORMAL, Context, opened
from derive.prover.core.instances import settle
from derive.prover.core.moves import Estimate, Proof, Reduction, scaled
from derive.prover.core.normal_forms import simplify
from derive.prover.core.simplex import follows
from derive.prover.core.state import Marks, Memo
from derive.prover.core.structure import (
    closed_nodes,
    common_factor,
    divide,
    has,
    is_closed,
    nodes_in,
    nodes_of,
    parts,
    poly_of,
    root_of,
    terms_with,
)
from derive.prover.core.totals import Total, operators_in, over
from derive.prover.engines.chaining.descent import DESCENT, by_denominators, through_operators, through_terms
from derive.prover.engines.chaining.facts import by_facts, known_facts
from derive.prover.engines.chaining.lemmas import by_closing_lemmas, by_lemmas
from derive.prover.engines.chaining.search import GLANCING_WORK, Attempt, ChainSearch, Goal
from derive.prover.engines.chaining.spreading import by_spreading
from derive.prover.engines.numbers import by_numbers
from derive.prover.theories.matrices.algebra import algebra_of
from derive.prover.theories.matrices.equations import over_vectors
from derive.prover.theories.matrices.estimates import by_vectors
from derive.prover.theories.matrices.networks import LETTERS, is_coordinates, network
from derive.prover.theories.matrices.norms import by_duality
from derive.prover.theories.matrices.sizes import among_numbers, by_sizes, with_sizes
from derive.prover.theories.matrices.steps import by_last_terms, in_time, over_steps
from derive.prover.theories.matrices.traces import by_diagonals
from derive.prover.theories.sequences.states import by_recurrences
from derive.prover.theories.sequences.telescoping import by_weighted_steps
from derive.prover.theories.sums.orthogonality import by_orthogonality

_SEARCHES: Memo[Node, VectorSearch] = Memo()
_BEGUN: Marks[int] = Marks()  # At which depth.
_WEIGHTS = {"sum": 0.5, "E": 0.5, "greatest": 0.6, "sup": 0.6, "opnorm": 0.6, "abs": 0.4, "sqrt": 0.1, "det": 0.6}
MAX_UNDER_ROOT = 3  # A norm with more terms is bounded as a whole.
LETTER, BOUNDED = 0.1, 0.2
_NORMS = ("sqrt", "opnorm", "greatest", "abs")


def by_bounds(ctx: Context, outer: Context, goal: Node) -> Fact | None:
    """It resumes where it stopped, when it is asked again in the same `outer` context.

    The methods that are tried on the goal after it do not begin it again on the goal's parts.
    """
    if any(_BEGUN.has(outer, depth) for depth in range(ctx.session.depth)):
        return None
    _BEGUN.add(outer, ctx.session.depth)
    if ctx.session.samples is None:
        ctx.session.draw_samples()
    if goal not in (searches := _SEARCHES.of(outer)):
        searches[goal] = VectorSearch(ctx, goal)
    ctx.session.limit += VectorSearch.expanding_work  # A goal that is opened gets all of its moves, however late.
    return searches[goal].run()


class VectorSearch(ChainSearch):
    def __init__(self, ctx: Context, formula: Node) -> None:
        ctx, self.general = ctx.child(), ctx.knowledge
        ctx.knowledge = replace(ctx.knowledge, estimates=ESTIMATES, reductions=REDUCTIONS, consequences=())
        self.welcome = {atom for m, c in formula.args[0].terms.items() if c > 0 for atom in m if atom.op in _NORMS}
        super().__init__(ctx, formula)

    def size(self, formula: Node, bound: Node | None) -> float:
        """A term that is taken away must be bounded, and one that is added may be dropped or wanted."""
        if formula.op not in ("ge", "gt", "eq"):
            return max((self.size(part, bound) for part in nodes_in(formula)[:-1] if part.op == "ge"), default=0.0)
        p = formula.args[0]
        signs = {atom: min(c for m, c in p.terms.items() if atom in m) for atom in p.atoms()}
        return 0.03 * len(p.terms) + sum(self._weight(atom) * (1.6 if c < 0 else 1) for atom, c in signs.items())

    def _weight(self, atom: Node) -> float:
        if atom in self.welcome:
            return BOUNDED
        if not atom.height:
            return 0.15 * (atom.op == "at")
        if atom.op in ("sum", "E"):
            factors = network((atom,)).factors if atom.op == "sum" else atom.args[0].args[1].atoms()
            return _WEIGHTS[atom.op] + sum(LETTER if f.op in LETTERS or f is atom else self._weight(f) for f in factors)
        if atom.op in ("opnorm", "greatest"):
            return _WEIGHTS[atom.op] + 2 * LETTER * sum(node.op in LETTERS for node in nodes_in(atom))
        inside = [inner for part in parts(atom) if isinstance(part, Poly) for inner in part.atoms()]
        return _WEIGHTS.get(atom.op, 0.3) + 0.6 * sum(map(self._weight, inside)) ** 0.7

    def open(self, goal: Goal) -> None:
        ctx, formula = goal.ctx, goal.formula
        if ctx.bound and ctx.bound.integer:  # The facts from outside a binder bound the terms inside it too.
            goal.ctx = ctx = ctx.child()
            ctx.bound = None
        if over_vectors(formula):
            return self.advance(Attempt(goal, _for_all_vectors(ctx, formula), goal.cost + 0.01, "logic"), None)
        ctx.mention(formula)
        settle(ctx)
        self.welcome |= {atom for known in known_facts(ctx) if not known.derived for atom in _norms_in(known.poly)}
        if formula.op == "ge" and (factor := _common_factor(ctx, formula.args[0])):
            return self.advance(Attempt(goal, _without_factor(ctx, formula, factor), goal.cost + 0.01, "factor"), None)
        super().open(goal)

    def glance(self, ctx: Context, formula: Node) -> Fact | None:
        if fact := algebra_of(ctx).identity(ctx, formula):
            return fact
        if formula.op == "all":
            return None
        if formula.op in ("any", "ne"):
            return self.session.at_most(BUDGETS[NORMAL], ctx.child().prove, formula, NORMAL)
        if formula.op != "integrable" and any(closed_nodes(formula, "sum", "opnorm")):
            return self.session.at_most(GLANCING_WORK // 2, ctx.child().prove, formula)
        return super().glance(ctx, formula)

    def queue_finishers(self, goal: Goal) -> None:
        """The other methods take a goal with no product left to bound, or with means or rounds."""
        nodes = nodes_of(goal.formula, "sum", "E", "greatest")
        left = [node for node in nodes if node.op != "sum" or (not network((node,)).is_plain and is_closed(node))]
        is_likely = not nodes or left or goal.formula.op != "ge" or _rounds(goal.ctx, goal.formula.args[0])
        if is_likely or (
            goal.waiting[0].reason in ("logic", "normal form") and len({node.args[:2] for node in nodes}) > 1
        ):
            rank = goal.rank + 2 * (not is_likely)
            self.finishers.push(rank, goal, BUDGETS[NORMAL] * 3 // 4, self.finish, goal, Context.prove, NORMAL)
        self.finishers.push(goal.rank + 1, goal, BUDGETS[NORMAL], self.finish, goal, by_numbers, NORMAL + 1)


def _norms_in(q: Poly) -> list[Node]:
    """The norms of which a hypothesis speaks, and the one whose square it may bound."""
    products = terms_with(-q, lambda atom: atom.op == "sum")
    return [
        atom
        for atom in (*[atom for m, c in q.terms.items() if c < 0 for atom in m], *o.sqrt(products).atoms())
        if atom.op in _NORMS and atom.height
    ]


def _for_all_vectors(ctx: Context, formula: Node) -> Proof:
    var, body = opened(ctx, formula.args[0])
    return generalize(var, (yield ctx, body))


def _rounds(ctx: Context, p: Poly) -> list[Total]:
    """The totals whose terms are not coordinates: means, and sums over examples or over time."""
    steps = over_steps(ctx, p, 0) + over_steps(ctx, p, 1)
    return [total for total in operators_in(ctx, p) if total in steps or not is_coordinates(ctx, total, p)][:2]


def _in_each_round(ctx: Context, p: Poly) -> Iterator[Estimate]:
    return (estimate for total in _rounds(ctx, p) for estimate in through_terms(ctx, p, total, screened=True))


def _round_by_round(ctx: Context, goal: Node) -> Iterator[Reduction]:
    places = [total.inside(ctx)[1] for total in _rounds(ctx, goal.args[0])]
    return (reduction for reduction in (by_spreading(ctx, goal) if places else ()) if reduction.bound in places)


def _over_time(ctx: Context, p: Poly) -> Iterator[Estimate]:
    if _rounds(ctx, p):
        for move in (by_last_terms, by_orthogonality, by_weighted_steps, by_recurrences):
            yield from move(ctx, p)


def _by_hypotheses(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """A number is not replaced by a norm that it bounds: that is left to the methods for numbers, at the end."""
    heavy = _heavy(p)
    for estimate in by_facts(ctx, p):
        after = _heavy(estimate.value) if estimate.value.terms else heavy  # That would be the goal itself, guessed.
        new = [atom for atom in after - heavy if atom.op not in _NORMS]
        if any(has(atom, "some", "greatest") for atom in after - heavy) or (heavy < after and not new):
            continue
        yield estimate._replace(cost=estimate.cost + 1.5 * (heavy == after))


def _heavy(p: Poly) -> set[Node]:
    return {atom for atom in p.atoms() if atom.height or atom.op == "at"}


def _outside_sums(ctx: Context, p: Poly) -> Iterator[Estimate]:
    """The lemmas and the monotone operators, at the terms that are functions of products."""
    long = terms_with(p, lambda atom: atom.op == "sqrt" and len(atom.args[0].terms) > MAX_UNDER_ROOT)
    part = terms_with(p - long, lambda atom: atom.op not in ("sum", "greatest") and atom.height > 0)
    sums = [atom for atom in _under_abs(part).atoms() if atom.op == "sum"]
    by_terms = sums and all(over(atom) in _rounds(ctx, as_poly(atom)) for atom in sums)
    for estimate in chain(by_lemmas(ctx, part), through_operators(ctx, part)):
        if estimate.reason not in _BY_COORDINATES or by_terms:
            yield estimate._replace(value=p - part + estimate.value, cost=estimate.cost + DESCENT)


def _under_abs(p: Poly) -> Poly:
    return next((atom.args[0] for atom in p.atoms() if atom.op == "abs"), ZERO)


def _closings(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """A root is squared out only as a last resort, if other roots would then be multiplied."""
    roots = {(atom, c > 0) for m, c in goal.args[0].terms.items() for atom in m if atom.op == "sqrt" and atom.height}
    for reduction in by_closing_lemmas(ctx, goal):
        if not reduction.reason.endswith("sqrt_at_least") or all(is_added for _, is_added in roots):
            yield reduction._replace(
                cost=reduction.cost
                + _CLOSING.get(reduction.reason.split()[-1], 0.0)
                + 0.7 * max(len(roots) - 2, 0) * ("sqrt" in reduction.reason)
            )


def _common_factor(ctx: Context, p: Poly) -> Monomial:
    """A norm that divides every term may be 0, and then no lemma can divide by it."""
    factor = tuple(atom for atom in common_factor(p) if p.height and ctx.prove(ge(as_poly(atom))))
    is_sound = factor and ctx.session.samples and ctx.may_hold(ge(divide(p, factor)[0]))
    return factor if is_sound and len(p.terms) > 1 else ()


def _without_factor(ctx: Context, goal: Node, factor: Monomial) -> Proof:
    q = divide(goal.args[0], factor)[0]
    return (fact := (yield from scaled(ctx, poly_of(factor), q, (yield ctx, ge(q))))) and follows(goal, fact)


def _unsquared(ctx: Context, goal: Node) -> Iterator[Reduction]:
    """A bound on the square of an operator norm or a maximum, from one on the thing itself."""
    for atom in (atom for atom in goal.args[0].atoms() if atom.op in ("opnorm", "greatest")):
        weight, rest = divide(goal.args[0], (atom, atom))
        if weight.terms and atom not in nodes_in(rest) and ctx.signs(weight) == {-1}:
            square = simplify(ctx, -rest * o.inverse(weight)).poly
            root = root_of(square) or ZERO
            root *= o.sqrt(as_poly(square.leading() / (root * root).leading())) if root.terms else ONE
            options = (ge(level - as_poly(atom)) for level in (root, -root, o.sqrt(square)))
            for bound in islice(filter(ctx.may_hold, options), 1):
                yield Reduction(bound, partial(among_numbers, ctx, goal, [bound]), 0.1, "premise of a square")


_CLOSING = {
    "greatest_at_most": -1.0,
    "sqrt_at_most": 0.5,
    "opnorm_of_symmetric": -2.0,
    "opnorm_at_most": -1.0,
    "opnorm_least": -0.5,
}
_BY_COORDINATES = ("sum_swap", "magnitude_termwise")
ESTIMATES = [by_vectors, _by_hypotheses, by_sizes, _outside_sums, _in_each_round, _over_time]
REDUCTIONS = [_closings, _unsquared, by_diagonals, by_duality, with_sizes, _round_by_round, in_time, by_denominators]
