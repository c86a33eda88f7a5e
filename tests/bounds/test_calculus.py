from derive import bound, minimize, solve


def test_the_unknown_may_be_an_end_of_an_integral():
    found = minimize(
        "4*a + 12*integral(c/u**2 for u in interval(a, 1))", over="a", given=["0 < a <= 1", "0 < c < 1/3"], timeout=60
    )
    assert (found.verdict, str(found.at**2)) == ("proved", "3*c")


def test_a_first_order_condition_is_solved():
    found = solve("derivative(a/x + b*x, x) >= 0", "x", given=["x > 0", "a > 0", "b > 0"], timeout=60)
    assert found.verdict == "proved"
    assert "x >= sqrt(a/b)" in str(found)


def test_a_series_may_be_a_term_of_a_bound():
    series = "sum(r**k for k in count(0))"
    found = bound("z", using=[series], given=[f"z <= 2*{series}", "0 < r < 1"], timeout=60)
    assert found.verdict == "proved"
