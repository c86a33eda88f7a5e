"""Functions of disjoint groups of independent rows are independent."""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel import operators as o
from derive.kernel.formulas import TRUE, both, either, eq, negate, within
from derive.kernel.lowering import COLUMNS, OUTCOME, independence
from derive.kernel.nodes import KernelError, Node, Poly, as_poly, variable
from derive.kernel.rules import Fact, _fact

# ENTRY(row, column, column) stands for an entry of the independent rows, at the outcome.
ENTRY = variable("#entry", False, 3, 1)


def regroup(independent: Fact, owner: Node, lo: Poly, hi: Poly, group: Node, template: Poly) -> Fact:
    """The values of `template`, as the integer variable `group` goes from `lo` to `hi`, are independent.

    The template is random only through `ENTRY`. It may mention `COLUMNS`, to make each group a vector. The function
    `owner` gives each row's group. The one new hypothesis says that each group reads only the rows that it owns.
    """
    if independent.formula.op != "independent":
        raise KernelError(f"{independent.formula} is not about independence")
    first, last, rows = independent.formula.args
    local = {group, *COLUMNS, OUTCOME, ENTRY}
    if not group.integer or group in COLUMNS or OUTCOME in template.free:
        raise KernelError("the groups are counted by a new integer, and are random only through the rows")
    if any(local & term.free for term in (independent.formula, owner, lo, hi)):
        raise KernelError("the rows, their owners and the range must not depend on the group or the outcome")

    def owned(row: Poly) -> Node:
        return both(within(o.floor(row), first, last), eq(o.apply(owner, o.floor(row)) - as_poly(group)))

    reads = _reads(template, owned, [owner, independent.formula, as_poly(group)])
    if ENTRY in reads.free:
        raise KernelError("the rows that a group reads must not be random")
    need = either(negate(within(as_poly(group), lo, hi)), reads)
    for var in (*COLUMNS, group):
        need = o.forall(var, need)
    indices = [variable("#argument", True, serial=serial) for serial in (1, 2, 3)]
    if set(indices) & rows.free:
        raise KernelError("the rows mention a reserved variable")
    entries = o.apply(rows, *map(as_poly, indices), as_poly(OUTCOME))
    for index in reversed(indices):
        entries = o.function(index, entries)
    result = independence(lo, hi, group, o.substitute(template, {ENTRY: entries}))
    by = "regroup", independent.derivation, owner, lo, hi, group, template
    return _fact(result, independent.hypotheses | ({need} - {TRUE}), independent.cites, by)


def _reads(term: Poly | Node, owned: Callable[[Poly], Node], avoid: list[Poly | Node]) -> Node:
    """A condition under which the term's value depends only on entries of rows that are `owned`."""
    if ENTRY not in term.free:
        return TRUE

    def unless(skipped: list[Node], parts: tuple[Poly | Node, ...]) -> Node:
        fixed = [condition for condition in skipped if ENTRY not in condition.free]
        return either(*fixed, both(*[_reads(part, owned, avoid) for part in parts]))

    if isinstance(term, Poly):
        return both(*[unless([negate(a.args[0]) for a in m if a.op == "indicator"], m) for m in term.terms])
    match term.op:
        case "at" if term.args[0] is ENTRY:
            return both(owned(term.args[1]), unless([], term.args[1:]))
        case "or":
            return unless(list(term.args), term.args)
        case "and":
            return unless([negate(part) for part in term.args], term.args)
        case "sum" | "prod" | "greatest" | "code":
            lo, hi, *functions = term.args
            var = o.fresh("#read", True, term, *avoid)
            inside = unless([negate(within(as_poly(var), lo, hi))], tuple(o.apply(f, as_poly(var)) for f in functions))
            return both(unless([], (lo, hi)), o.forall(var, inside))
        case "function":
            var = o.fresh("#read", term.args[0].integer, term, *avoid)
            return o.forall(var, _reads(o.apply(term, as_poly(var)), owned, avoid))
    return unless([], term.args)
