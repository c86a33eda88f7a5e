"""Matching a pattern against a term, modulo the kernel's normal form.

One variable of the pattern is guessed at a time and substituted, until the pattern is the term, so no match is wrong.
An operator of the pattern is paired with each of its kind in the term. A variable takes the terms or the factors that
are left over, and a total takes all the totals over its range. It stops at a sum of products of variables.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

from derive.kernel import operators as o
from derive.kernel.formulas import both
from derive.kernel.nodes import Monomial, Node, Poly, as_poly, linear, variable
from derive.prover.core.structure import common_factor, divide, poly_of, quotient, root_of, terms_of

Bindings = Mapping[Node, Poly | Node]
Local = tuple[Node, ...]  # The variables of the binders that have been opened.
MAX_SPLIT_FACTORS = 5


def placeholder(var: Node) -> Node:
    """The pattern variable that stands for a variable of a lemma. No statement has one."""
    return variable("?" + var.args[0], var.integer, var.args[2], var.args[1])


def as_pattern(term: Any) -> Any:
    return o.substitute(
        term, {var: placeholder(var) if var.args[2] else as_poly(placeholder(var)) for var in term.free}
    )


def has_holes(term: Poly | Node) -> bool:
    return any(var.args[0][0] == "?" for var in term.free)


def matches(pattern: Any, target: Any, known: Bindings | None = None, local: Local = ()) -> Iterator[Bindings]:
    """Each way found to extend `known` so that the pattern becomes the target."""
    known = known or {}
    if values := {var: known[var] for var in pattern.free if var in known}:
        pattern = o.substitute(pattern, values)
    if not has_holes(pattern):
        if pattern == target:
            yield known
    elif type(pattern) is type(target):
        guesses = _in_poly if isinstance(pattern, Poly) else _in_node
        seen = []
        for guess in guesses(pattern, target, local):
            if guess and guess not in seen:
                seen.append(guess)
                yield from matches(pattern, target, {**known, **guess}, local)


def _in_node(pattern: Node, target: Node, local: Local) -> Iterator[Bindings]:
    if _is_flexible(pattern, local):
        yield from _bound(pattern, target, local)
    elif pattern.op != target.op:
        return
    elif pattern.op == "function":
        var = variable("#match", target.args[0].integer, serial=len(local) + 1)
        yield from matches(o.apply(pattern, as_poly(var)), o.apply(target, as_poly(var)), None, (*local, var))
    elif pattern.op in ("and", "or", "max"):
        first = next(part for part in pattern.args if has_holes(part))
        yield from (guess for other in target.args for guess in matches(first, other, None, local))
    elif pattern.op in ("at", "member") and has_holes(pattern.args[0]):
        yield from _same_family(pattern, target)
    elif len(pattern.args) == len(target.args):
        first, other = next(pair for pair in zip(pattern.args, target.args, strict=True) if has_holes(pair[0]))
        yield from matches(first, other, None, local)
        if pattern.op in ("eq", "ne"):
            yield from matches(first, -other, None, local)


def _same_family(pattern: Node, target: Node) -> Iterator[Bindings]:
    if len(pattern.args) == len(target.args):
        slots = [variable("#slot", serial=k) for k in range(1, len(target.args))]
        value = o.BUILD[target.op](target.args[0], *map(as_poly, slots))
        for slot in reversed(slots):
            value = o.function(slot, value)
        yield {pattern.args[0]: value}


def _in_poly(pattern: Poly, target: Poly, local: Local) -> Iterator[Bindings]:
    moving = Poly({monomial: c for monomial, c in pattern.terms.items() if any(map(has_holes, monomial))})
    target -= pattern - moving
    rigid = [atom for atom in moving.atoms() if has_holes(atom) and not _is_flexible(atom, local)]
    if rigid:
        atom = min(rigid, key=lambda atom: (atom.op == "at", -atom.height))
        for other in _counterparts(atom, moving, target):
            yield from _in_node(atom, other, local)
    elif len(moving.terms) == 1:
        yield from _in_product(*next(iter(moving.terms.items())), target, local)
    else:
        yield from _in_sum(moving, target, local)


def _counterparts(atom: Node, pattern: Poly, target: Poly) -> Iterator[Node]:
    alike = [other for other in target.atoms() if other.op == atom.op]
    if atom.op in ("sum", "E") and (scale := pattern.terms.get((atom,))):
        for ends in dict.fromkeys(other.args[:-1] for other in alike):
            yield _gathered([other for other in alike if other.args[:-1] == ends], target * (1 / scale))
    if atom.op == "indicator" and len(alike) > 1 and len(target.terms) == 1:
        yield _unreduced("indicator", both(*[other.args[0] for other in alike]))
    yield from alike


def _gathered(totals: list[Node], p: Poly) -> Node:
    """One total with all of these in it, each times its weight in p."""
    var = o.fresh("#gathered", totals[0].args[-1].args[0].integer, p)
    parts = []
    for total in totals:
        weight, p = divide(p, (total,))
        parts.append((1, weight * o.apply(total.args[-1], as_poly(var))))
    return _unreduced(totals[0].op, *totals[0].args[:-1], o.function(var, linear(parts)))


def _unreduced(op: Any, *args: Any) -> Node:
    """A node that is not in normal form. It is only looked into, and reaches no rule."""
    node = Node()
    node.op, node.args = op, args
    return node


def _in_sum(pattern: Poly, target: Poly, local: Local) -> Iterator[Bindings]:
    """The term that may depend on the most takes all that the others cannot, or else any one term."""
    first, *others = sorted(pattern.terms, key=lambda monomial: -len(poly_of(monomial).free.intersection(local)))
    own = poly_of(first).free.intersection(local).difference(*[poly_of(monomial).free for monomial in others])
    shares = [Poly({m: c for m, c in target.terms.items() if not own.isdisjoint(poly_of(m).free)})]
    if not own:
        shares = [Poly({m: c for m, c in target.terms.items() if c * pattern.terms[first] > 0})]
        shares += terms_of(target)
    for share in shares:
        if share.terms:
            yield from _in_product(first, pattern.terms[first], share, local)


def _in_product(monomial: Monomial, coefficient: Any, target: Poly, local: Local) -> Iterator[Bindings]:
    atoms = [atom for atom in monomial if has_holes(atom)]
    target, rest = divide(target * (1 / coefficient), tuple(atom for atom in monomial if not has_holes(atom)))
    if rest.terms:
        return
    first = min(atoms, key=lambda atom: (len(atom.free), atoms.count(atom)))
    if len(atoms) == 1:
        yield from _bound(first, target, local)
    elif atoms == [first, first]:
        if (root := root_of(target)) and (scale := o.sqrt(as_poly(target.leading() / (root * root).leading()))).value:
            yield from _bound(first, root * scale, local)
    elif target.terms:
        shared = common_factor(target)[:MAX_SPLIT_FACTORS]
        factors = [part for size in range(len(shared), 0, -1) for part in combinations(shared, size)]
        for part in dict.fromkeys(factors):
            if len(target.terms) > 1 or quotient(next(iter(target.terms)), part):
                yield from _bound(first, poly_of(part), local)
                yield from _bound(first, divide(target, part)[0], local)
        if len(target.terms) > 1 or abs(target.leading()) != 1:
            yield from _bound(first, as_poly(abs(o.primitive(target)[0])), local)


def _is_flexible(node: Node, local: Local) -> bool:
    """Whether it is a variable of the pattern, or one applied to the variables of binders."""
    if node.op in ("at", "member"):
        return has_holes(node.args[0]) and all(argument.atom in local for argument in node.args[1:])
    return node.op == "var"


def _bound(node: Node, value: Poly | Node, local: Local) -> Iterator[Bindings]:
    var, *arguments = (node,) if node.op == "var" else node.args
    if isinstance(value, Node) != (node.op == "member") or (var.integer and not value.integer):
        return
    for argument in reversed(arguments):
        value = o.function(argument.atom, value)
    if value.free.isdisjoint(local):
        yield {var: value}
