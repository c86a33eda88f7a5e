"""The table of methods, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from derive.kernel import Fact
from derive.kernel.nodes import Node
from derive.prover.core.context import NORMAL, Context
from derive.prover.core.plans import by_clearing
from derive.prover.core.reducing import by_factor, by_one_fact
from derive.prover.engines.analysis.abstraction import by_analysis, by_analytic_bounds, by_analytic_hypotheses
from derive.prover.engines.termwise import by_terms, by_terms_as_written, by_terms_with_hypotheses
from derive.prover.theories.extrema.suprema import by_least_bound, prove_bounded
from derive.prover.theories.extrema.unwrapping import by_each_value, by_unwrapping
from derive.prover.theories.limits.convergence import by_limits, prove_limit
from derive.prover.theories.probability.chernoff import by_chernoff, by_exponential_moment, by_mgf
from derive.prover.theories.probability.events import by_markov
from derive.prover.theories.probability.independence import prove_independent
from derive.prover.theories.probability.integrability import prove_integrable
from derive.prover.theories.probability.moments import by_second_moment
from derive.prover.theories.probability.unions import by_independent_events, by_union
from derive.prover.theories.sequences.closed_forms import by_closed_forms
from derive.prover.theories.sequences.estimates import by_estimates
from derive.prover.theories.sequences.induct import by_automatic_induction
from derive.prover.theories.sequences.neighbours import by_neighbours
from derive.prover.theories.sequences.witnesses import by_remainders, prove_existence
from derive.prover.theories.sums.convexity import by_jensen, by_log_tangent
from derive.prover.theories.sums.factorwise import by_factors
from derive.prover.theories.sums.lifting import by_averaging, by_lifting
from derive.prover.theories.sums.norms import by_norms
from derive.prover.theories.sums.rearranging import by_rearranged_facts, by_rearranging
from derive.prover.theories.sums.reindexing import by_shifting, by_transposing

Run = Callable[[Context, Node, int], Fact | None]


class Method(NamedTuple):
    """`run(context, goal, effort)` gives a fact whose formula is the goal, or None, at once if it does not apply.

    It is tried at the efforts from `least` to `most`, on goals with one of these `relations`: before the general
    search if it is `early`, and on the goal's normal form if `normal`. It gets `share` times the usual work.
    """

    run: Run
    least: int
    most: int = 9
    relations: tuple[str, ...] = ("ge", "gt")
    early: bool = False
    normal: bool = True
    share: int = 1


WITH_EQUATIONS = ("ge", "gt", "eq")
METHODS: list[Method] = [
    Method(by_one_fact, NORMAL, early=True),
    Method(by_rearranging, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_rearranged_facts, NORMAL, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_norms, NORMAL, early=True, normal=False),
    Method(by_transposing, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_shifting, NORMAL, relations=("ge", "eq"), early=True, normal=False),
    Method(by_independent_events, NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_union, NORMAL, early=True, normal=False),
    Method(by_least_bound, NORMAL, relations=("ge",), early=True, normal=False),
    Method(by_markov, NORMAL, NORMAL, early=True, normal=False),
    Method(by_log_tangent, NORMAL, early=True),
    Method(by_jensen, NORMAL, early=True),
    Method(by_factors, NORMAL, relations=("ge", "eq"), early=True),
    Method(by_mgf, NORMAL, early=True),
    Method(by_chernoff, NORMAL, early=True, share=3),
    Method(by_exponential_moment, NORMAL, early=True, share=3),
    Method(by_each_value, NORMAL, early=True),
    Method(by_factor, NORMAL, early=True),
    Method(partial(by_neighbours, merging=True), NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_closed_forms, NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_clearing, NORMAL, NORMAL, relations=("eq",), early=True),
    Method(partial(by_automatic_induction, isolated=True), NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(partial(by_estimates, isolated=True), NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_terms_as_written, NORMAL, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_terms, NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_analysis, NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_analytic_bounds, NORMAL, early=True),
    Method(partial(by_unwrapping, ops=("greatest",)), NORMAL),
    Method(by_terms_with_hypotheses, NORMAL, relations=WITH_EQUATIONS),
    Method(by_limits, NORMAL, 3, relations=("ge", "gt", "ne")),
    Method(by_unwrapping, NORMAL),
    Method(by_lifting, NORMAL, relations=WITH_EQUATIONS),
    Method(by_analytic_hypotheses, NORMAL),
    Method(by_neighbours, NORMAL, relations=WITH_EQUATIONS),
    Method(by_estimates, NORMAL, relations=WITH_EQUATIONS),
    Method(by_automatic_induction, NORMAL, relations=WITH_EQUATIONS, normal=False),
    Method(by_remainders, NORMAL, relations=(*WITH_EQUATIONS, "ne")),
    Method(by_second_moment, 3),
]

# Goals that are not comparisons, by their operator. These are tried at every effort.
PREDICATES: dict[str, Run] = {
    "integrable": prove_integrable,
    "independent": prove_independent,
    "tends": prove_limit,
    "not": by_limits,
    "any": lambda *task: prove_bounded(*task) or prove_existence(*task) or by_averaging(*task),
}
