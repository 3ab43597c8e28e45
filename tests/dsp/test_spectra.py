import numpy as np
import pytest

from jaxvib.dsp.spectra import amplitude_spectrum, envelope, envelope_spectrum, most_impulsive_band

RATE = 16000
TIME = np.arange(2 * RATE) / RATE
OUTLINE = 1 + 0.4 * np.cos(2 * np.pi * 90 * TIME)
MODULATED = 7 + OUTLINE * np.sin(2 * np.pi * 3000 * TIME) + 5 * np.sin(2 * np.pi * 500 * TIME)


def peak(spectrum):
    return spectrum.frequencies[spectrum.amplitudes.argmax()], spectrum.amplitudes.max()


def test_a_sine_shows_its_amplitude():
    assert peak(amplitude_spectrum(MODULATED, sample_rate=RATE, resolution=2)) == pytest.approx((500, 5))


def test_the_envelope_of_a_band_is_its_modulation():
    np.testing.assert_allclose(envelope(MODULATED, sample_rate=RATE, band=(2000, 4000)), OUTLINE, atol=1e-9)
    spectrum = envelope_spectrum(MODULATED, sample_rate=RATE, band=(2000, 4000), resolution=1)
    assert peak(spectrum) == pytest.approx((90, 0.4))


def test_impacts_are_found_under_a_louder_tone():
    rings = np.exp(-800 * (TIME % 0.02)) * np.sin(2 * np.pi * 5500 * TIME)
    noise = np.random.default_rng(0).normal(0, 0.1, len(TIME))
    low, high = most_impulsive_band(rings + noise + MODULATED, sample_rate=RATE)
    assert low < 5500 < high
