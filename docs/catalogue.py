"""Prints docs/theorems.md: `python docs/catalogue.py > docs/theorems.md`."""

import re

import theorems
from derive.render.latex import Notebook, plain, statement_of

INTRODUCTION = """\
# The library

`from theorems import NAME` gives a theorem, ready for [`use`](proofs.md#earlier-theorems). `derive show NAME` prints
it in the claim language with its checked proof, and `derive latex NAME --proof` typesets it. Each theorem also
[gives its statement in SymPy](proofs.md#a-theorem-in-sympy).

`derive list` prints the library by subject. Given words, it keeps the theorems whose name, title, subject, parts or
summary have all of them, in any order and case. In Python, `theorems.find("fast rate")` gives the same names, and
`theorems.subjects()` the groups.

```console
$ derive list hoeffding lemma
Concentration and upper tails
  hoeffding_lemma  Hoeffding's lemma
```

The examples take a sequence of independent observations as given: that such sequences exist is not proved here.
`python docs/catalogue.py > docs/theorems.md` writes this page."""


class GitHub(Notebook):
    """Formulas in code spans and blocks, where Markdown leaves their backslashes and underscores alone."""

    def math(self, tex: str) -> str:
        return f"$`{plain(tex)}`$"

    def aligned(self, lines):
        return "\n```math\n" + super().aligned(lines).strip("\n$") + "\n```\n"


def catalogue() -> str:
    page, contents, sections = GitHub(), [], []
    for subject, names in theorems.subjects().items():
        library = [theorems.load(name) for name in names]
        rows = [f"| [`{theorem.name}`](#{theorem.name}) | {page.text(theorem.title)} |" for theorem in library]
        contents.append("\n".join([f"| {subject} | |", "| --- | --- |", *rows]))
        sections += [f"## {subject}", *(f"### {t.name}\n\n{statement_of(t, page).strip()}" for t in library)]
    text = "\n\n".join([INTRODUCTION, *contents, *sections])
    text = re.sub(r"\\operatorname\*?\{([^{}]*)\}", r"\\mathop{\\mathrm{\1}}", text)
    return re.sub(r"\n{3,}", "\n\n", text)


if __name__ == "__main__":
    print(catalogue())
