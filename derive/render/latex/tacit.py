"""What claim text leaves unsaid, and a reader of the printed theorem could not know."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel.formulas import conjuncts
from derive.kernel.lowering import lower
from derive.terms import ONE, TRUE, Bind, Num, Op, Statement, Sym, Term, free_symbols, is_random, op, sort_of, subterms
from derive.terms.conditioning import is_almost_sure
from derive.terms.means import has_mean, is_unbounded

_SPARING = ("any", "sequence", "P", "P_given")  # These seem to ask nothing of the places where their body fails.
_TACIT = {
    "integral": "integrals converge absolutely",
    "series": "series converge absolutely",
    "sup": "suprema are finite",
    "inf": "infima are finite",
    "any": "means are finite",
    "factorial": "factorials are of nonnegative integers",
    "comb": "binomial coefficients are of nonnegative integers",
}


def outcomes_of(condition: Term, whole: Term | None = None) -> str:
    """Where a random condition holds, unless that goes without saying, as it does for X >= 0. It may be a part."""
    if sort_of(condition) != "condition" or not is_random(condition):
        return ""
    return "almost surely" if is_almost_sure(whole or condition) else "at every outcome" * _has_alternatives(condition)


def _has_alternatives(condition: Term) -> bool:
    match condition:
        case Op("and", parts):
            return any(map(_has_alternatives, parts))
        case Bind("all"):
            return _has_alternatives(condition.body)
    return isinstance(condition, Op | Bind) and condition.name in ("or", "any", "ne", "not") and is_random(condition)


def presupposed(hypothesis: Term) -> frozenset[str]:
    """What must hold for the hypothesis to have a value. Other means are listed one by one."""
    domains = (says(hypothesis) for says in (unexpected_domain, _whole_numbers, _odd_roots))
    return frozenset(filter(None, domains)) | frozenset(
        _TACIT[part.name]
        for part in subterms(hypothesis)
        if isinstance(part, Op | Bind) and part.name in _TACIT
        if not (isinstance(part, Bind) and part.name == "any") or (is_unbounded(part) and has_mean(part))
    )


def _whole_numbers(hypothesis: Term) -> str:
    """A reader would let `1 <= i <= n` stand for any real n."""
    numbers: list[Term] = []
    for part in subterms(hypothesis):
        if isinstance(part, Bind) and part.var.type.kind == "int":
            numbers += filter(None, (part.lo, part.hi))
        elif isinstance(part, Op) and part.name in ("at", "entry"):
            numbers += [k for axis, k in zip(part.args[0].shape, part.args[1:], strict=False) if axis != "reals"]
    return "subscripts and the ends of ranges are integers" * any(not lower(k).value.integer for k in numbers)


def _odd_roots(hypothesis: Term) -> str:
    """A reader may give a negative number a cube root."""
    powers = (part for part in subterms(hypothesis) if isinstance(part, Op) and part.name == "pow")
    exponents = filter(None, (lower(power.args[1]).value.value for power in powers))
    return "roots are of nonnegative numbers" * any(k.denominator > 1 and k.denominator % 2 for k in exponents)


def unexpected_domain(condition: Term) -> str:
    """A reader takes only the alternative that holds to be defined, and only the late terms of a sequence."""
    operators = condition.operators
    if operators.isdisjoint(("or", "not", *_SPARING)):
        return ""
    from derive.prover import Scope
    from derive.prover.core.context import LINEAR

    typed = Scope(Statement(TRUE, {}, tuple(free_symbols(condition))))
    needs = conjuncts(typed.lower(condition).defined)
    needs = tuple(need for need in needs if not typed.prove(typed.ledger.everything(), need, LINEAR))
    if needs and not operators.isdisjoint(("or", "not")):
        return "each term is defined wherever it is reached, reading from the left"
    return "each term is defined throughout its range and at every outcome" * any(need.op == "all" for need in needs)


def positive_sizes(symbols: Sequence[Sym]) -> list[Term]:
    """That a size such as n - 1 is at least 1, where it does not follow from the other sizes."""
    sizes = dict.fromkeys(size for symbol in symbols for size in symbol.type.sizes)

    def follows(term: Term) -> bool:
        if isinstance(term, Op):
            return term.name in ("add", "mul") and all(map(follows, term.args))
        return term.value >= 1 if isinstance(term, Num) else term in sizes

    return [op("ge", size, ONE) for size in sizes if not follows(size)]
