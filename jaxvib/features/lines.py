"""Spectra on a fine axis of orders, as lines over a noise floor."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

STEPS = 256  # points an order
FLOOR_ORDERS = 2  # the width of the running median
_FLOOR_STRIDE = 8
CHANCE_DB = 7.0  # in the spectrum of one frame
MAINS_HZ, MAINS_HARMONICS, MAINS_DRIFT = (50.0, 60.0), 12, 0.001
MAX_FRAMES = 32  # more lower the chance no further, since a real floor is never quite smooth


@dataclass(frozen=True, eq=False)
class Lines:
    """`power` and `floor` are (spectra, orders x STEPS). `frames` is how many spectra each is the mean of."""

    power: np.ndarray
    floor: np.ndarray
    resolution: float
    frames: float

    @classmethod
    def of(cls, power: np.ndarray, resolution: float, frames: float, speed: float = 1.0) -> "Lines":
        """From powers at every half `resolution`. `speed` is the order that becomes 1."""
        positions = np.arange(0, power.shape[1] - 1, 2 * speed / resolution / STEPS)
        fine = np.array([ndimage.map_coordinates(np.sqrt(row), [positions]) for row in power]) ** 2 + 1e-30
        return cls(fine, _running_median(fine), float(resolution / speed), float(frames))

    @cached_property
    def db(self) -> np.ndarray:
        return 10 * np.log10(np.maximum(self.power / self.floor, 1))

    @property
    def orders(self) -> np.ndarray:
        return np.arange(self.power.shape[1]) / STEPS

    def at(self, orders: np.ndarray) -> np.ndarray:
        """The points nearest to `orders`. Those beyond the axis fall on its end."""
        return np.round(orders * STEPS).astype(int).clip(0, self.power.shape[1] - 1)

    def tallest(self, order: float, tolerance: float) -> float:
        """The greatest height in dB, of any spectrum, within the share `tolerance` of an order."""
        first, last = self.at(order * np.array([1 - tolerance, 1 + tolerance]))
        return float(self.db[:, first : last + 1].max())

    def outline(self, spectrum: int, stride: int = 4) -> tuple[np.ndarray, np.ndarray]:
        """For drawing: orders, and the greatest height in dB of every `stride` points of one spectrum."""
        starts = np.arange(0, len(self.orders) - stride, stride)
        db = np.maximum.reduceat(self.db[spectrum], starts)
        return self.orders[starts + stride // 2].astype(np.float32), db.astype(np.float32)

    @property
    def chance_db(self) -> float:
        """The height to which noise raises the best of a search's combs. More frames flatten the noise."""
        return CHANCE_DB / min(self.frames, MAX_FRAMES) ** 0.45

    def without(self, orders: np.ndarray, tolerances: np.ndarray) -> "Lines":
        """Each peak whose top lies within its tolerance of one of `orders` is levelled, from foot to foot."""
        known = np.zeros(self.power.shape[1], bool)
        for first, last in zip(self.at(orders - tolerances), self.at(orders + tolerances), strict=True):
            known[first : last + 1] = True
        power = self.power.copy()
        for row, floor in zip(power, self.floor, strict=True):
            rose, rises = np.diff(row, prepend=0) > 0, np.diff(row, append=0) > 0
            peak, tops = np.cumsum(rises & ~rose), rose & ~rises
            levelled = np.isin(peak, peak[tops & known], kind="table")
            row[levelled] = np.minimum(row, floor)[levelled]
        return replace(self, power=power)

    def without_mains(self, shaft_hz: float, multiple: int = 1) -> "Lines":
        """Less the harmonics of `multiple` times the mains frequency."""
        orders = np.outer(MAINS_HZ, np.arange(multiple, MAINS_HARMONICS + 1, multiple)).ravel() / shaft_hz
        return self.without(orders, MAINS_DRIFT * orders + self.resolution / 8)

    def blurred(self, width: float) -> "Lines":
        """The power within `width` orders of each point, in which a broad hump stands out."""
        lines = width / self.resolution / 1.5  # that are independent, under Hann's window
        power = ndimage.uniform_filter1d(self.power, round(width * STEPS)) * lines
        return Lines(power, _running_median(power), width, self.frames * lines)


def _running_median(power: np.ndarray) -> np.ndarray:
    size = FLOOR_ORDERS * STEPS // _FLOOR_STRIDE + 1
    coarse = [ndimage.median_filter(row[::_FLOOR_STRIDE], size, mode="mirror") for row in power]
    return np.repeat(coarse, _FLOOR_STRIDE, axis=1)[:, : power.shape[1]]
