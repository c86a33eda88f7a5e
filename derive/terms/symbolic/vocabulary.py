"""The functions that build statements in SymPy.

Where one takes a variable `over`, that is an index, a symbol (over all integers or reals that meet its assumptions),
`(k, first, last)` as in `sympy.Sum`, `(f, F)` for the members of a class, or a list of these, outermost first.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean, BooleanAtom

from derive.terms.decided import already_decided
from derive.terms.errors import InputError
from derive.terms.symbolic import guards, objects
from derive.terms.symbolic.objects import Class, Index, Random, RandomIndex

# These run over integers whatever their variable is.
_COUNTING = (objects.SumOver, objects.ProductOver, objects.IndependentOver, objects.SequenceOver, objects.Generator)


def _several(names: str, make: Callable[[str], Any]) -> Any:
    """As with `sympy.symbols`, one name gives one object, and several give a tuple."""
    made = tuple(make(name) for name in names.replace(",", " ").split())
    if not made:
        raise InputError("give at least one name")
    return made[0] if len(made) == 1 else made


def _shape(sizes: tuple[Any, ...]) -> tuple[Any, ...]:
    if not sizes:
        raise InputError('a family needs a size for each index, as in families("L", n, M)')
    return tuple(map(_expression, sizes))


def _families(names: str, sizes: tuple[Any, ...], random: bool, below: Any, assumptions: Mapping[str, bool]) -> Any:
    if below is not None and assumptions:
        raise InputError("the members of a family with below= are indices, and take no other assumption")

    def label(name: str) -> Any:
        if below is None:
            return (Random if random else sp.Symbol)(name, **assumptions)
        return (RandomIndex if random else Index)(name, _expression(below))

    return _several(names, lambda name: sp.IndexedBase(label(name), shape=_shape(sizes)))


def families(names: str, *sizes: Any, below: Any = None, **assumptions: bool) -> Any:
    """Families indexed from 0, with a size for each index: `sympy.oo` for a sequence, `sympy.Reals` for an argument.

    The members are reals that meet the assumptions, or else integers in `range(below)`.
    """
    return _families(names, sizes, False, below, assumptions)


def random_families(names: str, *sizes: Any, below: Any = None, **assumptions: bool) -> Any:
    return _families(names, sizes, True, below, assumptions)


def sequences(names: str, below: Any = None, **assumptions: bool) -> Any:
    return families(names, sp.oo, below=below, **assumptions)


def random_sequences(names: str, below: Any = None, **assumptions: bool) -> Any:
    return random_families(names, sp.oo, below=below, **assumptions)


def indices(names: str, size: Any) -> Any:
    """Integers in `range(size)`."""
    return _several(names, lambda name: Index(name, _expression(size)))


def random_indices(names: str, size: Any) -> Any:
    return _several(names, lambda name: RandomIndex(name, _expression(size)))


def random_variables(names: str, **assumptions: bool) -> Any:
    return _several(names, lambda name: Random(name, **assumptions))


def sets(names: str) -> Any:
    """Abstract classes. `F.contains(f)` says that `f` is a member."""
    return _several(names, Class)


def _expression(value: Any) -> Any:
    if isinstance(value, bool | BooleanAtom):
        raise already_decided(value)
    try:
        return sp.sympify(value, strict=True)
    except sp.SympifyError:
        hint = ": write the whole expression as text, or all of it in SymPy" * isinstance(value, str)
        raise InputError(f"{value!r} cannot be part of a SymPy expression{hint}") from None


def _domain(over: Any) -> tuple[Any, Any, Any, Any]:
    match over:
        case Index():
            return over, sp.S.Zero, over.size, sp.true
        case sp.Idx() if over.upper is not None:
            return over, over.lower, over.upper + 1, sp.true
        case sp.Symbol() if over.is_integer and over.is_nonnegative:
            return over, sp.S.One if over.is_positive else sp.S.Zero, sp.oo, sp.true
        case sp.Symbol():
            return over, -sp.oo, sp.oo, sp.true
        case (sp.Symbol() as member, Class() as members):
            return member, -sp.oo, sp.oo, members.contains(member)
        case (sp.Symbol() as var, first, last):
            return var, _expression(first), _expression(last) + 1, sp.true
    raise InputError(f"cannot run over {over!r}: expected an index, a symbol, (k, first, last) or (f, F)")


def _bind(kind: type[objects.Binder], over: Any, body: Any, where: Any = None) -> Any:
    if over == []:
        raise InputError(f"{kind.word} needs a variable to run over")
    *outer, innermost = over if isinstance(over, list) else [over]
    var, lo, hi, member = _domain(innermost)
    condition = member if where is None else sp.And(member, _expression(where))
    bound = kind(var, lo, hi, condition, _expression(body))
    if isinstance(innermost, tuple) and len(innermost) == 3 and kind not in _COUNTING:
        guards.check_counts(kind.word, var, lo, hi - 1, bound.args[-1])
    return _bind(kind, outer, bound) if outer else bound


def forall(over: Any, condition: Any, where: Any = None) -> Any:
    return _bind(objects.ForAll, over, condition, where)


def exists(over: Any, condition: Any, where: Any = None) -> Any:
    return _bind(objects.Exists, over, condition, where)


def sum_over(over: Any, term: Any, where: Any = None) -> Any:
    return _bind(objects.SumOver, over, term, where)


def prod_over(over: Any, factor: Any, where: Any = None) -> Any:
    return _bind(objects.ProductOver, over, factor, where)


def max_over(over: Any, value: Any, where: Any = None) -> Any:
    return _bind(objects.MaxOver, over, value, where)


def min_over(over: Any, value: Any, where: Any = None) -> Any:
    return _bind(objects.MinOver, over, value, where)


def sup_over(over: Any, value: Any, where: Any = None) -> Any:
    return _bind(objects.SupOver, over, value, where)


def inf_over(over: Any, value: Any, where: Any = None) -> Any:
    return _bind(objects.InfOver, over, value, where)


def minimizes(choice: Any, over: Any, value: Any, ties: Literal["first", "last"] | None = None) -> Any:
    """`value` is least where the variable is `choice`. With no rule for `ties`, `choice` is any minimiser."""
    if ties not in ("first", "last", None):
        raise InputError(f"ties must be 'first', 'last' or None, not {ties!r}")
    if isinstance(over, list):
        raise InputError("minimizes runs over one variable")
    least = min_over(over, value)
    least = least if least.args[2].is_finite is not False else inf_over(over, value)
    return objects.Minimizes(_expression(choice), least, Str(ties or ""))


def _known(given: Any) -> list[Any]:
    parts = given if isinstance(given, tuple | list) else [given]
    if not parts:
        raise InputError("nothing is given: leave the argument out")
    parts = [_value(part) if isinstance(part, tuple | list) else _expression(part) for part in parts]
    return [part.args[0] if isinstance(part, objects.Sample) else part for part in parts]


def _value(value: Any) -> Any:
    """A number, or several taken as one."""
    if isinstance(value, tuple | list):
        return objects.Together(*map(_value, value)) if len(value) != 1 else _value(value[0])
    value = _expression(value)
    if isinstance(value, sp.IndexedBase):
        return objects.Sample(value)
    return objects.Indicator(value) if isinstance(value, Boolean) and not isinstance(value, sp.Symbol) else value


def sample(values: Any, over: Any = None, where: Any = None) -> Any:
    """Several values as one: a family, a tuple, or a value as `over` varies. A function can take it."""
    if isinstance(over, list) and len(over) > 1:
        return sample(sample(values, over[1:], where), over[0])
    return _value(values) if over is None else objects.Sample(_bind(objects.Generator, over, _value(values), where))


def E(value: Any, given: Any = None) -> Any:
    """`given` is an event, a random variable, a family, a `sample`, or a tuple of these."""
    value = _expression(value)
    return objects.Expectation(value) if given is None else objects.ConditionalExpectation(value, *_known(given))


def Var(value: Any, given: Any = None) -> Any:
    value = _expression(value)
    return objects.Variance(value) if given is None else objects.ConditionalVariance(value, *_known(given))


def P(event: Any, given: Any = None) -> Any:
    event = _expression(event)
    return objects.Probability(event) if given is None else objects.ConditionalProbability(event, *_known(given))


def determined(value: Any, by: Any) -> Any:
    """The value is a function of `by`."""
    return objects.Determined(_value(value), *_known(by))


def _process(word: str) -> Callable[..., Any]:
    def condition(subject: Any, to: Any = None) -> Any:
        return objects.Process(Str(word), _expression(subject), *([] if to is None else _known(to)))

    condition.__name__ = condition.__qualname__ = word
    condition.__doc__ = f"`{word}` of the claim language. `to` is the family, or the tuple of them, that is seen."
    return condition


adapted, predictable, stopping_time, exchangeable = map(
    _process, ("adapted", "predictable", "stopping_time", "exchangeable")
)
martingale, supermartingale, submartingale, martingale_differences = map(
    _process, ("martingale", "supermartingale", "submartingale", "martingale_differences")
)


def indicator(event: Any) -> Any:
    return objects.Indicator(_expression(event))


def almost_surely(event: Any) -> Any:
    return sp.Eq(P(event), 1, evaluate=False)


def independent(*values: Any, over: Any = None) -> Any:
    """The values are mutually independent; or the rows of one family are; or one value is, as `over` varies."""
    if over is None:
        return objects.Independent(*(_value(x) if isinstance(x, tuple) else _expression(x) for x in values))
    if len(values) != 1 or isinstance(over, list):
        raise InputError("independent(value, over=i) takes one value and one variable")
    return _bind(objects.IndependentOver, over, _value(values[0]))


def identical(first: Any, second: Any) -> Any:
    """The two have the same law."""
    return objects.Identical(_value(first), _value(second))


def standard_normal(value: Any) -> Any:
    return objects.StandardNormal(_expression(value))


def integrable(value: Any) -> Any:
    """The mean of its absolute value is finite."""
    return objects.Integrable(_expression(value))


def has_law(value: Any, table: Mapping[Any, Any]) -> Any:
    """`value` is always one of the table's keys, and each with the probability beside it."""
    chances = {sp.Eq(_expression(value), _expression(key), evaluate=False): _expression(p) for key, p in table.items()}
    total = sp.nsimplify(sp.Add(*chances.values()), rational=True)
    if total.is_number and total != 1:
        raise InputError(f"the probabilities in the law of {value} add up to {total}, not 1")
    law = (sp.Eq(P(event), p, evaluate=False) for event, p in chances.items())
    return objects.Compound(sp.And(sp.Or(*chances), *law))


def bernoulli(value: Any, p: Any) -> Any:
    return has_law(value, {0: 1 - _expression(p), 1: p})


def _sequence(over: Any, value: Any) -> Any:
    unbounded = isinstance(over, sp.Symbol) and not isinstance(over, Index)
    return _bind(objects.SequenceOver, (over, int(bool(over.is_positive)), sp.oo) if unbounded else over, value)


def converges(over: Any, value: Any, limit: Any) -> Any:
    """`value` tends to `limit` as the integer `over` grows."""
    return objects.Converges(_sequence(over, value), _expression(limit))


def converges_in_probability(over: Any, value: Any, limit: Any) -> Any:
    return objects.ConvergesInProbability(_sequence(over, value), _expression(limit))
