"""The model folder: `model.json` and `arrays.npz`. Neither can hold code."""

import hashlib
import importlib
import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.data.labels import Classes
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.errors import InputError
from jaxvib.features.windows import Windowing
from jaxvib.files import drafting
from jaxvib.methods.migrations import MIGRATIONS
from jaxvib.methods.predictor import Predictor

FORMAT_VERSION = 2
# By kind, as package and class: to open one kind need not import the other's libraries.
PREDICTORS = {"network": ("gradient", "NetworkPredictor"), "anchored": ("anchored", "AnchoredPredictor")}
# In a run's folder, where a whole model waits while the one that it replaces is moved out.
INCOMING = ".incoming"
MAX_BYTES = {"model.json": 2**26, "arrays.npz": 2**32}


def _checksum(settings: dict[str, Any], packed: bytes) -> str:
    """Covers all that decides a prediction."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode() + packed).hexdigest()


def _pack(predictor: Predictor) -> tuple[dict[str, Any], bytes]:
    settings, arrays = predictor.export()
    settings["classes"], settings["windows"] = predictor.classes.names, asdict(predictor.windowing)
    settings["thresholds"] = asdict(predictor.thresholds)
    np.savez(packed := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return settings, packed.getvalue()


def checksum(folder: Path) -> str:
    """That of a stored model, which `read` has checked."""
    return json.loads((_located(folder) / "model.json").read_bytes())["sha256"]


def write(folder: Path, predictor: Predictor, results: dict[str, Any]) -> None:
    """The folder appears whole or not at all, and never in place of one that holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists: save the model to a new folder")
    settings, packed = _pack(predictor)
    description = {
        "format_version": FORMAT_VERSION,
        "kind": predictor.kind,
        "predictor": settings,
        "results": results,
        "sha256": _checksum(settings, packed),
    }
    with drafting(folder) as draft:
        draft.mkdir()
        (draft / "model.json").write_text(json.dumps(description, indent=2), encoding="utf-8")
        (draft / "arrays.npz").write_bytes(packed)


def _located(folder: Path) -> Path:
    places = [folder / "model", folder, folder / INCOMING / "model", folder.parent / INCOMING / folder.name]
    if not (found := [place for place in places if (place / "model.json").is_file()]):
        raise InputError(f"{folder}: no model.json here; name the model folder of a finished run")
    return found[0]


def read(folder: Path) -> tuple[Predictor, dict[str, Any]]:
    """`folder` is a model, or the run that holds one."""
    folder = _located(folder)
    try:
        description = json.loads(_contents(folder / "model.json"))
        version, kind = description["format_version"], description["kind"]
        if version > FORMAT_VERSION:
            raise InputError(f"the model has format {version}; upgrade jaxvib to open it")
        settings, packed = description["scorer" if version == 1 else "predictor"], _contents(folder / "arrays.npz")
        if _checksum(settings, packed) != description["sha256"]:
            raise ValueError("its checksum is wrong")
        arrays = _unpack(packed)
        for older in range(version, FORMAT_VERSION):
            settings, arrays = MIGRATIONS[older](kind, settings, arrays)
        package, name = PREDICTORS[kind]
        predictor = getattr(importlib.import_module(f"jaxvib.methods.{package}.predictor"), name)
        common = (
            Classes(tuple(settings["classes"])),
            Windowing(**settings["windows"]),
            Thresholds(**settings["thresholds"]),
        )
        return predictor.restore(*common, settings, arrays), dict(description["results"])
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
