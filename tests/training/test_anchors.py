import jax.numpy as jnp
import numpy as np
import pytest

from jaxvib.training.objective import Batch, paired

LABELS = jnp.array([0, 1, 2, 0, 1, 2])


def pairs(anchors):
    rows, labels = paired(jnp.arange(12), Batch(None, None, LABELS, None, jnp.array(anchors)))
    return *np.split(np.asarray(rows), 2), labels


@pytest.mark.parametrize("anchors", [[0] * 6, [2, 2, 1, 0, 0, 0], [-1, 1, 3, 1, -1, 0]])
def test_each_target_row_faces_a_source_row_of_its_class(anchors):
    source, target, labels = pairs(anchors)
    assert LABELS[source].tolist() == labels.tolist() == [anchors[row - 6] for row in target]
    assert set(target - 6) == {row for row, anchor in enumerate(anchors) if anchor in (0, 1, 2)}


def test_with_no_anchor_there_is_nothing_to_align():
    source, target, _ = pairs([-1] * 6)
    np.testing.assert_array_equal(source, target)
