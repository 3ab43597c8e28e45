"""Bearing diagnosis from rate, speed and bearing alone."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from jaxvib.data.entry import Entry
from jaxvib.data.inputs import Input, answer_each, gather_inputs
from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.baseline import against_baseline
from jaxvib.diagnosis.recordings import Diagnosis, diagnose_recording
from jaxvib.diagnosis.verdict import unknown
from jaxvib.errors import InputError
from jaxvib.files import replacing
from jaxvib.reports.diagnosis import diagnosis_report, diagnosis_rows
from jaxvib.reports.tables import write_table
from jaxvib.workflows.outputs import PathLike, check_outputs


def diagnose(
    recordings: Any = (),
    *,
    manifest: PathLike | None = None,
    baseline: Any = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    keep_going: bool = False,
    **columns: Any,
) -> list[Diagnosis]:
    """Each recording's diagnosis, in input order. Memory does not grow with a recording's length.

    `recordings` is a file, a folder or an array, or a list of them; the rows of a 2-D array are recordings.
    `columns` are manifest columns, such as `sample_rate=12000, rpm=1797, bearing="6205"`. `baseline` takes
    the same forms, or a manifest, and holds each asset's known-good records. `output` names a CSV file to
    write, and `report` an HTML file. With `keep_going`, a bad file gets the answer `unknown` and the reason.

    >>> from jaxvib import Rig
    >>> samples = Rig().record("inner", seconds=2).signal.samples
    >>> diagnose(samples, sample_rate=12000, rpm=1800, bearing="6205")[0].label
    'inner'
    """
    inputs = gather_inputs(recordings, manifest=manifest, **columns)
    listed = [] if baseline is None else gather_inputs(baseline, **columns)
    manifests = [name for name in (recordings, manifest, baseline) if isinstance(name, PathLike)]
    check_outputs([output, report], inputs + listed, *manifests)
    _check_physics(inputs, "recording")
    known_good = _diagnose_all(_known_good(listed, inputs), keep_going) if listed else None
    diagnoses = _diagnose_all(inputs, keep_going)
    if known_good is not None:
        diagnoses = [against_baseline(diagnosis, known_good) for diagnosis in diagnoses]
    _write(diagnoses, output, report)
    return diagnoses


def _check_physics(inputs: Sequence[Input], kind: str) -> None:
    """One recording without a speed or a bearing is merely `unknown`. If all lack it, it was forgotten."""
    given = [item if isinstance(item, Entry) else item.signal for item in inputs]
    remedies = []
    if not any(item.rpm or getattr(item, "tacho", None) is not None for item in given):
        remedies.append("the speed: give rpm (--rpm) or tacho")
    if not any(item.bearing for item in given):
        remedies.append("the bearing: give bearing (--bearing 6205), or bpfi and bpfo")
    if remedies:
        raise InputError(f"{inputs[0].name}: no {kind} states {'; nor '.join(remedies)}")


def _known_good(listed: Sequence[Input], inputs: Sequence[Input]) -> list[Input]:
    """Of the baseline's records, those of the assets in hand that are not labelled with a fault."""
    assets = {item.asset for item in inputs}
    good = [item for item in listed if item.asset in assets and not faults(item.label or "healthy")]
    if not good:
        raise InputError(
            f"the baseline ({listed[0].name}, ...) has no healthy or unlabelled record of these assets: "
            "spell asset alike in both, or leave it out of both"
        )
    _check_physics(good, "baseline record")
    return good


def _diagnose_all(inputs: Sequence[Input], keep_going: bool) -> list[Diagnosis]:
    def excuse(_: int, recording: Recording, reason: str) -> Diagnosis:
        return Diagnosis(recording.path, recording.channel, unknown(reason), None, recording.asset, recording.time)

    return answer_each(inputs, lambda _, *opened: diagnose_recording(*opened), excuse, keep_going)


def _write(diagnoses: Sequence[Diagnosis], output: PathLike | None, report: PathLike | None) -> None:
    """The report takes its place only once the table has, so that an error leaves neither."""
    with replacing(Path(report)) if report else nullcontext() as page:
        if page:
            page.write(diagnosis_report(diagnoses))
        if output:
            write_table(Path(output), diagnosis_rows(diagnoses))
