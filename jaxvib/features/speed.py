"""Resampling a signal to equal steps of shaft angle, where its speed varied."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import soxr

from jaxvib.data.recording import Recording
from jaxvib.data.rotation import Rotation

_UPSAMPLING = 8  # before linear interpolation, whose error is then below 1.5% at any frequency
_CHUNK = 2**16


def steadied(recording: Recording) -> Recording:
    """A whole recording `at_steady_speed`."""
    signal = recording.signal
    if signal.rotation is None:
        return recording
    samples = np.concatenate(list(at_steady_speed([signal.samples], signal.rotation)))
    return replace(recording, signal=replace(signal, samples=samples, rotation=None))


def at_steady_speed(blocks: Iterable[np.ndarray], rotation: Rotation | None) -> Iterator[np.ndarray]:
    """A steady rotation leaves the samples as they are."""
    return iter(blocks) if rotation is None or rotation.is_steady else resampled_by_angle(blocks, rotation)


def resampled_by_angle(blocks: Iterable[np.ndarray], rotation: Rotation) -> Iterator[np.ndarray]:
    """The signal as if the shaft had turned at its mean speed throughout, with as many samples.

    Nothing aliases where the shaft is slow.
    """
    from scipy.interpolate import PchipInterpolator  # slow to import, and seldom needed

    length = round(rotation.positions[-1])
    oversampling = 2 * math.ceil(1 / rotation.relative_speeds.min())
    total = length * oversampling
    # From an output sample's number to its position in the input, both oversampled.
    outputs = rotation.revolutions / rotation.revolutions[-1] * total
    position_of = PchipInterpolator(outputs, rotation.positions * _UPSAMPLING)
    up = soxr.ResampleStream(1, _UPSAMPLING, 1, dtype="float64")
    down = soxr.ResampleStream(oversampling, 1, 1, dtype="float64")
    level, held, held_from, done = None, np.empty(0), 0, 0
    chunks = (block[at : at + _CHUNK] for block in blocks for at in range(0, len(block), _CHUNK))
    for chunk in chain(chunks, [np.empty(0)]):
        last = not len(chunk)
        level = chunk[0] if level is None else level  # so that a DC offset is no step to the filters
        held = np.concatenate([held, up.resample_chunk(chunk - level, last=last)])
        ready = []
        while done < total and len(held):
            positions = position_of(np.arange(done, min(done + _CHUNK, total))) - held_from
            inside = positions if last else positions[positions <= len(held) - 1]
            ready.append(np.interp(inside, np.arange(len(held)), held))
            done += len(inside)
            if len(inside) < len(positions):
                break
        held_from, held = held_from + max(len(held) - 1, 0), held[-1:]
        yield down.resample_chunk(np.concatenate([np.empty(0), *ready]), last=last) + level
