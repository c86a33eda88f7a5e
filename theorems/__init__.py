"""The library of checked results. The file NAME.py defines the theorem NAME; files that begin with _ are shared."""

from __future__ import annotations

import sys
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from derive.proofs import Theorem
from derive.proofs.context import suggestion
from derive.terms import InputError


def names() -> list[str]:
    return sorted(module.name for module in iter_modules(__path__) if not module.name.startswith("_"))


def load(name: str) -> Theorem:
    """A theorem by its name, or one part of it by "name.part"."""
    whole, _, part = name.partition(".")
    if whole not in names():
        raise InputError(f"the library has no theorem called {whole!r}.{suggestion(whole, names())}")
    theorem = getattr(import_module(f"{__name__}.{whole}"), whole)
    return theorem[part] if part else theorem


def __getattr__(name: str) -> Theorem:
    if name not in names():
        raise AttributeError(f"the library has no theorem called {name!r}")
    return load(name)


def __dir__() -> list[str]:
    return sorted({*globals(), *names()})


class _Library(ModuleType):
    """Importing a file would bind its name here to the module. `from theorems import NAME` must give the theorem."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, getattr(value, name, value) if isinstance(value, ModuleType) else value)


sys.modules[__name__].__class__ = _Library
