"""Equal values belong to the same classes."""

from __future__ import annotations

from derive.kernel import assume, congruence, discharge
from derive.kernel import operators as o
from derive.kernel.formulas import FALSE, eq
from derive.kernel.nodes import as_poly, intern
from derive.prover.core.context import Context


def learn_membership(ctx: Context) -> bool:
    """Where the current solution makes a member and a non-member equal, add that they differ."""
    members = [formula for formula in ctx.known if formula.op == "member" and len(formula.args) == 2]
    others = [formula.args[0] for formula in ctx.known if formula.op == "not"] if members else []
    for (group, x), other in ((member.args, other) for member in members for other in others):
        if other.op == "member" and other.args[0] is group and not ctx.simplex.value(x - other.args[1]):
            y, hole = other.args[1], ctx.session.fresh()
            if (equal := eq(x - y)) is not FALSE:
                belongs = o.function(hole, intern("member", (group, as_poly(hole))))
                if ctx.add(discharge(equal, congruence(belongs, x, y, assume(equal)))):
                    return True
    return False
