"""The spectra as the detectors see them: at the shaft's true speed, and with or without its harmonics."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features
from jaxvib.features.lines import STEPS, Lines
from jaxvib.features.spectra_meter import ENVELOPE_ORDERS, HARMONICS_REACH, MESH_REACH
from jaxvib.features.velocity import VelocitySpectrum
from jaxvib.machines.machine import Machine

HARMONICS = 8  # of the shaft, that may show rotation
PLAIN_ORDERS, LOW_ORDERS = 12, 5  # that are searched in the plain spectrum, and for the shaft's own modulation


class OrderLines(NamedTuple):
    """`speed` is the true speed over the stated one, in whose orders `plain` is. The others are in true orders.

    `asynchronous` is `envelopes` without the harmonics of the shafts and the mains.
    """

    speed: float
    shows_rotation: bool
    velocity: VelocitySpectrum
    plain: Lines
    envelopes: Lines
    asynchronous: Lines


def order_lines(features: Features, bands: list[int], machine: Machine, thresholds: Thresholds) -> OrderLines:
    """Of the envelopes with these numbers, as far as the machine's rates reach."""
    mean = features.mean
    assert mean
    plain_power, envelope_power = mean.spectra.plain[None], mean.spectra.envelopes[bands]
    resolution, stated_hz = 1 / mean.revolutions, features.rpm / 60

    def lines(power: np.ndarray, orders: float, speed: float = 1.0) -> Lines:
        return Lines.of(power[:, : 2 * round(orders / resolution)], resolution, mean.frames, speed)

    fastest_shaft = max(shaft.order for shaft in machine.shafts)
    plain = lines(plain_power, max(PLAIN_ORDERS, 11 * fastest_shaft, MESH_REACH * machine.highest_mesh_order + 2))
    low = lines(envelope_power, LOW_ORDERS)
    speed = _refined_speed(plain, low, thresholds)
    reach = HARMONICS_REACH * machine.highest_bearing_order or ENVELOPE_ORDERS
    envelopes = asynchronous = lines(envelope_power, max(reach, 11 * fastest_shaft), speed)
    for shaft in machine.shafts:
        orders = shaft.order * np.arange(1, envelopes.orders[-1] / shaft.order + 1)
        tolerances = np.maximum(thresholds.speed_precision * orders, envelopes.resolution / 4)
        asynchronous = asynchronous.without(orders, tolerances)

    # A stopped machine still hums.
    tones, modulation = _without_hum(plain, stated_hz), _without_hum(low, stated_hz)
    signs = [tones.tallest(order * speed, thresholds.rotation_tolerance) for order in range(1, HARMONICS + 1)]
    signs += [modulation.tallest(order * speed, thresholds.rotation_tolerance) for order in (1, 2, 3)]
    signs += [tones.tallest(rate.order * speed, thresholds.speed_error) for g in machine.gears for rate in g.rates]
    shows_rotation = max(signs) > 2 * plain.chance_db + 1
    asynchronous = asynchronous.without_mains(stated_hz * speed, multiple=2)
    velocity = VelocitySpectrum.of(
        plain_power[0], resolution / speed, features.rpm, features.velocity_low_hz, features.is_velocity
    )
    return OrderLines(speed, shows_rotation, velocity, plain, envelopes, asynchronous)


def _without_hum(lines: Lines, shaft_hz: float) -> Lines:
    """Less the mains harmonics, and the window's side lobes, which flank a tall line 31 dB down."""
    rest = lines.without_mains(shaft_hz)
    side_lobes = ndimage.maximum_filter1d(lines.power, round(24 * lines.resolution * STEPS)) / 300
    return replace(rest, floor=np.maximum(rest.floor, side_lobes))


def _refined_speed(plain: Lines, envelopes: Lines, thresholds: Thresholds) -> float:
    """From the lowest harmonics alone: higher ones are easily confused with a bearing's lines or a drive's."""
    errors = np.linspace(-1, 1, 561)
    speeds = 1 + thresholds.speed_error * errors

    def heights(db: np.ndarray, weights: list[float]) -> np.ndarray:
        orders = np.outer(speeds, np.arange(1, len(weights) + 1))
        return ndimage.map_coordinates(db[: 4 * STEPS], [orders * STEPS]) @ weights

    tones = np.maximum(plain.db[0] - plain.chance_db, 0)
    modulation = np.maximum(envelopes.db.mean(0) - 5, 0)  # lower than this is noise
    scores = heights(tones, [1, 0.25, 0.1]) + heights(modulation, [1.5, 1.5])
    # The penalty on a change of speed only chooses among the scores' peaks. Added first, it would shift them.
    peaks = scores == ndimage.maximum_filter1d(scores, 3)
    return float(speeds[peaks][np.argmax((scores - thresholds.speed_change_db * errors**2)[peaks])])
