import resource

import chex
import jax
import numpy as np
import pytest
from tiny import prepared, tiny_config, tiny_domains, tiny_task, trained

from jaxvib.data.datasets import load_domains
from jaxvib.errors import InputError
from jaxvib.presets import changed, get_config
from jaxvib.research.task import make_task
from jaxvib.training import loop
from jaxvib.training.step import Trainer

pytestmark = [
    pytest.mark.xdist_group("source_only"),
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),  # Orbax's work outlives its errors.
]
CONFIG = tiny_config("source_only")


def test_the_paper_preset_takes_a_step_at_batch_two():
    config = get_config("uctl", "paper")
    config.update_from_flattened_dict(
        {"data.seconds": 1.5, "train.batch_size": 2, "train.epochs": 1, "train.steps_per_epoch": 1}
    )
    run = trained(config, make_task(*load_domains(config.data.to_dict()), config.windows, config.split))
    chex.assert_tree_all_finite(run.variables)
    assert 0 < run.history[0]["loss"] < 10
    assert np.any(run.variables["params"]["head"]["bias"])  # It began at zero.


def test_a_warm_start_begins_from_the_given_weights():
    config = changed(CONFIG, {"optimizer.learning_rate": 0.0})
    start = jax.tree.map(lambda x: x + 1, trained(config).variables)
    chex.assert_trees_all_equal(trained(config, variables=start).variables["params"], start["params"])


def test_members_equal_their_own_runs_even_if_one_diverges_and_one_is_ahead(tmp_path):
    configs = [changed(CONFIG, {"optimizer.learning_rate": 1e30 if n == 1 else 1e-3, "seed": n}) for n in range(5)]
    runs = [loop.Run(config, tmp_path / str(config.seed)) for config in configs]
    alone = [trained(config, folder=runs[0].folder if config.seed == 0 else None) for config in configs]
    trainer, _, data = prepared(CONFIG)
    loop.fit(runs, trainer, data, lambda _: {})
    assert [bool(run.failure) for run in runs] == [bool(run.failure) for run in alone] == [n == 1 for n in range(5)]
    for member, own in zip(runs, alone, strict=True):
        assert len(member.history) == len(own.history)
        if not member.failure:
            chex.assert_trees_all_close(member.variables, own.variables, atol=1e-5)


def test_a_groups_checkpoints_serve_its_members_alone_too(tmp_path):
    runs = [loop.Run(changed(CONFIG, {"seed": n}), tmp_path / str(n)) for n in range(5)]
    trainer, _, data = prepared(CONFIG)
    loop.fit(runs, trainer, data, lambda _: {})
    again = trained(runs[3].config, folder=runs[3].folder, observe=lambda _: pytest.fail("it trained again"))
    chex.assert_trees_all_equal(again.variables, runs[3].variables)


def test_recordings_of_other_lengths_and_number_need_no_new_program(monkeypatch):
    trained(CONFIG)
    monkeypatch.setattr(Trainer, "batch", lambda *_: pytest.fail("the step was traced again"))
    shorter = [recording.span(0, 4321 + n) for n, recording in enumerate(tiny_domains()[1])]
    assert len(trained(CONFIG, tiny_task(CONFIG, [*shorter, shorter[0].span(0, 900)])).history) == 2


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """A finished run with two checkpoints, the newer one at step 4."""
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    return trained(CONFIG, folder=tmp_path)


@pytest.mark.parametrize("damage", [lambda x: b"", lambda x: x[: len(x) // 2], lambda x: x[:-90] + x[-90:][::-1]])
def test_a_damaged_newest_checkpoint_costs_only_itself(saved, tmp_path, damage):
    for path in (tmp_path / "4").rglob("d/*"):
        path.write_bytes(damage(path.read_bytes()))
    epochs = []
    resumed = trained(CONFIG, folder=tmp_path, observe=lambda _: epochs.append(None) or {})
    assert len(epochs) == 1
    chex.assert_trees_all_equal(resumed.variables, saved.variables)


def test_a_full_disk_is_named_and_costs_no_older_checkpoint(saved, tmp_path, capsys):
    longer, limits = changed(CONFIG, {"train.epochs": 3}), resource.getrlimit(resource.RLIMIT_FSIZE)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot save a checkpoint"):
            trained(longer, folder=tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert len(trained(longer, folder=tmp_path).history) == 3
