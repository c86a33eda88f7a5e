"""The kernel. With `derive.terms`, it is all that "proved" trusts.

A `Fact` comes only from the rules below, and a `Certificate` only from `certify` and `cite`. A rule refuses by raising
`KernelError`.

    nodes, formulas, operators   terms in normal form, and substitution
    meanings, lowering           what a written term means, with its definedness
    conditioning                 conditional means, and what is meant almost surely
    problems                     a statement's hypotheses and goals, and the means that it takes to be finite
    rules                        logic and arithmetic
    axioms, rewrites             the table of axioms, and that of the rewrites which the constructors make
    calculus, balls              the mean value theorem, and enclosures on a box
    integration                  the fundamental theorem, change of variable, and measurable functions
    independence                 functions of disjoint groups of independent rows
    certificates                 a fact held against the statement; cited facts
    records, signatures          a proof as plain data, and its replay through the rules
"""

from derive.kernel.axioms import AXIOMS, axiom
from derive.kernel.balls import enclose
from derive.kernel.calculus import derivative, mean_value
from derive.kernel.certificates import Certificate, certify, cite, on_solvers_word
from derive.kernel.independence import regroup
from derive.kernel.nodes import KernelError, TooLarge
from derive.kernel.problems import Problem
from derive.kernel.records import Record, record, replay
from derive.kernel.rules import (
    TRUTH,
    Citation,
    Fact,
    antisymmetry,
    assume,
    choose,
    combine,
    congruence,
    conjoin,
    conjunct,
    cut,
    discharge,
    generalize,
    instantiate,
    multiply,
    resolve,
    specialize,
    split,
    square,
    weaken,
)

__all__ = [
    "AXIOMS", "TRUTH", "Certificate", "Citation", "Fact", "KernelError", "Problem", "Record", "TooLarge",
    "antisymmetry", "assume", "axiom", "certify", "choose", "cite", "combine", "congruence", "conjoin", "conjunct",
    "cut", "derivative", "discharge", "enclose", "generalize", "instantiate", "mean_value", "multiply",
    "on_solvers_word", "record", "regroup", "replay", "resolve", "specialize", "split", "square", "weaken",
]  # fmt: skip
