"""Small inline pictures of envelope spectra and trends. As plain SVG, they are cheap by the hundred."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

import numpy as np
from markupsafe import Markup

from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.combs import Comb
from jaxvib.reports.pages import FAULT_COLOURS

INK, UNNAMED = "#333", "#777777"
LEFT, RIGHT, TOP, BOTTOM = 36, 12, 22, 20
SIDEBANDS = (-2, -1, 1, 2)
SHAFT_MARKS = {"imbalance": (1,), "misalignment": (2,), "looseness": (0.5, 1.5, 2.5, *range(3, 11))}


class Plot:
    """Axes from 0 to `x_max` and from 0 to a round number above `y_max`. Texts are escaped."""

    def __init__(self, width: int, height: int, x_max: float, y_max: float) -> None:
        self.width, self.height, self._x_max = width, height, x_max
        step = _round_step(y_max / 4)
        steps = math.ceil(y_max / step)
        self._y_max, self._parts = step * steps, [Markup()]
        for level in step * np.arange(steps + 1):
            self.path(f"M{LEFT} {self.y(level)}H{width - RIGHT}", "#e4e4e4")
            self.text(LEFT - 5, self.y(level) + 4, f"{level:g}", anchor="end")

    def x(self, value: float) -> int:
        return round(LEFT + (self.width - LEFT - RIGHT) * value / self._x_max)

    def y(self, value: float) -> int:
        return round(self.height - BOTTOM - (self.height - TOP - BOTTOM) * value / self._y_max)

    def path(self, steps: str, colour: str, width: float = 1, dashes: str = "none") -> None:
        element = Markup('<path d="{}" stroke="{}" stroke-width="{}" stroke-dasharray="{}" fill="none"/>')
        self._parts.append(element.format(steps, colour, width, dashes))

    def curve(self, points: Iterable[tuple[float, float]], colour: str, dots: bool = False) -> None:
        places = [f"{self.x(x)} {self.y(y)}" for x, y in points]
        self.path("M" + " ".join(places), colour)
        if dots:
            self.path("".join(f"M{place}h0" for place in places), colour, 5)

    def spectrum(self, orders: np.ndarray, heights: np.ndarray) -> None:
        """One point a pixel, the highest, so that no line is lost; and the axis of orders."""
        starts = np.unique(np.linspace(0, len(orders), self.width, endpoint=False).astype(int))
        self.curve(zip(orders[starts].tolist(), np.maximum.reduceat(heights, starts).tolist(), strict=True), INK)
        for order in np.arange(0, self._x_max, _round_step(self._x_max * 60 / self.width)):
            self.text(self.x(order), self.height - 5, f"{order:g}x", anchor="middle")

    def uprights(self, values: Iterable[float], colour: str, width: float, dashes: str = "none") -> None:
        places = [self.x(value) for value in values if 0 < value < self._x_max]
        self.path("".join(f"M{x} {TOP}V{self.y(0)}" for x in places), colour, width, dashes)

    def text(self, x: float, y: float, words: str, colour: str = INK, anchor: str = "start") -> None:
        element = Markup('<text x="{}" y="{}" fill="{}" text-anchor="{}">{}</text>')
        self._parts.append(element.format(x, y, colour, anchor, words))

    def heading(self, title: str, legend: Mapping[str, str]) -> None:
        """`legend` has a colour for each of its words."""
        self.text(LEFT, 13, title)
        keys = Markup().join(Markup('<tspan dx="10" fill="{1}">{0}</tspan>').format(*key) for key in legend.items())
        self.text(self.width - RIGHT, 13, keys, anchor="end")

    def svg(self, description: str) -> Markup:
        return Markup(
            '<svg viewBox="0 0 {0} {1}" width="{0}" style="max-width: 100%" font-size="11" '
            'stroke-linecap="round" stroke-linejoin="round" role="img" aria-label="{2}">{3}</svg>'
        ).format(self.width, self.height, description, Markup().join(self._parts))


def evidence_svg(assessment: Assessment) -> Markup:
    """The envelope spectrum, with harmonics (solid) and sidebands (dotted) marked. Empty if there is none.

    The marks are those of the faults found, or else where the races' lines would be.
    """
    if assessment.envelope is None:
        return Markup()
    orders, db, (low, high) = assessment.envelope
    chosen, by_fault = assessment.bearing_faults, assessment.by_fault
    combs = [comb for fault in chosen or ("inner", "outer") if fault in by_fault and (comb := by_fault[fault].comb)]
    wanted = [12 * comb.rate if comb.rate < 1 else 4.6 * comb.rate for comb in combs]
    reach = min(float(orders[-1]), max(wanted, default=25))
    shown = orders <= reach
    plot = Plot(760, 170, reach, max(20.0, float(db[shown].max())))
    legend = {}
    for comb in combs:
        colour, rate = FAULT_COLOURS[comb.pattern.fault], comb.rate if chosen else comb.pattern.rate
        harmonics = rate * np.arange(1, reach / rate + 1)
        plot.uprights(harmonics, colour + "70", 3)
        if chosen and _has_sidebands(comb):
            plot.uprights((harmonics[:, None] + comb.pattern.spacing * np.array(SIDEBANDS)).ravel(), colour, 1, "1 4")
        legend[f"{comb.pattern.fault}: {comb.pattern.name} {rate:.3g}x"] = colour
    if rate_found := assessment.impact_order:
        plot.uprights(rate_found * np.arange(1, reach / rate_found + 1), UNNAMED + "70", 3)
        legend[f"impacts {rate_found:.3g}x"] = UNNAMED
    plot.spectrum(orders[shown], db[shown])
    plot.heading(f"Envelope of {low:.0f}-{high:.0f} Hz, dB over the floor; 1x = {assessment.rpm:.0f} rpm", legend)
    return plot.svg("envelope spectrum")


def other_evidence_svg(assessment: Assessment) -> Markup:
    """The velocity spectrum, which shows a shaft's faults, and the waveform, which shows knocks and clipping."""
    return _velocity_svg(assessment) + _waveform_svg(assessment)


def _velocity_svg(assessment: Assessment) -> Markup:
    if not (spectrum := assessment.velocity_spectrum) or not spectrum.shares.any():
        return Markup()
    # Under Hann's window, a line's power is spread over three points at this spacing.
    heights = np.sqrt(3 * spectrum.shares) * (assessment.velocity or 100)
    reach = max(1.2 * float(spectrum.orders[heights > 0.1 * heights.max()][-1]), 11.0)
    shown = spectrum.orders <= reach
    plot, legend = Plot(380, 150, reach, float(heights.max())), {}
    for fault in (fault for fault in assessment.found if fault in SHAFT_MARKS):
        plot.uprights(SHAFT_MARKS[fault], FAULT_COLOURS[fault] + "70", 3)
        legend[fault] = FAULT_COLOURS[fault]
    plot.spectrum(spectrum.orders[shown], heights[shown])
    plot.heading("Velocity, mm/s RMS" if assessment.velocity else "Velocity, % of its RMS", legend)
    return plot.svg("velocity spectrum")


def _waveform_svg(assessment: Assessment) -> Markup:
    if (wave := assessment.waveform) is None or not len(wave) or not np.ptp(wave):
        return Markup()
    plot = Plot(380, 150, len(wave), float(np.ptp(wave)))
    plot.curve(enumerate((wave - wave.min()).tolist()), INK)
    plot.heading("Waveform of the last revolutions, above its lowest value", {})
    return plot.svg("waveform")


def trend_svg(title: str, curves: Mapping[str, Sequence[tuple[datetime, float]]]) -> Markup:
    """Curves against time, coloured by their fault. Empty unless there are two times."""
    times = sorted({time for curve in curves.values() for time, _ in curve})
    if len(times) < 2:
        return Markup()
    span = times[-1] - times[0]
    plot = Plot(500, 170, 1.0, max(value for curve in curves.values() for _, value in curve) or 1.0)
    for name, curve in curves.items():
        plot.curve(
            (((time - times[0]) / span, value) for time, value in curve), FAULT_COLOURS.get(name, INK), dots=True
        )
    form = "%Y-%m-%d" if span.days > 3 else "%Y-%m-%d %H:%M"
    for share, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
        plot.text(plot.x(share), plot.height - 5, f"{times[0] + share * span:{form}}", anchor=anchor)
    plot.heading(title, {name: FAULT_COLOURS[name] for name in curves if name in FAULT_COLOURS})
    return plot.svg(title)


def _has_sidebands(comb: Comb) -> bool:
    """Only a defect that travels through the load zone must have them."""
    return comb.pattern.fault != "outer" and comb.pattern.spacing > 0


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
