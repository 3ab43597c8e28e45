"""Cutting a span from a channel, and checking that its samples can carry a diagnosis."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.channels import Block, Channel
from jaxvib.readers.clock import RATE_TOLERANCE
from jaxvib.readers.files import blaming
from jaxvib.readers.limits import OVERLOAD


def check_samples(samples: Any, name: str) -> np.ndarray:
    """The samples as a float64 vector, if they are one channel of finite numbers that vary."""
    with blaming(name):
        try:
            array = np.atleast_1d(np.squeeze(samples))
        except ValueError as error:
            raise InputError("is not an array; give one channel as a vector of real numbers") from error
        if array.dtype.kind not in "iuf" or array.ndim != 1:
            raise InputError(f"is {array.dtype} of shape {array.shape}; give one channel as a vector of real numbers")
        (vector,) = _checked([array.astype(np.float64, copy=False)])
    return vector


def _checked(blocks: Iterable[np.ndarray], first: int = 0) -> Iterator[np.ndarray]:
    """Passes blocks on while they are finite, and fails at their end if they never varied.

    `first` is the number of the first sample in its file.
    """
    low, high = np.inf, -np.inf
    for block in blocks:
        if not len(block):
            continue
        least, most = block.min(), block.max()
        if not -OVERLOAD < least <= most < OVERLOAD:
            raise InputError(
                f"sample {first + np.argmin(np.abs(block) < OVERLOAD) + 1:,} is blank, NaN or infinite; "
                "repair it, or choose a span without it by start and stop"
            )
        low, high, first = min(low, least), max(high, most), first + len(block)
        yield block
    if low > high:
        raise InputError("holds no samples; give a recording with data")
    if low == high:
        raise InputError(f"is constant at {low:g}; check the sensor, or choose another channel")


def span(channel: Channel, rate: float, start: float | None, stop: float | None) -> Iterator[Block]:
    """A channel's blocks from `start` to `stop` seconds, which must lie within it."""
    first, end = round((start or 0) * rate), None if stop is None else round(stop * rate)
    seen = 0
    for samples, gaps in channel.blocks():
        low, high = max(first - seen, 0), len(samples) if end is None else end - seen
        yield Block(samples[low:high], gaps[(gaps > first - seen) & (gaps < high)] - low)
        seen += len(samples)
        if end is not None and seen >= end:
            return
    if seen and (first >= seen or (end is not None and end > seen * (1 + RATE_TOLERANCE) + 1)):
        name, seconds = ("start", start) if first >= seen else ("stop", stop)
        raise InputError(f"{name} is {seconds:g} s, but the recording ends at {seen / rate:.6g} s; lower it")


def clean_span(channel: Channel, rate: float, start: float | None, stop: float | None) -> Iterator[np.ndarray]:
    """The samples of a span, which must be finite, vary, and have no gap in time."""
    first = round((start or 0) * rate)
    return _checked(_unbroken(span(channel, rate, start, stop), rate, first), first)


def _unbroken(blocks: Iterable[Block], rate: float, first: int) -> Iterator[np.ndarray]:
    for samples, gaps in blocks:
        if len(gaps):
            raise InputError(
                f"the time or index column jumps after sample {first + gaps[0]:,} "
                f"({(first + gaps[0]) / rate:.6g} s); choose a span without gaps by start and stop"
            )
        first += len(samples)
        yield samples
