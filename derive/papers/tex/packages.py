"""What the macros of common packages print, in terms of LaTeX's own."""

_BRACKETS = r"""
\NewDocumentCommand\abs{s o m}{\left|#3\right|}
\NewDocumentCommand\norm{s o m}{\left\|#3\right\|}
"""
_BRAKET = r"\newcommand\Set[1]{\left\{#1\right\}} \newcommand\set[1]{\{#1\}}"
PACKAGES = {
    "physics": _BRACKETS + r"""
\def\qty{\physicsbraces} \def\quantity{\physicsbraces} \def\absolutevalue{\abs}
\NewDocumentCommand\pqty{s m}{\left(#2\right)} \NewDocumentCommand\bqty{s m}{\left[#2\right]}
\NewDocumentCommand\Bqty{s m}{\left\{#2\right\}} \NewDocumentCommand\vqty{s m}{\left|#2\right|}
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{#2}} \NewDocumentCommand\order{s m}{O(#2)}
\NewDocumentCommand\ip{s m m}{\left\langle#2,#3\right\rangle} \def\innerproduct{\ip}
\NewDocumentCommand\dv{s o m g}{\physicsslope{d}{#2}{#3}{#4}} \def\derivative{\dv}
\NewDocumentCommand\pdv{s o m g}{\physicsslope{\partial}{#2}{#3}{#4}}
\newcommand\physicsslope[4]{\IfValueTF{#4}{\frac{#1\IfValueT{#2}{^{#2}}#3}{#1#4\IfValueT{#2}{^{#2}}}}%
{\frac{#1\IfValueT{#2}{^{#2}}}{#1#3\IfValueT{#2}{^{#2}}}}}
\NewDocumentCommand\physicsbraces{g}{\IfValueT{#1}{\left\{#1\right\}}}
\def\dd{\mathrm{d}} \def\grad{\nabla} \def\vdot{\cdot} \newcommand\flatfrac[2]{(#1)/(#2)}
\DeclareMathOperator\tr{tr} \DeclareMathOperator\Tr{Tr} \DeclareMathOperator\rank{rank}
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \def\qand{\qq{and}} \def\qfor{\qq{for}} \def\qif{\qq{if}}
""",
    "commath": _BRACKETS + r"""
\NewDocumentCommand\del{o m}{\left(#2\right)} \NewDocumentCommand\sbr{o m}{\left[#2\right]}
\NewDocumentCommand\cbr{o m}{\left\{#2\right\}} \def\set{\cbr} \def\envert{\abs} \def\enVert{\norm} \def\dif{\mathrm{d}}
\NewDocumentCommand\od{o m m}{\frac{d\IfValueT{#1}{^{#1}}#2}{d#3\IfValueT{#1}{^{#1}}}}
\NewDocumentCommand\pd{o m m}{\frac{\partial\IfValueT{#1}{^{#1}}#2}{\partial#3\IfValueT{#1}{^{#1}}}}
""",
    "esdiff": r"""
\NewDocumentCommand\diff{o m m}{\frac{d\IfValueT{#1}{^{#1}}#2}{d#3\IfValueT{#1}{^{#1}}}}
\NewDocumentCommand\diffp{o m m}{\frac{\partial\IfValueT{#1}{^{#1}}#2}{\partial#3\IfValueT{#1}{^{#1}}}}
""",
    "braket": _BRAKET,
}  # fmt: skip
