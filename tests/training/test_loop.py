import chex
import jax
import numpy as np
import pytest
from tiny import tiny_config, tiny_task

from jaxvib.data.datasets import load_domains
from jaxvib.data.task import make_task
from jaxvib.errors import InputError
from jaxvib.presets import get_config
from jaxvib.training.loop import fit
from jaxvib.workflows.networks import task_network, training_data


def train(config, task, **options):
    network = task_network(config, task)
    return fit(config, network, task.windowing, training_data(task), **options)


def test_the_paper_preset_takes_a_step_at_batch_two():
    config = get_config("uctl", "paper")
    config.update_from_flattened_dict(
        {"data.seconds": 1.5, "train.batch_size": 2, "train.epochs": 1, "train.steps_per_epoch": 1}
    )
    variables, history = train(config, make_task(*load_domains(config.data.to_dict()), config.windows, config.split))
    chex.assert_tree_all_finite(variables)
    assert 0 < history[0]["loss"] < 10
    assert np.any(variables["params"]["head"]["bias"])  # It began at zero.


def test_a_warm_start_begins_from_the_given_weights_and_divergence_stops_a_run():
    config = tiny_config("source_only", optimizer__learning_rate=0.0)
    task = tiny_task(config)
    start = jax.tree.map(lambda x: x + 1, train(config, task)[0])
    chex.assert_trees_all_equal(train(config, task, start=start)[0]["params"], start["params"])
    config.optimizer.learning_rate = 1e30
    with pytest.raises(InputError, match="diverged"):
        train(config, task)
