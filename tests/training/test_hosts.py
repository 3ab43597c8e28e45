"""Two processes on loopback."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from tiny import OVERRIDES

import jaxvib
from jaxvib.cli.program import main


def on_two_hosts(command, folders, second=(), program=("-m", "jaxvib.main")):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        flags = [f"--coordinator=127.0.0.1:{probe.getsockname()[1]}", "--hosts=2"]
    hosts = [
        subprocess.Popen(
            [sys.executable, *program, *command, *flags, f"--host={n}", f"--workdir={folder}", *own],
            env={**os.environ, "JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu"},
            stderr=subprocess.PIPE,
            text=True,
        )
        for n, (folder, own) in enumerate(zip(folders, ((), second), strict=True))
    ]
    try:
        return [(host.communicate(timeout=240)[1], host.returncode) for host in hosts]
    finally:
        for host in hosts:
            host.kill()


@pytest.mark.parametrize("words", [["train"], ["sweep", "--grid=seed=0,1,2"]])
def test_two_processes_give_one_processs_weights_and_only_the_first_writes(words, tmp_path):
    command = [*words, "--config=jan", *OVERRIDES]
    outcomes = on_two_hosts(command, [tmp_path / "first", tmp_path / "second"])
    assert [status for _, status in outcomes] == [0, 0], outcomes
    assert not (tmp_path / "second").exists()
    assert main([*command, f"--workdir={tmp_path / 'alone'}"]) == 0
    together, alone = (jaxvib.load(tmp_path / name).predictor.export()[1] for name in ("first", "alone"))
    for name, weights in alone.items():
        np.testing.assert_allclose(together[name], weights, atol=1e-5)


def test_hosts_with_different_configs_all_stop_with_the_reason(tmp_path):
    outcomes = on_two_hosts(["--config=jan", *OVERRIDES], [tmp_path] * 2, second=["--config.seed=1"])
    assert [("another seed" in message, status) for message, status in outcomes] == [(True, 2)] * 2


def test_host_0_writes_also_where_jax_numbers_its_processes_otherwise(tmp_path):
    reversing = (
        "import jax, jaxvib.main; start = jax.distributed.initialize;"
        "jax.distributed.initialize = lambda at, hosts, host, **rest: start(at, hosts, 1 - host, **rest);"
        "raise SystemExit(jaxvib.main.launch())"
    )
    folders = [tmp_path / "first", tmp_path / "second"]
    outcomes = on_two_hosts(["--config=source_only", *OVERRIDES], folders, program=("-c", reversing))
    assert [status for _, status in outcomes] == [0, 0], outcomes
    assert (jaxvib.load(folders[0]).results["method"], folders[1].exists()) == ("source_only", False)
