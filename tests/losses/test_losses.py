"""Each loss against published values, or against its definition in float64."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from jaxvib.losses import adversarial, joint, kernels, regularisers
from jaxvib.losses import discrepancies as d

N, M = 7, 5
RANDOM = np.random.default_rng(0)
F = RANDOM.normal(size=(N + M, 6)) + np.r_[np.zeros(N), np.ones(M)][:, None]
P = softmax(2 * RANDOM.normal(size=(N + M, 3)), axis=1)


def distances(x):
    return cdist(x, x, "sqeuclidean")


def bandwidth(x):
    return distances(x)[~np.eye(len(x), dtype=bool)].mean()


def contrast(statistic, k):
    return statistic(k[:N, :N]) + statistic(k[N:, N:]) - 2 * statistic(k[:N, N:])


def centred_power(k):
    left, right = (np.eye(n) - 1 / n for n in k.shape)
    return np.mean((left @ k @ right) ** 2)


OCTAVES = sum(np.exp(-distances(F) / (2.0**j * bandwidth(F))) for j in range(-2, 3))


def test_values_from_the_authors_of_mmsd_and_vdr():
    j = np.arange(1, 5)
    x, y = 2 * np.sin(np.arange(1, 9)[:, None] * j), 3 * np.cos(np.arange(1, 7)[:, None] + j**2) + 0.5
    squared = kernels.squared_distances(np.vstack([x, y]))
    normaliser = math.gamma(0.8) / (math.gamma(0.3) * math.sqrt(0.6))
    assert d.mmsd(kernels.gaussian(squared, 18.0), 8) == pytest.approx(0.28780894487036623, rel=1e-5)
    assert d.mmsd(kernels.multi_gaussian(squared, jnp.array([2.0, 18.0])), 8) == pytest.approx(
        1.143148022373416, rel=1e-5
    )
    assert d.vdr(normaliser * kernels.student(squared, 2.0), 8) == pytest.approx(0.045719243133974755, rel=1e-5)


def test_distances_survive_a_large_offset():
    np.testing.assert_allclose(kernels.squared_distances(F + 1000), distances(F), atol=2e-3)


def test_mmd_and_joint_mmd():
    gram = kernels.octave_gaussians(kernels.squared_distances(F))
    assert d.mmd(gram, N) == pytest.approx(contrast(np.mean, OCTAVES), rel=1e-5)
    assert joint.jmmd(F, P, N) == pytest.approx(contrast(np.mean, OCTAVES * np.exp(-distances(P) / 1.68)), rel=1e-5)


def test_jvm_and_its_warm_up():
    features, decisions = distances(F) / bandwidth(F), distances(P) / 1.68
    mmsd = contrast(np.mean, np.exp(-features - decisions) ** 2)
    vdr = joint.VDR_SCALE * contrast(centred_power, ((1 + features) * (1 + decisions)) ** -0.8)
    assert joint.jvm(F, P, N, vdr_share=0.3) == pytest.approx(0.3 * vdr + 0.7 * mmsd, rel=1e-5)
    marginal = contrast(np.mean, np.exp(-2 * features))
    assert joint.jvm(F, P, N, vdr_share=0.3, warming_up=True) == pytest.approx(marginal, rel=1e-5)


def test_scaled_vdr_is_of_the_order_of_mmsd_on_shifted_clusters():
    labels = RANDOM.integers(5, size=64)
    centres = RANDOM.normal(size=(2, 5, 32))
    features = centres[0, labels] + 0.3 * RANDOM.normal(size=(64, 32))
    features[32:] += centres[1, labels[32:]]
    mmsd, vdr = jax.vmap(lambda b: joint.jvm(features, np.eye(5)[labels], 32, vdr_share=b))(jnp.array([0.0, 1.0]))
    assert 1 / 3 < vdr / mmsd < 3


def test_coral():
    expected = np.sum((np.cov(F[:N].T) - np.cov(F[N:].T)) ** 2) / (4 * 6**2)
    assert d.coral(F[:N], F[N:]) == pytest.approx(expected, rel=1e-4)


def test_class_conditional_losses_skip_a_missing_class():
    source, target = np.array([0, 0, 1, 1, 1, 2, 2]), np.array([0, 1, 1, 0, 0])
    shares = np.eye(4)[source], np.eye(4)[target]
    means = sum(np.sum((F[:N][source == c].mean(0) - F[N:][target == c].mean(0)) ** 2) for c in (0, 1))
    assert d.class_mean_distance(F, *shares) == pytest.approx(means, rel=1e-5)

    def class_mmd(c):
        s, t = np.flatnonzero(source == c), N + np.flatnonzero(target == c)
        return OCTAVES[np.ix_(s, s)].mean() + OCTAVES[np.ix_(t, t)].mean() - 2 * OCTAVES[np.ix_(s, t)].mean()

    assert d.local_mmd(OCTAVES, *shares) == pytest.approx((class_mmd(0) + class_mmd(1)) / 2, rel=1e-5)


def test_domain_confusion():
    scores, weights = F[:, 0], P[:, 0]
    source = -np.sum(weights[:N] * np.log(expit(scores[:N]))) / weights[:N].sum()
    target = -np.sum(weights[N:] * np.log(1 - expit(scores[N:]))) / weights[N:].sum()
    assert adversarial.domain_confusion(scores, weights, N) == pytest.approx((source + target) / 2, rel=1e-5)


def test_regularisers():
    before, after = RANDOM.normal(size=(2, 3, 32))
    assert regularisers.time_penalty(before, after) == pytest.approx(np.mean((after - before) ** 2), rel=1e-5)
    spectral = np.mean(np.abs(np.fft.fft(after) - np.fft.fft(before)) ** 2)
    assert regularisers.complex_spectrum_penalty(before, after) == pytest.approx(spectral, rel=1e-5)
    old, new = (np.log(np.sqrt(np.abs(np.fft.rfft(x)) ** 2 / 32 + 1e-3)) for x in (before, after))
    assert regularisers.log_spectrum_penalty(before, after) == pytest.approx(np.mean((new - old) ** 2), rel=1e-4)
    assert regularisers.log_spectrum_penalty(before, -before) == pytest.approx(0, abs=1e-10)


LOSSES = {
    "jvm": lambda f: joint.jvm(f, jax.nn.softmax(f), 6, vdr_share=0.5),
    "warm-up": lambda f: joint.jvm(f, jax.nn.softmax(f), 6, vdr_share=0.5, warming_up=True),
    "jmmd": lambda f: joint.jmmd(f, jax.nn.softmax(f), 6),
    "coral": lambda f: d.coral(f[:6], f[6:]),
    "class means": lambda f: d.class_mean_distance(f, jnp.ones((6, 1)), jnp.ones((6, 1))),
}


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_symmetric_and_zero_with_finite_gradients_on_equal_batches(loss):
    identical, constant, swapped = np.tile(F[:6], (2, 1)), np.full_like(F, 3.0), np.roll(F, 6, axis=0)
    values, gradients = jax.jit(jax.vmap(jax.value_and_grad(loss)))(np.stack([identical, constant, F, swapped]))
    np.testing.assert_allclose(values[:2], 0, atol=1e-5)
    assert values[2] > 1e-3
    assert values[2] == pytest.approx(float(values[3]), rel=1e-4)
    assert np.isfinite(gradients).all()
