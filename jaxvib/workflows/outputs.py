"""Guards on the files that a command is asked to write."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from jaxvib.data.entry import Entry
from jaxvib.data.inputs import Input
from jaxvib.errors import InputError
from jaxvib.files import is_special, scratch_file, writing

PathLike = str | os.PathLike

# How each kind of output begins. A table to which the user has added columns is no longer ours.
_BEGINNINGS = (
    rb"path,channel,label,confidence,reason((,start,stop)?(,state)?|,inner_db,[\w,]*_db)\r\n",
    rb'<!doctype html>\n<html lang="en">.{,200}<title>jaxvib ',
    rb"(\x89PNG|\xff\xd8|<\?xml|%PDF).*jaxvib inspect",
    rb"\Z",
)
_MAX_PICTURE_BYTES = 2**23  # A PDF has its title at the end.


def check_outputs(
    outputs: Iterable[PathLike | None], inputs: Iterable[Input] = (), *manifests: PathLike | None
) -> None:
    """Before any work: each output can be written, and would replace nothing but an earlier output of ours."""
    taken = {item.path.resolve() for item in inputs if isinstance(item, Entry)}
    taken |= {Path(manifest).resolve() for manifest in manifests if manifest}
    for output in (Path(output) for output in outputs if output is not None):
        with writing(output):
            if is_special(output):
                continue
            if output.resolve() in taken or output.is_dir():
                raise InputError(f"{output} is in use as an input, a folder or another output: choose another name")
            if output.exists():
                _check_replaceable(output)
            scratch_file(output).close()
        taken.add(output.resolve())


def _check_replaceable(output: Path) -> None:
    with output.open("rb") as file:
        beginning = file.read(_MAX_PICTURE_BYTES)
    if not any(re.match(pattern, beginning, re.DOTALL) for pattern in _BEGINNINGS):
        raise InputError(
            f"{output} exists, and is no output of jaxvib, so it is left alone: give the output a name of its own"
        )
    if not (output.stat().st_mode & 0o222 and os.access(output, os.W_OK)):
        raise InputError(f"{output} is read-only: choose another name, or allow writing")
