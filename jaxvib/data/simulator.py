"""A simulated gearbox: forces from a shaft, a gear mesh and a bearing, through a structure, to a sensor.

The structure has resonances that all sensors share. How strongly each is driven depends on where a force
acts, and how strongly it is seen depends on where the sensor sits.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import fft

from jaxvib.data.disturbances import DISTURBANCES
from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.units import MILLIMETRES
from jaxvib.errors import choose
from jaxvib.machines.bearings import FaultOrders, fault_orders
from jaxvib.machines.machine import SHAFT_FAULTS

MODES = 10
# Impacts fall on a grid this much finer than the samples.
OVERSAMPLING = 4
# The cage lags its ideal speed by up to this share, and each interval between impacts varies by as much.
SLIP = 0.01
DEEP_GROOVE = fault_orders(balls=9, ball_diameter=7.94, pitch_diameter=39.04)
SHAFT_LEVEL = 0.3  # of a sound shaft's 1x line
# The velocity of each order, over that of the sound 1x line.
SHAFT_TONES: dict[str, dict[float, float]] = {
    "imbalance": {1: 8},
    "misalignment": {1: 2, 2: 7, 3: 1.5},
    "looseness": {0.5: 1.5, 1: 4, 1.5: 1.2, 2: 3, 2.5: 1, **{order: 7 / order for order in range(3, 10)}},
}

Tone = tuple[float, Any]  # an order, and its level


def _shaft_tones(fault: str, severity: float) -> list[Tone]:
    return [(order, severity * SHAFT_LEVEL * level * order) for order, level in SHAFT_TONES[fault].items()]


def _random(*words: object) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(str(word).encode()) for word in words])


@dataclass(frozen=True)
class Rig:
    """A simulated machine of one shaft, with a bearing and a gear.

    Attributes:
        seed: Picks the structure's resonances.
        bearing: The bearing's fault orders; by default a 6205's.
        teeth: Those of the gear.
        sensor_spread_db: How much a resonance's gain varies between sensors.
        resonances: The span in Hz over which they lie.

    >>> Rig(seed=3).record("inner", sensor="B", seconds=1).label
    'inner'
    """

    seed: int = 0
    bearing: FaultOrders = DEEP_GROOVE
    teeth: int = 23
    sensor_spread_db: float = 6.0
    resonances: tuple[float, float] = (500, 5200)

    def path(self, frequency: np.ndarray, origin: str, sensor: str) -> np.ndarray:
        """The complex response at `sensor` to a force at `origin`."""
        structure = _random(self.seed, "structure")
        lowest, highest = self.resonances
        natural = lowest + (highest - lowest) * (np.arange(MODES) + structure.uniform(0.2, 0.8, MODES)) / MODES
        damping = structure.uniform(0.02, 0.04, MODES)

        def shape(place: str, spread_db: float) -> np.ndarray:
            random = _random(self.seed, "shape", place)
            gains = 10 ** (random.normal(0, spread_db, MODES) / 20)
            return random.choice([-1, 1], MODES) * gains / np.sqrt(np.mean(gains**2))

        ratio = frequency[:, None] / natural
        modes = 2 * damping * ratio**2 / (1 - ratio**2 + 2j * damping * ratio)
        return modes @ (shape(origin, 6.0) * shape(f"sensor {sensor}", self.sensor_spread_db))

    def record(
        self,
        label: str,
        *,
        sensor: str = "A",
        severity: float = 1.0,
        rpm: float = 1800.0,
        noise: float = 0.3,
        seconds: float = 10.0,
        sample_rate: float = 12000.0,
        seed: int = 0,
        beside: str | None = None,
        wander: float = 0.0,
        ramp: float = 0.0,
        onset: float = 0.0,
        velocity: float | None = None,
    ) -> Recording:
        """A simulated recording. No two sensors' recordings are synchronous.

        Args:
            label: `healthy`, or any of `inner`, `outer`, `ball`, `cage`, `gear`, `imbalance`, `misalignment` and
                `looseness`, joined by `+`.
            sensor: Any name, each with a transmission path of its own.
            severity: A fault's level, relative to the machine's broadband vibration.
            rpm: The shaft's speed.
            noise: The sensor's own level, on the same scale.
            seconds: The length.
            sample_rate: In Hz.
            seed: Picks the noise and the slip.
            beside: What else is heard, though sound: `belt`, `valves`, `cavitation`, `vanes` or `drive`.
            wander: The share by which the speed strays either way, about once a second.
            ramp: The share by which it begins below `rpm`, and ends above.
            onset: The share of the recording that passes before a bearing's or a tooth's impacts begin.
            velocity: That of the sound shaft's own 1x line, in mm/s RMS. The samples are then in g.

        >>> Rig().record("inner+gear", seconds=0.5).signal.samples.shape
        (6000,)
        """
        random = _random(self.seed, sorted(faults(label)), sensor, seed)
        count = round(seconds * sample_rate)
        time = np.arange(count * OVERSAMPLING) / (sample_rate * OVERSAMPLING)
        strays = wander * np.sin(2 * np.pi * np.outer([0.37, 0.83], time) + [[1], [4]]).T @ [0.6, 0.4] if wander else 0
        drift = np.cumsum(strays + ramp * np.linspace(-1, 1, len(time))) / (sample_rate * OVERSAMPLING)
        turns = (time + drift) * rpm / 60 + random.uniform()
        frequency = fft.rfftfreq(count, 1 / sample_rate)

        def at_sensor(force: np.ndarray, origin: str) -> np.ndarray:
            response = fft.irfft(fft.rfft(force)[: len(frequency)] * self.path(frequency, origin, sensor), count)
            return response / max(response.std(), 1e-30)

        samples = at_sensor(random.normal(size=len(time)), "housing") + noise * random.normal(size=count)
        has_begun = np.arange(count) >= onset * count
        for fault in sorted(faults(label) - set(SHAFT_FAULTS)):
            samples += severity * has_begun * at_sensor(self._impacts(fault, turns, severity, random), fault)
        if beside:
            samples += at_sensor(choose("beside", beside, DISTURBANCES)(turns, random), beside)
        broken_tooth = severity * has_begun * ("gear" in faults(label))
        tones = [tone for fault in SHAFT_FAULTS if fault in faults(label) for tone in _shaft_tones(fault, severity)]
        samples += self._tones(turns[::OVERSAMPLING], broken_tooth, tones, sample_rate * 30 / rpm, sensor)
        samples += 0.1 * np.sin(2 * np.pi * 100 * time[::OVERSAMPLING])  # Hum, at twice the mains frequency.
        if velocity:
            samples *= velocity * np.sqrt(2) * 2 * np.pi * rpm / 60 / (SHAFT_LEVEL * MILLIMETRES["g"])
        signal = Signal(samples, sample_rate, rpm, self.bearing, self.teeth, unit="g" if velocity else None)
        return Recording(signal, label, path=f"simulated {label}", channel=sensor, simulated=True)

    def domains(self, labels: Sequence[str], seconds: float = 3.0) -> tuple[list[Recording], list[Recording]]:
        """A source at sensor A and a target at sensor B, each with a recording of `seconds` for each of `labels`.

        >>> source, target = Rig().domains(["healthy", "inner"])
        >>> [(recording.label, recording.channel) for recording in target]
        [('healthy', 'B'), ('inner', 'B')]
        """
        source, target = ([self.record(label, sensor=sensor, seconds=seconds) for label in labels] for sensor in "AB")
        return source, target

    def _impacts(self, fault: str, turns: np.ndarray, severity: float, random: np.random.Generator) -> np.ndarray:
        """A defect's force on the grid of `turns`, the shaft's angle in revolutions."""
        orders = self.bearing
        # How often the defect is struck, and how often it passes through the load zone.
        rates = {
            "inner": (orders.bpfi, 1.0),
            "outer": (orders.bpfo, 0.0),
            "ball": (2 * orders.bsf, orders.ftf),
            "cage": (orders.ftf, 0.0),
            "gear": (1.0, 0.0),
        }
        order, orbit = choose("a simulated fault", fault, rates)
        count = int(turns[-1] * order * 1.1) + 2
        slip = 0.0 if fault == "gear" else SLIP
        lag = random.uniform(0, slip) * (-1 if fault == "inner" else 1)  # A slow cage meets the inner race sooner.
        strikes = np.cumsum(1 + lag + slip * random.normal(size=count)) / order - random.uniform() / order
        load = 0.15 + 0.85 * np.maximum(np.cos(2 * np.pi * orbit * strikes), 0) ** 1.5
        strength = load * random.lognormal(0, 0.15, count)
        force = np.zeros(len(turns) + 1)
        # A weak step into the defect comes before the impact on its far edge, the earlier the larger it is.
        for lead, share in ((0.004 * severity, -0.25), (0.0, 1.0)):
            np.add.at(force, np.searchsorted(turns, strikes - lead), share * strength)
        return np.pad(force[1:-1], (1, 0))  # The two ends collected the strikes outside the recording.

    def _tones(
        self, turns: np.ndarray, broken_tooth: np.ndarray, faulty: Sequence[Tone], highest_order: float, sensor: str
    ) -> np.ndarray:
        """The shaft's, sound and `faulty`; and the gear mesh, which a damaged tooth makes louder once a turn."""
        random = _random(self.seed, "tones", sensor)
        bump = 1 + 2 * broken_tooth * np.exp(30 * (np.cos(2 * np.pi * turns) - 1))
        tones = [(1, SHAFT_LEVEL), (2, 0.15), *((k * self.teeth, 0.6 * bump / k) for k in (1, 2, 3)), *faulty]
        total = np.zeros_like(turns)
        for order, level in tones:
            gain, phase = 10 ** (random.normal(0, self.sensor_spread_db / 2) / 20), random.uniform()
            total += (order < highest_order) * gain * level * np.sin(2 * np.pi * (order * turns + phase))
        return total
