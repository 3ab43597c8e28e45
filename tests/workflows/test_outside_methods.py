"""A researcher's own classes, as the manual's example has them."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
import pytest
from tiny import tiny_config

import jaxvib
from jaxvib.cli.program import main
from jaxvib.presets import changed
from jaxvib.research import contract

pytestmark = pytest.mark.xdist_group("outside")

MANUAL = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
CODE, COMMANDS = (re.search(rf"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1] for kind in ("python", "sh"))


def shell(commands, folder):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-ec", commands], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "mine.py").write_text(CODE)
    np.save(folder / "a.npy", jaxvib.Rig().record("inner", seconds=1).signal.samples)
    outcome = shell(COMMANDS, folder)
    assert outcome.returncode == 0, outcome.stderr
    return folder


def test_it_trains_sweeps_benchmarks_and_meets_the_contract(folder):
    assert json.loads((folder / "runs/mine/results.json").read_text())["source_accuracy"] > 0.5
    assert json.loads((folder / "runs/mine/config.json").read_text())["loss"]["bandwidth"] == 0.5
    members = json.loads((folder / "runs/grid/results.json").read_text())["members"]
    assert [member["loss.bandwidth"] for member in members] == [0.5, 2]
    assert members[0]["softmax_mmd"] != members[1]["softmax_mmd"]
    assert "mine.py" in (folder / "runs/table/table.md").read_text()


def test_its_model_opens_only_where_the_user_brings_the_code(folder):
    command = "jaxvib predict runs/mine a.npy --sample-rate 12000 --output p.csv"
    refused = shell(command, folder)
    assert (refused.returncode, "'spectrum_mlp' is none of jaxvib's" in refused.stderr) == (2, True)
    assert shell(f"{command} --config mine.py", folder).returncode == 0
    model = jaxvib.load(folder / "runs/mine", backbone=runpy.run_path(folder / "mine.py")["SpectrumMlp"])
    assert model.predict(folder / "a.npy", sample_rate=12000)[0].label in (folder / "p.csv").read_text()


def test_changed_code_resumes_no_older_run(folder, tmp_path, capsys):
    flags = [*re.findall(r"--config\.\S+=[\d.]+", COMMANDS), f"--workdir={folder / 'runs/mine'}"]
    (tmp_path / "mine.py").write_text(CODE)
    assert main([f"--config={tmp_path / 'mine.py'}", *flags]) == 0
    (tmp_path / "mine.py").write_text(CODE.replace("jnp.mean", "jnp.sum"))
    assert main([f"--config={tmp_path / 'mine.py'}", *flags]) == 2
    assert "another code_sha256" in capsys.readouterr().err


def test_a_model_that_names_a_file_as_its_method_does_not_run_it(tmp_path):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")
    source, target = jaxvib.Rig().domains(["healthy", "inner"])
    jaxvib.Model(jaxvib.adapt(source, target).predictor, {"method": str(tmp_path / "trap.py")}).save(tmp_path / "model")
    with pytest.raises(jaxvib.InputError, match="choose from"):
        jaxvib.adapt(source, target, init=tmp_path / "model")
    assert not (tmp_path / "sprung").exists()


class RootGap(jaxvib.Alignment):
    """The root of zero has no gradient."""

    def discrepancy(self, outputs, labels):
        return jnp.sqrt(jnp.sum((outputs.features - outputs.features[0]) ** 2, axis=1)).mean()


class Centred(nn.Module):
    """Each window's features depend on the others in its batch."""

    @nn.compact
    def __call__(self, windows, train=False):
        return nn.Dense(4)(windows - windows.mean(axis=0))


@pytest.mark.parametrize(
    ("method", "backbone", "check"),
    [
        (RootGap, None, contract.gradients_are_finite_also_on_identical_and_constant_batches),
        ("coral", Centred, contract.a_stored_model_gives_the_same_answers_to_each_window_alone),
    ],
)
def test_the_contract_catches_a_faulty_class(method, backbone, check):
    config = changed(jaxvib.get_config(method, backbone=backbone), {"windows.length": 64, "network.cnn.widths": (4,)})
    with pytest.raises(AssertionError):
        check(contract.Trial(config))


def test_a_class_cannot_take_a_name_of_jaxvibs():
    with pytest.raises(jaxvib.InputError, match="'jan' is taken"):
        jaxvib.get_config(type("Jan", (jaxvib.Alignment,), {}))
    assert tiny_config("jan").loss.weight == 1
