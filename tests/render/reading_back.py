"""Reads a printed theorem as a mathematician would, knowing nothing of the terms that it was printed from.

What could be read in two ways, such as `a/bc` or `A or B and C`, is an error.
"""

import re
from fractions import Fraction

from derive.terms import INT, ONE, REAL, ZERO, Bind, Num, Statement, Sym, Type, conjunction, num, op, substitute

SIGNS = {"<": "lt", r"\le": "le", "=": "eq", r"\ne": "ne", r"\ge": "ge", ">": "gt"}
FENCES = {r"\lvert": ("abs", r"\rvert"), r"\lfloor": ("floor", r"\rfloor"), r"\lceil": ("ceil", r"\rceil")}
APPLIED = {r"\mathbb{E}": "E", r"\mathbb{P}": "P", r"\operatorname{Var}": "Var"}
CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
ENDS = {
    *SIGNS,
    *CLOSERS.values(),
    *(end for _, end in FENCES.values()),
    *"+-,./&",
    r"\\",
    r"\end{cases}",
    r"\colon",
    "",
}
ENDS |= {r"\Rightarrow", r"\in", r"\dots"}
SPELLINGS = {r"\hat\jmath": "jhat", r"\widehat R": "Rhat", r"\lambda": "lam"}
LAYOUT = r"\\[bB]igg?[lr]|\\q?quad|\\[, ]|\\notag|\\label\{[^}]*\}|(?<!\w)\{\}"
TOKEN = (
    r"\\hat\\jmath|\\widehat R|\\operatorname\*\{arg m..\}"
    r"|\\(?:text|mathbb|mathbf|mathrm|operatorname|begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|\d+(?:\.\d+)?|\S"
)


class Formula:
    """`names` has each symbol with the number of its first member along each axis, or else a definition."""

    def __init__(self, tex, names):
        tex = re.sub(r"\\\\ \\qquad \{\}(?=(\\text\{(if|otherwise))?)", lambda row: "& " if row[1] else " ", tex)
        # A script without braces is one character.
        tex = re.sub(
            r"([_^])(\w|\*)", r"\1{\2}", re.sub(LAYOUT, " ", tex.replace(r"\\ ", r"\\").replace(r"\quad", " "))
        )
        self.tokens, self.names = (
            [token.replace(" ", "") if "text" in token else token for token in re.findall(TOKEN, tex)],
            dict(names),
        )

    def peek(self, ahead=0):
        return self.tokens[ahead] if len(self.tokens) > ahead else ""

    def take(self, *tokens):
        if self.tokens[: len(tokens)] != list(tokens):
            return False
        del self.tokens[: len(tokens)]
        return True

    def expect(self, *tokens):
        assert self.take(*tokens), (tokens, self.tokens)

    def inside(self, read=None):
        closer = CLOSERS[self.tokens.pop(0)]
        found = (read or self.condition)()
        self.expect(closer)
        return found

    def several(self):
        found = [self.sum()]
        while self.take(","):
            found.append(self.sum())
        return found

    def sentence(self):
        ranges = []
        if r"\text{forall}" in self.tokens:
            cut = self.tokens.index(r"\text{forall}")
            body, self.tokens = self.tokens[:cut], self.tokens[cut + 1 :]
            ranges.append(self.range())
            while self.take(","):
                ranges.append(self.range())
            self.tokens = body + self.tokens
        found = self.condition()
        assert not self.tokens, self.tokens
        for bounds in reversed(ranges):
            found = Bind("all", *bounds, found)
        return found

    def range(self, separator=r"\text{with}"):
        lo = hi = None
        kind, tests = INT, []
        if self.peek(1) == r"\in":
            name = self.name()
            self.expect(r"\in")
            if self.take(r"\{"):
                lo = self.sum()
                self.expect(",", r"\dots", ",")
                hi = op("add", self.sum(), ONE)
                self.expect(r"\}")
            elif self.tokens.pop(0) == r"\mathbb{R}":
                kind = REAL
            elif self.take("_", "{", r"\ge"):
                lo = self.sum()
                self.expect("}")
        elif self.peek(1) == "=":
            name = self.name()
            self.expect("=")
            lo = self.sum()
        else:
            lo = self.sum()
            self.expect(r"\le")
            name = self.name()
            self.expect(r"\le")
            hi = op("add", self.sum(), ONE)
        var = Sym(name, kind)
        self.names[name] = (var, ())
        while self.take(separator) or (tests and self.take(r"\text{and}")):
            tests.append(self.comparison())
        return var, lo, hi, conjunction(*tests)

    def condition(self):
        if self.peek() in (r"\forall", r"\exists"):
            word, outer = "all" if self.tokens.pop(0) == r"\forall" else "any", dict(self.names)
            bounds = self.range(",")
            self.expect(r"\colon")
            found, self.names = Bind(word, *bounds, self.condition()), outer
            return found
        parts, word = [self.comparison()], self.peek()
        if self.take(r"\Rightarrow"):
            return op("or", op("not", parts[0]), self.condition())
        while word in (r"\text{and}", r"\text{or}") and self.take(word):
            parts.append(self.comparison())
        if self.take(r"\Rightarrow"):
            assert word == r"\text{and}"
            return op("or", op("not", op("and", *parts)), self.condition())
        return op(word[6:-1], *parts) if parts[1:] else parts[0]

    def comparison(self):
        if self.take(r"\text{not}"):
            return op("not", self.inside())
        left, links = self.sum(), []
        if self.take(r"\in"):
            sign, outer = "le" if "min" in self.tokens.pop(0) else "ge", dict(self.names)
            self.expect("_")
            var, *bounds = self.inside(self.range)
            body, self.names = self.product(), outer
            return Bind("all", var, *bounds, op(sign, substitute(body, {var: left}), body))
        if self.take("<", r"\infty"):
            return op("integrable", left.args[0])
        while self.peek() in SIGNS:
            links.append(op(SIGNS[self.tokens.pop(0)], left, left := self.sum()))
        return conjunction(*links) if links else left

    def sum(self):
        parts = [op("neg", self.product()) if self.take("-") else self.product()]
        while self.peek() in ("+", "-"):
            parts.append(self.product() if self.tokens.pop(0) == "+" else op("neg", self.product()))
        return op("add", *parts) if parts[1:] else parts[0]

    def ends_here(self):
        return self.peek() in ENDS or self.peek().startswith(r"\text{")

    def product(self):
        found = self.power()
        while self.peek() == "/" or not self.ends_here():
            if self.take("/"):
                found = op("div", found, self.power())
                assert self.ends_here(), "a factor after a slash"
            else:
                assert self.take(r"\cdot") or not self.peek()[0].isdigit(), "digits that run together"
                found = op("mul", found, self.power())
        return found

    def power(self):
        found = self.atom()
        if self.take("^"):
            found = op("pow", found, self.inside())
        return op("factorial", found) if self.take("!") else found

    def atom(self):
        if self.peek() in ("(", "{"):
            return self.inside()
        if self.peek() == "e" and "e" not in self.names:
            self.expect("e")
            return op("exp", self.inside() if self.take("^") else ONE)
        if (name := self.name(dry=True)) in self.names:
            return self.member(self.name())
        token = self.tokens.pop(0)
        if token[0].isdigit():
            return Num(Fraction(token))
        if token in FENCES:
            found = op(FENCES[token][0], self.sum())
            self.expect(FENCES[token][1])
            return found
        if token in APPLIED:
            return op(APPLIED[token], self.inside())
        if token in (r"\log", r"\exp"):
            if self.peek() == "(":
                return op(token[1:], self.inside())
            found = op(token[1:], self.atom())
            assert self.ends_here() and self.peek() != "/", "a logarithm with no clear end"
            return found
        if token in (r"\sum", r"\prod", r"\max", r"\min") and self.take("_"):
            return self.binder(token[1:])
        return self.other(token, name)

    def other(self, token, name):
        match token:
            case r"\max" | r"\min":
                return op(token[1:], *self.inside(self.several))
            case r"\frac" | r"\binom":
                return op("div" if token == r"\frac" else "comb", self.inside(), self.inside())
            case r"\sqrt":
                return op("sqrt", self.inside())
            case r"\pi":
                return op("pi")
            case r"\mathbf{1}":
                return op("if", self.inside(), ONE, ZERO)
            case r"\begin{cases}":
                return self.cases()
        raise AssertionError(f"{name} is not declared")

    def cases(self):
        value = self.sum()
        self.expect("&")
        if self.take(r"\text{otherwise}", r"\end{cases}"):
            return value
        self.expect(r"\text{if}")
        test = self.condition()
        self.expect(r"\\")
        return op("if", test, value, self.cases())

    def binder(self, word):
        outer = dict(self.names)
        if self.take("{", r"\substack"):
            var, lo, hi, test = self.inside(lambda: self.range(r"\\"))
            self.expect("}")
        else:
            var, lo, hi, test = self.inside(self.range)
        if self.take("^"):
            inner, self.names = self.names, outer
            hi, self.names = op("add", self.inside(), ONE), inner
        found, self.names = Bind(word, var, lo, hi, test, self.product()), outer
        return found

    def name(self, dry=False):
        """With its decorations, and with a numeral below it unless it is a family."""
        first, *rest = self.tokens
        name = SPELLINGS.get(first) or re.sub(r"\\(operatorname|mathrm)\{(\w+)\}|\\(\w+)", r"\2\3", first)
        if rest[:2] == ["_", "{"] and rest[2].isdigit() and rest[3] == "}" and name not in self.names:
            name, rest = name + rest[2], rest[4:]
        if rest[:4] == ["^", "{", "*", "}"]:
            name, rest = name + "star", rest[4:]
        elif rest[:3] == ["^", "{", "("] and rest[3].isdigit() and rest[4:6] == [")", "}"]:
            name, rest = name + rest[3], rest[6:]
        self.tokens = self.tokens if dry else rest
        return name

    def member(self, name):
        symbol, firsts = self.names[name]
        if callable(firsts):
            return firsts(*self.inside(self.several)) if self.take("_") else firsts()
        found = symbol
        if symbol.type.shape:
            self.expect("_")
            indices = self.inside(self.several)
            found = op("at", symbol, *(op("add", index, num(-k)) for index, k in zip(indices, firsts, strict=False)))
        return op("add", found, num(firsts[-1])) if symbol.type.below else found


class Reading:
    """`statement` is what a theorem of one part says."""

    def __init__(self, tex):
        self.names, self.given = {}, []
        body = re.search(r"\\sloppy\n(.*)\\end\{theorem\}", tex, re.DOTALL)[1]
        *setting, claim = re.split(r"^(?=Let|Write|Suppose|Then|We have)", body, flags=re.MULTILINE)[1:]
        for sentence in setting:
            if sentence.startswith("Let"):
                self.declare(sentence)
            for formula in () if sentence.startswith("Let") else self.formulas(sentence):
                (self.define if sentence.startswith("Write") else self.suppose)(formula)
        claims = [Formula(formula, self.names).sentence() for formula in self.formulas(claim)]
        symbols = tuple(symbol for symbol, firsts in self.names.values() if not callable(firsts))
        self.statement = Statement(conjunction(*claims), {str(k): term for k, term in enumerate(self.given)}, symbols)

    @staticmethod
    def formulas(sentence):
        inline = re.findall(r"\$(.*?)\$", sentence)
        displays = re.findall(
            r"(?:\\\[|\\begin\{(?:align|equation)\*?\})(.*?)(?:\\\]|\\end\{(?:align|equation))", sentence, re.DOTALL
        )
        rows = [row for display in displays for row in re.split(r"(?<=[,.]) \\\\\n", display)]
        rows = [re.sub(r"\\\\\n|^\s*&| &(?! )", " ", row, flags=re.MULTILINE).strip().rstrip(",.") for row in rows]
        assert len(inline + rows) == 1 or not any(re.search(r"text\{ ?(or|for all)", tex) for tex in inline), sentence
        return inline + [part for row in rows for part in re.split(r",\\quad|\\quad\\text\{and\}", row)]

    def suppose(self, tex):
        self.given.append(Formula(tex, self.names).sentence())

    def define(self, tex):
        formula = Formula(tex, self.names)
        name, slots = formula.name(), []
        if formula.take("_"):
            slots = [Sym(token, INT) for token in formula.tokens[1 : formula.tokens.index("}")] if token != ","]
            formula.names |= {slot.name: (slot, ()) for slot in slots}
            formula.inside(formula.several)
        formula.expect("=")
        value = formula.sentence()
        self.names[name] = (None, lambda *indices: substitute(value, dict(zip(slots, indices, strict=True))))

    def declare(self, sentence):
        nouns = r"integer|real number|variable|vector|matri(?:x|ces)|ind(?:ex|ices)"
        group = rf"(.*?) (?:be )?(?:an? )?((?:[a-z]+ )*?)({nouns})s?"
        group += r"(?: in \$(.*?)\$)?( with independent rows)?(?:,? and |, |\.)"
        for subjects, adjectives, noun, within, rows in re.findall(group, sentence[4:].strip()):
            written = re.findall(r"\$([^$]*)\$(?: \((\$.*?\$)\))?", subjects)
            limited = [bool(re.search(r"[<>]|\\[lg]e", tex)) for tex, _ in written]
            assert limited == sorted(limited, reverse=True), "a limit that could be meant for two names"
            for tex, ranges in written:
                self.declare_one(tex, ranges, adjectives + "independent" * bool(rows), noun, within)

    def declare_one(self, tex, ranges, adjectives, noun, within):
        def size(first, last):
            return (
                Formula(last.removesuffix(" - 1"), self.names).sum()
                if first == "1" or "-" in last
                else num(int(last) + 1)
            )

        bare = tex.partition("_")[0] if ranges or "," in tex else re.sub(r"^-?[\d./]+ (<|\\le) ", "", tex)
        name, axes, below = Formula(bare, {}).name(), [], None
        if power := re.fullmatch(r".*\^\{?(.*?)\}?", within):
            axes = [("1", last) for last in power[1].split(r"\times ")]
        elif ranges:
            axes = re.findall(r"\$(\d)\\le \w\\le ?(.*?)\$", ranges)
        elif members := re.fullmatch(r".*?_(\d),.*?(?:_\{?([^{},]*)\}?|\\dots)", tex):
            axes = [members.groups()]
        firsts = [int(first) for first, _ in axes]
        if indices := re.match(r"\\\{(\d),(?:\\dots,)?(.*?)\\\}", within):
            below, firsts = size(*indices.groups()), [*firsts, int(indices[1])]
        kind = "int" if noun == "integer" or below or "{Z}" in within else "real"
        shape = tuple(size(first, last) if last else "naturals" for first, last in axes)
        self.names[name] = (symbol := Sym(name, Type(kind, "random" in adjectives, shape, below)), firsts)
        self.given += [op("ge", symbol, ONE)] if "positive" in adjectives else []
        self.given += [op("independent", symbol)] if "independent" in adjectives else []
        if re.search(r"[<>]|\\[lg]e", tex):
            self.suppose(tex)


def read_formula(tex, symbols):
    """Families count from 0 in it."""
    return Formula(tex, {name: (symbol, (0,) * 3) for name, symbol in symbols.items()}).sentence()
