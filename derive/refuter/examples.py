"""Values that meet a statement's hypotheses, found as counterexamples to the claim `False`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

from derive.refuter.descent import descend
from derive.refuter.exact.judge import Counterexample, judge
from derive.refuter.exact.values import Values
from derive.refuter.explorer import SIZES, Explorer, dig
from derive.refuter.ground.tape import FOUND
from derive.refuter.hunt import Hunt
from derive.terms import FALSE, TRUE, Statement, Term
from derive.terms.tree import OVER_INTERVALS

PATIENCE, MAX_TRIED = 3_000_000, 200
_VARIED_SIZES = (1, 2, 2, 3, 3, 4, 5, 6)


def _explorer(statement: Statement, seed: int) -> Explorer:
    return Explorer(Statement(FALSE, statement.given, statement.symbols), seed)


def has_total(term: Term) -> bool:
    """Whether it has an integral or a series, which cannot be unrolled."""
    return not term.operators.isdisjoint({*OVER_INTERVALS, "series", "summable"})


def without_totals(statement: Statement) -> Statement:
    plain = {name: term for name, term in statement.given.items() if not has_total(term)}
    return Statement(statement.claim, plain, statement.symbols)


def instance(statement: Statement) -> Values | None:
    """Small round values that meet the hypotheses, which shows that they do not contradict each other."""
    if any(map(has_total, statement.given.values())):
        return next(instances(statement), None)
    explorer = _explorer(statement, 0)
    sizes = cycle((1, *SIZES))
    while explorer.work < PATIENCE:
        if found := explorer.visit(next(sizes), 20_000, partial(dig, allowance=20_000)):
            return found.values
    return None


def instances(statement: Statement, seed: int = 0) -> Iterator[Values]:
    """Varied values that meet the hypotheses, with many ties and boundary cases. Ends if no more can be found."""
    if any(map(has_total, statement.given.values())):
        drawn = islice(instances(without_totals(statement), seed), MAX_TRIED)
        yield from (values for values in drawn if judge(Statement(TRUE, statement.given), values) == "holds")
        return
    explorer = _explorer(statement, seed)
    rng, last = explorer.rng, 0
    while (idle := explorer.work - last) < PATIENCE:
        size = rng.choice(_VARIED_SIZES if idle < PATIENCE // 4 else SIZES)
        hunt = explorer.open(explorer.outline.draw(size, rng), 100_000)
        if found := explorer.spend(hunt, _draw):
            yield found.values
            last = explorer.work


def _draw(hunt: Hunt) -> Counterexample | None:
    tape = hunt.tape(hunt.rng.choice((0.0, 1.5, 3.0)))
    for _ in range(10):
        raw = hunt.sampler.draw(0.5)
        if tape.sample(raw, hunt.rng) <= FOUND:
            return hunt.check(tape, raw)
    return hunt.check(tape, descend(tape, hunt.sampler, raw, 150)[1]) if tape.free else None
