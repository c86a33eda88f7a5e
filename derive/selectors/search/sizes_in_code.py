"""The whole numbers in a selector's own code. A fault often begins at a size that the code mentions."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterable, Iterator
from types import CellType, CodeType
from typing import Any

import numpy as np

from derive.selectors.calls.calling import is_users_file

_MOST_OBJECTS, _MOST_MEMBERS = 2000, 32


def sizes_in_code(selector: Any) -> list[int]:
    """From its body, defaults, closure and attributes, and from the globals and helpers that it uses."""
    sizes: set[int] = set()
    seen: dict[int, Any] = {}
    waiting = [selector]
    while waiting and len(seen) < _MOST_OBJECTS:
        if id(value := waiting.pop(0)) in seen:
            continue
        seen[id(value)] = value
        if not isinstance(value, int | float | np.integer):
            waiting += _parts(value)
        elif -1e9 < value < 1e9 and value % 1 == 0 and abs(int(value)) >= 4:
            sizes.add(abs(int(value)))
    return sorted(sizes)


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, tuple | list | set | frozenset | dict):
        return list(value.values() if isinstance(value, dict) else value) if len(value) <= _MOST_MEMBERS else ()
    if isinstance(value, CodeType):
        return value.co_consts
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if inspect.ismethod(value):
        return value.__func__, value.__self__
    if inspect.isfunction(value):
        return _function_parts(value)
    if inspect.isclass(value):
        return [member for name, member in vars(value).items() if name != "__firstlineno__"]
    if inspect.ismodule(value) or not hasattr(value, "__dict__"):
        return ()
    return vars(value), type(value)


def _function_parts(function: Any) -> Iterator[Any]:
    """A library's wrapper is opened only for the function that it holds."""
    cells = [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
    if not is_users_file(function.__code__.co_filename):
        yield from filter(callable, cells)
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, *cells)
    names = set(_names(function.__code__))
    for value in [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]:
        if inspect.ismodule(value) and is_users_file(getattr(value, "__file__", None) or ""):
            yield from (member for name, member in vars(value).items() if name in names)
        yield value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        yield from _names(constant) if isinstance(constant, CodeType) else ()


def _is_filled(cell: CellType) -> bool:
    # An empty cell equals only another empty one, and comparing with it never looks at the contents.
    return cell != CellType()
