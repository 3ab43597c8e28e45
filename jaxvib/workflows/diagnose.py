"""Diagnosis by physics alone."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.data.inputs import Input, answer_each, gather_inputs
from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.baseline import against_baseline
from jaxvib.diagnosis.finding import Examiner
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.errors import InputError
from jaxvib.features.speed import at_steady_speed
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
    thresholds: Thresholds | None = None,
    **columns: Any,
) -> list[Assessment]:
    """Judges machines with no labelled data, in memory that does not grow with a recording's length.

    Args:
        recordings: A file, a folder, an array, a `Signal` or a `Recording`, or a list of them. The rows of a 2-D
            array are recordings.
        manifest: A table that lists further recordings.
        baseline: Each asset's known-good records, in the same forms or as a manifest.
        output: A CSV file to write.
        report: An HTML file to write.
        keep_going: Answer `unknown`, with the reason, for a bad file.
        thresholds: The numbers that decide a verdict, in place of the defaults.
        **columns: Manifest columns, such as `sample_rate=12000` (Hz), `rpm=1797` or `bearing="6205"`. They take
            the place of what a `Signal` or a `Recording` says.

    Returns:
        An assessment of each recording, in input order.

    >>> from jaxvib import Rig
    >>> samples = Rig().record("inner", seconds=2).signal.samples
    >>> diagnose(samples, sample_rate=12000, rpm=1800, bearing="6205")[0].label
    'inner'
    """
    thresholds = thresholds or Thresholds()
    inputs = gather_inputs(recordings, manifest=manifest, **columns)
    listed = [] if baseline is None else gather_inputs(baseline, **columns)
    manifests = [name for name in (recordings, manifest, baseline) if isinstance(name, PathLike)]
    check_outputs([output, report], inputs + listed, *manifests)
    known_good = _diagnose_all(_known_good(listed, inputs), keep_going, thresholds) if listed else None
    diagnoses = _diagnose_all(inputs, keep_going, thresholds)
    if known_good is not None:
        diagnoses = [against_baseline(diagnosis, known_good, thresholds) for diagnosis in diagnoses]
    _write(diagnoses, output, report)
    return diagnoses


def _known_good(listed: Sequence[Input], inputs: Sequence[Input]) -> list[Input]:
    """Of the baseline's records, those of the assets in hand that are not labelled with a fault."""
    assets = {item.asset for item in inputs}
    good = [item for item in listed if item.asset in assets and not faults(item.label or "healthy")]
    if not good:
        raise InputError(
            f"the baseline ({listed[0].name}, ...) has no healthy or unlabelled record of these assets: "
            "spell asset alike in both, or leave it out of both"
        )
    return good


def _diagnose_all(inputs: Sequence[Input], keep_going: bool, thresholds: Thresholds) -> list[Assessment]:
    def assessment(_: int, recording: Recording, blocks: Iterator[np.ndarray]) -> Assessment:
        examiner = Examiner(recording.signal, thresholds)
        for block in at_steady_speed(blocks, recording.signal.rotation):
            examiner.push(block)
        found = examiner.finding()
        return found.repaired(recording.notes).about(recording, stop=found.stop)

    def unreadable(_: int, recording: Recording, reason: str) -> Assessment:
        return Assessment.unknown(reason).about(recording)

    return answer_each(inputs, assessment, unreadable, keep_going)


def _write(diagnoses: Sequence[Assessment], output: PathLike | None, report: PathLike | None) -> None:
    """The report takes its place only once the table has, so that an error leaves neither."""
    with replacing(Path(report)) if report else nullcontext() as page:
        if page:
            page.write(diagnosis_report(diagnoses))
        if output:
            write_table(Path(output), diagnosis_rows(diagnoses))
