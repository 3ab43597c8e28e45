"""Vibration fault diagnosis across sensors, loads and machines. Each name is imported on first use."""

import importlib
from typing import Any

_HOMES = {
    "adapt": "workflows.adapt",
    "benchmark": "workflows.benchmark",
    "diagnose": "workflows.diagnose",
    "estimate": "workflows.estimate",
    "inspect": "workflows.inspect",
    "predict": "workflows.predict",
    "study": "workflows.study",
    "sweep": "workflows.sweep",
    "train_and_evaluate": "workflows.train",
    "FaultClassifier": "workflows.estimator",
    "load": "inference.model",
    "Model": "inference.model",
    "join_hosts": "training.hosts",
    "get_config": "presets",
    "Recording": "data.recording",
    "Signal": "data.recording",
    "Rig": "data.simulator",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jaxvib' has no attribute {name!r}")
    return getattr(importlib.import_module(f"jaxvib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
