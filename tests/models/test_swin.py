import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import zscore

from jaxvib.data.labels import Classes
from jaxvib.models.cost import multiply_adds, parameters
from jaxvib.models.network import build_network
from jaxvib.models.swin1d import PatchEmbedding, Swin1D, WindowAttention
from jaxvib.presets import get_config


def dense_attention(params, x, heads, window, shift):
    """Attention over the whole sequence, masked to windows that begin at `shift`, with no padding or rolling."""
    length, width = x.shape
    x = zscore(x, axis=1) * params["qkv_norm"]["scale"] + params["qkv_norm"]["bias"]
    q, k, v = (x @ params["qkv"]["kernel"] + params["qkv"]["bias"]).reshape(length, 3, heads, -1).transpose(1, 2, 0, 3)
    scores = np.full((heads, length, length), -np.inf)
    for i in range(length):
        for j in range(length):
            if (i - shift) // window == (j - shift) // window:
                dots = (q[:, i] * k[:, j]).sum(axis=1) / np.sqrt(width / heads)
                scores[:, i, j] = dots + params["position_bias"][:, i - j + window - 1]
    mixed = (softmax(scores, axis=2) @ v).transpose(1, 0, 2).reshape(length, width)
    return mixed @ params["projection"]["kernel"] + params["projection"]["bias"]


@pytest.mark.parametrize(("length", "window"), [(12, 4), (13, 4), (14, 4), (15, 4), (11, 5), (3, 6), (4, 1)])
@pytest.mark.parametrize("shifted", [False, True])
def test_windowed_attention_equals_dense_masked_attention(length, window, shifted):
    random = np.random.default_rng(length)
    x = random.normal(size=(2, length, 6))
    attention = WindowAttention(2, window, shifted * (window // 2))
    shapes = jax.eval_shape(attention.init, jax.random.key(0), x)["params"]
    params = jax.tree.map(lambda leaf: 0.5 * random.normal(size=leaf.shape), shapes)
    expected = [dense_attention(params, row, 2, window, attention.shift) for row in x]
    np.testing.assert_allclose(jax.jit(attention.apply)({"params": params}, x), expected, atol=1e-4)


def test_amplitude_reaches_the_first_block_at_patch_one():
    tokens, _ = PatchEmbedding(1, 16).init_with_output(jax.random.key(0), jnp.array([[0.5, 2.0]]))
    small, large = jax.nn.standardize(tokens[0])
    assert jnp.abs(small - large).max() > 0.3


@pytest.mark.parametrize(("patch", "depths", "length"), [(1, (1, 1, 1), 37), (7, (2, 3), 100), (16, (1, 1, 1, 1), 20)])
def test_any_patch_depths_and_length(patch, depths, length):
    model = Swin1D(patch=patch, width=4, depths=depths, heads=2, window=3, mlp_ratio=1)
    features, _ = jax.eval_shape(model.init_with_output, jax.random.key(0), jnp.ones((2, length)))
    assert features.shape == (2, 4 * 2 ** (len(depths) - 1))


def test_the_paper_preset_has_the_papers_size():
    config = get_config("uctl", "cwru,paper")
    network = build_network({**config.network.to_dict(), "band_edges": ()}, Classes(tuple("abcde")))
    assert parameters(network, config.windows.length) == pytest.approx(10.20e6, rel=0.005)
    assert multiply_adds(network, config.windows.length).total() == pytest.approx(11.26e9, rel=0.005)
