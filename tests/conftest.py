import os
from pathlib import Path

import pytest

# Before JAX starts: four devices, and quick compiles, since tests run each program only a few times.
os.environ["JAX_PLATFORMS"] = os.environ.get("JAX_PLATFORMS", "cpu")
os.environ["JAX_NUM_CPU_DEVICES"] = "4"
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true")
os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("JAXVIB_DATA"):
        pytest.skip("set JAXVIB_DATA to a folder that holds cwru, hit_sm, adi, phm09, cfd, ims, femto and field")
    return Path(os.environ["JAXVIB_DATA"])
