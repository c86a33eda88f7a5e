"""The minimum of a bound over free parameters. Several are taken one at a time, in the first order that works."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from derive.bounds.answers import Answer, NoAnswer, judged
from derive.bounds.candidates import Search, piecewise
from derive.bounds.integers import among_integers
from derive.bounds.minimum_proof import minimum_claims
from derive.bounds.questions import Claim, Question
from derive.bounds.space import Space, narrowed_to
from derive.kernel.lowering import lower
from derive.proofs import have, use
from derive.proofs.budget import DEFAULT_TIMEOUT, Budget
from derive.refuter import Values, holds
from derive.terms import (
    ZERO,
    InputError,
    Op,
    Sym,
    Term,
    conjunction,
    conjuncts,
    free_symbols,
    is_random,
    op,
    substitute,
)
from derive.terms.reader import Expression, Given
from derive.terms.tree import expect

if TYPE_CHECKING:
    from derive.render.latex import Gist

MAX_NAMES = 4


@dataclass(frozen=True, repr=False)
class Minimum(Answer):
    """`value` is the least value (the greatest, from `maximize`), and it is taken at `at`."""

    places: Mapping[Sym, Term] = field(default_factory=dict)

    @property
    def at(self) -> Any:
        """Over several names, a dict: by SymPy's symbols where those were given, and otherwise by name."""
        if "at" in self.terms:
            return self.sympy("at")
        symbols = {str(symbol): symbol for symbol in self.originals}
        return {symbols.get(x.name, x.name): self.sympy(f"at {x}") for x in self.places}

    @property
    def value(self) -> Any:
        return self.sympy("value")

    @property
    def gist(self) -> Gist:
        from derive.render.latex import Gist

        bound = self.theorem["bound"].written
        is_limited = not set(self.places).isdisjoint(free_symbols(*bound.given.values()))
        there = tuple(op("eq", *place) for place in self.places.items())
        closing = f"which {'meet' if there[1:] else 'meets'} the conditions above" * is_limited
        return Gist(tuple(bound.given.values()), bound.claim, "with equality at", there, ("the inequality",), closing)

    def to_json(self) -> dict[str, Any]:
        line = super().to_json()
        for table in (line, line["latex"]) if "at" not in self.terms else ():
            table["at"] = {x.name: table.pop(f"at {x}") for x in self.places}
        return line


def minimize(
    expression: Expression,
    over: Expression | Sequence[Expression],
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Minimum:
    """The minimum over the values of `over`, a name or a list of them, that meet `given`.

    Raises NoAnswer, with the reason, if there is none.
    """
    return least(Question.read([expression, *_listed(over)], given, let, Budget(timeout)))


def maximize(
    expression: Expression,
    over: Expression | Sequence[Expression],
    given: Given = (),
    let: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Minimum:
    """The same for a maximum, such as a Chernoff exponent."""
    return greatest(Question.read([expression, *_listed(over)], given, let, Budget(timeout)))


def least(question: Question) -> Minimum:
    return _optimum(question, sense=1)


def greatest(question: Question) -> Minimum:
    return _optimum(question, sense=-1)


def highest_point(question: Question, objective: Term, x: Sym) -> tuple[Term, Term]:
    """Where the maximum seems to be, and its value, with no proof."""
    posed, _, _, space = question.posed([x], objective, ())
    return piecewise(Search(posed, space, objective, -1).pieces())


def _listed(over: Expression | Sequence[Expression]) -> Sequence[Expression]:
    return over if isinstance(over, list | tuple) else [over]


def _optimum(question: Question, sense: int) -> Minimum:
    objective, *over = question.terms
    expect("number", objective, "what is optimised")
    names = [question.unknown(name, objective) for name in dict.fromkeys(over)]
    if not 0 < len(names) <= MAX_NAMES:
        raise InputError(f"an optimum is over from 1 to {MAX_NAMES} names, not {len(names)}")
    ranges = [op("and", op("le", ZERO, x), op("lt", x, x.type.below)) for x in names if x.type.below]
    return _Goal(objective, sense).over(question.assuming(*ranges), names)


@dataclass(frozen=True)
class _Goal:
    """`title` is for an optimum that is only a step towards another."""

    objective: Term
    sense: int
    title: str = ""

    def over(self, question: Question, names: Sequence[Sym]) -> Minimum:
        def propose(lessons: Sequence[Values]) -> Minimum:
            posed, domain, narrowed, space = question.posed(names, self.objective, lessons)
            if narrowed:
                raise narrowed_to(narrowed[0])
            one = self.over_an_integer if names[0].type.kind == "int" else self.over_a_real
            found = self.in_some_order(posed, names) if names[1:] else one(posed, space)
            return replace(found, remarks=tuple(f"where {condition}, so that it is defined" for condition in domain))

        return judged(propose)

    def over_a_real(self, question: Question, space: Space) -> Minimum:
        search, x = Search(question, space, self.objective, self.sense), space.unknown
        pieces = search.pieces()
        at, value = piecewise(pieces)
        if is_random(at):
            raise NoAnswer(f"the best {x} would be {at}, but {x} is not random. Should a mean be taken?")
        claims = minimum_claims(question, space, self.bound(value), at, search.f, pieces)
        return self.answer(question, {x: at}, value, claims)

    def over_an_integer(self, question: Question, space: Space) -> Minimum:
        at, value, steps = among_integers(question, space, self.objective, self.sense)
        places = {space.unknown: at}
        claims = {
            "bound": Claim(self.bound(value), proofs=[steps, []]),
            "attained": Claim(self.attained(question, places, value)),
        }
        return self.answer(question, places, value, claims)

    def in_some_order(self, question: Question, names: Sequence[Sym]) -> Minimum:
        """An optimum over an integer has no slope, so integers are left to the end where they can be."""
        guesses, refusals = [], []
        for first in sorted(names, key=lambda x: (x.type.kind == "int", -names.index(x))):
            try:
                guesses.append(self.nested(question, first, names))
            except NoAnswer as refusal:
                refusals.append(refusal)
                continue
            if guesses[-1].verdict == "proved":
                return guesses[-1]
        if guesses:
            return guesses[0]
        raise NoAnswer(f"no optimum was found by taking {', '.join(map(str, names))} one at a time. {refusals[0]}")

    def nested(self, question: Question, y: Sym, names: Sequence[Sym]) -> Minimum:
        """First over y, and then over the other names, wherever the best y is allowed."""
        others = [x for x in names if x != y]
        inner = self.step(question, self.objective, [y])
        best, rest = inner.places, inner.terms["value"]
        if _has_cases(rest) and not _has_cases(best[y]):
            rest = substitute(self.objective, best)
        facts = [part for term in question.given.values() for part in conjuncts(term)]
        without = replace(question, given={}, symbols=tuple(symbol for symbol in question.symbols if symbol != y))
        without = without.assuming(*(fact for fact in facts if y not in free_symbols(fact)))
        allowed = [substitute(fact, best) for fact in facts if y in free_symbols(fact)]
        outer = self.step(without.assuming(*(fact for fact in allowed if not without.implies(fact))), rest, others)
        space = Space(question.statement(), None, question.samples())
        raw, value = _decided(substitute(best[y], outer.places)), outer.terms["value"]
        found = {**outer.places, y: raw if _has_cases(raw) else space.lower(space.lift(raw, whole_sums=False))}
        places = {x: found[x] for x in names}
        reached = inner.theorem["attained"]
        below = [use(reached), use(inner.theorem["bound"]), use(outer.theorem["bound"])]
        there = [use(reached), use(outer.theorem["attained"]), have(op("eq", raw, found[y]))]
        there.append(use(reached, {x.name: at for x, at in places.items() if x in reached.statement.symbols}))
        claims = {
            "bound": Claim(self.bound(value), proofs=[below, []]),
            "attained": Claim(self.attained(question, places, value), proofs=[[], there]),
        }
        return self.answer(question, places, value, claims)

    def step(self, question: Question, objective: Term, names: Sequence[Sym]) -> Minimum:
        listed = " and ".join(map(str, names))
        try:
            return _Goal(objective, self.sense, f"the {self.extreme} over {listed}").over(question, names)
        except NoAnswer as refusal:
            raise NoAnswer(f"Over {listed}, for {objective}: {refusal}") from None

    @property
    def extreme(self) -> str:
        return "minimum" if self.sense > 0 else "maximum"

    def bound(self, value: Term) -> Op:
        return op("ge" if self.sense > 0 else "le", self.objective, value)

    def attained(self, question: Question, places: Mapping[Sym, Term], value: Term) -> Term:
        limits = [term for term in question.given.values() if not set(places).isdisjoint(free_symbols(term))]
        whole = [op("eq", op("floor", x), x) for x in places if x.type.kind == "int" and not _is_whole(places[x])]
        return substitute(conjunction(*whole, *limits, op("eq", self.objective, value)), places)

    def answer(
        self, question: Question, places: Mapping[Sym, Term], value: Term, claims: Mapping[str, Claim]
    ) -> Minimum:
        theorem, result = question.established(self.extreme, claims, self.title)
        at = {f"at {x}" if len(places) > 1 else "at": term for x, term in places.items()}
        return Minimum({**at, "value": value}, theorem, result, question.originals, (), places)


def _has_cases(term: Term) -> bool:
    return "if" in term.operators


def _decided(term: Term) -> Term:
    """Without the cases that numbers alone decide."""
    match term:
        case Op("if", (test, then, otherwise)) if not free_symbols(test):
            if (verdict := holds(test, Values({}))) is not None:
                return _decided(then if verdict else otherwise)
    return term


def _is_whole(term: Term) -> bool:
    """Whether the kernel sees at once that it is an integer."""
    return bool(lower(term).value.integer)
