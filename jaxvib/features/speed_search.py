"""The shaft's speed from the signal, where only a range is known."""

import numpy as np
from scipy import ndimage

from jaxvib.features.lines import Lines
from jaxvib.features.spectra_meter import MeanSpectra

ANY_RPM = (240.0, 7200.0)
STEP = 0.001
CLEAR_DB = 6  # over what chance gives
TONE_WEIGHTS, MODULATION_WEIGHTS = (1.0, 0.6, 0.4, 0.2, 0.2), (0.8, 0.5, 0.3)


def likeliest_rpm(mean: MeanSpectra, rpm: float, rpm_range: tuple[float, float]) -> float | None:
    """That with the tallest low harmonics, in the plain spectrum and the envelopes. None if no line shows.

    `mean` is in orders of `rpm`.
    """
    speeds = np.exp(np.arange(np.log(rpm_range[0]), np.log(rpm_range[1]), STEP)) / rpm
    reach = 2 * round(mean.revolutions * (len(TONE_WEIGHTS) * speeds[-1] + 2))
    resolution = 1 / mean.revolutions
    plain = Lines.of(mean.spectra.plain[None, :reach], resolution, mean.frames).without_mains(rpm / 60)
    envelopes = Lines.of(mean.spectra.envelopes[:, :reach], resolution, mean.frames).without_mains(rpm / 60)

    def heights(lines: Lines, db: np.ndarray, weights: tuple[float, ...]) -> np.ndarray:
        excess = ndimage.maximum_filter1d(np.maximum(db - lines.chance_db, 0), 3)
        return excess[lines.at(np.outer(speeds, np.arange(1, len(weights) + 1)))] * weights

    tones = heights(plain, plain.db[0], TONE_WEIGHTS)
    modulation = heights(envelopes, envelopes.db.mean(axis=0), MODULATION_WEIGHTS)
    # Half the true speed has its harmonics too, but no first one.
    scores = (tones.sum(axis=1) + modulation.sum(axis=1)) * np.minimum((tones[:, 0] + modulation[:, 0]) / CLEAR_DB, 1)
    best, half = scores.argmax(), scores.argmax() - round(np.log(2) / STEP)
    if half >= 0 and tones[half, 0] > CLEAR_DB:  # A misaligned shaft's 2x line overtops its first.
        best = half
    return float(rpm * speeds[best]) if scores.max() > plain.chance_db else None
