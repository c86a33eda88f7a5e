"""A place in a written proof: its hypotheses, what has been shown so far, and the ways to go on."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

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
from derive.kernel.formulas import COMPARISONS, both, conjuncts
from derive.kernel.lowering import OUTCOME, Meaning, lower, symbol_of
from derive.kernel.nodes import Node, Poly, as_poly
from derive.prover.context import LINEAR, NORMAL, Context
from derive.prover.goals import BUDGETS, MAX_EFFORT
from derive.prover.induction import by_induction, step_hypothesis
from derive.prover.instances import instantiate_at
from derive.prover.library import new_context
from derive.prover.reading import written
from derive.prover.search import refute
from derive.prover.session import Session
from derive.prover.simplex import follows
from derive.terms import INT, REAL, Bind, InputError, Op, Statement, Sym, Term, conjunction, is_random, op
from derive.terms.variables import Replacement

# How many methods' worth of work one stage may take, and the work that goes into looking for a contradiction.
STAGE_SHARE, VACUITY_WORK = 3, 400


@dataclass(frozen=True)
class Shown:
    """A claim that holds at a place. `defined` is missing where no one has needed it yet."""

    claim: Term
    fact: Fact
    defined: Fact | None = None
    used: tuple[str, ...] = ()
    supposed: bool = False  # It rests on a step that was not proved.

    @property
    def cites(self) -> tuple[Citation, ...]:
        return tuple(sorted(self._outside - {SOLVER}))

    @property
    def evidence(self) -> Literal["certificate", "solver"]:
        return "solver" if SOLVER in self._outside else "certificate"

    @property
    def _outside(self) -> frozenset[Citation]:
        return self.fact.cites | self.defined.cites if self.defined else self.fact.cites


@dataclass(frozen=True)
class _Entry:
    """A usable formula: a hypothesis, or else an earlier step with its `proof`."""

    name: str | None
    proof: Fact | None = None
    supposed: bool = False


class Scope:
    def __init__(self, statement: Statement, solver: bool = True) -> None:
        self.statement, self.problem = statement, Problem(statement)
        self.obstacle: str | None = None
        self._session = Session(solver=solver)
        self._entries = {formula: _Entry(name) for formula, name in self.problem.hypotheses.items()}
        self._symbols = {symbol.name: symbol for symbol in statement.symbols}
        self._witnesses: dict[Node, Poly | Node] = {}
        self._local: dict[str, Term] = {}  # What the refuter must respect, besides the statement's hypotheses.
        self._variables: tuple[Sym, ...] = ()
        self._assumptions: tuple[Term, ...] = ()
        self._outer: Scope | None = None
        self._context: Context | None = None
        self._effort = LINEAR

    def attempts(self, claim: Term, by: Collection[str] | None = None) -> Iterator[Shown | None]:
        """Stages of growing effort: None after each that fails, and the claim with its definedness once shown."""
        meaning = self._lower(claim)
        everything = self._everything()
        ctx = everything if by is None else self._restricted(by)
        self.obstacle, defined = None, None
        for effort in range(LINEAR, MAX_EFFORT + 1):
            if not defined and (defined := self._prove(everything, meaning.defined, effort)):
                ctx = ctx.child()
                ctx.add(defined)
            if defined and (fact := self._prove(ctx, meaning.value, effort)):
                self._effort = max(self._effort, effort)
                yield self._shown(claim, fact, defined)
                return
            self.obstacle = _obstacle(ctx, meaning.value) if defined else self._undefined(claim, everything, meaning)
            yield None

    def know(self, name: str | None, shown: Shown) -> None:
        for proof, label in ((shown.fact, name), (shown.defined, None)):
            for part in split(proof) if proof else ():
                if OUTCOME in part.formula.free and not any(OUTCOME in h.free for h in part.hypotheses):
                    part = generalize(OUTCOME, part)
                self._enter_formula(part.formula, _Entry(label, part, shown.supposed))
        if shown.supposed:
            self._local[name or str(shown.claim)] = self._guarded(shown.claim)

    def suppose(self, claim: Term) -> Shown:
        """A claim that was not proved, so that later steps can still be checked. No certificate can rest on it."""
        formula = self._lower(claim).value
        if any(map(is_random, self._all_assumptions())) or OUTCOME not in formula.free:
            return Shown(claim, assume(formula), supposed=True)
        sure = assume(o.forall(OUTCOME, formula))
        return Shown(claim, specialize(sure, as_poly(OUTCOME)), supposed=True)

    def enter(self, variables: Iterable[Sym] = (), assumptions: Mapping[str, Term] | None = None) -> Scope:
        """An inner place, with arbitrary variables, and with assumptions that are about one fixed outcome."""
        inner = Scope.__new__(Scope)
        vars(inner).update(vars(self))
        inner._outer, inner._variables = self, tuple(variables)
        inner._assumptions = tuple((assumptions or {}).values())
        inner._entries, inner._witnesses, inner._local = {**self._entries}, {**self._witnesses}, {**self._local}
        inner._symbols = self._symbols | {var.name: var for var in inner._variables}
        inner._context = self._context and self._context.child()
        for var in inner._variables:
            if var.type.shape or var.type.random:
                raise InputError(f"only a number or an index can be arbitrary, and {var} is a family or is random")
            if any(var in terms.free_symbols(term) for term in (*self.statement.given.values(), *self._local.values())):
                raise InputError(f"{var} is not arbitrary, as a hypothesis mentions it: choose another name")
            for formula in conjuncts(self._lower(_in_range(var)).value):
                inner._enter_formula(formula, _Entry(None))
        for name, assumption in (assumptions or {}).items():
            for formula in conjuncts(self._lower(assumption).value):
                inner._enter_formula(formula, _Entry(name))
            if not is_random(assumption):
                inner._local[name] = assumption
        return inner

    def leave(self, shown: Shown) -> Shown:
        """For the outer place: for all of the variables, the assumptions imply the claim."""
        outer = self._outer or self
        condition = conjunction(*self._assumptions)
        claim = shown.claim if self._variables or not self._assumptions else op("or", op("not", condition), shown.claim)
        premise = self._lower(condition).value
        fact = discharge(premise, cut(shown.fact, *split(assume(premise))))
        for var in reversed(self._variables):
            claim, condition = _quantified("all", var, condition, claim), terms.TRUE
            in_range = self._lower(_in_range(var)).value
            fact = discharge(in_range, cut(fact, *split(assume(in_range))))
            if not shown.supposed:
                fact = generalize(symbol_of(var), fact)
        if shown.supposed:
            return outer.suppose(claim)
        return outer._restated(claim, fact, tuple(name for name in shown.used if name in outer._names()))

    def obtain(self, variable: Sym, condition: Term, by: Collection[str] | None = None) -> Shown | None:
        """Let the variable stand for a value that meets the condition, if there provably is one."""
        if variable.name in self._symbols or variable.type.shape:
            raise InputError(f"{variable} cannot name a witness: it is a family, or is already in use")
        plain = Sym(variable.name, replace(variable.type, random=False))
        exists = _quantified("any", plain, terms.TRUE, terms.substitute(condition, {variable: plain}))
        self._symbols = self._symbols | {variable.name: variable}
        self._local[f"{variable} is such that {condition}"] = self._guarded(condition)
        found = next(filter(None, self.attempts(exists, by)), None)
        if found is None:
            return None
        witness, fact = choose(found.fact) if found.fact.formula.op == "any" else (as_poly(0), found.fact)
        self._witnesses[symbol_of(variable)] = o.function(OUTCOME, witness) if variable.type.random else witness
        self.know(None, Shown(terms.TRUE, fact, supposed=found.supposed))
        return replace(self._restated(condition, fact, found.used), supposed=found.supposed)

    def use(self, certificate: Certificate, values: Mapping[Sym, Replacement] | None = None) -> Shown | None:
        """An earlier theorem at these values, if its hypotheses can be proved here."""
        named = {s: self._symbols[s.name] for s in certificate.statement.symbols if s.name in self._symbols}
        values = {symbol: value for symbol, value in {**named, **(values or {})}.items() if value != symbol}
        values = {symbol: _as_replacement(symbol, value) for symbol, value in values.items()}
        table = {symbol_of(symbol): self._lower_value(symbol, value) for symbol, value in values.items()}
        try:
            instance = instantiate(certificate.fact, table)
        except KernelError:
            wrong = ", ".join(symbol.name for symbol in values if symbol.type.kind == "int")
            raise InputError(f"the theorem needs integers for {wrong}, and one value is not an integer") from None
        ctx, proofs = self._everything(), []
        for premise, name in Problem(certificate.statement).hypotheses.items():
            if premise in certificate.fact.hypotheses:
                if not (proof := self._prove(ctx, goal := o.substitute(premise, table), MAX_EFFORT)):
                    self.obstacle = f"its hypothesis {name or ''}: {_obstacle(ctx, goal)}".replace(" :", ":")
                    return None
                proofs.append(proof)
        claim = terms.substitute(certificate.statement.claim, values)
        conclusion, meaning = cut(instance, *proofs), self._lower(claim)
        ctx = ctx.child()
        ctx.add(conclusion)
        if not (fact := self._prove(ctx, meaning.value, NORMAL)):
            self.obstacle = str(claim)
            return None
        return self._shown(claim, fact, self._prove(ctx, meaning.defined, LINEAR))

    def induction(self, variable: Sym, start: Term, claim: Term, base: Shown, step: Shown) -> Shown:
        """The claim for every value of the variable from `start` on. `step` is as `leave` gives it."""
        general = Bind("all", Sym(variable.name, INT), start, None, terms.TRUE, claim)
        if base.supposed or step.supposed:
            return self.suppose(general)
        var, first, formula = symbol_of(variable), self._lower(start).value, self._lower(claim).value
        fresh = self._session.fresh(integer=True)
        formula = o.substitute(formula, {var: as_poly(fresh)})
        hypothesis = step_hypothesis(fresh, first, formula)
        ctx = self._alone(step.fact)
        ctx = ctx.assuming(hypothesis)
        for universal in ctx.universals[:1]:
            instantiate_at(ctx, universal, as_poly(fresh))
        following = self._prove(ctx, o.substitute(formula, {fresh: as_poly(fresh) + 1}), NORMAL)
        if not following:
            raise KernelError("the step does not lead from the claim to the next")
        fact = by_induction(ctx, fresh, first, formula, base.fact, following)
        return self._restated(general, fact, tuple(dict.fromkeys(base.used + step.used)))

    def link(self, steps: Sequence[Shown]) -> Shown:
        """The ends of a chain, from its links."""
        links: list[Any] = [step.claim for step in steps]
        first, relation, fact = links[0].args[0], "eq", None
        for step, link in zip(steps, links, strict=True):
            relation = link.name if relation == "eq" or link.name in ("lt", "gt") else relation
            claim = op(relation, first, link.args[1])
            if not (fact := follows(self._lower(claim).value, *[fact] if fact else [], step.fact)):
                raise KernelError(f"the links do not give {claim}")
        used = tuple(dict.fromkeys(name for step in steps for name in step.used))
        return Shown(claim, fact, None, used, any(step.supposed for step in steps))  # type: ignore[arg-type]

    def statement_for(self, claim: Term) -> Statement:
        """The claim at this place, as a statement of its own."""
        return Statement(self._guarded(claim), {**self.statement.given, **self._local}, tuple(self._symbols.values()))

    def certify(self, shown: Shown) -> Certificate:
        """The certificate of the statement, from its claim. It is vacuous if a contradiction comes to light."""
        problem = self.problem
        defined = shown.defined or self._prove(self._everything(), problem.defined, MAX_EFFORT)
        if not defined:
            self.obstacle = self._undefined(shown.claim, self._everything(), lower(shown.claim))
            raise KernelError(self.obstacle)
        certificate = certify(problem, conjoin(self._closed(defined), shown.fact))
        return self.contradiction(min(self._effort, NORMAL)) or certificate

    def contradiction(self, effort: int = NORMAL) -> Certificate | None:
        """A vacuous certificate, if a short search finds the statement's hypotheses contradictory."""
        if not self.statement.given:
            return None
        untouched = len(self._entries) == len(self.problem.hypotheses)
        ctx = self._everything().child() if untouched else self._alone(*map(assume, self.problem.hypotheses))
        falsehood = self._session.within(VACUITY_WORK * effort, refute, ctx, effort)
        return certify(self.problem, falsehood) if falsehood else None

    def _lower(self, term: Term) -> Meaning:
        if term is self.statement.claim:
            return Meaning(self.problem.claim, self.problem.defined, both())
        meaning = lower(term)
        if not self._witnesses:
            return meaning
        return Meaning(*[o.substitute(part, self._witnesses) for part in vars(meaning).values()])

    def _lower_value(self, symbol: Sym, value: Replacement) -> Poly | Node:
        shape = symbol.type.shape
        parameters = [Sym(f"parameter {k}", REAL if axis == "reals" else INT) for k, axis in enumerate(shape)]
        if shape and isinstance(value, Sym):
            value = partial(op, "at", value)
        body = self._lower(value(*parameters) if callable(value) else value).value
        for var in reversed([*map(symbol_of, parameters), *[OUTCOME] * symbol.type.random]):
            body = o.function(var, body)
        return body

    def _enter_formula(self, formula: Node, entry: _Entry) -> None:
        if formula not in self._entries or (entry.proof is None and self._entries[formula].proof is not None):
            self._entries[formula] = entry
            if self._context:
                self._context = self._context.assuming(formula)

    def _names(self) -> set[str | None]:
        return {entry.name for entry in self._entries.values()}

    def _alone(self, *facts: Fact) -> Context:
        ctx = new_context(self._session)
        for fact in facts:
            ctx.add(fact)
        return ctx

    def _everything(self) -> Context:
        self._context = self._context or self._alone(*map(assume, self._entries))
        return self._context

    def _restricted(self, names: Collection[str]) -> Context:
        usable = (f for f, entry in self._entries.items() if entry.name is None or entry.name in names or _is_sign(f))
        return self._alone(*map(assume, usable))

    def _prove(self, ctx: Context, goal: Node, effort: int) -> Fact | None:
        return self._session.within(STAGE_SHARE * BUDGETS[effort], ctx.prove, goal, effort)

    def _closed(self, fact: Fact) -> Fact:
        """The fact, with the earlier steps that it assumes replaced by their proofs."""
        entries = (self._entries.get(hypothesis) for hypothesis in fact.hypotheses)
        return cut(fact, *[entry.proof for entry in entries if entry and entry.proof])

    def _shown(self, claim: Term, fact: Fact, defined: Fact | None) -> Shown:
        hypotheses = fact.hypotheses | defined.hypotheses if defined else fact.hypotheses
        entries = [entry for formula, entry in self._entries.items() if formula in hypotheses]
        used = tuple(dict.fromkeys(entry.name for entry in entries if entry.name is not None))
        supposed = any(entry.supposed for entry in entries)
        return Shown(claim, self._closed(fact), defined and self._closed(defined), used, supposed)

    def _restated(self, claim: Term, fact: Fact, used: tuple[str, ...]) -> Shown:
        """A fact as the written claim that it amounts to."""
        formula = self._lower(claim).value
        restated = fact if fact.formula is formula else self._prove(self._alone(fact), formula, NORMAL)
        if not restated:
            raise KernelError(f"what was shown does not amount to {claim}")
        return Shown(claim, restated, None, used)

    def _all_assumptions(self) -> list[Term]:
        return [*(self._outer._all_assumptions() if self._outer else ()), *self._assumptions]

    def _guarded(self, claim: Term) -> Term:
        events = [assumption for assumption in self._all_assumptions() if is_random(assumption)]
        return op("or", op("not", conjunction(*events)), claim) if events else claim

    def _undefined(self, claim: Term, ctx: Context, meaning: Meaning) -> str:
        missing = _unproved(ctx, meaning.defined)
        needy = [term for term in terms.subterms(claim) if isinstance(term, Op) and terms.sort_of(term) == "number"]
        culprit = next((term for term in reversed(needy) if missing in conjuncts(self._lower(term).defined)), None)
        return f"{culprit or 'to be defined, the claim'} needs {written(missing)}"


def _unproved(ctx: Context, goal: Node) -> Node:
    open_parts = (p for p in conjuncts(goal) if p not in ctx.known and ("proved", p) not in ctx.memo)
    return next(open_parts, goal)


def _obstacle(ctx: Context, goal: Node) -> str:
    return str(written(_unproved(ctx, goal)))


def _is_sign(formula: Node) -> bool:
    """Whether the formula compares one name with a number."""
    if formula.op not in COMPARISONS or formula.op == "eq":
        return False
    monomials = [monomial for monomial in formula.args[0].terms if monomial]
    return len(monomials) == 1 and len(monomials[0]) == 1 and monomials[0][0].op == "var"


def _in_range(var: Sym) -> Term:
    below = var.type.below
    return terms.TRUE if below is None else conjunction(op("le", terms.ZERO, var), op("lt", var, below))


def _quantified(name: str, var: Sym, condition: Term, body: Term) -> Bind:
    plain = Sym(var.name, INT if var.type.kind == "int" else REAL)
    condition, body = (terms.substitute(part, {var: plain}) for part in (condition, body))
    return Bind(name, plain, var.type.below and terms.ZERO, var.type.below, condition, body)


def _as_replacement(symbol: Sym, value: Replacement) -> Replacement:
    rank = len(value.type.shape) if isinstance(value, Sym) else len(symbol.type.shape) if callable(value) else 0
    if rank != len(symbol.type.shape):
        raise InputError(f"{symbol} has {len(symbol.type.shape)} indices in the theorem, and {value} has {rank}")
    return value
