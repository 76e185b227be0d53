import pytest

from ownwords.runtime.naming import called_from
from ownwords.selection.ranking import Gap, RankedCandidate
from ownwords.selection.summary.verdict import verdict


@pytest.mark.parametrize(
    ("interval", "expected"),
    [([0.989, 0.992], "likely 98.9% to 99.2%"), ([0.962, 0.999], "likely 96% to 99.9%")],
)
def test_an_interval_has_enough_digits_to_show_its_width(interval, expected):
    winner = RankedCandidate("tfidf", ["tfidf"], 0.991, interval, 0, [0, 0], *[0.9] * 5)
    majority = RankedCandidate("majority", [], 0.5, [0.4, 0.6], 0.49, [0.4, 0.6], *[0.5] * 5)
    assert expected in verdict([winner, majority], "accuracy", 10_000)


def test_a_tiny_loss_is_not_printed_as_minus_zero():
    assert str(Gap(-0.0002, -0.002, 0.001)) == "+0.0 points (likely -0.2 to +0.1)"


def test_the_advice_for_rare_classes_is_the_same_from_the_command_and_from_python():
    winner = RankedCandidate("tfidf", ["tfidf"], 0.9, [0.8, 1], 0, [0, 0], *[0.9] * 5)
    majority = RankedCandidate("majority", [], 0.9, [0.8, 1], 0, [-0.1, 0.1], *[0.5] * 5)
    advice = verdict([winner, majority], "accuracy", 200)
    assert "macro_f1" in advice and "--" not in advice and "`" not in advice
    with called_from("command line"):
        assert verdict([winner, majority], "accuracy", 200) == advice
