"""What a hypothesis says by having a value, where a reader might give it one anyway, as with 0 log 0."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.kernel.formulas import conjuncts
from derive.kernel.lowering import lower, surely
from derive.terms import TRUE, ZERO, Bind, Op, Statement, Term, children, free_symbols, op, subterms
from derive.terms.calculus import throughout
from derive.terms.means import has_mean, is_unbounded
from derive.terms.tree import OVER_INTERVALS

# These seem to ask nothing of the places where their body fails, or of a null set.
_SPARING = ("any", "sequence", "P", "P_given", "integrable", "standard_normal", "independent", "identical")
_TACIT = {
    "integral": "integrals converge absolutely",
    "series": "series converge absolutely",
    "sup": "suprema are finite",
    "inf": "infima are finite",
    "factorial": "factorials are of nonnegative integers",
    "comb": "binomial coefficients are of nonnegative integers",
}
_WHOLE = "subscripts and the ends of ranges are integers"


class _Need(NamedTuple):
    words: str
    condition: Term


def presupposed(hypotheses: Sequence[Term], known: Sequence[Term] = ()) -> list[frozenset[str]]:
    """For each hypothesis, in words, what neither the types, the `known` ones nor the simpler ones plainly give."""
    from derive.prover import Scope
    from derive.prover.core.context import LINEAR

    scope = Scope(Statement(TRUE, {}, tuple(free_symbols(*known, *hypotheses))))
    ctx = scope.ledger.everything().assuming(*(part for term in known for part in surely(lower(term).value)))
    needs = {hypothesis: list(_needs(hypothesis)) for hypothesis in hypotheses}
    found = {}
    for hypothesis in sorted(needs, key=lambda hypothesis: len(needs[hypothesis])):
        words = {need.words for need in needs[hypothesis] if not scope.prove(ctx, lower(need.condition).value, LINEAR)}
        value, defined = lower(hypothesis)
        has_order = not hypothesis.operators.isdisjoint(("or", "not"))
        if has_order or has_mean(hypothesis) or not hypothesis.operators.isdisjoint(_SPARING):
            parts = (part for part in conjuncts(defined) if has_order or part.op == "all")
            if not all(scope.prove(ctx, part, LINEAR) for part in parts):
                reach = "wherever it is reached, reading from the left"
                words.add(f"each term is defined {reach if has_order else 'throughout its range and at every outcome'}")
        found[hypothesis] = frozenset(words.union(_finite(hypothesis)))
        ctx = ctx.assuming(*surely(value))
    return [found[hypothesis] for hypothesis in hypotheses]


def _finite(hypothesis: Term) -> Iterator[str]:
    """Other means are listed one by one."""
    for part in subterms(hypothesis):
        match part:
            case Bind("any") if is_unbounded(part) and has_mean(part):
                yield "means are finite"
            case Op(name) | Bind(name) if name in _TACIT:
                yield _TACIT[name]


def _needs(term: Term) -> Iterator[_Need]:
    for words, condition in (need for child in children(term) for need in _needs(child)):
        yield _Need(words, _everywhere(term, condition) if isinstance(term, Bind) else condition)
    match term:
        case Op("log", (x,)):
            yield _Need("logarithms are of positive numbers", op("gt", x, ZERO))
        case Op("div", (_, x)) if free_symbols(x):
            yield _Need("no divisor is 0", op("ne", x, ZERO))
        case Op("pow", (x, exponent)) if not (k := lower(exponent).value).integer and not (k * 2).integer:
            yield _Need("negative numbers have only integer powers", op("ge", x, ZERO))
        case Op("at" | "entry", (family, *indices)):
            yield from _whole([k for axis, k in zip(family.shape, indices, strict=False) if axis != "reals"])
        case Bind() if term.var.type.kind == "int":
            yield from _whole(children(term)[:-2])


def _whole(numbers: Sequence[Term]) -> Iterator[_Need]:
    return (_Need(_WHOLE, op("eq", op("floor", k), k)) for k in numbers if not lower(k).value.integer)


def _everywhere(over: Bind, condition: Term) -> Term:
    if over.var not in free_symbols(condition):
        return condition
    if over.name in OVER_INTERVALS:
        return throughout(over, condition)
    ends = (over.lo, over.hi) if over.var.type.kind == "int" else (None, None)
    # A filter that has needs of its own must not vouch for them.
    return Bind("all", over.var, *ends, TRUE if any(_needs(over.condition)) else over.condition, condition)
