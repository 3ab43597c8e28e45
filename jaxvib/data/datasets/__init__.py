"""Named data sets. Each is a function from a sensor and some options to recordings."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from jaxvib.data import protocols
from jaxvib.data.datasets import adi, cfd, cwru, hit_sm, phm09, simulated, xjtu
from jaxvib.data.recording import Recording
from jaxvib.errors import choose

DATASETS: dict[str, Callable[..., list[Recording]]] = {
    "simulated": simulated.recordings,
    "cwru": cwru.recordings,
    "xjtu": xjtu.recordings,
    "cfd": cfd.recordings,
    "phm09": phm09.recordings,
    "hit_sm": hit_sm.recordings,
    "adi": adi.recordings,
}


def load_domains(data: Mapping[str, Any]) -> tuple[list[Recording], list[Recording]]:
    """The source and the target that a config's `data` section describes."""
    own = {key: value for key, value in data.items() if key.startswith("target_") and value is not None}
    changed = {key.removeprefix("target_"): value for key, value in own.items()}
    source, target = _load(data["source"], data, seed=0), _load(data["target"], {**data, **changed}, seed=1)
    if data["regime"]:
        source = protocols.standardized(source)
        target = protocols.scaled_by_class(protocols.standardized(target), data["regime"])
    return source, target


def _load(sensor: str, settings: Mapping[str, Any], seed: int) -> list[Recording]:
    dataset = choose("data.name", settings["name"], DATASETS)
    _, *options = inspect.signature(dataset).parameters
    recordings = dataset(sensor, **{option: settings[option] for option in options})
    if settings["only"]:
        recordings = protocols.only(recordings, settings["only"])
    if settings["withhold"]:
        recordings = protocols.without(recordings, settings["withhold"])
    if settings["snr_db"] is not None:
        recordings = protocols.with_noise(recordings, settings["snr_db"], np.random.default_rng(seed))
    return recordings
