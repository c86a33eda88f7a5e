"""The library by subject. Within one, a result comes after those that it rests on."""

SUBJECTS = {
    "Selection from accurate estimates": [
        "erm_bound", "approximate_erm", "penalized_bound", "penalized_bound_fitted", "gap_recovery",
    ],
    "Rates for a finite class": [
        "slow_rate_oracle", "slow_rate_oracle_scaled", "expected_excess_risk", "expected_excess_risk_scaled",
        "penalized_slow_rate", "sample_complexity", "recovery_probability", "occam_bound", "realizable_fast_rate",
        "bernstein_fast_rate",
    ],
    "Concentration and upper tails": [
        "hoeffding_lemma", "subgaussian_tail", "deviation_mgf", "hoeffding_inequality", "bernstein_mgf",
        "bernstein_inequality", "hoeffding_sum",
    ],
    "Maxima and uniform deviations": [
        "uniform_deviation", "maximal_inequality", "expected_max_deviation", "massart_lemma",
    ],
    "Optimisation and linear models": [
        "gradient_descent_regret", "sgd_rate", "smooth_descent_rate", "lasso_slow_rate", "mallows_cp",
        "linear_rademacher", "elliptical_potential",
    ],
    "Selection among trained models": [
        "holdout_oracle", "cross_validation_oracle", "structural_risk_minimization", "pac_bayes",
    ],
    "Martingales and functions of a sample": [
        "azuma", "freedman", "ville", "mcdiarmid", "efron_stein", "ucb_regret",
    ],
    "Rademacher averages": ["symmetrization", "rademacher_bound", "contraction"],
    "Integrals and series": ["mean_from_tail", "gaussian_tail", "anytime_hoeffding", "dudley"],
    "Consistency": ["risk_consistency", "recovery_consistency"],
    "Lower bounds on tails, coins and the normal law": [
        "paley_zygmund", "symmetric_tail", "central_binomial", "coin_step", "fair_coin", "normal_tail",
    ],
    "Lower bounds for any method": ["fano_inequality"],
    "Examples and counterexamples": [
        "equal_risk_example", "shrinking_gap_example", "bernoulli_tie_example", "consistency_without_recovery",
        "selected_index_is_not_fixed", "no_fast_rate_from_boundedness",
    ],
}  # fmt: skip
