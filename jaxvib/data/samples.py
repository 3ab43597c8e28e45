"""What samples must be like to carry a diagnosis."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.files import blaming


def check_samples(samples: Any, name: str) -> np.ndarray:
    """The samples as a float64 vector, if they are one channel of finite numbers that vary."""
    with blaming(name):
        try:
            array = np.atleast_1d(np.squeeze(samples))
        except ValueError as error:
            raise InputError("is not an array; give one channel as a vector of real numbers") from error
        if array.dtype.kind not in "iuf" or array.ndim != 1:
            raise InputError(
                f"is {array.dtype} of shape {array.shape}; give one channel as a vector of real numbers"
            )
        (vector,) = checked([array.astype(np.float64, copy=False)])
    return vector


def checked(blocks: Iterable[np.ndarray], first: int = 0) -> Iterator[np.ndarray]:
    """Passes blocks on while they are finite, and fails at their end if they never varied.

    `first` is the number of the first sample in its file.
    """
    low, high = np.inf, -np.inf
    for block in blocks:
        if not len(block):
            continue
        least, most = block.min(), block.max()
        if not (np.isfinite(least) and np.isfinite(most)):
            raise InputError(
                f"sample {first + np.argmin(np.isfinite(block)) + 1:,} is blank, NaN or infinite; "
                "repair it, or choose a span without it by start and stop"
            )
        low, high, first = min(low, least), max(high, most), first + len(block)
        yield block
    if low > high:
        raise InputError("holds no samples; give a recording with data")
    if low == high:
        raise InputError(f"is constant at {low:g}; check the sensor, or choose another channel")
