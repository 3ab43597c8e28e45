"""The model folder: `model.json` and `arrays.npz`. Neither can hold code."""

import hashlib
import io
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.inference.anchored_scorer import AnchoredScorer
from jaxvib.inference.network_scorer import NetworkScorer
from jaxvib.inference.scorer import Scorer

FORMAT_VERSION = 1
SCORERS: dict[str, type[Scorer]] = {scorer.kind: scorer for scorer in (NetworkScorer, AnchoredScorer)}


def _checksum(description: dict[str, Any], arrays: bytes) -> str:
    """Covers all that decides a prediction."""
    return hashlib.sha256(json.dumps(description["scorer"], sort_keys=True).encode() + arrays).hexdigest()


def write(folder: Path, scorer: Scorer, results: dict[str, Any]) -> None:
    """The folder appears whole or not at all, and never in place of one that holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists: save the model to a new folder")
    settings, arrays = scorer.export()
    np.savez(packed := io.BytesIO(), allow_pickle=False, **arrays)
    description = {
        "format_version": FORMAT_VERSION,
        "kind": scorer.kind,
        "scorer": settings,
        "results": results,
    }
    description["sha256"] = _checksum(description, packed.getvalue())
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "model")).mkdir()
        (draft / "model.json").write_text(json.dumps(description, indent=2), encoding="utf-8")
        (draft / "arrays.npz").write_bytes(packed.getvalue())
        draft.replace(folder)


def read(folder: Path) -> tuple[Scorer, dict[str, Any]]:
    """`folder` is a model, or the run that holds one."""
    if (folder / "model" / "model.json").is_file():
        folder = folder / "model"
    if not (folder / "model.json").is_file():
        raise InputError(f"{folder}: no model.json here; name the model folder of a finished run")
    try:
        description = json.loads((folder / "model.json").read_bytes())
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder}: the model has format {description['format_version']}; upgrade jaxvib to open it"
            )
        packed = (folder / "arrays.npz").read_bytes()
        if _checksum(description, packed) != description["sha256"]:
            raise ValueError("its checksum is wrong")
        arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
        return SCORERS[description["kind"]].restore(description["scorer"], arrays), description["results"]
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: the model is damaged ({error}); copy it again, or train it again") from error
