"""Takes a general fact at the values that a step speaks of."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from derive.papers.check.conditions import Binders, occurrences, throughout
from derive.papers.check.outcomes import has_means
from derive.papers.math.ranges import shifted
from derive.papers.math.symbols import INDEX_LETTERS
from derive.papers.prose.readings import Schema
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    Bind,
    InputError,
    Num,
    Op,
    Sym,
    Term,
    children,
    conjuncts,
    free_symbols,
    fresh_name,
    op,
    substitute,
    subterms,
)

MAX_INSTANCES, MAX_MATCHES = 6, 40
_BEFORE_START = op("add", ZERO, op("neg", ONE))
Values = dict[Sym, Term]


def _binding(term: Term, binders: Binders) -> Binders:
    return binders if any(binder.var in free_symbols(term) for binder in binders) else ()


def _match(pattern: Term, term: Term, variables: Collection[Sym], values: Values) -> Values | None:
    if isinstance(pattern, Sym) and pattern in variables:
        is_point = isinstance(term, Op) and term.name == "point"
        fits = pattern.shape == term.shape and not is_point and values.get(pattern, term) == term
        return {**values, pattern: term} if fits else None
    for variable, step in product(variables, (1, -1)) if isinstance(pattern, Op) and pattern.name == "add" else ():
        if not variable.shape and not term.shape and pattern == shifted(variable, step):
            return _match(variable, shifted(term, -step), variables, values)
    if not (isinstance(pattern, Op) and isinstance(term, Op)):
        return values if pattern == term else None
    if (pattern.name, len(pattern.args)) != (term.name, len(term.args)):
        return None
    found: Values | None = values
    for part, other in zip(pattern.args, term.args, strict=True):
        found = found if found is None else _match(part, other, variables, found)
    return found


def _joint_matches(
    triggers: Sequence[Term], places: Sequence[tuple[Term, Binders]], variables: Collection[Sym], values: Values
) -> Iterator[tuple[Values, Binders]]:
    if not triggers:
        yield values, ()
        return
    for term, binders in places:
        if (found := _match(triggers[0], term, variables, values)) is not None:
            for complete, others in _joint_matches(triggers[1:], places, variables, found):
                known = {binder.var for binder in binders}
                yield complete, (*binders, *(binder for binder in others if binder.var not in known))


def instances(schema: Schema, terms: Iterable[Term], random: Collection[str]) -> list[Term]:
    """Those whose triggers all occur, those in the first terms first."""
    heads = {getattr(trigger, "name", "") for group in schema.triggers for trigger in group}
    found_at = (each for whole in terms for each in occurrences(whole) if getattr(each[0], "name", "") in heads)
    places = list(dict.fromkeys((term, _binding(term, binders)) for term, binders in found_at))
    own = set(free_symbols(schema.reading.term)) - set(schema.variables)
    found: dict[Term, None] = {}
    # To match `x[t + 1]` with `x[k]` is to speak of `k - 1`, which may lie before the start.
    spoken_of = {part for term, _ in places for part in subterms(term)}
    for triggers in schema.triggers:
        for values, binders in islice(_joint_matches(triggers, places, schema.variables, {}), MAX_MATCHES):
            if not spoken_of.issuperset(values.values()):
                continue
            if len(set(values.values())) < len(values) and schema.is_about_pairs:
                continue
            if schema.is_about_mixtures and not any(map(_is_mixture, values.values())):
                continue
            if any(binder.var in own for binder in binders) or not _may_be_taken_at(schema, values, random):
                continue
            with suppress(InputError):
                instance = substitute(schema.reading.term, values)
                if _BEFORE_START in subterms(instance):
                    continue
                if len(children(instance)) != 2 or len(set(children(instance))) == 2:
                    found[throughout(instance, binders)] = None
    return list(found)[:MAX_INSTANCES]


def _may_be_taken_at(schema: Schema, values: Values, random: Collection[str]) -> bool:
    """What holds of a mean at each fixed value need not hold at a random one, nor what holds of integers at reals."""
    if not all(_is_whole(value, schema.known_whole) for name, value in values.items() if name.name in schema.whole):
        return False
    changed = [value for variable, value in values.items() if value != variable]
    is_plain = all(symbol.name in INDEX_LETTERS and symbol.name not in random for symbol in free_symbols(*changed))
    return is_plain or not has_means(schema.reading.term)


def _is_whole(term: Term, known: Collection[str]) -> bool:
    if isinstance(term, Sym):
        return term.type.kind == "int" or term.name in known or term.name in INDEX_LETTERS
    if isinstance(term, Op) and term.name in ("add", "mul", "neg"):
        return all(_is_whole(each, known) for each in term.args)
    return term.value.denominator == 1 if isinstance(term, Num) else getattr(term, "name", "") in ("floor", "ceil")


def _is_mixture(point: Term) -> bool:
    return isinstance(point, Op | Bind) and point.name in ("add", "mul", "div", "E", "sum")


def with_points_by_name(term: Term) -> Term:
    """A bound vector that is only ever an argument may as well be the number that names it, which is easier."""
    if isinstance(term, Op):
        return Op(term.name, tuple(map(with_points_by_name, term.args)))
    if not isinstance(term, Bind):
        return term
    term = replace(term, condition=with_points_by_name(term.condition), body=with_points_by_name(term.body))
    parts = [*subterms(term.condition), *subterms(term.body)]
    if not term.var.shape or parts.count(term.var) != parts.count(point := op("point", term.var)):
        return term
    name = Sym(fresh_name(term.var.name, {symbol.name for symbol in free_symbols(term)}))
    return Bind(term.name, name, None, None, *(_replaced(part, point, name) for part in (term.condition, term.body)))


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if isinstance(term, Bind):
        lo, hi = (end and _replaced(end, old, new) for end in (term.lo, term.hi))
        return Bind(term.name, term.var, lo, hi, *(_replaced(part, old, new) for part in (term.condition, term.body)))
    if isinstance(term, Op) and term != old:
        return Op(term.name, tuple(_replaced(part, old, new) for part in term.args))
    return new if term == old else term


def at_witnesses(fact: Term, points: Sequence[Term]) -> Iterator[Term]:
    """An infimum that a fact holds is at most its value at each point that the text tries."""
    for part in conjuncts(fact):
        for term, binders in occurrences(part) if getattr(part, "name", "") in ("le", "lt", "eq", "ge", "gt") else ():
            if isinstance(term, Bind) and term.name in ("inf", "sup") and not binders and term.lo is None:
                for point in (each for each in points if each.shape == term.var.shape and term.var.type.kind == "real"):
                    inside, value = (substitute(each, {term.var: point}) for each in (term.condition, term.body))
                    bound = op("le" if term.name == "inf" else "ge", term, value)
                    yield bound if inside == TRUE else op("or", op("not", inside), bound)
