"""Training states on disk. The only module that knows about orbax."""

from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp

from jaxvib.training.step import State

History = list[dict[str, Any]]


def _manager(folder: Path) -> ocp.CheckpointManager:
    options = ocp.CheckpointManagerOptions(max_to_keep=2, enable_async_checkpointing=False)
    return ocp.CheckpointManager(folder.resolve(), options=options)


def save(folder: Path, state: State, history: History) -> None:
    """Orbax writes aside and renames, so a save that is cut short leaves the older ones whole."""
    items = ocp.args.Composite(state=ocp.args.StandardSave(state), history=ocp.args.JsonSave({"epochs": history}))
    with _manager(folder) as manager:
        manager.save(int(state.step), args=items)


def restore(folder: Path, like: State) -> tuple[State, History] | None:
    """The newest state in `folder` with its history, or None."""
    with _manager(folder) as manager:
        if manager.latest_step() is None:
            return None
        items = ocp.args.Composite(state=ocp.args.StandardRestore(like), history=ocp.args.JsonRestore())
        restored = manager.restore(manager.latest_step(), args=items)
    return jax.device_get(restored["state"]), restored["history"]["epochs"]
