"""Where an expression in the unknown may vanish."""

from __future__ import annotations

from functools import reduce

import sympy as sp

from derive.bounds.space import Space

MAX_DEGREE = 200


def by_power(expr: sp.Expr, x: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
    """The coefficient of each part that depends on x. The key of the constant is 1."""
    groups: dict[sp.Expr, sp.Expr] = {}
    for addend in sp.Add.make_args(expr):
        constant, varying = addend.as_independent(x, as_Add=False)
        varying = sp.powsimp(varying)
        groups[varying] = groups.get(varying, sp.S.Zero) + constant
    return {varying: constant for varying, constant in groups.items() if constant != 0}


def as_polynomial(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, dict[int, sp.Expr]] | None:
    """An expression y, such as sqrt(x) or exp(2*x), and the coefficient of each whole power of y, if that is all."""
    groups = by_power(expr, x)
    pairs = {varying: varying.as_base_exp() for varying in groups if varying != 1}
    if len({base for base, _ in pairs.values()}) != 1:
        return None
    base, first = next(iter(pairs.values()))
    ratios = {varying: sp.cancel(exponent / first) for varying, (_, exponent) in pairs.items()}
    if not all(ratio.is_Rational for ratio in ratios.values()):
        return None
    unit = reduce(sp.gcd, ratios.values()) * (-1 if first.could_extract_minus_sign() else 1)
    return base ** (first * unit), {int(ratios.get(varying, 0) / unit): c for varying, c in groups.items()}


def roots(space: Space, expr: sp.Expr) -> list[sp.Expr]:
    """Candidates only: some may be complex, or no roots at all."""
    x = space.x
    if (ratio := _as_ratio(space, expr)) is not None:
        expr = ratio
    top = sp.numer(sp.together(expr))
    found = []
    for factor in sp.Mul.make_args(sp.factor_terms(top)):
        base = factor.base if factor.is_Pow else factor
        if base.has(x) and base.func is not sp.exp:
            found += _roots_of_factor(space, base)
    return list(dict.fromkeys(root for root in found if not root.has(sp.I, sp.zoo, sp.nan)))


def _as_ratio(space: Space, expr: sp.Expr) -> sp.Expr | None:
    """a*u**p + b*v**p, for positive u and v, is 0 just where u - c*v is."""
    groups = by_power(expr, space.x)
    if len(groups) > 2 and expr.is_rational_function(space.x):
        powers = sp.Add(*(c * varying for varying, c in groups.items() if varying.as_base_exp()[0] == space.x))
        groups = by_power(powers + sp.factor(expr - powers), space.x)
    pairs = [varying.as_base_exp() for varying in groups]
    pairs = [(-base if power.is_even and space.signs(base) == {-1} else base, power) for base, power in pairs]
    if len(pairs) != 2 or pairs[0][1] != pairs[1][1] or pairs[0][1].has(space.x) or abs(pairs[0][1]) == 1:
        return None
    ((u, p), (v, _)), (a, b) = pairs, groups.values()
    if space.signs(u) | space.signs(v) | space.signs(-b / a) != {1}:
        return None
    return u - sp.expand_power_base((-b / a) ** (1 / p)) * v


def _roots_of_factor(space: Space, expr: sp.Expr) -> list[sp.Expr]:
    x = space.x
    groups = by_power(sp.expand(expr, log=False), x)
    if len(groups) == 2:
        (first, a), (second, b) = sorted(groups.items(), key=lambda group: group[0] == 1)
        ratio = sp.powsimp(first / second)
        if (found := _preimages(space, ratio, space.simplest(-b / a))) is not None:
            return found
    if set(groups) == {1, x, x**2}:
        # Either form of the roots may be the one that never divides by 0.
        a, b, c = groups[x**2], groups[x], groups[sp.S.One]
        sums = [-b + sign * space.resolved(sp.sqrt(sp.factor(b**2 - 4 * a * c))) for sign in (1, -1)]
        return [space.simplest(root) for total in sums for root in (total / (2 * a), 2 * c / total)]
    if _is_hopeless(expr, x):
        return []
    try:
        return sp.solve(expr, x, check=False, simplify=False, cubics=False, quartics=False, rational=False)
    except (NotImplementedError, sp.PolynomialError):
        return []


def _is_hopeless(expr: sp.Expr, x: sp.Symbol) -> bool:
    """SymPy would take exp(1000*x) for a power of exp(x), and not return. Beside a bare x it finds nothing of use."""
    exponentials = [part for part in expr.atoms(sp.exp) if part.has(x)]
    if any(abs(number.p) * number.q > MAX_DEGREE for part in exponentials for number in part.atoms(sp.Rational)):
        return True
    return bool(exponentials) and expr.xreplace({part: sp.Dummy() for part in exponentials}).has(x)


def _preimages(space: Space, expr: sp.Expr, value: sp.Expr) -> list[sp.Expr] | None:
    """Where expr equals the constant, if it is x, a power of x, or the exponential or logarithm of something."""
    base, exponent = expr.as_base_exp()
    if expr == space.x:
        return [value]
    if base == space.x and not exponent.has(space.x):
        if space.signs(value) <= {-1} and exponent.is_odd:
            return [-((-value) ** (1 / exponent))]
        root = sp.expand_power_base(value ** sp.factor(1 / exponent))
        return [root, -root] if exponent.is_even else [root]
    if base is sp.E:
        return roots(space, exponent - space.log(value)) if 1 in space.signs(value) else []
    if expr.func is sp.log:
        return roots(space, expr.args[0] - space.exp(value))
    return None
