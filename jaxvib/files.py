"""Files and folders that appear whole or not at all."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from jaxvib.errors import InputError


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A place for a file or a folder, which takes `path`'s when the block ends without an error."""
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):  # A pipe or a device, such as /dev/stdout.
            yield path
            return
        final = path.resolve()
        draft = final.with_name(f".{final.name}.draft{os.getpid()}")
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(final)
        finally:
            remove(draft)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); make room, or name another place") from error


def drafts_of(path: Path) -> list[Path]:
    """What killed processes left."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.draft*"))


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    with drafting(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
