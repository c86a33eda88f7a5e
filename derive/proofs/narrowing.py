"""Guesses, made on a claim as it was written, at what it comes down to and at what it takes for granted.

Nothing here is checked: `advice` puts each guess to the prover and the refuter.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, product

from derive.terms import (
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Sym,
    Term,
    children,
    conjuncts,
    free_symbols,
    op,
    sort_of,
    subterms,
)
from derive.terms.calculus import throughout
from derive.terms.means import finite_means
from derive.terms.tree import OVER_INTERVALS, indexed

MAX_PAIRS = 4
_TURNED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq"}
_WEAKENED = {"lt": "le", "gt": "ge"}
_GROWING = frozenset({"E", "E_given", "sqrt", "exp", "log", "pow", "max", "min", "sinh", "tanh", "floor", "ceil"})
_TERMWISE = frozenset({"sum", "prod", "max", "min", "sup", "inf", "series", "integral"})
_CONVERGES = {"integral": "has_integral", "series": "summable"}


def splits(claim: Term) -> Iterator[Sequence[Term]]:
    """Lists of smaller conditions that may together give the claim."""
    match claim:
        case Op("and"):
            yield conjuncts(claim)
        case Op("or", (Op("not") as unless, body)):
            yield from ([op("or", unless, part) for part in parts] for parts in splits(body))
        case Bind("all"):
            yield from ([replace(claim, body=part) for part in parts] for parts in splits(claim.body))
        case Op(relation, (left, right)) if relation in _TURNED:
            yield from _by_addends(relation, addends(left), addends(right))
            yield from ([inner] for inner in _inside(relation, left, right))
            yield from _by_extremes(relation, left, right)
            if relation == "eq":
                yield [op("le", left, right), op("ge", left, right)]
            elif relation in _WEAKENED:
                yield [op(_WEAKENED[relation], left, right), op("ne", left, right)]


def addends(term: Term, operator: str = "add") -> list[Term]:
    if isinstance(term, Op) and term.name == operator:
        return [part for arg in term.args for part in addends(arg, operator)]
    return [term]


def joined(parts: Sequence[Term], operator: str = "add") -> Term:
    return op(operator, *parts) if len(parts) > 1 else parts[0] if parts else ZERO if operator == "add" else ONE


def _unshared(ours: list[Term], theirs: list[Term]) -> tuple[list[Term], list[Term]]:
    left, right = [], theirs.copy()
    for part in ours:
        right.remove(part) if part in right else left.append(part)
    return left, right


def _by_addends(relation: str, left: list[Term], right: list[Term]) -> Iterator[list[Term]]:
    """Without what the two sides share, or else with one addend of each set apart, the most alike first."""
    ours, theirs = _unshared(left, right)
    if ours != left:
        yield [op(relation, joined(ours), joined(theirs))]
    elif left[1:] and right[1:]:
        if len(groups := _unrelated(left, right)) > 1:
            sides = ([[part for part in side if part in group] for side in (left, right)] for group in groups)
            yield [op(relation, joined(a), joined(b)) for a, b in sides]
        for a, b in sorted(product(left, right), key=lambda pair: -_likeness(*pair))[:MAX_PAIRS]:
            rest = joined(_unshared(left, [a])[0]), joined(_unshared(right, [b])[0])
            yield [op(_WEAKENED.get(relation, relation), a, b), op(relation, *rest)]


def _unrelated(left: list[Term], right: list[Term]) -> list[list[Term]]:
    """Groups that share no name. Those that lie on one side alone, such as numbers, are put together."""
    groups: list[list[Term]] = []
    for part in (*left, *right):
        names = {*free_symbols(part)}
        near = [group for group in groups if names & {*free_symbols(*group)}]
        groups = [*(group for group in groups if group not in near), [*chain(*near), part]]
    alone = [group for group in groups if {*group}.isdisjoint(left) or {*group}.isdisjoint(right)]
    return [*(group for group in groups if group not in alone), *[[*chain(*alone)]] * bool(alone)]


def _by_extremes(relation: str, left: Term, right: Term) -> Iterator[list[Term]]:
    """A greatest value is below a bound if each value is."""
    below = relation in ("le", "lt")
    for side, is_small, compared in (
        (left, below, lambda value: op(relation, value, right)),
        (right, not below, lambda value: op(relation, left, value)),
    ):
        match side:
            case Bind(name) if relation != "eq" and name in (("max", "sup") if is_small else ("min", "inf")):
                if side.var not in free_symbols(left, right):
                    yield [_for_each(side, compared(side.body))]
            case Op(name, values) if relation != "eq" and name == ("max" if is_small else "min"):
                yield [*map(compared, values)]
            case Op("abs", (value,)) if relation != "eq" and is_small:
                yield [compared(value), compared(op("neg", value))]


def _likeness(a: Term, b: Term) -> float:
    ours, theirs = {*subterms(a), *a.operators}, {*subterms(b), *b.operators}
    return len(ours & theirs) / len(ours | theirs)


def _inside(relation: str, left: Term, right: Term) -> Iterator[Term]:
    """The comparison under an operator that both sides begin with."""
    match left, right:
        case Op("neg", (a,)), Op("neg", (b,)):
            yield op(_TURNED[relation], a, b)
        case Op("div", (a, below)), Op("div", (b, other)) if below == other or a == b:
            yield op(relation, a, b) if below == other else op(_TURNED[relation], below, other)
        case Op("P", (a,)), Op("P", (b,)) if relation in ("le", "ge"):
            yield op("or", op("not", a), b) if relation == "le" else op("or", op("not", b), a)
        case Op(name, ours), Op(other, theirs) if name == other and name in _GROWING and len(ours) == len(theirs):
            differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
            if len(differing) == 1 and all(sort_of(side) == "number" for side in differing[0]):
                yield op(relation, *differing[0])
        case Bind(name), Bind() if name in _TERMWISE and replace(left, body=right.body) == right:
            yield _for_each(left, op(relation, left.body, right.body))
        case _:
            factors = addends(left, "mul")
            first, second = _unshared(factors, addends(right, "mul"))
            if first != factors and not any(part.shape for part in (*first, *second)):
                yield op(relation, joined(first, "mul"), joined(second, "mul"))


def _for_each(binder: Bind, condition: Term) -> Term:
    if binder.var not in free_symbols(condition):
        return condition
    if binder.name in OVER_INTERVALS:
        return throughout(binder, condition)
    return Bind("all", binder.var, binder.lo, binder.hi, binder.condition, condition)


def _everywhere(term: Term, conditions: Callable[[Term], Iterator[Term]]) -> Iterator[Term]:
    """The conditions of each part, inner ones first, for all values of the variables that are bound there."""
    if not (isinstance(term, Bind) and term.name == "derivative"):
        for child in children(term):
            for condition in _everywhere(child, conditions):
                if not isinstance(term, Bind):
                    yield condition
                else:
                    yield _for_each(term if child is term.body else replace(term, condition=TRUE), condition)
    yield from (condition for condition in conditions(term) if free_symbols(condition))


def domain(claim: Term) -> list[Term]:
    """What makes the claim's operators defined."""

    def conditions(term: Term) -> Iterator[Term]:
        match term:
            case Op("log", (x,)):
                yield op("gt", x, ZERO)
            case Op("sqrt", (x,)):
                yield op("ge", x, ZERO)
            case Op("div", (_, x)):
                yield op("ne", x, ZERO)
            case Op("pow", (x, power)) if not isinstance(power, Num) and not x.shape:
                yield from (op("ge", x, ZERO), op("gt", x, ZERO))
            case Op("inv", (matrix,)):
                yield op("ne", op("det", matrix), ZERO)
            case Op("at" | "entry", (Sym() as family, *indices)):
                for index, size in zip(indices, family.shape, strict=False):
                    yield from [op("ge", index, ZERO)] * (size != "reals")
                    yield from [op("lt", index, size)] if isinstance(size, Term) else ()
            case Bind(name) if name in _CONVERGES:
                yield replace(term, name=_CONVERGES[name])  # type: ignore[arg-type]

    return list(dict.fromkeys(_everywhere(claim, conditions)))


def finiteness(claim: Term) -> list[Term]:
    """That the claim's means are finite."""
    return [need.condition for need in finite_means(claim)]


def centring(conclusion: Term, claim: Term) -> list[Term]:
    """That a mean is 0, where a theorem subtracts it and the claim does not."""

    def conditions(term: Term) -> Iterator[Term]:
        match term:
            case Op("neg", (Op("E") as mean,)) if mean not in subterms(claim):
                yield op("eq", mean, ZERO)

    return list(dict.fromkeys(_everywhere(conclusion, conditions)))


def unsaid(claim: Term, names: Collection[Sym]) -> list[Term]:
    """What authors forget to say: signs, independence, and membership of a set among the names."""
    sides = {side for part in conjuncts(claim) if getattr(part, "name", "") in RELATIONS for side in children(part)}
    alone = sides if any(isinstance(side, Num) for side in sides) else set()  # Their sign would be the claim.

    def signed(relation: str) -> Iterator[Term]:
        def conditions(term: Term) -> Iterator[Term]:
            is_name = isinstance(term, Sym) and term.type.kind == "real"
            if (is_name or getattr(term, "name", "") == "at") and sort_of(term) == "number" and term not in alone:
                yield op(relation, term, ZERO)

        bound = {part.var for part in subterms(claim) if isinstance(part, Bind)}
        return (sign for sign in _everywhere(claim, conditions) if not bound.intersection(children(_innermost(sign))))

    random = [symbol for symbol in free_symbols(claim) if symbol.type.random]
    apart = [op("independent", symbol) for symbol in random if symbol.shape]
    apart += [op("independent", *pair) for pair in combinations(random, 2)]
    sets = [name for name in names if name.type.kind == "set" and name.type.dimension and len(name.shape) == 1]

    def members(term: Term) -> Iterator[Term]:
        if isinstance(term, Sym) or getattr(term, "name", "") == "entry":
            yield from (indexed(name, term) for name in sets if term.shape == (name.type.dimension,))

    return list(dict.fromkeys([*signed("ge"), *signed("gt"), *apart, *_everywhere(claim, members)]))


def not_strict(condition: Term) -> Term:
    if isinstance(condition, Bind):
        return replace(condition, body=not_strict(condition.body))
    is_strict = isinstance(condition, Op) and condition.name in _WEAKENED
    return op(_WEAKENED[condition.name], *children(condition)) if is_strict else condition  # type: ignore[union-attr]


def _innermost(term: Term) -> Term:
    return _innermost(term.body) if isinstance(term, Bind) else term
