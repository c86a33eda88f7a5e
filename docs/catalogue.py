"""Prints docs/theorems.md: `python docs/catalogue.py > docs/theorems.md`."""

import re

import theorems
from derive.render.latex import Notebook, plain, statement_of

INTRODUCTION = """\
# The library

`from theorems import NAME` gives a theorem, ready for [`use`](proofs.md#earlier-theorems). `derive show NAME` prints
it in the claim language with its checked proof, and `derive latex NAME --proof` typesets it.
The examples take a sequence of independent observations as given: that such sequences exist is not proved here.
`python docs/catalogue.py > docs/theorems.md` writes this page."""


class GitHub(Notebook):
    """Formulas in code spans and blocks, where Markdown leaves their backslashes and underscores alone."""

    def math(self, tex: str) -> str:
        return f"$`{plain(tex)}`$"

    def aligned(self, lines):
        return "\n```math\n" + super().aligned(lines).strip("\n$") + "\n```\n"


def catalogue() -> str:
    library, page = [theorems.load(name) for name in theorems.names()], GitHub()
    rows = [f"| [`{theorem.name}`](#{theorem.name}) | {page.text(theorem.title)} |" for theorem in library]
    sections = [f"## {theorem.name}\n\n{statement_of(theorem, page).strip()}" for theorem in library]
    text = "\n\n".join([INTRODUCTION, "\n".join(["| name | result |", "| --- | --- |", *rows]), *sections])
    text = re.sub(r"\\operatorname\*?\{([^{}]*)\}", r"\\mathop{\\mathrm{\1}}", text)
    return re.sub(r"\n{3,}", "\n\n", text)


if __name__ == "__main__":
    print(catalogue())
