"""The probabilistic results against probabilities and means that are found by enumeration, or by simulation."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

import numpy as np
import pytest

import theorems
from derive.refuter import Outcome, Table, Values, holds, instances, judge
from derive.refuter.batch import Batch
from derive.selectors import Law, empirical, shrinking_gap, simulate, tied_coin
from derive.selectors.guarantee import names_in
from derive.terms import Bind, Num, Op, substitute, subterms
from derive.terms.shapes import PROPERTIES

# A law is the chance of each row of losses.
LAWS = [
    {(0, 1): 0.55, (1, 0): 0.45},
    {(0.5, 0): 0.4, (0.5, 1): 0.6},
    {(0, 0, 1): 0.1, (0, 1, 0): 0.02, (0, 0, 0): 0.88},
    {(0.25, 1, 0): 0.3, (0, 0.5, 1): 0.3, (1, 0, 0.25): 0.4},
]
# Values to try for the other names, of which those that meet the hypotheses are kept.
NUMBERS = (0.02, 0.1, 0.3, 0.9, 1, 4, 30, -5)


def leaves(test):
    found = [leaf for name in theorems.names() for leaf in theorems.load(name).leaves if test(leaf.statement)]
    return pytest.mark.parametrize("theorem", found, ids=lambda theorem: theorem.name)


def is_finite_and_random(statement):
    types = [symbol.type for symbol in statement.symbols]
    return any(t.random for t in types) and not any(isinstance(axis, str) for t in types for axis in t.shape)


def is_about_losses(statement):
    """The tables of laws give losses alone, and no other random family such as a posterior."""
    names = {symbol.name for symbol in statement.symbols}
    random_families = {symbol.name for symbol in statement.symbols if symbol.type.random and symbol.type.shape}
    return fits_a_small_space(statement) and {"L", "n", "M", "R"} <= names and random_families == {"L"}


def mentions(term, *operators):
    return any(isinstance(part, Op | Bind) and part.name in operators for part in subterms(term))


def fits_a_small_space(statement):
    """Not so the normal law, a hypothesis about every real or vector, or 2**n candidates."""
    endless = any(mentions(h, "standard_normal") or getattr(h, "hi", 0) is None for h in statement.given.values())
    parts = (part for term in (statement.claim, *statement.given.values()) for part in subterms(term))
    endless |= any(
        part.var.shape if isinstance(part, Bind) else getattr(part, "name", "") in PROPERTIES for part in parts
    )
    return is_finite_and_random(statement) and not endless and "candidates" not in statement.given


@leaves(fits_a_small_space)
def test_on_small_spaces_in_exact_arithmetic(theorem):
    verdicts = [judge(theorem.statement, values) for values in islice(instances(theorem.statement), 8)]
    assert "holds" in verdicts and "fails" not in verdicts


def samples(law, n):
    """One matrix for each way to share n rows among the law's, with its multinomial chance."""
    rows, chances = np.array([*law], dtype=float), [*law.values()]
    counts = [(*some, n - sum(some)) for some in product(range(n + 1), repeat=len(law) - 1) if sum(some) <= n]
    weights = [
        math.factorial(n) * math.prod(p**k / math.factorial(k) for p, k in zip(chances, c, strict=True)) for c in counts
    ]
    return np.array([rows.repeat(c, axis=0) for c in counts]), np.array(weights), chances @ rows


def settings(statement, L, R):
    """Values for all the names. The selected index is the worst minimiser, with or without the penalty."""
    n, M = L.shape[1:]
    options = {"n": [n], "M": [M], "L": [L[None]], "R": [R[None]], "jstar": [R.argmin()], "jhat": [None]}
    options["Delta"] = [np.diff(np.sort(R))[0]]
    for symbol in statement.symbols:
        vectors = [np.full((1, M), 1 / M), 2.0 ** -np.arange(1, M + 1)[None]]
        options.setdefault(symbol.name, vectors if symbol.type.shape else range(M) if symbol.type.below else NUMBERS)
    for chosen in product(*options.values()):
        values = dict(zip(options, chosen, strict=True))
        yield values | {"jhat": (L.mean(axis=1) + values.get("pen", 0) - 1e-13 * R).argmin(axis=1)[None]}


@leaves(lambda statement: is_about_losses(statement))
def test_at_sizes_where_the_bounds_say_something(theorem):
    """The claims do not depend on the order of the rows, so outcomes that differ only in that are merged.

    The rows are independent by construction, and a hypothesis about the law of a row is checked on that law.
    """
    statement, met = theorem.statement, 0
    hypotheses = [hypothesis for hypothesis in statement.given.values() if not mentions(hypothesis, "independent")]
    hypotheses.sort(key=lambda hypothesis: "L" in names_in(hypothesis))
    for law in LAWS:
        L, weights, R = samples(law, n := 100 if len(law) == 2 else 20)
        rows = np.array([[[row] * n for row in law]])
        for values in settings(statement, L, R):
            space, of_a_row = Batch(values, weights), Batch(values | {"L": rows}, [*law.values()])
            if all((of_a_row if mentions(h, "E", "P", "Var") else space).holds(h, 1e-12) for h in hypotheses):
                met += 1
                assert space.holds(statement.claim, 1e-12), (law, {k: v for k, v in values.items() if np.size(v) < 9})
    assert met


@pytest.mark.parametrize("name", ["slow_rate_oracle", "expected_excess_risk"])
def test_those_sizes_expose_a_bound_that_is_too_small(name):
    theorem = theorems.load(name)
    n = next(symbol for symbol in theorem.statement.symbols if symbol.name == "n")
    bolder = substitute(theorem.statement.claim, {n: Num(Fraction(10**4))})
    with pytest.raises(AssertionError):
        test_at_sizes_where_the_bounds_say_something(theorem.restated(replace(theorem.statement, claim=bolder)))


@pytest.mark.parametrize("p", [0.02, 0.5, 0.9])
def test_bernstein_against_the_binomial_tail(p):
    X, weights, _ = samples({(1 - p,): p, (-p,): 1 - p}, 100)
    claim = theorems.load("bernstein_inequality").statement.claim
    for t in (0, 0.01, 0.05, 0.1, 0.3):
        values = {"n": 100, "X": X[None, :, :, 0], "b": 1 - p, "v": p * (1 - p), "t": t}
        assert Batch(values, weights).holds(claim, 1e-12)


@pytest.mark.parametrize("M", [1, 2, 16, 256])
def test_massart_on_every_choice_of_signs(M):
    signs = np.array([*product((-1, 1), repeat=8)])
    vectors = signs[np.random.default_rng(0).permutation(256)[:M]]
    values = {"n": 8, "M": M, "sigma": signs[None], "a": vectors[None], "r": math.sqrt(8)}
    assert Batch(values, np.full(256, 1 / 256)).holds(theorems.load("massart_lemma").statement.claim, 1e-12)


def tosses(count, **fixed):
    tables = (Table(dict(enumerate(Y))) for Y in product((0, 1), repeat=count))
    return Values(fixed, tuple(Outcome(Fraction(1, 2**count), {"Y": Y}) for Y in tables))


@pytest.mark.parametrize("part", ["risks", "difference", "events", "odd_tie", "even_tie"])
def test_the_coin_on_every_sequence_of_tosses(part):
    claim = theorems.load("bernoulli_tie_example")[part].statement.claim
    assert holds(claim, tosses(3, n=3, m=1)) and holds(claim, tosses(5, n=4, m=2))


def simulated(law, n, claim):
    """With 99.9% intervals."""
    return simulate(empirical, law, claim, sizes=[n], trials=4000, confidence=0.999).rows[0]


@pytest.mark.parametrize("n", [1, 4, 100])
def test_the_chance_of_the_wrong_index_under_a_shrinking_gap(n):
    row = simulated(shrinking_gap, n, "jhat == 0")
    exact = math.erfc(1 / math.sqrt(8 * n)) / 2
    assert row.broken.low < exact < row.broken.high
    assert row.excess == pytest.approx(row.broken.estimate / n**2)
    claim = theorems.load("shrinking_gap_example")["error_probability"].statement.claim
    assert holds(with_chance(claim, exact), Values({"n": n}))


def with_chance(term, chance):
    """The term with a number in place of its probability or its mean."""
    if not isinstance(term, Op):
        return term
    return (
        Num(Fraction(chance))
        if term.name in ("P", "E")
        else Op(term.name, tuple(with_chance(a, chance) for a in term.args))
    )


@pytest.mark.parametrize("n", [4, 5, 60])
def test_the_chance_of_a_tie_for_the_coin(n):
    tie = math.comb(n, n // 2) / 2**n * (n % 2 == 0)
    ties, wins = (simulated(tied_coin, n, claim).broken for claim in ("Rhat[0] != Rhat[1]", "Rhat[0] <= Rhat[1]"))
    assert ties.low <= tie < ties.high
    assert wins.low < (1 - tie) / 2 < wins.high


@pytest.mark.parametrize("n", [1, 9, 64])
def test_the_excess_risk_that_rules_out_a_fast_rate(n):
    gap = 1 / (8 * math.sqrt(n))

    def sample(rng, n):
        return 0.5 + np.outer(gap + rng.choice([-0.25, 0.25], n), [0, 1])

    wrong = simulated(Law("a near tie", sample, lambda n: [0.5, 0.5 + gap]), n, "jhat == 0").broken
    exact = sum(math.comb(n, k) for k in range(n + 1) if 2 * k - n > math.sqrt(n) / 2) / 2**n
    assert wrong.low < exact < wrong.high
    claim = theorems.load("no_fast_rate_from_boundedness")["lower_bound"].statement.claim
    assert holds(with_chance(claim, gap * exact), Values({"n": n}))


def test_the_selected_index_among_many_fair_coins():
    n, M = 3, 8
    law = Law("coins", lambda rng, n: rng.integers(2, size=(n, M)), lambda n: [0.5] * M)
    far = simulated(law, n, "abs(Rhat[jhat] - R[jhat]) < 1/2").broken
    exact = 1 - (1 - 2**-n) ** M + 2 ** (-n * M)
    assert far.low < exact < far.high
    assert holds(with_chance(theorems.load("selected_index_is_not_fixed").statement.claim, exact), Values({"n": n}))
