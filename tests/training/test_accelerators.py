"""What an accelerator would be given to run. None is needed."""

import re

import chex
import jax
import numpy as np
import pytest
from tiny import prepared, tiny_config, trained

from jaxvib.cli import program
from jaxvib.data.datasets import load_domains
from jaxvib.features.windows import Windowing
from jaxvib.methods.gradient import predictor
from jaxvib.methods.gradient.objectives.registry import OBJECTIVES
from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.presets import get_config
from jaxvib.research.task import make_task
from jaxvib.training import group, loop
from jaxvib.training.devices import DealtRuns


@pytest.fixture
def accelerator(monkeypatch):
    """Pretends that the device is one, with some bytes of memory."""

    def pretend(memory=2**40):
        device = type("Device", (), {"memory_stats": lambda: {"bytes_limit": memory}})
        monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
        monkeypatch.setattr(jax, "local_devices", lambda: [device])

    return pretend


@pytest.mark.parametrize("method", OBJECTIVES)
def test_training_and_scoring_lower_for_cuda_and_tpu_with_every_product_in_float32(method, accelerator):
    accelerator()
    trainer, numbers, data = prepared(tiny_config(method, network__compounds=True))

    def train_and_score(_):
        state = trainer.init(numbers)._replace(step=1)
        state = trainer.step(state, numbers, data)
        windows = np.ones((2, trainer.width), np.float32)
        return predictor._forward(trainer.network, trainer.standardize, state.network_variables(), windows)

    with jax.default_matmul_precision("default"):
        traced = jax.jit(jax.vmap(train_and_score, axis_name=DEVICE_AXIS)).trace(np.zeros(1))
    for platform in ("cuda", "tpu"):
        text = traced.lower(lowering_platforms=(platform,)).as_text()
        products = re.findall(r"stablehlo\.(?:dot_general|convolution).*", text)
        assert products
        assert [product for product in products if "HIGHEST" not in product] == []


@pytest.mark.parametrize(("gigabytes", "recomputes"), [(12, True), (60, False)])
def test_the_paper_preset_recomputes_its_blocks_on_a_small_device(gigabytes, recomputes, accelerator):
    accelerator(gigabytes * 1e9)
    config = get_config("uctl", "paper")
    task = make_task(*load_domains(config.data.to_dict()), config.windows, config.split)
    trainer, numbers, data = prepared(config, task)
    fitted = group.within_memory(trainer, numbers, data)
    assert fitted.network.backbone.recompute == recomputes
    assert group.bytes_per_run(fitted, numbers, data) < group.MEMORY_SHARE * gigabytes * 1e9


def test_recomputing_changes_no_loss(monkeypatch):
    config = tiny_config("source_only", network__backbone="swin")
    kept = trained(config)
    monkeypatch.setattr(group, "on_cpu", lambda: False)
    monkeypatch.setattr(group, "MEMORY_SHARE", 0)
    assert loop.within_memory(*prepared(config)).network.backbone.recompute
    chex.assert_trees_all_close(trained(config).history[-1]["loss"], kept.history[-1]["loss"], rtol=1e-4)


def test_a_sweeps_groups_fit_the_memory(accelerator, monkeypatch):
    config = tiny_config("source_only")
    trainer, numbers, data = prepared(config)
    accelerator()
    needed = group.bytes_per_run(trainer, numbers, data)
    assert needed > 4 * config.train.batch_size * config.windows.length  # At least the batch itself.
    accelerator(3.5 * needed / group.MEMORY_SHARE)
    monkeypatch.setattr(jax, "device_count", lambda: 4)
    layouts = [group.choose_layout(trainer, [numbers] * count, data) for count in (2, 12, 13)]
    assert layouts == [DealtRuns(2, 1), DealtRuns(4, 3), DealtRuns(4, 2)]


def test_a_large_network_scores_whole_batches_and_then_single_windows(accelerator, monkeypatch):
    accelerator()
    calls = []
    monkeypatch.setattr(predictor, "_forward", lambda *given: calls.append(len(given[-1])) or (given[-1],) * 2)
    monkeypatch.setattr(predictor.NetworkPredictor, "network", None)
    windows = np.arange(70.0).reshape(35, 2)
    large = predictor.NetworkPredictor(None, Windowing(1.0, 2), {}, {"weights": np.zeros(2 * 10**6)})
    np.testing.assert_array_equal(large.probabilities(windows), windows)
    assert calls == [16, 16, 1, 1, 1]


@pytest.mark.parametrize(
    "message",
    [
        "RESOURCE_EXHAUSTED: Out of memory while trying to allocate 25165824000 bytes.",
        "RESOURCE_EXHAUSTED: Error allocating device buffer: Attempting to allocate 1.50G. That was not possible.",
    ],
)
def test_a_full_device_is_one_line(message, monkeypatch, capsys):
    def fail(_):
        raise jax.errors.JaxRuntimeError(message)

    monkeypatch.setattr(program.train, "run", fail)
    assert program.main(["--config=uctl"]) == 2
    assert "out of memory" in capsys.readouterr().err
