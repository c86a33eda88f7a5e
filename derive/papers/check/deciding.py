"""Decides one step. This is the part that runs in a worker.

The step is tried by itself first, and with the paper's facts only if that fails, so that it rests on little.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from time import perf_counter, thread_time

from derive.kernel import Certificate, Problem
from derive.papers.check.collapses import collapses
from derive.papers.check.conditions import (
    domain_conditions,
    is_guess,
    is_sign,
    is_sign_of_a_rate,
    milder,
    settled_events,
    weakened,
)
from derive.papers.check.decisions import VERIFIED, Ground, StepDecision, after_failure, noted, recalled, verified
from derive.papers.check.outcomes import outside_means
from derive.papers.check.problems import CONDITION, FACT, StepProblem, Version
from derive.papers.check.residues import residue
from derive.papers.check.spelling import spelled, spelled_values
from derive.papers.prose.properties import SHARE
from derive.proofs.budget import Budget, OutOfTime, check_time
from derive.proofs.memory import StepMemory
from derive.prover import Scope, Shown, attempts
from derive.prover.core.goals import MAX_EFFORT
from derive.prover.core.session import OutOfWork
from derive.refuter import Counterexample, search
from derive.terms import (
    RELATIONS,
    TRUE,
    ZERO,
    Bind,
    InputError,
    Op,
    Statement,
    Sym,
    Term,
    Type,
    children,
    free_symbols,
    op,
    subterms,
)


@dataclass(frozen=True)
class _Effort:
    """Stages of the prover on the step alone and with its facts, the work that one attempt may take in all (in the
    prover's units), and stages of the refuter."""

    alone: int
    with_facts: int
    work: int
    refuting: int

    @property
    def aside(self) -> int:
        """The work for a question about a condition, once the step has a proof."""
        return self.work // 4


# Without comments, most steps that fail lack a fact. A long search is spent only where none is said to be missing.
_LONG_PAPER, _SHORT_PAPER = _Effort(3, 2, 16_000, 10), _Effort(4, 3, 150_000, 20)
# A search keeps all that it builds, so its work is what bounds its memory, however long the time limit.
_COMPLETE = _Effort(5, 5, 1_500_000, 40)
# The library is reached only at the third stage.
_NAMING_A_RESULT = _Effort(3, 3, 30_000, 10)
_GLANCE = 5
_CONTRADICTION = "the facts before it contradict each other"
_SLACK, _MISSING = Sym("#slack"), "missing"
# A search that got less than this share of its time from a busy machine is taken up again by the next check.
_FAIR_SHARE = 0.2


def decide(budget: Budget, problem: StepProblem) -> StepDecision:
    found = _decided(budget, problem)
    if problem.mended and found.verdict not in VERIFIED:
        mended = _decided(budget, problem.mended)
        return replace(found, mended=mended, seconds=found.seconds + mended.seconds)
    return found


def _decided(budget: Budget, problem: StepProblem) -> StepDecision:
    start, processor = perf_counter(), thread_time()
    best = StepDecision("unknown", message="ran out of time")
    versions = [version.statement for version in (*problem.versions, problem.complete) if version]
    memory = StepMemory(budget, *versions, replace(problem, versions=(), complete=None, mended=None), budget.timeout)
    earlier = None
    try:
        with budget.limited():
            earlier = (note := memory.recall()) and recalled(note, problem)
            for found in [earlier] if earlier else _StepSearch(problem, budget).decisions():
                best = found or best
                if not found:
                    check_time()
    except OutOfTime:
        best = replace(best, was_rushed=thread_time() - processor < _FAIR_SHARE * budget.timeout)
    except Exception as error:
        best = best if best.verdict in VERIFIED else after_failure(error)
    if budget.cache and not (earlier or best.was_rushed) and (note := noted(best, problem)):
        memory.remember(note)
    return replace(best.portable(), seconds=perf_counter() - start)


class _StartAgain(Exception):
    """A hypothesis was given up, so what was found with it no longer counts."""


def _is_refused(hypothesis: Term) -> bool:
    try:
        Problem(Statement(TRUE, {"hypothesis": hypothesis}))
    except InputError:
        return True
    return False


def _with_slack(claim: Term) -> Term:
    """The claim with an arbitrary number added to one side. Only a contradiction proves that."""
    match claim:
        case Op(name, (left, right)) if name in RELATIONS:
            return op(name, op("add", left, _SLACK), right)
        case Op("converges", (sequence, limit)):
            return op("converges", sequence, op("add", limit, _SLACK))
        case Op("equal", (left, right)) if left.shape and left.shape == right.shape:
            return op("equal", op("add", left, Sym(_SLACK.name, Type(shape=left.shape))), right)
        case Op("and", (first, *_)):
            return _with_slack(first)
    return op("eq", _SLACK, ZERO)


def _is_about_all_points(statement: Statement) -> bool:
    """Whether a hypothesis speaks of all vectors, or of all mixtures. No values can be seen to meet that."""
    binders = (part for term in statement.given.values() for part in subterms(term) if isinstance(part, Bind))
    return any(part.name == "all" and (part.var.shape or part.var.name == SHARE) for part in binders)


def _base(name: str) -> str:
    return name.split("/")[0]


def _guesses(version: Version) -> tuple[set[str], set[str]]:
    """The conditions that guess a sign, and the milder ones that stand by in their place."""
    given, claim = version.statement.given, version.statement.claim
    mild = {name: term for name in version.conditions if (term := milder(given[name], claim)) != given[name]}
    return set(mild), {name for name in version.conditions if given[name] in mild.values()}


def _with_fewest_conditions(proof: Ground) -> StepDecision:
    """Without those that plainly follow from the rest, as `a*b > 0` does from `a > 0` and `b > 0`."""
    found, version = verified([proof]), proof.version
    for condition in found.conditions[::-1]:
        rest = {version.named(each)[0]: each for each in found.conditions if each != condition}
        if rest and (met := next(attempts(Statement(condition, rest), solver=False))) and not met.vacuous:
            found = verified([*found.grounds, Ground(version, met)])
    return found


class _StepSearch:
    def __init__(self, problem: StepProblem, budget: Budget) -> None:
        self.problem, self.budget, self.solver = problem, budget, not budget.certified
        self.versions = list(problem.versions)
        self.effort = _COMPLETE if problem.complete else _SHORT_PAPER if problem.in_short_paper else _LONG_PAPER
        if problem.with_library and self.effort is _LONG_PAPER:
            self.effort = _NAMING_A_RESULT
        self.dropped = ""  # Why a fact was given up, if one was.
        self.cost_of_proof = 0, 0  # The stages and the work that the latest proof took.
        self.unfair: dict[Term, bool] = {}

    def decisions(self) -> Iterator[StepDecision | None]:
        """Better and better decisions, with None after each stage that brings none."""
        while True:
            try:
                yield from self.on_fair_conditions()
                return
            except InputError:
                given = [(name, term) for version in self.versions for name, term in version.statement.given.items()]
                if not (refused := {_base(name) for name, term in given if _is_refused(term)}):
                    raise
                self.versions = [version.without(refused) for version in self.versions]
                self.problem = replace(self.problem, complete=None, gap="a fact could not be stated")
            except _StartAgain:
                pass
            yield StepDecision("unknown")

    def on_fair_conditions(self) -> Iterator[StepDecision | None]:
        """No verdict stands on a condition that only says the step again, or that the facts rule out."""
        unfair: list[Term] = []
        for found in self.search():
            if found:
                unfair = self.unfair_in(found)
                if found.otherwise and self.unfair_in(found.otherwise):
                    found = replace(found, otherwise=None)
            yield None if unfair else found
        if unfair:
            self.give_up_condition(unfair[0])
            raise _StartAgain

    def unfair_in(self, proof: StepDecision) -> list[Term]:
        claim = self.versions[0].statement.claim
        sides = [set(free_symbols(side)) for side in children(claim)] if isinstance(claim, Op) else []
        # With no fact, only signs could relate two sides that share nothing.
        is_unrelated = not proof.facts and len(sides) == 2 and all(sides) and sides[0].isdisjoint(sides[1])
        signs = [each for each in proof.conditions if is_unrelated and is_sign(each) and is_guess(each, claim)]
        return signs or list(filter(self.is_unfair, proof.conditions)) or self.settling(proof)

    def is_unfair(self, condition: Term) -> bool:
        if condition not in self.unfair:
            self.unfair[condition] = self.restates(condition) or self.is_ruled_out(condition)
        return self.unfair[condition]

    def settling(self, proof: StepDecision) -> list[Term]:
        """The conditions on random variables, if they leave nothing to chance in an event of the step."""
        random = [each for each in proof.conditions if any(symbol.type.random for symbol in outside_means(each))]
        if not random:
            return []
        claim = next((each for each in self.versions if each.named(random[0])), self.versions[0]).statement.claim
        given = {f"{CONDITION}{number}": each for number, each in enumerate(proof.conditions)}
        others = {name: each for name, each in given.items() if each not in random}
        settled = (event for event in settled_events(claim) if self.follows(Statement(event, given)))
        return random if any(not self.follows(Statement(event, others)) for event in settled) else []

    def restates(self, condition: Term) -> bool:
        version = next((each for each in self.versions if each.named(condition)), self.versions[0])
        claim = version.statement.claim
        weak = weakened(condition)
        if not is_guess(condition, claim) or not self.refutation(Version(Statement(weak, {})), _GLANCE):
            return False
        # The step may be the condition scaled by a rate.
        signs = {name: version.statement.given[name] for name in version.conditions}
        rates = {name: term for name, term in signs.items() if is_sign_of_a_rate(term) and term != condition}
        rates = {name: term for name, term in rates.items() if set(free_symbols(term)).isdisjoint(free_symbols(weak))}
        return self.follows(Statement(weak, {"step": claim, **rates}))

    def is_ruled_out(self, condition: Term) -> bool:
        for version in self.versions[1:][:1]:
            facts = version.without(version.conditions).statement.given
            for name in version.alike(condition)[:1]:
                denial = Version(Statement(op("not", version.statement.given[name]), facts))
                if proof := self.short_proof(denial):
                    self.refuse_contradiction(denial, proof.used)
                    return True
        return False

    def follows(self, statement: Statement) -> bool:
        return bool(self.short_proof(Version(statement)))

    def short_proof(self, version: Version) -> Certificate | None:
        if self.refutation(version, _GLANCE):
            return None
        return next(filter(None, islice(self.attempts(version, self.effort.aside), 2)), None)

    def search(self) -> Iterator[StepDecision | None]:
        broken_alone = self.refutation(self.versions[0], _GLANCE)
        proof = None
        if not broken_alone:
            proof = yield from self.prove(self.versions[:1], min(2, self.effort.alone))
            if proof and not proof.conditions:
                yield proof
                return
        if not proof and (few := self.with_likeliest()):
            proof = yield from self.prove(few, 2, _LONG_PAPER.work)
            if proof and not proof.conditions:
                yield proof
                return
        offered = len(self.versions[0].conditions)
        self.make_consistent()
        if len(self.versions[0].conditions) < offered:
            proof = broken_alone = None
        found = None if proof else self.refutation(self.versions[-1], _GLANCE)
        doubt = None
        if not proof and not found:
            yield (doubt := self.doubt() if broken_alone else None)
            proof = yield from self.prove(self.versions[1:-1], 1)
        if not proof and not found:
            proof = yield from self.prove(self.with_facts(), self.effort.with_facts)
        if not proof and not broken_alone:
            proof = yield from self.prove(self.versions[:1], self.effort.alone)
        if not proof:
            failure = self.failure(found or self.refutation(self.versions[-1], self.effort.refuting))
            yield (failure := failure or doubt or StepDecision("unknown"))
            if failure.verdict != "refuted" and (needs := self.needs()):
                yield replace(failure, needs=needs)
            return
        yield proof
        if proof.conditions and (met := (yield from self.with_conditions_met(proof))) != proof:
            yield replace(met, otherwise=proof)
            if not met.conditions:
                return
        if proof.conditions:
            bare = [self.plainly_given(version, proof) for version in self.versions[-2:]]
            bare = [version for version in bare[::-1] if not self.refutation(version, _GLANCE)]
            if better := (yield from self.prove(bare, self.effort.with_facts, self.effort.aside)):
                yield replace(better, otherwise=proof)

    def needs(self) -> tuple[Term, ...]:
        """The step's residue and the conditions beside it, if the step follows from them and they can be met."""
        bare = self.versions[0].statement
        if not (missing := residue(bare.claim)):
            return ()
        given = {**bare.given, _MISSING: missing}
        proof = next(filter(None, islice(self.attempts(Version(Statement(bare.claim, given))), 2)), None)
        if not proof or proof.vacuous or _MISSING not in proof.used:
            return ()
        return missing, *_with_fewest_conditions(Ground(self.versions[0], proof)).conditions

    def with_likeliest(self) -> list[Version]:
        """A few facts are often enough, and are much quicker than many."""
        left_out = [set(self.problem.doubts) - set(group) for group in self.problem.likeliest]
        found = [version.without(others) for others in left_out if others for version in self.versions[1:]]
        return [version for version in found if not self.refutation(version, 2)]

    def with_facts(self) -> list[Version]:
        """Many steps need only the facts about their own symbols, and are much quicker without the others."""
        if self.effort is _LONG_PAPER:
            return self.versions[1:][-1:]
        nearest = [self.nearest()] if len(self.versions) > 1 else []
        return [*(each for each in nearest if each != self.versions[1]), *self.versions[:0:-1]]

    def nearest(self) -> Version:
        version = self.versions[:2][-1]
        own = set(free_symbols(version.statement.claim))
        given = version.statement.given
        return version.without({_base(name) for name, term in given.items() if not own.issuperset(free_symbols(term))})

    def plainly_given(self, version: Version, proof: StepDecision) -> Version:
        """Without conditions, and without the facts that could meet one only because they have it themselves.

        That some other formula divides by `t` says nothing of this step's `t`.
        """
        needy = {_base(name) for name, term in version.statement.given.items() if domain_conditions(term)}
        needy = set() if self.problem.said_complete else needy - {f"{FACT}{number}" for number in proof.facts}
        return version.without({*version.conditions, *needy})

    def with_conditions_met(self, proof: StepDecision) -> Generator[None, None, StepDecision]:
        """The proof, less the conditions that follow from the paper's facts."""
        for condition in proof.conditions:
            for version in [each for each in self.versions[1:] if each.named(condition)][-1:]:
                given = self.plainly_given(version, proof).statement.given
                goal = replace(version, statement=Statement(condition, given))
                if met := (yield from self.prove([goal], 2 if self.problem.complete else 1)):
                    proof = verified([*proof.grounds, Ground(version, met.grounds[0].certificate)])
        return proof

    def prove(
        self, versions: Sequence[Version], stages: int, work: int | None = None
    ) -> Generator[None, None, StepDecision | None]:
        searches = [(version, self.attempts(version.without(_guesses(version)[1]), work)) for version in versions]
        for _ in range(stages):
            for version, each in searches:
                if (certificate := next(each, None)) and not certificate.vacuous:
                    self.refuse_contradiction(version.without(_guesses(version)[1]), certificate.used)
                    proof = self.with_fewer_guesses(self.with_fewer_definitions(Ground(version, certificate)))
                    self.refuse_collapse(proof := self.with_fewer_facts(proof))
                    return _with_fewest_conditions(proof)
                yield None
        return None

    def with_fewer_definitions(self, proof: Ground) -> Ground:
        """Every definition that was unfolded counts as used. As a hypothesis, it counts only if it is needed."""
        version, certificate = proof
        if (
            not version.unfolded
            or certificate.statement.claim != self.versions[-1].statement.claim
            or len(self.versions) < 3
        ):
            return proof
        needed = {*version.behind(certificate.used), *(self.versions[1].conditions if version.conditions else ())}
        return self.again(self.versions[1], needed) or proof

    def again(self, version: Version, needed: set[str], patience: int = 2) -> Ground | None:
        """A proof from these hypotheses alone, at about the cost of the latest."""
        modest = version.without(set(map(_base, version.statement.given)) - needed)
        stages, work = self.cost_of_proof
        tries = self.attempts(modest, patience * (work + 1000))
        found = () if self.refutation(modest, 2) else islice(tries, stages + patience - 1)
        if proof := next((each for each in found if each and not each.vacuous), None):
            self.refuse_contradiction(modest, proof.used)
        return Ground(modest, proof) if proof else None

    def with_fewer_guesses(self, proof: Ground) -> Ground:
        """A right step cannot need a condition that its text rules out, but its proof may use one."""
        version, certificate = proof
        guesses = _guesses(version)[0]
        kept = {*map(_base, certificate.used), *(set(version.conditions) - guesses)}
        used = [name for name in certificate.used if name in guesses]
        if used and (modest := self.again(version, kept - guesses)):
            return modest
        for name in used if len(used) > 1 else ():
            if modest := self.again(version, kept - {name}, patience=1):
                proof, kept = modest, kept - {name}
        return proof

    def with_fewer_facts(self, proof: Ground) -> Ground:
        """A fact from far away is the likeliest not to be the author's, so it is kept only if it is needed."""
        for name in self.problem.remote:
            version, certificate = proof
            if name in (used := set(map(_base, certificate.used))):
                proof = self.again(version, used - {name}, patience=1) or proof
        return proof

    def refuse_collapse(self, proof: Ground) -> None:
        """A proof of a mere special case is none. It costs the oldest of the facts that lead there."""
        version, certificate = proof
        claim, given = version.statement.claim, {name: version.statement.given[name] for name in certificate.used}
        is_the_step = any(claim == each.statement.claim for each in self.versions)
        if self.problem.said_complete or not is_the_step or not any(name.startswith(FACT) for name in given):
            return
        cases = collapses(claim, given.values())
        if len(cases) > 1 and self.refutation(Version(Statement(op("or", *cases), given)), 2):
            return
        stages, work = self.cost_of_proof
        for case in cases:
            # Together they cost about as much as a long proof did.
            share = min(work, work // len(cases) + 1500) + 500
            if self.refutation(special := Version(Statement(case, given)), 1):
                continue
            found = next(filter(None, islice(self.attempts(special, share), stages)), None)
            bare = special.without([_base(name) for name in given if name.startswith(FACT)])
            if found and any(name.startswith(FACT) for name in found.used) and not self.short_proof(bare):
                self.give_up(version, found.used, f"the facts before it hold only where {spelled(case)}", oldest=True)
                raise _StartAgain
        self.cost_of_proof = stages, work

    def refuse_contradiction(self, version: Version, used: Sequence[str]) -> None:
        """A proof can use a contradiction that a search for one misses. It then proves the step with any slack too."""
        given = {name: version.statement.given[name] for name in used}
        if not given or self.refutation(Version(Statement(op("eq", _SLACK, ZERO), given)), 2):
            return
        # With the same hypotheses, the search takes the same way.
        slack = Version(Statement(_with_slack(version.statement.claim), version.statement.given))
        stages, work = self.cost_of_proof
        if found := next(filter(None, islice(self.attempts(slack, 2 * work + 500), stages)), None):
            self.give_up(version, found.used)
            raise _StartAgain

    def attempts(self, version: Version, work: int | None = None) -> Iterator[Certificate | None]:
        scope = Scope(version.statement, self.solver)
        session = scope.admit({}, self.problem.with_library).ledger.session
        # A property in words is stated by its definition, which the prover takes up as it does facts on vectors.
        session.vectors |= _is_about_all_points(version.statement)
        unlimited, session.limit = session.limit, work or self.effort.work
        memory, cost = StepMemory(self.budget, version.statement, session.limit, self.problem.with_library), None

        def stages() -> Iterator[Shown | None]:
            nonlocal cost
            # A search that builds ever deeper terms has found no proof, and the others may go on.
            with suppress(OutOfWork, RecursionError, InputError):
                for stage, shown in enumerate(scope.attempts(version.statement.claim), 1):
                    if shown:
                        memory.remember(cost := (stage, session.work), "cost")
                    yield shown

        with suppress(OutOfWork, RecursionError):
            for shown in memory.proofs(scope, version.statement.claim, stages()):
                if shown:
                    # A replayed proof whose cost is lost is taken to have been as dear as it could be.
                    self.cost_of_proof = cost or memory.recall("cost") or (MAX_EFFORT, session.limit)
                    session.limit = unlimited
                yield memory.certify(scope, shown) if shown else None

    def refutation(self, version: Version, stages: int) -> Counterexample | None:
        statement = version.statement
        if _is_about_all_points(statement):
            return None
        # What the refuter cannot put to the test may still have a proof.
        with suppress(InputError):
            found = StepMemory(self.budget, statement).refutations(statement, search(statement))
            return next(filter(None, islice(found, stages)), None)
        return None

    def contradiction(self, version: Version) -> Certificate | None:
        memory = StepMemory(self.budget, version.statement)
        if memory.recall("consistent"):
            return None
        if not (found := Scope(version.statement, self.solver).contradiction()):
            memory.remember(True, "consistent")
        return found

    def failure(self, found: Counterexample | None) -> StepDecision | None:
        # A domain condition may have been left out, and that a step needs one is no news.
        if (
            not found
            or not self.problem.refutable
            or (found.undefined and not (self.problem.said_complete and self.problem.complete))
        ):
            return None
        version, complete, message = self.versions[-1], self.problem.complete, self.problem.gap
        verdict = "unsupported"
        if self.dropped:
            message = self.dropped
        elif complete and complete == version:
            verdict = "refuted"
        elif complete and (certain := self.refutation(complete, self.effort.refuting)):
            verdict, version, found = "refuted", complete, certain
        elif complete:
            message = "the values take a symbol as random that may be fixed"
        values = spelled_values(found, version.statement.claim)
        return StepDecision(verdict, values=values, counterexample=found.to_json(), message=message)

    def doubt(self) -> StepDecision | None:
        """Values that meet all facts are hard to find. Those that meet the nearest still show what to check."""
        version = self.nearest()
        found = self.refutation(version, _GLANCE) if self.problem.refutable and version != self.versions[-1] else None
        if not found or found.undefined:
            return None
        claim = version.statement.claim
        message = "the values meet the facts about these symbols alone, and may break others"
        return StepDecision(
            "unsupported", values=spelled_values(found, claim), counterexample=found.to_json(), message=message
        )

    def make_consistent(self) -> None:
        """Anything follows from what contradicts itself, so a condition or the most doubtful fact is left out."""
        for position in range(len(self.versions)):
            while position < len(self.versions) and (found := self.contradiction(version := self.versions[position])):
                self.give_up(version, found.used or list(version.statement.given))

    def give_up(
        self, version: Version, clashing: Sequence[str], why: str = _CONTRADICTION, oldest: bool = False
    ) -> None:
        names = list(dict.fromkeys(map(_base, clashing)))
        if not oldest and (offered := [name for name in names if name.startswith(CONDITION)]):
            self.give_up_condition(version.statement.given.get(offered[0], TRUE))
        else:
            doubted = [name for name in self.problem.doubts if name in names] or names
            if oldest:
                doubted.sort(key=lambda name: (name not in self.problem.asserted, int(name.removeprefix(FACT))))
            # A definition cannot be taken out of the version that it was unfolded in.
            is_definition = f"{doubted[0]}/0" in version.statement.given
            self.versions = [each.without(doubted[:1]) for each in self.versions[: 2 if is_definition else None]]
            self.dropped = why

    def give_up_condition(self, condition: Term) -> None:
        versions = [each.without(each.alike(condition)) for each in self.versions]
        if versions == self.versions:
            versions = [each.without(each.conditions) for each in self.versions]
        self.versions = versions
