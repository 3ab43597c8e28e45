"""Whatever users pass as recordings: manifests, folders, files, arrays, signals, and lists or dictionaries of them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any, TypeVar

import numpy as np

from jaxvib.data.entry import Entry, Streamer, load_all
from jaxvib.data.manifest import file_entry, read_entries, read_recordings
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.samples import check_samples
from jaxvib.data.units import calibrate
from jaxvib.errors import InputError, Problem, raise_problems
from jaxvib.readers.files import blaming
from jaxvib.readers.rates import RATE_TOLERANCE

# A file is read only when its turn comes. An array is a recording already.
Input = Entry | Recording
Answer = TypeVar("Answer")


def gather_inputs(things: Any, *, manifest: str | os.PathLike | None = None, **columns: Any) -> list[Input]:
    """The inputs in the order given. `columns` are manifest columns for all of them."""
    inputs = [*_walk(things, "array", columns), *(read_entries(manifest, **columns) if manifest else ())]
    if not inputs:
        raise InputError("no recordings were given: name some files, or a manifest")
    return inputs


def load_inputs(things: Any, **columns: Any) -> list[Recording]:
    """The inputs, read whole. One error lists the problems of all files."""
    if isinstance(things, str | os.PathLike):
        return read_recordings(things, **columns)
    inputs = gather_inputs(things, **columns)
    loaded = iter(load_all([item for item in inputs if isinstance(item, Entry)]))
    return [next(loaded) if isinstance(item, Entry) else _checked(item) for item in inputs]


def answer_each(
    inputs: Sequence[Input],
    answer: Callable[[int, Recording, Iterator[np.ndarray]], Answer],
    unreadable: Callable[[int, Recording, str], Answer],
    keep_going: bool,
) -> list[Answer]:
    """For each input, the `answer` to its number, its recording and its samples in blocks.

    A bad one gets the answer `unreadable` if `keep_going`. Otherwise one error lists the problems of all.
    """
    answers, problems = [], []
    stream = Streamer(item for item in inputs if isinstance(item, Entry))
    for number, item in enumerate(inputs):
        try:
            opened = stream(item) if isinstance(item, Entry) else (item, iter([_checked(item).signal.samples]))
            answers.append(answer(number, *opened))
        except InputError as error:
            problems.append(Problem.at(item.place if isinstance(item, Entry) else item.name, error))
            channel = "" if item.channel is None else str(item.channel)
            unread = Recording(
                Signal(np.empty(0), 0),
                path=item.name,
                channel=channel,
                asset=item.asset,
                point=item.point,
                time=item.time,
            )
            answers.append(unreadable(number, unread, str(error)))
    raise_problems([] if keep_going else problems)
    return answers


def array_recording(samples: np.ndarray, name: str, columns: Mapping[str, Any]) -> Recording:
    if (rate := file_entry(name, **columns).sample_rate) is None:
        raise InputError(f"{name}: samples alone do not say their rate; give sample_rate in Hz")
    return _described(Recording(Signal(samples, rate), path=name), columns)


def _described(recording: Recording, columns: Mapping[str, Any]) -> Recording:
    """The recording, with the columns' values in place of its own. Only its rate and its unit must agree with them."""
    signal, entry = recording.signal, file_entry(recording.path, **columns)
    samples = np.asarray(signal.samples)
    is_real = samples.dtype.kind in "iuf"  # Anything else is refused when its turn comes.
    with blaming(recording.path):
        if (entry.tacho, entry.start, entry.stop) != (None, None, None):
            raise InputError("tacho, start and stop are for files; slice the array, and give rpm")
        if entry.sample_rate and abs(entry.sample_rate / signal.sample_rate - 1) > RATE_TOLERANCE:
            raise InputError(f"is at {signal.sample_rate:g} Hz, not {entry.sample_rate:g}; leave sample_rate out")
        level = calibrate(entry.unit, entry.scale, lambda: samples if is_real else np.empty(0), signal.unit)
    signal = replace(
        signal,
        samples=level.factor * samples if is_real and level.factor != 1 else samples,
        rpm=None if entry.rpm_range else entry.rpm or signal.rpm,
        rpm_range=None if entry.rpm else entry.rpm_range or signal.rpm_range,
        machine=entry.machine_from(signal.machine),
        unit=level.unit,
        is_velocity=level.is_velocity or signal.is_velocity,
    )
    stated = {
        name: value for name in ("label", "asset", "point", "time") if (value := getattr(entry, name)) is not None
    }
    return replace(recording, signal=signal, notes=recording.notes + level.notes, **stated)


def _checked(recording: Recording) -> Recording:
    return recording.with_samples(check_samples(recording.signal.samples, recording.path))


def _walk(things: Any, name: str, columns: Mapping[str, Any]) -> Iterator[Input]:
    if isinstance(things, Entry):
        yield things
    elif isinstance(things, Recording | Signal):
        yield _described(things if isinstance(things, Recording) else Recording(things, path=name), columns)
    elif isinstance(things, str | os.PathLike):
        yield from read_entries(things, **columns)
    elif isinstance(things, Mapping):
        for label, group in things.items():
            yield from (replace(item, label=str(label)) for item in _walk(group, f"{name}[{label!r}]", columns))
    elif isinstance(things, list | tuple) and not (things and isinstance(things[0], Number)):
        for number, thing in enumerate(things):
            yield from _walk(thing, f"{name}[{number}]", columns)
    elif np.squeeze(array := np.asarray(things)).ndim == 2:
        signals_in = file_entry(name, **columns).signals_in
        if len(array) > array[0].size and not signals_in:
            raise InputError(f"{name} has shape {array.shape}: rows are recordings, so transpose it or give signals_in")
        yield from _walk(list(np.squeeze(array).T if signals_in == "columns" else array), name, columns)
    else:
        yield array_recording(array, name, columns)
