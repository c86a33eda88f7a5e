"""What LaTeX's commands print, as Unicode."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache


def _table(text: str) -> dict[str, str]:
    """Rows of `printed command command...`, separated by semicolons."""
    return {f"\\{name}": row.split()[0] for row in text.split(";") for name in row.split()[1:]}


LETTERS = _table(
    """α alpha; β beta; γ gamma; δ delta; ϵ epsilon; ε varepsilon; ζ zeta; η eta; θ theta; ϑ vartheta; ι iota;
    κ kappa; λ lambda; μ mu; ν nu; ξ xi; π pi; ϖ varpi; ρ rho; ϱ varrho; σ sigma; ς varsigma; τ tau; υ upsilon;
    ϕ phi; φ varphi; χ chi; ψ psi; ω omega; Γ Gamma; Δ Delta; Θ Theta; Λ Lambda; Ξ Xi; Π Pi; Σ Sigma;
    Υ Upsilon; Φ Phi; Ψ Psi; Ω Omega; ℓ ell; i imath; j jmath; ℜ Re; ℏ hbar; ϰ varkappa; ♣ clubsuit;
    ♠ spadesuit; ♡ heartsuit; ♢ diamondsuit; ★ bigstar; ο omicron"""
)
LETTERS |= {f"\\{'var' if name[1].isupper() else 'up'}{name[1:]}": letter for name, letter in LETTERS.items()}
SIGNS = _table(
    """≤ le leq leqslant leqq eqslantless; ≥ ge geq geqslant geqq eqslantgtr; ≠ ne neq; < lt lneq lneqq;
    > gt gneq gneqq; ≮ nless; ≯ ngtr; ≰ nleq nleqslant; ≱ ngeq ngeqslant;
    ≔ coloneqq coloneq colonequals Coloneqq triangleq doteq circeq defeq; ≕ eqqcolon eqcolon equalscolon; ≡ equiv;
    ≈ approx simeq approxeq cong; ≲ lesssim lessapprox; ≳ gtrsim gtrapprox; ≍ asymp; ≪ ll; ≫ gg; ∝ propto;
    ∼ sim; ⪯ preceq preccurlyeq; ⪰ succeq succcurlyeq; ≺ prec; ≻ succ; ∈ in isin; ∉ notin;
    ⊂ subset subseteq subsetneq; ⊃ supset supseteq; → to rightarrow longrightarrow; ← gets leftarrow; ↦ mapsto;
    ⇒ implies Rightarrow Longrightarrow; ⇔ iff Leftrightarrow Longleftrightarrow; ⇐ Leftarrow impliedby;
    · cdot cdotp centerdot sdot; / slash; × times; ÷ div; ± pm; ∓ mp; ∘ circ; ⊙ odot; ⊗ otimes; ⊕ oplus;
    ∪ cup sqcup uplus; △ triangle vartriangle bigtriangleup;
   
    ∩ cap; ∖ setminus backslash; ∧ wedge land &; ∨ vee lor; ¬ neg lnot; ∀ forall; ∃ exists; ∞ infty infin;
    ∅ emptyset varnothing; ∇ nabla; ∂ partial; * ast star; † dagger dag; ‡ ddagger; ♯ sharp; ♭ flat; ♮ natural;
    ∙ bullet; ⋄ diamond; ⊤ top intercal; ⊥ perp bot; ′ prime;
    … dots ldots cdots dotsc dotsb dotsm dotso vdots ddots hdots; ∑ sum; ∏ prod; ∫ int intop iint oint;
    ⋃ bigsqcup bigcup bigvee; ⋂ bigcap bigwedge; { { lbrace; } } rbrace; [ lbrack; ] rbrack; ⟨ langle lang;
    ⟩ rangle rang; ( lparen lgroup; ) rparen rgroup; ⌊ lfloor; ⌋ rfloor; ⌈ lceil; ⌉ rceil; ⟦ llbracket;
    ⟧ rrbracket; | vert lvert rvert; ‖ | Vert lVert rVert parallel; ∣ mid; : colon vcentcolon; # #; % %;
    ∴ therefore; ∵ because; ∎ square blacksquare Box checkmark"""
) | {
    "−": "-",
    "⩽": "≤",
    "⩾": "≥",
    "'": "′",
    "’": "′",
    "⋅": "·",
    "∥": "‖",
    "∗": "*",
    "≦": "≤",
    "≧": "≥",
    "⋯": "…",
    "≜": "≔",
}
OPERATORS = {
    "log", "ln", "lg", "exp", "min", "max", "sup", "inf", "lim", "limsup", "liminf", "arg", "argmin", "argmax", "sin",
    "cos", "tan", "cosh", "sinh", "tanh", "arctan", "arcsin", "arccos", "det", "dim", "deg", "gcd", "Pr", "mod",
    "ker", "sec", "csc", "cot", "coth", "hom",
}  # fmt: skip
ACCENTS = _table(
    """\u0302 hat widehat; \u0303 tilde widetilde; \u0304 bar overline widebar; \u0307 dot; \u0308 ddot;
    \u030c check widecheck; \u0306 breve; \u20d7 vec Vec overrightarrow vv; \u0332 underline underbar ubar;
    \u030a mathring; \u0301 acute; \u0300 grave"""
)
FONTS = _table(
    """SCRIPT mathcal cal mathscr symcal symscr EuScript; FRAKTUR mathfrak frak;
    DOUBLE-STRUCK mathbb mathbbm mathds Bbb mathbbmss mathbbold symbb vmathbb;
    BOLD mathbf bf bm boldsymbol pmb mathbold bold symbf symbfit symbfup mathbfit;
    UPRIGHT mathrm symup mathup rm mathsf sf mathtt tt mathit it operatorname operatornamewithlimits"""
)
TEXTS = set(
    _table("TEXT text textrm textup textnormal textit textbf textsf texttt textsc mbox hbox emph textsl textmd")
)

CHECKED = {"<": "lt", "≤": "le", "=": "eq", "≠": "ne", "≥": "ge", ">": "gt", "≔": "eq", "≕": "eq"}
RELATIONS = {*CHECKED, *"≮≯≰≱≡≈≲≳≍≪≫∝∼⪯⪰≺≻∈∉⊂⊃→←↦"}
ARITHMETIC = set("+-·×*/÷±∓⊙")
# The commands that LaTeX and the AMS packages define, which `\providecommand` leaves alone.
_ALL_COMMANDS = {*LETTERS, *SIGNS, *ACCENTS, *FONTS, *TEXTS, *(f"\\{name}" for name in OPERATORS), "\\sqrt", "\\binom"}
BUILT_IN = frozenset(_ALL_COMMANDS - {"\\argmin", "\\argmax"})
_COMMANDS = {printed: command for table in (LETTERS, ACCENTS, FONTS) for command, printed in reversed(table.items())}
_MARKS = {"′": "'", "⋆": "^*", "⁺": "^+", "⁻": "^-", "†": "^\\dagger", "⁎": "_*", "₊": "_+", "₋": "_-"}


def styled(letter: str, font: str) -> str:
    """The letter in one of Unicode's mathematical alphabets, with its accents."""
    if font_of(letter) == font:
        return letter
    name = unicodedata.name(letter[0], "").replace("LUNATE ", "")
    name = name.replace("LATIN ", "").replace("GREEK ", "").replace("LETTER ", "")
    for candidate in (f"MATHEMATICAL {font} {name}", f"{font.replace('FRAKTUR', 'BLACK-LETTER')} {name}"):
        try:
            return unicodedata.lookup(candidate) + letter[1:]
        except KeyError:
            continue
    return letter + "ᵇ"


@lru_cache(maxsize=2_000)
def font_of(letter: str) -> str:
    name = unicodedata.name(letter[0], "")
    return next((font for font in ("SCRIPT", "DOUBLE-STRUCK", "BOLD") if font in name and letter[0] != "ℓ"), "")


def name_in_latex(name: str) -> str:
    base, accents, marks, word = re.fullmatch(r"(.[a-zA-Z]*)([\u0300-\u036f\u20d7]*)([′⋆⁺⁻†⁎₊₋]*)(.*)", name).groups()  # type: ignore[union-attr]
    plain = unicodedata.normalize("NFKC", base) if font_of(base) else base
    text = plain if plain.isascii() else _COMMANDS.get(plain, plain)
    text = f"\\mathrm{{{text}}}" if len(base) > 1 else text
    for wrapper in (font_of(base), *accents):
        text = f"{_COMMANDS[wrapper]}{{{text}}}" if wrapper else text
    scripts = re.sub(
        r"([_^])([^_^]+)", lambda s: s[1] + (f"{{{s[2]}}}" if s[2][0].isdigit() else f"\\mathrm{{{s[2]}}}"), word
    )
    return text + "".join(_MARKS[mark] for mark in marks) + scripts
