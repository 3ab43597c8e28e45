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


def hash_of(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def new_workdir(name: str) -> Path:
    return Path("runs", f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3])


@contextmanager
def claim(
    workdir: Path | None, identity: dict[str, Any], overwrite: bool, contents: Sequence[str] = CONTENTS
) -> Iterator[Path | None]:
    """Holds a folder that is new, or whose run has this same identity. Only the writing host gets it.

    `identity` is a config with its `data_sha256`. If it has `parts`, the folder may hold others, and gains these.
    """
    wanted, folder = json.loads(json.dumps(identity)), workdir if hosts.is_writer() else None
    with ExitStack() as held:
        problem = folder and (_lock(folder, held) or _prepare(folder, wanted, overwrite, contents))
        problems, identities = zip(*hosts.from_all([problem, wanted]), strict=True)
        if problem := next(filter(None, problems), None):
            raise InputError(problem)
        if difference := next(filter(None, (_difference(identities[0], other) for other in identities)), None):
            raise InputError(f"another host started {difference}: give all the same command and files")
        yield folder


def stored_identity(folder: Path) -> dict[str, Any]:
    """Empty unless jaxvib wrote the folder's config.json."""
    try:
        stored = json.loads((folder / "config.json").read_bytes())
        return stored if "jaxvib" in stored["versions"] else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _lock(folder: Path, held: ExitStack) -> str | None:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held.enter_context(filelock.FileLock(folder / ".lock").acquire(blocking=False))
    except filelock.Timeout:
        return f"{folder}: another process is running here; wait, or choose another --workdir"
    return None


def _prepare(folder: Path, wanted: dict[str, Any], overwrite: bool, contents: Sequence[str]) -> str | None:
    """Why the folder cannot be had, if it cannot."""
    stored, present = stored_identity(folder), [name for name in contents if (folder / name).exists()]
    if present and not stored:
        return f"{folder} holds {', '.join(present)} from something else; choose another --workdir"
    if overwrite:
        remove(*(folder / name for name in present))
        stored = {}
    elif stored and (difference := _difference(stored, wanted)):
        return f"{folder} holds {difference}; choose another --workdir, or pass --overwrite"
    remove(*(draft for name in contents for draft in drafts_of(folder / name)))
    versions = {name: version(name) for name in ("jaxvib", "jax", "flax", "optax", "numpy", "scipy")}
    if (merged := _with_parts(stored or {**wanted, "versions": versions}, wanted)) != stored:
        write_json(folder / "config.json", merged)
    print(f"Run folder: {folder}", file=sys.stderr)
    return None


def _difference(first: dict[str, Any], second: dict[str, Any]) -> str | None:
    first, second = _flat(_with_parts(first, second)), _flat(_with_parts(second, first))
    # The hash stands for the data, wherever its files lie now.
    keys = (key for key in first | second if not key.endswith("root") and not key.startswith("versions."))
    changed = [key.removeprefix("parts.") for key in keys if first.get(key) != second.get(key)]
    settings = [key for key in changed if not key.endswith("data_sha256")]
    return f"a run with another {', '.join(settings[:4])}" if settings else "a run on other data" if changed else None


def _with_parts(identity: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return identity | {"parts": other["parts"] | identity.get("parts", {})} if "parts" in other else identity


def _flat(tree: Any, name: str = "") -> dict[str, Any]:
    if not isinstance(tree, dict):
        return {name.lstrip("."): tree}
    return {key: leaf for branch, value in tree.items() for key, leaf in _flat(value, f"{name}.{branch}").items()}
