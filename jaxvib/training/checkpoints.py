"""Training states on disk, in a folder for each step. The only module that knows about orbax.

Its `CheckpointManager` would rotate them too. But it nests each state one folder deeper than format 1 does, and
counts a damaged state among those that it keeps.
"""

import hashlib
import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp

from jaxvib.errors import InputError
from jaxvib.files import remove
from jaxvib.training.step import State

FORMAT_VERSION = 1
KEPT = 2

History = list[dict[str, Any]]


def save(folder: Path, state: State, history: History) -> None:
    """Orbax writes aside and renames, and older states go only afterwards, so a failed save costs none of them."""
    if int(state.step) in (0, *_steps(folder)):
        return
    leaves = [np.asarray(leaf) for leaf in jax.tree.leaves(state)]  # A scalar would come back as a Python number.
    notes = {"format_version": FORMAT_VERSION, "layout": _layout(state), "history": history}
    arrays = {"notes": np.frombuffer(json.dumps(notes).encode(), np.uint8), "state": leaves}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove(*folder.glob("*-tmp*"))  # Of a save that was cut short.
        _undisturbed(_checkpointer().save, folder.resolve() / str(state.step), {**arrays, "sha256": _checksum(arrays)})
    except Exception as error:
        cause = "No space left on device" if "RESOURCE_EXHAUSTED" in str(error) else str(error).partition(" [")[0]
        raise InputError(f"{folder}: cannot save a checkpoint ({cause}); make room, and run this again") from error
    remove(*(folder / str(step) for step in _steps(folder)[KEPT:]))


def restore(folder: Path, like: State) -> tuple[State, History] | None:
    """The newest whole state in `folder` with its history, or None. A damaged one is set aside."""
    for path in (folder.resolve() / str(step) for step in _steps(folder)):
        if arrays := _read(path):
            notes = json.loads(arrays["notes"].tobytes())
            if (notes["format_version"], notes["layout"]) != (FORMAT_VERSION, _layout(like)):
                raise InputError(f"{path} is of another network, or of a newer jaxvib: upgrade, or pass --overwrite")
            return jax.tree.unflatten(jax.tree.structure(like), arrays["state"]), notes["history"]
        print(f"{path} is damaged: going back to the state before it", file=sys.stderr)
        remove(aside := path.with_suffix(".damaged"))
        path.rename(aside)
    return None


def _read(path: Path) -> dict[str, Any] | None:
    try:
        arrays = _undisturbed(_checkpointer().restore, path)
        return arrays if np.array_equal(arrays.pop("sha256"), _checksum(arrays)) else None
    except (MemoryError, PermissionError):
        raise
    except Exception:  # Orbax has no one error for damage.
        return None


def _undisturbed(call: Callable[..., Any], *arguments: Any) -> Any:
    """Ctrl-C waits for the call, whose threads would otherwise go on writing."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(call, *arguments).result()


def _steps(folder: Path) -> list[int]:
    return sorted((int(path.name) for path in folder.glob("*") if path.name.isdigit()), reverse=True)


def _checkpointer() -> ocp.Checkpointer:
    """For the writing host, which waits for no other."""
    alone = ocp.options.MultiprocessingOptions(primary_host=jax.process_index(), active_processes={jax.process_index()})
    return ocp.Checkpointer(ocp.PyTreeCheckpointHandler(multiprocessing_options=alone), multiprocessing_options=alone)


def _layout(state: State) -> list[Any]:
    return [[jax.tree_util.keystr(path), *np.shape(leaf)] for path, leaf in jax.tree.leaves_with_path(state)]


def _checksum(arrays: Any) -> np.ndarray:
    total = hashlib.sha256()
    for leaf in jax.tree.leaves(arrays):
        total.update(np.asarray(leaf).tobytes())
    return np.frombuffer(total.digest(), np.uint8)
