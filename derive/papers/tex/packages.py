"""What the macros of LaTeX, MathJax and common packages print, in terms of the few that the reader knows."""

from __future__ import annotations

import re
from functools import cache

from derive.papers.tex.macros import DEFINERS, PRIMITIVE, Macro
from derive.papers.tex.tokens import Stream, tokenize

# A row is `names : parameters : body`, with the parameters of xparse. These hold unless the paper defines the name.
_USUAL = r"""
E EE Ex Expect : : \mathbb{E}
P PP : : \mathbb{P}
R RR Reals reals : : \mathbb{R}
N NN natnums : : \mathbb{N}
ZZ : : \mathbb{Z}
Var var : : \operatorname{Var}
Cov cov : : \operatorname{Cov}
tr Tr : : \operatorname{tr}
diag : : \operatorname{diag}
rank : : \operatorname{rank}
sign sgn : : \operatorname{sign}
KL : : \operatorname{KL}
eps : : \varepsilon
varlimsup : : \limsup
varliminf : : \liminf
abs : s o m : \left|#3\right|
norm : s o m : \left\|#3\right\|
hiderel eqalign displaylines Aboxed cramped crampedsubstack hl : m : #1
smashoperator bbox smash mathmakebox : o o m : #3
cancelto class cssId style htmlClass htmlId htmlStyle : m m : #2
scalebox raisebox : m o o m : #4
resizebox : s m m m : #4
fbox : m : #1
uncover visible alert : d<> m : #2
only : d<> m : #2\onsomeslides
onslide : d<> :
colorbox : m m : #2
multicolumn IEEEeqnarraymulticol : m m m : #3
splitfrac splitdfrac : m m : #1#2
mathchoice : m m m m : #1
mathpalette : m m : #1{}{#2}
hline nonscript IEEEnonumber IEEEyesnumber IEEEyessubnumber IEEEnosubnumber IEEEeqnarraynumspace : s :
require raisetag vadjust vdotswithin shortvdotswithin cline IEEElabel : m :
rule : o m m :
displaybreak : o :
Arrow : o m :
condition : s o m : \quad\text{#3}
xlongequal : o m : \overset{#2}{=}
buildrel : u\over m : \overset{#1}{#2}
atop : : \\
num numprint : o m : #2
deriveslope : m m m m : \frac{#1\IfValueT{#2}{^{#2}}#3}{#1#4\IfValueT{#2}{^{#2}}}
"""
_SLOPES = r"""
%s : s o m m : \IfBooleanTF{#1}{\deriveslope{d}{#2}{}{#4}\left(#3\right)}{\deriveslope{d}{#2}{#3}{#4}}
%s : s o m m : \IfBooleanTF{#1}{\deriveslope{\partial}{#2}{}{#4}\left(#3\right)}{\deriveslope{\partial}{#2}{#3}{#4}}
"""
_PHYSICS_WORDS = ("if", "then", "else", "otherwise", "given", "using", "since", "let", "for", "all", "and", "or", "as")
_PACKAGES = {
    "physics": r"""
abs absolutevalue : s z m : \left|#3\right|
norm : s z m : \left\|#3\right\|
qty quantity : z g : \IfValueT{#2}{\left\{#2\right\}}
pqty : s z m : \left(#3\right)
bqty : s z m : \left[#3\right]
Bqty : s z m : \left\{#3\right\}
vqty : s z m : \left|#3\right|
eval evaluated : s m : \left[#2\right]
vb vectorbold : s m : \mathbf{#2}
va vectorarrow : s m : \vec{#2}
vu vectorunit : s m : \hat{\mathbf{#2}}
order : s m : O(#2)
ip innerproduct braket : s m g : \left\langle#2,\IfValueTF{#3}{#3}{#2}\right\rangle
dv derivative : s o m g : \IfValueTF{#4}{\deriveslope{d}{#2}{#3}{#4}}{\deriveslope{d}{#2}{}{#3}}
pdv : s o m g : \IfValueTF{#4}{\deriveslope{\partial}{#2}{#3}{#4}}{\deriveslope{\partial}{#2}{}{#3}}
dd differential : : \mathrm{d}
grad gradient : : \nabla
vdot dotproduct : : \cdot
var variation : : \delta
trace Trace : : \operatorname{tr}
flatfrac : m m : \frac{#1}{#2}
qq qqtext : s m : \quad\text{#2}\quad
qc qcomma : : ,\quad
""" + "".join(f"q{word} : s : \\qq{{{word}}}\n" for word in _PHYSICS_WORDS),
    "commath": _SLOPES % ("od dod tod", "pd dpd tpd") + r"""
del intoo : o m : \left(#2\right)
sbr intcc : o m : \left[#2\right]
intoc : o m : \left(#2\right]
intco : o m : \left[#2\right)
cbr set : o m : \left\{#2\right\}
envert : o m : \left|#2\right|
enVert : o m : \left\|#2\right\|
dif : : \mathrm{d}
""",
    "esdiff": r"""
diff : o m m : \deriveslope{d}{#1}{#2}{#3}
diffp : o m m : \deriveslope{\partial}{#1}{#2}{#3}
""",
    "diffcoeff": _SLOPES % ("diff", "diffp") + r"dl : : \mathrm{d}",
    "derivative": _SLOPES % ("odv", "pdv") + r"odif : m : \mathrm{d}#1",
    "fixdif": r"d : : \mathrm{d}",
    "braket": r"Set set : m : \left\{#1\right\}" "\n" r"braket Braket : m : \left\langle#1\right\rangle",
    "interval": r"interval : m m : \left[#1,#2\right]",
}  # fmt: skip

_OF_LATEX = re.compile(r"\\(?!If|derive|qq)[a-z]")


@cache
def macros_of(package: str | None = None) -> dict[str, Macro]:
    """With no package, the usual ones."""
    found: dict[str, Macro] = {}
    for row in filter(None, (_PACKAGES.get(package, "") if package else _USUAL).splitlines()):
        names, parameters, body = (part.strip() for part in row.split(":", 2))
        # A paper may define LaTeX's commands in terms of these, so those keep their own meaning here.
        frozen = [
            t._replace(text=PRIMITIVE + t.text) if _OF_LATEX.match(t.text) else t for t in tokenize(f"{{{body}}}", "")
        ]
        for _, macro in DEFINERS["\\NewDocumentCommand"](Stream([*tokenize(f"\\_{{{parameters}}}", ""), *frozen])):
            found |= {f"\\{name}": macro for name in names.split()}
    return found
