"""Predictions from files to files."""

from pathlib import Path
from typing import Any

from jaxvib.data.inputs import gather_inputs
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.files import write_text
from jaxvib.methods.model import Model, assess_each, load
from jaxvib.reports.predictions import Timeline, predictions_report, write_predictions
from jaxvib.workflows.outputs import PathLike, check_outputs


def predict(
    model: Model | PathLike,
    recordings: Any = (),
    *,
    output: PathLike,
    manifest: PathLike | None = None,
    report: PathLike | None = None,
    per_window: bool = False,
    keep_going: bool = False,
    **columns: Any,
) -> list[Assessment]:
    """Writes a model's predictions to a CSV file, in memory that does not grow with a recording's length.

    Args:
        model: A model, or its folder.
        recordings: Files, folders, arrays, signals or recordings, as for `Model.predict`.
        output: The CSV file to write.
        manifest: A table that lists further recordings.
        report: An HTML file to write, with a timeline for each recording.
        per_window: Write a row for each window.
        keep_going: Answer `unknown`, with the reason, for a bad file.
        **columns: Manifest columns, such as `sample_rate=12000` (Hz) or `rpm=1797`.

    Returns:
        The assessment of each whole recording, in input order.

    >>> import jaxvib
    >>> source, target = jaxvib.Rig().domains(["healthy", "inner"])
    >>> [answer.label for answer in predict(jaxvib.adapt(source, target), target, output="predictions.csv")]
    ['healthy', 'inner']
    """
    inputs = gather_inputs(recordings, manifest=manifest, **columns)
    check_outputs([output, report], inputs, manifest)
    model = model if isinstance(model, Model) else load(model)
    timelines = [Timeline() for _ in inputs]
    with write_predictions(Path(output), per_window=per_window) as write:

        def on_windows(number: int, windows: list[Assessment]) -> None:
            timelines[number].extend(windows if report else ())
            write(windows if per_window else ())

        wanted = on_windows if per_window or report else None
        verdicts = assess_each(model.predictor, inputs, wanted, keep_going=keep_going, caveats=model.caveats)
        write(() if per_window else verdicts)
        if report:
            write_text(Path(report), predictions_report(verdicts, timelines, model.results))
    return verdicts
