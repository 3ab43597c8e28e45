"""A run's folder: claimed by one process, and never overwritten unasked."""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock

from jaxvib.errors import InputError
from jaxvib.files import drafts_of, remove, write_text
from jaxvib.training import hosts

# All that a run writes. The first marks it as finished, so it is written last and removed first.
CONTENTS = (
    "results.json",
    "report.html",
    "predictions.csv",
    "sweep.csv",
    "metrics.jsonl",
    "model",
    "checkpoints",
    "config.json",
)


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def digest(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def new_workdir(name: str) -> Path:
    return Path("runs", f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3])


@contextmanager
def claim(
    workdir: Path | None,
    config: dict[str, Any],
    fingerprint: str,
    overwrite: bool,
    contents: Sequence[str] = CONTENTS,
    growing: dict[str, Any] | None = None,
) -> Iterator[Path | None]:
    """Holds a folder that is new, or whose run has this same config and data. Only the writing host gets it.

    The configs in `growing` must be the same as those that the folder has under their names, if it has any.
    """
    wanted = json.loads(json.dumps({**config, "data_sha256": fingerprint} | ({"methods": growing} if growing else {})))
    folder = workdir if hosts.is_writer() else None
    with ExitStack() as held:
        problem = folder and _take(folder, wanted, overwrite, contents, held)
        problems, configs = zip(*hosts.from_all([problem, wanted]), strict=True)
        if problems[0]:
            raise InputError(problems[0])
        if difference := next(filter(None, (_difference(configs[0], other) for other in configs)), None):
            raise InputError(f"another host started {difference}: give all the same command and files")
        yield folder


def _take(
    folder: Path, wanted: dict[str, Any], overwrite: bool, contents: Sequence[str], held: ExitStack
) -> str | None:
    """Why the folder cannot be had, if it cannot."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held.enter_context(filelock.FileLock(folder / ".lock").acquire(blocking=False))
    except filelock.Timeout:
        return f"{folder}: another process is running here; wait, or choose another --workdir"
    if overwrite:
        remove(*(folder / name for name in contents))
    elif conflict := _conflict(folder, wanted, contents):
        return f"{folder} holds {conflict}; choose another --workdir, or pass --overwrite"
    remove(*(draft for name in contents for draft in drafts_of(folder / name)))
    versions = {name: version(name) for name in ("jaxvib", "jax", "flax", "optax", "numpy", "scipy")}
    stored = json.loads(path.read_bytes()) if (path := folder / "config.json").exists() else {}
    if (merged := _merged(stored or {**wanted, "versions": versions}, wanted)) != stored:
        write_json(path, merged)
    print(f"Run folder: {folder}", file=sys.stderr)
    return None


def _conflict(folder: Path, wanted: dict[str, Any], contents: Sequence[str]) -> str | None:
    if not (present := [name for name in contents if (folder / name).exists()]):
        return None
    try:
        return _difference(json.loads((folder / "config.json").read_bytes()), wanted)
    except (OSError, ValueError, TypeError):
        return f"{', '.join(present)} from something else"


def _difference(first: Any, second: Any) -> str | None:
    first, second = _flat(_merged(first, second)), _flat(_merged(second, first))
    # The fingerprint stands for the data, wherever its files lie now.
    keys = (key for key in first | second if not key.endswith("root") and not key.startswith("versions."))
    changed = [key for key in keys if first.get(key) != second.get(key)]
    if changed == ["data_sha256"]:
        return "a run on other data"
    return f"a run with another {', '.join(key for key in changed[:4] if key != 'data_sha256')}" if changed else None


def _merged(config: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """With the methods that only the other has."""
    return config | {"methods": other["methods"] | config.get("methods", {})} if "methods" in other else config


def _flat(tree: Any, name: str = "") -> dict[str, Any]:
    if not isinstance(tree, dict):
        return {name.lstrip("."): tree}
    return {key: leaf for branch, value in tree.items() for key, leaf in _flat(value, f"{name}.{branch}").items()}
