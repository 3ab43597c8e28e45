"""A window's envelope spectrum by shaft order, as a network's input.

Impacts keep their rate along any path to a sensor, and at any speed. Read at each fault's own rates, they also keep
their place from one bearing to another.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from jaxvib.features.spectra import CARRIERS, UNWHITENED_CARRIERS, at_orders, order_spectra, standardized
from jaxvib.machines.machine import Bearing, Machine

HARMONICS = 5  # of a race's or a ball's rate, each with a sideband on either side
CAGE_HARMONICS, SHAFT_HARMONICS = 7, 8
SLIPS = np.linspace(-0.015, 0.015, 5)  # Each line is read at these shares off its rate.
POINTS = 4 * 3 * HARMONICS * len(SLIPS)
EVEN_ORDERS = 0.06 * np.arange(3, POINTS + 3)
BATCH_SAMPLES = 2**18  # Windows are taken this many samples at a time, to bound the memory in use.


def fault_axis(bearing: Bearing) -> np.ndarray:
    """`POINTS` orders in four equal bands: the cage with the shaft, the outer race, the inner race, and the balls."""
    inner, outer, ball, cage = bearing.rates
    lines = [cage.order * np.arange(1, CAGE_HARMONICS + 1), bearing.shaft.order * np.arange(1, SHAFT_HARMONICS + 1)]
    for rate in (outer, inner, ball):
        harmonics = rate.order * np.arange(1, HARMONICS + 1)
        lines.append(np.add.outer(harmonics, rate.spacing * np.array([-1, 0, 1])).ravel())
    return np.outer(np.abs(np.concatenate(lines)), 1 + SLIPS).ravel()


def order_rows(
    windows: np.ndarray, samples_per_turn: float, machine: Machine | None, speeds: ArrayLike = 1.0
) -> np.ndarray:
    """(window, `POINTS`): on the fault axis of the `machine`, or else on an even one.

    Each carrier band's root amplitudes are standardised, and the bands averaged. Of several bearings, the tallest
    line counts at each point. `speeds` stretches each window's axis.
    """
    axes = np.array([fault_axis(bearing) for bearing in machine.bearings] if machine else [EVEN_ORDERS])
    stretched = np.multiply.outer(np.broadcast_to(speeds, len(windows)), axes)
    length = fft.prev_fast_len(windows.shape[1], real=True)
    step, rows = max(BATCH_SAMPLES // length, 1), [np.empty((0, POINTS), np.float32)]
    for first in range(0, len(windows), step):
        spectra = order_spectra(
            standardized(windows[first : first + step, :length]),
            samples_per_turn,
            envelope_orders=1.05 * axes.max() + 1,
            plain_orders=1,
            carriers=(*CARRIERS, *UNWHITENED_CARRIERS),
        )
        pairs = zip(spectra.envelopes, stretched[first : first + step], strict=True)
        powers = np.array([at_orders(own, length / samples_per_turn, orders).max(axis=1) for own, orders in pairs])
        rows.append(standardized(powers**0.25).mean(axis=1))
    return np.concatenate(rows)
