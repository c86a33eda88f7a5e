"""What each macro and switch means at the place being read. A definition ends with its group, as in TeX."""

from __future__ import annotations

from collections.abc import Collection

from derive.papers.tex.macros import Macro
from derive.papers.tex.packages import macros_of
from derive.papers.tex.tokens import Token, spell

# A macro, the state of a switch such as `\iflong`, or None for a name with no meaning.
Binding = Macro | bool | None


class MacroTable:
    """`built_in` are the commands that LaTeX and its usual packages define."""

    def __init__(self, built_in: Collection[str]) -> None:
        self.built_in = built_in
        self.bindings: dict[str, Binding] = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": True}
        # For each open group, what opened it and the bindings that it hides.
        self.groups: list[tuple[str, dict[str, Binding]]] = []
        # Braces may be an unknown command's argument and no group. If the paper goes on to use the name, they were.
        self.outlived: dict[str, Macro] = {}
        # What a name means if the paper gives it no meaning.
        self.usual = dict(macros_of())

    def macro(self, name: str) -> Macro | None:
        found = self.bindings.get(name)
        return found if isinstance(found, Macro) else self.outlived.get(name) or self.usual.get(name)

    def switch(self, name: str) -> bool | None:
        found = self.bindings.get(name)
        return found if isinstance(found, bool) else None

    def is_defined(self, name: str) -> bool:
        return self.bindings.get(name) is not None or name in self.built_in

    def bind(self, name: str, binding: Binding, everywhere: bool = False) -> None:
        if everywhere:
            for _, hidden in self.groups:
                hidden.pop(name, None)
        elif self.groups:
            self.groups[-1][1].setdefault(name, self.bindings.get(name))
        self.outlived.pop(name, None)
        self.bindings[name] = binding

    def bind_perhaps(self, name: str, binding: Binding, at: Token) -> None:
        """For a branch that may not be taken. A name that then has two meanings has none that can be read."""
        old = self.bindings.get(name)
        if isinstance(binding, bool):
            binding = binding if old in (None, binding) else None
        elif isinstance(old, Macro) and not (binding and spell(old.body) == spell(binding.body)):
            binding = Macro((at._replace(text=f"{name}, whose meaning depends on a test that is not understood"),))
        self.bind(name, binding, everywhere=True)

    def open(self, opener: str) -> None:
        self.groups.append((opener, {}))

    def is_open(self, opener: str) -> bool:
        return bool(self.groups) and self.groups[-1][0] == opener

    def close(self, opener: str) -> None:
        # A group that is left open by mistake ends with the one around it.
        depth = next((k for k, (each, _) in enumerate(self.groups[:-9:-1], 1) if each == opener), 0)
        for _ in range(depth):
            for name, old in self.groups.pop()[1].items():
                if old is None and name not in self.built_in and isinstance(macro := self.bindings[name], Macro):
                    self.outlived[name] = macro
                self.bindings[name] = old
