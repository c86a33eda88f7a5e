"""Equal nodes are one object, and the table that sees to it does not grow without bound."""

from derive.kernel import nodes
from derive.kernel import operators as o
from derive.kernel.nodes import Node, as_poly, variable

x = as_poly(variable("x"))


def test_nodes_that_are_gone_leave_the_table_and_the_others_stay(monkeypatch):
    kept = o.exp(o.exp(x)).atom
    monkeypatch.setattr(nodes, "SMALLEST_SWEEP", 0)
    nodes._nodes.sweep()
    before = len(nodes._nodes)
    for k in range(1, 2 * before + 200, 4):
        o.sqrt(o.exp(o.absolute(o.exp(x + k))))
        assert len(nodes._nodes) <= 2 * before + 10
    assert o.exp(o.exp(x)).atom is kept


def test_of_two_threads_that_build_one_node_the_first_wins():
    first = o.exp(x).atom
    assert nodes._nodes.add(("exp", (x,), False), Node()) is first
