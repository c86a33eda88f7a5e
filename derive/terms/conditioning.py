"""Samples as values, and the conditions that are meant almost surely."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from derive.terms.errors import InputError
from derive.terms.shapes import PROPERTIES
from derive.terms.statement import Statement
from derive.terms.tree import (
    CONDITIONAL,
    OVER_OUTCOMES,
    SAMPLES,
    TRUE,
    ZERO,
    Bind,
    Op,
    Sym,
    Term,
    Type,
    op,
    sort_of,
    type_of_function,
)
from derive.terms.variables import Replacement, children, is_random, substitute, subterms

# Among the values for a theorem's names, this one says what the theorem is taken given.
GIVEN = Sym("given", Type(random=True))
_CONDITIONED = {plain: name for name, plain in CONDITIONAL.items()}


def at_values(term: Term, values: Mapping[Sym, Replacement]) -> Term:
    """A part of a theorem at these values."""
    return substitute(_given(term) if GIVEN in values else term, values)


def holds_fixed(theorem: Statement, values: Mapping[Sym, Replacement]) -> bool:
    """Whether a theorem on random variables has a random value for a fixed name, and is not taken given anything."""
    fixed = {name: value for name, value in values.items() if not name.type.random and not name.type.dimension}
    members = (value(*[ZERO] * len(name.type.shape)) if callable(value) else value for name, value in fixed.items())
    return GIVEN not in values and any(name.type.random for name in theorem.symbols) and any(map(is_random, members))


def _given(term: Term) -> Term:
    match term:
        case Op(name, args) if name in _CONDITIONED:
            return op(_CONDITIONED[name], *map(_given, args), GIVEN)
        case Op(name) | Bind(name) if name in OVER_OUTCOMES or name in CONDITIONAL:
            raise InputError(f"only a theorem on E, Var and P can be taken given something, and this one has {term}")
        case Op(name, args):
            return Op(name, tuple(map(_given, args)))
        case Bind():
            return replace(term, condition=_given(term.condition), body=_given(term.body))
    return term


def as_value(*parts: Term) -> Term:
    """The parts taken together, as one number that codes them."""
    if len(parts) > 1:
        return op("tuple", *map(as_value, parts))
    return parts[0] if sort_of(parts[0]) == "number" else op("sample", *parts)


def is_given_an_event(term: Op) -> bool:
    return sort_of(term.args[1]) == "condition"


def is_almost_sure(term: Term) -> bool:
    """Whether the term holds a conditional mean, given variables, outside every mean and probability."""
    if term.operators.isdisjoint(CONDITIONAL) or not isinstance(term, Op | Bind) or term.name in OVER_OUTCOMES:
        return False
    if term.name in CONDITIONAL:
        return is_random(term)
    return any(map(is_almost_sure, children(term))) and is_random(term)


def check_samples(term: Term, allowed: bool = False) -> None:
    """A sample is no number to compute with, and what it shows must not be in doubt."""
    match term:
        case Op("redrawn"):
            raise InputError("redrawn is a word of the axioms, and not of the claim language")
        case Op(name) if name in SAMPLES and not allowed:
            raise InputError(f"{term} is several values, and cannot stand for a number")
        case Op("identical", (first, second)) if not _alike(first, second):
            raise InputError(f"identical takes two of one shape, and {first} and {second} are not")
        case Bind("generator") if term.condition != TRUE and any(map(is_random, children(term)[:-1])):
            raise InputError(f"in {term}, a generator with an `if` must have nothing random in it or in its range")
    if isinstance(term, Op) and term.name in ("identical", "at") and any(map(_is_filtered, term.args)):
        raise InputError(f"in {term}, the places of the values matter, so a generator takes no `if`")
    for position, child in enumerate(children(term)):
        check_samples(child, _takes_a_sample(term, position))


def _takes_a_sample(term: Term, position: int) -> bool:
    match term:
        case Op("at", (Sym(type=declared), *_)):
            return declared.kind != "set" and declared.shape[position - 1] == "reals"
        case Op(name):
            return name in (*SAMPLES, "identical", "independent", "determined") or (
                name in CONDITIONAL and position > 0
            )
    return isinstance(term, Bind) and term.name in ("generator", "independent") and position == len(children(term)) - 1


def _members(term: Term) -> list[Term] | None:
    """What a sample holds, with one member standing for all of a generator's or a family's. None for a number."""
    match term:
        case Op("tuple", parts):
            return list(parts)
        case Op("sample", (Bind(body=body),)):
            return [body]
        case Op("sample", (Sym(name, declared),)):
            rest = Type(shape=declared.shape[1:])
            return [as_value(Sym(name, rest))]
    return None


def _alike(first: Term, second: Term) -> bool:
    ours, theirs = _members(first), _members(second)
    if ours is None or theirs is None:
        return ours is theirs
    if len(ours) == 1 or len(theirs) == 1:
        return all(_alike(mine, other) for mine in ours for other in theirs)
    return len(ours) == len(theirs) and all(map(_alike, ours, theirs))


def _is_filtered(term: Term) -> bool:
    match term:
        case Op("sample", (Bind(condition=condition),)) if condition != TRUE:
            return True
    return any(map(_is_filtered, _members(term) or ()))


def check_almost_sure_claim(claim: Term) -> None:
    """Over the reals, "for each, almost surely" is less than "almost surely, for all"."""
    if not is_almost_sure(claim):
        return
    if part := random_quantifier(claim):
        raise InputError(
            f"the claim is meant almost surely, and in {part} the exceptions could vary with {part.var} or not. "
            f"If they may, leave {part.var} free. If not, write P({part}) == 1"
        )
    for word in filter(_needs_every_point, subterms(claim)):
        if _stands_outside_means(word, claim):
            raise InputError(
                f"the claim is meant almost surely, and {word} speaks of all points at once. Write P({word}) == 1"
            )


def random_quantifier(term: Term) -> Bind | None:
    """An `all` or an `any` over reals or vectors that is random, and stands outside every mean."""
    binders = (part for part in subterms(term) if isinstance(part, Bind) and part.name in ("all", "any"))
    over_reals = (part for part in binders if part.var.type.kind == "real" and is_random(part))
    return next((part for part in over_reals if _stands_outside_means(part, term)), None)


def _needs_every_point(term: Term) -> bool:
    """Countably many points decide `psd`, and each property of a fixed function or set but `gradient`."""
    match term:
        case Op("pd" | "gradient"):
            return is_random(term)
        case Op(name, args) if name in PROPERTIES:
            return any(declared.random for declared in filter(None, map(type_of_function, args)))
    return False


def _stands_outside_means(part: Term, term: Term) -> bool:
    if not isinstance(term, Op | Bind) or term.name in OVER_OUTCOMES or term.name in CONDITIONAL:
        return False
    return term is part or any(_stands_outside_means(part, child) for child in children(term))
