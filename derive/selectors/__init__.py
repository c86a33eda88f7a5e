"""Property tests and simulations of model selectors. Each name loads its module on first use."""

from __future__ import annotations

from importlib import import_module
from typing import Any

_MODULES = {
    "check": ("check_selector", "assert_selector", "survey"),
    "report.summary": ("SelectorReport",),
    "search.relations": ("row_order", "column_order", "duplicate_columns", "ties", "agrees_with"),
    "builtin": ("empirical", "penalized", "approximate", "one_standard_error", "hold_out", "median_of_means"),
    "adapters": ("from_refit",),
    "strategies": ("loss_matrices", "penalties", "risks", "problems"),
    "simulation.laws": ("Law", "bernoulli_losses", "shrinking_gap", "tied_coin"),
    "simulation.trials": ("simulate", "compare"),
    "simulation.trained": ("cross_validation",),
    "generated": ("assert_on_losses",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
