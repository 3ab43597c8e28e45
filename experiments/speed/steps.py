"""Training steps and inference, against the twins. Each contender has its own process, and they take turns."""

import multiprocessing
import os
import re
import statistics
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from ml_collections import ConfigDict

from jaxvib.presets import changed, get_config

ROUNDS, LONG_ROUNDS, LONG_SECONDS = 7, 3, 20
# With these, glibc keeps freed memory, and a step does not fault its pages in again.
MALLOC = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**35)}


class Case(NamedTuple):
    """A turn is `calls` training steps, or as many passes over `windows`. A sweep's steps count by the member."""

    config: ConfigDict
    calls: int
    windows: int = 0
    members: int = 1


def _config(method: str, presets: str, **train: int) -> ConfigDict:
    """A step's cost does not depend on the data, which is simulated."""
    config = get_config(method, presets)
    config.train.update(train)
    return ConfigDict({**config.to_dict(), "data": {**get_config("uctl").data, "seconds": 4.0}})


def cases(on_cpu: bool) -> dict[str, Case]:
    return {
        "uctl step": Case(_config("uctl", "cwru"), 30),
        "sweep step": Case(_config("uctl", "cwru"), 50, members=25),
        "pgast step": Case(_config("pgast", "cwru"), 20),
        "jan step": Case(_config("jan", "cwru"), 30),
        "paper step": Case(_config("uctl", "paper", batch_size=2 if on_cpu else 8), 6 if on_cpu else 30),
        "paper inference": Case(_config("uctl", "paper", batch_size=2), 1, windows=8 if on_cpu else 64),
        "paper latency": Case(_config("uctl", "paper", batch_size=2), 5, windows=1),
    }


def twins(on_cpu: bool) -> dict[str, tuple[dict[str, bool], dict[str, str]]]:
    """Each twin's options and environment."""
    tuning, environment = (", malloc", MALLOC) if on_cpu else ("", {})
    return {
        "PyTorch eager": ({}, {}),
        f"PyTorch eager{tuning}": ({}, environment),
        f"PyTorch compiled{tuning}": ({"compiled": True}, environment),
        f"PyTorch eager{tuning}, bfloat16": ({"bfloat16": True}, environment),
        f"PyTorch compiled{tuning}, bfloat16": ({"compiled": True, "bfloat16": True}, environment),
    }


def _serve(pipe: Connection, case: Case, fixture: dict[str, Any], options: dict[str, bool] | None) -> None:
    """Sends the operations in a call, then the seconds a call for each turn, then its peak memory."""
    operations = 0
    if options is None:
        from experiments.speed.ours import Ours

        ours = Ours(case.config)
        work = ours.inference(fixture["windows"]) if case.windows else ours.training(case.members)
    else:
        from experiments.speed.twins.trainer import Twin, flops

        work = Twin(fixture, **options).inference() if case.windows else Twin(fixture, **options).training()
        operations = 0 if options else flops(work)
    work(2)
    pipe.send(operations)
    while pipe.recv():
        work(min(2, case.calls))  # The others' turns have left its memory cold.
        began = time.perf_counter()
        work(case.calls)
        pipe.send((time.perf_counter() - began) / case.calls)
    pipe.send(int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024)


def compare(name: str, case: Case, on_cpu: bool) -> list[dict[str, Any]]:
    from experiments.speed.ours import Ours, matmul_peak

    fixture = Ours(case.config).fixture(case.windows)
    contenders: dict[str, Any] = {"jaxvib": (case, None, {})}
    if case.config.network.backbone == "swin":
        half = changed(case.config, {"network.swin.precision": "bfloat16"})
        contenders["jaxvib, bfloat16"] = (case._replace(config=half), None, {})
    contenders |= {label: (case, *twin) for label, twin in twins(on_cpu).items()}

    pipes, context = {}, multiprocessing.get_context("spawn")
    for label, (own, options, environment) in contenders.items():
        pipes[label], far_end = context.Pipe()
        with mock.patch.dict(os.environ, environment), far_end:
            context.Process(target=_serve, args=(far_end, own, fixture, options), daemon=True).start()
    operations = max(pipe.recv() for pipe in pipes.values())

    def ask(pipe: Connection, go_on: bool) -> Any:
        time.sleep(0.05)  # The last one's threads stop spinning.
        pipe.send(go_on)
        return pipe.recv()

    turns: list[dict[str, float]] = []
    while len(turns) < (LONG_ROUNDS if turns and case.calls * sum(turns[0].values()) > LONG_SECONDS else ROUNDS):
        turns.append({label: ask(pipe, True) for label, pipe in pipes.items()})
    medians, peak = {label: statistics.median(turn[label] for turn in turns) for label in pipes}, matmul_peak()
    return [
        {
            "case": name,
            "contender": label,
            "ms": 1e3 * seconds,
            "times ours": seconds / medians["jaxvib"],
            "peak MB": ask(pipes[label], False),
            "share of matmul peak": operations / seconds / peak,
        }
        for label, seconds in medians.items()
    ]
