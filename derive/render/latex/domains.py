"""What a hypothesis says by having a value, where a reader might give it one anyway, as with 0 log 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.kernel.formulas import both, conjuncts
from derive.kernel.lowering import lower, surely
from derive.kernel.nodes import Node
from derive.render.latex.page import listed
from derive.terms import TRUE, ZERO, Bind, Op, Statement, Term, children, conjunction, free_symbols, op, subterms
from derive.terms.calculus import throughout
from derive.terms.conditioning import is_given_an_event
from derive.terms.means import has_mean, is_unbounded
from derive.terms.tree import CONDITIONAL, OVER_INTERVALS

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
_FINITENESS = ("summable", "integrable", "has_integral")
_WHOLE = "subscripts and the ends of ranges are integers"


class _Need(NamedTuple):
    words: str
    condition: Term


def presupposed(hypotheses: Sequence[Term], known: Sequence[Term] = ()) -> list[frozenset[str]]:
    """For each hypothesis, in words, what neither the types, the `known` ones nor the simpler ones plainly give."""
    from derive.prover import Scope
    from derive.prover.core.context import LINEAR

    scope = Scope(Statement(TRUE, {}, tuple(free_symbols(*known, *hypotheses))))
    ctx = scope.ledger.everything().assuming(*(part for term in known for part in surely(both(*lower(term)))))

    def is_plain(formula: Node) -> bool:
        return any(scope.prove(facts, formula, LINEAR) for facts in (scope.ledger.everything(), ctx))

    found = {}
    is_denied = any(
        "not" in term.operators and not term.operators.isdisjoint(_FINITENESS) for term in (*known, *hypotheses)
    )
    proviso = " unless stated otherwise" * is_denied
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: len(list(_needs(hypothesis)))):
        value, defined = lower(hypothesis)
        finite = [words + proviso for words in _finite(hypothesis)]
        found[hypothesis] = frozenset([*finite, *_defined(hypothesis, defined, is_plain)])
        ctx = ctx.assuming(*surely(both(value, defined)))
    return [found[hypothesis] for hypothesis in hypotheses]


def _defined(hypothesis: Term, defined: Node, is_plain: Callable[[Node], bool]) -> list[str]:
    unsaid = [part for part in conjuncts(defined) if not is_plain(part)]
    if not unsaid:
        return []
    words = sorted({words for words, condition in _needs(hypothesis) if not is_plain(lower(condition).value)})
    if not hypothesis.operators.isdisjoint(("or", "not")):
        there = f" (there, {listed(words)})" if words else ""
        return [f"each term is defined wherever it is reached, reading from the left{there}"]
    is_sparing = has_mean(hypothesis) or not hypothesis.operators.isdisjoint(_SPARING)
    if is_sparing and any(part.op == "all" for part in unsaid):
        return [*words, "each term is defined throughout its range and at every outcome"]
    return words or ["each term is defined"] * (not any(_finite(hypothesis)))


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
        case Op("sqrt", (x,)):
            yield _Need("square roots are of nonnegative numbers", op("ge", x, ZERO))
        case Op("div", (_, x)) if free_symbols(x):
            yield _Need("no divisor is 0", op("ne", x, ZERO))
        case Op("pow", (x, exponent)) if not (k := lower(exponent).value).integer and not (k * 2).integer:
            yield _Need("negative numbers have only integer powers", op("ge", x, ZERO))
        case Op("at" | "entry", (family, *indices)):
            for axis, k in ((a, k) for a, k in zip(family.shape, indices, strict=False) if a != "reals"):
                yield from _whole([k])
                below = [] if isinstance(axis, str) else [op("lt", k, axis)]
                yield _Need("subscripts are in range", conjunction(op("ge", k, ZERO), *below))
        case Op(name, (_, event)) if name in CONDITIONAL and is_given_an_event(term):
            yield _Need("events that are given have positive probability", op("gt", op("P", event), ZERO))
        case Bind() if term.var.type.kind == "int":
            yield from _whole(children(term)[:-2])
            if term.name in ("max", "min"):
                yield _Need("no maximum or minimum is of an empty set", replace(term, name="any", body=TRUE))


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
