"""Configs from the command line to a run folder."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import filelock
import pytest
from tiny import OVERRIDES, tiny_config

import jaxvib
from jaxvib.cli.configs import read_config
from jaxvib.cli.program import main
from jaxvib.presets.recipes import METHODS
from jaxvib.presets.studies import STUDIES

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_has_a_config_file(method):
    assert {path.stem for path in CONFIGS.glob("*.py")} == set(METHODS)
    assert read_config(f"{CONFIGS / method}.py:cwru", []) == read_config(f"{method}:cwru", [])
    assert runpy.run_path(f"{CONFIGS / method}.py")["get_config"]().data.name == "simulated"


def test_presets_compose_in_any_order_and_take_overrides():
    config = read_config("pgast:literal,cwru", ["--config.data.source=FE", "--config.loss.weight", "2"])
    assert (config.data.source, config.data.regime, config.network.transform) == ("FE", "heterogeneous", "literal")
    assert config.loss.weight == 2.0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--config=uctl:cwrv"], "choose from"),
        (["--config=uctl:cwru,xjtu"], "two data sets"),
        (["--config=absent.py"], "no such config"),
        (["--config=uctl", "--config.sede=1"], "sede"),
        (["--config=uctl", "--config.seed=one"], "seed"),
        (["--config=uctl", "--config.train.epochs=0"], "train.epochs cannot be 0"),
        (["--config=uctl", "--config.method=dann"], "--config=dann"),
        (["--config=uctl", "--config.network.backbone=resnet"], "choose from"),
        (["--config=uctl:cwru", "--config.data.root=nowhere"], "105.mat"),
        (["predict", "nowhere", "x.wav", "--output=p.csv"], "no model.json"),
        (["adapt"], "required"),
        (["--config=uctl", "--hosts=2"], "together"),
        (["sweep", "--config=anchored"], "no numbers"),
        (["sweep", "--config=uctl", "--grid=train.epochs=1,2"], "choose from"),
        (["sweep", "--config=uctl", "--grid=loss.vdr_share=0.5,2"], "from 0 to 1"),
        (["sweep", "--config=uctl", "--grid=seed=0.5"], "whole"),
        (["sweep", "--config=uctl", "--select=target_accuracy"], "choose from"),
        (["benchmark", "cross-country"], "choose from"),
        (["benchmark", "cross-load", "--root=nowhere"], "no task"),
        (["benchmark", "simulated", "--methods=anchored", "--config.train.epochs=1"], "no method takes"),
    ],
)
def test_a_mistake_is_one_line_and_exit_two(words, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_a_run_folder(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [f"--config={CONFIGS / 'pgast.py'}", *OVERRIDES, "--config.network.band_edges=faults"]
    assert main(command) == 0
    (folder,) = Path("runs").iterdir()
    output = capsys.readouterr()
    assert "SIMULATED" in output.out
    assert str(folder) in output.err
    results, config = (json.loads((folder / name).read_text()) for name in ("results.json", "config.json"))
    assert all(0 <= results[f"{name}_accuracy"] <= 1 for name in ("source", "target", "source_only_target"))
    assert (config["windows"]["length"], "jax" in config["versions"]) == (64, True)
    history = [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]
    assert [row["method"] for row in history] == ["source_only"] * 2 + ["pgast"] * 2
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>simulated</b>" in report
    assert re.findall(r'src="(.{5})', report) == ["data:"] * 5
    # Midway between the simulated bearing's cage, outer, ball and inner rates, at 30 Hz and 6 kHz.
    assert jaxvib.load(folder).predictor.network.transform.edges == pytest.approx((0.00996, 0.02075, 0.02532), rel=1e-2)

    command.append(f"--workdir={folder}")
    with filelock.FileLock(folder / ".lock"):
        assert main(command) == 2
    assert "another process" in capsys.readouterr().err
    (folder / "results.json").unlink()
    assert main(command) == 0  # From the last checkpoints.
    assert json.loads((folder / "results.json").read_text())["scores"] == results["scores"]
    (folder / "notes.txt").write_text("mine")
    assert main([*command, "--config.seed=1"]) == 2
    assert main([*command, "--config.seed=1", "--overwrite"]) == 0
    assert json.loads((folder / "config.json").read_text())["seed"] == 1
    assert (folder / "notes.txt").exists()


def test_a_run_that_diverges_leaves_no_model(tmp_path, capsys):
    assert (
        main(["--config=source_only", *OVERRIDES, "--config.optimizer.learning_rate=1e30", f"--workdir={tmp_path}"])
        == 2
    )
    assert "diverged in epoch 1" in capsys.readouterr().err
    assert {path.name for path in tmp_path.glob("[a-z]*")} == {"config.json"}


def test_leaving_a_compound_out_over_folds(tmp_path):
    config = tiny_config(
        "source_only", data__labels=("healthy", "inner", "gear", "inner+gear"), network__compounds=True
    )
    exposed, spared = jaxvib.study("compound", config, tmp_path, folds=2)
    assert (exposed["runs"], spared["runs"]) == (2, 2)
    assert exposed["negative_transfer_gap"] == pytest.approx(0)  # Source-only training never sees the target.
    assert exposed["detected"] >= exposed["named"]
    assert "inner+gear only in target" in (tmp_path / "study.csv").read_text()


@pytest.mark.parametrize("study", STUDIES.values())
@pytest.mark.parametrize("presets", ["", "cfd,to_cwru,compounds"])
def test_a_studys_variants_differ(study, presets):
    config = jaxvib.get_config("pgast", presets)
    config.data.withhold = "inner"
    configs = set()
    for changes in study(config).values():
        changed = jaxvib.get_config("pgast", presets)
        changed.update_from_flattened_dict(changes)
        configs.add(str(changed))
    assert len(configs) == len(study(config))


def test_the_library_and_the_help_leave_jax_alone():
    program = "import sys, jaxvib; from jaxvib.cli.program import build_parser; build_parser(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"jax", "numpy"} & set(modules)


def test_a_study_tests_over_folds_and_never_over_seeds_and_outlives_a_diverged_run(tmp_path, monkeypatch):
    monkeypatch.setattr("jaxvib.evaluation.comparison.paired_t_test", lambda first, second: len(first))
    variants = {"sound": {}, "wild": {"optimizer.learning_rate": 1e30}}
    config = tiny_config("source_only")
    by_seeds, by_folds = (jaxvib.study(variants, config, tmp_path, **how) for how in ({"seeds": 2}, {"folds": 2}))
    assert [(row["runs"], row["diverged"]) for row in by_seeds + by_folds] == [(2, 0), (2, 2)] * 2
    assert (by_seeds[1]["p_first_variant"], by_folds[1]["p_first_variant"]) == (1, 2)  # the pairs tested


def test_an_error_in_a_finaliser_is_shown():
    code = "import jaxvib.main as m; m.launch(); type('Leak', (), {'__del__': lambda _: 1 / 0})()"
    assert "ZeroDivisionError" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
