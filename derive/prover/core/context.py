"""What is known at one place in a proof."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar, final

from derive.kernel import TRUTH, Fact, assume, choose, cut, discharge, generalize, resolve, split
from derive.kernel import operators as o
from derive.kernel.formulas import COMPARISONS, FALSE, TRUE, disjuncts, negate, within
from derive.kernel.nodes import Monomial, Node, Poly, as_poly, by_key
from derive.prover.core.session import Session
from derive.prover.core.simplex import Simplex, entailed, trichotomy
from derive.prover.core.state import Marks, Memo
from derive.prover.core.structure import is_conditional, nodes_in

if TYPE_CHECKING:
    from derive.prover.core.knowledge import Knowledge
    from derive.prover.core.uses import Kind

QUICK, LINEAR, NORMAL = 0, 1, 2  # Efforts. Each further one allows one more method on top of these.
# The work that one search or one method may take, at each effort.
BUDGETS = {LINEAR: 3_000, NORMAL: 8_000, 3: 20_000, 4: 50_000, 5: 100_000}
T = TypeVar("T")
MAX_GENERAL = 30
TOTALS = ("sum", "prod", "E", "integral", "series")
BRIEFLY, SIDE_WORK = -1, 600  # The effort and the work for a side condition, which may well be false.
_KEPT: Memo[Hashable, Fact] = Memo()
_MENTIONED: Marks[Poly | Node] = Marks()
_BINDERS: Memo[tuple[Poly, ...], tuple[Context, Node]] = Memo()
_VARIABLES: Memo[tuple[Node | None, tuple[Poly, ...]], list[Node]] = Memo()


@final
class Context:
    """A growing set of facts, sorted by kind. `child` and `assuming` leave it as it is.

    The methods of the prover call each other through `prove`, and reach axioms and lemmas through `rule`.
    """

    def __init__(self, session: Session, knowledge: Knowledge) -> None:
        self.session, self.knowledge = session, knowledge
        self.simplex = Simplex()
        self.known: dict[Node, Fact] = {}
        self.comparisons: list[Fact] = []
        self.clauses: list[Fact] = []
        self.universals: list[Fact] = []
        self.assumed: tuple[Node, ...] = ()
        self.stated: tuple[Fact, ...] = ()  # The comparisons and clauses that are assumed, or are instances of that.
        self.monomials: dict[Monomial, None] = {}
        # Each atom outside binders, with the number of instantiations that led to it.
        self.atoms: dict[Node, int] = {}
        self.unseen: list[tuple[Poly | Node, int]] = []
        self.indices: dict[tuple, dict[Poly, int]] = {}
        self.marks: set[Any] = set()  # Reached through `Marks`.
        self.tables: dict[Any, Any] = {}  # Reached through a `Memo`, or by `cached`.
        self.lasting: dict[Any, tuple[Any, Fact | None]] = {}
        self.general: tuple[Node, ...] = ()  # The latest facts that may bear on all the terms of a total.
        self.reach = 1
        self.bound: Node | None = None
        self.search: Hashable = None  # The search for a chain that it belongs to.

    def child(self) -> Context:
        other = Context.__new__(Context)
        vars(other).update(vars(self))
        other.simplex, other.known, other.marks = self.simplex.copy(), self.known.copy(), self.marks.copy()
        other.comparisons, other.clauses = self.comparisons.copy(), self.clauses.copy()
        other.universals, other.unseen = self.universals.copy(), self.unseen.copy()
        other.monomials, other.atoms, other.indices = self.monomials.copy(), self.atoms.copy(), self.indices.copy()
        other.tables, other.lasting = {}, self.lasting.copy()
        self.session.spend(1 + len(self.known) // 40)
        return other

    def emptied(self) -> Context:
        """A context of the same proof that knows nothing."""
        other = Context(self.session, self.knowledge)
        other.bound, other.assumed = self.bound, self.assumed
        return other

    def only(self, keep: Callable[[Node], bool]) -> Context:
        """A context with just those known formulas that `keep` accepts."""
        other = self.emptied()
        for formula, fact in self.known.items():
            if keep(formula):
                other.add(fact)
        return other

    def assuming(self, *formulas: Node) -> Context:
        """A child that also holds these. What it proves has them as hypotheses, until they are discharged."""
        other = self.child()
        for formula in formulas:
            other.add(assume(formula))
        return other

    def add(self, fact: Fact | None, generation: int = 0, stated: bool = False) -> bool:
        """Learn a fact, if there is one. Returns whether it is new. One that is `stated` counts as a hypothesis."""
        if fact is None or (formula := fact.formula) in self.known or formula is TRUE:
            return False
        self.session.spend(2)
        self.known[formula] = fact
        if formula in fact.hypotheses:
            stated, self.assumed = True, self.assumed if formula in self.assumed else (*self.assumed, formula)
        if stated and formula.op in ("ge", "gt", "eq", "or"):
            self.stated = (*self.stated, fact)
        if (formula in fact.hypotheses or (fact.hypotheses and formula.op == "all" and not generation)) and _is_general(
            formula
        ):
            self.general = (*self.general[-MAX_GENERAL:], formula)
        match formula.op:
            case "ge" | "gt" | "eq":
                self.comparisons.append(fact)
                self.simplex.add(fact)
            case "and":
                for part in split(fact):
                    self.add(part, generation, stated)
                return True
            case "or":
                return self._add_clause(fact, generation, stated)
            case "any":
                return self.add(choose(fact)[1], generation, stated)
            case "ne":
                self.add(trichotomy(fact), generation)
            case _:
                if formula.op == "all":
                    self.universals.append(fact)
                if denial := self.known.get(negate(formula)):
                    self.simplex.add(resolve(fact, denial))
        self.unseen.append((formula, generation))
        return True

    def _add_clause(self, clause: Fact, generation: int, stated: bool) -> bool:
        if clause.formula is FALSE:
            self.simplex.add(clause)
        elif any(part in self.known for part in clause.formula.args):
            return False
        elif denials := [denial for part in clause.formula.args if (denial := self.known.get(negate(part)))]:
            return self.add(resolve(clause, *denials), generation, stated)
        else:
            self.clauses.append(clause)
            self.unseen.append((clause.formula, generation))
        return True

    def mention(self, term: Poly | Node) -> None:
        """Take an interest in a term: its atoms get their axioms, and its indices their instances."""
        if _MENTIONED.add(self, term):
            self.unseen.append((term, 0))

    def conflict(self) -> Fact | None:
        found = self.simplex.check()
        self._pay()
        return found

    def entails(self, goal: Node) -> Fact | None:
        """The goal, if it is known, or a linear consequence of the comparisons."""
        if goal is TRUE:
            return TRUTH
        found = self.known.get(goal) or entailed(self.simplex, goal)
        if self.simplex.conflict:
            self.session.notice(self.simplex.conflict)
        self._pay()
        return found

    def _pay(self) -> None:
        pivots, self.simplex.pivots = self.simplex.pivots, 0
        self.session.spend(1 + pivots // 20)

    def prove(self, goal: Node, effort: int = QUICK) -> Fact | None:
        """A fact whose formula is exactly the goal."""
        return TRUTH if goal is TRUE else self.known.get(goal) or self.knowledge.prove(self, goal, effort)

    def may_hold(self, formula: Node) -> bool:
        """False if the formula fails at a sample point, so that there is no use in trying to prove it."""
        if not (samples := self.session.samples) or not formula.args:
            return formula is not FALSE
        fails = samples.refute(formula, self.assumed)
        self.session.spend(samples.work())
        return not fails

    def signs(self, p: Poly) -> set[int]:
        """Those of -1, 0 and 1 that p has as its sign at a sample point."""
        if not (samples := self.session.samples):
            return set()
        found = samples.signs(p, self.assumed)
        self.session.spend(samples.work())
        return found

    def instance(self, name: str, /, **values: Any) -> Fact | None:
        """An axiom or lemma at these values, with its premises as hypotheses. None if it is not in reach.

        A value is a number, a polynomial, a kernel function, or a Python function of the indices (and then of the
        outcome, for a random variable).
        """
        return self.knowledge.instance(self.session, name, values)

    def rule(self, name: str, effort: int = QUICK, /, **values: Any) -> Fact | None:
        """The conclusion of an axiom or lemma, if its premises can be proved."""
        return with_proofs(self, self.instance(name, **values), effort=effort)

    def first_lemma(self, kind: Kind, atom: Node) -> Fact | None:
        """The conclusion of the first lemma that is used in this way at the atom, and whose premises plainly hold."""
        facts = (self.rule(name, **values) for name, values in self.knowledge.lemmas.find(kind, atom))
        return next(filter(None, facts), None)

    def cached(self, attempt: Callable[..., T | None], *arguments: Any) -> T | None:
        """attempt(self, *arguments), worked out once in this context. One that leads back to itself gets None."""
        if (key := (attempt, *arguments)) not in self.tables:
            self.tables[key] = None
            try:
                self.tables[key] = attempt(self, *arguments)
            except BaseException:
                self.tables.pop(key, None)
                raise
        return self.tables.get(key)

    def about(self, atom: Node, rule: Callable[..., Fact | None], *arguments: Any) -> Fact | None:
        """The rule's result. Looking into a total is dear, so that is done again only after a new assumption on it."""
        if atom.op not in TOTALS:
            return rule(self, *arguments)
        state = next((formula for formula in reversed(self.general) if not formula.free.isdisjoint(atom.free)), None)
        key = rule, atom
        if (before := self.lasting.get(key)) and before[0] == state:
            return before[1]
        if key in self.session.active:
            return None
        fact = self.session.once(key, rule, self, *arguments)
        self.lasting[key] = state, fact
        return fact

    def for_each(self, lo: Poly, hi: Poly) -> tuple[Context, Node]:
        """A child with a new integer in range(lo, hi), and that integer. `for_all` closes what it proves."""
        if (lo, hi) not in (binders := _BINDERS.of(self)):
            var = self._variable_for(lo, hi)
            binders[lo, hi] = self._binding(var, within(as_poly(var), lo, hi))
        return binders[lo, hi]

    def at_any_outcome(self) -> tuple[Context, Node]:
        """A child with a new outcome, and that outcome. `generalize` closes what it proves."""
        if () not in (binders := _BINDERS.of(self)):
            binders[()] = inner, _ = self._binding(self._variable_for())
            # Bounds on tails and moments stay known, but nothing at one outcome comes of working on them.
            inner.universals = [fact for fact in self.universals if not _is_about_a_tail(fact.formula)]
            inner.comparisons = [fact for fact in self.comparisons if not _is_about_a_tail(fact.formula)]
            inner.monomials = {m: None for m in self.monomials if not any(map(_is_about_a_tail, m))}
        return binders[()]

    def _variable_for(self, *ends: Poly) -> Node:
        """The same one in each context that opens this binder here, so that they share their instances."""
        earlier = _VARIABLES.of(self.session).setdefault((self.bound, ends), [])
        for var in earlier:
            if not any(var in formula.free for formula in self.known):
                return var
        earlier.append(self.session.fresh(integer=bool(ends)))
        return earlier[-1]

    def _binding(self, var: Node, *formulas: Node) -> tuple[Context, Node]:
        inner = self.assuming(*formulas)
        inner.bound = var
        return inner, var

    def is_outer(self, *atoms: Node) -> bool:
        """Whether one is a total that counts as a mere number here.

        A conditional mean does, and one from outside the innermost binder, as looking into that again would never end.
        """
        totals = (atom for atom in atoms if atom.op in TOTALS)
        return any((self.bound is not None and self.bound not in a.free) or is_conditional(a) for a in totals)


@lru_cache(maxsize=5_000)
def _is_general(formula: Node) -> bool:
    if formula.op in COMPARISONS or formula.op == "or":
        return all(not var.args[2] for var in formula.free)
    return True


@lru_cache(maxsize=5_000)
def _is_about_a_tail(node: Node) -> bool:
    var = node.args[0].args[0] if node.op == "all" else None
    # A law, given for each member of a family, also says what holds at every outcome.
    if var and not var.integer and any(inner.op == "at" and inner.args[-1].atom is var for inner in nodes_in(node)):
        return False
    means = (inner for inner in nodes_in(node) if inner.op == "E")
    return any(atom.op in ("exp", "indicator") for mean in means for atom in mean.args[0].args[1].atoms())


def for_all(var: Node, lo: Poly, hi: Poly, fact: Fact) -> Fact:
    """From a fact of `Context.for_each`: it holds throughout the range."""
    return generalize(var, discharge(within(as_poly(var), lo, hi), fact))


def as_clause(instance: Fact | None) -> Fact | None:
    """An instance of a rule, as "some premise fails, or the conclusion holds"."""
    for premise in sorted(instance.hypotheses, key=by_key) if instance else ():
        instance = discharge(premise, instance)  # type: ignore[arg-type]
    return instance


def by_cases(clause: Fact, goal: Node, prove_case: Callable[[Node], Fact | None]) -> Fact | None:
    """The goal, if `prove_case` gives it under each alternative of the clause."""
    denial = negate(goal)
    remaining = clause
    for case in disjuncts(clause.formula):
        proof = prove_case(case)
        if proof is None or case not in proof.hypotheses:
            return proof
        remaining = resolve(remaining, discharge(case, resolve(proof, assume(denial))))
    return discharge(denial, remaining)


def brought_here(ctx: Context, fact: Fact) -> Fact | None:
    """A fact from another context, if all that it rests on is known here."""
    known = [ctx.known.get(hypothesis) for hypothesis in fact.hypotheses]
    return cut(fact, *[k for k in known if k and k.formula not in k.hypotheses]) if all(known) else None


def kept(ctx: Context, key: Hashable, attempt: Callable[..., Fact | None], *arguments: Any) -> Fact | None:
    """attempt(*arguments), unless the proof that was last found for this key, in any context, serves here too."""
    proofs = _KEPT.of(ctx.session)
    if (fact := proofs.get(key)) and (fact := brought_here(ctx, fact)):
        return fact
    if fact := attempt(*arguments):
        proofs[key] = fact
    return fact


def opened(ctx: Context, f: Node) -> tuple[Node, Any]:
    """A new variable for the function, and its value there."""
    var = ctx.session.fresh(f.args[0].integer)
    return var, o.apply(f, as_poly(var))


def all_proved(formulas: Iterable[Node], prove: Callable[[Node], Fact | None]) -> list[Fact] | None:
    """A proof of each in turn. It stops at the first that has none."""
    facts = []
    for formula in formulas:
        if not (fact := prove(formula)):
            return None
        facts.append(fact)
    return facts


def with_premises(instance: Fact | None, prove: Callable[[Node], Fact | None], *proofs: Fact | None) -> Fact | None:
    """The conclusion of a rule, from proofs of some of its premises. `prove` is asked for the others."""
    if instance is None or None in proofs:
        return None
    given = {proof.formula: proof for proof in proofs if proof}
    if (others := all_proved(in_order(instance.hypotheses - given.keys()), prove)) is None:
        return None
    return cut(instance, *given.values(), *others) if given or others else instance


def with_proofs(ctx: Context, instance: Fact | None, *proofs: Fact | None, effort: int = LINEAR) -> Fact | None:
    """The same, where the context must prove the others."""
    prove = partial(briefly, ctx) if effort == BRIEFLY else partial(ctx.prove, effort=effort)
    return with_premises(instance, prove, *proofs)


def in_order(premises: Iterable[Node]) -> list[Node]:
    """The simplest first."""
    return sorted(premises, key=lambda premise: (premise.height, premise.key))


def briefly(ctx: Context, goal: Node) -> Fact | None:
    return ctx.prove(goal) or ctx.session.within(SIDE_WORK, ctx.prove, goal, NORMAL)
