"""The sign and domain conditions that authors leave unsaid, and that a step may be proved under."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

from derive.papers.math.atoms import letter_of
from derive.papers.math.names import (
    OPAQUE,
    about,
    family_of,
    form_of,
    root_of,
    unwrapped,
)
from derive.papers.math.ranges import in_range, shifted
from derive.papers.math.values import DIMENSION
from derive.papers.prose.facts import Doubt
from derive.terms import (
    INT,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Bind,
    Num,
    Op,
    Sym,
    Term,
    children,
    free_symbols,
    is_random,
    op,
    sort_of,
    substitute,
)
from derive.terms.calculus import strictly_between
from derive.terms.conditioning import as_value
from derive.terms.tree import CONDITIONAL, indexed

Binders = tuple[Bind, ...]
# The versions of one step ask the same questions.
_RECENT = 128
# Sizes, rates and tolerances, which authors take to be positive without a word.
_POSITIVE_BY_CUSTOM = set("σεϵδηλγnmdkNTLMKBCDGR")
# Of families and functions with a small letter, only weights, counts and rates have a sign by custom.
_POSITIVE_FAMILIES = set("pqwπnmdkrtℓαδηλγρτ")


def occurrences(term: Term, binders: Binders = (), indices: bool = True) -> Iterator[tuple[Term, Binders]]:
    """Each subterm, with the binders around it."""
    yield term, binders
    if isinstance(term, Bind) and term.name == "derivative":
        yield from occurrences(substitute(term.body, {term.var: term.lo or ZERO}), binders, indices)
    elif isinstance(term, Bind) and term.name == "integral":
        for end in filter(None, (term.lo, term.hi)):
            yield from occurrences(end, binders, indices)
        inside = Bind("all", term.var, None, None, strictly_between(term.var, term.lo, term.hi), TRUE)
        yield from occurrences(term.body, (*binders, inside), indices)
    elif isinstance(term, Bind):
        for end in filter(None, (term.lo, term.hi)):
            yield from occurrences(end, binders, indices)
        yield from occurrences(
            term.condition, (*binders, replace(term, name="all", condition=TRUE, body=TRUE)), indices
        )
        yield from occurrences(term.body, (*binders, term), indices)
    elif indices or not (isinstance(term, Op) and term.name in ("at", "entry")):
        for child in children(term):
            yield from occurrences(child, binders, indices)


def throughout(condition: Term, binders: Binders) -> Term:
    """The condition, for all values of those bound variables that it needs."""
    for binder in reversed(binders):
        if binder.var in free_symbols(condition):
            condition = Bind("all", binder.var, binder.lo, binder.hi, binder.condition, condition)
    return condition


def is_atom(term: Term) -> bool:
    if isinstance(term, Sym):
        return not term.type.shape and term.type.kind != "set" and term != DIMENSION
    return isinstance(term, Op) and term.name == "at" and sort_of(term) == "number"


@lru_cache(maxsize=_RECENT)
def domain_conditions(claim: Term) -> tuple[Term, ...]:
    """What the claim needs in order to be defined."""
    found = [throughout(need, binders) for term, binders in occurrences(claim) for need in _needs(term)]
    return tuple(dict.fromkeys(need for need in reversed(found) if free_symbols(need)))


def _divisor(term: Term) -> Term | None:
    match term:
        case Op("div", (_, bottom)):
            return bottom
        case Op("pow", (base, Op("neg", (Num(value),)))) if value.denominator == 1:
            return base
    return None


def _needs(term: Term) -> Iterator[Term]:
    match term:
        case Op("div", (_, bottom)) | Op("log", (bottom,)):
            yield op("gt", bottom, ZERO)
        case Op("sqrt", (Bind("sum", body=Op("pow", (_, Num(value)))),)) if value == 2:
            return
        case Op("inv", (matrix,)):
            yield op("ne", op("det", matrix), ZERO)
        case Op("sqrt" | "factorial", (inside,)):
            yield op("ge", inside, ZERO)
        case Op("pow", (Op("abs" | "norm"), exponent)) if free_symbols(exponent):
            # Nobody means to rule out that a distance is 0.
            yield op("gt", exponent, ZERO)
        case Op("pow", (base, exponent)) if not (isinstance(exponent, Num) and exponent.value.denominator == 1):
            yield op("ge" if _is_positive_numeral(exponent) else "gt", base, ZERO)
        case Op("comb", (top, bottom)):
            yield op("and", op("le", ZERO, bottom), op("le", bottom, top))
        case Bind("max" | "min", lo=lo, hi=hi, condition=test) if lo and hi and test == TRUE:
            yield op("ge", shifted(hi, -1), lo)
        case Bind("max" | "min" | "sup" | "inf" | "integral" | "series"):
            # A hypothesis is met only where it is defined.
            yield op("eq", term, term)


def allowed(offered: Iterable[Term], signed: Collection[str], claim: Term) -> Iterator[Term]:
    """No sign is guessed for a symbol that the text lets be negative. A divisor that holds one is only not zero."""
    divisors = {_divisor(term) for term, _ in occurrences(claim)}
    for condition in offered:
        subject = _subject_of_sign(condition)
        if subject is not None and _is_centred(subject):
            continue
        if subject is None or not any(root_of(symbol) in signed for symbol in free_symbols(subject)):
            yield from (each for each in (condition, milder(condition, claim)) if each != TRUE)
        elif subject in divisors and isinstance(condition, Op):
            yield op("ne", subject, ZERO)
        elif not is_atom(subject):
            yield condition


def despite(condition: Term, doubts: Collection[Doubt], claim: Term) -> Term:
    """Of a sign that something nearby speaks against, only what the claim needs in order to be defined."""
    if (subject := _subject_of_sign(condition)) is None or not is_atom(subject):
        return condition
    name, needed = root_of(_symbol(subject)), _needed(condition, claim)
    if Doubt("negative", name) in doubts:
        return needed
    return weakened(condition) if Doubt("zero", name) in doubts and needed == TRUE else condition


def _is_centred(term: Term) -> bool:
    """`X - μ` and `X - E(X)` take both signs."""
    match term:
        case Op("add", (first, Op("neg", (second,)))) if is_random(first):
            return getattr(second, "name", "") == "E" or (is_atom(second) and letter_of(_symbol(second).name) in "μmθ")
    return False


def _subject_of_sign(condition: Term) -> Term | None:
    match condition:
        case Bind("all", body=body):
            return _subject_of_sign(body)
        case Op("gt" | "ge", (subject, zero)) if zero == ZERO:
            return subject
    return None


def is_guess(condition: Term, claim: Term) -> bool:
    """Whether neither the claim's definedness nor custom calls for the condition."""
    subject = _subject_of_sign(condition)
    if subject is None:
        return not (isinstance(condition, Op) and condition.name == "ne") and condition not in domain_conditions(claim)
    is_applied = is_atom(subject) and about(_symbol(subject)).arguments > 0
    if is_atom(subject) and not is_applied and letter_of(root_of(_symbol(subject))) in _POSITIVE_BY_CUSTOM:
        return False
    needy = (term for term, _ in occurrences(claim) if isinstance(term, Op) and _divisor(term) is None)
    return all(_subject_of_sign(need) != subject for term in needy for need in _needs(term))


def milder(condition: Term, claim: Term) -> Term:
    """What is left of a sign or a meaning that is only guessed: that a divisor is not zero, or nothing."""
    subject = _subject_of_sign(condition)
    return (
        condition
        if subject is not None and all(map(_is_customary, free_symbols(subject)))
        else _needed(condition, claim)
    )


@lru_cache(maxsize=_RECENT)
def _needed(condition: Term, claim: Term) -> Term:
    if isinstance(condition, Bind) and condition.name == "all":
        return TRUE if (body := _needed(condition.body, claim)) == TRUE else replace(condition, body=body)
    if isinstance(condition, Op) and condition.name in ("eq", "lt") and len(set(condition.args)) == 2:
        return TRUE
    if (subject := _subject_of_sign(condition)) is None:
        return condition
    needy = [term for term, _ in occurrences(claim) if subject in map(_subject_of_sign, _needs(term))]
    if any(_divisor(term) is None for term in needy):
        return condition
    return op("ne", subject, ZERO) if needy else TRUE


def is_sign(condition: Term) -> bool:
    return _subject_of_sign(condition) is not None


def is_sign_of_a_rate(condition: Term) -> bool:
    subject = _subject_of_sign(condition)
    return isinstance(subject, Sym) and (_is_customary(subject) or subject.name in ("α", "β"))


def _is_customary(symbol: Sym) -> bool:
    return not symbol.shape and not symbol.type.random and letter_of(symbol.name) in _POSITIVE_BY_CUSTOM


def settled_events(claim: Term) -> Iterator[Term]:
    """For each event whose probability the claim takes, that it always holds, and that it never does."""
    for term, binders in occurrences(claim):
        if isinstance(term, Op) and term.name in ("P", "P_given"):
            yield throughout(term.args[0], binders)
            yield throughout(op("not", term.args[0]), binders)


def weakened(condition: Term) -> Term:
    """`x >= 0` for `x > 0`."""
    if isinstance(condition, Bind):
        return replace(condition, body=weakened(condition.body))
    return op("ge", *condition.args) if isinstance(condition, Op) and condition.name == "gt" else condition


def _is_positive_numeral(term: Term) -> bool:
    if isinstance(term, Op) and term.name == "div":
        return all(map(_is_positive_numeral, term.args))
    return isinstance(term, Num) and term.value > 0


def sign_conditions(claim: Term) -> list[Term]:
    """Positive values for the claim's symbols, but for those whose sign the claim leaves open, or is about."""
    sides = claim.args if isinstance(claim, Op) and claim.name in RELATIONS else ()
    if any(map(is_atom, sides)) and not all(map(free_symbols, sides)):
        return []
    found = list(occurrences(claim, indices=False))
    if ZERO in sides and any(
        isinstance(side, Op) and side.name == "mul" and all(map(is_atom, side.args)) for side in sides
    ):
        return []
    signed = {_symbol(inner) for term, _ in found if _hides_sign(term) for inner in _terms(children(term)[0])}
    signed |= {_symbol(inner) for term, _ in found if _is_deviation(term) for inner in _terms(term)}
    if sides and getattr(claim, "name", "") in ("le", "lt", "ge", "gt"):
        # What is bounded by a difference may be negative, and its sign would pass to that difference.
        low, high = sides if getattr(claim, "name", "") in ("le", "lt") else sides[::-1]
        terms = children(high) if getattr(high, "name", "") == "add" else (high,)
        if (
            is_atom(low)
            and _symbol(low) not in free_symbols(high)
            and any(getattr(t, "name", "") == "neg" for t in terms)
        ):
            signed.add(_symbol(low))
    if ZERO in sides:  # To guess the sign of each term would be to guess the step.
        totals = (side for side in sides if isinstance(side, Op) and side.name == "add")
        plain = (total for total in totals if not any(getattr(term, "name", "") == "neg" for term in total.args))
        signed |= {_symbol(term) for total in plain for term in _terms(total)}
    # The sign of a random variable matters in a tail bound. Elsewhere it may well contradict a given mean.
    if not (
        isinstance(claim, Op) and claim.name != "eq" and any(isinstance(t, Op) and t.name == "P" for t, _ in found)
    ):
        signed |= {
            _symbol(term)
            for term, _ in found
            if is_atom(term) and _symbol(term).type.random and _symbol(term).name[0].isupper()
        }
    return list(
        dict.fromkeys(
            throughout(op("ge" if _may_vanish(term, binders) else "gt", term, ZERO), binders)
            for term, binders in found
            if is_atom(term) and _may_be_signed(_symbol(term), binders) and _symbol(term) not in signed
        )
    )


def _may_vanish(atom: Term, binders: Binders) -> bool:
    """A random variable may, and so may one of many weights."""
    symbol = _symbol(atom)
    letter = letter_of(symbol.name.strip("‹›"))
    is_one_of_many = any(binder.var in free_symbols(atom) for binder in binders) and letter in "pqwrℓπPD"
    return is_one_of_many or (symbol.type.random and symbol.name[0].isupper())


def _hides_sign(term: Term) -> bool:
    return isinstance(term, Op) and (term.name == "abs" or (term.name == "max" and ZERO in term.args))


def _is_deviation(term: Term) -> bool:
    """`R̂[j] - R[j]`, where the signs of the two say nothing."""
    match term:
        case Op("add", (first, Op("neg", (second,)))) if is_atom(first) and is_atom(second):
            names = [root_of(_symbol(each)) for each in (first, second)]
            return names[0] != names[1] and letter_of(names[0]) == letter_of(names[1])
    return False


def _terms(term: Term) -> Iterator[Term]:
    """The atoms that are terms of a sum."""
    if isinstance(term, Op) and term.name in ("add", "neg"):
        for part in term.args:
            yield from _terms(part)
    elif is_atom(term):
        yield term


def _may_be_signed(symbol: Sym, binders: Binders) -> bool:
    unsigned = form_of(symbol) not in ("plain", "size") or symbol.name[0] in "ℱ𝒢ℋ"
    letter = letter_of(symbol.name)
    unsigned |= letter.islower() and letter not in _POSITIVE_FAMILIES if symbol.shape else letter in "xyz"
    unsigned |= letter.islower() and about(symbol).is_drawn  # It is a point, as x is.
    return not unsigned and all(binder.var != symbol for binder in binders)


def _symbol(atom: Term) -> Sym:
    return atom if isinstance(atom, Sym) else children(atom)[0]  # type: ignore[return-value]


def index_conditions(claim: Term, facts: Iterable[Term]) -> dict[Term, Term]:
    """For a free index such as `j` or `ĵ`, that it lies in the range which `j` runs over nearby."""
    terms = [claim, *facts]
    ranges: dict[str, Bind] = {}
    for term, binders in (found for each in terms for found in occurrences(each)):
        if isinstance(term, Bind) and term.hi and term.var.type == INT and not binders and term.name != "array":
            ranges.setdefault(term.var.name, replace(term, name="all", condition=TRUE, body=TRUE))
    indices = [
        index
        for term, binders in occurrences(claim)
        if isinstance(term, Op) and term.name in ("at", "entry")
        for index in term.args[1:]
        if is_atom(index) and not any(binder.var in free_symbols(index) for binder in binders)
    ]
    return {
        index: in_range(replace(span, hi=None) if index in free_symbols(span) else span, index)
        for index in indices
        if (span := ranges.get(letter_of(root_of(_symbol(index)))))
    }


def member_conditions(claim: Term) -> list[Term]:
    """For a point such as `ĥ`, that it lies in the class which `h` runs over."""
    found = list(occurrences(claim))
    classes = {
        letter_of(term.var.name): term.condition.args[0]
        for term, _ in found
        if isinstance(term, Bind) and isinstance(term.condition, Op) and term.condition.name == "at"
    }
    return [
        indexed(classes[letter], term)
        for term, binders in found
        if isinstance(term, Sym)
        and (is_atom(term) or term.shape == (DIMENSION,))
        and all(binder.var != term for binder in binders)
        if (letter := letter_of(term.name)) in classes
    ]


def independence_conditions(claim: Term) -> list[Term]:
    """That the random terms of a sum or a product, or the two random variables of the claim, are independent."""
    found: list[Term] = []
    for term, binders in occurrences(claim):
        if isinstance(term, Bind) and term.name in ("sum", "prod") and not binders and term.condition == TRUE:
            atoms = (part for part, _ in occurrences(term.body, indices=False) if is_atom(part) and is_random(part))
            if members := list(dict.fromkeys(atom for atom in atoms if term.var in free_symbols(atom))):
                found.append(replace(term, name="independent", body=as_value(*members)))
    variables = [symbol for symbol in free_symbols(claim) if symbol.type.random]
    if len(variables) == 2 and all(map(is_atom, variables)):
        found.append(op("independent", *variables))
    return list(dict.fromkeys(found))[:1]


def growing_information(terms: Iterable[Term]) -> list[Term]:
    """That each σ-algebra `ℱ_s` that is conditioned on tells no more than a later one."""
    found = [
        (known, binders)
        for whole in terms
        for term, binders in occurrences(whole)
        if isinstance(term, Op) and term.name in (*CONDITIONAL, "determined")
        for known in term.args[1:]
        if len(children(known)) == 2 and (told := family_of(known)) and not told.arguments
        if told.role == "the past" or told.root in ("ℱ", "𝒢", "ℋ")
    ]
    return [
        throughout(
            op("or", op("gt", children(early)[1], children(late)[1]), op("determined", early, late)), (*outer, *inner)
        )
        for (early, outer), (late, inner) in permutations(list(dict.fromkeys(found))[:4], 2)
        if children(early)[0] == children(late)[0] and early != late
    ]


def held_fixed(claim: Term) -> list[Term]:
    """What stands outside a mean over `x ∼ P` as well as inside it does not vary with `x`."""
    found = []
    for mean, binders in occurrences(claim):
        if not (
            isinstance(mean, Op) and mean.name == "E_given" and re.match(f"{OPAQUE}all but [a-z].*∼", str(mean.args[1]))
        ):
            continue
        inside = [term for term, _ in occurrences(mean.args[0], indices=False)]
        for atom in dict.fromkeys(filter(is_atom, inside)):
            is_plain = not any(about(symbol).is_drawn or "\u0302" in symbol.name for symbol in free_symbols(atom))
            if is_plain and atom in _outside_means(claim):
                found.append(throughout(op("determined", atom, *mean.args[1:]), binders))
    return found


def _outside_means(term: Term) -> list[Term]:
    if is_atom(term) or getattr(term, "name", "") in (*CONDITIONAL, "E", "P", "Var"):
        return [term]
    return [each for part in children(term) for each in _outside_means(part)]


def norm_laws(claim: Term) -> list[Term]:
    """For the norms that have no formula: symmetry, the triangle inequality, and the bound by the dual norm."""
    norms = {
        op("abs", term): (str(term.args[0]), unwrapped(term.args[-1]), binders)
        for term, binders in occurrences(claim)
        if isinstance(term, Op) and term.name == "at" and (family := family_of(term)) and family.role == "norm"
    }
    found = []
    for (one, (name, u, outer)), (other, (second, v, inner)) in permutations(list(norms.items())[:4], 2):
        if name == second:
            found.append((op("or", op("not", op("equal", u, op("neg", v))), op("eq", one, other)), (*outer, *inner)))
        elif re.sub(r",?\*»", "»", name) == second:
            found.append((op("le", op("abs", op("inner", u, v)), op("mul", one, other)), (*outer, *inner)))
        for third, (last, w, _) in norms.items() if name == second and len(norms) == 3 and not outer + inner else ():
            for total in (op("add", u, v), op("add", u, op("neg", v))) if last == name and w not in (u, v) else ():
                found.append((op("or", op("not", op("equal", w, total)), op("le", third, op("add", one, other))), ()))
    return [throughout(law, binders) for law, binders in found]


def known_ranges(claim: Term) -> list[Term]:
    """That a size is not negative, and that a probability or an indicator which is opaque is what it is."""
    found = []
    for term, binders in occurrences(claim):
        name = _symbol(term).name if is_atom(term) else ""
        if name and form_of(_symbol(term)) == "size":
            found.append(throughout(op("ge", term, ZERO), binders))
        elif name.replace(" ", "").startswith(tuple(OPAQUE + head for head in ("ℙ", "Pr", "𝟙", "𝕀"))):
            found.append(throughout(op("and", op("le", ZERO, term), op("le", term, ONE)), binders))
    return list(dict.fromkeys(found))
