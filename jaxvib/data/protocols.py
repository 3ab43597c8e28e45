"""Changes that a study makes to a domain on purpose."""

from collections.abc import Sequence

import numpy as np

from jaxvib.data.labels import Classes, faults
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError, choose

# The gain of each class, in the order of `Classes`. PGAST states the first row; the other two are ours.
AMPLITUDE_REGIMES = {
    "heterogeneous": (1.0, 1.4, 2.0, 2.4),
    "semi-homogeneous": (1.0, 1.4, 1.4, 2.0),
    "homogeneous": (1.0, 1.4, 1.4, 1.4),
}


def standardized(recordings: Sequence[Recording]) -> list[Recording]:
    return [r.derived((r.signal.samples - r.signal.samples.mean()) / r.signal.samples.std()) for r in recordings]


def scaled_by_class(recordings: Sequence[Recording], regime: str) -> list[Recording]:
    """PGAST's stand-in for defect growth: one gain a class. Classes past the fourth take the last gain."""
    gains = choose("data.regime", regime, AMPLITUDE_REGIMES)
    classes = Classes.of(r.label or "" for r in recordings)
    return [r.derived(r.signal.samples * gains[min(classes.index(r.label or ""), 3)]) for r in recordings]


def with_noise(recordings: Sequence[Recording], snr_db: float, random: np.random.Generator) -> list[Recording]:
    """White noise added, `snr_db` below each recording's own power."""
    noises = (
        random.normal(0, r.signal.samples.std() * 10 ** (-snr_db / 20), len(r.signal.samples)) for r in recordings
    )
    return [r.derived(r.signal.samples + noise) for r, noise in zip(recordings, noises, strict=True)]


def only(recordings: Sequence[Recording], labels: Sequence[str]) -> list[Recording]:
    wanted = {_present("data.only", label, recordings) for label in labels}
    return [r for r in recordings if faults(r.label or "") in wanted]


def without(recordings: Sequence[Recording], label: str) -> list[Recording]:
    unwanted = _present("data.withhold", label, recordings)
    return [r for r in recordings if faults(r.label or "") != unwanted]


def _present(setting: str, label: str, recordings: Sequence[Recording]) -> frozenset[str]:
    labels = sorted({r.label or "" for r in recordings})
    if faults(label) not in map(faults, labels):
        raise InputError(f"{setting} cannot be {label!r}: choose from {labels}")
    return faults(label)
