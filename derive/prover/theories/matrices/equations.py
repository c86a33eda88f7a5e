"""The equations between vectors and matrices that a context states, and the way in which each is read as a rule."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.kernel import Fact, assume, combine, instantiate, resolve, specialize, split
from derive.kernel import operators as o
from derive.kernel.formulas import negate
from derive.kernel.nodes import Monomial, Node, as_poly
from derive.prover.core.context import Context
from derive.prover.core.structure import divide, leaves_of_logic, nodes_in, poly_of, quotient
from derive.prover.theories.matrices.networks import LETTERS, Network, network


class Equation(NamedTuple):
    """`fact` holds for any values of the `variables` that meet the `guards`, which are among its hypotheses."""

    fact: Fact
    variables: tuple[Node, ...] = ()
    guards: tuple[Node, ...] = ()


class Rule(NamedTuple):
    """The equation, in which the pattern has the weight 1. `turned` is the transpose, if the rule only turns it."""

    equation: Equation
    pattern: Network
    turned: Node | None = None
    weight: Monomial = ()  # Numbers that may be 0, so that the rule applies only to terms that have them too.

    @property
    def free(self) -> frozenset[Node]:
        return frozenset(self.equation.variables)


def is_stated(fact: Fact) -> bool:
    """Whether it is no instance of another quantified fact."""
    step = fact.derivation
    while step[0] in ("resolve", "conjunct", "cut"):
        step = step[1]
    return step[0] != "specialize"


def bodies(ctx: Context, whole: Equation) -> Iterator[Equation]:
    """What a fact says inside its quantifiers and its conditions on indices. It stops at "for all vectors"."""
    fact, formula = whole.fact, whole.fact.formula
    if formula.op == "and":
        yield from (body for part in split(fact) for body in bodies(ctx, whole._replace(fact=part)))
    elif formula.op == "all" and not over_vectors(formula):
        var = ctx.session.fresh(formula.args[0].args[0].integer)
        yield from bodies(ctx, Equation(specialize(fact, as_poly(var)), (*whole.variables, var), whole.guards))
    elif formula.op == "or" and len(main := [part for part in formula.args if not is_guard(part)]) == 1:
        guards = tuple(negate(part) for part in formula.args if part not in main)
        yield from bodies(ctx, Equation(resolve(fact, *map(assume, guards)), whole.variables, whole.guards + guards))
    else:
        yield whole


def over_vectors(formula: Node) -> bool:
    """Whether the formula begins with "for all vectors"."""
    var = formula.args[0].args[0] if formula.op == "all" else None
    return bool(var) and any(node.op == "coordinate" and node.args[0].atom is var for node in nodes_in(formula))


def is_guard(formula: Node) -> bool:
    return formula.op == "ge" and formula.args[0].integer and not formula.height


def is_equation(formula: Node) -> bool:
    return any(part.op == "eq" for part in leaves_of_logic(formula))


def symmetry_of(rule: Rule) -> Equation | None:
    """A name for a symmetric matrix, such as a covariance, is symmetric too."""
    fact, variables, guards = rule.equation
    is_total = rule.pattern.indices or rule.pattern.factors[0].op == "E"
    if len(variables) != 2 or not is_total or len(fact.formula.args[0].terms) != 2:
        return None
    if variables[0].integer != variables[1].integer:
        return None
    swap = dict(zip(variables, map(as_poly, variables[::-1]), strict=True))
    gap = combine([(1, fact), (-1, instantiate(fact, swap))])
    is_named = gap.formula.op == "eq" and all(atom.op == "at" for atom in gap.formula.args[0].atoms())
    return (
        Equation(gap, variables, guards) if is_named and {o.substitute(g, swap) for g in guards} == {*guards} else None
    )


def turn_of(equation: Equation) -> tuple[bool, int]:
    """Definitions and symmetries come first, so that the other equations are in their terms."""
    terms = equation.fact.formula.args[0].terms
    return not any(len(m) == 1 and m[0].op == "at" for m in terms), len(terms)


def with_unit_weight(ctx: Context, fact: Fact, variables: tuple[Node, ...]) -> Fact:
    """An equation such as c*A == I, divided by the number c if that is not 0."""
    terms = fact.formula.args[0].terms if fact.formula.op == "eq" else {}
    longest = max(terms, key=_size, default=())
    number = tuple(atom for atom in longest if atom.free.isdisjoint(variables))
    if not number or number == longest or sum(_size(monomial) > 0 for monomial in terms) > 1:
        return fact
    scale, rest = poly_of(number), divide(poly_of(longest), number)[0] * terms[longest]
    one = ctx.rule("inverse", x=scale)
    return combine([(o.inverse(scale), fact), (-rest, one)]) if one else fact


def divided_forms(ctx: Context, fact: Fact, variables: tuple[Node, ...]) -> Iterator[Fact]:
    """The equation over the weight of a term that is a name, if that weight is not 0."""
    p = fact.formula.args[0]
    for term in p.terms:
        number = tuple(atom for atom in term if atom.free.isdisjoint(variables))
        is_name = [atom.op for atom in term if atom not in number] == ["at"]
        if number and is_name and len(variables) == 1 and (one := ctx.rule("inverse", x=poly_of(number))):
            yield combine([(o.inverse(poly_of(number)), fact), (-divide(p, number)[0], one)])


def weighted_rule(equation: Equation) -> Rule | None:
    """An equation such as W - c*W*P == I, for the terms that have both c and W*P."""
    p = equation.fact.formula.args[0]
    longest = max(p.terms, key=_size)
    number = tuple(atom for atom in longest if atom.free.isdisjoint(equation.variables))
    product = quotient(longest, number) or ()
    is_longest = all(_size(term) < _size(product) for term in p.terms if term != longest)
    if (
        not is_longest
        or any(atom.op != "sum" for atom in product)
        or not poly_of(product).free >= {*equation.variables}
    ):
        return None
    fact = combine([(1 / p.terms[longest], equation.fact)])
    return Rule(equation._replace(fact=fact), network(product, "#p"), weight=number)


def oriented(equation: Equation) -> Rule | None:
    p = equation.fact.formula.args[0]
    variables = tuple(var for var in equation.variables if var in p.free)
    if any(var not in variables and any(var in guard.free for guard in equation.guards) for var in equation.variables):
        return None

    def is_usable(monomial: Monomial) -> bool:
        varying = all(not atom.free.isdisjoint(variables) and atom.op in ("sum", "E", *LETTERS) for atom in monomial)
        return bool(monomial) and varying and set(variables) <= poly_of(monomial).free

    def rank(monomial: Monomial) -> tuple[object, ...]:
        others = [node for m in p.terms if m != monomial for node in nodes_in(poly_of(m))]
        lone = monomial[0] if len(monomial) == 1 else None
        is_name = lone and lone.op in ("at", "inverse_entry") and all(_is_earlier(other, lone) for other in others)
        is_name = is_name and lone and (lone.op == "at" or any(other.op == lone.op for other in others))
        is_mean = lone and lone.op == "E" and all(other.op not in ("E", "sum") for other in others)
        size = _size(monomial)
        return bool(is_mean), bool(is_name), 0 if is_name else size, p.terms[monomial] > 0, poly_of(monomial).key

    if not (options := list(filter(is_usable, p.terms))):
        return None
    leader = max(options, key=rank)
    if not any(rank(leader)[:2]) and any(_size(monomial) > _size(leader) for monomial in p.terms):
        return None
    fact = combine([(1 / p.terms[leader], equation.fact)])
    indices, turned = [var for var in variables if var.integer][-2:], None
    if len(indices) == 2:
        swap = dict(zip(indices, map(as_poly, indices[::-1]), strict=True))
        image = o.substitute(poly_of(leader), swap)
        if image != poly_of(leader) and next(iter(image.terms), ()) in p.terms:
            if len(leader) > 1 or leader[0].op not in LETTERS or o.substitute(p, swap) != -p:
                return (
                    Rule(Equation(fact, variables, equation.guards), network(leader, "#p"))
                    if leader[0].height
                    else None
                )
            turned = image.atom
    return Rule(Equation(fact, variables, equation.guards), network(leader, "#p"), turned)


def _size(monomial: Monomial) -> int:
    factors = network(monomial).factors
    return sum(factor.op in ("E", *LETTERS) for factor in factors)


def _is_earlier(node: Node, name: Node) -> bool:
    """Whether the node is no member of the name's family, or one that comes before it."""
    if name.op != "at":
        return node.op != name.op or len(nodes_in(node.args[1])) < len(nodes_in(name.args[1]))
    if node.op != "at" or node.args[0] is not name.args[0]:
        return True
    gap = name.args[1] - node.args[1]
    return bool(gap.value and gap.value > 0) or (node.args[1].value == 0 and bool(gap.free))
