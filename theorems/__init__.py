"""The library of checked results. The file NAME.py defines the theorem NAME; files that begin with _ are shared."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from derive.proofs import Budget, Theorem, read_statement
from derive.proofs.budget import DEFAULT_TIMEOUT
from derive.proofs.context import suggestion
from derive.proofs.hints import Hint
from derive.terms import InputError
from derive.terms.reader import Expression, Given
from theorems._finding import matches, stems
from theorems._subjects import SUBJECTS

# For editors and type checkers, which would take these names for modules. Each is loaded on first use.
anytime_hoeffding: Theorem
approximate_erm: Theorem
azuma: Theorem
bernoulli_tie_example: Theorem
bernstein_fast_rate: Theorem
bernstein_inequality: Theorem
bernstein_mgf: Theorem
central_binomial: Theorem
coin_step: Theorem
consistency_without_recovery: Theorem
contraction: Theorem
cross_validation_oracle: Theorem
deviation_mgf: Theorem
dudley: Theorem
efron_stein: Theorem
elliptical_potential: Theorem
equal_risk_example: Theorem
erm_bound: Theorem
expected_excess_risk: Theorem
expected_excess_risk_scaled: Theorem
expected_max_deviation: Theorem
fair_coin: Theorem
fano_inequality: Theorem
freedman: Theorem
gap_recovery: Theorem
gaussian_tail: Theorem
gradient_descent_regret: Theorem
hoeffding_inequality: Theorem
hoeffding_lemma: Theorem
hoeffding_sum: Theorem
holdout_oracle: Theorem
lasso_slow_rate: Theorem
linear_rademacher: Theorem
mallows_cp: Theorem
massart_lemma: Theorem
maximal_inequality: Theorem
mcdiarmid: Theorem
mean_from_tail: Theorem
no_fast_rate_from_boundedness: Theorem
normal_tail: Theorem
occam_bound: Theorem
pac_bayes: Theorem
paley_zygmund: Theorem
penalized_bound: Theorem
penalized_bound_fitted: Theorem
penalized_slow_rate: Theorem
rademacher_bound: Theorem
realizable_fast_rate: Theorem
recovery_consistency: Theorem
recovery_probability: Theorem
risk_consistency: Theorem
sample_complexity: Theorem
selected_index_is_not_fixed: Theorem
sgd_rate: Theorem
shrinking_gap_example: Theorem
slow_rate_oracle: Theorem
slow_rate_oracle_scaled: Theorem
smooth_descent_rate: Theorem
structural_risk_minimization: Theorem
subgaussian_tail: Theorem
symmetric_tail: Theorem
symmetrization: Theorem
ucb_regret: Theorem
uniform_deviation: Theorem
ville: Theorem


def names() -> list[str]:
    return sorted(module.name for module in iter_modules(__path__) if not module.name.startswith("_"))


def load(name: str) -> Theorem:
    """A theorem by its name, or one part of it by "name.part"."""
    whole, _, part = name.partition(".")
    if whole not in names():
        raise InputError(f"the library has no theorem called {whole!r}.{suggestion(whole, names())}")
    theorem = getattr(import_module(f"{__name__}.{whole}"), whole)
    return theorem[part] if part else theorem


def subjects() -> dict[str, list[str]]:
    """The names of the theorems under each subject."""
    others = sorted(set(names()).difference(*SUBJECTS.values()))
    return {subject: [*members] for subject, members in {**SUBJECTS, "Other results": others}.items() if members}


def find(words: str) -> list[str]:
    """The theorems whose description has all the words, by name. Failing that, near spellings, or the rarest word."""
    wanted, described = stems(words), {}
    for subject, members in subjects().items():
        for theorem in map(load, members):
            summary = sys.modules[f"{__name__}.{theorem.name}"].__doc__ or ""
            described[theorem.name] = " ".join([theorem.name, theorem.title, subject, summary, *theorem.parts])
    exactly, loosely = (
        [name for name, text in described.items() if matches(wanted, text, way)] for way in (False, True)
    )
    by_word = ([name for name, text in described.items() if matches({stem}, text, False)] for stem in sorted(wanted))
    return exactly or loosely or min(filter(None, by_word), key=len, default=[])


def giving(
    claim: Expression, given: Given = (), let: Mapping[str, str] | None = None, timeout: float = DEFAULT_TIMEOUT
) -> list[Hint]:
    """The theorems that have been checked to give the claim. Each has the `formulas` that it would still need."""
    from derive.proofs.advice import theorems_for

    return theorems_for(read_statement(claim, given, let), Budget(timeout))


def __getattr__(name: str) -> Theorem:
    if name not in names():
        raise AttributeError(f"the library has no theorem called {name!r}")
    return load(name)


def __dir__() -> list[str]:
    return sorted({*globals(), *names()})


class _Library(ModuleType):
    """Importing a file would bind its name here to the module. `from theorems import NAME` must give the theorem."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, getattr(value, name, value) if isinstance(value, ModuleType) else value)


sys.modules[__name__].__class__ = _Library
