"""What custom lets some letters mean. A step may be proved on the condition that they mean it here."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from unicodedata import normalize

from derive.papers.check.conditions import is_atom, occurrences, throughout
from derive.papers.math.names import (
    root_of,
)
from derive.papers.math.ranges import shifted
from derive.terms import ONE, TRUE, ZERO, Bind, Op, Sym, Term, children, free_symbols, num, op

_SHARES = set("αβγδεϵηθλμρτpq")


def customary(claim: Term, described: Collection[str], large: Collection[str]) -> list[Term]:
    """`described` are the symbols that an equation among the facts speaks of. The `large` ones may exceed 1."""
    found = (*_averages(claim), *_laws(claim), *(_moments(claim) if getattr(claim, "name", "") == "eq" else ()))
    meanings = [each for symbol, each in found if root_of(symbol) not in described]
    return list(dict.fromkeys([*_shares(claim, _SHARES - set(large)), *meanings]))


def _shares(claim: Term, letters: Collection[str]) -> Iterator[Term]:
    """A factor `1 - γ` is what is left of a whole."""
    for term, binders in occurrences(claim, indices=False):
        for factor in term.args if isinstance(term, Op) and term.name in ("mul", "div", "pow") else ():
            match factor:
                case Op("add", (one, Op("neg", (share,)))) if one == ONE and is_atom(share):
                    symbol = free_symbols(share)[0]
                    if root_of(symbol) in letters and all(binder.var != symbol for binder in binders):
                        yield throughout(op("lt", share, ONE), binders)


def _averages(claim: Term) -> Iterator[tuple[Sym, Term]]:
    """`x̄` is the average of the `x[i]` that are summed."""
    found = list(occurrences(claim, indices=False))
    atoms = (term for term, _ in found if is_atom(term) and set(free_symbols(term)) <= set(free_symbols(claim)))
    free = {normalize("NFD", root_of(free_symbols(atom)[0])): atom for atom in atoms}
    for total, outer in found:
        if not isinstance(total, Bind) or total.name != "sum" or outer or total.condition != TRUE or not total.hi:
            continue
        for member in (each for each, _ in occurrences(total.body, indices=False) if is_atom(each)):
            mean = free.get(normalize("NFD", root_of(free_symbols(member)[0])) + "\u0304")
            if mean and total.var in free_symbols(member) and total.lo in (ZERO, ONE):
                count = shifted(total.hi, -1) if total.lo == ONE else total.hi
                yield free_symbols(mean)[0], op("eq", op("mul", count, mean), replace(total, body=member))


def _moments(claim: Term) -> Iterator[tuple[Sym, Term]]:
    """`μ_X` is the mean of `X`, and `σ_X` its standard deviation. So are `μ` and `σ` beside one random variable."""
    symbols = free_symbols(claim)
    variables = {each.name: each for each in symbols if each.type.random and is_atom(each) and each.name.isupper()}
    for symbol in (each for each in symbols if is_atom(each) and not each.type.random):
        letter, _, label = symbol.name.partition("_")
        names = [label] if label else [each.name for each in symbols if each.type.random]
        if letter in ("μ", "σ") and len(names) == 1 and (variable := variables.get(names[0])):
            moments = (symbol, op("E", variable)) if letter == "μ" else (op("pow", symbol, num(2)), op("Var", variable))
            yield symbol, op("eq", *moments)


def _laws(claim: Term) -> Iterator[tuple[Sym, Term]]:
    """A factor `p(x)` in a sum over `x` adds up to 1."""
    for total, binders in occurrences(claim):
        if isinstance(total, Bind) and total.name in ("sum", "integral") and total.condition == TRUE:
            factors = [each for each in _factors(total.body) if total.var in free_symbols(each)]
            weights = [each for each in factors if is_atom(each) and root_of(free_symbols(each)[0]) in ("p", "q", "π")]
            measures = [each for each in factors if str(each).startswith("abs(«measure")]
            is_the_step = total in children(claim) and len(_factors(total.body)) == 1 + len(measures)
            for weight in weights[: not is_the_step]:
                body = op("mul", weight, *measures) if measures else weight
                yield free_symbols(weight)[0], throughout(op("eq", replace(total, body=body), ONE), binders)


def _factors(term: Term) -> list[Term]:
    return (
        [each for part in children(term) for each in _factors(part)] if getattr(term, "name", "") == "mul" else [term]
    )
