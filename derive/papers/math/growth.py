"""Relations that are read as a claim that implies them: `O(...)`, `≲`, a rounded figure, and equal minimisers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.papers.math import calculus
from derive.papers.math.atoms import letter_of
from derive.papers.math.items import Item, Unread
from derive.papers.math.ranges import bind
from derive.papers.math.symbols import ORDERS, Symbols, is_asymptotic
from derive.papers.math.syntax import MathNode, bound_names, free_names, inside_of, parse
from derive.papers.math.values import product, rank, untransposed
from derive.refuter import Values, holds
from derive.terms import (
    ONE,
    ZERO,
    Bind,
    Num,
    Op,
    Sym,
    Term,
    children,
    conjunction,
    free_symbols,
    fresh_name,
    num,
    op,
    substitute,
)

CONSTANT = num(1000)
_LARGE, _SMALL = "kmndtKMNT", "εϵδ"
_SIGNS = {"≲": "≤", "≳": "≥", "≍": "="}


def is_loose(meaning: Symbols, relation: MathNode) -> bool:
    is_growth = relation.text in _SIGNS or any(meaning.is_asymptotic(side.items) for side in relation.kids)
    return is_growth or _is_rounding(relation) or _is_between_optima(relation)


def _is_rounding(relation: MathNode) -> bool:
    return relation.text == "≈" and relation.kids[1].kind == "number" and "." in relation.kids[1].text


def to_its_last_digit(relation: MathNode, equation: Term) -> Term | None:
    """For `2/3 = 0.67`, which is false as it stands: that the right side is the left one rounded."""
    digits = len(relation.kids[1].text.partition(".")[2]) if relation.text == "=" else 0
    if digits < 2 or relation.kids[1].kind != "number" or relation.kids[0].kind == "number" or free_symbols(equation):
        return None
    near = op("le", op("abs", _less(*children(equation))), Num(Fraction(1, 2 * 10**digits)))
    return near if holds(equation, Values({})) is False and holds(near, Values({})) else None


def _is_between_optima(relation: MathNode) -> bool:
    return relation.text == "=" and all(side.text in ("argmin", "argmax") and side.kids for side in relation.kids)


def _ranks_alike(meaning: Symbols, left: MathNode, right: MathNode) -> Term:
    """Two objectives have the same optima if they put any two points in the same order."""
    if left.kids[:2] != right.kids[:2] or not all(
        bound_names(left.kids[0]) & free_names(each.kids[2]) for each in (left, right)
    ):
        raise Unread("minimisers over different ranges")

    def costs() -> Term:
        first, second = (meaning.number(inside_of(side.kids[2])) for side in (left, right))
        return op("eq", first, second if left.text == right.text else op("neg", second))

    each = bind(meaning, "all", left.kids[0], left.kids[1], costs)
    if not isinstance(each, Bind) or not isinstance(each.body, Op):
        raise Unread("a minimiser over several variables")
    other = Sym(fresh_name(each.var.name + "′", {symbol.name for symbol in free_symbols(each)}), each.var.type)
    first, second = (op("le", cost, substitute(cost, {each.var: other})) for cost in each.body.args)
    alike = conjunction(op("or", op("not", first), second), op("or", op("not", second), first))
    return replace(
        each, body=replace(each, var=other, condition=substitute(each.condition, {each.var: other}), body=alike)
    )


def bound(meaning: Symbols, relation: MathNode) -> Term:
    """A claim that implies the relation. So it can stand for a step, but not for a fact."""
    if _is_rounding(relation) and not meaning.is_fact:
        gap = _less(*map(meaning.number, relation.kids))
        return op("le", op("abs", gap), Num(Fraction(1, 10 ** len(relation.kids[1].text.partition(".")[2]))))
    if _is_between_optima(relation) and not meaning.is_fact:
        return _ranks_alike(meaning, *relation.kids)
    if vanishing := _vanishing(meaning, relation):
        return vanishing
    if meaning.is_fact or relation.text not in (*_SIGNS, "=", "≤", "<", "≥", ">"):
        raise Unread("asymptotic notation")
    (left, hidden), (right, orders) = (_split(meaning, side) for side in relation.kids)
    kinds, sign = {kind for kind, _ in orders}, _SIGNS.get(relation.text, relation.text)
    if relation.text in _SIGNS and not hidden and not orders:
        pairs = [(left, right)] * (sign != "≥") + [(right, left)] * (sign != "≤")
        claim = conjunction(*(op("le", low, op("mul", CONSTANT, high)) for low, high in pairs))
    elif not orders or len(kinds) > 1 or not {kind for kind, _ in hidden} <= ({"O", *kinds} & {"O", "Õ"}):
        raise Unread("asymptotic notation")
    else:
        claim = _within(
            sign, _less(left, right), [size for _, size in hidden], kinds.pop(), [size for _, size in orders]
        )
    meaning.offered += _regime(meaning, claim)
    return claim


def _vanishing(meaning: Symbols, relation: MathNode) -> Term | None:
    """`f = g + o(h)` says that `(f - g)/h` tends to 0."""
    left, right = (side.items for side in relation.kids[:2])
    if relation.text != "=" or [item.text for item in right[-3:]] not in (["o", "()"], ["+", "o", "()"]):
        return None
    gap = (*left, Item("sign", "-"), Item("group", "()", (right[:-3],))) if right[:-3] else left
    ratio = parse((Item("form", "frac", (gap, right[-1].parts[0])),))
    approach, counters = (
        meaning.usage.approach(ratio, meaning.region),
        free_names(ratio.kids[1]) or free_names(ratio) & set("kmn"),
    )
    if not approach and len(counters) == 1 and counters <= set("kmnNT"):
        approach = parse((Item("letter", min(counters)), Item("sign", "→"), Item("sign", "∞")))
    if not approach or meaning.is_fact or meaning.is_asymptotic(ratio.items):
        return None
    if (names := free_names(ratio.kids[0])) and approach.kids[0].text not in names:
        raise Unread("o(...) of what does not show its variable")
    return calculus.tends(meaning, approach, [ratio], None)


def _less(left: Term, right: Term) -> Term:
    return left if right == ZERO else op("add", left, op("neg", right))


def _total(terms: list[Term]) -> Term:
    return op("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def _within(sign: str, gap: Term, hidden: list[Term], kind: str, sizes: list[Term]) -> Term:
    size = _total(sizes)
    if kind in ("O", "Õ") and sign in "=≤<":
        excess = op("abs", gap) if sign == "=" else op("max", gap, ZERO) if hidden else gap
        return op("le", _total([excess] * (gap != ZERO) + hidden), op("mul", CONSTANT, size))
    if kind in ("Ω", "Θ") and sign in "=≥>" and len(sizes) == 1 and not hidden:
        above = [op("le", gap, op("mul", CONSTANT, size))] * (kind == "Θ" and sign == "=")
        return conjunction(op("le", size, op("mul", CONSTANT, gap)), *above)
    raise Unread("asymptotic notation")


def _split(meaning: Symbols, side: MathNode) -> tuple[Term, list[tuple[str, Term]]]:
    """The plain terms together, and the kind and size of each order term."""
    plain: list[Term] = []
    orders: list[tuple[str, Term]] = []
    for sign, term in zip(side.text, side.kids, strict=True) if side.kind == "sum" else [("+", side)]:
        if not meaning.is_asymptotic(term.items):
            plain.append(op("neg", meaning.number(term)) if sign == "-" else meaning.number(term))
            continue
        factors = list(_factors(term))
        places = [k for k, each in enumerate(factors[:-1]) if each.text in ORDERS and factors[k + 1].kind == "group"]
        if len(places) != 1 or sign == "-":
            raise Unread("asymptotic notation")
        kind = ORDERS[factors.pop(places[0]).text]
        before, inside, after = factors[: places[0]], factors[places[0]], factors[places[0] + 1 :]
        runs = [replace(term, kind="run", kids=tuple(each)) for each in (before, [inside], after) if each]
        if any(is_asymptotic(each.items) for each in factors) or rank(size := product([*map(meaning.value, runs)])):
            raise Unread("asymptotic notation")
        orders.append((kind, op("abs", untransposed(size))))
    return _total(plain), orders


def _factors(term: MathNode) -> Iterator[MathNode]:
    if term.kind == "run" or (term.kind == "product" and set(term.text) == {"·"}):
        for kid in term.kids:
            yield from _factors(kid)
    else:
        yield term


def _regime(meaning: Symbols, claim: Term) -> Iterator[Term]:
    """That sizes are large and tolerances small, unless the text says where a symbol tends."""
    for symbol in free_symbols(claim):
        if isinstance(symbol, Sym) and not symbol.shape and len(symbol.name) == 1:
            target = meaning.usage.answer("tends", symbol.name, meaning.region, widest=3)
            if target == "∞" or (not target and letter_of(symbol.name) in _LARGE):
                yield op("ge", symbol, num(3))
            elif target == "0" or (not target and letter_of(symbol.name) in _SMALL):
                yield op("le", op("abs", symbol), op("div", ONE, num(3)))
