"""From users' files and arrays to a model, its predictions and its reports."""

import csv
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
import soundfile
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from tiny import TINY

import jaxvib
from jaxvib.cli.program import main
from jaxvib.presets import named_config
from jaxvib.workflows import estimator as estimator_module

pytestmark = pytest.mark.xdist_group("adapt")

LABELS = ("Normal", "Inner", "=outer <b>")
MACHINE = {"sample_rate": 12000, "rpm": 1800, "bearing": "6205"}
FLAGS = ["--rpm=1800", "--bearing=6205"]


def samples(label, sensor="B", **options):
    fault = {"Normal": "healthy", "Inner": "inner", "=outer <b>": "outer"}.get(label, label)
    return jaxvib.Rig().record(fault, sensor=sensor, **{"seconds": 4, **options}).signal.samples


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def run(*words):
    return main([str(word) for word in words])


def tiny(method):
    config = named_config(method, with_data=False)
    config.update_from_flattened_dict({key: value for key, value in TINY.items() if not key.startswith("data")})
    return config


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A manifest of sensor A at one rate, a plain folder of sensor B at another, and the run made from them."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "new").mkdir()
    for number, label in enumerate(LABELS):
        np.save(folder / f"old{number}.npy", samples(label, "A"))
        soundfile.write(folder / "new" / f"{number}.wav", samples(label, sample_rate=16000), 16000, "FLOAT")
    lines = [f"old{number}.npy;{label};12000" for number, label in enumerate(LABELS)]
    (folder / "source.csv").write_text("\n".join(["Path;Label;Sample_Rate", *lines]))
    assert run(*adapt_command(folder)) == 0
    return folder


def adapt_command(site, workdir="run"):
    return "adapt", "--source", site / "source.csv", "--target", site / "new", "--workdir", site / workdir, *FLAGS


@pytest.fixture(scope="module", params=["anchored", "jan"])
def model(request, site):
    if request.param == "anchored":
        return jaxvib.load(site / "run" / "model")
    return jaxvib.adapt(site / "source.csv", site / "new", site / "jan", method=tiny("jan"), rpm=1800, bearing="6205")


def test_the_target_is_named_as_the_user_spelt_it_and_text_stays_text(site):
    assert [row["label"] for row in rows(site / "run" / "predictions.csv")] == ["Normal", "Inner", "'=outer <b>"]
    results = json.loads((site / "run" / "results.json").read_text())
    assert (results["source_accuracy"], results["target_accuracy"], results["trust"]["verdict"]) == (1, None, "trusted")
    report = (site / "run" / "report.html").read_text(encoding="utf-8")
    assert "=outer &lt;b&gt;" in report
    assert "outer <b>" not in report


def test_a_finished_run_is_shown_again_and_never_overwritten_unasked(site, capsys):
    before = (site / "run" / "model" / "arrays.npz").stat().st_mtime_ns
    assert run(*adapt_command(site)) == 0
    assert "trusted" in capsys.readouterr().out
    assert run(*adapt_command(site), "--target-mix=source") == run(*adapt_command(site), "--target-rpm=1790") == 2
    first, second = capsys.readouterr().err.splitlines()
    assert "another target_mix" in first
    assert "other data" in second
    assert (site / "run" / "model" / "arrays.npz").stat().st_mtime_ns == before
    with pytest.raises(jaxvib.InputError, match="exists"):
        jaxvib.load(site / "run").save(site / "run" / "model")


def test_overwrite_spares_other_programs_files_and_the_starting_model(site, tmp_path, capsys):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "mine.py").touch()
    assert run(*adapt_command(site, tmp_path), "--overwrite") == 2
    assert run(*adapt_command(site), "--init", site / "run" / "model", "--overwrite") == 2
    first, second = capsys.readouterr().err.splitlines()
    assert ("something else" in first, "starts from" in second) == (True, True)
    assert ((tmp_path / "model" / "mine.py").exists(), (site / "run" / "model").exists()) == (True, True)


def test_an_output_goes_through_a_link_or_a_pipe(site, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "real.csv")
    reader, writer = os.pipe()
    for output in (tmp_path / "link.csv", f"/dev/fd/{writer}"):
        assert run("predict", site / "run", site / "new", "--output", output, *FLAGS) == 0
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == (tmp_path / "real.csv").read_bytes()


def test_a_finished_runs_predictions_follow_renamed_files(site, tmp_path):
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    (tmp_path / "new" / "0.wav").rename(tmp_path / "new" / "9.wav")
    assert run(*adapt_command(tmp_path)) == 0
    last = rows(tmp_path / "run" / "predictions.csv")[-1]
    assert (last["path"][-5:], last["label"]) == ("9.wav", "Normal")


def test_a_moved_model_predicts_the_same_in_a_fresh_process(site, model, tmp_path):
    trained = site / {"anchored": "run", "jan": "jan"}[model.results["method"]]
    shutil.copytree(trained / "model", tmp_path / "moved")
    command = ["predict", tmp_path / "moved", site / "new", "--output", tmp_path / "p.csv", *FLAGS]
    subprocess.run([sys.executable, "-m", "jaxvib.main", *command], check=True)
    assert rows(tmp_path / "p.csv") == rows(trained / "predictions.csv")


@pytest.mark.parametrize("seed", range(4))
def test_streaming_equals_batch_and_scale_and_offset_change_nothing(model, seed):
    random = np.random.default_rng(seed)
    machine = MACHINE | {"sample_rate": random.choice([12000, 20000, 44100])}
    signal = samples([*LABELS, "ball"][seed], sample_rate=machine["sample_rate"], seconds=2, seed=seed + 1)
    stream, moved = model.stream(**machine), 10 ** random.uniform(-6, 6) * (signal + random.uniform(-100, 100))
    cuts = np.sort(random.integers(len(signal), size=random.integers(1, 30)))
    live = [row for block in np.split(moved, cuts) for row in stream.push(block)] + stream.close()
    batch = model.predict(signal, per_window=True, **machine) + model.predict(signal, **machine)
    assert len(batch) > 3
    for ours, theirs in zip([*live, stream.verdict()], batch, strict=True):
        if theirs.stop < 0.6 and "the model alone" in theirs.reason:
            continue  # Live, physics has yet to hear enough.
        assert (ours.label, ours.start, ours.stop) == (theirs.label, theirs.start, theirs.stop)
        assert ours.confidence == pytest.approx(theirs.confidence, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_resampling_a_recording_keeps_its_verdict(model, seed):
    signal, up = samples(LABELS[seed], seconds=2, seed=seed + 1), np.random.default_rng(seed).integers(13, 60)
    (before,) = model.predict(signal, **MACHINE)
    (after,) = model.predict(
        scipy.signal.resample(signal, len(signal) * up // 12), **MACHINE | {"sample_rate": 1e3 * up}
    )
    spread = 0.1 if "the model alone" in before.reason else 0.01  # The bands of physics follow the sample rate.
    assert (after.label, after.confidence) == (before.label, pytest.approx(before.confidence, abs=spread))


def test_the_order_of_rows_changes_no_verdict(model):
    signals = [samples(label, seconds=1.2, seed=5) for label in (*LABELS, "ball")]
    order = np.random.default_rng(1).permutation(len(signals))
    first, second = (
        [(p.label, p.confidence) for p in model.predict(x, **MACHINE)] for x in (signals, [signals[i] for i in order])
    )
    assert [first[i] for i in order] == second


def test_a_dropout_is_unknown_and_a_timeline_shows_a_change_of_state(site, tmp_path):
    np.save(tmp_path / "day.npy", np.r_[samples("Normal", seed=2), np.zeros(24000), samples("Inner", seed=2)])
    flags = ["--output", tmp_path / "p.csv", "--report", tmp_path / "p.html", "--sample-rate=12000", *FLAGS]
    assert run("predict", site / "run", tmp_path / "day.npy", "--per-window", *flags) == 0
    windows = rows(tmp_path / "p.csv")
    for label, start, stop in (("Normal", 0, 4), ("unknown", 4, 6), ("Inner", 6, 10)):
        assert {w["label"] for w in windows if start <= float(w["start"]) and float(w["stop"]) <= stop} == {label}
    assert (tmp_path / "p.html").read_text(encoding="utf-8").count("<rect x") >= len(windows)


def test_memory_stays_flat_as_a_file_grows(site, tmp_path):
    model, peaks = jaxvib.load(site / "run"), []
    for repeats in (25, 100):
        soundfile.write(tmp_path / "long.wav", np.tile(samples("Normal"), repeats), 12000, "FLOAT")
        tracemalloc.start()
        assert model.predict(tmp_path / "long.wav", rpm=1800, bearing="6205")[0].label == "Normal"
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_bad_files_are_listed_at_once_or_answered_unknown(site, tmp_path, capsys):
    good = samples("Normal")
    files = {
        "nan": np.r_[good, np.nan, good],
        "flat": 0 * good,
        "short": good[:200],
        "two": np.c_[good, good**2],
        "good": good,
    }
    for name, content in files.items():
        np.save(tmp_path / f"{name}.npy", content)
    paths = [tmp_path / f"{name}.npy" for name in ("absent", *files)]
    command = ["predict", site / "run", "--output", tmp_path / "p.csv", *paths, "--sample-rate=12000", *FLAGS]
    assert run(*command) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert [path.name in line for path in paths] == [True] * 5 + [False]
    assert not list(tmp_path.glob("*p.csv*"))
    assert run(*command, "--keep-going") == 0
    assert [row["label"] for row in rows(tmp_path / "p.csv")] == ["unknown"] * 5 + ["Normal"]
    assert "shorter than one window" in rows(tmp_path / "p.csv")[3]["reason"]


def test_an_output_never_replaces_an_input(site):
    before = (site / "source.csv").read_bytes()
    assert run("predict", site / "run", "--manifest", site / "source.csv", "--output", site / "source.csv") == 2
    assert (site / "source.csv").read_bytes() == before


def test_a_recording_that_lacks_the_models_band_is_refused(model):
    with pytest.raises(jaxvib.InputError, match="lacks part of the band"):
        model.predict(scipy.signal.decimate(samples("Inner"), 4), sample_rate=3000)


@pytest.mark.parametrize("name", ["model.json", "arrays.npz"])
def test_a_damaged_model_is_refused(site, tmp_path, name):
    shutil.copytree(site / "run" / "model", tmp_path / "model")
    content = (tmp_path / "model" / name).read_bytes()
    for damaged in (content[:-40], content.replace(b"Normal", b"Inner!").replace(b"NUMPY", b"NUMPI")):
        (tmp_path / "model" / name).write_bytes(damaged)
        with pytest.raises(jaxvib.InputError, match="damaged"):
            jaxvib.load(tmp_path / "model")


@pytest.mark.parametrize("forgery", ["compressed", "pickled", "vast", "newer"])
def test_a_forged_model_is_refused_and_runs_no_code(forgery, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "formats/v1/uctl", tmp_path / "model")
    description = json.loads((folder / "model.json").read_text())
    if forgery == "compressed":
        np.savez_compressed(folder / "arrays.npz", bomb=np.zeros(10**6))
    elif forgery == "pickled":
        trap = type("Trap", (), {"__reduce__": lambda _: (Path.touch, (tmp_path / "ran",))})()
        np.savez(folder / "arrays.npz", trap=np.array([trap]))
    description["scorer"]["network"]["swin"]["depths"] = [10**9 if forgery == "vast" else 2, 1]
    description["format_version"] += 9 * (forgery == "newer")
    signed = json.dumps(description["scorer"], sort_keys=True).encode() + (folder / "arrays.npz").read_bytes()
    (folder / "model.json").write_text(json.dumps(description | {"sha256": hashlib.sha256(signed).hexdigest()}))
    cause = {"compressed": "compressed", "pickled": "allow_pickle", "vast": "depths", "newer": "upgrade"}[forgery]
    with pytest.raises(jaxvib.InputError, match=cause):
        jaxvib.load(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ({"inner": samples("inner"), "INNER ": samples("inner", seed=1)}, {}, "only the class"),
        ([samples("inner"), samples("outer")], {}, "needs a label"),
        ({"a": samples("inner")[:99], "b": samples("outer")}, {}, "shorter than one window"),
        ({"a": samples("inner"), "b": samples("outer")}, {"method": "adabn"}, "--target-mix source"),
        ({"a": samples("inner"), "b": samples("outer")}, {"method": "magic"}, "choose from"),
        ({"a": samples("inner"), "b": samples("outer")}, {"rmp": 3}, "not an option"),
        ({"a": samples("inner"), "b": samples("outer")}, {"target_sample_rate": 1}, "^array: at 1 Hz"),
    ],
)
def test_bad_tasks_are_refused_before_anything_is_written(source, options, cause, tmp_path):
    with pytest.raises(jaxvib.InputError, match=cause):
        jaxvib.adapt(source, samples("inner"), tmp_path / "run", **MACHINE, **options)
    assert not (tmp_path / "run").exists()


def test_init_starts_from_a_saved_model(site, model):
    folder = site / {"anchored": "run", "jan": "jan"}[model.results["method"]] / "model"
    method = None if model.results["method"] == "anchored" else tiny("jan")
    if method:
        method.optimizer.learning_rate = 0.0
        method.windows.length = 128  # The saved model's windows win.
    third = [samples(label, "C") for label in LABELS]
    grown = jaxvib.adapt(site / "source.csv", third, method=method, init=folder, **MACHINE)
    before, after = (m.predictor.export()[1] for m in (model, grown))
    if method:
        assert all(np.array_equal(before[name], after[name]) for name in before if name.startswith("params"))
    else:
        assert all(row.tolist() in after["log_spectrum"].tolist() for row in before["log_spectrum"])
        assert [row.label for row in grown.predict(third, **MACHINE)] == list(LABELS)
    with pytest.raises(jaxvib.InputError, match="the model's labels"):
        jaxvib.adapt({"a": third[0], "b": third[1]}, third, method=method, init=folder, **MACHINE)


def test_the_estimator_keeps_the_type_of_its_labels():
    old, new = (np.stack([samples(label, sensor) for label in LABELS]) for sensor in "AB")
    estimator = clone(jaxvib.FaultClassifier(**MACHINE)).fit(old, [7, 3, 5], X_target=new)
    assert estimator.predict(new).tolist() == [7, 3, 5]
    assert estimator.score(old, [7, 3, 5]) == 1


@pytest.mark.parametrize(("labels", "unknown"), [([0, 1], -1), ([-1, 1], -2), ([-1.0, -2.0], -3)])
def test_the_estimators_unknown_is_none_of_its_classes(labels, unknown):
    estimator = jaxvib.FaultClassifier(**MACHINE).fit([samples(label) for label in LABELS[:2]], labels)
    dropout = np.r_[np.zeros(12000 * 16 // 30 * 3), 1.0]
    assert estimator.predict([samples("Normal"), dropout]).tolist() == [labels[0], unknown]


def test_the_estimator_in_a_grid_search_adapts_to_its_whole_target(monkeypatch):
    old, new = (np.stack([samples(x, s, seconds=2.5, seed=n) for x in LABELS[:2] for n in (0, 1)]) for s in "AB")
    sizes, adapt = [], estimator_module.adapt
    monkeypatch.setattr(estimator_module, "adapt", lambda s, t, *a, **k: sizes.append(len(t)) or adapt(s, t, *a, **k))
    grid = {"seed": np.arange(1), "sample_rate": np.array([12000]), "bearing": np.array([6205])}
    search = GridSearchCV(jaxvib.FaultClassifier(rpm=1800, X_target=new), grid, cv=2, scoring="neg_log_loss")
    shares = search.fit(old, [5, 5, 3, 3]).predict_proba(new)
    assert (sizes, search.best_score_ > -0.1) == ([4, 4, 4], True)
    assert (search.classes_[shares.argmax(axis=1)].tolist(), shares.sum(axis=1)) == ([5, 5, 3, 3], pytest.approx(1))
