"""Where no equivalent condition has a closed form: a stronger one, or failing that a weaker one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp

from derive.bounds import lemmas
from derive.bounds.conditions import UPPER, Condition, Relation, junction
from derive.bounds.roots import by_power
from derive.bounds.space import Space
from derive.proofs import have, suppose, use
from derive.terms import op


class Relaxed(NamedTuple):
    condition: Condition
    kind: str  # "sufficient" or "necessary"
    steps: tuple[Any, ...] = ()


Relaxation = Callable[[Space, Relation], Relaxed | None]


def at_most_zero(relation: Relation) -> Relation:
    excess = (relation.left - relation.right) * (1 if relation.name in UPPER else -1)
    return Relation(excess, "lt" if relation.name in ("lt", "gt") else "le", sp.S.Zero)


def by_tangent(space: Space, relation: Relation) -> Relaxed | None:
    """Logarithms against a power y of x. Each lies under a tangent in y, and together they use up half of y."""
    x, term, groups = space.x, space.writer.term, by_power(relation.left, space.x)
    constant = groups.pop(sp.S.One, sp.S.Zero)
    powers = [varying for varying in groups if varying.func is not sp.log]
    logs = {varying.args[0]: coefficient for varying, coefficient in groups.items() if varying not in powers}
    if not logs or len(powers) != 1 or not (space.signs(powers[0]) <= {0, 1}):
        return None
    [y] = powers
    side = -space.sign(groups[y], "to compare it with a logarithm")
    bound, steps = constant + groups[y] * y, []
    for inside, coefficient in logs.items():
        if space.signs(sp.diff(inside, x) * sp.diff(y, x)) == {-1} and not inside.is_Add:
            inside, coefficient = 1 / inside, -coefficient
        if space.sign(coefficient, "to bound a logarithm") != side:
            return None
        # log(u) = log(u**p)/p, with p such that u**p is linear in y.
        base, exponent = sp.factor_terms(inside).as_independent(x, as_Add=False)[1].as_base_exp()
        p = y.as_base_exp()[1] / exponent if base == y.as_base_exp()[0] else sp.S.One
        power = sp.expand(inside**p, log=False)
        linear = by_power(power, x)
        if space.signs(p) != {1} or not set(linear) <= {y, 1} or y not in linear or space.signs(linear[y]) != {1}:
            return None
        touch = space.simplest(-2 * len(logs) * coefficient * linear[y] / (p * groups[y]))
        tangent = power / touch + space.log(touch) - 1
        steps.append(use(lemmas.log_tangent, x=term(power), s=term(touch), u=term(tangent)))
        weight = term(side * coefficient / p)
        steps.append(have(op("le", op("mul", weight, op("log", term(power))), op("mul", weight, term(tangent)))))
        bound += coefficient * tangent / p
    relaxed = relation.turned(sp.expand(bound, log=False), sp.S.Zero)
    return Relaxed(relaxed, "sufficient" if side > 0 else "necessary", tuple(steps))


def by_freezing(space: Space, relation: Relation) -> Relaxed | None:
    """A logarithm that falls as a power y of x grows is at most its value where y alone would be enough."""
    x, term, groups = space.x, space.writer.term, by_power(relation.left, space.x)
    varying = sorted((part for part in groups if part != 1), key=lambda part: part.func is sp.log)
    if len(varying) != 2 or varying[1].func is not sp.log or varying[0].as_base_exp()[0] != x:
        return None
    y, log = varying
    if space.signs(-groups[y]) | space.signs(groups[log]) | space.signs(-sp.diff(log, x) * sp.diff(y, x)) != {1}:
        return None
    enough = space.simplest(-groups[log] / groups[y])
    frozen = space.log(space.put(log.args[0], enough ** (1 / y.as_base_exp()[1])))
    harder = relation.left.xreplace({log: frozen})
    steps = have(op("le", term(log), term(frozen))), have(op("le", term(relation.left), term(harder)))
    condition = junction("and", Relation(y, "ge", enough), relation.turned(harder, sp.S.Zero))
    return Relaxed(condition, "sufficient", (suppose(op("ge", term(y), term(enough)), *steps),))


def by_shares(space: Space, relation: Relation) -> Relaxed | None:
    """A sum of several terms is at most a budget if each is at most its share."""
    groups = by_power(relation.left, space.x)
    parts = [coefficient * varying for varying, coefficient in groups.items()]
    costs = [part for part in parts if space.signs(part) <= {0, 1} and part.has(space.x)]
    budget = -sp.Add(*(part for part in parts if part not in costs))
    if budget.has(space.x) and 1 in groups and space.signs(groups[1]) <= {0, 1}:
        costs, budget = [*costs, groups[1]], budget + groups[1]
    if len(costs) < 2 or budget == 0:
        return None
    return Relaxed(junction("and", *(relation.turned(cost, budget / len(costs)) for cost in costs)), "sufficient")


def by_largest_share(space: Space, relation: Relation) -> Relaxed | None:
    """What is at most a sum of k terms is at most k times one of them."""
    parts = [coefficient * varying for varying, coefficient in by_power(relation.left, space.x).items()]
    budgets = [-part for part in parts if space.signs(part) <= {-1, 0}]
    cost = sp.Add(*(part for part in parts if -part not in budgets))
    if len(budgets) < 2 or not cost.has(space.x):
        return None
    return Relaxed(junction("or", *(relation.turned(cost, len(budgets) * budget) for budget in budgets)), "necessary")


def by_one_term(space: Space, relation: Relation) -> Relaxed | None:
    """Of several terms that help, one alone may be enough. A logarithm is not worth keeping."""
    parts = {varying: coefficient * varying for varying, coefficient in by_power(relation.left, space.x).items()}
    helping = [varying for varying, part in parts.items() if space.signs(part) <= {-1, 0}]
    rest = sp.Add(*(part for varying, part in parts.items() if varying not in helping))
    kept = [varying for varying in helping if varying.func is not sp.log and (varying != 1 or rest.has(space.x))]
    if len(helping) < 2 or not kept:
        return None
    return Relaxed(junction("or", *(relation.turned(rest, -parts[varying]) for varying in kept)), "sufficient")


def by_rational_bounds(space: Space, relation: Relation) -> Relaxed | None:
    """An innermost logarithm gives way to a rational function, on the side that makes the relation harder to meet."""
    x, term, hole = space.x, space.writer.term, sp.Dummy(real=True)
    logs = [part for part in sp.postorder_traversal(relation.left) if part.func is sp.log and part.has(x)]
    if not logs:
        return None
    log, [u] = logs[0], logs[0].args
    slope = space.signs(sp.diff(relation.left.xreplace({log: hole}), hole).xreplace({hole: log}))
    if slope >= {-1, 1}:
        return None
    name, side = "ge" if -1 in slope else "le", space.signs(u - 1) - {0}
    if len(side) != 1 or any(other.has(log) for other in logs[1:] if other != log):
        bound = u - 1 if name == "le" else 1 - 1 / u
    else:
        # These two are right to second order at 1, where they change sides.
        bound = 2 * (u - 1) / (u + 1) if (name == "ge") == (side == {1}) else (u**2 - 1) / (2 * u)
    harder = relation.left.xreplace({log: bound})
    steps = have(op(name, term(log), term(bound))), have(op("le", term(relation.left), term(harder)))
    return Relaxed(relation.turned(harder, sp.S.Zero), "sufficient", steps)
