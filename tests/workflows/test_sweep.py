import csv
import dataclasses
import json

import chex
import pytest
from tiny import OVERRIDES, tiny_config, tiny_domains

import jaxvib
from jaxvib.cli.program import main
from jaxvib.evaluation.selection import RULES
from jaxvib.presets import changed
from jaxvib.presets.grids import checked_grid, members
from jaxvib.workflows import sweep

pytestmark = pytest.mark.xdist_group("sweep")

GRID = {"loss.weight": (0.5, 5.0), "optimizer.learning_rate": (0.01, 0.03, 1e30)}
COMMAND = ["sweep", "--config=jan", *OVERRIDES, *(f"--grid={key}={','.join(map(str, x))}" for key, x in GRID.items())]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    assert main([*COMMAND, f"--workdir={folder}"]) == 0
    return folder


def test_uctls_default_grid_is_five_by_five():
    assert len(members(checked_grid(jaxvib.get_config("uctl"), None))) == 25


def test_each_member_has_a_row_and_diverged_ones_spoil_no_other(folder):
    rows = list(csv.DictReader((folder / "sweep.csv").read_text().splitlines()))
    assert [tuple(float(row[key]) for key in GRID) for row in rows] == [tuple(m.values()) for m in members(GRID)]
    for row in rows:
        diverged = float(row["optimizer.learning_rate"]) > 1
        assert ("diverged" in row["failure"]) == diverged
        assert all(bool(row[name]) != diverged for name in ("target_accuracy", "softmax_mmd", "information"))
        assert set(RULES) < set(row)
    assert [row["failure"] for row in rows if row["selected"] == "1"] == [""]
    assert 'alt="Heat maps' in (folder / "report.html").read_text(encoding="utf-8")


def test_the_saved_model_is_the_chosen_members_own_run(folder, tmp_path):
    results = json.loads((folder / "results.json").read_text())
    own = jaxvib.train_and_evaluate(changed(tiny_config("jan"), results["selected"]), tmp_path)
    (row,) = [row for row in results["members"] if row["selected"]]
    assert row["target_accuracy"] == results["target_accuracy"] == pytest.approx(own["target_accuracy"], abs=0.02)
    chex.assert_trees_all_close(*(jaxvib.load(path).predictor.variables for path in (folder, tmp_path)), atol=1e-4)


def test_the_targets_labels_choose_nothing(folder, tmp_path, monkeypatch):
    source, target = tiny_domains()
    monkeypatch.setattr(sweep, "load_domains", lambda _: (source, [dataclasses.replace(r, label=None) for r in target]))
    blind = jaxvib.sweep(tiny_config("jan"), tmp_path, grid=GRID)["members"]
    seeing = json.loads((folder / "results.json").read_text())["members"]
    assert blind == [row | {"target_accuracy": None, "source_only_target_accuracy": None} for row in seeing]


def test_another_grid_in_the_same_folder_is_refused(folder, capsys):
    assert main([*COMMAND, "--grid=seed=1,2", f"--workdir={folder}"]) == 2
    assert "another sweep.grid" in capsys.readouterr().err
