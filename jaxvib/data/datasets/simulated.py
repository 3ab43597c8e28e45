"""The simulated rig as a data set. Any name is a sensor, with a transmission path of its own."""

from jaxvib.data.recording import Recording
from jaxvib.data.simulator import Rig


def recordings(
    sensor: str,
    *,
    labels: tuple[str, ...],
    rig: int,
    sensor_spread_db: float,
    severity: float,
    rpm: float,
    seconds: float,
) -> list[Recording]:
    machine = Rig(rig, sensor_spread_db=sensor_spread_db)
    return [machine.record(label, sensor=sensor, severity=severity, rpm=rpm, seconds=seconds) for label in labels]
