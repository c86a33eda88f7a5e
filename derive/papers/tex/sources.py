"""The files of a paper. Includes are read only from under its root folder."""

from __future__ import annotations

import os
import re
from pathlib import Path

from derive.papers.tex.markdown import macros_in, to_latex
from derive.papers.tex.tokens import Place, Token, tokenize
from derive.terms import InputError

MARKDOWN = (".md", ".qmd")
SUFFIXES = (".tex", *MARKDOWN)
# Where Quarto, Jupyter Book and Jekyll keep the macros of a whole site.
_SETTINGS = ("_quarto.yml", "_config.yml", *(f"_includes/*{word}*.html" for word in ("math", "tex", "macro")))
MAX_BYTES = 10_000_000


class Sources:
    def __init__(self, main: Path, root: Path | None = None) -> None:
        if root is not None and not root.is_dir():
            raise InputError(f"{root}: the paper's root is not a folder")
        self.main = main
        self.root = (root or main.parent).resolve()
        self.warnings: list[tuple[Place, str]] = []
        self.files: list[Path] = []
        self.size = 0

    def read(self, path: Path) -> list[Token]:
        text = self.text_of(path)
        if path.suffix.lower() not in MARKDOWN:
            return tokenize(text, str(path))
        settings = (each for pattern in _SETTINGS if path == self.main for each in sorted(self.root.glob(pattern)))
        shared = [token for each in settings for token in self.project_macros(each)]
        header = re.match(r"(?s)---[ \t]*\n.*?\n---", text)
        own = self.header_macros(header[0], path.parent) if header else []
        return shared + own + tokenize(to_latex(text), str(path))

    def header_macros(self, settings: str, folder: Path) -> list[Token]:
        """Those of the files that some YAML names. A chapter that it lists is no header."""
        names = re.findall(r"[\w./-]+\.(?:tex|sty|html)\b|[\w./-]*(?:macro|header|preamble)[\w-]*\.q?md\b", settings)
        return [token for name in dict.fromkeys(names) for token in self.project_macros(folder / name)]

    def project_macros(self, path: Path) -> list[Token]:
        """Those of a project's settings, and of the header files that they name."""
        if not os.path.isfile(path) or not path.resolve().is_relative_to(self.root):
            return []
        text = self.text_of(path)
        named = self.header_macros(text, self.root) if path.suffix == ".yml" else []
        return [*named, *tokenize(macros_in(text), str(path))]

    def text_of(self, path: Path) -> str:
        self.files.append(path.resolve())
        try:
            self.size += path.stat().st_size
            if self.size > MAX_BYTES:
                raise InputError(f"{path}: a paper with its includes is limited to {MAX_BYTES:,} bytes")
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{path}: the file holds NUL bytes, as UTF-16 does. Save it as UTF-8")
        return text

    def find(self, name: str, suffix: str, place: Place) -> Path | None:
        """The file that an include means. A package that is not local is TeX's own, so it earns no warning."""
        folders = [self.main.parent, Path(place.file).parent, self.root]
        if self.main.suffix.lower() in MARKDOWN:
            folders.insert(0, folders[1])
        names = [name + suffix, name] if suffix == ".tex" else [name + suffix]
        paths = [Path(os.path.normpath(folder / each)) for folder in folders for each in names]
        inside = [path for path in paths if Path(os.path.realpath(path)).is_relative_to(self.root)]
        if found := next(filter(os.path.isfile, inside), None):
            return found
        if paths[0] not in inside:
            self.warnings.append((place, f"{name} is outside the paper's root folder, so it is not read (see --root)"))
        elif suffix == ".tex":
            self.warnings.append((place, f"the included file {name} is missing"))
        return None
