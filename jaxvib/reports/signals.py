"""A picture of recordings: waveform, spectrum, and envelope spectrum with fault lines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jaxvib.data.recording import USUAL_RPM, Recording
from jaxvib.diagnosis.assessment import Envelope
from jaxvib.errors import InputError
from jaxvib.features.spectra import log_spectrum
from jaxvib.files import drafting
from jaxvib.reports.diagnosis_plots import INK
from jaxvib.reports.pages import FAULT_COLOURS

_TITLE = "jaxvib inspect"
_HARMONICS = 3
_SPECTRUM_FRAME = 4096
_DASHES: dict[str, Any] = {"inner": "-.", "outer": "--", "ball": ":", "cage": (0, (1, 3))}


class Shown(NamedTuple):
    """A channel's first samples, all finite, and the `envelope` of its whole span, in orders of `rpm`."""

    recording: Recording
    envelope: Envelope | None
    rpm: float | None


def plot_signals(channels: Sequence[Shown], path: Path) -> None:
    """One row of three plots for each channel, in the format of `path`'s suffix."""
    with matplotlib.rc_context({"text.parse_math": False, "axes.formatter.useoffset": False}):
        figure = Figure(figsize=(15, 0.8 + 2.9 * len(channels)), layout="constrained")
        figure.suptitle(channels[0].recording.path)
        grid = figure.subplots(len(channels), 3, squeeze=False, width_ratios=[1, 1, 1.4])
        for channel, axes in zip(channels, grid, strict=True):
            _draw_row(channel, *axes)
        handles, labels = grid[0, 2].get_legend_handles_labels()
        if handles:
            figure.legend(handles, labels, loc="outside lower right", ncols=len(labels), frameon=False)
        kind = path.suffix.lower().removeprefix(".") or "png"
        if kind not in figure.canvas.get_supported_filetypes():
            raise InputError(f"{path}: a picture cannot have this suffix; name a .png, .svg or .pdf")
        # The title marks the file as ours.
        marks: dict[str, Any] = {each: {"metadata": {"Title": _TITLE}} for each in ("png", "svg", "pdf")}
        marks |= {each: {"pil_kwargs": {"comment": _TITLE}} for each in ("jpg", "jpeg")}
        with drafting(path) as draft:
            figure.savefig(draft, format=kind, dpi=110, **marks.get(kind, {}))


def _draw_row(shown: Shown, waveform: Axes, spectrum: Axes, envelope: Axes) -> None:
    recording, signal, rate = shown.recording, shown.recording.signal, shown.recording.signal.sample_rate
    amplitude = f"amplitude ({signal.unit})" if signal.unit else "amplitude"
    waveform.plot(recording.start + np.arange(len(signal.samples)) / rate, signal.samples, color=INK, lw=0.4)
    waveform.set(title=f"Channel {recording.channel}: waveform", xlabel="time (s)", ylabel=amplitude)
    waveform.margins(x=0)
    spectrum.set(title="Spectrum", xlabel="frequency (Hz)", ylabel="dB under the highest", xlim=(0, rate / 2))
    envelope.set(title="Envelope spectrum", xlabel="frequency (Hz)", ylabel="dB over the noise floor")
    if shown.envelope is None or not np.ptp(signal.samples):
        return

    logs = log_spectrum((signal.samples - signal.samples.mean())[None] / np.ptp(signal.samples), _SPECTRUM_FRAME)[0]
    spectrum.plot(np.fft.rfftfreq(_SPECTRUM_FRAME, 1 / rate), 10 * (logs - logs.max()) / np.log(10), color=INK, lw=0.6)
    orders, db, (low, high) = shown.envelope
    spectrum.axvspan(low, high, color="#F0E442", alpha=0.25, lw=0)

    shaft_hz = (shown.rpm or USUAL_RPM) / 60
    top = max(10, (_HARMONICS + 0.3) * signal.machine.highest_bearing_order) if shown.rpm else orders[-1]
    envelope.plot(shaft_hz * orders[orders <= top], db[orders <= top], color=INK, lw=0.9, zorder=3)
    envelope.set(title=f"Envelope spectrum of {low:.0f} to {high:.0f} Hz", xlim=(0, top * shaft_hz), ylim=(0, None))
    marks = [("shaft", 1.0, "#999999", "-")]
    for each in (each for bearing in signal.machine.bearings for each in bearing.rates):
        marks.append((f"{each.fault}: {each.name}", each.order, FAULT_COLOURS[each.fault], _DASHES[each.fault]))
    for name, order, colour, dashes in marks if shown.rpm else ():
        for harmonic in range(1, _HARMONICS + 1):
            label = f"{name}, {order * shaft_hz:.1f} Hz" if harmonic == 1 else None
            envelope.axvline(harmonic * order * shaft_hz, color=colour, ls=dashes, lw=1.2, label=label)
