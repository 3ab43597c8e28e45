"""For the tests, and for the examples in the docstrings."""

import os

import pytest

# Before JAX starts: four devices, and quick compiles, since tests run each program only a few times.
os.environ["JAX_PLATFORMS"] = os.environ.get("JAX_PLATFORMS", "cpu")
os.environ["JAX_NUM_CPU_DEVICES"] = "4"
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true")
os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"


@pytest.fixture(autouse=True)
def examples_write_elsewhere(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
