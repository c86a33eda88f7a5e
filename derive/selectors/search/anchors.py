"""Risks that meet a hypothesis which chance does not, such as `R[1] - R[0] == 0.013`. The refuter solves for them."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import islice

from derive.refuter import Real, search
from derive.selectors.guarantee import NAMES, Guarantee, names_in
from derive.terms import FALSE, Statement, Sym, Term, declare, num, parse, substitute

_WIDTHS, _STAGES = (2, 3, 5), 6
_RANGES = ("all(B/4 <= R[j] <= 3*B/4 for j in range(M))", "all(0 <= R[j] <= B for j in range(M))")
_MINIMISER = "0 <= jstar < M and all(R[jstar] <= R[j] for j in range(M))"


def anchors(
    guarantee: Guarantee, top: float, allows: Callable[[int], bool], over: Callable[[], bool]
) -> dict[int, list[Fraction]]:
    """Such risks for each of a few numbers of candidates, away from the ends of their range where that can be."""
    hypotheses = [h for h in guarantee.about(frozenset({"R", "M", "B", "jstar"})) if "R" in names_in(h)]
    found: dict[int, list[Fraction]] = {}
    for M in filter(allows, _WIDTHS) if hypotheses else ():
        values: dict[Sym, Term] = {
            NAMES["M"]: num(M),
            NAMES["B"]: num(Fraction(top)),
            NAMES["R"]: declare({"R": f"real[{M}]"})["R"],
        }
        for limits in _RANGES:
            given = [substitute(h, values) for h in (*hypotheses, parse(limits, NAMES), parse(_MINIMISER, NAMES))]
            for stage in islice(search(Statement(FALSE, {str(h): h for h in given})), _STAGES):
                if stage and not any(isinstance(risk, Real) for risk in stage.values.fixed["R"]):
                    found[M] = [Fraction(int(r.numerator), int(r.denominator)) for r in stage.values.fixed["R"]]
                if over():
                    return found
            if M in found:
                break
    return found
