"""Configs and tasks small enough to train in a test."""

import functools

from jaxvib.data.datasets import load_domains
from jaxvib.methods.gradient.method import trainer_for, training_data
from jaxvib.presets import get_config
from jaxvib.research.task import make_task
from jaxvib.training.loop import Run, fit

TINY = {
    "data.seconds": 0.5,
    "data.labels": ("healthy", "inner", "inner+gear"),
    "windows.length": 64,
    "network.swin.depths": (2,),
    "network.swin.width": 4,
    "network.swin.window": 3,
    "network.cnn.widths": (4,),
    "network.cnn.pooled": 2,
    "network.cnn.features": 8,
    "network.spectral_cnn.widths": (2, 3),
    "network.spectral_cnn.pooled": 4,
    "train.batch_size": 8,
    "train.epochs": 2,
    "train.steps_per_epoch": 2,
}
OVERRIDES = [f"--config.{key}={value}" for key, value in TINY.items()]


def tiny_config(method, presets="", **changes):
    config = get_config(method, presets)
    config.update_from_flattened_dict(TINY | {key.replace("__", "."): value for key, value in changes.items()})
    return config


@functools.cache
def tiny_domains():
    return load_domains(tiny_config("source_only").data.to_dict())


def tiny_task(config, target=None):
    source, default = tiny_domains()
    return make_task(source, target or default, config.windows, config.split)


def prepared(config, task=None):
    """The trainer, its numbers and its data."""
    task = task or tiny_task(config)
    return *trainer_for(config, task.training_source), training_data(task.training_source, task.training_target)


def trained(config, task=None, observe=lambda _: {}, **options):
    trainer, _, data = prepared(config, task)
    fit([run := Run(config, **options)], trainer, data, observe)
    return run
