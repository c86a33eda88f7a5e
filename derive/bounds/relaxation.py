"""Where no equivalent condition has a closed form: a stronger one, or failing that a weaker one."""

from __future__ import annotations

from typing import NamedTuple

import sympy as sp

from derive.bounds.isolation import UPPER, Condition, Relation, junction
from derive.bounds.roots import by_power
from derive.bounds.space import Space
from derive.terms import Term, op


class Relaxed(NamedTuple):
    condition: Condition
    kind: str  # "sufficient" or "necessary"
    facts: tuple[Term, ...] = ()


def relax(space: Space, relation: Relation) -> Relaxed | None:
    if relation.name == "eq":
        return None
    upper = relation.name in UPPER
    excess = (relation.left - relation.right) * (1 if upper else -1)
    at_most = Relation(excess, "lt" if relation.name in ("lt", "gt") else "le", sp.S.Zero)
    return _tangent(space, at_most) or _shared(space, at_most)


def _tangent(space: Space, relation: Relation) -> Relaxed | None:
    """Logarithms against a power y of x. Each lies under a tangent in y, and together they use up half of y."""
    x, groups = space.x, by_power(relation.left, space.x)
    constant = groups.pop(sp.S.One, sp.S.Zero)
    logs = {varying: coefficient for varying, coefficient in groups.items() if varying.func is sp.log}
    powers = [varying for varying in groups if varying not in logs]
    if not logs or len(powers) != 1 or not (space.signs(powers[0]) <= {0, 1}):
        return None
    [y] = powers
    side = -space.sign(groups[y], "to compare it with a logarithm")
    bound, facts = constant + groups[y] * y, []
    for log, coefficient in logs.items():
        if space.sign(coefficient, "to bound a logarithm") != side:
            return None
        # log(u) = log(u**p)/p, with p such that u**p is linear in y.
        inside = log.args[0]
        base, exponent = inside.as_independent(x, as_Add=False)[1].as_base_exp()
        p = y.as_base_exp()[1] / exponent if base == y.as_base_exp()[0] else sp.S.One
        linear = by_power(sp.expand(inside**p), x)
        if space.signs(p) != {1} or not set(linear) <= {y, 1} or y not in linear or space.signs(linear[y]) != {1}:
            return None
        touch = space.simplest(-2 * len(logs) * coefficient * linear[y] / (p * groups[y]))
        tangent = (sp.expand(inside**p) / touch + space.log(touch) - 1) / p
        if not (touch / sp.E).has(sp.E):
            tangent = (sp.expand(inside**p) / touch + space.log(touch / sp.E) + sp.S.Zero) / p
        facts.append(op("le", space.writer.term(log), space.writer.term(tangent)))
        bound += coefficient * tangent
    relaxed = relation.turned(sp.expand(bound, log=False), sp.S.Zero)
    return Relaxed(relaxed, "sufficient" if side > 0 else "necessary", tuple(facts))


def _shared(space: Space, relation: Relation) -> Relaxed | None:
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
