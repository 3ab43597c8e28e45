"""The model folder: `model.json` and `arrays.npz`. Neither can hold code."""

import hashlib
import importlib
import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.files import drafting
from jaxvib.inference.scorer import Scorer

FORMAT_VERSION = 1
# By kind, as module and class: to open one kind need not import the other's libraries.
SCORERS = {"network": ("network_scorer", "NetworkScorer"), "anchored": ("anchored_scorer", "AnchoredScorer")}
# In a run's folder, where a whole model waits while the one that it replaces is moved out.
INCOMING = ".incoming"
MAX_BYTES = {"model.json": 2**26, "arrays.npz": 2**32}


def _checksum(settings: dict[str, Any], packed: bytes) -> str:
    """Covers all that decides a prediction."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode() + packed).hexdigest()


def _pack(scorer: Scorer) -> tuple[dict[str, Any], bytes]:
    settings, arrays = scorer.export()
    np.savez(packed := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return settings, packed.getvalue()


def checksum(scorer: Scorer) -> str:
    return _checksum(*_pack(scorer))


def write(folder: Path, scorer: Scorer, results: dict[str, Any]) -> None:
    """The folder appears whole or not at all, and never in place of one that holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists: save the model to a new folder")
    settings, packed = _pack(scorer)
    description = {
        "format_version": FORMAT_VERSION,
        "kind": scorer.kind,
        "scorer": settings,
        "results": results,
        "sha256": _checksum(settings, packed),
    }
    with drafting(folder) as draft:
        draft.mkdir()
        (draft / "model.json").write_text(json.dumps(description, indent=2), encoding="utf-8")
        (draft / "arrays.npz").write_bytes(packed)


def read(folder: Path) -> tuple[Scorer, dict[str, Any]]:
    """`folder` is a model, or the run that holds one."""
    places = [folder / "model", folder, folder / INCOMING / "model", folder.parent / INCOMING / folder.name]
    if not (found := [place for place in places if (place / "model.json").is_file()]):
        raise InputError(f"{folder}: no model.json here; name the model folder of a finished run")
    folder = found[0]
    try:
        description = json.loads(_contents(folder / "model.json"))
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"the model has format {description['format_version']}; upgrade jaxvib to open it")
        packed = _contents(folder / "arrays.npz")
        if _checksum(description["scorer"], packed) != description["sha256"]:
            raise ValueError("its checksum is wrong")
        module, name = SCORERS[description["kind"]]
        scorer = getattr(importlib.import_module(f"jaxvib.inference.{module}"), name)
        return scorer.restore(description["scorer"], _unpack(packed)), dict(description["results"])
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None
    except (OSError, ValueError, LookupError, TypeError, MemoryError, RecursionError, zipfile.BadZipFile) as error:
        raise InputError(f"{folder}: the model is damaged ({error}); copy it again, or train it again") from error


def _contents(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_BYTES[path.name]:
        raise ValueError(f"{path.name} is missing, or over {MAX_BYTES[path.name]:,} bytes")
    return path.read_bytes()


def _unpack(packed: bytes) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        if sum(member.file_size for member in archive.infolist()) > len(packed):
            raise ValueError("its arrays are compressed")
    return dict(np.load(io.BytesIO(packed), allow_pickle=False))
