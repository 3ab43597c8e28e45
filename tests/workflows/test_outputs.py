"""No command loses a user's file, or an earlier result, whatever happens to it."""

import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import soundfile

import jaxvib
from jaxvib import files
from jaxvib.cli.program import main
from jaxvib.workflows import train

MODEL = Path(__file__).parents[1] / "formats/v1/anchored"
MACHINE = {"sample_rate": 12000, "rpm": 1800, "bearing": "6205"}
FLAGS = ["--rpm=1800", "--bearing=6205"]
COMMANDS = {
    "table": ["diagnose", "b.wav", *FLAGS, "--output"],
    "report": ["diagnose", "b.wav", *FLAGS, "--output=/dev/null", "--report"],
    "predictions": ["predict", str(MODEL), "b.wav", *FLAGS, "--per-window", "--output"],
    "timeline": ["predict", str(MODEL), "b.wav", *FLAGS, "--output=/dev/null", "--report"],
    "picture": ["inspect", "b.wav", "--plot"],
}
every_output = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


def samples(label, sensor="A"):
    return jaxvib.Rig().record(label, sensor=sensor, seconds=3).signal.samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("b.wav", samples("outer") / 99, 12000)


@every_output
@pytest.mark.parametrize("content", [b"RIFF....WAVE", b"path,channel,label\r\n", b"\x89PNG mine", b"<!doctype html>"])
def test_an_output_replaces_no_file_of_the_users(command, content, capsys):
    Path("mine.png").write_bytes(content)
    assert main([*command, "mine.png"]) == 2
    assert "is no output of jaxvib" in capsys.readouterr().err
    assert Path("mine.png").read_bytes() == content


@every_output
def test_an_output_replaces_an_earlier_one_unless_that_is_read_only(command, capsys):
    output = Path("out.png")
    output.touch(0o600)
    assert main([*command, str(output)]) == main([*command, str(output)]) == 0
    assert (output.stat().st_size > 0, output.stat().st_mode & 0o777) == (True, 0o600)
    output.chmod(0o400)
    assert main([*command, str(output)]) == 2
    assert "read-only" in capsys.readouterr().err


def test_a_table_with_the_users_notes_is_no_longer_ours():
    assert main([*COMMANDS["table"], "p.csv"]) == 0
    Path("p.csv").write_bytes(Path("p.csv").read_bytes().replace(b"\r\n", b",checked\r\n"))
    assert main([*COMMANDS["table"], "p.csv"]) == 2


@every_output
@pytest.mark.parametrize("output", ["b.wav/p.png", "x" * 300])
def test_an_output_that_cannot_be_written_is_refused_before_the_work(command, output, capsys):
    Path("b.wav").write_bytes(b"damaged")
    assert main([*command, output]) == 2
    assert "cannot be written" in capsys.readouterr().err


def test_threads_that_write_one_file_leave_one_whole_text():
    texts = [letter * 200_000 for letter in "abcdefgh"]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda text: files.write_text(Path("p.csv"), text), texts * 5))
    assert Path("p.csv").read_text() in texts
    assert {path.name for path in Path().iterdir()} == {"b.wav", "p.csv"}


def killed(block):
    code = f"import os, pathlib; from jaxvib.files import *; path = pathlib.Path('p.csv')\nwith {block}; os._exit(9)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    return {path.name for path in Path().iterdir()} - {"b.wav"}


def test_a_kill_leaves_no_draft_or_one_that_the_next_write_removes():
    assert killed("replacing(path) as file: file.write('x' * 10**6)") == set()
    assert len(killed("drafting(path) as draft: draft.touch()")) == 1
    files.write_text(Path("p.csv"), "whole")
    assert {path.name for path in Path().iterdir()} == {"b.wav", "p.csv"}


def adapt(folder, fault, **options):
    source, target = ({label: samples(label, sensor) for label in ("healthy", fault)} for sensor in "AB")
    return jaxvib.adapt(source, list(target.values()), folder, **MACHINE, **options)


def fault_of(model):
    return jaxvib.load(model).predictor.classes.names[1]


def test_an_overwritten_run_has_a_model_at_every_moment(monkeypatch):
    monkeypatch.setattr(train, "run_report", lambda *_: "a page")
    adapt("run", "inner")
    Path("run/sweep.csv").touch()
    moments, numbers = [], itertools.count()

    def watched(move):
        def moving(*arguments, **options):
            moments.append(shutil.copytree("run", f"moment{next(numbers)}"))
            return move(*arguments, **options)

        return moving

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(os, name, watched(getattr(os, name)))
        adapt("run", "outer", overwrite=True)

    faults = [fault_of(Path(moment, "model")) for moment in moments]
    assert faults == sorted(faults) == list(map(fault_of, moments))
    assert set(faults) == {"inner", "outer"}
    assert "sweep.csv" not in (names := {path.name for path in Path("run").iterdir()})
    for moment in moments[1:]:  # From the second on, the new run has begun, and so resumes.
        adapt(moment, "outer")
        assert (fault_of(moment), {path.name for path in Path(moment).iterdir()}) == ("outer", names)


def test_an_overwrite_that_fails_leaves_the_old_run_finished(monkeypatch):
    before = adapt("run", "inner").results

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(train, "run_members", stop)
    with pytest.raises(KeyboardInterrupt):
        adapt("run", "outer", overwrite=True)
    assert adapt("run", "inner").results["seconds"] == before["seconds"]
