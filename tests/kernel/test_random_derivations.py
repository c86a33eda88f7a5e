"""Rules are applied at random, to the wrong facts as often as the right ones. Whatever the kernel accepts is true."""

import random
from collections import Counter
from fractions import Fraction

import pytest
from models import PLAIN, Model, is_zero
from mpmath import mp

from derive import kernel
from derive.kernel import formulas
from derive.kernel import operators as o
from derive.kernel.nodes import KernelError, as_poly, variable

NUMBERS = [variable("x"), variable("y"), variable("k", integer=True), variable("m", integer=True)]
F = variable("f", arity=1)
ARITY = {"inverse": 1, "abs": 1, "floor": 1, "sqrt": 1, "exp": 1, "log": 1, "max": 2, "power": 2, "comb": 2}


class Draw(random.Random):
    def number(self, depth=1):
        kind = self.randrange(8 if depth else 2)
        if kind < 2:
            return as_poly(self.choice(NUMBERS) if kind else Fraction(self.randint(-3, 3), self.choice([1, 1, 2])))
        a, b = self.number(depth - 1), self.number(depth - 1)
        if kind == 7:
            return o.indicator(self.comparison(depth - 1))
        return [a + b, a - b, a * b, o.at(F, a), o.BUILD[self.choice(["abs", "inverse", "floor"])](a)][kind - 2]

    def comparison(self, depth=1):
        return self.choice([formulas.ge, formulas.ge, formulas.gt, formulas.eq, formulas.ne])(self.number(depth))

    def formula(self):
        a, b, var = self.comparison(), self.comparison(), self.choice(NUMBERS[2:])
        bounded = formulas.both(formulas.within(as_poly(var), as_poly(0), as_poly(3)), a)
        some = o.exists(var, bounded)
        return self.choice([a, a, a, formulas.both(a, b), formulas.either(a, b), some, formulas.negate(some)])


def step(draw, facts):
    a, b, var, p = draw.choice(facts), draw.choice(facts), draw.choice(NUMBERS), draw.number()
    premise = draw.choice([*sorted(a.hypotheses, key=lambda h: h.key), draw.formula()])
    gap = a.formula.args[0] if a.formula.op in formulas.COMPARISONS else p
    weights = [draw.choice([1, 2, -1, 0, Fraction(1, 2), p]) for _ in range(2)]
    moves = {
        "assume": lambda: kernel.assume(draw.choice([draw.formula(), formulas.negate(a.formula), formulas.ge(-gap)])),
        "discharge": lambda: kernel.discharge(premise, a),
        "cut": lambda: kernel.cut(a, b),
        "conjoin": lambda: kernel.conjoin(a, b),
        "split": lambda: draw.choice(kernel.split(a) or [a]),
        "weaken": lambda: kernel.weaken(a, formulas.either(draw.choice([a, b]).formula, draw.formula())),
        "resolve": lambda: kernel.resolve(a, b),
        "specialize": lambda: kernel.specialize(a, p),
        "generalize": lambda: kernel.generalize(var, a),
        "choose": lambda: kernel.choose(a)[1],
        "instantiate": lambda: kernel.instantiate(a, draw.choice([{var: p}, {F: o.function(var, p)}, {F: p}])),
        "congruence": lambda: kernel.congruence(o.function(var, draw.number(2)), gap + p, p, draw.choice([a, a, b])),
        "square": lambda: kernel.square(p),
        "multiply": lambda: kernel.multiply(a, b),
        "combine": lambda: kernel.combine(zip(weights, (a, b), strict=True)),
        "antisymmetry": lambda: kernel.antisymmetry(a, draw.choice([b, kernel.assume(formulas.ge(-gap))]), gap),
    }
    name = draw.choice(sorted(moves))
    return name, moves[name]()


def test_no_sequence_of_rules_ends_in_a_false_fact():
    accepted, refused, models = Counter(), 0, [Model(k) for k in range(12)]
    for run in range(60):
        draw = Draw(run)
        facts = [kernel.assume(draw.formula()) for _ in range(4)]
        for _ in range(50):
            try:
                name, fact = step(draw, facts)
            except KernelError:
                refused += 1
                continue
            accepted[name] += 1
            if fact.formula.height + max((h.height for h in fact.hypotheses), default=0) <= 2:
                assert all(model.holds(fact) is not False for model in models), (name, fact, fact.hypotheses)
                facts.append(fact)
    assert len(accepted) == 16
    assert refused > 100


@pytest.mark.parametrize("op", ARITY)
def test_an_operators_normal_form_keeps_its_value(op):
    draw = Draw(op)
    for seed in range(150):
        model, arguments = Model(seed), [draw.number(draw.randrange(2)) for _ in range(ARITY[op])]
        with mp.workdps(50):
            expected = PLAIN[op](*map(model.value, arguments))
            assert is_zero(model.value(o.BUILD[op](*arguments)) - expected), arguments


def test_an_indicator_and_a_negation_keep_their_values():
    draw = Draw(0)
    for seed in range(400):
        model, formula = Model(seed), draw.formula()
        assert model.value(o.indicator(formula)) == model.value(formula) != model.value(formulas.negate(formula))


@pytest.mark.parametrize("op", ["sum", "prod"])
def test_a_total_in_normal_form_keeps_its_value(op):
    draw, index = Draw(op), NUMBERS[2]
    for seed in range(150):
        model, f = Model(seed), o.function(index, draw.number() * draw.choice([as_poly(1), o.exp(draw.number())]))
        lo, hi = as_poly(draw.randint(-1, 1)), as_poly(draw.choice([NUMBERS[3], 2, -2]))
        with mp.workdps(50):
            expected = model.binder(op, (lo, hi, f), {})
            assert is_zero((model.value(o.BUILD[op](lo, hi, f)) - expected) / (1 + abs(expected)))
