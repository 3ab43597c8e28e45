"""Fitting a network by any objective, beside its source-only twin."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from jaxvib.data.labels import has_compounds
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.errors import InputError, choose
from jaxvib.methods.base import Fitted, Method, Observer, Source, Target
from jaxvib.methods.gradient.objectives.registry import OBJECTIVES
from jaxvib.methods.gradient.predictor import NetworkPredictor
from jaxvib.models.network import build_network
from jaxvib.models.spectral_transform import QUARTERS
from jaxvib.presets import hash_of, identity
from jaxvib.training import loop
from jaxvib.training.loop import Run, Variables
from jaxvib.training.pool import Pool, padded
from jaxvib.training.step import Data, Numbers, Trainer, split_config


class GradientMethod(Method):
    predictor = NetworkPredictor
    is_seeded = is_guided = True

    def fit(
        self,
        source: Source,
        target: Target,
        init: NetworkPredictor | None = None,
        *,
        checkpoints: Path | None = None,
        observe: Observer = lambda _: {},
    ) -> list[Fitted]:
        """A twin has its member's network, steps and seed. Members that would have equal twins share one.

        With `train.warm_start`, a member goes on from its twin.
        """
        settings = dict(init.settings) if init else network_settings(self.config, source)
        thresholds, start = (init.thresholds, init.variables) if init else (Thresholds(), None)
        data = training_data(source, target)

        def predictor(variables: Variables | None) -> NetworkPredictor:
            return NetworkPredictor(source.classes, source.windowing, settings, variables or {}, thresholds)

        def new_run(config: ConfigDict, variables: Variables | None) -> Run:
            return Run(config, checkpoints and checkpoints / _folder_name(config), variables)

        def train(runs: Sequence[Run], data: Data) -> dict[Run, NetworkPredictor | None]:
            trainer, _ = trainer_for(runs[0].config, source, settings)
            loop.fit(runs, trainer, data, lambda variables: observe(predictor(variables)))
            return {run: None if run.failure else predictor(run.variables) for run in runs}

        def train_twins(data: Data, **marks: bool) -> tuple[list[Run], dict[Run, NetworkPredictor | None]]:
            configs = [ConfigDict(twin_config(member).to_dict() | marks) for member in self.members]
            shared = {_folder_name(config): new_run(config, start) for config in configs}
            return [shared[_folder_name(config)] for config in configs], train(list(shared.values()), data)

        twins, source_only = train_twins(data)
        if self.config.method == "source_only":
            return [Fitted(source_only[twin], source_only[twin], twin.history, twin.failure) for twin in twins]

        starts = [twin.variables if self.config.train.warm_start else start for twin in twins]
        runs = list(map(new_run, self.members, starts))
        if self.config.anchor and target.pseudo_labels is not None:
            data = data._replace(anchors=padded(target.pseudo_labels))
        adapted = train(runs, data)
        fits = [
            Fitted(None, None, twin.history, twin.failure)
            if twin.failure
            else Fitted(adapted[run], source_only[twin], twin.history + run.history, run.failure)
            for run, twin in zip(runs, twins, strict=True)
        ]
        if self.config.synchronous:
            copies, copied = train_twins(data._replace(source=data.target, anchors=None), copied_labels=True)
            fits = [fit._replace(copied_labels=copied[run]) for fit, run in zip(fits, copies, strict=True)]
        return fits

    def check(self, source: Source, *, can_be_guided: bool) -> None:
        config = self.config
        trainer, _ = trainer_for(config, source)
        remedy = "if the target's classes are mixed like the source's, say so with --target-mix source"
        if config.anchor and not trainer.objective.takes_anchors:
            raise InputError(
                f"{config.method} would invent faults in a mostly healthy target: choose another, or {remedy}"
            )
        if config.anchor and not can_be_guided:
            raise InputError(f"the recordings span too few revolutions to be anchored: give longer ones, or {remedy}")

    def changes_for(self, labels: Sequence[str], *, unknown_mix: bool) -> dict[str, Any]:
        """Alignment would force the source's mix on the target, unless anchors guide it or the two are paired."""
        aligns_blindly = self.config.method != "source_only" and not self.config.synchronous
        return {
            "anchor": self.config.anchor or (unknown_mix and aligns_blindly),
            "network.compounds": self.config.network.compounds or has_compounds(labels),
        }

    def trainings(self) -> list[ConfigDict]:
        return [*[twin_config(self.config)] * (1 + self.config.synchronous), self.config]


def trainer_for(config: ConfigDict, source: Source, settings: dict[str, Any] | None = None) -> tuple[Trainer, Numbers]:
    """`settings` take the place of the config's `network` section."""
    objective = choose("method", config.method, OBJECTIVES)
    network = build_network(settings or network_settings(config, source), source.classes)
    return split_config(config, objective, network, source.windowing)


def training_data(source: Source, target: Target) -> Data:
    labelled, unlabelled = (Pool.of(side.signals, source.windowing) for side in (source, target))
    return Data(labelled, padded(source.labels), unlabelled)


def twin_config(config: ConfigDict) -> ConfigDict:
    train = {**config.train, "warm_start": False}
    plain = {"method": "source_only", "loss": {}, "anchor": False, "synchronous": False, "train": train}
    return ConfigDict(config.to_dict() | plain)


def network_settings(config: ConfigDict, source: Source) -> dict[str, Any]:
    """The `network` section, with its band edges as shares of the spectrum. The fault axis has its own in quarters."""
    on_spectra = source.windowing.reads_orders
    edges = _fault_edges(source) if config.network.band_edges == "faults" and not on_spectra else QUARTERS
    return {**config.network.to_dict(), "band_edges": edges, "on_spectra": on_spectra}


def _folder_name(config: ConfigDict) -> str:
    """The same for runs that would come out the same on one task."""
    return f"{config.method}-{hash_of({key: value for key, value in identity(config).items() if key != 'data'})}"


def _fault_edges(source: Source) -> tuple[float, ...]:
    """Midway between the frequencies of the four bearing faults."""
    hertz = [
        [rate.order * signal.rpm / 60 for rate in bearing.rates]
        for signal in source.signals
        for bearing in signal.machine.bearings
        if signal.rpm
    ]
    if not hertz:
        raise InputError("network.band_edges='faults' needs the source's rpm and bearing")
    typical = sorted(np.median(hertz, axis=0))
    return tuple(float(low + high) / source.windowing.sample_rate for low, high in pairwise(typical))
