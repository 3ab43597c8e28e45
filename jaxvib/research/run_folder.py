"""A run's folder: claimed by one process, and never overwritten unasked."""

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
from jaxvib.files import remove, write_text
from jaxvib.methods.model import Model
from jaxvib.methods.storage import INCOMING
from jaxvib.presets import flattened
from jaxvib.training import hosts

# All that a run writes. The first marks it as finished, so it is written last.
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
# A run that will replace another works in this subfolder. Once it is whole, that is renamed `INCOMING`.
SUCCESSOR = ".successor"


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def new_workdir(name: str) -> Path:
    return Path("runs", f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3])


@contextmanager
def claim(
    workdir: Path | None, identity: dict[str, Any], overwrite: bool, contents: Sequence[str] = CONTENTS
) -> Iterator[Path | None]:
    """Holds a folder that is new, or whose run has this same identity, and gives the writing host the place to work.

    `identity` is a config with its `data_sha256`. If it has `parts`, the folder may hold others, and gains these.
    With `overwrite`, an older run stays as it is until the block ends without an error.
    """
    wanted, place, problem = json.loads(json.dumps(identity)), None, None
    with ExitStack() as held:
        try:
            if workdir and hosts.is_writer():
                _lock(workdir, held)
                place = _prepare(workdir, wanted, overwrite, contents)
        except InputError as error:
            problem = str(error)  # The other hosts must stop too.
        problems, identities = zip(*hosts.from_all([problem, wanted]), strict=True)
        if problem := next(filter(None, problems), None):
            raise InputError(problem)
        if difference := next(filter(None, (_difference(identities[0], other) for other in identities)), None):
            raise InputError(f"another host started {difference}: give all the same command and files")
        yield place
        if place and workdir and place != workdir:
            place.rename(workdir / INCOMING)
            _move_in(workdir, contents)


def save_model(folder: Path, model: Model) -> None:
    """A model that is there stays usable until this one is whole."""
    model.save(folder / INCOMING / "model")
    _move_in(folder, CONTENTS)


def _move_in(folder: Path, contents: Sequence[str]) -> None:
    """Puts what is incoming in the old files' place. After a kill at any point, a second call finishes the job."""
    incoming = folder / INCOMING
    if (incoming / "config.json").exists():  # A whole run, of which nothing has moved yet.
        remove(folder / contents[0], *(folder / name for name in contents if not (incoming / name).exists()))
    for name in reversed(contents):
        if (incoming / name).exists():
            if (folder / name).is_dir():
                (folder / name).rename(incoming / f"old-{name}")
            (incoming / name).replace(folder / name)
    remove(incoming)


def stored_identity(folder: Path) -> dict[str, Any]:
    """Empty unless jaxvib wrote the folder's config.json."""
    try:
        stored = json.loads((folder / "config.json").read_bytes())
        return stored if "jaxvib" in stored["versions"] else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _lock(folder: Path, held: ExitStack) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held.enter_context(filelock.FileLock(folder / ".lock").acquire(blocking=False))
    except filelock.Timeout:
        raise InputError(f"{folder}: another process is running here; wait, or choose another --workdir") from None


def _prepare(folder: Path, wanted: dict[str, Any], overwrite: bool, contents: Sequence[str]) -> Path:
    """The place to work, with its config.json."""
    _move_in(folder, contents)
    stored, present = stored_identity(folder), [name for name in contents if (folder / name).exists()]
    if present and not stored:
        raise InputError(f"{folder} holds {', '.join(present)} from something else; choose another --workdir")
    place, unfinished = folder, stored_identity(folder / SUCCESSOR)
    if overwrite and stored:
        remove(folder / SUCCESSOR)
        place, stored = folder / SUCCESSOR, {}
    elif unfinished and not _difference(unfinished, wanted):
        place, stored = folder / SUCCESSOR, unfinished
        _move_in(place, contents)
    elif stored and (difference := _difference(stored, wanted)):
        raise InputError(f"{folder} holds {difference}; choose another --workdir, or pass --overwrite")
    versions = {name: version(name) for name in ("jaxvib", "jax", "flax", "optax", "numpy", "scipy")}
    if (merged := _with_parts(stored or {**wanted, "versions": versions}, wanted)) != stored:
        write_json(place / "config.json", merged)
    print(f"Run folder: {folder}", file=sys.stderr)
    return place


def _difference(first: dict[str, Any], second: dict[str, Any]) -> str | None:
    first, second = flattened(_with_parts(first, second)), flattened(_with_parts(second, first))
    # The hash stands for the data, wherever its files lie now.
    keys = (key for key in first | second if not key.endswith("root") and not key.startswith("versions."))
    changed = [key.removeprefix("parts.") for key in keys if first.get(key) != second.get(key)]
    settings = [key for key in changed if not key.endswith("data_sha256")]
    return f"a run with another {', '.join(settings[:4])}" if settings else "a run on other data" if changed else None


def _with_parts(identity: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return identity | {"parts": other["parts"] | identity.get("parts", {})} if "parts" in other else identity
