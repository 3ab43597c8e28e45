"""Kills training, a sweep and a benchmark at random moments, and checks that each ends as its unbroken run does.

    python -m experiments.kills [KILLS]

Of every four blows, two come at a random time, one while a file is being written, and one is a Ctrl-C.
"""

import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from jaxvib.reports.tables import markdown

# The command line, but with a checkpoint after every call to the devices.
PROGRAM = (
    "import sys; from jaxvib.cli.program import configure_jax, launch; configure_jax(); "
    "from jaxvib.training import loop; loop.CHECKPOINT_SECONDS = 0; sys.exit(launch())"
)
SMALL = ["--config.windows.length=128", "--config.train.epochs=4", "--config.train.steps_per_epoch=10"]
COMMANDS = {
    "train": (["--config=jan", "--config.data.seconds=3"], ["model/arrays.npz", "metrics.jsonl", "predictions.csv"]),
    "sweep": (["sweep", "--config=jan", "--config.data.seconds=3"], ["model/arrays.npz", "sweep.csv"]),
    "benchmark": (["benchmark", "simulated", "--methods=jan,anchored", "--seeds=2"], ["runs.csv", "table.tex"]),
}


def start(words: list[str], folder: Path) -> subprocess.Popen[str]:
    """Returns once the run holds its folder."""
    command = [sys.executable, "-c", PROGRAM, *words, *SMALL, f"--workdir={folder}"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("Run folder") for line in process.stderr), "the run was refused"
    return process


def strike(process: subprocess.Popen[str], folder: Path, kind: str, delay: float) -> bool:
    """Whether the blow came before the end."""
    began = time.time()

    def is_due() -> bool:
        try:
            drafts = (path for pattern in ("*-tmp*", ".*.draft*") for path in folder.rglob(pattern))
            return time.time() > began + delay and (
                kind != "in a save" or any(p.stat().st_mtime > began for p in drafts)
            )
        except FileNotFoundError:
            return False

    while process.poll() is None and not is_due():
        time.sleep(0.005)
    process.send_signal(signal.SIGINT if kind == "Ctrl-C" else signal.SIGKILL)
    errors = process.communicate()[1]
    assert "Traceback" not in errors and process.returncode in (0, 130, -signal.SIGINT, -signal.SIGKILL), errors
    return process.returncode != 0


def campaign(words: list[str], files: list[str], kills: int, scratch: Path) -> dict[str, int]:
    for _ in range(2):  # The first fills the compilation cache.
        shutil.rmtree(scratch / "unbroken", ignore_errors=True)
        process, began = start(words, scratch / "unbroken"), time.monotonic()
        process.communicate()
    seconds, folder, counts = time.monotonic() - began, scratch / "broken", Counter[str]()
    while counts.total() - counts["finished alike"] < kills or folder.exists():
        blows = counts.total() - counts["finished alike"]
        kind = ("at random", "in a save", "at random", "Ctrl-C")[blows % 4]
        if strike(start(words, folder), folder, kind, random.uniform(0, 0.8 * seconds) if blows < kills else 1e9):
            counts[kind] += 1
            continue
        assert all((folder / name).read_bytes() == (scratch / "unbroken" / name).read_bytes() for name in files)
        counts["finished alike"] += 1
        shutil.rmtree(folder)
    return dict(counts)


if __name__ == "__main__":
    random.seed(0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass its deafness on.
    rows = []
    for name, (words, files) in COMMANDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            rows.append({"command": name, **campaign(words, files, int([*sys.argv, 20][1]), Path(scratch))})
        print(rows[-1], file=sys.stderr, flush=True)
    print(markdown(rows))
