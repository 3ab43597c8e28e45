"""The front end, on signals whose spectra are known in closed form."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

import jaxvib
from jaxvib.features.front_end import FrontEnd
from jaxvib.features.spectra import Carrier, at_orders, log_spectrum, order_spectra

TURNS = np.arange(6400) / 400


def test_a_tone_shows_as_its_amplitude_squared_at_its_order():
    spectra = order_spectra(0.5 * np.sin(2 * np.pi * 23 * TURNS)[None], 400, envelope_orders=5, plain_orders=30)
    tone, beside = at_orders(spectra.plain[0], 16, np.array([23.0, 22.0]))
    assert (tone, beside) == pytest.approx((0.25, 0), abs=1e-3)


def test_a_modulation_shows_as_its_depth_squared_in_its_carriers_band_alone():
    samples = (1 + 0.3 * np.cos(2 * np.pi * 3.5 * TURNS)) * np.sin(2 * np.pi * 150 * TURNS) + np.sin(80 * np.pi * TURNS)
    carriers = [Carrier(0.6, 0.9, whitened=False), Carrier(0.1, 0.3, whitened=False)]
    spectra = order_spectra(samples[None], 400, envelope_orders=12, plain_orders=1, carriers=carriers)
    assert at_orders(spectra.envelopes[0], 16, np.array([3.5])).ravel() == pytest.approx([0.09, 0], abs=1e-3)


def test_the_log_spectrum_is_welchs():
    noise = np.random.default_rng(0).normal(size=(2, 5000))
    welch = np.log(signal.welch(noise, window=np.hanning(512), detrend=False)[1])
    assert np.ptp((log_spectrum(noise) - welch)[:, 1:-1]) < 1e-3


def test_the_features_do_not_depend_on_the_geometry():
    def spectra(**geometry):
        front_end = FrontEnd(replace(recorded, machine=jaxvib.Machine(), **geometry))
        front_end.push(recorded.samples)
        return front_end.features().mean.spectra

    recorded = jaxvib.Rig().record("inner", seconds=3).signal
    np.testing.assert_equal(spectra(), spectra(bearing="ZA-2115", teeth=75))
