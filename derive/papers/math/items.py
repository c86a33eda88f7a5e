"""A formula as it is printed: a list of items, without sizes, spacing, colours and invisible braces."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from unicodedata import normalize

from derive.papers.math.notation import (
    ACCENTS,
    ARITHMETIC,
    CHECKED,
    FONTS,
    LETTERS,
    OPERATORS,
    RELATIONS,
    SIGNS,
    TEXTS,
    styled,
)
from derive.papers.math.numerals import numeral
from derive.papers.tex.blocks import DISPLAYS, REFERENCES, skip_settings
from derive.papers.tex.tokens import Place, Stream, Token, spell

MAX_NESTING = 40
# More than the digits that a numeral may have.
_LOOKAHEAD = 200


class Unread(Exception):
    """A formula has no certain meaning. The message says why, and the suggestion is a comment that would settle it."""

    def __init__(self, reason: str, suggestion: str | None = None) -> None:
        super().__init__(reason)
        self.suggestion = suggestion


@dataclass(frozen=True, slots=True)
class Item:
    """`kind` is one of:

    letter, number, name (an upright word), sign, script (`_` or `^`), form (a fraction or root), group (brackets and
    what they hold), table, word (prose), layout (`&`, a new row or a wide gap), label, reference, unknown.
    """

    kind: str
    text: str
    parts: tuple[Items, ...] = ()
    place: Place = field(default=Place("", 0), compare=False)
    side: str = field(default="", compare=False)
    # Kept by `show`, which is asked of the same items again and again.
    shown: str | None = field(default=None, init=False, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.shown or _show(self))


Items = tuple[Item, ...]
ROW, CELL, GAP, INTERTEXT = "\\\\", "&", "\\quad", "\\intertext"
# The `side` of a name that is set as a product would be, and of a letter that is set as a name would be.
ITALIC, UPRIGHT = "italic", "upright"
# The group around notation that has two meanings. Its parts are what is written, and the usual reading.
UNSURE = "«»"

BRACES = ("\\underbrace", "\\overbrace", "\\underbracket", "\\overbracket")
_SILENT = re.compile(
    r"\\([,;:! >/@-]|(display|text|script|scriptscript)style|(no)?limits|nonumber|notag|xspace|relax|protect|par"
    r"|qed(here)?|allowbreak|allowdisplaybreaks|displaybreak|(en|thin|med|thick|neg\w+|nobreak)space|enskip|mathstrut|strut|tiny|small|scriptsize"
    r"|footnotesize|[lL]arge|normalfont|math(op|rel|bin|ord|open|close|inner|[clr]lap|normal)|ensuremath|(un)?boldmath|vcenter|boxed|[bx]?cancel"
    r"|space|normalsize|[hH]uge|LARGE|delimsize|hfill|numberthis|lefteqn|shove(left|right)|MoveEqLeft|nobreak|bgroup|egroup|(begin|end)group|substack"
    r")|[ ~}$]"
)
_DROPS_ARGUMENT = re.compile(r"\\([hvm]space|[hv]?phantom|(text)?color|cite[pt]?|footnote|addtocounter|stepcounter)")
_SIZE = re.compile(r"\\(?:m?(left|right)|middle|[bB]igg?([lrm])?)")
_FORMS = {
    **dict.fromkeys(["\\frac", "\\dfrac", "\\tfrac", "\\cfrac", "\\nicefrac", "\\sfrac", "\\over"], "frac"),
    **dict.fromkeys(["\\binom", "\\dbinom", "\\tbinom", "\\choose"], "binom"),
}
_LAYOUT = {"\\\\": ROW, "\\cr": ROW, "\\newline": ROW, "&": CELL, "\\quad": GAP, "\\qquad": GAP}
_PROSE = {
    "a.s", "an", "and", "as", "because", "by", "each", "else", "for", "hence", "if", "iff", "in", "is", "of", "on",
    "or", "otherwise", "since", "so", "then", "thus", "to", "when", "where", "with",
}  # fmt: skip
# Hebrew apart, which has cardinals: no symbol is written in the scripts of the Middle East and Asia.
_OTHER_SCRIPTS = re.compile("[\u0600-\u11ff\u3040-\ud7ff]")
_LENGTH = re.compile(r" *-? *[\d.]+ *(pt|em|ex|mu|cm|mm|in)")
_NARROW = re.compile(r"-.*|[0-5](\.\d*)? *pt|0?\.[0-4]\d* *e[mx]|0?\.[01]\d* *cm|(1|0?\.\d+) *mm")
_UNDEFINED_TRANSPOSES = {"\\T", "\\transpose", "\\trans", "\\tran", "\\tp", "\\transp"}
_TAKE_OPERANDS = {"log", "ln", "exp", "max", "min", "sup", "inf", "𝔼", "ℙ", "Pr", "Var", "Cov", "tr", "det"}
_CIRCLED = {normalize("NFKC", chr(code)): chr(code) for code in (*range(0x2460, 0x2469), *range(0x24B6, 0x24EA))}
_UPRIGHT_EXPONENT = re.compile(r" *\\(mathrm|text|rm)\{[eE](-\}|\}(?= *\{?[-+]?\d))")
_SMALL = {*"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", *"₀₁₂₃₄₅₆₇₈₉"}
# These fonts take no argument, and last until their group ends.
_SWITCHES = {"\\bf", "\\rm", "\\sf", "\\tt", "\\it", "\\cal"}
_AGAINST_STROKE = re.compile(r"(?:(?: *\\!)+ *| *\\m?kern *-[\d.]+ *(?:e[mx]|mu|pt) *)([EPRN1]|I(?![a-zA-Z]))")
_INITIALS = re.compile(r"(s\.t|i\.e|w\.h\.p|w\.p|a\.s|i\.i\.d)\b\.?")
_WORDS = {*OPERATORS, "pen", "Var", "Cov", "var", "err", "opt", "sgn", "Reg", "reg", "Rad", "KL", "Tr", "nnz"}
_WORDS |= {"new", "old", "avg", "emp", "pop", "est", "tot", "val", "out", "eff", "obs", "low", "std"}
_WORDS |= {"sign", "dist", "clip"}
# What a mark over `=` makes of it. The empty one is a dot.
_OVER_EQUALS = dict.fromkeys(["def", "defn", "df", "δ", "∘", "△", "·", ""], "≔")
_OVER_EQUALS |= dict.fromkeys(["d", "𝒟", "law", "?"], "≈")
_JOINED = {
    (":", "="): "≔",
    (":", "≡"): "≔",
    (":", ":"): ":",
    ("=", ":"): "≕",
    ("<", "="): "≤",
    (">", "="): "≥",
    ("\\not", "="): "≠",
    ("\\not", "∈"): "∉",
}
_JOINED |= {(".", "."): "…", ("…", "."): "…", ("arg", "min"): "argmin", ("arg", "max"): "argmax"}
_JOINED |= {("Arg", "min"): "argmin", ("Arg", "max"): "argmax", ("lim", "sup"): "limsup", ("lim", "inf"): "liminf"}
_JOINED |= {("ℙ", "r"): "Pr", ("𝐏", "r"): "Pr", ("𝕍", "ar"): "Var", ("𝐕", "ar"): "Var", ("ℂ", "ov"): "Cov"}
# Other spellings of a name.
_SAME_NAMES = {
    "Ex": "𝔼",
    "prob": "Pr",
    "VAR": "Var",
    "COV": "Cov",
    "Trace": "tr",
    "Ln": "ln",
    "Sup": "sup",
    "Inf": "inf",
}
_SAME_NAMES |= {"Max": "max", "Min": "min", "Argmin": "argmin", "Argmax": "argmax", "Card": "card"}


def read_items(tokens: Sequence[Token], depth: int = 0) -> Items:
    if depth > MAX_NESTING:
        return (Item("unknown", f"nesting deeper than {MAX_NESTING}", place=tokens[0].place),) if tokens else ()
    return _ItemReader(tokens, depth).run()


class _ItemReader:
    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        self.stream = Stream(tokens)
        self.depth = depth + 1
        self.items: list[Item] = []

    def run(self) -> Items:
        while self.stream:
            token = self.stream.pop()
            for item in self.read(token):
                self.append(item if item.place.line else Item(item.kind, item.text, item.parts, token.place, item.side))
        return tuple(self.items)

    def append(self, item: Item) -> None:
        last = self.items[-1] if self.items else None
        if last and (joined := _JOINED.get((last.text, item.text))):
            self.items[-1] = replace(item, kind="name" if joined.isalpha() else item.kind, text=joined)
        elif item.text == "^" and item.parts and _is_spelled_transpose(item.parts[0]):
            self.append(replace(item, parts=((Item("sign", "⊤"),),)))
        elif item.text == "_" and item.parts and _is_upright_label(item.parts[0]):
            self.append(replace(item, parts=((replace(item.parts[0][0], kind="name"),),)))
        elif last and last.kind == "layout" and item.text in ARITHMETIC and self.repeats(item):
            return
        elif item.text == "%" and last and last.kind == "number":
            self.items[-1] = replace(last, kind="form", text="frac", parts=((last,), (Item("number", "100"),)))
        elif item.kind == "name" and (same := _SAME_NAMES.get(item.text)):
            self.append(replace(item, kind="name" if same.isascii() else "letter", text=same))
        elif last and last.kind == "sign" and last.text in CHECKED and item.kind == "script" and _is_tag(item):
            return
        elif last and last.text == "=" and item.kind == "script" and show(item.parts[0]).lower() in ("def", "df"):
            self.items[-1] = replace(last, text="≔")
        elif last and last.text == "." and item.kind == "number" and item.text.isdecimal() and self.before_operand():
            self.items[-1] = replace(item, text=f"0.{item.text}")
        elif last and last.kind == "name" and last.text.isupper() and _show(item) in ("^⊤", "^T"):
            # Nobody transposes an abbreviation, so `UDV` is a product here.
            self.items[-1:] = [*(replace(last, kind="letter", text=letter) for letter in last.text), item]
        elif last and last.kind == "name" and last.text.isupper() and _show(item) == "^{-1}":
            self.items += [
                item,
                replace(item, kind="unknown", text=f"{last.text} may be one name or a product", parts=()),
            ]
        else:
            self.items.append(item)

    def before_operand(self) -> bool:
        """Whether the last item stands where a number could start, as the point of `.5` does."""
        return len(self.items) < 2 or self.items[-2].text in (*"+-=<>≤≥([·×/",)

    def is_operand(self, inside: Items) -> bool:
        """Braces after a function, as in `\\exp{x + y}`, print nothing but show what the author means."""
        head = next((item for item in reversed(self.items) if item.kind != "script"), None)
        solid = [item.text for item in inside if item.kind != "script"]
        if not head or len(solid) < 2 or (solid[0] in "([{" and solid[-1] in ")]}"):
            return False
        if sum((text in "([{") - (text in ")]}") for text in solid) or any(item.kind == "layout" for item in inside):
            return False
        return head.text in _TAKE_OPERANDS or (head.text in "∑∏" and bool({"+", "-"} & set(solid)))

    def repeats(self, sign: Item) -> bool:
        """Some end a row with the sign that the next one starts with."""
        between = list(takewhile(lambda item: item.kind in ("layout", "label"), reversed(self.items)))
        return any(item.text == ROW for item in between) and self.items[: -len(between)][-1:] == [sign]

    def ends_a_logarithm(self) -> bool:
        """Whether a space here may part a factor from the argument, as in `\\log 2 \\, x`."""
        name, operand = (self.items[-2:] + [Item("", "")] * 2)[:2]
        is_factor = self.stream.peek().isalpha() or self.stream.peek() in LETTERS
        return name.text in ("log", "ln") and operand.kind == "number" and is_factor and self.stream.peek()[0] != "d"

    def argument(self) -> Items:
        tokens = self.stream.argument()
        # As in `x_\mathrm{op}` and `\hat\mathbf{x}`.
        if len(tokens) == 1 and tokens[0].text in (*FONTS, *TEXTS, *ACCENTS, *_FORMS, "\\sqrt"):
            if self.stream.peek() in (*FONTS, *ACCENTS, *_FORMS, "\\sqrt") or self.depth > MAX_NESTING:
                return (Item("unknown", "a command whose argument needs braces"),)
            self.depth += 1
            items = tuple(self.read(tokens[0]))
            self.depth -= 1
            return items
        return read_items(tokens, self.depth)

    def rest(self) -> Items:
        return read_items(self.stream.until(), self.depth)

    def read(self, token: Token) -> Iterator[Item]:
        text = token.text
        if text in BRACES:
            yield from self.braced_part()
        elif text in ("\\,", "\\;", "\\:", "\\ ", "~") and self.ends_a_logarithm():
            yield Item("unknown", "the argument of log has no clear end")
        elif _SILENT.fullmatch(text):
            return
        elif text == "{":
            inside = read_items(self.stream.until("}"), self.depth)
            yield from (Item("sign", "("), *inside, Item("sign", ")")) if self.is_operand(inside) else inside
        elif text in "I1" and (letter := self.doubled()):
            yield Item("letter", styled(letter, "DOUBLE-STRUCK") if letter not in "1I" else "𝟙")
        elif text in _SMALL:
            run = [token]
            while self.stream.peek() in _SMALL and (self.stream.peek() in "₀₁₂₃₄₅₆₇₈₉") == (text in "₀₁₂₃₄₅₆₇₈₉"):
                run += self.stream.single()
            plain = [each._replace(text=normalize("NFKC", each.text)) for each in run]
            yield Item("script", "_" if text in "₀₁₂₃₄₅₆₇₈₉" else "^", (read_items(plain, self.depth),))
        elif text.isalpha() and (initials := self.initials(text)):
            yield Item("word", initials)
        elif text in ("if", "for", "and") or (text.isalpha() and _OTHER_SCRIPTS.search(text)):
            yield Item("word", text)
        elif text == "tr" and self.stream.peek() in ("(", "[", "\\left"):
            yield Item("name", text)
        elif text.isalpha():
            yield from (
                [Item("name", text, side=ITALIC)] if _is_word(text) else (Item("letter", letter) for letter in text)
            )
        elif text.isdecimal():
            yield self.number(text)
        elif text in LETTERS:
            yield Item("letter", LETTERS[text])
        elif text in SIGNS:
            side = "open" if text in ("\\lvert", "\\lVert") else "close" if text in ("\\rvert", "\\rVert") else ""
            yield Item("sign", SIGNS[text], side=side)
        elif text in ("_", "^"):
            self.stream.accept("\\limits")
            yield Item("script", text, (self.argument(),))
        elif text in _LAYOUT:
            if text == "\\\\" and self.stream and self.stream.pending[-1].text in ("[", "*"):
                self.stream.accept("*")
                self.stream.optional()
            yield Item("layout", _LAYOUT[text])
        elif text[0] != "\\":
            yield Item("sign", text)
        else:
            yield from self.command(text)

    def doubled(self) -> str:
        """The letter that a stroke is pushed against, as in `I\\!R`."""
        found = self.accept(_AGAINST_STROKE)
        return found[1] if found else ""

    def accept(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Takes the text that the pattern matches, if that comes next."""
        found = pattern.match("".join(token.text for token in self.stream.pending[:-12:-1]))
        length = 0
        while found and length < len(found[0]):
            length += len((token := self.stream.pop()).text)
            if extra := max(length - len(found[0]), 0):
                self.stream.push([token._replace(text=token.text[-extra:])])
        return found

    def initials(self, first: str) -> str:
        """An abbreviation that is set as mathematics."""
        ahead = first + "".join(token.text for token in self.stream.pending[:-7:-1])
        if not (found := _INITIALS.match(ahead)):
            return ""
        del self.stream.pending[1 - len(found[0]) :]
        return found[0].replace(".", "")

    def number(self, first: str) -> Item:
        pending = self.stream.pending
        ahead = first + "".join(token.text for token in takewhile(_may_be_in_numeral, pending[:-_LOOKAHEAD:-1]))
        in_brackets = sum((item.text in "([{⟨") - (item.text in ")]}⟩") for item in self.items if item.kind == "sign")
        written, value = numeral(ahead, may_be_list=in_brackets > 0 or self.depth > 1)
        length = len(first)
        while length < len(written):
            length += len(pending.pop().text)
        if self.accept(_UPRIGHT_EXPONENT):
            written, value = written + "e", None
        return Item("number", value) if value else Item("unknown", f"the numeral {written}, which has two readings")

    def braced_part(self) -> Iterator[Item]:
        """A brace under a sum groups it for the eye only, so its terms stand as they are."""
        self.stream.optional()
        inside = self.argument()
        if self.stream.accept("_") or self.stream.accept("^"):
            self.argument()
        yield from inside

    def command(self, text: str) -> Iterator[Item]:
        stream = self.stream
        if text in ("\\kern", "\\mkern", "\\hskip", "\\mskip") and self.accept(_LENGTH):
            yield from [Item("layout", GAP)] * (text == "\\hskip")
        elif text in ("\\eqno", "\\leqno"):
            stream.until()
        elif size := _SIZE.fullmatch(text):
            side = {"l": "open", "r": "close"}.get((size[1] or size[2] or " ")[0], "")
            for item in read_items(stream.argument(), self.depth):
                if item.text != ".":
                    signs = {"|": "∣"} if text == "\\middle" else {"<": "⟨", ">": "⟩"}
                    yield replace(item, text=signs.get(item.text, item.text), side=side or item.side)
        elif text in ("\\over", "\\choose"):
            top, self.items = tuple(self.items), []
            yield Item("form", _FORMS[text], (top, self.rest()))
        elif text in _FORMS:
            yield Item("form", _FORMS[text], (self.argument(), self.argument()))
        elif text == "\\sqrt":
            degree = read_items(stream.optional() or [], self.depth)
            yield (
                Item("form", "root", (self.argument(), degree)) if degree else Item("form", "sqrt", (self.argument(),))
            )
        elif text in ACCENTS:
            yield from _accented(self.argument(), ACCENTS[text])
        elif text in FONTS:
            stream.accept("*")
            yield from _in_font(self.rest() if text in _SWITCHES else self.argument(), FONTS[text])
        elif text in (INTERTEXT, "\\shortintertext", "\\noalign"):
            words = self.prose(stream.argument(), may_be_name=False)
            yield from (Item("layout", ROW), Item("layout", INTERTEXT), *words, Item("layout", ROW))
        elif text in TEXTS or text == "\\tag":
            stream.accept("*")
            if bold := _bold_symbol(text, tokens := stream.argument()):
                yield from _in_font(read_items(bold, self.depth), "BOLD")
            else:
                yield from self.prose(tokens, may_be_name=text in TEXTS)
        elif text in ("\\overset", "\\stackrel", "\\underset", "\\xrightarrow"):
            yield from self.stacked(text)
        elif text.endswith("label") or text in REFERENCES:
            yield Item("label" if text.endswith("label") else "reference", spell(stream.argument()))
        elif _DROPS_ARGUMENT.fullmatch(text):
            stream.accept("*")
            stream.optional()
            width = spell(stream.argument())
            yield from [Item("layout", GAP)] * (text == "\\hspace" and not _NARROW.fullmatch(width))
        elif text == "\\begin":
            yield from self.environment(spell(stream.argument()))
        elif text == "\\textcircled":
            yield from (circled(item) for item in self.argument() if item.text)
        elif text == "\\complement":
            yield Item("letter", "c")
        elif text[1:] in OPERATORS or text in ("\\bmod", "\\pmod"):
            yield Item("name", "mod" if text.endswith("mod") else text[1:])
        else:
            yield Item("unknown", text)

    def stacked(self, command: str) -> Iterator[Item]:
        is_arrow = command == "\\xrightarrow"
        note = read_items(self.stream.optional() or [], self.depth) + self.argument()
        base = (Item("sign", "→"),) if is_arrow else self.argument()
        said = "".join(item.text for item in note).lower().strip(".")
        if len(base) == 2 and base[0].text in "∑∏" and base[1].kind == "script":
            yield from (*base, Item("script", "_" if command == "\\underset" else "^", (note,)))
        elif len(base) != 1 or (base[0].kind not in ("sign", "name") and base[0].text not in "𝔼ℙ𝐄𝐏EP"):
            is_stack = any(item.text in RELATIONS for item in note) and any(item.text in RELATIONS for item in base)
            yield from (*[Item("unknown", command)] * (not is_stack or self.depth < 2), *note, Item("sign", ","), *base)
        elif base[0].kind != "sign" or base[0].text in "∑∏":
            yield from (base[0], Item("script", "_" if command == "\\underset" else "^", (note,)))
        elif base[0].text == "=" and note and said in _OVER_EQUALS:
            yield replace(base[0], text=_OVER_EQUALS[said])
        elif base[0].text == "→" and [item.text for item in note[1:2]] == ["→"]:
            yield replace(base[0], parts=(note,))
        elif base[0].text == "→" and any(item.kind in ("letter", "word", "name") for item in note):
            yield from (base[0], Item("unknown", "a mode of convergence"))
        elif base[0].text == "∼" and said.replace(".", "") in ("iid", "ind", "indep"):
            yield replace(base[0], parts=((Item("word", "iid"),),))
        else:
            yield from (*(item for item in note if item.kind == "reference"), base[0])

    def environment(self, name: str) -> Iterator[Item]:
        skip_settings(name, self.stream)
        body = read_items(self.stream.environment(name), self.depth)
        yield from (
            body if DISPLAYS.fullmatch(name) or name in ("subarray", "subequations") else [Item("table", name, (body,))]
        )

    def prose(self, tokens: list[Token], may_be_name: bool) -> Iterator[Item]:
        written = "".join(token.text for token in tokens if token.text not in ("{", "}", *TEXTS, *FONTS))
        if may_be_name and re.fullmatch(r"[^\W_]+(-\w+)*", written) and not is_prose(written):
            yield Item("number" if written.isdecimal() else "name", written, side=UPRIGHT)
            return
        if may_be_name and (label := re.fullmatch(r"\(([a-z]|[1-9]|[ivx]+|[IVX]+|[A-Z])\)", written)):
            kind = "number" if label[1].isdecimal() else "name" if label[1][1:] else "letter"
            yield Item("group", "()", ((Item(kind, label[1]),),), side=UPRIGHT)
            return
        stream = Stream(tokens)
        while stream:
            token = stream.pop()
            if found := _INITIALS.match(token.text + "".join(each.text for each in stream.pending[:-7:-1])):
                del stream.pending[1 - len(found[0]) :]
                yield Item("word", found[0].replace(".", ""))
            elif token.text in ("$", "\\(", "\\ensuremath"):
                inside = stream.argument() if token.text == "\\ensuremath" else stream.until("$", "\\)")
                yield from (Item("word", ""), *read_items(inside, self.depth), Item("word", ""))
            elif token.text in REFERENCES:
                yield Item("reference", spell(stream.argument()))
            elif _DROPS_ARGUMENT.fullmatch(token.text):
                stream.accept("*")
                stream.argument()
                yield from [Item("layout", GAP)] * (token.text == "\\hspace")
            elif token.text in _LAYOUT:
                yield Item("layout", GAP)
            elif token.text.isalnum() or token.text in ",.(":
                yield Item("word", token.text)


def _is_spelled_transpose(script: Items) -> bool:
    is_named = len(script) == 1 and script[0].kind == "name" and script[0].text in ("T", "tr")
    return is_named or show(script) in _UNDEFINED_TRANSPOSES


def _is_upright_label(script: Items) -> bool:
    """`R_{\\rm a}` is no value of `R_a`."""
    is_letter = len(script) == 1 and (script[0].kind, script[0].side) == ("letter", UPRIGHT)
    return is_letter and script[0].text.isascii() and script[0].text not in "ijknt"


def circled(item: Item) -> Item:
    """A label as a symbol of its own."""
    return replace(item, kind="letter", text=_CIRCLED[item.text]) if item.text in _CIRCLED else item


def _is_tag(script: Item) -> bool:
    """As the `(a)` that points from a relation to its reason."""
    return bool(re.fullmatch(r"\( ?([a-z]|[ivx]+|\d+|\*+)? ?\)", show(script.parts[0])))


def _may_be_in_numeral(token: Token) -> bool:
    return token.text.isdecimal() or token.text in (*".,{}eE-", "\\,", "\\!")


def _bold_symbol(command: str, tokens: list[Token]) -> list[Token]:
    """The symbol in `\\textbf{x}` or `\\mbox{\\boldmath $x$}`, if the text is one of those."""
    solid = [token for token in tokens if token.text != " "]
    texts = [token.text for token in solid]
    if texts[:2] == ["\\boldmath", "$"] and texts[-1] == "$" and texts.count("$") == 2:
        return solid[2:-1]
    letters = solid if command == "\\textbf" else solid[1:] if texts[:1] in (["\\bf"], ["\\bfseries"]) else []
    return letters if len(letters) == 1 and len(letters[0].text) == 1 and letters[0].text.isalnum() else []


def is_prose(word: str) -> bool:
    """In capitals, a short word is an abbreviation, unless it is one of logic."""
    if _OTHER_SCRIPTS.search(word):
        return True
    return word.lower() in _PROSE and (not word.isupper() or word in ("AND", "OR", "IF", "IFF"))


def _is_word(run: str) -> bool:
    """Whether letters written together are a name, such as `poly`, and no product."""
    return run in _WORDS or bool(
        (re.search("[aeou]", run) and len(run) > 3) or re.fullmatch("(?=.*[AEIOU])[A-Z]{3,}|II|[RT]SS|SS[RT]|TV", run)
    )


def _accented(inside: Items, accent: str) -> Items:
    if show(inside) == "=":
        return (replace(inside[0], text="≔" if accent in (ACCENTS["\\hat"], ACCENTS["\\dot"]) else "≈"),)
    if accent == ACCENTS["\\vec"] and show(inside) in ("0", "1"):
        return _in_font(inside, "BOLD")
    if (
        inside
        and inside[0].kind in ("letter", "name")
        and all(i.kind == "script" and i.text == "_" for i in inside[1:])
    ):
        return (replace(inside[0], text=inside[0].text + accent), *inside[1:])
    return (Item("form", accent, (inside,)),)


def _in_font(inside: Items, font: str) -> Items:
    count = next((k for k, item in enumerate(inside) if item.kind not in ("letter", "name")), len(inside))
    word = "".join(item.text for item in inside[:count])
    is_product = font == "BOLD" and re.fullmatch("[A-Z][a-z]|[A-Z]{2,4}", word) and word not in (*_WORDS, "Pr")
    if font == "UPRIGHT" or (count > 1 and word.isascii() and not is_product):
        if is_prose(word):
            return (Item("word", word), *inside[count:])
        if count > 1:
            return (Item("name", word), *inside[count:])
        return (replace(inside[0], side=UPRIGHT), *inside[1:]) if count else inside
    return tuple(
        replace(item, kind="letter", text=styled(item.text, font))
        if item.kind == "letter" or (item.kind == "number" and len(item.text) == 1)
        else item
        for item in inside
    )


def walk(items: Items) -> Iterator[Item]:
    for item in items:
        yield item
        for part in item.parts:
            yield from walk(part)


def rewritten(items: Items, change: Callable[[Items], Items], in_scripts: bool = True) -> Items:
    """With each row changed, the inner ones first."""
    found = list(items)
    for k, item in enumerate(items):
        if item.parts and (in_scripts or item.kind != "script"):
            parts = tuple([rewritten(part, change, in_scripts) for part in item.parts])
            found[k] = item if parts == item.parts else Item(item.kind, item.text, parts, item.place, item.side)
    return change(tuple(found))


def show(items: Items) -> str:
    """Plain text that tells any two different formulas apart."""
    text = "".join([item.shown or _show(item) for item in items])
    return (re.sub(" +", " ", text) if "  " in text else text).strip()


def _show(item: Item) -> str:
    object.__setattr__(item, "shown", text := _written(item))
    return text


def _written(item: Item) -> str:
    parts = [show(part) for part in item.parts]
    match item.kind:
        case "group":
            return f"{item.text[0]}{parts[0]}{item.text[1:]}"
        case "script":
            return item.text + (parts[0] if len(parts[0]) == 1 else f"{{{parts[0]}}}")
        case "form" | "table":
            return f" {item.text}({', '.join(parts)})"
        case "name" | "word" | "unknown":
            return f" {item.text} "
        case "layout" | "label" | "reference":
            return " "
    return f" {item.text} " if item.text in "=<>≤≥+∈∣" else item.text
