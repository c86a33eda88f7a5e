"""The source text of a test that repeats a check."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from typing import Any

from derive.selectors.calls.calling import Selector, is_refit
from derive.selectors.findings import plain
from derive.selectors.guarantee import Guarantee, library_theorem
from derive.selectors.search.relations import AnswerRelation
from derive.selectors.space import LossSpace
from derive.terms import InputError, Term


def repeat_call(
    selector: Selector, guarantee: Guarantee, relation: AnswerRelation | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The arguments of `assert_selector` that repeat a check, as source text, and the imports that they need."""
    functions = [selector.function, *([relation.reference] if relation and relation.reference else [])]
    names = ["assert_selector", *([relation.source.partition("(")[0]] if relation else [])]
    imports = [f"from derive.selectors import {', '.join(sorted(names))}", *filter(None, map(_import, functions))]
    from_library = guarantee.theorem is not None and _is_in_library(guarantee)
    claim = relation.source if relation else _quoted(guarantee.name if from_library else guarantee.claim)
    own = guarantee.theorem.statement.given if guarantee.theorem and from_library else {}
    given = [_quoted(hypothesis) for name, hypothesis in guarantee.given.items() if name not in own]
    call = [selector.name if selector.name.isidentifier() else "selector", claim]
    call += [f"given=[{', '.join(given)}]"] * bool(given)
    if from_library and guarantee.values:
        call.append(
            f"define={json.dumps({value.heading(name): str(value.body) for name, value in guarantee.values.items()})}"
        )
    usual = LossSpace(failures=is_refit(selector.function))
    for setting in fields(LossSpace):
        if (value := getattr(selector.space, setting.name)) != getattr(usual, setting.name):
            call.append(f"{setting.name}={value if isinstance(value, bool) else json.dumps(plain(value))}")
    return tuple(call), tuple(imports)


def _is_in_library(guarantee: Guarantee) -> bool:
    """Whether its name alone finds the theorem again."""
    try:
        return library_theorem(guarantee.name) is guarantee.theorem
    except InputError:
        return False


def python_source(value: Any) -> str:
    """JSON data as Python, in which a long run of equal members is written once."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {python_source(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, list):
        return "None" if value is None else json.dumps(value)
    runs = [(python_source(item), len(list(copies))) for item, copies in groupby(value)]
    parts: list[str] = []
    for is_long, group in groupby(runs, key=lambda run: run[1] > 4):
        if is_long:
            parts += [f"[{text}] * {count}" for text, count in group]
        else:
            parts.append(f"[{', '.join(text for text, count in group for _ in range(count))}]")
    return " + ".join(parts)


def _quoted(text: Term | str) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def _import(function: Callable[..., Any]) -> str | None:
    """The import of a function that its module defines by name."""
    name, space = getattr(function, "__name__", ""), getattr(function, "__globals__", {})
    if space.get(name) is not function:
        return None
    module = space["__name__"]
    if "." not in module or module not in sys.modules:
        module = Path(space.get("__file__", module)).stem
    return f"from {module} import {name}" if all(map(str.isidentifier, module.split("."))) else None
