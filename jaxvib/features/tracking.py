"""How the speed varied, from the signal alone.

A change of speed shifts every line of a short-time spectrum alike, on a logarithmic axis. Each frame's shift is
found against the other frames, by Viterbi's search with a cost for each change.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from jaxvib.data.rotation import Rotation
from jaxvib.features.lines import MAINS_DRIFT, MAINS_HARMONICS, MAINS_HZ
from jaxvib.features.spectra import Carrier, envelope_lines, standardized

CARRIERS = (Carrier(0.3, 0.85), Carrier(0.1, 0.35), Carrier(0.02, 0.12))
ORDERS, POINTS_PER_TURN = 40, 96
FRAME_TURNS, HOP_TURNS = 8, 2
OVERLAPPING = FRAME_TURNS // HOP_TURNS - 1  # frames on each side, which share samples with a frame
STEP = 0.0025  # of the logarithmic axis
AXIS = np.exp(np.arange(np.log(1.5), np.log(ORDERS), STEP))
MOST_SHIFT, MOST_MOVE = 140, 12  # in steps: from the typical speed, and from one frame to the next
MOVE_COST = 0.002  # of correlation, for the square of a move
PASSES = 3
FEWEST_TURNS = 24
# A track counts if it makes the frames so much more alike, as a ratio and beyond what it does to noise.
LEAST_GAIN, CHANCE_GAIN = 1.08, 0.15
STEADY_STEPS, CLEARLY_ALIKE = 2, 0.15


def tracked_rotation(samples: np.ndarray, sample_rate: float, rpm: float) -> Rotation | None:
    """None where the speed is steady, or cannot be followed. The mean speed is taken as the stated one."""
    samples_per_turn = sample_rate * 60 / rpm
    if len(samples) < FEWEST_TURNS * samples_per_turn or samples_per_turn < POINTS_PER_TURN / 2:
        return None
    frames = _log_spectra(samples, sample_rate, samples_per_turn)
    count, middle = len(frames), len(frames) // 2
    steady = np.zeros(count, int)
    to_beat = LEAST_GAIN * max(_likeness(frames, steady), 0) + CHANCE_GAIN / np.sqrt(count)
    near = _track(frames, _others(frames))
    if np.ptp(near) <= STEADY_STEPS and to_beat > CLEARLY_ALIKE:
        return None
    far = _track(frames, frames[None, middle - 1 : middle + 2].sum(axis=1))  # A steep ramp blurs the frames' mean.
    shifts = max(near, far, key=lambda shifts: _likeness(frames, shifts))
    if _likeness(frames, shifts) < to_beat:
        return None
    speeds = np.exp(STEP * _smoothed(shifts.astype(float)))
    centres = (FRAME_TURNS / 2 + HOP_TURNS * np.arange(count)) * samples_per_turn
    positions = np.linspace(0, len(samples), round(len(samples) / samples_per_turn) + 1)
    turns = np.r_[0, np.cumsum(_extended(speeds, centres, (positions[1:] + positions[:-1]) / 2))]
    rotation = Rotation(positions, turns / turns[-1] * len(samples) / samples_per_turn)
    return rotation if np.ptp(shifts) > STEADY_STEPS else None


def _log_spectra(samples: np.ndarray, sample_rate: float, samples_per_turn: float) -> np.ndarray:
    """(frame, view, point): the lines of three envelopes and of the plain signal. Each frame has a norm of 1."""
    length = fft.next_fast_len(len(samples), real=True)
    turns, lines = length / samples_per_turn, fft.rfft(standardized(samples).astype(np.float32), length)
    for hertz in np.outer(MAINS_HZ, np.arange(1, MAINS_HARMONICS + 1)).ravel():  # Hum would hold the track still.
        centre = hertz * length / sample_rate
        lines[max(round(centre * (1 - MAINS_DRIFT)) - 2, 0) : round(centre * (1 + MAINS_DRIFT)) + 3] = 0
    envelopes = envelope_lines(lines, turns, ORDERS, CARRIERS)
    points = round(POINTS_PER_TURN * turns)
    waves = np.vstack([fft.irfft(envelopes, points), fft.irfft(lines[: envelopes.shape[1]], points)])
    size = FRAME_TURNS * POINTS_PER_TURN
    pieces = sliding_window_view(waves[:, : round(points * len(samples) / length)], size, axis=1)
    pieces = pieces[:, :: HOP_TURNS * POINTS_PER_TURN].swapaxes(0, 1)
    spectra = fft.rfft(pieces * np.hanning(size).astype(np.float32), 4 * size)[..., : 4 * FRAME_TURNS * ORDERS + 1]
    power = np.abs(spectra) ** 2 + np.float32(1e-20)
    floor = np.exp(ndimage.uniform_filter1d(np.log(power).mean(axis=0), 16 * FRAME_TURNS))
    contrast = np.log1p(power / floor / 6)[..., np.round(AXIS * 4 * FRAME_TURNS).astype(int)]
    contrast = (contrast - ndimage.uniform_filter1d(contrast, 81)) * np.sqrt(np.minimum(AXIS, 12)).astype(np.float32)
    return contrast / (np.linalg.norm(contrast, axis=(1, 2), keepdims=True) + np.float32(1e-20))


def _track(frames: np.ndarray, templates: np.ndarray) -> np.ndarray:
    length = fft.next_fast_len(len(AXIS) + MOST_SHIFT, real=True)
    lines = fft.rfft(frames, length)
    for _ in range(PASSES):
        templates = templates / (np.linalg.norm(templates, axis=(1, 2), keepdims=True) + np.float32(1e-20))
        correlations = fft.irfft((lines * fft.rfft(templates, length).conj()).sum(axis=1), length)
        shifts = _viterbi(correlations[:, np.arange(-MOST_SHIFT, MOST_SHIFT + 1)]) - MOST_SHIFT
        shifts -= round(np.median(shifts))
        if np.ptp(shifts) <= STEADY_STEPS:
            break
        templates = _others(_aligned(frames, shifts))
    return shifts


def _viterbi(scores: np.ndarray) -> np.ndarray:
    """For each row a column, so that their scores less the cost of the moves between them is greatest."""
    moves, columns = np.arange(-MOST_MOVE, MOST_MOVE + 1), np.arange(scores.shape[1])
    padded = np.full(len(columns) + 2 * MOST_MOVE, -np.inf)
    reach, costs, origins = sliding_window_view(padded, len(moves)), MOVE_COST * moves**2, []
    totals = scores[0]
    for row in scores[1:]:
        padded[MOST_MOVE:-MOST_MOVE] = totals
        options = reach - costs
        best = options.argmax(axis=1)
        totals = row + options[columns, best]
        origins.append(columns + moves[best])
    path = [totals.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def _aligned(frames: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    padded = np.pad(frames, ((0, 0), (0, 0), (2 * MOST_SHIFT, 2 * MOST_SHIFT)))
    return sliding_window_view(padded, len(AXIS), axis=2)[np.arange(len(frames)), :, 2 * MOST_SHIFT + shifts]


def _others(frames: np.ndarray) -> np.ndarray:
    """For each frame, the sum of those that share no sample with it: its own noise must not attract it."""
    near = np.abs(np.subtract.outer(*[np.arange(len(frames))] * 2)) <= OVERLAPPING
    return np.tensordot((~near).astype(np.float32), frames, 1)


def _likeness(frames: np.ndarray, shifts: np.ndarray) -> float:
    """The mean correlation of the aligned frames."""
    aligned = _aligned(frames, shifts)
    return float(np.vdot(aligned, _others(aligned))) / len(frames) / (len(frames) - 2 * OVERLAPPING)


def _smoothed(values: np.ndarray) -> np.ndarray:
    """So that a slope goes on to the ends."""
    return np.convolve(np.pad(values, 2, "reflect", reflect_type="odd"), [1, 2, 3, 2, 1], "valid") / 9


def _extended(values: np.ndarray, places: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Interpolated, and carried past the ends at the slope there."""
    span = places[3] - places[0]
    places = np.r_[places[0] - span, places, places[-1] + span]
    return np.interp(wanted, places, np.r_[2 * values[0] - values[3], values, 2 * values[-1] - values[-4]])
