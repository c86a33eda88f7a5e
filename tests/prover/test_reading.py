"""The part that could not be shown is written so that a reader can tell its variables apart."""

from derive.prover.reading import written
from derive.prover.scope import Scope
from derive.terms import parse_statement


def test_an_index_is_not_named_after_its_own_limit():
    claim = "sum(exp(sum(a[s] for s in range(t))) for t in range(T)) <= 1"
    statement = parse_statement(claim, [], {"a": "real[T]"})
    scope = Scope(statement)
    text = str(written(scope.lower(statement.claim).value, scope.symbols))
    assert "sum(exp(sum(a[j] for j in range(i))) for i in range(T))" in text
