"""What SymPy lacks, as SymPy objects. They rewrite nothing, and substitution never captures a variable."""

from __future__ import annotations

from typing import Any, ClassVar, NoReturn

import sympy as sp
from sympy.logic.boolalg import Boolean, BooleanFunction

from derive.terms.decided import already_decided
from derive.terms.errors import InputError


class Random(sp.Symbol):
    """A random variable, or the label of a family of them."""

    __slots__ = ()


class Class(sp.Symbol):
    """An abstract class, such as a set of predictors."""

    __slots__ = ()

    def contains(self, member: Any) -> Member:
        return Member(sp.sympify(member, strict=True), self)


class Index(sp.Symbol):
    """An integer in `range(size)`."""

    __slots__ = ("size",)

    def __new__(cls, name: str, size: Any) -> Any:
        index = sp.Symbol.__xnew__(cls, name, integer=True)
        index.size = sp.sympify(size, strict=True)
        return index

    def __getnewargs_ex__(self) -> tuple[tuple, dict]:
        return (self.name, self.size), {}

    def _hashable_content(self) -> tuple:
        return (*super()._hashable_content(), self.size)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return type(self)(self.name, self.size._subs(old, new))

    def _xreplace(self, rule: Any) -> tuple[Any, bool]:
        if self in rule:
            return rule[self], True
        size, changed = self.size._xreplace(rule)
        return type(self)(self.name, size), changed


class RandomIndex(Index, Random):
    """A random integer in `range(size)`, such as a selected model."""

    __slots__ = ()


class _Opaque(sp.Basic):
    """Holds no `Piecewise`, whose condition SymPy would lift out of a mean, or out of its variable's scope."""

    def __new__(cls, *args: Any) -> Any:
        return super().__new__(cls, *(_shielded(arg) for arg in args))


def _shielded(expr: Any) -> Any:
    if isinstance(expr, _Opaque) or not isinstance(expr, sp.Basic) or not expr.has(sp.Piecewise):
        return expr
    return expr.replace(sp.Piecewise, lambda *pieces: Pieces(*(sp.Tuple(*piece) for piece in pieces)))


def _connective(join: Any, reflected: bool = False) -> Any:
    def method(*operands: Any) -> Any:
        for decided in (operand for operand in operands if isinstance(operand, bool)):
            raise already_decided(decided)
        plain = [operand.args[0] if isinstance(operand, Compound) else operand for operand in operands]
        return Compound(join(*(reversed(plain) if reflected else plain)))

    return method


class Condition(Boolean):
    """Has no truth value in Python, where `a and b` would give b alone. What `&`, `|` and `~` make of it has none."""

    def __bool__(self) -> NoReturn:
        raise InputError(
            f"Python's `and`, `or`, `not`, `if`, `all` and `any` cannot be used on the condition {self}, as they would "
            "drop a part of it. Write a & b, a | b and ~a, or sympy.And, Or and Not"
        )

    __and__ = __rand__ = _connective(sp.And)
    __or__ = __ror__ = _connective(sp.Or)
    __xor__ = __rxor__ = _connective(sp.Xor)
    __rshift__ = __rlshift__ = _connective(sp.Implies)
    __lshift__ = __rrshift__ = _connective(sp.Implies, reflected=True)
    __invert__ = _connective(sp.Not)


class Compound(Condition):
    """Its one argument, an `And`, an `Or` or the like, which by itself would be true to Python."""

    def __new__(cls, condition: Any) -> Any:
        return super().__new__(cls, condition) if isinstance(condition, BooleanFunction) else condition

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.args[0])})"

    def _latex(self, printer: Any) -> str:
        return rf"\left({printer._print(self.args[0])}\right)"


class Applied(_Opaque):
    """The operator `word` of the claim language, applied to `args`."""

    word: ClassVar[str]
    tex: ClassVar[str] = ""

    def _sympystr(self, printer: Any) -> str:
        return f"{self.word}({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Any) -> str:
        name = self.tex or r"\operatorname{" + self.word.replace("_", r"\ ") + "}"
        return rf"{name}\left({', '.join(map(printer._print, self.args))}\right)"


class RealValued(sp.Expr):
    is_commutative = True
    is_number = False


class Pieces(_Opaque, RealValued):
    """A `Piecewise` that stays where it is. `args` are pairs of a value and its condition."""

    def doit(self, **hints: Any) -> Any:
        return sp.Piecewise(*self.args).doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(sp.Piecewise(*self.args, evaluate=False))

    _latex = _sympystr


class Expectation(Applied, RealValued):
    word, tex = "E", r"\mathbb{E}"


class Probability(Applied, RealValued):
    word, tex = "P", r"\mathbb{P}"


class Variance(Applied, RealValued):
    word = "Var"


class Indicator(Applied, RealValued):
    word, tex = "indicator", r"\mathbf{1}"


class Independent(Applied, Condition):
    word = "independent"


class Identical(Applied, Condition):
    word = "identical"


class _Conditioned:
    """`args` are the quantity, and then what is known."""

    word: ClassVar[str]
    tex: ClassVar[str]
    keyword: ClassVar[str] = "given"
    args: Any

    def _sympystr(self, printer: Any) -> str:
        quantity, *known = map(printer._print, self.args)
        source = known[0] if len(known) == 1 else f"({', '.join(known)})"
        return f"{self.word.removesuffix('_given')}({quantity}, {self.keyword}={source})"

    def _latex(self, printer: Any) -> str:
        quantity, *known = map(printer._print, self.args)
        name = self.tex or rf"\operatorname{{{self.word.removesuffix('_given')}}}"
        return rf"{name}\left({quantity} \mid {', '.join(known)}\right)"


class ConditionalExpectation(_Conditioned, Applied, RealValued):
    word, tex = "E_given", r"\mathbb{E}"


class ConditionalProbability(_Conditioned, Applied, RealValued):
    word, tex = "P_given", r"\mathbb{P}"


class ConditionalVariance(_Conditioned, Applied, RealValued):
    word = "Var_given"


class ConditionallyIntegrable(_Conditioned, Applied, Condition):
    word = "integrable_given"


class Determined(_Conditioned, Applied, Condition):
    word, keyword = "determined", "by"


class Sample(Applied, RealValued):
    word = "sample"


class Together(Applied, RealValued):
    word = "tuple"


class Process(Applied, Condition):
    """`args` are a word such as "martingale" as a `Str`, its subject, and the families that are seen."""

    word = "process"

    def _sympystr(self, printer: Any) -> str:
        word, subject, *seen = map(printer._print, self.args)
        return f"{word}({subject}, to=({', '.join(seen)}))" if seen else f"{word}({subject})"


class StandardNormal(Applied, Condition):
    word = "standard_normal"


class Integrable(Applied, Condition):
    word = "integrable"


class Converges(Applied, Condition):
    word = "converges"


class ConvergesInProbability(Applied, Condition):
    word = "converges_in_probability"


class Member(Applied, Condition):
    word = "member"

    def _sympystr(self, printer: Any) -> str:
        return " in ".join(map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return r" \in ".join(map(printer._print, self.args))


class Minimizes(Applied, Condition):
    """`args` are the choice, a `MinOver` or `InfOver`, and the tie rule as a `Str`."""

    word = "minimizes"

    def _sympystr(self, printer: Any) -> str:
        return self._write(printer, "{} attains {}", " (ties to the {})")

    def _latex(self, printer: Any) -> str:
        return self._write(printer, r"{} \text{{ attains }} {}", r" \text{{ (ties to the {})}}")

    def _write(self, printer: Any, form: str, tie_form: str) -> str:
        choice, least, ties = self.args
        return form.format(printer._print(choice), printer._print(least)) + tie_form.format(ties) * bool(ties.name)


class Binder(_Opaque):
    """`word(body for var in range(lo, hi) if condition)`, with `args` in that order: var, lo, hi, condition, body."""

    word: ClassVar[str]
    tex: ClassVar[str]
    combine: ClassVar[Any] = None

    @property
    def bound_symbols(self) -> list[Any]:
        return [self.args[0]]

    @property
    def free_symbols(self) -> set[Any]:
        var, lo, hi, *inside = self.args
        inner = {symbol for symbol in sp.Tuple(*inside).free_symbols if var not in symbol.free_symbols}
        return lo.free_symbols | hi.free_symbols | inner

    def _eval_subs(self, old: Any, new: Any) -> Any:
        var, lo, hi, *inside = self.args
        ends = lo._subs(old, new), hi._subs(old, new)
        if var in old.free_symbols:
            return self.func(var, *ends, *inside)
        name, taken = var.name, {str(symbol) for symbol in new.free_symbols | self.free_symbols}
        while name in taken:
            name += "_"
        fresh = Index(name, var.size) if isinstance(var, Index) else sp.Symbol(name, **var.assumptions0)
        renamed = (part if name == var.name else part._subs(var, fresh) for part in (var, *inside))
        var, *inside = (part._subs(old, new) for part in renamed)
        return self.func(var, *ends, *inside)

    def doit(self, **hints: Any) -> Any:
        """Written out, if the range is known and so is the condition at each member of it."""
        var, lo, hi, condition, body = self.args
        if self.combine and lo.is_Integer and hi.is_Integer:
            tests = {k: condition.subs(var, k).doit(**hints) for k in range(lo, hi)}
            members = [body.subs(var, k).doit(**hints) for k, test in tests.items() if test is sp.true]
            decided = all(test in (sp.true, sp.false) for test in tests.values())
            if decided and (members or self.combine not in (sp.Max, sp.Min)):
                return self.combine(*members)
        return super().doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        var, lo, hi, condition, body = map(printer._print, self.args)
        if self.args[2].is_infinite:
            everything = "integers" if self.args[0].is_integer else "reals"
            domain = everything if self.args[1].is_infinite else f"count({lo})"
        else:
            domain = f"range({hi})" if lo == "0" else f"range({lo}, {hi})"
        return f"{self.word}({body} for {var} in {domain}{f' if {condition}' * (self.args[3] is not sp.true)})"

    def _latex(self, printer: Any) -> str:
        var, lo, hi, condition, body = map(printer._print, self.args)
        start = rf"{lo} \leq " * (not self.args[1].is_infinite)
        end = f" < {hi}" * (not self.args[2].is_infinite)
        test = rf",\ {condition}" * (self.args[3] is not sp.true)
        return rf"{self.tex}_{{{start}{var}{end}{test}}}\left({body}\right)"


class SumOver(Binder, RealValued):
    word, tex, combine = "sum", r"\sum", sp.Add

    def _eval_derivative(self, symbol: Any) -> Any:
        *domain, body = self.args
        return None if sp.Tuple(*domain).has(symbol) else self.func(*domain, body.diff(symbol))


class ProductOver(Binder, RealValued):
    word, tex, combine = "prod", r"\prod", sp.Mul


class MaxOver(Binder, RealValued):
    word, tex, combine = "max", r"\max", sp.Max


class MinOver(Binder, RealValued):
    word, tex, combine = "min", r"\min", sp.Min


class SupOver(Binder, RealValued):
    word, tex, combine = "sup", r"\sup", sp.Max


class InfOver(Binder, RealValued):
    word, tex, combine = "inf", r"\inf", sp.Min


class ForAll(Binder, Condition):
    word, tex, combine = "all", r"\forall", sp.And


class Exists(Binder, Condition):
    word, tex, combine = "any", r"\exists", sp.Or


class IndependentOver(Binder, Condition):
    word, tex = "independent", r"\operatorname{independent}"


class HasIntegral(Binder, Condition):
    word, tex = "has_integral", r"\operatorname{integrable}"


class Measurable(Binder, Condition):
    word, tex = "measurable", r"\operatorname{measurable}"


class Summable(Binder, Condition):
    word, tex = "summable", r"\operatorname{summable}"


class SequenceOver(Binder):
    word, tex = "sequence", r"\operatorname{sequence}"


class Generator(Binder):
    word, tex = "generator", r"\operatorname{generator}"


APPLIED = {kind.word: kind for kind in Applied.__subclasses__()}
BINDERS = {kind.word: kind for kind in Binder.__subclasses__()}
# The functions that SymPy and the claim language share.
FUNCTIONS = {
    "abs": sp.Abs,
    "exp": sp.exp,
    "log": sp.log,
    "cosh": sp.cosh,
    "sinh": sp.sinh,
    "tanh": sp.tanh,
    "floor": sp.floor,
    "ceil": sp.ceiling,
    "factorial": sp.factorial,
    "comb": sp.binomial,
    "max": sp.Max,
    "min": sp.Min,
    "not": sp.Not,
}
RELATIONS = {"lt": sp.Lt, "le": sp.Le, "eq": sp.Eq, "ne": sp.Ne, "ge": sp.Ge, "gt": sp.Gt}
