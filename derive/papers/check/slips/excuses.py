"""Steps that exact values break, and for which the text leaves no excuse."""

from __future__ import annotations

from derive.papers.check.slips.introductions import Introductions, Verdicts
from derive.papers.check.slips.models import has_alibi, holds_for_numbers
from derive.papers.check.slips.suspicion import Suspicion
from derive.papers.math.names import OPAQUE
from derive.papers.math.syntax import free_names
from derive.papers.prose.facts import PaperStep
from derive.papers.prose.readings import TermReader
from derive.refuter import Values, holds
from derive.terms import Term, free_symbols


def from_counterexample(
    step: PaperStep, term: Term, reader: TermReader, introductions: Introductions, verdicts: Verdicts
) -> Suspicion | None:
    symbols = free_symbols(term)
    if _needs_commuting(step, term) and holds_for_numbers(step, reader.usage):
        return Suspicion("it holds for numbers, but nothing says that these matrices commute", 40)
    has_arrays = any(symbol.shape or symbol.type.sizes for symbol in symbols)
    is_plain = not any(OPAQUE in symbol.name for symbol in symbols)
    if is_plain and introductions.are_read(step, has_arrays, reader, verdicts) and not has_alibi(step, reader.usage):
        return Suspicion("the values break it, and meet all that the text has said of its symbols", 40)
    return None


def _needs_commuting(step: PaperStep, term: Term) -> bool:
    names = free_names(step.node)
    said = [fact for fact in (*step.facts, *step.ignored) if names & free_names(fact.node)]
    if step.hedge or any(fact.role == "case" for fact in step.facts) or not all(map(str.isupper, names)):
        return False
    # A trace lets factors go round, and a transpose may stand on what is symmetric.
    is_product = "matmul" in term.operators and not term.operators & {"trace", "inner", "det", "outer"}
    is_product = is_product and ("transpose" not in term.operators or _fails_for_symmetric_matrices(term))
    return is_product and all(fact.node.text in ("invertible", "∈") or fact.step for fact in said)


def _fails_for_symmetric_matrices(term: Term) -> bool:
    symbols = free_symbols(term)
    matrices = [symbol for symbol in symbols if len(symbol.shape) == 2]
    values: dict[str, object] = {symbol.name: 2 for symbol in symbols if not symbol.shape}
    values |= {symbol.name: [[k + 2, 1], [1, k * k + 3 * k + 3]] for k, symbol in enumerate(matrices)}
    return len(values) == len(symbols) and holds(term, Values.of(values)) is False
