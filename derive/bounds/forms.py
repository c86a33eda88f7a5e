"""Other ways to write an expression, among which the shortest can be chosen."""

from __future__ import annotations

import sympy as sp

MAX_OPERATIONS, MAX_POWER = 150, 4


def forms(expr: sp.Expr, hidden_logs: set[sp.Symbol]) -> list[sp.Expr]:
    """`hidden_logs` are the symbols that stand for logarithms."""
    if expr.is_Atom:
        return [expr]
    inside = expr.replace(_is_opaque, lambda part: part.func(*map(_shortest, part.args)))
    if rationalized := _rationalized(inside):
        return [expr, inside, sp.factor_terms(inside), *rationalized]
    expanded = sp.expand(inside, log=False, power_exp=False)
    found = [expr, inside, sp.factor_terms(inside), expanded, sp.factor_terms(expanded)]
    if inside.has(sp.Add) and sp.count_ops(inside if inside.is_rational_function() else expanded) < MAX_OPERATIONS:
        found.append(_factor(inside))
    if any(not power.exp.is_Rational for power in inside.atoms(sp.Pow)):
        found.append(
            sp.powsimp(sp.expand_power_base(sp.powdenest(inside)), combine="exp").replace(_is_opaque, _factor_exponent)
        )
    if logs := inside.atoms(sp.log) | (hidden_logs & inside.free_symbols):
        found.append(sp.collect(expanded, logs, _factor))
        if len(inside.atoms(sp.log)) > 1 and sp.count_ops(expanded) < MAX_OPERATIONS:
            found.append(_factor(sp.expand_log(inside, force=True)))
        if all(abs(part.as_coeff_Mul()[0]) <= MAX_POWER for part in sp.Add.make_args(expanded)):
            combined = sp.logcombine(expanded)
            found += [combined] * (combined.atoms(sp.Pow) <= expanded.atoms(sp.Pow) and not expanded.is_Mul)
    return found


def has_root_below(expr: sp.Expr) -> bool:
    """Whether a sum with a root in it stands in a denominator."""
    sums = (power.base for power in expr.atoms(sp.Pow) if power.base.is_Add and power.exp.is_negative)
    return any(not inner.exp.is_Integer for total in sums for inner in total.atoms(sp.Pow))


def _is_opaque(expr: sp.Expr) -> bool:
    return bool(expr.is_Function or (expr.is_Pow and not expr.exp.is_Integer))


def _shortest(expr: sp.Expr) -> sp.Expr:
    expr = next(iter(_rationalized(expr)), expr)
    return min((expr, sp.factor(expr), sp.expand(expr, log=False)), key=sp.count_ops)


def _factor_exponent(expr: sp.Expr) -> sp.Expr:
    return expr.base ** sp.factor(expr.exp) if expr.is_Pow else expr


def _factor(expr: sp.Expr) -> sp.Expr:
    """Factor, leaving the insides of functions alone."""
    hidden = {part: sp.Dummy(real=True) for part in expr.atoms(sp.Function)}
    return sp.factor(expr.xreplace(hidden)).xreplace({dummy: part for part, dummy in hidden.items()})


def _rationalized(expr: sp.Expr) -> list[sp.Expr]:
    """As (p + q*sqrt(D))/d and as p/d + q/d*sqrt(D), where the square roots of a quotient are multiples of one."""
    if not has_root_below(expr):
        return []
    if hidden := {part: sp.Dummy(positive=part.is_positive) for part in expr.atoms(sp.Function)}:
        shown = {dummy: part for part, dummy in hidden.items()}
        return [form.xreplace(shown) for form in _rationalized(expr.xreplace(hidden))]
    halves = [power for power in expr.atoms(sp.Pow) if not power.exp.is_Integer]
    if any(not power.exp.is_Rational or power.exp.q != 2 for power in halves):
        return []
    roots = {power.base: sp.Dummy() for power in sorted(halves, key=sp.default_sort_key)}
    if any(not power.exp.is_Integer for base in roots for power in base.atoms(sp.Pow)):
        return []
    top, bottom = sp.fraction(sp.cancel(expr.xreplace({power: roots[power.base] ** power.exp.p for power in halves})))
    relations = [root**2 - base for base, root in roots.items()]

    def reduced(polynomial: sp.Expr) -> sp.Expr:
        return sp.reduced(sp.expand(polynomial), relations, *roots.values())[1]

    top, bottom = reduced(top), reduced(bottom)
    for root in roots.values():
        if bottom.has(root):
            conjugate = bottom.xreplace({root: -root})
            top, bottom = reduced(top * conjugate), reduced(bottom * conjugate)
    if bottom == 0:
        return []
    parts = [sp.factor(c / bottom) * m for m, c in sp.collect(top, list(roots.values()), evaluate=False).items()]
    back = {root: sp.sqrt(base) for base, root in roots.items()}
    return [sp.factor(top / bottom).xreplace(back), sp.Add(*parts).xreplace(back)]
