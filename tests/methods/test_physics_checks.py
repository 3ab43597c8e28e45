"""No model clears what physics finds, and a stream follows the present."""

import numpy as np
import pytest
from tiny import TINY

import jaxvib
from jaxvib.presets import changed, named_config

pytestmark = pytest.mark.xdist_group("physics checks")

RIG = jaxvib.Rig()
PHYSICS = {"sample_rate": 12000, "rpm": 1800, "bearing": "6205"}


def samples(label, seconds):
    return RIG.record(label, sensor="B", seconds=seconds, seed=1, severity=0.7).signal.samples


@pytest.fixture(scope="module", params=["anchored", "source_only"])
def model(request):
    """Adapted on a sound machine. The network has never seen a fault: it is taught to call every signal healthy."""
    source, target = RIG.domains(["healthy", "outer", "ball"])
    if request.param == "anchored":
        return jaxvib.adapt(source, target[:1])
    sizes = {key: value for key, value in TINY.items() if not key.startswith("data.")}
    config = changed(named_config("source_only", with_data=False), sizes | {"windows.length": 1024, "train.epochs": 20})
    other = source[0].with_samples(np.sin(np.arange(36000.0)))
    return jaxvib.adapt({"healthy": source + target, "other": [other]}, target[:1], method=config)


def test_a_fault_is_never_healthy_by_recording_or_by_window(model):
    assert model.predict(samples("healthy", 3), **PHYSICS)[0].label == "healthy"
    (answer,) = model.predict(samples("outer", 3), **PHYSICS)
    assert (answer.label, answer.state) == ("outer", "alert")
    assert "healthy" not in {row.label for row in model.predict(samples("outer", 3), per_window=True, **PHYSICS)}


def test_a_clipped_signal_is_not_cleared(model):
    assert model.predict(np.clip(samples("healthy", 3), -1, 1), **PHYSICS)[0].state != "ok"


def test_a_late_fault_has_its_own_name_and_its_onset(model):
    (answer,) = model.predict(np.r_[samples("healthy", 18), samples("outer", 2)], **PHYSICS)
    assert (answer.label, answer.onset) == ("outer", pytest.approx(18, abs=0.3))


def test_a_stream_follows_the_present(model):
    stream, verdicts = model.stream(**PHYSICS), []
    for label, seconds in (("healthy", 30), ("outer", 3), ("healthy", 5)):
        windows = [row for block in np.array_split(samples(label, seconds), 7) for row in stream.push(block)]
        verdicts.append((stream.verdict().label, windows[-1].label))
    assert verdicts == [("healthy",) * 2, ("outer",) * 2, ("healthy",) * 2]


def test_a_doubtful_model_says_so(model):
    for verdict in ("trusted", "doubtful"):
        marked = jaxvib.Model(model.predictor, {"trust": {"verdict": verdict}})
        assert ("doubtful" in marked.predict(samples("healthy", 1), **PHYSICS)[0].reason) == (verdict == "doubtful")


def test_faults_of_a_shaft_are_taught_across_machines():
    labels = ["healthy", "imbalance", "misalignment"]
    source = [RIG.record(label, seconds=3, velocity=1) for label in labels]
    target = [jaxvib.Rig(4, teeth=31).record(label, seconds=3, rpm=1450, velocity=1) for label in labels]
    model = jaxvib.adapt(source, target)
    assert [answer.label for answer in model.predict(target)] == labels
    assert model.results["target_accuracy"] == 1


def test_different_spectra_that_share_the_name_healthy_are_doubtful():
    source, _ = RIG.domains(["healthy", "outer"])
    alike, unlike = (
        [RIG.record("healthy", sensor=s, seconds=3, seed=n) for n, s in enumerate(x)] for x in ("BB", "BC")
    )
    assert jaxvib.adapt(source, alike).results["trust"]["verdict"] == "trusted"
    assert "another spectrum" in jaxvib.adapt(source, unlike).results["trust"]["reasons"][-1]
