"""Predictions from files to files."""

from pathlib import Path
from typing import Any

from jaxvib.data.inputs import gather_inputs
from jaxvib.files import write_text
from jaxvib.inference.model import Model, load
from jaxvib.inference.stream import Prediction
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
) -> list[Prediction]:
    """Write predictions to the CSV file `output`, and return each recording's verdict.

    Memory does not grow with a recording's length. `report` names an HTML file for the timelines.
    The other arguments are those of `Model.predict`.
    """
    inputs = gather_inputs(recordings, manifest=manifest, **columns)
    check_outputs([output, report], inputs, manifest)
    model = model if isinstance(model, Model) else load(model)
    timelines = [Timeline() for _ in inputs]
    with write_predictions(Path(output), per_window=per_window) as write:

        def on_windows(number: int, windows: list[Prediction]) -> None:
            timelines[number].extend(windows if report else ())
            write(windows if per_window else ())

        verdicts = model.judge(inputs, on_windows if per_window or report else None, keep_going=keep_going)
        write(() if per_window else verdicts)
        if report:
            write_text(Path(report), predictions_report(verdicts, timelines, model.results))
    return verdicts
