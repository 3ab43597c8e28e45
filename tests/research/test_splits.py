from dataclasses import replace

import jax
import numpy as np
import pytest

from jaxvib.data import protocols
from jaxvib.data.recording import Recording, Signal
from jaxvib.errors import InputError
from jaxvib.features.windows import Windowing
from jaxvib.research.splits import split
from jaxvib.research.task import make_task
from jaxvib.training.pool import Pool

WINDOWING = Windowing(100.0, 20)


def numbered(count, length, assets=None):
    """Every sample has a value of its own."""
    return [
        Recording(Signal(np.arange(length) + 1e4 * i, 100.0), "ab"[i % 2], asset=assets and f"unit {i % assets}")
        for i in range(count)
    ]


def cut(recordings, by="auto", fold=3, labelled=True):
    return split(recordings, by=by, folds=4, fold=fold, windowing=WINDOWING, classes=2, labelled=labelled)


def values(recordings):
    return sorted(np.concatenate([r.signal.samples for r in recordings]))


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    ("recordings", "way"),
    [(numbered(2, 203), "time"), (numbered(16, 200, assets=8), "asset"), (numbered(16, 30), "recording")],
)
def test_folds_part_the_samples_and_test_each_once(recordings, way, labelled):
    folds = [cut(recordings, fold=fold, labelled=labelled) for fold in range(4)]
    for fold in folds:
        assert fold.by == way
        assert values(fold.train + fold.test) == values(recordings)
        assert not labelled or {r.label for r in fold.train} == {r.label for r in fold.test} == {"a", "b"}
        assert way != "asset" or not {r.asset for r in fold.train} & {r.asset for r in fold.test}
    assert values([r for fold in folds for r in fold.test]) == values(recordings)


def test_one_asset_a_class_is_split_in_time_unless_assets_are_demanded():
    assert cut(numbered(4, 200, assets=2)).by == "time"
    with pytest.raises(InputError, match="two assets a class"):
        cut(numbered(4, 200, assets=2), by="asset")


def test_a_target_too_small_to_part_is_not_scored():
    whole = cut(numbered(1, 30), labelled=False)
    assert (len(whole.train), whole.test) == (1, [])


def test_a_targets_split_ignores_labels_and_order():
    recordings = numbered(16, 30)
    shuffled = [replace(r, label=str(i)) for i, r in enumerate(reversed(recordings))]
    assert values(cut(recordings, labelled=False).test) == values(cut(shuffled, labelled=False).test)


DERIVATIONS = {
    "copy": list,
    "scaled": lambda source: protocols.scaled_by_class(protocols.standardized(source), "heterogeneous"),
    "noisy": lambda source: protocols.with_noise(source, 10, np.random.default_rng(0)),
}


@pytest.mark.parametrize("derive", DERIVATIONS.values(), ids=DERIVATIONS)
@pytest.mark.parametrize(("length", "assets"), [(30, None), (200, None), (200, 4)])
@pytest.mark.parametrize("withheld", [0, 2])
def test_a_derived_target_holds_out_no_copy_of_the_sources_training_data(derive, length, assets, withheld):
    random = np.random.default_rng(0)
    whole = [
        replace(r.with_samples(random.normal(size=length)), path=str(i))
        for i, r in enumerate(numbered(16, length, assets))
    ]
    windows = {"sample_rate": None, "highest_rate": 100.0, "length": 20, "standardize": True}
    task = make_task(whole[withheld:], derive(whole), windows, {"by": "auto", "folds": 4, "fold": 3})
    source_train, source_test, target_train, target_test = (
        {(r.path, r.start) for r in part} for side in (task.source, task.target) for part in (side.train, side.test)
    )
    assert source_test <= target_test and source_train <= target_train
    assert not target_test & source_train


def test_random_windows_stay_inside_their_signal_whatever_its_length():
    pool = Pool.of([Signal(np.arange(length), 100.0) for length in (25, 2000)], WINDOWING)
    signals, offsets = map(np.asarray, pool.draw(jax.random.bits(jax.random.key(0), (2, 2000))))
    assert 0.45 < signals.mean() < 0.55
    assert set(offsets[signals == 0]) == set(range(6))
    assert 0 <= offsets[signals == 1].min() <= offsets[signals == 1].max() <= 2000 - 20
