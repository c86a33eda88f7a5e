"""The definitions that speak of all vectors at once: the order of matrices, and convexity."""

from __future__ import annotations

from functools import cache, lru_cache

from derive.terms.declarations import declare
from derive.terms.parser import parse
from derive.terms.shapes import PROPERTIES
from derive.terms.tree import Op, Sym, Term, type_of_function
from derive.terms.variables import substitute

_BETWEEN = "for x in vectors(d) for y in vectors(d) for t in reals if 0 <= t <= 1"
_CHORD = "f(t*x + (1 - t)*y) <= t*f(x) + (1 - t)*f(y)"
# The names of the arguments, and what the operator means. For a function of a number, the vectors are numbers.
DEFINITIONS = {
    "psd": ("A", "A == A.T and all(inner(v, A @ v) >= 0 for v in vectors(d))"),
    "pd": ("A", "psd(A) and all(inner(v, A @ v) > 0 for v in vectors(d) if norm(v)**2 > 0)"),
    "convex": ("f", f"all({_CHORD} {_BETWEEN})"),
    "convex set": ("K", "all(t*x + (1 - t)*y in K for x in K for y in K for t in reals if 0 <= t <= 1)"),
    "strongly_convex": ("f c", f"all({_CHORD} - c/2*t*(1 - t)*norm(x - y)**2 {_BETWEEN})"),
    "lipschitz": ("f c", "all(abs(f(x) - f(y)) <= c*norm(x - y) for x in vectors(d) for y in vectors(d))"),
    "smooth": (
        "f c",
        "all(any(all(abs(f(y) - f(x) - inner(s, y - x)) <= c/2*norm(y - x)**2 for y in vectors(d)) "
        "for s in vectors(d)) for x in vectors(d))",
    ),
    "subgradient": ("g f p", "all(f(y) >= f(p) + inner(g, y - p) for y in vectors(d))"),
    "gradient": (
        "g f p",
        "all(any(all(abs(f(p + t*h) - f(p) - t*inner(g, h)) <= r*abs(t) for t in reals if abs(t) <= s) "
        "for s in reals if s > 0) for h in vectors(d) for r in reals if r > 0)",
    ),
    "projection": ("p g K", "p in K and all(norm(g - p)**2 <= norm(g - y)**2 for y in K)"),
}
_OF_VECTORS = declare({
    "A": "real[d,d]", "g": "real[d]", "p": "real[d]", "f": "real[vectors(d)]", "K": "set[vectors(d)]"
})  # fmt: skip
_OF_NUMBERS = declare({"f": "real[reals]", "K": "set"})
_FOR_NUMBERS = {"vectors(d)": "reals", "norm(": "abs(", "inner(s, ": "s*(", "inner(g, ": "g*("}


@cache
def _template(name: str, of_vectors: bool) -> tuple[list[Sym], Term]:
    (names, text), symbols = DEFINITIONS[name], _OF_VECTORS if of_vectors else _OF_NUMBERS
    for old, new in () if of_vectors else _FOR_NUMBERS.items():
        text = text.replace(old, new)
    return [symbols.get(name) or Sym(name) for name in names.split()], parse(text, symbols)


@lru_cache(maxsize=256)
def definition(term: Op) -> Term:
    name, shape = str(term.name), term.args[0].shape
    if name in PROPERTIES:
        declared = next(filter(None, map(type_of_function, term.args)))
        name += " set" * (name == "convex" and declared.kind == "set")
        shape = (declared.dimension,) if declared.dimension else ()
    parameters, body = _template(name, bool(shape))
    sizes = {_OF_VECTORS["d"]: shape[0]} if shape else {}
    return substitute(body, {**sizes, **dict(zip(parameters, term.args, strict=True))})
