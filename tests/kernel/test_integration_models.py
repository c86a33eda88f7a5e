"""The axioms and rules of integration at random explicit functions, against the refuter's enclosures.

A "for all" is tried on a grid. An outcome is a point of the unit interval, so a mean is an integral too.
"""

from fractions import Fraction
from functools import cache
from random import Random

import pytest

from derive.kernel import AXIOMS, axiom, instantiate
from derive.kernel import operators as o
from derive.kernel.axioms import SYMBOLS
from derive.kernel.formulas import negate
from derive.kernel.integration import CLOSED, INFINITE, End, change_of_variable, fundamental_theorem
from derive.kernel.lowering import lower, symbol_of
from derive.kernel.nodes import ONE, ZERO, Poly, as_poly, linear
from derive.prover.core.totals import IntegralOver
from derive.prover.reading import written
from derive.refuter import Values, evaluate
from derive.refuter.exact.errors import CannotTell, Undefined
from derive.terms import Sym, parse

WANTED, DRAWS, TOLERANCE = 3, 80, 1e-4
GRID = [as_poly(Fraction(k, 8)) for k in (-41, -17, -9, -3, -1, 0, 1, 2, 3, 5, 7, 9, 13, 19, 43)]
BODIES = [
    "exp(-t**2)", "exp(-t)", "1/(1 + t**2)", "t**2", "t", "t*exp(-abs(t))", "1", "0", "max(1 - abs(t), 0)",
    "-exp(-2*t**2)", "2*(t > 1)", "exp(-t**2)/2",
]  # fmt: skip
SETS = ["t > 0", "0 < t < 1", "True", "t < -1", "-1 < t < 2", "t > 1"]
TERMS = ["2**(-t)", "(-1/3)**t", "t*exp(-t)", "1", "1/factorial(t)", "exp(-t**2)"]
NUMBERS = ["0", "1", "-1", "1/2", "2"]
UNIT = IntegralOver.between(ZERO, ONE).place


def meaning(text):
    return lower(parse(text, SYMBOLS)).value


def function(text):
    return o.function(symbol_of(Sym("t")), meaning(text))


@cache
def value(p):
    def of(atom):
        return o.integral(UNIT, atom.args[0]) if atom.op == "E" else as_poly(atom)

    p = linear((c, o.product(map(of, monomial))) for monomial, c in p.terms.items())
    return float(evaluate(written(p, {}), Values({})))


def converges(total):
    try:
        value(total)
    except Undefined:
        return False
    return True


def holds(formula):
    first = formula.args[0] if formula.args else None
    match formula.op:
        case "and" | "or":
            return (all if formula.op == "and" else any)(map(holds, formula.args))
        case "all" if first.args[0].integer:
            return all(holds(o.apply(first, as_poly(k))) for k in (0, 1, 2, 5, 20))
        case "all":
            return all(holds(o.apply(first, point)) for point in GRID)
        case "any" if not first.args[0].integer:  # The only witnesses asked for are bounds.
            return holds(o.apply(first, as_poly(10)))
        case "ge" | "eq":
            return value(first) > -TOLERANCE and (formula.op == "ge" or value(first) < TOLERANCE)
        case "gt":
            return value(first) > 0
        case "ne" | "not":
            return not holds(negate(formula))
        case "has_integral" | "summable" | "integrable":
            place, (var, body) = UNIT if formula.op == "integrable" else first, formula.args[-1].args
            build = o.series if isinstance(place, Poly) else o.integral
            return converges(build(place, o.function(var, o.absolute(body))))
        case "tends":
            return abs(value(o.apply(first, as_poly(40)) - formula.args[1])) < TOLERANCE
    assert formula.op == "measurable"
    return True


def verdicts(instances):
    """Of the first instances whose premises hold."""
    found = []
    for instance in instances:
        try:
            if all(map(holds, sorted(instance.hypotheses, key=lambda premise: (premise.height, premise.key)))):
                found.append(holds(instance.formula))
        except (CannotTell, Undefined):
            continue
        if len(found) == WANTED:
            break
    return found


def at_random(name, rng):
    bodies = TERMS if "summable" in AXIOMS[name] else BODIES
    values = {"f": rng.choice(bodies), "g": rng.choice(bodies), "S": rng.choice(SETS)}
    table = {symbol_of(SYMBOLS[key]): function(text) for key, text in values.items()}
    table |= {symbol_of(Sym(key)): meaning(rng.choice(NUMBERS)) for key in "xyz"}
    return instantiate(axiom(name), table | {symbol_of(SYMBOLS["a"]): as_poly(rng.randrange(3))})


NAMES = [n for n, text in AXIOMS.items() if any(word in n + text for word in ("integral", "summable", "measurable"))]


@pytest.mark.parametrize("name", [name for name in NAMES if "density" not in name])
def test_each_axiom_holds_at_random_functions(name):
    rng = Random(name)
    assert verdicts(at_random(name, rng) for _ in range(DRAWS)) == [True] * WANTED


@pytest.mark.parametrize("f", ["t**2", "exp(-t)"])
def test_a_mean_is_an_integral_against_a_uniform_density(f):
    quantile, density = function("3*t - 1"), function("(-1 <= t <= 2)/3")
    for share in (as_poly(Fraction(1, 4)), as_poly(Fraction(2, 3))):
        below = IntegralOver.between(None, o.apply(quantile, share)).place
        assert abs(value(o.integral(below, density) - share)) < TOLERANCE
    values = {symbol_of(SYMBOLS[key]): each for key, each in (("X", quantile), ("g", density), ("f", function(f)))}
    (equation,) = [part for part in instantiate(axiom("mean_density"), values).formula.args if part.op == "eq"]
    assert holds(equation)


def test_the_normal_density_gives_the_tabulated_probability():
    fact = instantiate(axiom("normal_density"), {symbol_of(Sym("y")): ONE})
    (chance,) = [as_poly(atom) for atom in fact.formula.args[0].atoms() if atom.op == "E"]
    assert value(chance - fact.formula.args[0]) == pytest.approx(0.841345, abs=1e-5)


def test_the_fundamental_theorem_holds_at_random_functions():
    def instance(rng):
        ends = (End(rng.choice([CLOSED, CLOSED, INFINITE]), meaning(rng.choice(NUMBERS))) for _ in range(2))
        return fundamental_theorem(function(f"({rng.choice(BODIES[:5])})*({rng.choice(BODIES[:5])})"), *ends)

    rng = Random(0)
    assert verdicts(instance(rng) for _ in range(DRAWS)) == [True] * WANTED


def test_a_change_of_variable_holds_at_random_functions():
    maps = [("2*t", "t/2"), ("-t", "-t"), ("t**2", "sqrt(t)"), ("1/t", "1/t"), ("exp(t)", "log(t)"), ("t + 1", "t - 1")]

    def instance(rng):
        (forward, back), (image, domain) = rng.choice(maps), rng.choices(SETS, k=2)
        return change_of_variable(*map(function, (rng.choice(BODIES[:5]), image, forward, back, domain)))

    rng = Random(0)
    assert verdicts(instance(rng) for _ in range(4 * DRAWS)) == [True] * WANTED


def test_the_models_catch_a_false_axiom():
    wrong = instantiate(axiom("integral_nonnegative"), {symbol_of(SYMBOLS["f"]): function("-exp(-t**2)")})
    assert not holds(instantiate(wrong, {symbol_of(SYMBOLS["S"]): function("t > 0")}).formula)
