"""Kernel terms, written in the claim language with the names of the axioms and a few families."""

from derive.kernel.axioms import TYPES
from derive.kernel.lowering import lower
from derive.terms import declare, parse

LET = TYPES | {"R": "real[M]", "s": "real[naturals]", "D": "random[M]", "L": "random[M,2]", "W": "random[naturals]"}
NAMES = declare(LET)


def lowered(text):
    return lower(parse(text, NAMES))


def meaning(text):
    return lowered(text).value


def formula_of(written):
    return meaning(written) if isinstance(written, str) else written
