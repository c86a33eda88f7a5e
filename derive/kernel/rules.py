"""Facts, and the rules of logic and arithmetic that make them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple, NoReturn, final

from derive.kernel import operators as o
from derive.kernel.formulas import FORMULAS, TRUE, both, conjuncts, disjuncts, either, eq, ge, gt, negate
from derive.kernel.nodes import KernelError, Node, Poly, Rational, exact, linear

# The name of a rule, then its arguments. A premise is there as its own derivation, so that its formula can be freed.
Derivation = tuple[Any, ...]


class Citation(NamedTuple):
    name: str
    reference: str


@final
class Fact:
    """`formula` holds wherever all of `hypotheses` do, granted the outside results in `cites`."""

    __slots__ = ("cites", "derivation", "formula", "hypotheses")
    formula: Node
    hypotheses: frozenset[Node]
    cites: frozenset[Citation]
    derivation: Derivation

    def __new__(cls, *_: object) -> Fact:
        raise KernelError("only the kernel's rules make a fact")

    def __setattr__(self, *_: object) -> NoReturn:
        raise KernelError("a fact cannot be changed")

    def __repr__(self) -> str:
        return f"⊢ {self.formula}"


_NONE: frozenset = frozenset()
_set_cites, _set_derivation, _set_formula, _set_hypotheses = (vars(Fact)[name].__set__ for name in Fact.__slots__)


def _fact(
    formula: Node, hypotheses: frozenset[Node] = _NONE, cites: frozenset[Citation] = _NONE, by: Derivation = ()
) -> Fact:
    """A fact with no derivation comes from outside, and cannot be recorded."""
    if not isinstance(formula, Node) or formula.op not in FORMULAS:
        raise KernelError(f"{formula} is not a formula")
    fact = object.__new__(Fact)
    _set_formula(fact, formula)
    _set_hypotheses(fact, hypotheses)
    _set_cites(fact, cites)
    _set_derivation(fact, by or ("outside", formula))
    return fact


def _derived(formula: Node, rule: str, *arguments: Any) -> Fact:
    """The fact rests on all that the facts among the rule's arguments rest on."""
    hypotheses = cites = _NONE
    by = [rule]
    for argument in arguments:
        if type(argument) is Fact:
            if not argument.hypotheses <= hypotheses:
                hypotheses = hypotheses | argument.hypotheses if hypotheses else argument.hypotheses
            cites = cites | argument.cites if argument.cites else cites
            argument = argument.derivation
        by.append(argument)
    return _fact(formula, hypotheses, cites, tuple(by))


TRUTH = _derived(TRUE, "conjoin")


def assume(formula: Node) -> Fact:
    return _fact(formula, _NONE if formula is TRUE else frozenset([formula]), by=("assume", formula))


def discharge(hypothesis: Node, fact: Fact) -> Fact:
    """From B under the hypothesis A: (not A) or B. Where B is false, this is proof by contradiction."""
    by = "discharge", hypothesis, fact.derivation
    return _fact(either(negate(hypothesis), fact.formula), fact.hypotheses - {hypothesis}, fact.cites, by)


def cut(fact: Fact, *proofs: Fact) -> Fact:
    """Replace the hypotheses that `proofs` prove by the hypotheses of those."""
    used = [proof for proof in proofs if proof.formula in fact.hypotheses]
    if not used:
        return fact
    joined = _derived(fact.formula, "cut", fact, *used)
    rest = fact.hypotheses.difference([proof.formula for proof in used])
    return _fact(fact.formula, rest.union(*[proof.hypotheses for proof in used]), joined.cites, joined.derivation)


def conjoin(*facts: Fact) -> Fact:
    return _derived(both(*[fact.formula for fact in facts]), "conjoin", *facts)


def split(fact: Fact) -> list[Fact]:
    return (
        [_derived(part, "conjunct", fact, part) for part in fact.formula.args] if fact.formula.op == "and" else [fact]
    )


def conjunct(fact: Fact, part: Node) -> Fact:
    """From A and B: A."""
    if part not in conjuncts(fact.formula):
        raise KernelError(f"{fact.formula} does not have {part} among its parts")
    return _derived(part, "conjunct", fact, part)


def weaken(fact: Fact, formula: Node) -> Fact:
    """From A: A or B. From falsehood: anything."""
    if formula is not TRUE and not set(disjuncts(fact.formula)).issubset(disjuncts(formula)):
        raise KernelError(f"{formula} does not have {fact.formula} among its alternatives")
    return _derived(formula, "weaken", fact, formula)


def resolve(fact: Fact, *denials: Fact) -> Fact:
    """From A or B, and not A: B."""
    denied = {part for denial in denials for part in disjuncts(negate(denial.formula))}
    left = [] if TRUE in denied else [part for part in disjuncts(fact.formula) if part not in denied]
    return _derived(either(*left), "resolve", fact, *denials)


def specialize(fact: Fact, value: Poly) -> Fact:
    """From "for all x, A(x)": A(value)."""
    if fact.formula.op != "all":
        raise KernelError(f"{fact.formula} does not begin with 'for all'")
    return _derived(o.apply(fact.formula.args[0], value), "specialize", fact, value)


def generalize(var: Node, fact: Fact) -> Fact:
    """From A(x), with no hypothesis on x: for all x, A(x)."""
    if any(var in hypothesis.free for hypothesis in fact.hypotheses):
        raise KernelError(f"{var} is not arbitrary: a hypothesis mentions it")
    return _derived(o.forall(var, fact.formula), "generalize", var, fact)


def choose(fact: Fact) -> tuple[Poly, Fact]:
    """From "for some x, A(x)": a term w, and A(w)."""
    if fact.formula.op != "any":
        raise KernelError(f"{fact.formula} does not begin with 'for some'")
    witness = o.some(fact.formula.args[0])
    return witness, _derived(o.apply(fact.formula.args[0], witness), "choose", fact)


def instantiate(fact: Fact, values: o.Values) -> Fact:
    """Substitute in the formula and in its hypotheses. Integers are replaced only by integers."""
    for var, value in values.items():
        body = value
        for _ in range(var.args[2] if var.op == "var" else 0):
            if not (isinstance(body, Node) and body.op == "function"):
                raise KernelError(f"{var} takes {var.args[2]} arguments, and {value} does not")
            body = body.args[1]
        is_number = isinstance(body, Poly)
        if var.op != "var" or not (is_number or var.args[2]) or (var.integer and not (is_number and body.integer)):
            raise KernelError(f"{value} cannot stand for {var}")
    hypotheses = frozenset([o.substitute(hypothesis, values) for hypothesis in fact.hypotheses]) - {TRUE}
    by = "instantiate", fact.derivation, *chain.from_iterable(values.items())
    return _fact(o.substitute(fact.formula, values), hypotheses, fact.cites, by)


def congruence(f: Node, a: Poly, b: Poly, equal: Fact) -> Fact:
    """From a - b == 0: f(a) - f(b) == 0, or, for a predicate, f(a) implies f(b)."""
    if equal.formula is not eq(a - b):
        raise KernelError(f"{equal.formula} does not say that {a} equals {b}")
    before, after = o.apply(f, a), o.apply(f, b)
    formula = eq(before - after) if isinstance(before, Poly) else either(negate(before), after)
    return _derived(formula, "congruence", f, a, b, equal)


def square(p: Poly) -> Fact:
    return _derived(ge(p * p), "square", p)


def multiply(first: Fact, second: Fact) -> Fact:
    """From p >= 0 and q >= 0: p*q >= 0, strictly if both are strict."""
    left, right = first.formula, second.formula
    if left.op not in ("ge", "gt") or right.op not in ("ge", "gt"):
        raise KernelError(f"only inequalities multiply, not {left} and {right}")
    formula = (gt if left.op == right.op == "gt" else ge)(left.args[0] * right.args[0])
    return _derived(formula, "multiply", first, second)


def combine(parts: Iterable[tuple[Poly | Rational, Fact]]) -> Fact:
    """A weighted sum of comparisons. An inequality's weight is a positive number; an equation's is any polynomial."""
    terms, premises, ops = [], [], set()
    for weight, fact in parts:
        op = fact.formula.op
        if op == "eq" and isinstance(weight, Poly):
            terms.append((1, weight * fact.formula.args[0]))
        elif op == "eq" or (op in ("ge", "gt") and not isinstance(weight, Poly) and weight > 0):
            terms.append((exact(weight), fact.formula.args[0]))
        elif fact.formula is not TRUE:
            raise KernelError(f"{fact.formula} cannot be added with the weight {weight}")
        premises += [weight, fact]
        ops.add(op)
    return _derived((gt if "gt" in ops else ge if "ge" in ops else eq)(linear(terms)), "combine", *premises)


def antisymmetry(above: Fact, below: Fact, p: Poly) -> Fact:
    """From p >= 0 and -p >= 0: p == 0."""
    if above.formula is not ge(p) or below.formula is not ge(-p):
        raise KernelError(f"{above.formula} and {below.formula} do not enclose {p}")
    return _derived(eq(p), "antisymmetry", above, below, p)
