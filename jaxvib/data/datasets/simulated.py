"""The simulated rig as a data set. Any name is a sensor, with a transmission path of its own."""

from jaxvib.data.recording import Recording
from jaxvib.data.simulator import Rig


def recordings(
    sensor: str, *, labels: tuple[str, ...], rig: int, severity: float, rpm: float, seconds: float
) -> list[Recording]:
    return [
        Rig(rig).record(label, sensor=sensor, severity=severity, rpm=rpm, seconds=seconds) for label in labels
    ]
