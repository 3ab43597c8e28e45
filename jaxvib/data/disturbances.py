"""What else a sound machine may make heard, and a detector may take for a fault.

Each function gives samples on the grid of `turns`, the shaft's angle in revolutions.
"""

import numpy as np
from scipy import ndimage


def belt(turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The force of its joint, which meets each of two pulleys once a pass."""
    order = random.uniform(0.15, 0.7)
    return _knocks(turns, order, random) + random.uniform(0, 0.8) * _knocks(turns, order, random)


def valves(turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The force of a compressor's valves, on a crank that turns slower than the shaft."""
    order = random.uniform(0.25, 0.9)
    return sum(random.uniform(0.4, 1) * _knocks(turns, order, random) for _ in range(4))  # type: ignore[return-value]


def cavitation(turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The force of bubbles that collapse at random, some thirty a revolution."""
    return (random.random(len(turns)) < 30 * np.gradient(turns)) * random.lognormal(0, 0.7, len(turns))


def vanes(turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The force of a flow that each of a pump's vanes chops."""
    swell = 1 + 0.4 * np.cos(2 * np.pi * random.integers(3, 9) * turns)
    return swell * ndimage.uniform_filter1d(random.normal(size=len(turns)), 4)


def drive(turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The force of an inverter: a switching tone, with sidebands at even multiples of the supply's frequency."""
    supply = random.choice([1, 2, 3]) * (1 + random.uniform(0.01, 0.04)) * turns
    switching = random.uniform(0.03, 0.09) * np.arange(len(turns))
    return sum(np.cos(2 * np.pi * (switching + k * supply)) / (1 + abs(k) / 2) for k in (-4, -2, 0, 2, 4))  # type: ignore[return-value]


def _knocks(turns: np.ndarray, order: float, random: np.random.Generator) -> np.ndarray:
    count = int(turns[-1] * order) + 1
    strikes = (np.arange(count) + random.uniform() + random.normal(0, 0.001, count)) / order
    force = np.zeros(len(turns) + 1)
    np.add.at(force, np.searchsorted(turns, strikes), random.lognormal(0, 0.1, count))
    return np.pad(force[1:-1], (1, 0))  # The two ends collected the strikes outside the recording.


DISTURBANCES = {source.__name__: source for source in (belt, valves, cavitation, vanes, drive)}
