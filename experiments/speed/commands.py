"""Whole commands and calls, as users make them. Recordings are simulated, but for CWRU's."""

import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
import soundfile

import jaxvib
from experiments.speed.ours import Ours
from jaxvib.data.inputs import load_inputs
from jaxvib.presets import changed
from jaxvib.research.scoring import sample_windows

RATE, LABELS = 25600, ("healthy", "inner", "outer", "ball")
PHYSICS = ("--rpm=1800", "--bearing=6205")
# Runs a command in a small process, so that its peak memory is its own.
_LAUNCHER = (
    "import resource, subprocess, sys, time; t = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)

Row = dict[str, Any]


def command(what: str, *words: object, repeats: int = 3, **more: Any) -> Row:
    """The median of some runs, after one that fills the caches."""
    program = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "jaxvib.main", *map(str, words)]
    runs = [list(map(float, subprocess.check_output(program).split())) for _ in range(repeats + 1)]
    seconds, memory = map(statistics.median, zip(*runs[-max(repeats, 1) :], strict=True))
    return {"what": what, "seconds": seconds, "first run": runs[0][0], "peak MB": int(memory), **more}


def clock(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def samples(label: str, seconds: float, sensor: str = "B", rig: int = 11) -> np.ndarray:
    wave = jaxvib.Rig(rig).record(label, sensor=sensor, seconds=seconds, sample_rate=RATE).signal.samples
    return wave / np.abs(wave).max()


def adapt(what: str, folder: Path, copies: int, seconds: float, repeats: int) -> Row:
    for sensor in "AB":
        for label in LABELS:
            (folder / sensor / label).mkdir(parents=True)
            for number, piece in enumerate(np.split(samples(label, copies * seconds, sensor), copies)):
                soundfile.write(folder / sensor / label / f"{number}.wav", piece, RATE)
    domains = f"--source={folder / 'A'}", f"--target={folder / 'B'}"
    return command(what, "adapt", *domains, *PHYSICS, f"--workdir={folder / 'run'}", "--overwrite", repeats=repeats)


def engineers(scratch: Path, data: Path) -> Iterator[Row]:
    yield command("--help", "--help")
    yield (base := adapt("adapt, 2 x 8 recordings of 5 s", scratch / "base", 2, 5, repeats=3))
    for what, copies, seconds in (("10 x the recordings", 20, 5), ("10 x their length", 2, 50)):
        row = adapt(f"adapt, {what}", scratch / what, copies, seconds, repeats=0)
        yield row | {"figure": f"{row['seconds'] / base['seconds']:.1f} x the time"}

    model, output = scratch / "base/run/model", f"--output={scratch / 'out.csv'}"
    yield command("predict, 5 s", "predict", model, scratch / "base/B/inner/0.wav", *PHYSICS, output)
    for name, rig, minutes in (("hour", 11, 60), ("stranger", 12, 5)):
        soundfile.write(scratch / f"{name}.wav", np.tile(samples("inner", 60, rig=rig).astype("f4"), minutes), RATE)
    hour, stranger, page = scratch / "hour.wav", scratch / "stranger.wav", f"--report={scratch / 'out.html'}"
    for what, seconds, words in (
        ("predict, an hour", 3600, ("predict", model, hour)),
        ("predict, an hour, by window and with a report", 3600, ("predict", model, hour, "--per-window", page)),
        ("predict, 5 minutes of another machine, by window", 300, ("predict", model, stranger, "--per-window")),
        ("diagnose, an hour", 3600, ("diagnose", hour)),
    ):
        row = command(what, *words, *PHYSICS, output, repeats=0)
        yield row | {"figure": f"{seconds / row['seconds']:.0f} x real time"}

    loaded, wave = jaxvib.load(model), samples("inner", 60)
    physics = {"sample_rate": RATE, "rpm": 1800, "bearing": "6205"}
    loaded.predict(wave[: 2 * RATE], per_window=True, **physics)
    compiles: list[str] = []
    jax.monitoring.register_event_duration_secs_listener(lambda event, *_, **__: compiles.append(event))
    pieces = [wave[:length] for length in np.linspace(RATE, 9 * RATE, 40).astype(int)]
    seconds = clock(lambda: loaded.predict(pieces, **physics))
    count = sum("backend_compile" in event for event in compiles)
    yield {"what": "Model.predict, 40 arrays of 1 to 9 s", "seconds": seconds, "figure": f"{count} compiles"}
    stream = loaded.stream(**physics)
    seconds = clock(lambda: [stream.push(block) for block in wave.reshape(-1, 1024)])
    yield {"what": "stream, 60 s in blocks of 40 ms", "seconds": seconds, "figure": f"{60 / seconds:.0f} x real time"}


def text(scratch: Path, data: Path) -> Iterator[Row]:
    path, values = scratch / "big.csv", np.random.default_rng(0).normal(size=(2_700_000, 3))
    np.savetxt(path, np.c_[np.arange(len(values)) / RATE, values], "%.6f", ",", header="time,x,y,z", comments="")
    reads = (lambda: load_inputs([path], channel="y"), lambda: np.loadtxt(path, delimiter=",", skiprows=1))
    ours, bare = map(statistics.median, zip(*([clock(read) for read in reads] for _ in range(3)), strict=True))
    what = f"reading {path.stat().st_size / 1e6:.0f} MB of text"
    yield {"what": what, "seconds": ours, "figure": f"{ours / bare:.2f} x numpy.loadtxt"}


def cross_load(scratch: Path, data: Path) -> Iterator[Row]:
    """The whole command, against the JAN twin's training alone on UDTL's schedule. Both take the class mix as given."""
    import torch

    from experiments.speed.twins.trainer import Twin, tensor
    from jaxvib.models.layers import normalize

    task = {"data.root": str(data / "cwru"), "data.classes": "ten", "data.target": "DE", "data.target_load": 2}
    words = [f"--config.{key}={value}" for key, value in (task | {"target_mix": "source"}).items()]
    row = command("CWRU 0 to 2 hp", "--config=anchored:cwru", *words, f"--workdir={scratch / 'load'}", "--overwrite")
    accuracy = json.loads((scratch / "load/results.json").read_bytes())["target_accuracy"]

    ours = Ours(changed(jaxvib.get_config("jan", "cwru"), {**task, "train.batch_size": 64}))
    twin, windowing = Twin(ours.fixture()), ours.task.windowing
    trained, tested = (
        sample_windows(x, windowing, sys.maxsize) for x in (ours.task.source.train, ours.task.target.test)
    )
    steps = 300 * math.ceil(sum(len(rows) for _, rows in trained) / 64)
    seconds = clock(lambda: [twin.step(math.tanh(5 * step / steps)) for step in range(steps)])
    with torch.inference_mode():
        answers = [twin.model.eval().logits(tensor(np.array(normalize(rows, standardize=True)))) for _, rows in tested]
    right = torch.cat(
        [x.argmax(1) == ours.task.classes.index(r.label) for x, (r, _) in zip(answers, tested, strict=True)]
    )
    yield row | {"figure": f"{accuracy:.1%} right; {seconds / row['seconds']:.1f} x less than the twin"}
    yield {"what": f"the JAN twin, {steps} steps", "seconds": seconds, "figure": f"{right.float().mean():.1%} right"}


def researchers(scratch: Path, data: Path) -> Iterator[Row]:
    common = f"--workdir={scratch / 'run'}", "--overwrite"
    yield (one := command("--config=uctl", "--config=uctl", *common, repeats=1))
    row = command("sweep --config=uctl", "sweep", "--config=uctl", *common, repeats=0)
    yield row | {"figure": f"{25 * one['seconds'] / row['seconds']:.1f} x as fast as 25 commands"}


GROUPS = {group.__name__: group for group in (engineers, text, cross_load, researchers)}
