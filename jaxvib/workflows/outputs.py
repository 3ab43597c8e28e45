"""Guards on the files that a command is asked to write."""

import os
from collections.abc import Iterable
from pathlib import Path

from jaxvib.data.entry import Entry
from jaxvib.data.inputs import Input
from jaxvib.errors import InputError

PathLike = str | os.PathLike


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[Input], *manifests: PathLike | None) -> None:
    """An output may replace an earlier output, but not an input, a model, or the other output."""
    taken = {item.path.resolve() for item in inputs if isinstance(item, Entry)}
    taken |= {Path(manifest).resolve() for manifest in manifests if manifest}
    for output in (Path(output).resolve() for output in outputs if output):
        if output in taken or output.is_dir() or (output.exists() and (output.parent / "model.json").exists()):
            raise InputError(f"{output} is in use as an input, a folder or another output: choose another name")
        taken.add(output)
