"""A place in a written proof: its hypotheses, what has been shown so far, and the ways to go on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal, TypeVar

from derive import terms
from derive.kernel import (
    Certificate,
    Citation,
    Fact,
    KernelError,
    Problem,
    assume,
    certify,
    choose,
    conjoin,
    cut,
    discharge,
    generalize,
    instantiate,
    specialize,
    split,
)
from derive.kernel import operators as o
from derive.kernel.certificates import SOLVER
from derive.kernel.formulas import conjuncts, ge, negate
from derive.kernel.lowering import OUTCOME, Meaning, lower, symbol_of
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.core.context import LINEAR, NORMAL, Context
from derive.prover.core.goals import BUDGETS, MAX_EFFORT, PROVED
from derive.prover.core.search import refute
from derive.prover.core.session import Session
from derive.prover.core.structure import nodes_in
from derive.prover.core.usable import rests_on, usable
from derive.prover.engines.nonlinear import algebraic_contradiction, algebraic_proofs, is_nonlinear_algebra
from derive.prover.finiteness import bounded_means, finite_proofs
from derive.prover.ledger import Ledger
from derive.prover.reading import written
from derive.prover.shelf import shelved
from derive.terms import InputError, Op, Statement, Sym, Term, conjunction, is_random, op
from derive.terms.applying import for_all, quantified
from derive.terms.coordinates import has_arrays
from derive.terms.means import unbounded_mean
from derive.terms.shapes import is_array

T = TypeVar("T")

# How many methods' worth of work one stage may take, and the work that goes into looking for a contradiction.
STAGE_SHARE, VACUITY_WORK = 5, 400
MAX_SQUARES = 3


@dataclass(frozen=True)
class Shown:
    """A claim that holds at a place. `defined` is missing where no one has needed it yet."""

    claim: Term
    fact: Fact
    defined: Fact | None = None
    used: tuple[str, ...] = ()
    supposed: bool = False  # It rests on a step that was not proved.
    local: tuple[Fact, Fact | None] | None = None  # The two facts, with earlier steps still assumed.
    theorems: tuple[str, ...] = ()  # Those that the prover applied unasked.

    @property
    def cites(self) -> tuple[Citation, ...]:
        return tuple(sorted(self._outside - {SOLVER}))

    @property
    def evidence(self) -> Literal["certificate", "solver"]:
        return "solver" if SOLVER in self._outside else "certificate"

    @property
    def _outside(self) -> frozenset[Citation]:
        return self.fact.cites | self.defined.cites if self.defined else self.fact.cites


class Scope:
    """`free` names the hypotheses that no step needs to give as a reason."""

    def __init__(self, statement: Statement, solver: bool = True, free: Collection[str] = ()) -> None:
        for hypothesis in statement.given.values():
            if mean := unbounded_mean(hypothesis):
                raise InputError(
                    f"the hypothesis {hypothesis} makes {mean} infinite, but a mean that is written must be finite: "
                    "say it with `not integrable(...)`"
                )
        self.statement, self.problem = statement, _or_refuse(Problem, statement)
        self.stuck_on: Callable[[], str | None] = lambda: None  # Put into words only if someone asks.
        self.ledger = Ledger(Session(solver=solver, size=max(len(statement.given) // 20, 1)))
        self.ledger.session.vectors = any(map(has_arrays, (statement.claim, *statement.given.values())))
        for formula, name in self.problem.hypotheses.items():
            if formula not in self.problem.provisos:
                self.ledger.enter(formula, name, name is None or name in free)
        self._stated = self.ledger.formulas(None)
        self.ledger.session.hypotheses = frozenset(self._stated)
        for proof in bounded_means(self.problem, self.ledger):
            self.ledger.enter(proof.formula, None, True, proof)
        self.symbols = {symbol.name: symbol for symbol in statement.symbols}
        self._witnesses: dict[Node, Poly | Node] = {}
        self._local: dict[str, Term] = {}  # What the refuter must respect, besides the statement's hypotheses.
        self._variables: tuple[Sym, ...] = ()
        self._assumptions: tuple[Term, ...] = ()
        self._outer: Scope | None = None
        self._effort = LINEAR

    def admit(self, theorems: Mapping[str, Certificate], library: bool) -> Scope:
        """Let the prover apply these theorems, and perhaps the library's, where it sees fit."""
        session = self.ledger.session
        session.theorems = [usable(name, certificate) for name, certificate in theorems.items()]
        session.library = shelved if library else tuple
        return self

    def theorems_behind(self, fact: Fact) -> tuple[str, ...]:
        return rests_on(fact, self.ledger.session.applied)

    def attempts(self, claim: Term, by: Collection[str] | None = None) -> Iterator[Shown | None]:
        """Stages of growing effort: None after each that fails, and the claim with its definedness once shown."""
        meaning = self.lower(claim)
        self.stuck_on, defined, ctx = lambda: None, None, None
        self.ledger.session.claim = meaning.value
        if near := self.ledger.near(by, meaning.value, meaning.defined):
            defined = self.prove(near, meaning.defined, LINEAR)
            if defined and (fact := self.prove(near, meaning.value, LINEAR)):
                yield self.shown(claim, fact, defined, by)
                return
        self.ledger.session.draw_samples = draw_samples = cache(partial(self._draw_samples, claim, meaning.value))
        for effort in range(LINEAR, MAX_EFFORT + 1):
            if effort == NORMAL + 1:
                draw_samples()
            formulas = self.ledger.formulas(by), self.ledger.formulas(None)
            if both_proofs := algebraic_proofs(self.ledger.alone(), *formulas, meaning, effort):
                yield self.shown(claim, *both_proofs, by)
                return
            if defined := defined or self.prove(self.ledger.everything(), meaning.defined, effort):
                ctx = ctx or self.ledger.usable(by).child()
                ctx.add(defined)
                for square in self._sums_of_squares(claim) if effort == NORMAL else ():
                    ctx.add(ctx.child().prove(ge(square), NORMAL), stated=True)
                if fact := self.prove(ctx, meaning.value, effort):
                    self._effort = max(self._effort, effort)
                    yield self.shown(claim, fact, defined, by)
                    return
            self.stuck_on = partial(self._open_part, ctx, claim) if ctx else partial(self._undefined, claim)
            yield None

    def _draw_samples(self, claim: Term, goal: Node) -> None:
        from derive.prover.core.samples import Samples

        self.ledger.session.samples = Samples(self.statement_for(claim), self.ledger.formulas(None), goal)

    def know(self, name: str | None, shown: Shown, free: bool = True) -> None:
        for proof, label in ((shown.fact, name), (shown.defined, None)):
            for part in split(proof) if proof else ():
                if OUTCOME in part.formula.free and not any(OUTCOME in h.free for h in part.hypotheses):
                    part = generalize(OUTCOME, part)
                self.ledger.enter(part.formula, label, free or label is None, part, shown.supposed)
        if shown.supposed:
            self._local[name or str(shown.claim)] = self._guarded(shown.claim)

    def suppose(self, claim: Term) -> Shown:
        """A claim that was not proved, so that later steps can still be checked. No certificate can rest on it."""
        formula = self.lower(claim).value
        if any(map(is_random, self._all_assumptions())) or OUTCOME not in formula.free:
            return Shown(claim, assume(formula), supposed=True)
        sure = assume(o.forall(OUTCOME, formula))
        return Shown(claim, specialize(sure, as_poly(OUTCOME)), supposed=True)

    def enter(
        self, variables: Iterable[Sym] = (), assumptions: Mapping[str, Term] | None = None, free: Collection[str] = ()
    ) -> Scope:
        """An inner place, with arbitrary variables, and with assumptions that are about one fixed outcome."""
        inner = copy(self)
        inner._outer, inner._variables = self, tuple(variables)
        inner._assumptions = tuple((assumptions or {}).values())
        inner.ledger, inner._witnesses, inner._local = self.ledger.inner(), {**self._witnesses}, {**self._local}
        inner.symbols = self.symbols | {var.name: var for var in inner._variables}
        for var in inner._variables:
            if var.type.random or (
                var.shape and not (len(var.shape) == 1 and is_array(var.shape) and var.type.kind == "real")
            ):
                raise InputError(
                    f"only a number, an index or a vector can be arbitrary, and none that is random, unlike {var}"
                )
            if any(var in terms.free_symbols(term) for term in (*self.statement.given.values(), *self._local.values())):
                raise InputError(f"{var} is not arbitrary, as a hypothesis mentions it: choose another name")
            for formula in conjuncts(self.lower(_in_range(var)).value):
                inner.ledger.enter(formula, None, True)
        for name, assumption in (assumptions or {}).items():
            for formula in conjuncts(self._premise(assumption)):
                inner.ledger.enter(formula, name, name in free)
            if not is_random(assumption):
                inner._local[name] = assumption
        return inner

    def leave(self, shown: Shown) -> Shown:
        """For the outer place: for all of the variables, the assumptions imply the claim."""
        outer = self._outer or self
        condition = conjunction(*self._assumptions)
        claim = for_all(self._variables, condition, shown.claim)
        premise = self._premise(condition)
        fact = discharge(premise, cut(shown.fact, *split(assume(premise))))
        for var in reversed(self._variables):
            in_range = self.lower(_in_range(var)).value
            fact = discharge(in_range, cut(fact, *split(assume(in_range))))
            if not shown.supposed:
                fact = self._for_every(var, fact)
        if shown.supposed:
            return outer.suppose(claim)
        return outer.restated(claim, fact, tuple(filter(outer.ledger.has, shown.used)))

    def _for_every(self, var: Sym, fact: Fact) -> Fact:
        """The kernel speaks of all vectors through their codes."""
        if not var.shape:
            return generalize(symbol_of(var), fact)
        code, index = self.ledger.session.fresh(), self.ledger.session.fresh(integer=True)
        entries = o.function(index, o.coordinate(as_poly(code), as_poly(index)))
        return generalize(code, instantiate(fact, {symbol_of(var): entries}))

    def obtain(self, variable: Sym, condition: Term, by: Collection[str] | None = None) -> Shown | None:
        """Let the variable stand for a value that meets the condition, if there provably is one."""
        if variable.name in self.symbols or variable.type.shape:
            raise InputError(f"{variable} cannot name a witness: it is a family, or is already in use")
        plain = Sym(variable.name, replace(variable.type, random=False))
        exists = quantified("any", plain, terms.TRUE, terms.substitute(condition, {variable: plain}))
        self.symbols = self.symbols | {variable.name: variable}
        self._local[f"{variable} is such that {condition}"] = self._guarded(condition)
        found = next(filter(None, self.attempts(exists, by)), None)
        if found is None:
            return None
        witness, fact = choose(found.fact) if found.fact.formula.op == "any" else (as_poly(0), found.fact)
        self._witnesses[symbol_of(variable)] = o.function(OUTCOME, witness) if variable.type.random else witness
        self.know(None, Shown(terms.TRUE, fact, supposed=found.supposed))
        return replace(self.restated(condition, fact, found.used), supposed=found.supposed)

    def is_witness(self, symbol: Sym) -> bool:
        return symbol_of(symbol) in self._witnesses

    def statement_for(self, claim: Term) -> Statement:
        """The claim at this place, as a statement of its own."""
        return Statement(self._guarded(claim), {**self.statement.given, **self._local}, tuple(self.symbols.values()))

    def certify(self, shown: Shown, vacuity: int | None = None) -> Certificate:
        """The certificate of the statement, from its claim. It is vacuous if a contradiction comes to light.

        `vacuity` is the effort of the search for one, and 0 skips it. By default it follows the proof's effort.
        """
        problem = self.problem
        defined = shown.defined
        if not defined or defined.formula is not problem.defined:
            defined = self.prove(self.ledger.everything(), problem.defined, MAX_EFFORT)
        if not defined:
            raise KernelError(self._undefined(self.statement.claim))
        fact = conjoin(self.ledger.closed(defined), shown.fact)
        effort = min(self._effort, NORMAL) if vacuity is None else vacuity
        return (self.contradiction(effort, shown.fact) if effort else None) or self._certified(fact)

    def _certified(self, fact: Fact) -> Certificate:
        certificate = certify(self.problem, fact)
        if certificate.assumes and (finite := finite_proofs(self.problem, fact, self.ledger)):
            return certify(self.problem, fact, finite)
        return certificate

    def contradiction(self, effort: int = NORMAL, claim: Fact | None = None) -> Certificate | None:
        """A vacuous certificate, if a short search finds the hypotheses at odds with each other or with their claim."""
        if not self.statement.given:
            return None
        if self.ledger.session.absurdity:
            return self._certified(self.ledger.session.absurdity)
        if is_nonlinear_algebra(hypotheses := self._stated):
            falsehood = self.ledger.session.within(
                4 * VACUITY_WORK, algebraic_contradiction, self.ledger.alone(), hypotheses
            )
            return self._certified(falsehood) if falsehood else None
        untouched = self.ledger.count == len(hypotheses)
        ctx = self.ledger.everything().child() if untouched else self.ledger.alone(*map(assume, hypotheses))
        falsehood = self.ledger.session.within(VACUITY_WORK * effort, refute, ctx, effort)
        if not falsehood and claim and claim.hypotheses <= ctx.known.keys() and ctx.add(claim):
            falsehood = ctx.conflict()
        return self._certified(falsehood) if falsehood else None

    def lower(self, term: Term) -> Meaning:
        if term == self.statement.claim:
            return Meaning(self.problem.claim, self.problem.defined)
        meaning = _or_refuse(lower, term)
        self.ledger.session.vectors |= has_arrays(term)
        if not self._witnesses:
            return meaning
        return Meaning(*[o.substitute(part, self._witnesses) for part in meaning])

    def prove(self, ctx: Context, goal: Node, effort: int) -> Fact | None:
        if OUTCOME in goal.free and (sure := ctx.known.get(o.forall(OUTCOME, goal))):
            return specialize(sure, as_poly(OUTCOME))
        return ctx.session.within(STAGE_SHARE * BUDGETS[effort] * ctx.session.size, ctx.prove, goal, effort)

    def shown(self, claim: Term, fact: Fact, defined: Fact | None, by: Collection[str] | None = None) -> Shown:
        """Of the names that a formula has, the one that is reported is one of `by`, or else the first."""
        entries = self.ledger.behind(fact.hypotheses | defined.hypotheses if defined else fact.hypotheses)
        used = (next((n for n in entry.names if n in (by or ())), entry.names[0]) for entry in entries if entry.names)
        closed, supposed = self.ledger.closed, any(entry.supposed for entry in entries)
        names = tuple(dict.fromkeys(used))
        return Shown(
            claim,
            closed(fact),
            defined and closed(defined),
            names,
            supposed,
            (fact, defined),
            self.theorems_behind(fact),
        )

    def obstacle(self, ctx: Context, goal: Node) -> str:
        return self._in_words(_unproved(ctx, goal))

    def _sums_of_squares(self, claim: Term) -> list[Poly]:
        """Those that an inequality writes. Once they are multiplied out, their sign is hard to see."""
        named = terms.free_symbols(claim) if isinstance(claim, Op) and claim.name in ("le", "lt", "ge", "gt") else ()
        sums = (term for term in terms.subterms(claim) if isinstance(term, terms.Bind) and term.name == "sum")
        squares = (
            s for s in sums if isinstance(s.body, Op) and s.body.name == "pow" and s.body.args[1] == terms.num(2)
        )
        values = (self.lower(square).value for square in squares if set(terms.free_symbols(square)) <= set(named))
        return [value for value in dict.fromkeys(values) if len(value.terms) > 1][:MAX_SQUARES]

    def _open_part(self, ctx: Context, claim: Term) -> str:
        """The first part of the claim that was not shown, as it is written."""
        missing, parts = _unproved(ctx, self.lower(claim).value), terms.conjuncts(claim)
        return str(next((part for part in parts if missing in conjuncts(self.lower(part).value)), claim))

    def _in_words(self, formula: Node) -> str:
        """Nothing, where that would show coordinates which the author did not write."""
        if not self.ledger.session.vectors:
            return str(written(formula, self.symbols))
        if any(node.op in ("code", "coordinate") for node in nodes_in(formula)):
            return ""
        term = written(formula, self.symbols)
        return "" if any(isinstance(part, terms.Bind) for part in terms.subterms(term)) else str(term)

    def restated(self, claim: Term, fact: Fact, used: tuple[str, ...]) -> Shown:
        """A fact as the written claim that it amounts to."""
        formula = self.lower(claim).value
        restated = fact if fact.formula is formula else self.prove(self.ledger.alone(fact), formula, NORMAL)
        if not restated:
            raise KernelError(f"what was shown does not amount to {claim}")
        return Shown(claim, restated, None, used)

    def _premise(self, assumption: Term) -> Node:
        """An assumption ends up denied, in "not this, or the claim", and an `any` means less there."""
        return negate(self.lower(op("not", assumption)).value)

    def _all_assumptions(self) -> list[Term]:
        return [*(self._outer._all_assumptions() if self._outer else ()), *self._assumptions]

    def _guarded(self, claim: Term) -> Term:
        events = [assumption for assumption in self._all_assumptions() if is_random(assumption)]
        return op("or", op("not", conjunction(*events)), claim) if events else claim

    def _undefined(self, claim: Term) -> str:
        missing = _unproved(self.ledger.everything(), self.lower(claim).defined)
        needy = [term for term in terms.subterms(claim) if isinstance(term, Op) and terms.sort_of(term) == "number"]
        culprit = next((term for term in reversed(needy) if missing in conjuncts(self.lower(term).defined)), None)
        if not culprit or not (needed := self._in_words(missing)):
            return f"that {culprit or 'the claim'} is defined"
        return f"{culprit} needs {needed}"


def _or_refuse(read: Callable[[Any], T], written: Statement | Term) -> T:
    try:
        return read(written)
    except KernelError as error:
        raise InputError(str(error)) from None


def _unproved(ctx: Context, goal: Node) -> Node:
    open_parts = (p for p in conjuncts(goal) if p not in ctx.known and p not in PROVED.of(ctx))
    return next(open_parts, goal)


def _in_range(var: Sym) -> Term:
    below = var.type.below
    return terms.TRUE if below is None else conjunction(op("le", terms.ZERO, var), op("lt", var, below))
