import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxvib.models.operations import convolve
from jaxvib.models.spectral_cnn import SpectralCnn
from jaxvib.models.spectral_transform import QUARTERS, TAPER, SpectralTransform, band_masks, regimes

KEY = jax.random.key(0)
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.standard_t(4, size=(4, 256)).astype(np.float32)
TONES = np.sin(2 * np.pi * np.array([16, 48, 80, 112])[:, None] * np.arange(256) / 256 + 0.3).astype(np.float32)


def test_a_tone_is_changed_only_by_the_gain_of_its_own_band():
    scale = np.array([0.5, 1.0, 2.0, 3.0])
    params = {"severity_weights": np.zeros(3), "scale": scale, "offset": np.zeros(4)}
    gain = scale * (1 + 0.15 * np.array([0.169, 1, 1, 0.169]))
    np.testing.assert_allclose(SpectralTransform().apply({"params": params}, TONES), gain[:, None] * TONES, atol=1e-3)
    assert TAPER.max() == 1


def test_the_offset_adds_to_the_magnitude_and_keeps_the_phase():
    params = {"severity_weights": np.zeros(3), "scale": np.zeros(4), "offset": np.full(4, 0.5)}
    after = np.fft.rfft(SpectralTransform().apply({"params": params}, NOISE), norm="ortho")
    np.testing.assert_allclose(after, 0.5 * np.exp(1j * np.angle(np.fft.rfft(NOISE))), atol=1e-4)


def test_the_literal_transform_scales_slices_of_time():
    transformed, _ = SpectralTransform(literal=True).init_with_output(KEY, NOISE)
    np.testing.assert_allclose(
        transformed, NOISE * np.repeat(1 + 0.3 * np.array([0.135, 0.779, 0.779, 0.135]), 64), rtol=1e-5
    )


@pytest.mark.parametrize(("literal", "learns"), [(False, True), (True, False)])
def test_alphas_weights_get_a_gradient_at_the_start_unless_clipped_as_printed(literal, learns):
    transform = SpectralTransform(literal=literal)
    gradient = jax.jit(jax.grad(lambda v: jnp.mean(transform.apply(v, NOISE) ** 2)))(transform.init(KEY, NOISE))
    assert (np.abs(gradient["params"]["severity_weights"]) > 1e-5).tolist() == [learns] * 3


def test_regimes_share_a_signal_out_by_frequency():
    parts = regimes(TONES, QUARTERS)
    np.testing.assert_allclose(
        parts, np.array([[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]])[..., None] * TONES, atol=1e-5
    )
    masks = band_masks(1025, (0.01, 0.02, 0.03))
    np.testing.assert_allclose(masks.sum(axis=0), 1, atol=1e-6)
    assert masks.min() >= 0


@pytest.mark.parametrize("stride", [1, 2])
def test_a_convolution_matches_numpy(stride):
    x, kernel = RANDOM.normal(size=(1, 11, 2)), RANDOM.normal(size=(5, 2))
    expected = sum(np.correlate(x[0, :, channel], kernel[:, channel], "same") for channel in range(2))
    np.testing.assert_allclose(convolve(x, kernel[..., None], stride)[0, :, 0], expected[::stride], atol=1e-5)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_the_encoder_equals_plain_convolutions_on_any_backend(backend, monkeypatch):
    encoder = SpectralCnn(widths=(3, 2), taps=(7, 4), pooled=8, spectral_norm=False)
    shapes = jax.eval_shape(encoder.init, KEY, NOISE)["params"]
    params = jax.tree.map(lambda leaf: RANDOM.normal(size=leaf.shape).astype(np.float32), shapes)

    def plain(params, windows):
        x = windows[..., None]
        for layer, count in zip(params.values(), encoder.taps, strict=True):
            kernel, padding = layer["kernel"].reshape(count, x.shape[-1], -1), [(count // 2, (count - 1) // 2)]
            x = jax.lax.conv_general_dilated(x, kernel, (1,), padding, dimension_numbers=("NWC", "WIO", "NWC"))
            x = jax.nn.relu(x + layer["bias"])
        return x.reshape(len(x), 8, -1, x.shape[-1]).mean(axis=2).reshape(len(x), -1)

    def score(f):
        return jax.jit(jax.value_and_grad(lambda *x: jnp.sin(f(*x)).sum(), (0, 1)))(params, NOISE)

    monkeypatch.setattr(jax, "default_backend", lambda: backend)
    ours = score(lambda params, windows: encoder.apply({"params": params}, windows))
    chex.assert_trees_all_close(ours, score(plain), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("worst_case", [False, True])
def test_the_stated_lipschitz_bound_holds_and_is_nearly_reached(worst_case):
    encoder = SpectralCnn(widths=(4, 6), taps=(7, 5), pooled=16, spectral_norm=True)
    variables = jax.jit(encoder.init)(KEY, NOISE)
    params = jax.tree.map(
        lambda leaf: 9 * (np.ones(leaf.shape) if worst_case else RANDOM.normal(size=leaf.shape)),
        variables["params"],
    )
    settle = jax.jit(
        lambda stats: encoder.apply({"params": params, **stats}, NOISE, train=True, mutable="batch_stats")[1]
    )
    stats = {"batch_stats": variables["batch_stats"]}
    for _ in range(200):
        stats = settle(stats)
    slopes = jax.jit(jax.vmap(jax.jacfwd(lambda x: encoder.apply({"params": params, **stats}, x[None])[0])))(NOISE)
    steepest = np.linalg.norm(slopes, 2, axis=(1, 2)).max()
    assert steepest <= encoder.lipschitz_bound(256) * 1.001
    if worst_case:  # Steeper than the 1 that the paper claims.
        assert steepest > 0.95 * encoder.lipschitz_bound(256) > 1
