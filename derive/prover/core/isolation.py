"""A comparison taken out of its context.

Its leaves, such as sums and members of families, become plain variables, and only the facts about those come along.
Further facts are taken in only while some point meets the ones at hand and breaks the goal, so a goal that does not
follow in this way is given up after a few draws.
"""

from __future__ import annotations

from functools import partial
from itertools import islice

from derive.kernel import TRUTH, Fact, combine, cut, instantiate, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, eq, ge, gt, ne, negate
from derive.kernel.nodes import ONE, Node, NodeOp, Poly, as_poly, variable
from derive.prover.core.cases import indicator_values
from derive.prover.core.context import LINEAR, SIDE_WORK, Context, as_clause
from derive.prover.core.families import families
from derive.prover.core.instances import settle
from derive.prover.core.normal_forms import REWRITINGS, simplified_fact, simplify
from derive.prover.core.relevance import linked, rings, without_loose
from derive.prover.core.rewriting import first_of
from derive.prover.core.session import Session
from derive.prover.core.shapes import ELEMENTARY, is_arithmetic, leaves, outer_atoms, put
from derive.prover.core.simplex import follows
from derive.prover.core.solutions import is_satisfiable
from derive.prover.core.state import Memo
from derive.prover.core.structure import common_factor, values_of

MAX_LEAVES, MAX_RINGS, DRAWS = 16, 6, 16
_DOMAINS: dict[NodeOp, NodeOp] = {"log": "gt", "sqrt": "ge", "inverse": "ne"}
_PLAIN = ("var", "at", "floor")
_SURROUNDINGS = Memo[Node, tuple[int, list[list[Fact]]]]()
_SERIALS = Memo[Node, int]()
_PROBLEMS = Memo[Node, list[tuple["Isolated", Context]]]()


class Isolated:
    """The goal as `claim`, and the facts as `hypotheses`, in plain variables. With `integers`, some may be whole."""

    def __init__(self, session: Session, goal: Node, facts: list[Fact], integers: bool) -> None:
        self.goal, self.facts = goal, facts
        names = dict.fromkeys(leaf for formula in (goal, *[fact.formula for fact in facts]) for leaf in leaves(formula))
        serials = _SERIALS.of(session)  # A leaf has one name throughout, so that goals share what is found about it.
        plain = {
            leaf: variable("#leaf", integers and leaf.integer, serial=serials.setdefault(leaf, len(serials) + 1))
            for leaf in names
            if leaf.op != "var" or (leaf.integer and not integers)
        }
        values = {leaf: as_poly(x) for leaf, x in plain.items()}
        self.leaves = {x: as_poly(leaf) for leaf, x in plain.items()}
        self.hypotheses: list[Node] = [put(fact.formula, values) for fact in facts]
        self.claim: Node = put(goal, values)
        if goal.op == "ge" and goal.args[0].integer:
            self.claim = gt(self.claim.args[0] + 1)

    def restored(self, proof: Fact) -> Fact | None:
        """The goal, from a proof of the claim."""
        fact = instantiate(proof, self.leaves)
        given = {known.formula for known in self.facts}
        return follows(self.goal, cut(fact, *self.facts)) if fact.hypotheses <= given else None


def in_isolation(ctx: Context, goal: Node, effort: int) -> Fact | None:
    """The goal by any method. The step of an induction is then a small problem, with no quantified hypothesis."""
    if goal.op not in ("ge", "gt", "eq"):
        return ctx.session.within(SIDE_WORK, ctx.prove, goal, LINEAR)

    def attempt(problem: Isolated, alone: Context) -> Fact | None:
        return (proof := alone.prove(problem.claim, effort)) and problem.restored(proof)

    if goal not in (problems := _PROBLEMS.of(ctx)):
        found = [Isolated(ctx.session, goal, facts, integers=True) for facts in surroundings(ctx, goal)]
        problems[goal] = [(problem, ctx.emptied().assuming(*problem.hypotheses)) for problem in found]
    return first_of(ctx, [partial(attempt, *pair) for pair in problems[goal]])


def surroundings(ctx: Context, goal: Node) -> list[list[Fact]]:
    """The fewest facts that seem to give the comparison, and then all that bear on it. Empty if those do not."""
    ctx.mention(goal)
    settle(ctx)
    if (before := _SURROUNDINGS.of(ctx).get(goal)) and before[0] == len(ctx.known):
        return before[1]
    centre, facts = leaves(goal), _stated(ctx, goal)
    ctx.session.spend(4 + len(facts) // 4)
    facts = linked(without_loose(linked(facts, centre, ELEMENTARY), ELEMENTARY, centre), centre, ELEMENTARY)
    found: list[list[Fact]] = []
    tried = None
    for ring in islice(rings(facts, centre, ELEMENTARY), MAX_RINGS):
        ring = without_loose(ring, ELEMENTARY, centre)
        names = dict.fromkeys([*centre, *[leaf for fact in ring for leaf in leaves(fact.formula)]])
        if len(names) > MAX_LEAVES:
            break
        if ring == tried:
            continue
        tried, ring = (
            ring,
            [*[fact for leaf in names for fact in ctx.cached(_range, leaf, len(ctx.known)) or ()], *ring],
        )
        # The sign of a sum or a mean is dear to prove, so it is first taken for granted.
        hopes = [*_domains(goal), *[hope for leaf in names if leaf.op not in _PLAIN for hope in _signs(ctx, leaf)]]
        if not found and _fails(ctx, goal, ring, hopes):
            continue
        proofs = [
            (hope, ctx.prove(hope) or (ctx.prove(ge(hope.args[0])) if hope.op == "gt" else None)) for hope in hopes
        ]
        ring = sorted(
            {fact.formula: fact for fact in (*ring, *filter(None, dict(proofs).values()))}.values(), key=_intricacy
        )
        if found or all(proof for _, proof in proofs) or not _fails(ctx, goal, ring, []):
            found[1:] = [ring]
    _SURROUNDINGS.of(ctx)[goal] = len(ctx.known), found
    return found


def _fails(ctx: Context, goal: Node, facts: list[Fact], hopes: list[Node]) -> bool:
    ctx.session.spend(4 + 3 * len(facts))
    return is_satisfiable([*dict.fromkeys([*[fact.formula for fact in facts], *hopes]), negate(goal)], DRAWS)


def has_unsettled_leaf(ctx: Context, p: Poly) -> bool:
    """Whether a sum, a mean or a member of a family in p has a normal form other than itself."""
    inner = (leaf for leaf in leaves(p) if leaf.op not in ("var", "floor"))
    return any(simplify(ctx, as_poly(leaf)).fact is not TRUTH for leaf in inner)


def _stated(ctx: Context, goal: Node) -> list[Fact]:
    """The arithmetic facts, without what the prover has derived from them and would find again."""
    own, found = families(goal), []
    for formula, fact in list(ctx.known.items()):
        if (
            not is_arithmetic(formula)
            or formula.op == "and"
            or (formula not in fact.hypotheses and _is_derived(ctx, fact))
        ):
            continue
        if formula.op == "or":
            found += [] if any(case in ctx.known for case in formula.args) else [fact]
        elif formula.op != "ne" and not own.isdisjoint(formula.free) and has_unsettled_leaf(ctx, formula.args[0]):
            found += _taken_apart(ctx, simplified_fact(ctx, fact))
        else:
            found += _taken_apart(ctx, fact)
    formulas, floors = [goal, *[fact.formula for fact in found]], set()
    for formula in formulas:
        for leaf in leaves(formula):
            if leaf.op == "floor" and leaf not in floors and (bounds := ctx.instance("floor", x=leaf.args[0])):
                floors.add(leaf)
                found += split(bounds)
                formulas.append(bounds.formula)
    return found


def _is_derived(ctx: Context, fact: Fact) -> bool:
    formula = fact.formula
    plain = not ctx.session.lemmas_before and all(leaf.op in _PLAIN for leaf in leaves(formula))
    if plain and all(h.op in COMPARISONS and h in ctx.known for h in fact.hypotheses):
        return True
    if formula.op == "or":
        return not fact.hypotheses or any(ne(case.args[0]) in ctx.known for case in formula.args if case.op == "gt")
    if not fact.hypotheses and any(atom.op in ("abs", "max") for atom in formula.args[0].atoms()):
        return True
    terms = formula.args[0].terms
    is_sign = len(terms) == 1 and not (formula.args[0].atom or (-formula.args[0]).atom)
    # The rules of signs also multiply a bound by a factor.
    is_multiple = (
        len(terms) == 2 and sum(terms.values()) == 0 and common_factor(formula.args[0]) in terms and () not in terms
    )
    return REWRITINGS.has(ctx, formula) or ((is_sign or is_multiple) and fact not in ctx.stated)


def _taken_apart(ctx: Context, fact: Fact) -> list[Fact]:
    """An upper bound on abs or max, as one on each of its values."""
    formula = fact.formula
    if formula.op not in COMPARISONS:
        return []
    for monomial, c in formula.args[0].terms.items() if formula.op in ("ge", "gt") else ():
        if c < 0 and len(monomial) == 1 and (atom := monomial[0]).op in ("abs", "max"):
            bounds = [ctx.known.get(ge(as_poly(atom) - option)) for option in values_of(atom)]
            if all(bounds):
                parts = [combine([(1, fact), (-c, bound)]) for bound in bounds if bound]
                return [piece for part in parts for piece in _taken_apart(ctx, part)]
    return [fact]


def _domains(goal: Node) -> list[Node]:
    return [o.BUILD[_DOMAINS[a.op]](a.args[0]) for a in outer_atoms(goal) if a.op in _DOMAINS and a.free]


def _signs(ctx: Context, leaf: Node) -> list[Node]:
    """The sign that it is likely to have, unless that is known."""
    p, signs = as_poly(leaf), ctx.signs(as_poly(leaf))
    if signs == {0} or {-1, 1} <= signs or ctx.entails(gt(p)) or ctx.entails(ge(-p)):
        return []
    return [(ge if 0 in signs else gt)(-p if -1 in signs else p)]


def _range(ctx: Context, leaf: Node, _known: int) -> list[Fact]:
    """How it stands to 0 and 1, or the one integer that it can be, or the cases of an indicator."""
    p, facts = as_poly(leaf), list[Fact | None]()
    if leaf.integer and (level := ctx.simplex.value(p)).denominator == 1 and (pinned := ctx.entails(eq(p - level))):
        return [pinned]
    for options in ((ge(p - ONE), gt(p), ge(p)), (gt(-p), ge(-p), gt(ONE - p), ge(ONE - p))):
        facts.append(next(filter(None, map(ctx.entails, options)), None))
    if leaf.op == "prod" and (small := ctx.rule("product_within_unit", **dict(zip("abf", leaf.args, strict=True)))):
        facts += split(small)
    if leaf.op == "indicator" and is_arithmetic(test := leaf.args[0]) and all(x.op in _PLAIN for x in leaves(test)):
        facts += map(as_clause, indicator_values(ctx, test).values())
    return [fact for fact in facts if fact and fact.formula.args]


def _intricacy(fact: Fact) -> tuple:
    """Of two bounds on one term, the stronger comes first."""
    if fact.formula.op not in COMPARISONS:
        return (2,)
    p, op = fact.formula.args[0], fact.formula.op
    return op != "eq", len(outer_atoms(p)), op == "ne", sum(map(len, p.terms)), p.terms.get((), 0), op != "gt"
