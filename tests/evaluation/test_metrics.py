import pytest

from jaxvib import Assessment, Thresholds
from jaxvib.evaluation import metrics
from jaxvib.evaluation.comparison import compare
from jaxvib.evaluation.trust import Opinions, trust


def judged(answers, anchored, source_accuracy):
    return trust(
        answers, anchored and Opinions([Assessment(*each, "") for each in anchored]), source_accuracy, Thresholds()
    )


TRUTH = ["healthy"] * 25 + ["inner"] * 25
SAID = ["Normal"] * 20 + ["inner"] * 5 + ["healthy"] * 10 + ["INNER"] * 15


def test_a_textbook_table():
    scores = metrics.classification(TRUTH, SAID, ["healthy", "inner"])
    assert scores["confusion"] == [[20, 5], [10, 15]]
    assert (scores["accuracy"], scores["kappa"]) == pytest.approx((0.7, 0.4))
    assert scores["mcc"] == pytest.approx((15 * 20 - 5 * 10) / (20 * 25 * 25 * 30) ** 0.5)
    assert scores["per_class"]["inner"] == pytest.approx({"precision": 0.75, "recall": 0.6, "f1": 2 / 3, "windows": 25})
    assert metrics.wilson_interval(0.7, 50) == pytest.approx((0.5625, 0.8090), abs=1e-4)
    assert (metrics.alarm_rate(scores, "healthy"), metrics.alarm_rate(scores, "inner")) == (0.2, 0.6)


def test_unknown_is_wrong_but_no_alarm():
    scores = metrics.classification(["healthy"] * 2, ["healthy", "unknown"])
    assert (scores["accuracy"], metrics.alarm_rate(scores, "healthy")) == (0.5, 0)


def test_paired_tests():
    assert metrics.sign_test([1.0] * 9, [0.5] * 6 + [1.0] * 3) == pytest.approx(2 / 2**6)
    assert metrics.paired_t_test([1, 2, 3], [0, 0, 0]) == pytest.approx(1 - (12 / 14) ** 0.5)  # t^2 = 12, 2 degrees
    assert metrics.paired_t_test([1, 1], [1, 1]) is None


@pytest.mark.parametrize(
    ("anchored", "source_accuracy", "cause"),
    [
        ([("b", 1.0), ("a", 1.0)], 1.0, "0% of the target's windows"),
        ([("a", 0.5), ("b", 0.7)], 1.0, "60% certain"),
        ([("a", 1.0), ("b", 1.0)], 0.6, "source's held-out"),
        (None, 1.0, "too short"),
    ],
)
def test_each_cause_of_doubt_is_named(anchored, source_accuracy, cause):
    answers = [["a", "a"], ["b", "b"]]
    assert judged(answers, [("A", 0.99), ("b", 0.95)], 1.0)["verdict"] == "trusted"
    verdict = judged(answers, anchored, source_accuracy)
    assert verdict["verdict"] == "doubtful"
    assert cause in verdict["reasons"][0]


def test_tasks_that_share_a_test_set_count_once():
    def p_value(test_sets):
        scores = zip(test_sets, (0.6, 0.6, 0.7, 0.7, 0.8, 0.8), strict=True)
        common = {"method": "m", "source_accuracy": 1, "source_only_target_accuracy": 0.5, "window_seconds": 1}
        common |= {"false_alarm_rate": None, "trusted": 0, "failure": None}
        runs = [{**common, "task": n, "test_set": name, "target_accuracy": x} for n, (name, x) in enumerate(scores)]
        return compare(runs)[0]["p_source_only"]

    assert p_value("aabbcc") == pytest.approx(1 - (12 / 14) ** 0.5)
    assert p_value("abcdef") < 0.01
