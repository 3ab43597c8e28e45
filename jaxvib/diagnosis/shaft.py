"""What the shaft shows: its true speed, that it turns at all, and lines of imbalance or misalignment."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from jaxvib.diagnosis.lines import STEPS, Lines
from jaxvib.diagnosis.spectra import Spectra

SPEED_ERROR = 0.07  # the most by which a stated speed may be off
SPEED_DOUBT_DB = 12.0  # the cost of moving it that far
SPEED_PRECISION = 0.002  # of the refined speed
MAINS_HZ = (50.0, 60.0)
MAINS_HARMONICS = 12
MAINS_DRIFT = 0.001
HARMONICS = 8  # that may show rotation
NEAR = 0.015  # to such a harmonic, as a share of its order
STRONG_DB = 40.0
STRONG_SHARE = 0.25  # of the velocity's power


class Shaft(NamedTuple):
    """`speed` is over the stated one. `db` and `strong` are of the lines at 1x and 2x."""

    speed: float
    turns: bool
    db: dict[str, float]
    strong: tuple[str, ...]


def find_shaft(spectra: Spectra, stated_hz: float, teeth: int | None, is_velocity: bool) -> Shaft:
    resolution = 1 / spectra.revolutions
    plain = Lines.of(spectra.plain[None], resolution, spectra.frames)
    envelopes = Lines.of(spectra.envelopes[:, : round(10 / resolution)], resolution, spectra.frames)
    speed = _refined_speed(plain, envelopes)

    def tallest(lines: Lines, order: float, tolerance: float) -> float:
        first, last = lines.at(order * speed * np.array([1 - tolerance, 1 + tolerance]))
        return float(lines.db[:, first : last + 1].max())

    # A stopped machine still hums.
    tones, beats = _without_hum(plain, stated_hz), _without_hum(envelopes, stated_hz)
    signs = [tallest(tones, order, NEAR) for order in range(1, HARMONICS + 1)]
    signs += [tallest(beats, order, NEAR) for order in (1, 2, 3)]
    signs += [tallest(tones, teeth, SPEED_ERROR)] if teeth else []

    db = {f"{order}x": tallest(plain, order, SPEED_PRECISION) for order in (1, 2)}
    strong = tuple(
        name
        for order, name in enumerate(db, 1)
        if db[name] >= STRONG_DB and _velocity_share(plain, order * speed, is_velocity) >= STRONG_SHARE
    )
    return Shaft(speed, max(signs) > 2 * plain.chance_db + 1, db, strong)


def without_mains(lines: Lines, shaft_hz: float, multiple: int) -> Lines:
    """Less the harmonics of `multiple` times the mains frequency."""
    orders = np.outer(MAINS_HZ, np.arange(multiple, MAINS_HARMONICS + 1, multiple)).ravel() / shaft_hz
    return lines.without(orders, MAINS_DRIFT * orders + lines.resolution / 8)


def without_shaft(lines: Lines) -> Lines:
    orders = np.arange(1, lines.orders[-1] + 1)
    return lines.without(orders, np.maximum(SPEED_PRECISION * orders, lines.resolution / 4))


def _without_hum(lines: Lines, shaft_hz: float) -> Lines:
    """Less the mains harmonics, and the window's side lobes, which flank a tall line 31 dB down."""
    rest = without_mains(lines, shaft_hz, 1)
    side_lobes = ndimage.maximum_filter1d(lines.power, round(24 * lines.resolution * STEPS)) / 300
    return replace(rest, floor=np.maximum(rest.floor, side_lobes))


def _refined_speed(plain: Lines, envelopes: Lines) -> float:
    """From the lowest harmonics alone: higher ones are easily confused with a bearing's lines or a drive's."""
    errors = np.linspace(-1, 1, 561)
    speeds = 1 + SPEED_ERROR * errors

    def heights(db: np.ndarray, weights: list[float]) -> np.ndarray:
        orders = np.outer(speeds, np.arange(1, len(weights) + 1))
        return ndimage.map_coordinates(db[: 4 * STEPS], [orders * STEPS]) @ weights

    tones = np.maximum(plain.db[0] - plain.chance_db, 0)
    modulation = np.maximum(envelopes.db.mean(0) - 5, 0)  # lower than this is noise
    scores = heights(tones, [1, 0.25, 0.1]) + heights(modulation, [1.5, 1.5])
    # Doubt picks among the peaks, and does not pull the speed off its peak.
    peaks = scores == ndimage.maximum_filter1d(scores, 3)
    return float(speeds[peaks][np.argmax((scores - SPEED_DOUBT_DB * errors**2)[peaks])])


def _velocity_share(plain: Lines, order: float, is_velocity: bool) -> float:
    """A line's share of the velocity from half the shaft speed up. Any other signal counts as an acceleration."""
    orders = plain.orders[STEPS // 2 :]
    velocity = plain.power[0, STEPS // 2 :] / (1 if is_velocity else orders**2)
    return float(velocity[np.abs(orders - order) < 2.5 * plain.resolution].sum() / velocity.sum())
