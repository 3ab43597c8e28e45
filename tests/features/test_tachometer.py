import numpy as np
import pytest

from jaxvib.data.rotation import Rotation, find_pulses, track_rotation
from jaxvib.errors import InputError
from jaxvib.features.speed import at_steady_speed

RATE = 10_000
TIME = np.arange(3 * RATE) / RATE


def pulses(turns, duty=0.2):
    return 5.0 * (turns % 1 < duty) + np.random.default_rng(0).normal(0, 0.2, len(turns))


@pytest.mark.parametrize(
    "signal",
    [pulses(294 * TIME), -pulses(294 * TIME), pulses(294 * TIME, 0.06), 100 + np.sin(2 * np.pi * 294 * TIME)],
)
def test_a_steady_speed_from_any_shape_of_pulse(signal):
    rotation = track_rotation([signal], pulses_per_rev=10)
    assert rotation.rpm(RATE) == pytest.approx(1764, rel=2e-4)
    assert next(at_steady_speed([signal], rotation)) is signal


def test_unevenly_spaced_pulses_are_no_change_of_speed():
    turns = 10 * TIME + 0.005 * np.sin(2 * np.pi * 10 * TIME)
    assert track_rotation([pulses(8 * turns)], pulses_per_rev=8).is_steady


def test_edges_do_not_depend_on_the_blocks():
    signal = np.tile(pulses(100 * TIME), 20)
    whole, cut = find_pulses([signal]), find_pulses(np.array_split(signal, 977))
    np.testing.assert_allclose(cut[0], whole[0])
    assert (len(whole[0]), whole[1], cut[1]) == (5999, len(signal), len(signal))


@pytest.mark.parametrize(
    "signal",
    [
        np.random.default_rng(0).normal(size=RATE),
        pulses(TIME),
        pulses(30 * TIME) * (np.abs(TIME - 1) > 0.02),
        pulses(30 * TIME) * (TIME < 2),
    ],
    ids=["noise", "too few", "one missed", "they stop"],
)
def test_bad_pulses_give_no_speed(signal):
    with pytest.raises(InputError, match="pulse"):
        track_rotation([signal], pulses_per_rev=1)


def run_up():
    """From 10 to 40 revolutions a second, 25 on average."""
    marks = np.linspace(0, 3, 301)
    return 10 * TIME + 5 * TIME**2, Rotation(marks * RATE, 10 * marks + 5 * marks**2)


@pytest.mark.parametrize("blocks", [1, 37])
def test_an_order_becomes_a_tone(blocks):
    turns, rotation = run_up()
    signal = 1e6 + np.sin(2 * np.pi * 60 * turns)
    steady = np.concatenate(list(at_steady_speed(np.array_split(signal, blocks), rotation)))
    assert len(steady) == len(signal)
    np.testing.assert_allclose(steady[300:-300] - 1e6, np.sin(2 * np.pi * 1500 * TIME)[300:-300], atol=0.02)


def test_what_a_slow_shaft_would_push_past_nyquist_is_removed():
    steady = np.concatenate(list(at_steady_speed([np.sin(2 * np.pi * 4000 * TIME)], run_up()[1])))
    assert steady[300:4000].std() < 0.01 and steady[-9000:-300].std() > 0.68
