"""The procedures of the engines and the theories, each kind in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from derive.kernel import Fact
from derive.kernel.nodes import Node, NodeOp
from derive.prover.core.context import LINEAR, NORMAL, Context
from derive.prover.core.instances import instantiate_widely
from derive.prover.core.knowledge import AtomRule, Learner, Method, Run
from derive.prover.core.learners import (
    learn_atom_cases,
    learn_choices_in_products,
    learn_congruences,
    learn_indicator_products,
    learn_integer_cuts,
    learn_lemmas,
    learn_membership,
    learn_orders,
    reach_further,
)
from derive.prover.core.normal_forms import learn_normal_forms
from derive.prover.core.plans import by_clearing
from derive.prover.core.reducing import by_factor
from derive.prover.core.signs import learn_signs
from derive.prover.engines.chaining.descent import (
    by_cases_of_conditions,
    by_cases_of_values,
    by_denominators,
    through_conditions,
    through_operators,
    through_totals,
)
from derive.prover.engines.chaining.facts import by_dropping, by_facts
from derive.prover.engines.chaining.lemmas import by_closing_lemmas, by_lemmas
from derive.prover.engines.chaining.search import by_chaining
from derive.prover.engines.chaining.spreading import by_spreading
from derive.prover.engines.numbers import by_numbers
from derive.prover.engines.termwise import by_known_terms, by_terms, by_terms_with_hypotheses
from derive.prover.engines.theorems import by_theorems
from derive.prover.theories.conditioning.agreement import prove_determined
from derive.prover.theories.conditioning.averages import means_by_laws
from derive.prover.theories.conditioning.calculus.restating import with_normal_means
from derive.prover.theories.conditioning.efron_stein import by_efron_stein
from derive.prover.theories.conditioning.exchanges import integrable_by_exchange
from derive.prover.theories.conditioning.freezing import by_holding_fixed
from derive.prover.theories.conditioning.goals import (
    by_conditioning,
    conditioning_method,
    integrable_by_conditioning,
    with_conditioning,
)
from derive.prover.theories.conditioning.identical import prove_identical
from derive.prover.theories.conditioning.likeness import by_likeness
from derive.prover.theories.conditioning.normal_forms import of_conditional_mean
from derive.prover.theories.conditioning.products import mgf_along_a_filtration
from derive.prover.theories.conditioning.separation import prove_apart
from derive.prover.theories.conditioning.symmetric_information import with_symmetric_information
from derive.prover.theories.conditioning.towers import by_towers
from derive.prover.theories.counting.normal_forms import learn_cases_of_combs, learn_signs_of_powers, of_comb, of_power
from derive.prover.theories.elementary.estimates import by_log_tangents, by_magnitudes
from derive.prover.theories.elementary.normal_forms import of_abs, of_exp, of_indicator, of_inverse, of_log, of_sqrt
from derive.prover.theories.extrema.each_value import by_each_value
from derive.prover.theories.extrema.peaks import bounded_by_a_peak, of_sup
from derive.prover.theories.extrema.suprema import by_each_member, by_least_bound, learn_suprema, prove_bounded
from derive.prover.theories.integrals.convergence import prove_has_integral, prove_measurable
from derive.prover.theories.integrals.estimates import by_integration, by_known_totals
from derive.prover.theories.integrals.means import by_integrating_means, integrable_by_integrating
from derive.prover.theories.integrals.rules import of_integral, of_series, sign_of_integral, sign_of_series
from derive.prover.theories.integrals.series import prove_summable
from derive.prover.theories.limits.convergence import by_limits, prove_limit
from derive.prover.theories.matrices.convexity import prove_member
from derive.prover.theories.matrices.determinants import of_det, sign_of_det
from derive.prover.theories.matrices.estimates import by_vectors
from derive.prover.theories.matrices.goals import (
    by_linear_algebra,
    facts_in_sight,
    prove_equal_vectors,
    prove_for_some_vector,
    with_products,
    with_squares,
    with_vectors,
)
from derive.prover.theories.matrices.jensen import by_jensen_for_names
from derive.prover.theories.matrices.means import with_bounded_entries, with_entries_first
from derive.prover.theories.probability.chernoff import by_chernoff, by_exponential_moment, by_likely_moves
from derive.prover.theories.probability.choices import by_one_option
from derive.prover.theories.probability.constants import by_an_outcome, means_of_sums
from derive.prover.theories.probability.events import by_independent_events
from derive.prover.theories.probability.independence import prove_independent
from derive.prover.theories.probability.integrability import prove_integrable
from derive.prover.theories.probability.laws import by_laws, total_probabilities
from derive.prover.theories.probability.mgf import by_mgf
from derive.prover.theories.probability.normal_forms import of_mean, sign_of_mean
from derive.prover.theories.probability.ranges import ranges_of_means
from derive.prover.theories.probability.tails import by_centres, by_markov, by_needed_moments
from derive.prover.theories.probability.unions import by_covering, by_good_event, by_union
from derive.prover.theories.sequences.closed_forms import by_closed_forms, learn_closed_forms
from derive.prover.theories.sequences.estimates import by_one_estimate
from derive.prover.theories.sequences.induct import by_automatic_induction, by_inductions
from derive.prover.theories.sequences.integrals import by_integrals, by_normalisers, by_running_sums
from derive.prover.theories.sequences.neighbours import by_neighbours, learn_neighbours
from derive.prover.theories.sequences.ranges import (
    by_one_term,
    by_order_of_ends,
    by_ranges,
    by_slow_factors,
    by_thresholds,
)
from derive.prover.theories.sequences.recurrences import learn_recurrences
from derive.prover.theories.sequences.states import (
    by_recurrences,
    entrywise_recurrences,
    integrable_states,
    positive_states,
)
from derive.prover.theories.sequences.telescoping import by_path_lengths, by_potentials, by_weighted_steps
from derive.prover.theories.sequences.visits import by_visits, inhabited_ranges, with_partitions
from derive.prover.theories.sequences.witnesses import by_remainders, prove_existence
from derive.prover.theories.sums.convexity import by_jensen
from derive.prover.theories.sums.counts import counts_in_pairs, signs_of_sums, terms_below_sums
from derive.prover.theories.sums.entropy import by_entropy
from derive.prover.theories.sums.factorwise import by_factors
from derive.prover.theories.sums.hoeffding import by_weighted_hoeffding
from derive.prover.theories.sums.lifting import by_averaging, by_lifting
from derive.prover.theories.sums.normal_forms import of_prod, of_sum, sign_of_sum
from derive.prover.theories.sums.norms import by_norms
from derive.prover.theories.sums.orthogonality import by_orthogonality
from derive.prover.theories.sums.ranks import by_ranks
from derive.prover.theories.sums.rearranging import by_rearranged_facts, by_rearranging, learn_rearrangements
from derive.prover.theories.sums.squares import by_cauchy_schwarz
from derive.prover.theories.sums.symmetry import by_symmetry
from derive.prover.theories.sums.vanishing import gaps_below_sums

WITH_EQUATIONS: tuple[NodeOp, ...] = ("ge", "gt", "eq")
METHODS: list[Method] = [
    Method(by_known_terms, NORMAL, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_norms, NORMAL, NORMAL, early=True, normal=False),
    Method(by_likeness, NORMAL, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False, share=2),
    Method(by_efron_stein, NORMAL, relations=("ge",), early=True, normal=False, share=4),
    Method(by_one_option, NORMAL, early=True, normal=False),
    Method(by_holding_fixed, NORMAL, NORMAL + 1, relations=("ge", "eq"), early=True, normal=False, share=3),
    Method(by_conditioning, NORMAL, relations=("ge", "eq"), early=True, normal=False, share=3),
    Method(by_jensen_for_names, NORMAL, NORMAL + 1, early=True, normal=False),
    Method(by_linear_algebra, NORMAL, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False, share=2),
    Method(by_linear_algebra, NORMAL + 1, early=True, normal=False, share=3),
    Method(by_integration, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False, share=8),
    Method(by_numbers, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False, share=3),
    Method(by_theorems, NORMAL, NORMAL + 1, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_chaining, NORMAL + 1, relations=WITH_EQUATIONS, early=True, normal=False, share=3),
    Method(by_rearranging, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_rearranged_facts, NORMAL, NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_norms, NORMAL + 1, early=True, normal=False),
    Method(by_likely_moves, NORMAL, NORMAL, early=True, normal=False, share=3),
    Method(by_least_bound, NORMAL, relations=("ge",), early=True, normal=False),
    Method(by_jensen, NORMAL, early=True),
    Method(by_factors, NORMAL, relations=("ge", "eq"), early=True),
    Method(by_exponential_moment, NORMAL, early=True, share=3),
    Method(by_each_value, NORMAL, early=True),
    Method(by_factor, NORMAL, early=True),
    Method(partial(by_neighbours, merging=True), NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_closed_forms, NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_clearing, NORMAL, NORMAL, relations=("eq",), early=True),
    Method(partial(by_automatic_induction, isolated=True), NORMAL, relations=WITH_EQUATIONS, early=True, normal=False),
    Method(by_one_estimate, NORMAL, NORMAL, early=True),
    Method(by_terms, NORMAL, relations=WITH_EQUATIONS, early=True),
    Method(by_integrating_means, NORMAL, relations=WITH_EQUATIONS, normal=False, share=8),
    Method(by_terms_with_hypotheses, NORMAL, relations=WITH_EQUATIONS),
    Method(by_limits, NORMAL, 3, relations=("ge", "gt", "ne")),
    Method(by_lifting, NORMAL, relations=WITH_EQUATIONS),
    Method(by_neighbours, NORMAL, relations=WITH_EQUATIONS),
    Method(by_automatic_induction, NORMAL + 1, relations=WITH_EQUATIONS, normal=False),
    Method(by_an_outcome, NORMAL, NORMAL, relations=(*WITH_EQUATIONS, "ne"), normal=False),
    Method(by_remainders, NORMAL, relations=(*WITH_EQUATIONS, "ne")),
]

# Each says whether a comparison is for one method alone, and gives that.
SOLE_METHODS = [with_entries_first(with_normal_means(with_symmetric_information(conditioning_method)))]

# Goals that are not comparisons, by their operator. These are tried at every effort.
PREDICATES: dict[NodeOp, Run] = {
    "integrable": lambda *task: (
        integrable_by_conditioning(*task)
        or with_bounded_entries(prove_integrable)(*task)
        or integrable_by_exchange(*task)
        or integrable_by_integrating(*task)
    ),
    "all": lambda *task: prove_determined(*task) or prove_identical(*task) or prove_equal_vectors(*task),
    "independent": lambda *task: prove_independent(*task) or prove_apart(*task),
    "tends": prove_limit,
    "member": prove_member,
    "has_integral": prove_has_integral,
    "measurable": prove_measurable,
    "summable": prove_summable,
    "not": by_limits,
    "any": lambda *task: (
        prove_for_some_vector(*task)
        or prove_bounded(*task)
        or bounded_by_a_peak(*task)
        or prove_existence(*task)
        or by_averaging(*task)
    ),
}


LEARNERS: list[tuple[int, Learner]] = [
    (LINEAR, learn_atom_cases),
    (LINEAR, learn_indicator_products),
    (LINEAR, lambda ctx: learn_signs(ctx, again=True)),
    (LINEAR, learn_integer_cuts),
    (LINEAR, learn_congruences),
    (LINEAR, learn_membership),
    (LINEAR, learn_orders),
    (NORMAL, lambda ctx: learn_normal_forms(ctx, again=True)),
    (NORMAL, learn_choices_in_products),
    (NORMAL, lambda ctx: learn_signs(ctx, again=True, means=True)),
    (NORMAL, learn_rearrangements),
    (NORMAL, learn_neighbours),
    (NORMAL, learn_closed_forms),
    (NORMAL, learn_recurrences),
    (NORMAL, learn_signs_of_powers),
    (NORMAL, learn_cases_of_combs),
    (NORMAL, learn_lemmas),
    (NORMAL, learn_suprema),
    (NORMAL, terms_below_sums),
    (NORMAL, counts_in_pairs),
    (NORMAL, instantiate_widely),
    (NORMAL + 1, reach_further),
]

SIGNS: dict[NodeOp, AtomRule] = {
    "sum": with_squares(sign_of_sum),
    "integral": sign_of_integral,
    "series": sign_of_series,
    "E": sign_of_mean,
    "det": sign_of_det,
}

NORMAL_FORMS: dict[NodeOp, AtomRule] = {
    "log": of_log,
    "sqrt": of_sqrt,
    "exp": of_exp,
    "inverse": of_inverse,
    "abs": of_abs,
    "indicator": of_indicator,
    "power": of_power,
    "comb": of_comb,
    "sum": with_products("sum", of_sum),
    "prod": of_prod,
    "integral": of_integral,
    "series": of_series,
    "sup": of_sup,
    "det": of_det,
    "code": with_vectors(),
    "E": lambda *task: of_conditional_mean(*task) or with_products("E", of_mean)(*task),
}


ESTIMATES = [
    by_facts,
    by_lemmas,
    by_vectors,
    by_entropy,
    by_log_tangents,
    by_magnitudes,
    by_cauchy_schwarz,
    by_orthogonality,
    by_weighted_hoeffding,
    by_union,
    by_markov,
    by_centres,
    by_chernoff,
    by_mgf,
    by_laws,
    by_towers,
    by_independent_events,
    by_dropping,
    by_ranges,
    by_slow_factors,
    by_thresholds,
    by_one_term,
    by_integrals,
    by_running_sums,
    by_normalisers,
    by_recurrences,
    by_path_lengths,
    by_weighted_steps,
    by_visits,
    by_known_totals,
    through_totals,
    through_operators,
    through_conditions,
]
MGF_BOUNDS = [mgf_along_a_filtration]
REDUCTIONS = [
    with_conditioning,
    by_spreading,
    by_ranks,
    by_potentials,
    with_partitions,
    by_inductions,
    by_order_of_ends,
    by_closing_lemmas,
    by_each_member,
    by_covering,
    by_good_event,
    by_needed_moments,
    by_cases_of_conditions,
    by_cases_of_values,
    by_denominators,
    by_symmetry,
]


CONSEQUENCES: list[Callable[[Context, Node], Iterable[Fact | None]]] = [
    signs_of_sums,
    gaps_below_sums,
    inhabited_ranges,
    entrywise_recurrences,
    integrable_states,
    positive_states,
    facts_in_sight,
    total_probabilities,
    ranges_of_means,
    means_of_sums,
    means_by_laws,
]
