"""The body of an integral or a series as a function of its variable alone, and that function's value on a ball."""

from __future__ import annotations

from functools import reduce
from math import prod
from typing import Any, NamedTuple

from derive.refuter.exact.errors import CannotTell
from derive.refuter.exact.real import PRECISIONS, Number, ball

BITS = PRECISIONS[0]


class Integrand(NamedTuple):
    """A condition is "positive", "nonnegative" or "and" of its arguments, and counts as 1 or 0."""

    name: str
    args: tuple[Integrand, ...] = ()
    value: Number = None


VARIABLE = Integrand("variable")


def constant(value: Number) -> Integrand:
    return Integrand("constant", value=value)


def applied(name: str, *args: Integrand) -> Integrand:
    """An operator of the claim language, in terms of the few that are enclosed here."""
    half, one = applied_inverse(constant(2)), constant(1)
    match name, args:
        case "neg", (u,):
            return applied("mul", constant(-1), u)
        case "sub", (u, v):
            return applied("add", u, applied("neg", v))
        case "div", (u, v):
            return applied("mul", u, applied_inverse(v))
        case "cosh" | "sinh", (u,):
            parts = applied("exp", u), applied("exp", applied("neg", u))
            return applied("mul", half, applied("add" if name == "cosh" else "sub", *parts))
        case "tanh", (u,):
            return applied("div", applied("sinh", u), applied("cosh", u))
        case "abs", (u,):
            return applied("max", u, applied("neg", u))
        case "max", _:
            return reduce(lambda u, v: Integrand("max", (u, v)), args)
        case "min" | "ceil", _:
            return applied("neg", applied("max" if name == "min" else "floor", *[applied("neg", u) for u in args]))
        case "gt" | "ge" | "lt" | "le", (u, v):
            gap = applied("sub", u, v) if name[0] == "g" else applied("sub", v, u)
            return applied("positive" if name[1] == "t" else "nonnegative", gap)
        case "eq", _:
            return applied("and", applied("ge", *args), applied("le", *args))
        case "ne", _:
            return applied("not", applied("eq", *args))
        case "not", (u,):
            return applied("if", u, constant(0), one)
        case "and", _:
            return reduce(lambda rest, u: applied("if", u, rest, constant(0)), reversed(args), one)
        case "or", _:
            return reduce(lambda rest, u: applied("if", u, one, rest), reversed(args), constant(0))
    return Integrand(name, args)


def applied_inverse(u: Integrand) -> Integrand:
    return Integrand("pow", (u, constant(-1)))


def whole_exponent(exponent: Integrand) -> int | None:
    value = exponent.value
    return int(value) if getattr(value, "denominator", 0) == 1 else None


def on_ball(f: Integrand, z: Any, analytic: bool = False) -> Any:
    """A complex ball that holds f at the reals in z. If `analytic`, it holds an analytic extension on all of z.

    Raises CannotTell unless f is defined there.
    """
    from flint import acb, arb

    def either(*branches: Any) -> Any:
        if analytic:
            raise CannotTell("the function has a corner or a jump")
        return acb(reduce(arb.union, [branch.real for branch in branches]))

    def of(part: Integrand) -> Any:
        if not (result := unchecked(part)).is_finite():
            raise CannotTell("the function may be undefined")
        return result

    def unchecked(part: Integrand) -> Any:
        if not part.args:
            return z if part is VARIABLE else acb(ball(part.value, BITS))
        if part.name == "if":
            test = of(part.args[0])
            return of(part.args[1 if test == 1 else 2]) if test in (0, 1) else either(*map(of, part.args[1:]))
        u, *others = values = [*map(of, part.args)]
        match part.name:
            case "add" | "mul":
                return sum(values) if part.name == "add" else prod(values)
            case "exp":
                return u.exp()
            case "pow" if (k := whole_exponent(part.args[1])) is not None:
                return u**k
            case "pow" if u.real > 0:
                return (u.log() * others[0]).exp()
            case "log" | "sqrt" if u.real > 0 or u == 0:
                return getattr(u, part.name)()
            case "max":
                gap = (u - others[0]).real
                return u if gap > 0 else others[0] if gap < 0 else either(acb(u.real.max(others[0].real)))
            case "positive" | "nonnegative" if u == 0:
                return acb(int(part.name == "nonnegative"))
            case "positive" | "nonnegative":
                return acb(1) if u.real > 0 else acb(0) if u.real < 0 else either(acb(0), acb(1))
            case "floor":
                return acb(whole) if (whole := u.real.floor()).is_exact() else either(acb(whole))
        raise CannotTell(f"{part.name} is not enclosed here")

    return of(f)
