import numpy as np
import pytest
from scipy import signal

from jaxvib.features.resampling import Resampler, resample


@pytest.mark.parametrize(("hertz", "gain"), [(1000, 1), (5000, 1), (6100, 0), (20000, 0)])
def test_tones_pass_below_nyquist_and_do_not_alias_above_it(hertz, gain):
    tone = np.sin(2 * np.pi * hertz * np.arange(48000) / 48000)
    amplitude = np.sqrt(2) * resample(tone, from_rate=48000, to_rate=12000)[1000:-1000].std()
    assert amplitude == pytest.approx(gain, rel=0.01, abs=1e-4)


def test_the_spectrum_does_not_betray_the_original_rate():
    noises = {rate: np.random.default_rng(0).normal(size=20 * rate) * np.sqrt(rate) for rate in (12000, 48000)}
    slow, fast = (signal.welch(resample(x, from_rate=rate, to_rate=12000))[1] for rate, x in noises.items())
    audible = slow > 1e-6 * slow.max()
    np.testing.assert_allclose(10 * np.log10(fast / slow)[audible], 0, atol=1.5)


def test_blocks_and_an_offset_change_nothing():
    samples = np.random.default_rng(0).normal(size=9000)
    resampler = Resampler(25600, 12000)
    pieces = [resampler.push(block) for block in np.split(samples + 1e6, [0, 1, 50, 4000])]
    joined = np.concatenate([*pieces, resampler.push(np.empty(0), last=True)])
    np.testing.assert_allclose(joined, resample(samples, from_rate=25600, to_rate=12000), atol=1e-5)
