"""A proof survives the trip through plain data, and no data proves anything false."""

import copy
import json
import random
from contextlib import suppress
from typing import get_args

import pytest
from models import Model

from derive import kernel
from derive.kernel import AXIOMS, KernelError, assume, record, replay
from derive.kernel import operators as o
from derive.kernel.formulas import ge
from derive.kernel.independence import ENTRY
from derive.kernel.integration import (
    CLOSED,
    INFINITE,
    End,
    borel,
    change_of_variable,
    continuous_integrand,
    exchange,
    fundamental_theorem,
)
from derive.kernel.nodes import ZERO, NodeOp, as_poly, variable
from derive.kernel.signatures import CONSTRUCTORS, RULES
from tests.kernel.test_random_derivations import Draw, step
from tests.kernel.written import meaning

X, K, G = variable("x"), variable("k", True), variable("g", True, 0, 9)
x = as_poly(X)


def again(fact, known=None):
    return replay(json.loads(json.dumps(record(fact, known))), (known or {}).__getitem__)


def content(fact):
    return fact.formula, fact.hypotheses, fact.cites


def random_facts(seed):
    draw = Draw(seed)
    facts = [assume(draw.formula()) for _ in range(4)]
    for _ in range(40):
        with suppress(KernelError):
            facts.append(step(draw, facts)[1])
    return facts


def special_facts():
    both = assume(meaning("x > 0 and y > 0"))
    rows = assume(meaning("independent(Z(i) for i in range(a, b))"))
    return [
        kernel.mean_value(o.function(X, o.log(x)), as_poly(1), meaning("y")),
        fundamental_theorem(o.function(X, o.exp(-x)), End(CLOSED), End(INFINITE)),
        change_of_variable(o.function(X, o.exp(x)), half := o.function(X, ge(x)), *[o.function(X, x)] * 2, half),
        continuous_integrand(o.function(X, o.exp(x)), ZERO, as_poly(1)),
        borel(half, o.function(X, o.exp(x))),
        exchange(ZERO, half, *[o.function(K, o.function(X, o.exp(-x * (as_poly(K) + 1))))] * 2),
        kernel.enclose(o.exp(x) * o.PI, {X: (0, 1)}, 80)[2],
        kernel.regroup(rows, o.function(K, as_poly(K)), ZERO, as_poly(K), G, o.at(ENTRY, as_poly(G), ZERO, ZERO)),
        kernel.antisymmetry(assume(ge(x)), assume(ge(-x)), x),
        kernel.congruence(o.function(X, ge(x)), x, ZERO, assume(meaning("x == 0"))),
        assume(meaning("standard_normal(X)")),
        assume(meaning("not x in S")),
        *[kernel.conjunct(both, part) for part in both.formula.args],
        *kernel.split(both),
        kernel.square(o.BUILD["vector"](o.function(K, as_poly(K)))),
        kernel.square(o.some(o.function(X, ge(x)))),
        kernel.choose(assume(meaning("any(t in S for t in reals)")))[1],
        *[assume(kernel.axiom(name).formula) for name in AXIOMS],
        *[assume(premise) for name in AXIOMS for premise in kernel.axiom(name).hypotheses],
        *map(kernel.axiom, AXIOMS),
    ]


def test_every_rule_and_constructor_replays_to_the_same_fact():
    kinds = set()
    for fact in [*special_facts(), *(fact for seed in range(12) for fact in random_facts(seed))]:
        assert content(again(fact)) == content(fact)
        kinds.update(row[0] for row in record(fact))
    assert kinds >= {*RULES, *get_args(NodeOp)}
    assert {*CONSTRUCTORS, "var"} == set(get_args(NodeOp))


def test_a_record_does_not_depend_on_the_platform_or_on_hash():
    assert (X.key, meaning("exp(x/3) >= k - 2").key) == (42611030882369450, 44692909669004168)


def test_a_deep_proof_is_recorded_replayed_and_freed():
    fact = start = assume(ge(x))
    for _ in range(5_000):
        fact = kernel.combine([(1, fact), (1, start)])
    assert again(fact).formula is ge(x * 5_001)


def test_a_shared_premise_is_recorded_once():
    fact = assume(ge(x))
    for _ in range(100):
        fact = kernel.conjoin(fact, fact)
    assert len(record(fact)) < 110


def test_a_fact_from_outside_enters_only_from_the_caller_and_stays_declared():
    word = kernel.on_solvers_word(ge(x))
    doubled = kernel.combine([(2, word)])
    with pytest.raises(KernelError, match="solver's word"):
        record(doubled)
    assert content(again(doubled, {"word": word})) == content(doubled)
    with pytest.raises(KernelError, match="no fact is known"):
        replay(record(doubled, {"word": word}))


# 0-2 are names, 3, 4 and 13 numbers, 5 and 11 formulas, 6 and 12 facts, and 7-9, 16 and 17 functions.
START = [
    ["var", "x", 0, 0, False], ["var", "k", 0, 0, True], ["var", "f", 0, 1, False], ["poly", ["1", 0]],
    ["poly", ["1", 1]], ["ge", 3], ["assume", 5], ["function", 0, 3], ["function", 1, 7], ["function", 1, 4],
    ["rational", "1000000"], ["eq", 3], ["assume", 11], ["poly"], ["rational", "1"], ["rational", "64"],
    ["function", 1, 5], ["function", 0, 5],
]  # fmt: skip
ILL_FORMED = [
    ["ge", 5], ["ge", 0], ["ge", 3, 3], ["ge"], ["ge", 99], ["ge", "3"], ["and", 3], ["and", 0], ["not", 7], ["all", 7],
    ["all", 5], ["exp", 6], ["at", 0, 3], ["at", 2, 3, 3], ["at", 2], ["at", 7, 3], ["at", 3, 3], ["member", 2, 5],
    ["sum", 3, 4, 9], ["sum", 4, 4, 7], ["sum", 4, 4, 16], ["sum", 4, 4, 5], ["sum", 4, 5, 9], ["E", 9], ["E", 17],
    ["E", 5], ["function", 2, 3], ["function", 0, 1], ["function", 3, 3], ["some", 7], ["poly", ["1", 2]],
    ["poly", ["1", 5]], ["poly", ["1", 14]], ["poly", [0.5, 0]], ["poly", ["1/0"]], ["poly", ["1e999999999"]],
    ["rational", 0.5], ["var", "x", 0, 0, "yes"], ["var", "x", 0, -1, False], ["var", "x", 0.0, 0, False],
    ["var", 1, 0, 0, False], ["axiom", "choice"], ["axiom", ["floor"]], ["outside", 5], ["on_solvers_word", 5],
    ["cite", 5], ["assume", 3], ["conjoin", 5], ["conjunct", 6, 11], ["combine", 14], ["combine", 5, 6],
    ["congruence", 8, 3, 13, 12], ["instantiate", 6, 0, 5], ["instantiate", 6, 2, 0], ["enclose", 13, 10],
    ["enclose", 13, 14], ["enclose", 13, 3], ["enclose", 3, 15, 13, 14, 14], ["enclose", 3, 15, 5, 14, 14],
    ["mean_value", 17, 3, 3], ["poly", []], [], [[]], 7,
]  # fmt: skip


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["ge", 3, 3], "2 arguments are given for 1"),
        (["sum", 1, 4, 9], "wrong sort"),
        (["enclose", 3, 15, 13, 14, 14], "wrong sort"),
        (["generalize", 5, 6], "wrong sort"),
        (["enclose", 13, 3], "wrong sort"),
    ],
)
def test_a_row_is_refused_before_its_constructor_or_rule_sees_it(row, message):
    with pytest.raises(KernelError, match=message):
        replay([*START, row])


def test_an_ill_formed_row_is_refused():
    assert replay([*START, ["conjoin", 6]]).formula is ge(x)
    assert replay([*START, ["enclose", 13, 15], ["conjoin", 6]]).formula is ge(x)
    for row in ILL_FORMED:
        with suppress(KernelError):
            replay([*START, row, ["conjoin", 6]])
            pytest.fail(f"{row} is accepted")


@pytest.mark.parametrize("data", [None, 3, "text", {}, [], START, [*START[:7], ["ge", 99]]])
def test_what_is_no_record_is_refused(data):
    with pytest.raises(KernelError):
        replay(data)


def test_a_damaged_record_proves_something_true_or_nothing():
    rng, models, outcomes = random.Random(0), [Model(k) for k in range(6)], {True: 0, False: 0}
    records = [record(fact) for seed in range(8) for fact in random_facts(seed)[-12:]]
    for _ in range(1500):
        rows = copy.deepcopy(rng.choice(records))
        row = rows[position := rng.randrange(1, len(rows))] if len(rows) > 1 else rows[position := 0]
        k = rng.randrange(len(row))
        row[k] = rng.choice([rng.randrange(position + 1), "-1", ["-2"]]) if k else rng.choice([*RULES, *CONSTRUCTORS])
        try:
            fact = replay(rows)
        except KernelError:
            outcomes[False] += 1
            continue
        outcomes[True] += 1
        assert not fact.cites
        if fact.formula.height + max((h.height for h in fact.hypotheses), default=0) <= 2:
            assert all(model.holds(fact) is not False for model in models), rows
    assert min(outcomes.values()) > 100
