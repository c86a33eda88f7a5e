"""Looks for what would help a step that was left unknown. A guess is offered only once it has been checked."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from threading import RLock
from time import thread_time

from derive.kernel.formulas import COMPARISONS
from derive.kernel.nodes import Node
from derive.proofs.budget import Budget, OutOfTime, searching
from derive.proofs.fitting import call, guesses, likeness, pieces
from derive.proofs.hints import Hint
from derive.proofs.memory import StepMemory
from derive.proofs.narrowing import centring, domain, finiteness, not_strict, splits, unsaid
from derive.proofs.steps import Define, as_instance
from derive.proofs.trials import GLANCE, TRY, Trials
from derive.prover import Scope
from derive.prover.shelf import statements
from derive.terms import (
    Bind,
    InputError,
    Op,
    Statement,
    Sym,
    Term,
    children,
    conjunction,
    conjuncts,
    free_symbols,
    op,
    parse,
    sort_of,
    subterms,
)
from derive.terms.variables import Replacement

SHARE_OF_TIMEOUT = 0.5
# The prover's work after which no new guess is tried: in all, and in narrowing the claim.
MAX_WORK, NARROWING_WORK = 450_000, 80_000
MAX_CONDITIONS, MAX_THEOREMS, MAX_WAYPOINTS = 3, 5, 12
LIBRARY_THEOREMS, LIBRARY_CONDITIONS = 12, 8  # When a theorem is all that is sought.
ALIKE, NEAREST = 0.45, 2  # How like the claim a theorem must look, and how many get more than a glance.
FEW_FACTS = (1, 3)
MAX_GROWTH = 2  # A new step may be so many times as long as the one that it helps.
_LINKS = {"le": ("le", "le"), "ge": ("ge", "ge"), "eq": ("eq", "eq"), "lt": ("le", "lt"), "gt": ("ge", "gt")}
_ONE_AT_A_TIME = RLock()  # The steps of a proof share the prover's session.


class Advice:
    """Put off until it is needed, as it takes seconds. Its answer is kept. `spoken` are terms in the author's words."""

    def __init__(
        self,
        scope: Scope,
        claim: Term,
        budget: Budget,
        memory: StepMemory | None = None,
        definitions: Mapping[Sym, Replacement] | None = None,
        spoken: Sequence[Term] = (),
        takes_reasons: bool = False,
    ) -> None:
        self._takes_reasons = takes_reasons
        self._trials: Trials | None = Trials(scope, definitions or {}, [claim, *spoken])
        self.claim, self._budget, self._memory = claim, budget, memory or StepMemory(budget._replace(cache=None))
        self._hints: list[Hint] = []

    def run(self) -> tuple[Hint, ...]:
        with _ONE_AT_A_TIME:
            if trials := self._trials:
                self._trials = None
                self._find(trials)
        return tuple(self._hints)

    def _find(self, trials: Trials) -> None:
        question, seconds = ("hints", self.claim, self._budget.timeout), SHARE_OF_TIMEOUT * self._budget.timeout
        if (note := self._memory.recall(*question)) is not None:
            names = {**trials.scope.symbols, **{symbol.name: symbol for symbol in trials.definitions}}
            with suppress(InputError):
                self._hints = [Hint(kind, tuple(parse(f, names) for f in texts), *rest) for kind, texts, *rest in note]
                return
        start, is_whole = thread_time(), False
        # A fault in a guess must not cost the report.
        with suppress(Exception, OutOfTime), searching(f"hints for {self.claim}"), self._budget.limited(seconds):
            for hint in hints(trials, self.claim, self._takes_reasons):
                self._hints.append(hint)
            is_whole = True
        if is_whole or thread_time() - start > seconds / 2:  # On a busy machine it deserves another try.
            self._memory.remember([(kind, [*map(str, terms)], *rest) for kind, terms, *rest in self._hints], *question)


def hints(trials: Trials, claim: Term, takes_reasons: bool = False) -> Iterator[Hint]:
    """The cheap ones first, so that a timeout keeps them. It stops at one that settles the step."""
    limit = trials.session.work + MAX_WORK
    is_defined = trials.is_defined(claim)
    undefined = [] if is_defined else _unproved(trials, claim, domain)
    unstated = [*undefined, *_unproved(trials, claim, finiteness)]
    if needs := _needs(trials, claim, unstated):
        yield needs
        return
    if not is_defined and (culprit := next(iter(undefined), None) or _undefined_part(trials, claim)):
        yield Hint("undefined", (culprit,))
        return
    if takes_reasons and (reasons := _by_fewer_facts(trials, claim)):
        yield reasons
        return
    held, rest = _narrowed(trials, claim, trials.session.work + NARROWING_WORK)
    if rest != claim and not trials.proof(claim, [*held, *filter(None, [rest])], TRY):
        held, rest = [], claim
    if rest and rest != claim and trials.proof(rest, depth=TRY):
        held, rest = [*held, rest], None
    if not rest:
        yield Hint("lemma", tuple(held))
        return
    yield from [Hint("obstacle", (rest,))] * (rest != claim)
    yield from [Hint("holds", tuple(held))] * bool(held)
    yield from filter(None, [_needs(trials, claim, [*unstated, *unsaid(rest, trials.scope.symbols.values())])])
    fit = next(_theorem_hints(trials, rest, MAX_THEOREMS, MAX_CONDITIONS), None)
    yield from filter(None, [fit or _by_waypoints(trials, rest, limit)])


def _undefined_part(trials: Trials, claim: Term) -> Term | None:
    """The innermost part that is not shown to be defined, of those that no binder reaches into."""
    parts = [part for part in subterms(claim) if part.operators and sort_of(part) == "number"]
    closed = (part for part in reversed(parts) if {*free_symbols(part)} <= {*free_symbols(claim)})
    return next((part for part in closed if isinstance(part, Bind) and not trials.is_defined(part)), None)


def _by_fewer_facts(trials: Trials, claim: Term) -> Hint | None:
    """A search among many facts can lose its way, where one among the nearest few does not."""
    names = trials.scope.ledger.nearest_names(trials.scope.lower(trials.expand(claim)).value)
    for count in (count for count in FEW_FACTS if 2 * count < len(names)):
        if proof := trials.proof(claim, depth=TRY, by=names[:count]):
            return Hint("reasons", (), step=f"by={json.dumps([name for name in names[:count] if name in proof.used])}")
    return None


def _unproved(trials: Trials, claim: Term, conditions: Callable[[Term], list[Term]]) -> list[Term]:
    """Of the conditions of the claim as it is written, and then of those that lie inside its definitions."""
    written = {trials.expand(condition): condition for condition in conditions(claim)}
    hidden = [condition for condition in conditions(trials.expand(claim)) if condition not in written]
    return [condition for condition in (*written.values(), *hidden) if not trials.proof(condition)]


def _needs(trials: Trials, claim: Term, candidates: list[Term]) -> Hint | None:
    """One proof from all the candidates shows which of them matter. Each of those is then left out in turn."""
    candidates = [condition for condition in candidates if condition not in conjuncts(claim)]
    if not candidates or not (proof := trials.proof(claim, candidates, TRY)):
        return None
    needed = [condition for condition in candidates if str(condition) in proof.used]
    for condition in needed[::-1] if 1 < len(needed) <= 2 * MAX_CONDITIONS else ():
        if trials.proof(claim, others := [other for other in needed if other != condition]):
            needed = others
    if not 0 < len(needed) <= MAX_CONDITIONS:
        return None
    for position, weaker in enumerate(map(not_strict, needed)):
        others = [*needed[:position], weaker, *needed[position + 1 :]]
        needed = others if others != needed and weaker in candidates and trials.proof(claim, others, TRY) else needed
    if not (missing := [condition for condition in needed if not trials.proof(condition)]):
        return Hint("lemma", tuple(needed))
    return Hint("needs", tuple(missing)) if trials.can_be_met(missing) else None


def _narrowed(trials: Trials, claim: Term, limit: int) -> tuple[list[Term], Term | None]:
    """The parts of the claim that are proved, and the rest, if there is any. That is as small as it can be made."""
    is_joined = isinstance(claim, Op) and claim.name == "and"
    for parts in splits(claim):
        if trials.session.work > limit:
            break
        if not is_joined and any(trials.may_hold(part) is False for part in parts):
            continue
        held = [part for part in parts if trials.proof(part)]
        if not (left := [part for part in parts if part not in held]):
            return held, None
        # Where the refuter cannot vouch for a part, it must stand apart, or be no stronger than the claim.
        is_apart = is_joined or (held and {*free_symbols(*held)}.isdisjoint(free_symbols(*left)))
        if len(left) == 1 and (is_apart or trials.may_hold(left[0]) or trials.proof(left[0], [claim])):
            more, rest = _narrowed(trials, left[0], limit)
            return [*held, *more], rest
        if is_joined and held:
            return held, op("and", *left)
    return [], claim


def theorems_for(statement: Statement, budget: Budget) -> list[Hint]:
    """The library's theorems that would give the claim, those that lack the least first."""
    trials, found = Trials(Scope(statement).admit({}, library=True), {}, [statement.claim]), []
    with suppress(OutOfTime), budget.limited():
        for hint in _theorem_hints(trials, statement.claim, LIBRARY_THEOREMS, LIBRARY_CONDITIONS):
            found.append(hint)
    return sorted(found, key=lambda hint: len(hint.formulas))


def resembling(claim: Term, given: Sequence[Term]) -> list[str]:
    """The library's theorems that look like the claim, alone or with its hypotheses, the most alike first."""
    scores, whole = {}, conjunction(*pieces(claim, *given))
    for name, theorem in statements().items():
        alone = likeness(claim, theorem.claim)
        scores[name] = max(
            alone, (alone + likeness(whole, conjunction(*pieces(theorem.claim, *theorem.given.values())))) / 2
        )
    return sorted((name for name in scores if scores[name] >= ALIKE), key=lambda name: -scores[name])


def _theorem_hints(trials: Trials, claim: Term, count: int, most_missing: int) -> Iterator[Hint]:
    """Those of the `count` nearest theorems that would give the claim, with what each lacks."""
    meaning = trials.expand(claim)
    given = list(trials.scope.statement_for(meaning).given.values())
    undefined = [] if trials.is_defined(claim) else _unproved(trials, claim, domain)
    for rank, name in enumerate(resembling(meaning, given)[:count] if trials.session.library() else ()):
        with suppress(InputError):
            for values in guesses(statements()[name], meaning, given):
                fit = _fit(trials, claim, name, values, undefined, TRY if rank < NEAREST else GLANCE)
                if fit and len(fit.formulas) <= most_missing:
                    yield fit
                    break


def _fit(
    trials: Trials, claim: Term, name: str, values: Sequence[Define], undefined: list[Term], depth: tuple[int, int]
) -> Hint | None:
    theorem = statements()[name]
    conclusion, *premises = (as_instance(term, term, values, {}) for term in (theorem.claim, *theorem.given.values()))
    if not {*free_symbols(conclusion, *premises)} <= {*trials.scope.symbols.values()}:
        return None
    tacit = [*centring(conclusion, trials.expand(claim)), *undefined]
    granted = [conclusion, *premises, *tacit]
    proof = trials.proof(claim, granted, depth)
    if not proof or str(conclusion) not in proof.used:
        return None
    needs = [*premises, *(condition for condition in tacit if str(condition) in proof.used)]
    missing = tuple(condition for condition in dict.fromkeys(needs) if not trials.proof(condition))
    for condition in (condition for condition in undefined if condition in missing):
        if trials.proof(condition, others := tuple(other for other in missing if other != condition)):
            missing = others
    if missing and not trials.can_be_met(missing):
        return None
    return Hint("theorem", missing, name, call(name, values))


def _by_waypoints(trials: Trials, claim: Term, limit: int) -> Hint | None:
    """A goal that the search for a chain came to gets a search of its own, and may then be proved."""
    from derive.prover.leads import waypoints

    goals = waypoints(trials.scope, trials.expand(claim))[:MAX_WAYPOINTS]
    ways = [*_by_facts(trials, claim), *(_through(trials, claim, goal) for goal in goals)]
    short = {step: middle for step, middle in ways if step and _size(step) <= MAX_GROWTH * _size(claim)}
    enough = None
    for step, middle in sorted(short.items(), key=lambda way: _size(way[0])):
        if trials.session.work > limit:
            break
        if step == claim or (vouched := trials.may_hold(step)) is False:
            continue
        other = middle and next(link for link in _links(claim, middle) if link != step)
        is_split = other and trials.proof(other, depth=TRY)
        if not is_split and not trials.proof(claim, [step]):
            continue
        if trials.proof(step, depth=TRY):
            return Hint("middle", (middle,)) if middle and is_split else Hint("lemma", (step,))
        if vouched and not enough and _size(step) < _size(claim):
            enough = Hint("enough", (step,))
    return enough


def _by_facts(trials: Trials, claim: Term) -> Iterator[tuple[Term | None, Term | None]]:
    """A fact that shares a side with the claim offers its other side as a middle term."""
    facts = (part for term in trials.spoken for part in conjuncts(term) if getattr(part, "name", "") in _LINKS)
    for sides in map(children, facts) if getattr(claim, "name", "") in _LINKS else ():
        for shared, middle in (sides, sides[::-1]):
            if shared in (ends := children(claim)) and middle not in ends and free_symbols(shared):
                yield _links(claim, middle)[shared == ends[0]], middle


def _through(trials: Trials, claim: Term, goal: Node) -> tuple[Term | None, Term | None]:
    """The goal in words. If it keeps one side of the claim, its other side is a middle term."""
    if (
        isinstance(claim, Op)
        and claim.name in _LINKS
        and goal.op in COMPARISONS
        and (goal.op == "eq") == (claim.name == "eq")
    ):
        left, right = (trials.scope.lower(trials.expand(side)).value for side in claim.args)
        gap = goal.args[0] * (-1 if claim.name in ("ge", "gt") else 1)
        for kept, moved, position in ((right, right - gap, 1), (left, left + gap, 0)):
            if kept.terms.keys() <= gap.terms.keys() and kept.terms.keys().isdisjoint(moved.terms):
                middle = trials.in_words(moved)
                return middle and _links(claim, middle)[position], middle
    return trials.in_words(goal), None


def _links(claim: Term, middle: Term) -> list[Term]:
    assert isinstance(claim, Op)
    first, second = _LINKS[claim.name]
    return [op(first, claim.args[0], middle), op(second, middle, claim.args[1])]


def _size(term: Term) -> int:
    return sum(1 for _ in subterms(term))
