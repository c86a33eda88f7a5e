"""Which symbols of a step are random.

Taking a random symbol for a fixed one would prove false steps, while the reverse only loses proofs. So where a step
holds an expectation or a probability, every symbol is random unless the paper shows it to be fixed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from derive.papers.math.atoms import letter_of
from derive.papers.math.names import (
    AT_OUTCOME,
    DRAWN,
    HOLE,
    form_of,
    holes,
    member,
    opaque_name,
    root_of,
)
from derive.papers.math.notation import font_of
from derive.papers.math.values import DIMENSION
from derive.terms import RELATIONS, Bind, Op, Sym, Term, children, free_symbols, subterms
from derive.terms.tree import CONDITIONAL, OVER_OUTCOMES

_TEST_FUNCTIONS = tuple(f"{letter}({HOLE})" for letter in "ϕφψ")
# With the size of a sample, the rate in an exponent, and the moments of a variable.
_FIXED_BY_CUSTOM = (*_TEST_FUNCTIONS, "n", "λ", *(f"{letter}_{name}" for letter in "μσ" for name in "XYZ"))


def is_mean(term: Term) -> bool:
    return isinstance(term, Op | Bind) and term.name in OVER_OUTCOMES


def has_means(term: Term) -> bool:
    return any(is_mean(part) or is_conditional(part) for part in subterms(term))


def is_conditional(term: Term) -> bool:
    return isinstance(term, Op) and term.name in CONDITIONAL


def outside_means(term: Term) -> set[Sym]:
    if isinstance(term, Sym):
        return {term}
    parts = children(term)[:-2] if isinstance(term, Bind) and is_mean(term) else () if is_mean(term) else children(term)
    found = {symbol for part in parts for symbol in outside_means(part)}
    return found - {term.var} if isinstance(term, Bind) else found


def _averaged(term: Term) -> Iterator[Sym]:
    """What stands alone in an expectation, in a probability's comparison with a numeral, or is independent."""
    for part in subterms(term):
        if is_mean(part) or is_conditional(part):
            for inside in children(part)[-1:] if isinstance(part, Bind) else children(part):
                heads = _heads(inside)
                heads += [
                    index
                    for index in free_symbols(inside)
                    if len(index.name) > 1 and index not in (*heads, DIMENSION) and not _is_of_a_list(index)
                ]
                yield from heads if len({root_of(head) for head in heads}) == 1 else ()


def _is_of_a_list(symbol: Sym) -> bool:
    return form_of(symbol) in ("set", "size", "member")


def _heads(term: Term) -> list[Sym]:
    """The symbols of a term, less those in indices."""
    if isinstance(term, Sym):
        return [term]
    parts = (
        term.args[:1]
        if isinstance(term, Op) and term.name in ("at", "entry")
        else children(term)[-1:]
        if isinstance(term, Bind)
        else children(term)
    )
    return [head for part in parts for head in _heads(part)]


def random_symbols(
    terms: Collection[Term], definitions: Iterable[Term], kind_of: Callable[[str], str | None]
) -> tuple[set[Sym], set[Sym]]:
    """The symbols that may be random, and those of them that surely are."""
    everything = free_symbols(*terms)
    said = {kind: {s for s in everything if kind_of(root_of(s)) == kind} for kind in ("random", "fixed")}
    roots = {root_of(head) for term in terms for head in _averaged(term) if head.name not in _TEST_FUNCTIONS}
    random = said["random"] | {s for s in everything if root_of(s) in roots or s.name.endswith(DRAWN)} - said["fixed"]
    parts = [part for term in terms for part in subterms(term)]
    # To condition on what is fixed would be to take a plain mean.
    given = {head for part in parts if is_conditional(part) for known in children(part)[1:] for head in _heads(known)}
    said["fixed"] -= given
    random |= given & set(everything)
    fixed = {DIMENSION, *(symbol for symbol in everything if form_of(symbol) in ("set", "member"))}
    # The size of a set that is not run through may be what is random, as in `E|S|`.
    listed = free_symbols(*(part.hi for part in parts if isinstance(part, Bind) and part.hi))
    fixed |= {each for each in everything if form_of(each) == "size" and (each in listed or font_of(each.name[1]))}
    always_fixed = set(fixed)
    fixed |= {symbol for symbol in everything if symbol.name in _FIXED_BY_CUSTOM}
    for term in (part for each in terms for part in subterms(each)):
        if isinstance(term, Op) and term.name in (*RELATIONS, "equal") and any(map(is_conditional, subterms(term))):
            fixed |= {symbol for symbol in _outside_all_means(term) if _looks_constant(symbol)}
        elif isinstance(term, Op) and term.name in (*RELATIONS, "equal") and _is_about_means(term):
            fixed |= {symbol for symbol in outside_means(term) if not _looks_random(symbol)}
        elif isinstance(term, Bind) and term.name not in ("all", "integral", "derivative"):
            ends = free_symbols(*filter(None, (term.lo, term.hi)))
            fixed |= {symbol for symbol in ends if not symbol.type.shape and symbol.name.islower()}
    for mean in filter(is_mean, parts):
        # Nobody takes the mean of what is plainly fixed.
        inside = set(free_symbols(mean)).intersection(everything) - said["fixed"]
        if inside <= fixed and not inside & random:
            fixed -= inside - always_fixed
    equations = [
        next(part for part in subterms(each) if isinstance(part, Op) and part.name in ("eq", "equal"))
        for each in definitions
    ]
    for _ in equations:
        for left, right in (equation.args for equation in equations):
            head, inputs = set(_heads(left)[:1]), outside_means(right) & set(everything)
            random |= head if inputs & random else set()
            fixed |= head if inputs <= (fixed | said["fixed"]) - random else set()
    return set(everything) - (fixed - random) - said["fixed"], random - said["fixed"]


def _outside_all_means(term: Term) -> set[Sym]:
    if isinstance(term, Sym):
        return {term}
    parts = children(term)[1:] if is_conditional(term) else () if is_mean(term) else children(term)
    return {symbol for part in parts for symbol in _outside_all_means(part)}


def _looks_constant(symbol: Sym) -> bool:
    """Beside a conditional mean: a lone letter that names no variable, or a step size."""
    name = root_of(symbol)
    is_lone = not symbol.shape and len(name) == 1 and letter_of(name) not in "ADGMNSUVWXYZxyzξεϵ"
    return is_lone or (name in tuple("ηγαλ") and not symbol.type.sizes)


def _is_about_means(relation: Op) -> bool:
    """A side whose every term holds a mean is fixed, and so then is the other."""
    return any(map(_scales_a_mean, relation.args))


def _scales_a_mean(term: Term) -> bool:
    is_sum = isinstance(term, Op) and term.name in ("add", "max", "min")
    return is_mean(term) or (all if is_sum else any)(map(_scales_a_mean, children(term)))


def _looks_random(symbol: Sym) -> bool:
    """A hat or a bar marks an estimate, and the last capitals name random variables."""
    name = root_of(symbol)
    return form_of(symbol) != "opaque" and ("\u0302" in name or "\u0304" in name or letter_of(name) in "UWXYZξ")


def at_one_outcome(term: Term, copies: Mapping[Sym, Sym]) -> Term:
    """Outside means, each random symbol becomes its value at the outcome in hand."""
    match term:
        case Sym():
            return copies.get(term, term)
        case _ if is_mean(term):
            return term
        case Op() if is_conditional(term):
            indices = [
                symbol
                for symbol in free_symbols(term)
                if not symbol.shape and not symbol.type.random and symbol != DIMENSION
            ]
            return member(f"{opaque_name(str(term))}{AT_OUTCOME}({holes(len(indices))})", indices, len(term.shape))
        case Op(name, args):
            return Op(name, tuple(at_one_outcome(arg, copies) for arg in args))
        case Bind():
            lo, hi = (end and at_one_outcome(end, copies) for end in (term.lo, term.hi))
            inner = {symbol: copy for symbol, copy in copies.items() if symbol != term.var}
            condition, body = (at_one_outcome(part, inner) for part in (term.condition, term.body))
            return replace(term, lo=lo, hi=hi, condition=condition, body=body)
    return term
