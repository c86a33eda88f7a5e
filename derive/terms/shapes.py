"""The shape of what each operator gives, from the shapes that it takes. A number has the shape ()."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from derive.terms.errors import InputError

Shape = tuple[Any, ...]
ArrayOp = Literal[
    "entry", "matmul", "transpose", "outer", "eye", "inv", "point",
    "inner", "norm", "norm_1", "norm_oo", "opnorm", "trace", "det",
    "equal", "psd", "pd", "convex", "strongly_convex", "smooth", "lipschitz", "gradient", "subgradient", "projection",
]  # fmt: skip
# How many arguments each takes. `entry` takes an array and its first indices, and `point` is a vector as an argument.
VALUES = {
    **dict.fromkeys(("transpose", "eye", "inv", "point", "norm", "norm_1", "norm_oo", "opnorm", "trace", "det"), 1),
    **dict.fromkeys(("matmul", "outer", "inner"), 2),
}
# For each property of a function or a set: the kind of each argument.
PROPERTIES = {
    "convex": ("function or set",),
    **dict.fromkeys(("strongly_convex", "smooth", "lipschitz"), ("function", "number")),
    **dict.fromkeys(("gradient", "subgradient"), ("argument", "function", "argument")),
    "projection": ("argument", "argument", "set"),
}
CONDITIONS = {"equal": 2, "psd": 1, "pd": 1, **{name: len(kinds) for name, kinds in PROPERTIES.items()}}
# The operators on numbers that also take arrays, entry by entry.
ENTRYWISE = frozenset({"add", "neg", "mul", "div", "if", "E", "E_given", "integrable", "integrable_given"})
_SPELLED = {"add": "+ or -", "mul": "*", "div": "/", "matmul": "@", "transpose": ".T", "equal": "=="}


def is_array(shape: Shape) -> bool:
    """Whether it is the shape of a vector or a matrix."""
    return 1 <= len(shape) <= 2 and not any(isinstance(axis, str) for axis in shape)


def described(shape: Shape) -> str:
    if not is_array(shape):
        return f"a family with the shape [{','.join(map(str, shape))}]" if shape else "a number"
    return f"a vector of size {shape[0]}" if len(shape) == 1 else f"a matrix of size {shape[0]} by {shape[1]}"


def _alike(*shapes: Shape) -> Shape | None:
    return shapes[0] if len(set(shapes)) == 1 and is_array(shapes[0]) else None


def _multiple(*shapes: Shape) -> Shape | None:
    arrays = [shape for shape in shapes if shape]
    return _alike(*arrays) if len(arrays) == 1 else None


def _product(left: Shape, right: Shape) -> Shape | None:
    return left[:-1] + right[1:] if is_array(left) and is_array(right) and left[-1] == right[0] else None


def _ranked(rank: int, shape: Shape) -> Shape | None:
    return _alike(shape) if len(shape) == rank else None


def _square(shape: Shape) -> Shape | None:
    return _ranked(2, shape) if len(set(shape)) == 1 else None


def _single(rule: Callable[..., Shape | None]) -> Callable[..., Shape | None]:
    """The rule for an operator that takes the same shapes, and gives a number or a condition."""
    return lambda *shapes: rule(*shapes) and ()


_ARRAY, _SQUARE, _TWO = "a vector or a matrix", "a square matrix", "vectors or matrices of one shape"
# Each rule gives None for shapes that do not fit, and comes with what it needs in words.
_RULES: dict[str, tuple[Callable[..., Shape | None], str]] = {
    "add": (_alike, f"numbers, or {_TWO}"),
    **dict.fromkeys(("neg", "E"), (_alike, f"a number, {_ARRAY}")),
    "E_given": (lambda shape, *_: shape and _alike(shape), f"a number, {_ARRAY}"),
    "integrable_given": (lambda shape, *_: _alike(shape) and (), _ARRAY),
    "mul": (_multiple, "numbers and at most one vector or matrix (write @, inner or outer for a product of two)"),
    "div": (lambda top, bottom: None if bottom else _alike(top), "a number below it"),
    "if": (lambda test, *cases: None if test else _alike(*cases), "two cases of one shape"),
    "matmul": (_product, "as many columns on its left as rows on its right"),
    "transpose": (lambda shape: _ranked(2, shape) and shape[::-1], "a matrix (for vectors, write inner or outer)"),
    "outer": (lambda x, y: _ranked(1, x) and _ranked(1, y) and x + y, "two vectors"),
    "inv": (_square, _SQUARE),
    **dict.fromkeys(("trace", "det", "psd", "pd"), (_single(_square), _SQUARE)),
    **dict.fromkeys(("inner", "equal"), (_single(_alike), _TWO)),
    **dict.fromkeys(("norm", "integrable"), (_single(_alike), _ARRAY)),
    **dict.fromkeys(("norm_1", "norm_oo", "point"), (_single(lambda shape: _ranked(1, shape)), "a vector")),
    "opnorm": (_single(lambda shape: _ranked(2, shape)), "a matrix"),
}


def result_shape(name: str, args: Sequence[Any]) -> Shape:
    """The shape of the operator at these terms. If they do not fit, the error names the shape of each."""
    shapes = [arg.shape for arg in args]
    if name == "entry":
        if any(shapes[1:]) or len(args) - 1 > len(shapes[0]):
            raise InputError(f"{args[0]} is {described(shapes[0])}, which has no entry at {list(args[1:])}")
        return shapes[0][len(args) - 1 :]
    if name == "equal" and any(getattr(arg, "value", None) == 0 for arg in args):
        shapes = [max(shapes, key=len)] * 2  # The numeral 0 is a zero of any shape.
    if name == "eye":
        found, needs = None if shapes[0] else (args[0], args[0]), "a size"
    else:
        rule, needs = _RULES[name]
        found = rule(*shapes)
    if found is None:
        examples = {shape: arg for arg, shape in reversed(list(zip(args, shapes, strict=True)))}
        each = " and ".join(f"{examples[shape]} is {described(shape)}" for shape in dict.fromkeys(shapes))
        hint = ". For one member, a family needs an index" * (name in ENTRYWISE or name == "equal")
        raise InputError(f"{_SPELLED.get(name, name.partition('_')[0])} needs {needs}, but {each}{hint}")
    return found
