"""Integrals and series at the sample points, to two or three digits. They only steer the search.

One that diverges is infinite, and one that the nodes do not resolve is NaN. The nodes are the last axis.
"""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import Any

import numpy as np

from derive.kernel.nodes import Node, Poly
from derive.prover.core.totals import IntegralOver

ENDLESS = frozenset({"integral", "series", "has_integral", "summable"})
ROUGH = 1e-2  # The share of its terms by which a sum of such values may be off.
TERMS = 48
Fixed = Callable[[Poly | Node], np.ndarray]  # The values of a term that does not hold the total's variable.

# The logarithm of the distance from an end runs from -30 to 30, in steps that are finest about 0.
_GRID = np.linspace(-3.4, 3.4, 128)
_LOGS, _STEPS = 2 * np.sinh(_GRID), 2 * np.cosh(_GRID) * (_GRID[1] - _GRID[0])
_FACTORIALS = np.array([*[float(factorial(k)) for k in range(171)], np.nan])
_FUNCTIONS: dict[str, Any] = {
    "exp": np.exp, "log": np.log, "inverse": np.reciprocal, "sqrt": np.sqrt, "abs": np.abs, "max": np.maximum,
    "floor": np.floor, "power": np.power, "indicator": lambda truth: truth, "ge": lambda x: (x >= 0) + 0 * x,
    "factorial": lambda k: _FACTORIALS[np.where((k >= 0) & (k <= 170) & (k % 1 == 0), k, -1).astype(int)],
}  # fmt: skip


class NotSampled(Exception):
    """The term has no value at the sample points."""


def roughly(node: Node, fixed: Fixed) -> np.ndarray:
    """The total's value or, for the formula that it converges, 1 or 0."""
    place, (var, body) = node.args[0], node.args[1].args

    def f(x: np.ndarray) -> np.ndarray:
        return _value(body, var, fixed, {var: x}) + 0 * x

    if var.integer:
        start = fixed(place)[..., None]
        terms = f(start + np.arange(TERMS))
        is_short = abs(terms[..., -4:]).max(-1) < 1e-7 * abs(terms[..., :-4]).max(-1)
        total = terms.sum(-1) + (0 if is_short.all() else np.where(is_short, 0, _area(f, start + TERMS - 0.5, None)))
    elif span := IntegralOver(place).span:
        lo, hi = (end and fixed(end)[..., None] for end in span)
        zero = 0 * fixed(Poly({}))[..., None]
        total = _area(f, zero, None) + _area(f, None, zero) if lo is hi is None else _area(f, lo, hi)
    else:
        raise NotSampled
    return total if node.op in ("integral", "series") else np.where(np.isnan(total), np.nan, np.isfinite(total))


def scattered(lo: Any, hi: Any, count: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.normal(0, 2, count) if lo is hi is None else _places(lo, hi, rng.normal(0, 1.8, count))[0]


def _places(lo: Any, hi: Any, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points, and their derivatives in `logs`."""
    far = np.exp(logs)
    if lo is None or hi is None:
        return hi - far if lo is None else lo + far, far
    return lo + (hi - lo) * far / (1 + far), (hi - lo) * far / (1 + far) ** 2


def _area(f: Callable[[np.ndarray], np.ndarray], lo: Any, hi: Any) -> np.ndarray:
    x, slope = _places(lo, hi, _LOGS)
    density = f(x) * slope
    if (lo is None or hi is None) and (lost := np.isnan(density) & (slope > 50)).any():
        # Exponentials overflow far out, and the last value before that stands for the rest.
        last = np.take_along_axis(density, np.maximum(lost.argmax(-1) - 1, 0)[..., None], -1)
        density = np.where(lost.cumsum(-1) > 0, last, density)
    terms, ends, near = density * _STEPS, density[..., [0, -1]], abs(density[..., [3, -4]])
    size = abs(terms).sum(-1)
    error = abs(np.diff(terms, 6)).sum(-1) / 64 + 30 * abs(ends).sum(-1)
    total = np.where(error < size * ROUGH / 5, terms.sum(-1), np.nan)
    # At extreme values a body may set in late, so it is taken to diverge only if it seems to at most points.
    endless = np.where((abs(ends) >= near * (1 - 1e-9)) & (abs(ends) >= 1e-3 * size[..., None]), ends, 0).sum(-1)
    if (abs(endless) > 0).mean() > 0.7:
        total = np.where(abs(endless) > 0, np.inf * np.sign(endless), total)
    return total if lo is None or hi is None else np.where((hi <= lo)[..., 0], 0.0, total)


def _value(term: Poly | Node, var: Node, fixed: Fixed, known: dict[Node, np.ndarray]) -> Any:
    if var not in term.free:
        return fixed(term)[..., None]
    if isinstance(term, Poly):
        total: Any = 0.0
        for monomial, c in term.terms.items():
            product = float(c) if abs(c) < 10**300 else np.nan
            for atom in monomial:
                product = product * _value(atom, var, fixed, known)
            total = total + product
        return total
    if term not in known:
        if term.op not in _FUNCTIONS:
            raise NotSampled
        known[term] = _FUNCTIONS[term.op](*[_value(argument, var, fixed, known) for argument in term.args])
    return known[term]
