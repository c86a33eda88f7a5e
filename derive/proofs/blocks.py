"""The steps of a proof other than chains and `use`. `name=` lets a later step give this one as its reason."""

from __future__ import annotations

from derive.proofs.citing import By, read_reasons
from derive.proofs.context import Vocabulary
from derive.proofs.drafts import Draft, Proof, define_in, flattened, read_steps
from derive.proofs.source import Source, at
from derive.proofs.steps import Assume, Cases, Define, Have, Induction, Obtain, shows
from derive.terms import INT, ONE, InputError, Sym, Term, conjunction, free_symbols, op, substitute, to_text
from derive.terms.reader import Expression, Given, is_sympy, listed

INDUCTION_HYPOTHESIS = "induction hypothesis"


def have(
    first: Expression, claim: Expression = None, /, *, by: By = None, proof: Proof = (), name: str | None = None
) -> Draft:
    """An intermediate claim: `have(claim)`, or `have("name", claim)`."""
    name, claim, steps = (name, first, flattened(proof)) if claim is None else (first, claim, flattened(proof))

    def read(context: Vocabulary, source: Source) -> Have:
        if not isinstance(name, str | None):
            raise InputError('have takes a claim, or a name and a claim, as in have("small", x <= 1)')
        goal = context.condition(claim)
        inner = context.inner(goal) if steps else context
        body = read_steps(steps, inner)
        return Have(goal, read_reasons(by, inner, source), body, name=name, source=source)

    return Draft(read, claim, by, steps)


def define(head: Expression, value: Expression) -> Draft:
    """A name for a number or a condition: `define("eps", ...)`, or with parameters `define("D[j]", ...)`."""
    return Draft(lambda context, source: define_in(context, head, value, source), value)


def obtain(variable: Expression, condition: Expression, *, by: By = None, name: str | None = None) -> Draft:
    """Show that some value of the variable meets the condition, and go on with it."""

    def read(context: Vocabulary, source: Source) -> Obtain:
        reasons = read_reasons(by, context, source)
        symbol, assumed = context.bind(variable)
        return Obtain(symbol, conjunction(*assumed, context.condition(condition)), reasons, name=name, source=source)

    return Draft(read, variable, condition, by)


class _BlockDraft(Draft):
    def __init__(self, variables: Expression, given: Given, steps: Proof, claim: Expression, name: str | None) -> None:
        self.variables, self.given, self.steps = flattened(variables), listed(given), flattened(steps)
        self.claim, self.name = claim, name
        super().__init__(lambda context, _: self.block(context), self.variables, self.given, self.steps, claim)

    def block(self, context: Vocabulary, goal: Term | None = None) -> Assume:
        inner = context.inner(goal)
        bound = [inner.bind(variable, vector=True) for variable in self.variables]
        given = {to_text(fact): fact for _, assumed in bound for fact in assumed}
        for name, value in self.given:
            condition = inner.condition(value, "an assumption")
            inner.name_fact(name, condition)
            given[name or to_text(condition)] = condition
        if self.claim is not None:
            inner.goal = inner.condition(self.claim)
        steps = read_steps(self.steps, inner)
        if inner.goal is None and (not steps or isinstance(steps[-1], Define | Obtain)):
            raise InputError("this block shows nothing: end it with a step that does, or give it a claim=")
        if inner.goal is None and (shown := shows(steps[-1])):
            for step in steps:
                if isinstance(step, Obtain) and step.variable in free_symbols(inner.expand(shown)):
                    raise InputError(
                        f"{step.variable} is obtained inside this block, and means nothing after it. "
                        f"End with a step that does not mention it, such as any(... for {step.variable} in ...)"
                    )
        variables = tuple(symbol for symbol, _ in bound)
        return Assume(variables, given, steps, inner.goal, name=self.name, source=self.source)


def for_any(
    variables: Expression, *steps: Proof, given: Given = (), claim: Expression = None, name: str | None = None
) -> Draft:
    """Show the claim, or else what the last step shows, for all values of the variables that meet `given`."""
    return _BlockDraft(variables, given, steps, claim, name)


def suppose(condition: Given, *steps: Proof, claim: Expression = None, name: str | None = None) -> Draft:
    """Show that the condition implies the claim, or else what the last step shows. It may be a random event."""
    return _BlockDraft((), condition, steps, claim, name)


on_event = suppose


def cases(*branches: Expression, claim: Expression = None, name: str | None = None) -> Draft:
    """Show the claim, or else the one being proved, in each case. A case is a `suppose`, or just its condition."""
    blocks = [b if isinstance(b, Draft) else _BlockDraft((), b, (), None, None) for b in flattened(branches)]

    def read(context: Vocabulary, source: Source) -> Cases:
        goal = context.goal if claim is None else context.condition(claim)
        if goal is None or not blocks:
            raise InputError("cases needs at least one case, and here a claim= to show in each")
        read_cases = []
        for block in blocks:
            with at(block.source):
                if not isinstance(block, _BlockDraft) or block.variables:
                    raise InputError("a case is a condition, or suppose(condition, *steps)")
                read_cases.append(block.block(context, goal))
        return Cases(tuple(read_cases), goal, name=name, source=source)

    return Draft(read, blocks, claim)


def induction(
    variable: Expression,
    claim: Expression,
    *,
    start: Expression = None,
    base: Proof = (),
    step: Proof = (),
    name: str | None = None,
) -> Draft:
    """Show the claim for every integer from `start` on: by default from 0, or from 1 for a positive symbol.

    `base` shows it at `start`. `step` shows it at the variable plus 1, from the "induction hypothesis".
    """
    base_steps, next_steps = flattened(base), flattened(step)

    def read(context: Vocabulary, source: Source) -> Induction:
        first = context.number(int(bool(getattr(variable, "is_positive", False))) if start is None else start)
        if is_sympy(variable) and variable.is_Symbol and start is not None:
            from derive.terms.symbolic.guards import check_start

            check_start(variable, first, context.reader.originals.values())
        inner = context.inner(None)
        symbol, _ = inner.bind(variable, INT)
        if symbol.type != INT:
            raise InputError(f"induction needs a plain integer variable, and {symbol} is not one")
        goal = inner.condition(claim)
        at_start = inner.inner(substitute(goal, {symbol: first}))
        at_start.record(Define(symbol, (), first, source=source))
        inner.goal = substitute(goal, {symbol: successor(symbol)})
        inner.facts[INDUCTION_HYPOTHESIS] = goal
        proofs = read_steps(base_steps, at_start), read_steps(next_steps, inner)
        return Induction(symbol, first, goal, *proofs, name=name, source=source)

    return Draft(read, variable, claim, start, base_steps, next_steps)


def successor(variable: Sym) -> Term:
    return op("add", variable, ONE)
