"""A picture of recordings: waveform, spectrum, and envelope spectrum with fault lines."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jaxvib.data.recording import Recording, Signal
from jaxvib.dsp.spectra import amplitude_spectrum, envelope_spectrum, most_impulsive_band
from jaxvib.errors import InputError
from jaxvib.files import drafting
from jaxvib.readers.limits import OVERLOAD

_INK = "#333333"
_HARMONICS = 3
# Okabe and Ito's colours, which the colour-blind can tell apart. The dashes differ too.
_STYLES = {
    "shaft": ("#999999", "-"),
    "cage": ("#CC79A7", (0, (1, 3))),
    "outer race": ("#0072B2", "--"),
    "ball (2 x spin)": ("#009E73", ":"),
    "inner race": ("#D55E00", "-."),
}


def plot_signals(recordings: Sequence[Recording], path: Path) -> None:
    """One row of three plots for each recording, in the format of `path`'s suffix."""
    with matplotlib.rc_context({"text.parse_math": False, "axes.formatter.useoffset": False}):
        figure = Figure(figsize=(15, 0.8 + 2.9 * len(recordings)), layout="constrained")
        figure.suptitle(recordings[0].path)
        grid = figure.subplots(len(recordings), 3, squeeze=False, width_ratios=[1, 1, 1.4])
        for recording, axes in zip(recordings, grid, strict=True):
            _draw_row(recording, *axes)
        handles, labels = grid[0, 2].get_legend_handles_labels()
        if handles:
            figure.legend(handles, labels, loc="outside lower right", ncols=len(labels), frameon=False)
        kind = path.suffix.lower().removeprefix(".") or "png"
        if kind not in figure.canvas.get_supported_filetypes():
            raise InputError(f"{path}: a picture cannot have this suffix; name a .png, .svg or .pdf")
        metadata = {"Title": "jaxvib inspect"} if kind in ("png", "svg", "pdf") else None  # It marks the file as ours.
        with drafting(path) as draft:
            figure.savefig(draft, format=kind, dpi=110, metadata=metadata)


def _draw_row(recording: Recording, waveform: Axes, spectrum: Axes, envelope: Axes) -> None:
    signal, rate = recording.signal, recording.signal.sample_rate
    amplitude = f"amplitude ({recording.unit})" if recording.unit else "amplitude"
    waveform.plot(recording.start + np.arange(len(signal.samples)) / rate, signal.samples, color=_INK, lw=0.4)
    waveform.set(title=f"Channel {recording.channel}: waveform", xlabel="time (s)", ylabel=amplitude)
    waveform.margins(x=0)
    spectrum.set(title="Spectrum", xlabel="frequency (Hz)", ylabel=f"{amplitude}, dB", xlim=(0, rate / 2))
    envelope.set(title="Envelope spectrum", xlabel="frequency (Hz)", ylabel=amplitude)
    finite = np.abs(signal.samples) < OVERLOAD
    if finite.sum() < 64 or not np.ptp(signal.samples[finite]):
        return
    samples = np.where(finite, signal.samples - signal.samples[finite].mean(), 0)

    frequencies, amplitudes = amplitude_spectrum(samples, sample_rate=rate, resolution=rate / 4096)
    spectrum.plot(frequencies, 20 * np.log10(np.maximum(amplitudes, 1e-7 * amplitudes.max())), color=_INK, lw=0.6)
    band = most_impulsive_band(samples, sample_rate=rate)
    spectrum.axvspan(*band, color="#F0E442", alpha=0.25, lw=0)

    lines = _fault_lines(signal)
    top = min(max(10 * lines["shaft"], (_HARMONICS + 0.3) * max(lines.values())) if lines else 500, rate / 8)
    frequencies, amplitudes = envelope_spectrum(samples, sample_rate=rate, band=band, resolution=top / 1000)
    shown = frequencies <= top
    envelope.plot(frequencies[shown], amplitudes[shown], color=_INK, lw=0.9, zorder=3)
    envelope.set(title=f"Envelope spectrum of {band[0]:.0f} to {band[1]:.0f} Hz", xlim=(0, top), ylim=(0, None))
    for name, frequency in lines.items():
        colour, dashes = _STYLES[name]
        for harmonic in range(1, _HARMONICS + 1):
            label = f"{name}, {frequency:.1f} Hz" if harmonic == 1 else None
            envelope.axvline(harmonic * frequency, color=colour, ls=dashes, lw=1.2, label=label)


def _fault_lines(signal: Signal) -> dict[str, float]:
    if not signal.rpm:
        return {}
    bearing = signal.bearing
    orders = [1.0, bearing.ftf, bearing.bpfo, 2 * bearing.bsf, bearing.bpfi] if bearing else [1.0]
    return {name: order * signal.rpm / 60 for name, order in zip(_STYLES, orders, strict=False)}
