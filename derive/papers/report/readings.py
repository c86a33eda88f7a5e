"""A step's reading as MathML. Every choice of reading shows: products have a dot, and sums their range."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape

from derive.papers.math.items import Item
from derive.papers.math.names import (
    HOLE,
    OPAQUE,
)
from derive.papers.report.mathml import row
from derive.terms import TRUE, Bind, Num, Op, Sym, Term, num, op

# The sign of each operator that stands between its operands, and how tightly it binds.
_BETWEEN = {
    "or": ("∨", 1), "and": ("∧", 2), "add": ("+", 4), "mul": ("·", 6), "matmul": ("·", 6), "outer": ("⊗", 6),
    "equal": ("=", 3),
    **{name: (sign, 3) for name, sign in zip(("lt", "le", "eq", "ne", "ge", "gt"), "<≤=≠≥>", strict=True)},
}  # fmt: skip
_FENCES = {"abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉", "inner": "⟨⟩"}
_RAISED, _NORMS = {"transpose": "⊤", "inv": "−1"}, {"norm": "2", "norm_1": "1", "norm_oo": "∞", "opnorm": "op"}
_NAMES = {"E": "𝔼", "P": "ℙ", "pi": "π", "sum": "∑", "series": "∑", "prod": "∏", "all": "∀", "any": "∃", "not": "¬"}
_SIGNED, _BINDER, _ATOM = 4, 5, 9


def reading(term: Term) -> str:
    return f'<math displaystyle="true">{_term(term)}</math>'


def _row(*parts: str) -> str:
    return f"<mrow>{''.join(parts)}</mrow>"


def _sign(text: str) -> str:
    return f"<mo>{escape(text)}</mo>"


def _name(text: str) -> str:
    return f"<mi>{escape(_NAMES.get(text, text))}</mi>"


def _fenced(parts: Sequence[str], fence: str = "()") -> str:
    return _row(_sign(fence[0]), _sign(",").join(parts), _sign(fence[1]))


def _term(term: Term, needed: int = 0) -> str:
    written, strength = _written(term)
    return written if strength >= needed else _fenced([written])


def _written(term: Term) -> tuple[str, int]:
    match term:
        case Num(value):
            return f"<mn>{value}</mn>", _ATOM if value >= 0 and value.denominator == 1 else _SIGNED
        case Sym(name):
            return _member(name, []), _ATOM
        case Op("at", (Sym(name, declared), point)) if declared.kind == "set":
            return _row(_term(point), _sign("∈"), _member(name, [])), 3
        case Op("at" | "entry", (Sym(name), *indices)):
            return _member(name, [_term(index) for index in indices]), _ATOM
        case Op("point", (vector,)):
            return _written(vector)
        case Op(name, (inside,)) if name in _RAISED:
            return f"<msup>{_term(inside, _ATOM)}{_sign(_RAISED[name])}</msup>", _ATOM - 1
        case Op(name, (inside,)) if name in _NORMS:
            return f"<msub>{_fenced([_term(inside)], '‖‖')}{_name(_NORMS[name])}</msub>", _ATOM
        case Op(name, (inside, *known)) if name.endswith("_given"):
            given = _row(_term(inside), _sign("∣"), _sign(",").join(map(_term, known)))
            return _row(_name(name.removesuffix("_given")), _fenced([given])), _ATOM
        case Op("add", (first, *others)):
            return _row(_term(first, _SIGNED), *map(_summand, others)), _SIGNED
        case Op(name, operands) if name in _BETWEEN:
            sign, strength = _BETWEEN[name]
            return _row(_sign(sign).join(_term(each, strength + 1) for each in operands)), strength
        case Op("neg", (inside,)):
            return _row(_sign("−"), _term(inside, _BINDER)), _SIGNED
        case Op("div", (top, bottom)):
            return f"<mfrac>{_term(top)}{_term(bottom)}</mfrac>", _ATOM - 1
        case Op("pow", (base, exponent)):
            return f"<msup>{_term(base, _ATOM)}{_term(exponent)}</msup>", _ATOM - 1
        case Op("sqrt", (inside,)):
            return f"<msqrt>{_term(inside)}</msqrt>", _ATOM - 1
        case Op(name, operands):
            parts = [_term(each) for each in operands]
            if name in _FENCES:
                return _fenced(parts, _FENCES[name]), _ATOM
            return _row(_name(name), _fenced(parts) * bool(parts)), _ATOM
        case Bind("integral", variable, start, end, condition, body) if condition == TRUE:
            ends = _term(start) if start else _sign("−∞"), _term(end) if end else _sign("∞")
            head = f"<msubsup>{_sign('∫')}{''.join(ends)}</msubsup>"
            return _row(head, _term(body, _BINDER), _name("d"), _term(variable)), _BINDER
    return _binder(term), 0 if term.name in ("all", "any") else _BINDER


def _summand(term: Term) -> str:
    if isinstance(term, Op) and term.name == "neg":
        return _sign("−") + _term(term.args[0], _BINDER)
    return _sign("+") + _term(term, _BINDER)


def _binder(term: Bind) -> str:
    below, above = _term(term.var), "<mrow/>"
    if term.lo:
        below += _sign("=" if term.hi else "≥") + _term(term.lo)
    if term.condition != TRUE:
        below += _sign(":") + _term(term.condition)
    match term.hi:
        case end if end and term.var.type.kind == "real":
            above = _term(end)
        case Op("add", (last, Num(value))) if value == 1:
            above = _term(last)
        case Num(value):
            above = _term(Num(value - 1))
        case end if end:
            above = _term(op("add", end, op("neg", num(1))))
    head = _sign(_NAMES.get(term.name, term.name))
    return _row(
        f"<munderover>{head}{_row(below)}{above}</munderover>",
        _term(term.body, _BINDER * (term.name not in ("all", "any"))),
    )


def _letter(name: str) -> str:
    if marked := re.fullmatch("(.+?)([⋆′†⁺⁻]+)", name):
        return f"<msup>{_letter(marked[1])}{_sign(marked[2].translate(str.maketrans('⋆⁺⁻', '∗+−')))}</msup>"
    accented = re.match("(.[\u0300-\u036f]+)(.*)", name)
    return row((Item("letter", accented[1]), Item("name", accented[2]))) if accented else f"<mi>{escape(name)}</mi>"


def _member(pattern: str, arguments: list[str]) -> str:
    """A symbol's name, with its indices and arguments put into its holes."""
    waiting = iter(arguments)
    head = re.match(f"{OPAQUE}.*»|.[^\\[(^]*", pattern, re.DOTALL)[0]  # type: ignore[index]
    written = next(waiting, _name("·")) if head == HOLE else _letter(head.rstrip("~@"))
    for opener, holes in re.findall(rf"(\^?[\[(])([{HOLE}, ]*)", pattern[len(head) :]):
        parts = [next(waiting, _name("·")) for _ in range(holes.count(HOLE))]
        if opener == "[":
            written = f"<msub>{written}{_row(_sign(',').join(parts))}</msub>"
        elif opener == "^[":
            written = f"<msup>{written}{_fenced(parts)}</msup>"
        else:
            written = _row(written, _fenced(parts))
    # What is left picks an entry of a vector or a matrix.
    entry = list(waiting)
    return f"<msub>{written}{_row(_sign(',').join(entry))}</msub>" if entry else written
