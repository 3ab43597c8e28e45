import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("JAXVIB_DATA"):
        pytest.skip("set JAXVIB_DATA to a folder that holds cwru, hit_sm, adi, phm09, cfd, ims, femto and field")
    return Path(os.environ["JAXVIB_DATA"])
