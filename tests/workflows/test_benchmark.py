import csv
import shutil

import pytest
from tiny import OVERRIDES

import jaxvib
from jaxvib.cli.configs import override_each
from jaxvib.cli.program import main
from jaxvib.methods.gradient.method import GradientMethod
from jaxvib.presets import changed, named_config
from jaxvib.presets.suites import SUITES
from jaxvib.reports.tables import latex

pytestmark = pytest.mark.xdist_group("benchmark")

COMMAND = ["benchmark", "simulated", "--seeds=2", *(flag for flag in OVERRIDES if "data." not in flag)]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    assert main([*COMMAND, "--methods=coral", f"--workdir={folder}"]) == 0
    return folder


def test_every_table_names_its_split_and_its_bearings(folder):
    runs, (row,) = rows(folder / "runs.csv"), rows(folder / "table.csv")
    assert [(run["task"], run["seed"]) for run in runs] == [(t, s) for t in ("A to B", "B to A") for s in "01"]
    assert float(row["adapted"]) == pytest.approx(sum(float(run["target_accuracy"]) for run in runs) / 4, abs=1e-5)
    assert (row["split"], row["same_bearing"]) == ("by time", "not known")
    for text in ((folder / name).read_text() for name in ("table.md", "table.tex")):
        assert all(words in text for words in ("SIMULATED", "Split: by time", "Same bearing on both sides", "coral"))


def test_it_resumes_and_takes_new_methods_but_no_changed_config(folder, tmp_path, monkeypatch, capsys):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(GradientMethod, "fit", lambda *_, **__: pytest.fail("a finished run was made again"))
    assert main([*COMMAND[:3], "--methods=anchored", f"--workdir={tmp_path}"]) == 0
    assert [row["runs"] for row in rows(tmp_path / "table.csv")] == ["4", "2"]
    assert main([*COMMAND, "--methods=coral", "--config.loss.weight=2", f"--workdir={tmp_path}"]) == 2
    assert "another coral.loss.weight" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_task_may_join_later_and_a_diverged_run_keeps_its_source_only_score(tmp_path):
    config = override_each({"coral": named_config("coral", with_data=False)}, COMMAND[3:])["coral"]
    methods = {"sound": config, "wild": changed(config, {"loss.weight": 1e39})}
    for count in (1, 2):
        tasks = dict(list(SUITES["simulated"].items())[:count])
        sound, wild = jaxvib.benchmark(tasks, tmp_path, methods=methods, seeds=2).rows
    assert (wild["diverged"], wild["adapted"], sound["diverged"]) == (4, 0, 0)
    assert wild["source_only"] == sound["source_only"] > 0


def test_a_dry_run_counts_what_is_left_and_writes_nothing(folder, capsys):
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    assert main([*COMMAND, "--methods=coral,anchored", "--seeds=4", "--dry-run", f"--workdir={folder}"]) == 0
    table = [[cell.strip() for cell in line.split("|")[1:3]] for line in capsys.readouterr().out.splitlines()[2:]]
    assert table == [["coral", "4"], ["anchored", "2"], ["all", "6"]]
    assert before == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("suite", "bearings"),
    [("cross-sensor", "yes"), ("cross-severity", "only healthy"), ("cross-machine", "no"), ("label-shift", "yes")],
)
def test_real_suites_know_which_bearings_they_share(real_data, tmp_path, suite, bearings):
    tasks = dict(list(SUITES[suite].items())[:1]) | {
        "absent": SUITES["cross-load"]["0 to 3 hp"].copy_and_resolve_references()
    }
    tasks["absent"].size, tasks["absent"].classes = 28, "positions"
    result = jaxvib.benchmark(tasks, tmp_path, methods=["anchored"], root=real_data)
    assert f"Same bearing on both sides: {bearings}." in result.caption
    assert "Not run: absent" in result.caption


def test_latex_keeps_text_as_text():
    assert r"a\_b \& 5\% \textbackslash{}x \\" in latex([{"method": r"a_b & 5% \x"}], "caption")
