import json

import pytest
from click.testing import CliRunner

import theorems
from derive.cli import main


def test_each_theorem_has_one_subject_and_a_title():
    subjects = theorems.subjects()
    assert sorted(name for names in subjects.values() for name in names) == theorems.names()
    assert "Other results" not in subjects and all(theorems.load(name).title for name in theorems.names())


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Hoeffding's inequality", "hoeffding_inequality"),
        ("martingale tail", "azuma"),
        ("hoefding", "hoeffding_lemma"),
        ("empirical risk minimization", "erm_bound"),
        ("penalised selection", "penalized_bound"),
        ("union bound", "uniform_deviation"),
        ("subgaussian", "subgaussian_tail"),
        ("sub-Gaussian tails", "subgaussian_tail"),
        ("Rademacher", "massart_lemma"),
        ("rates, fast", "realizable_fast_rate"),
        ("anticoncentration", "fair_coin"),
        ("slow_rate_oracle", "slow_rate_oracle"),
    ],
)
def test_words_find_a_theorem_among_few(words, name):
    found = theorems.find(words)
    assert name in found and len(found) <= 8


def test_the_list_is_grouped_and_can_be_searched():
    def listed(*arguments):
        return CliRunner().invoke(main, ["list", *arguments])

    assert [line for line in listed().output.splitlines() if line[:1].strip()] == list(theorems.subjects())
    line = json.loads(listed("massart", "--json").output)
    assert (line["id"], line["subject"]) == ("massart_lemma", "Maxima and uniform deviations")
    assert listed("banach").exit_code == 2
