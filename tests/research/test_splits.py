from dataclasses import replace

import jax
import numpy as np
import pytest

from jaxvib.data.recording import Recording, Signal
from jaxvib.errors import InputError
from jaxvib.features.windows import Windowing
from jaxvib.research.splits import split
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


def test_random_windows_stay_inside_their_signal_whatever_its_length():
    pool = Pool.of([Signal(np.arange(length), 100.0) for length in (25, 2000)], WINDOWING)
    signals, starts = map(np.asarray, pool.draw(jax.random.bits(jax.random.key(0), (2, 2000))))
    assert 0.45 < signals.mean() < 0.55
    assert set(starts[signals == 0]) == set(range(6))
    assert 25 <= starts[signals == 1].min() <= starts[signals == 1].max() <= 2025 - 20
