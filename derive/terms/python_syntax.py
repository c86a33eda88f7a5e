"""Python's own parser, which claim text and types are read with."""

from __future__ import annotations

import ast
import warnings
from threading import RLock

# In Python 3.11 neither the conversion of a tree nor the filters of warnings are safe among threads.
_LOCK = RLock()


def python_expression(source: str) -> ast.expr:
    with _LOCK, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, mode="eval").body
