import numpy as np
import pytest
from scipy import stats
from sklearn.metrics.pairwise import rbf_kernel

from jaxvib.evaluation.comparison import compare
from jaxvib.evaluation.selection import RULES, Outputs, select

LABELS = np.arange(30) % 3
SURE = 0.97 * np.eye(3)[LABELS] + 0.01


def scores(target, anchors=LABELS):
    features = np.eye(3)[LABELS] + np.random.default_rng(0).normal(0, 0.01, (30, 3))
    return {name: rule(Outputs(SURE, LABELS, target, features, anchors)) for name, rule in RULES.items()}


def test_only_the_anchored_rule_sees_swapped_names():
    right, swapped = scores(SURE), scores(SURE[:, [1, 0, 2]])
    assert [name for name in RULES if abs(right[name] - swapped[name]) > 1e-5] == ["anchored_agreement"]
    assert select("anchored_agreement", [swapped, right]) == 1


@pytest.mark.parametrize("rule", sorted(set(RULES) - {"source_validation"}))
def test_no_rule_chooses_a_collapsed_model(rule):
    assert select(rule, [scores(SURE[0 * LABELS]), scores(SURE), scores(np.full((30, 3), 1 / 3))]) == 1


def test_without_anchors_the_information_decides():
    members = [scores(target, anchors=0 * LABELS - 1) for target in (SURE[0 * LABELS], SURE)]
    assert members[0]["anchored_agreement"] is None
    assert select("anchored_agreement", members) == 1


def test_the_scores_equal_their_formulas():
    target = np.random.default_rng(0).dirichlet(np.ones(3), 30)
    kernel = [rbf_kernel(a, b, gamma=1 / 1.68).mean() for a, b in ((SURE, SURE), (target, target), (SURE, target))]
    assert scores(target)["softmax_mmd"] == pytest.approx(kernel[0] + kernel[1] - 2 * kernel[2], rel=1e-3)
    assert scores(target)["information"] == pytest.approx(np.mean([stats.entropy(p, target.mean(0)) for p in target]))


def test_methods_are_compared_by_task_and_a_diverged_run_counts_as_wrong():
    accuracies = {"good": [[0.9, 0.7], [0.6, 0.8], [1.0, 0.9]], "bad": [[0.5, 0.3], [0.6, None], [0.9, 0.7]]}
    common = {"source_only_target_accuracy": 0.5, "false_alarm_rate": None, "trusted": 0, "window_seconds": 1}
    common["source_accuracy"] = 1
    good, bad = compare(
        [
            {"method": method, "task": task, "target_accuracy": accuracy, "failure": accuracy is None, **common}
            for method, table in accuracies.items()
            for task, seeds in enumerate(table)
            for accuracy in seeds
        ]
    )
    assert (good["adapted"], good["p_best"], bad["diverged"]) == (pytest.approx(4.9 / 6), None, 1)
    assert good["deviation_over_seeds"] == pytest.approx(np.std([2.5 / 3, 2.4 / 3], ddof=1))
    assert bad["p_best"] == pytest.approx(stats.ttest_1samp([0.4, 0.4, 0.15], 0).pvalue)
