"""The adaptation tasks on which the anchored method is measured."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice, permutations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxvib.data.datasets import adi, cwru, hit_sm, phm09
from jaxvib.data.protocols import only, standardized
from jaxvib.data.recording import Recording
from jaxvib.data.simulator import Rig
from jaxvib.machines.bearings import fault_orders

SENSORS, LOADS, HERTZ = ("DE", "FE", "BA"), range(4), (30, 35, 40, 45)
RIGS = ("cwru", "spectraquest", "self-built", "adi")
ADI_SPEEDS = (600, 1200, 1800, 2400, 3000)


class Pair(NamedTuple):
    """`later` has recordings of the target's sensor that no model is adapted to."""

    name: str
    source: list[Recording]
    target: list[Recording]
    later: Sequence[Recording] = ()


def summed(first: Recording, second: Recording) -> Recording:
    """Two single faults at one speed, equally loud."""
    a, b = (recording.signal.samples for recording in standardized([first, second]))
    return replace(first.with_samples(a[: len(b)] + b[: len(a)]), label=f"{first.label}+{second.label}", asset=None)


def random_rig(seed: int) -> functools.partial[Recording]:
    """The `record` of a simulated machine with its own structure, bearing, gear, speed and rate."""
    random = np.random.default_rng(seed)
    bearing = fault_orders(
        balls=int(random.integers(7, 15)), ball_diameter=random.uniform(0.15, 0.25), pitch_diameter=1
    )
    rig = Rig(seed, bearing, int(random.integers(15, 60)))
    return functools.partial(
        rig.record, rpm=random.uniform(900, 3000), sample_rate=random.choice([12000, 25600]), seconds=5
    )


@dataclass(frozen=True)
class Tasks:
    """`root` holds the folders cwru, hit_sm, adi and phm09."""

    root: Path

    @functools.cache  # noqa: B019
    def cwru(self, classes: str, sensor: str, load: int, size: int = 7) -> list[Recording]:
        return cwru.recordings(sensor, root=str(self.root / "cwru"), classes=classes, load=load, size=size)

    @functools.cache  # noqa: B019
    def phm09(self, sensor: str, hertz: int) -> list[Recording]:
        return phm09.recordings(sensor, root=str(self.root / "phm09"), gears="helical", hertz=hertz, load_level="High")

    @functools.cache  # noqa: B019
    def rig(self, name: str, sensor: str | None = None) -> list[Recording]:
        """A rig's healthy, inner and outer recordings, at every speed and size."""
        if name == "cwru":
            sets = [self.cwru("types", sensor or "DE", load, size) for load in LOADS for size in (7, 14, 21)]
            return list({r.path: r for found in sets for r in only(found, ("healthy", "inner", "outer"))}.values())
        if name == "adi":
            labels = ("healthy", "inner", "outer")
            return adi.recordings(sensor or "Y", root=str(self.root / "adi"), speeds=ADI_SPEEDS, labels=labels)
        load = functools.partial(hit_sm.recordings, name, root=str(self.root / "hit_sm"))
        return load(speeds=(600, 1200), arcs=(2, 8)) + load(speeds=(900,), arcs=())

    def cross_sensor(self) -> Iterator[Pair]:
        for load in LOADS:
            for a, b in permutations(SENSORS, 2):
                yield Pair(f"{a} to {b}, {load} hp", self.cwru("positions", a, load), self.cwru("positions", b, load))

    def cross_sensor_and_load(self) -> Iterator[Pair]:
        """No two recordings are of the same run."""
        for load in LOADS:
            for a, b in permutations(SENSORS, 2):
                other = (load + 1) % 4
                yield Pair(
                    f"{a} {load} to {b} {other} hp", self.cwru("positions", a, load), self.cwru("positions", b, other)
                )

    def later_recordings(self) -> Iterator[Pair]:
        """The same tasks, with the target's sensor at the two other loads to be judged."""
        for pair, (load, (_, b)) in zip(
            self.cross_sensor_and_load(), product(LOADS, permutations(SENSORS, 2)), strict=True
        ):
            yield pair._replace(later=[r for ahead in (2, 3) for r in self.cwru("positions", b, (load + ahead) % 4)])

    def cross_load(self) -> Iterator[Pair]:
        for a, b in permutations(LOADS, 2):
            yield Pair(f"{a} to {b} hp", self.cwru("ten", "DE", a), self.cwru("ten", "DE", b))

    def cross_machine(self) -> Iterator[Pair]:
        for a, b in permutations(RIGS, 2):
            yield Pair(f"{a} to {b}", self.rig(a), self.rig(b))

    def gear_speeds(self) -> Iterator[Pair]:
        for a, b in permutations(HERTZ, 2):
            yield Pair(f"{a} to {b} Hz", self.phm09("input", a), self.phm09("input", b))

    def gear_sensors(self) -> Iterator[Pair]:
        for hertz in HERTZ:
            for a, b in permutations(("input", "output")):
                yield Pair(f"{a} to {b}, {hertz} Hz", self.phm09(a, hertz), self.phm09(b, hertz))

    def healthy_real(self) -> Iterator[Pair]:
        """Each healthy channel, from each other rig. The CWRU source has ball faults too, and serves CWRU as well."""
        sources = {name: self.rig(name) for name in RIGS} | {"cwru": self.cwru("types", "DE", 0)}
        channels = [
            ("cwru", "DE"),
            ("cwru", "FE"),
            ("spectraquest", None),
            ("self-built", None),
            *(("adi", x) for x in "XYZ"),
        ]
        targets = {(name, sensor): only(self.rig(name, sensor), ["healthy"]) for name, sensor in channels}
        for sensor in ("input", "output"):
            targets["phm09", sensor] = [self.phm09(sensor, hertz)[0] for hertz in HERTZ]
        for (rig, sensor), target in targets.items():
            for name, source in sources.items():
                if name != rig or rig == "cwru":
                    yield Pair(f"{name} to {rig} {sensor or ''}".strip(), source, target)

    def healthy_simulated(self) -> Iterator[Pair]:
        """The sources take turns: CWRU, and a simulated rig that also has a gear fault."""
        simulated = [Rig().record(label, seconds=5) for label in ("healthy", "inner", "outer", "ball", "gear")]
        for seed, source in zip(range(1, 201), cycle([self.cwru("types", "DE", 0), simulated])):
            yield Pair(f"rig {seed}", source, [random_rig(seed)("healthy")])

    def mostly_healthy(self) -> Iterator[Pair]:
        """Each race fault of each rig, two at a time among 18 spans of its healthy recordings."""
        for source, name in zip(RIGS, RIGS[1:] + RIGS[:1], strict=True):
            healthy = islice(cycle(only(self.rig(name), ["healthy"])), 18)
            spans = [r.span(100 * i, len(r.signal.samples)) for i, r in enumerate(healthy)]
            for number, faulty in enumerate(
                zip(only(self.rig(name), ["inner"]), only(self.rig(name), ["outer"]), strict=True)
            ):
                yield Pair(f"{source} to {name} {number}", self.rig(source), [*spans, *faulty])

    def withheld(self) -> Iterator[Pair]:
        """Across loads, each fault class in turn is taken out of the source. Its right answer is `unknown`."""
        for pair, number in zip([*self.cross_load()] * 3, cycle(range(1, 10))):
            target = [replace(r, label="unknown") if i == number else r for i, r in enumerate(pair.target)]
            source = [r for i, r in enumerate(pair.source) if i != number]
            yield Pair(f"{pair.name} without {pair.source[number].label}", source, target)

    def compounds_simulated(self) -> Iterator[Pair]:
        """Single faults at one sensor; those and all their pairs at another."""
        singles = ("inner", "outer", "ball", "gear")
        for seed in range(1, 9):
            record, labels = random_rig(seed), ("healthy", *singles, *map("+".join, combinations(singles, 2)))
            yield Pair(f"rig {seed}", [record(x) for x in labels[:5]], [record(x, sensor="B") for x in labels])

    def compounds_real(self) -> Iterator[Pair]:
        """Single faults on one rig; another's recordings, and the sums of its inner and outer faults."""
        for source, name in zip(RIGS, RIGS[1:] + RIGS[:1], strict=True):
            target = self.rig(name)
            sums = list(map(summed, only(target, ["inner"]), only(target, ["outer"])))
            yield Pair(f"{source} to {name}", self.rig(source), target + sums)
