import pytest

from derive.kernel.axioms import statement_of_rule
from derive.kernel.lowering import lower
from derive.prover.core.script import SYMBOLS
from derive.prover.core.session import Session
from derive.prover.lemmas import LEMMAS
from derive.prover.library import instance, proved


@pytest.mark.parametrize("name", LEMMAS)
def test_the_kernel_accepts_each_lemma_as_stated(name):
    assert proved(name).formula is lower(statement_of_rule(LEMMAS[name].text, SYMBOLS).claim).value


def test_a_lemma_cannot_use_itself_or_a_later_one():
    session = Session(lemmas_before="exp_monotone")
    assert instance(session, "exp_at_least_one", {})
    assert instance(session, "exp_monotone", {}) is None
    assert instance(session, "log_monotone", {}) is None
