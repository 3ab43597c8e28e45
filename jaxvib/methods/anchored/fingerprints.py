"""Three spectra of a window, from the shared front end, and the fingerprints that are compared.

- `log_spectrum`: the coarse one. It tells states apart sharply at one sensor, and changes with the sensor's path.
- `envelope_spectrum`: of several carrier bands, by shaft order. Impacts keep their rate along any path.
- `order_spectrum`: the fine one by shaft order. Dividing by its running median takes the path's shape away.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from jaxvib.features.spectra import (
    TOP,
    UNWHITENED_CARRIERS,
    WELCH_FRAME,
    Carrier,
    at_orders,
    centred,
    log_spectrum,
    order_spectra,
    standardized,
)

CARRIERS = (*UNWHITENED_CARRIERS, Carrier(0.08, TOP))
ENVELOPE_ORDERS = 0.04 * np.arange(3, 600)
FINE_ORDERS = 0.025 * np.arange(4, 4000)
MEDIAN_POINTS = 81


class WindowSpectra(NamedTuple):
    """A row for each window: a logarithm, and two powers. The mean of rows describes a longer segment."""

    log_spectrum: np.ndarray
    envelope_spectra: np.ndarray
    order_spectrum: np.ndarray

    def mean(self) -> "WindowSpectra":
        return WindowSpectra(*(view.mean(axis=0, keepdims=True) for view in self))

    def rows(self, numbers: np.ndarray) -> "WindowSpectra":
        return WindowSpectra(*(view[numbers] for view in self))


class Fingerprints(NamedTuple):
    """A row for each segment of signal, centred."""

    log_spectrum: np.ndarray
    envelope_spectrum: np.ndarray
    order_spectrum: np.ndarray


def window_spectra(windows: np.ndarray, samples_per_turn: float) -> WindowSpectra:
    windows = standardized(windows)
    frames = windows[:, : fft.prev_fast_len(windows.shape[1], real=True)]
    spectra = order_spectra(
        frames,
        samples_per_turn,
        envelope_orders=ENVELOPE_ORDERS[-1] + 1,
        plain_orders=FINE_ORDERS[-1] + 1,
        carriers=CARRIERS,
    )
    revolutions, in_band = frames.shape[1] / samples_per_turn, TOP * samples_per_turn / 2 > FINE_ORDERS
    return WindowSpectra(
        log_spectrum(windows)[:, 1 : int(TOP * WELCH_FRAME / 2)],
        at_orders(spectra.envelopes, revolutions, ENVELOPE_ORDERS),
        at_orders(spectra.plain, revolutions, FINE_ORDERS) * in_band,
    )


def fingerprints(spectra: WindowSpectra) -> Fingerprints:
    """Roots and logarithms keep one strong line from drowning the pattern."""
    floors = np.stack([ndimage.median_filter(row, MEDIAN_POINTS, mode="mirror") for row in spectra.order_spectrum])
    contrast = np.divide(spectra.order_spectrum, floors, out=np.ones_like(floors), where=floors > 0)
    depths = centred(spectra.envelope_spectra**0.25)
    envelope = np.mean(depths / (np.linalg.norm(depths, axis=-1, keepdims=True) + 1e-20), axis=1)
    return Fingerprints(centred(spectra.log_spectrum), envelope, centred(np.log1p(contrast)))
