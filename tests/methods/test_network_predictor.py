import jax
import numpy as np
import pytest
from scipy.special import expit
from tiny import tiny_config

from jaxvib.data.labels import Classes
from jaxvib.features.windows import Windowing
from jaxvib.methods.gradient.predictor import NetworkPredictor
from jaxvib.methods.model import Model
from jaxvib.models.network import build_network


@pytest.mark.parametrize(("parts", "label"), [((3.0, 2.0), "gear+inner"), ((-3.0, 2.0), "inner")])
def test_the_multi_label_head_names_a_combination_that_training_never_showed(parts, label):
    classes = Classes(("healthy", "gear", "inner"))
    settings = {**tiny_config("source_only", network__compounds=True).network.to_dict(), "band_edges": ()}
    shapes = jax.eval_shape(build_network(settings, classes).init, jax.random.key(0), np.zeros((1, 64)))
    variables = jax.tree.map(lambda leaf: np.zeros(leaf.shape, np.float32), shapes)
    variables["params"]["head"]["bias"][2] = 30
    variables["params"]["part_head"]["bias"][:] = parts
    model = Model(NetworkPredictor(classes, Windowing(1000.0, 64), settings, variables))
    (verdict,) = model.predict(np.random.default_rng(0).normal(size=200), sample_rate=1000)
    both = expit(parts).prod()
    assert (verdict.label, verdict.confidence) == (label, pytest.approx(max(both, 1 - both), rel=1e-5))
