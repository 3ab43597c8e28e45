"""A run's folder: claimed by one process, and never overwritten unasked."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock

from jaxvib.errors import InputError
from jaxvib.reports.files import write_text

# All that a run writes. The first marks it as finished, so it is written last and removed first.
CONTENTS = (
    "results.json",
    "report.html",
    "predictions.csv",
    "metrics.jsonl",
    "model",
    "checkpoints",
    "config.json",
)


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def new_workdir(name: str) -> Path:
    return Path("runs", f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3])


def remove(workdir: Path, *names: str) -> None:
    for path in (workdir / name for name in names):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


@contextmanager
def claim(workdir: Path, config: dict[str, Any], fingerprint: str, *, overwrite: bool) -> Iterator[None]:
    """Holds a folder that is new, or whose run has this same config and data."""
    workdir.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(workdir / ".lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{workdir}: another process is running here; wait, or choose another --workdir") from None
    try:
        wanted = json.loads(json.dumps({**config, "data_sha256": fingerprint}))
        if overwrite:
            remove(workdir, *CONTENTS)
        elif conflict := _conflict(workdir, wanted):
            raise InputError(f"{workdir} holds {conflict}; choose another --workdir, or pass --overwrite")
        if not (workdir / "config.json").exists():
            versions = {name: version(name) for name in ("jaxvib", "jax", "flax", "optax", "numpy", "scipy")}
            write_json(workdir / "config.json", {**wanted, "versions": versions})
        print(f"Run folder: {workdir}", file=sys.stderr)
        yield
    finally:
        lock.release()


def _conflict(workdir: Path, wanted: dict[str, Any]) -> str | None:
    present = [name for name in CONTENTS if (workdir / name).exists()]
    if not present:
        return None
    try:
        stored = _flat(json.loads((workdir / "config.json").read_bytes()))
    except (OSError, ValueError):
        return f"{', '.join(present)} from something else"
    # The fingerprint stands for the data, wherever its files lie now.
    changed = [key for key, value in _flat(wanted).items() if stored.get(key) != value and not key.endswith("root")]
    if changed == ["data_sha256"]:
        return "a run on other data"
    return f"a run with another {', '.join(key for key in changed[:4] if key != 'data_sha256')}" if changed else None


def _flat(tree: Any, name: str = "") -> dict[str, Any]:
    if not isinstance(tree, dict):
        return {name.lstrip("."): tree}
    return {key: leaf for branch, value in tree.items() for key, leaf in _flat(value, f"{name}.{branch}").items()}
