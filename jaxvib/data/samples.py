"""From a channel as stored to a span of even samples that can carry a diagnosis."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.channels import Block, Channel
from jaxvib.readers.files import blaming
from jaxvib.readers.limits import OVERLOAD
from jaxvib.readers.rates import RATE_TOLERANCE

MAX_BLANK_END = 16  # so many blank samples at either end are left out


def check_samples(samples: Any, name: str) -> np.ndarray:
    """The samples as a float64 vector, if they are one channel of finite numbers that vary."""
    with blaming(name):
        try:
            array = np.atleast_1d(np.squeeze(samples))
        except ValueError as error:
            raise InputError("is not an array; give one channel as a vector of real numbers") from error
        if array.dtype.kind not in "iuf" or array.ndim != 1:
            raise InputError(f"is {array.dtype} of shape {array.shape}; give one channel as a vector of real numbers")
        (vector,) = varying(_finite([array.astype(np.float64, copy=False)], 0, [], None))
    return vector


def span(
    blocks: Iterable[Block], rate: float, start: float | None, stop: float | None, is_cut: bool
) -> Iterator[Block]:
    """The blocks from `start` to `stop` seconds, which must lie within them. A file that `is_cut` needs a stop."""
    first, end = round((start or 0) * rate), None if stop is None else round(stop * rate)
    seen = 0
    for samples, gaps, periods in blocks:
        low, high = max(first - seen, 0), len(samples) if end is None else end - seen
        own_gaps = gaps[(gaps > first - seen) & (gaps < high)] - low
        yield Block(samples[low:high], own_gaps, None if periods is None else periods[low:high])
        seen += len(samples)
        if end is not None and seen >= end:
            return
    if is_cut:
        raise InputError(f"is cut short; copy it again, or read what is there with --stop {seen / rate:.12g}")
    if seen and (first >= seen or (end is not None and end > seen * (1 + RATE_TOLERANCE) + 1)):
        name, seconds = ("start", start) if first >= seen else ("stop", stop)
        raise InputError(f"{name} is {seconds:g} s, but the recording ends at {seen / rate:.6g} s; lower it")


def even_blocks(channel: Channel, notes: list[str]) -> Iterator[Block]:
    """A channel on an even grid, by linear interpolation where samples were dropped or taken unevenly."""
    last, position = np.empty(0), 0.0  # the latest sample, and how far it lies past a point of the grid
    is_uneven = channel.clock and channel.clock.uneven
    note = "uneven times were resampled to their mean rate" if is_uneven else "dropped samples were filled in"
    if channel.clock and channel.clock.timing == "packets":
        notes.append("the times are those of packets, so the rate is their mean")
    for samples, gaps, periods in channel.blocks():
        if periods is None and not position:
            yield Block(samples, gaps)
        else:
            if note not in notes:
                notes.append(note)
            positions = position + np.cumsum(np.ones(len(samples)) if periods is None else periods)
            grid = np.arange(1, np.floor(positions[-1]) + 1)
            known = np.r_[[position][: len(last)], positions], np.r_[last, samples]
            yield Block(np.interp(grid, *known), np.searchsorted(grid, positions[gaps]))
            position = positions[-1] % 1
        last = samples[-1:]


def clean_span(
    channel: Channel, rate: float, start: float | None, stop: float | None, notes: list[str]
) -> Iterator[np.ndarray]:
    """The even samples of a span, which must be finite and have no gap in time. Any repair is added to `notes`."""
    first = round((start or 0) * rate)
    blocks = span(even_blocks(channel, notes), rate, start, stop, channel.table.is_cut)
    return _finite(_unbroken(blocks, rate, first), first, notes, rate)


def varying(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Passes blocks on, and fails at their end if they never varied."""
    low, high = np.inf, -np.inf
    for block in blocks:
        low, high = min(low, block.min()), max(high, block.max())
        yield block
    if low > high:
        raise InputError("holds no samples; give a recording with data")
    if low == high:
        raise InputError(f"is constant at {low:g}; check the sensor, or choose another channel")


def _unbroken(blocks: Iterable[Block], rate: float, first: int) -> Iterator[np.ndarray]:
    for samples, gaps, _ in blocks:
        if len(gaps):
            raise InputError(
                f"the time or index column jumps after sample {first + gaps[0]:,} "
                f"({(first + gaps[0]) / rate:.6g} s); choose a span without gaps by start and stop"
            )
        first += len(samples)
        yield samples


def _finite(blocks: Iterable[np.ndarray], first: int, notes: list[str], rate: float | None) -> Iterator[np.ndarray]:
    """The blocks without a few blanks at the very ends. `first` is the number of the first sample in its file."""
    held, is_first, blanks = np.empty(0), True, 0  # blanks are held until it is known whether more follows
    for block in filter(len, blocks):
        block = np.r_[held, block] if len(held) else block
        leading = _blanks(block) if is_first else 0
        end = max(len(block) - _blanks(block[::-1]), leading)
        block, held, is_first = block[leading:end], block[end:], False
        first, blanks = first + leading, blanks + leading
        if len(block) and not -OVERLOAD < block.min() <= block.max() < OVERLOAD:
            at = first + int(np.argmin(np.abs(block) < OVERLOAD))
            span_before = f", such as --stop {at / rate:.12g}" if rate and at else ""
            raise InputError(
                f"sample {at + 1:,} is blank, NaN or over range; "
                f"repair it, or choose a span without it by start and stop{span_before}"
            )
        first += len(block)
        if len(block):
            yield block
    if blanks := blanks + len(held):
        notes.append(f"{blanks} blank sample(s) at an end were left out")


def _blanks(samples: np.ndarray) -> int:
    """The number of NaNs at the start, or 0 if they are too many to leave out."""
    is_blank = np.isnan(samples[: MAX_BLANK_END + 1])
    count = len(is_blank) if is_blank.all() else int(is_blank.argmin())
    return count if count <= MAX_BLANK_END else 0
