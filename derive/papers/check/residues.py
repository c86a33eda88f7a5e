"""What is left of a step once all that its sides share is cancelled. It is what a missing fact would have to say."""

from __future__ import annotations

from derive.terms import ONE, RELATIONS, ZERO, Op, Term, free_symbols, op
from derive.terms.tree import FUNCTIONS, joined

_INCREASING = ("sqrt", "exp", "log")
_CANCELS = (*FUNCTIONS, "add", "mul", "neg", "div", "pow", "comb", "min", "max")


def residue(claim: Term) -> Term | None:
    """A guess, which the prover has yet to show to be enough. None if nothing cancels."""
    if not isinstance(claim, Op) or claim.name not in RELATIONS:
        return None
    left, right = claim.args
    while (smaller := _cancelled(left, right, claim.name == "eq")) != (left, right):
        left, right = smaller
    found = op(claim.name, left, right)
    return found if found != claim and free_symbols(found) else None


def _cancelled(left: Term, right: Term, is_equation: bool) -> tuple[Term, Term]:
    for name, unit in (("add", ZERO), ("mul", ONE)):
        first, second = _operands(name, left), _operands(name, right)
        for shared in list(first):
            if shared in second and len(first) + len(second) > 2:
                first.remove(shared)
                second.remove(shared)
        if len(first) < len(_operands(name, left)):
            return joined(name, first, unit), joined(name, second, unit)
    if isinstance(left, Op) and isinstance(right, Op) and (left.name, len(left.args)) == (right.name, len(right.args)):
        differing = [k for k, pair in enumerate(zip(left.args, right.args, strict=True)) if pair[0] != pair[1]]
        # Under a mean, it is the means that a fact is about.
        if len(differing) == 1 and left.name in _CANCELS and not any(part.shape for part in left.args):
            pair = left.args[differing[0]], right.args[differing[0]]
            if is_equation or left.name in _INCREASING or (left.name in ("div", "pow") and differing == [0]):
                return pair
            if left.name in ("neg", "div"):
                return pair[1], pair[0]
    return left, right


def _operands(name: str, term: Term) -> list[Term]:
    if isinstance(term, Op) and term.name == name:
        return [operand for part in term.args for operand in _operands(name, part)]
    return [term]
