"""The two ways in which a term can fail to give a number."""

from __future__ import annotations

from derive.terms import Term


class Undefined(Exception):
    """The term has no value. `term` is the smallest part that has none."""

    def __init__(self, needs: str, term: Term | None = None) -> None:
        self.needs, self.term = needs, term

    def __str__(self) -> str:
        """`needs` may mention the operands of the term as {0}, {1}."""
        return f"{self.term} needs {self.needs.format(*getattr(self.term, 'args', ()))}"


class CannotTell(Exception):
    """The term may have a value, but finding it is past a limit or past the evaluator's methods."""
