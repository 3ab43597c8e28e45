"""Files and folders that appear whole or not at all."""

import glob
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from jaxvib.errors import InputError


def is_special(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which is written in place."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); make room, or name another place") from error


def scratch_file(path: Path) -> TextIO:
    """A file on the disk where `path` will lie. It has no name, so a kill leaves nothing behind."""
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    return tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=folder)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A place for a file or a folder, which takes `path`'s when the block ends without an error."""
    with writing(path):
        if is_special(path):
            yield path
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        prefix = f".{final.name[:50]}.draft"
        _remove_abandoned(final.parent, prefix)
        draft = final.with_name(f"{prefix}{os.getpid()}-{secrets.token_hex(4)}")
        try:
            yield draft
            if final.is_file():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            remove(draft)


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """The drafts of processes that were killed."""
    for draft in folder.glob(f"{glob.escape(prefix)}*"):
        import psutil

        owner = re.fullmatch(r"(\d{1,9})(-[0-9a-f]{8})?", draft.name.removeprefix(prefix))
        if owner and not psutil.pid_exists(int(owner[1])):
            with suppress(OSError):  # It may be another user's.
                remove(draft)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file that takes `path`'s place when the block ends without an error."""
    with writing(path):
        if is_special(path):
            with path.open("w", encoding="utf-8", newline="") as stream:
                yield stream
            return
        with scratch_file(path) as scratch:
            yield scratch
            scratch.seek(0)
            with drafting(path) as draft, draft.open("wb") as file:
                shutil.copyfileobj(scratch.buffer, file)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
