"""Taking a formula at a value, and for all values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derive.terms.errors import InputError
from derive.terms.tree import CONDITIONAL, INT, ONE, OVER_OUTCOMES, REAL, TRUE, ZERO, Bind, Op, Sym, Term, op, sort_of
from derive.terms.variables import free_symbols, fresh_name, is_random, substitute, subterms


def value_at(body: Term, arguments: Mapping[Sym, Term]) -> Term:
    """The body at these arguments.

    With R[j] = E(L[j]), R[jhat] is not E(L[jhat]): the mean is taken first. So a random index stays outside, as the
    only member of a range.
    """
    held = {slot: value for slot, value in arguments.items() if is_random(value) and _is_averaged(slot, body)}
    taken = {symbol.name for symbol in free_symbols(body, *arguments.values())}
    indices = {}
    for slot, value in held.items():
        if slot.type != INT:
            raise InputError(
                f"a function that has its argument inside E, Var or P cannot be taken at the random {value}"
            )
        indices[slot] = Sym(fresh_name("k", taken), INT)
        taken.add(indices[slot].name)
    result = substitute(body, {**arguments, **indices})
    for slot, value in held.items():
        word = "all" if sort_of(result) == "condition" else "sum"
        result = Bind(word, indices[slot], value, op("add", value, ONE), TRUE, result)
    return result


def quantified(word: str, var: Sym, condition: Term, body: Term) -> Bind:
    """The binder "all" or "any", over the values that the variable's type allows."""
    plain = var if var.shape else Sym(var.name, INT if var.type.kind == "int" else REAL)
    condition, body = (substitute(part, {var: plain}) for part in (condition, body))
    return Bind(word, plain, var.type.below and ZERO, var.type.below, condition, body)


def for_all(variables: Sequence[Sym], condition: Term, claim: Term) -> Term:
    """For all values of the variables, if there are any, the condition implies the claim."""
    if not variables:
        return claim if condition == TRUE else op("or", op("not", condition), claim)
    for var in reversed(variables):
        claim, condition = quantified("all", var, condition, claim), TRUE
    return claim


def _is_averaged(slot: Sym, body: Term) -> bool:
    words = {*OVER_OUTCOMES, *CONDITIONAL, "converges_in_probability"}
    return any(
        isinstance(part, Op | Bind) and part.name in words and slot in free_symbols(part) for part in subterms(body)
    )
