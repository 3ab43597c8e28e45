"""The whole UCTL training step, against its twin in eager float32 PyTorch.

    pip install ".[benchmark]"
    python -m experiments.speed

Both sides draw and normalise windows, take gradients, clip them and step AdamW. The twin must first match
our loss and gradients on the same weights. The two then take turns, so that both meet the same machine.
"""

import statistics
import time
from collections.abc import Callable

from jaxvib.cli.program import configure_jax

configure_jax()

import numpy as np
import torch

from experiments import twins
from jaxvib.data.datasets import load_domains
from jaxvib.data.task import make_task
from jaxvib.presets import get_config
from jaxvib.reports.tables import markdown
from jaxvib.training.devices import device_count, parallel, replicate, unreplicate
from jaxvib.training.loop import compiled, split_config
from jaxvib.workflows.networks import task_network, training_data

ROUNDS, STEPS = 7, 15


def steps() -> dict[str, Callable[[], float]]:
    """The `cwru` preset's step on each side. Its cost does not depend on the data, which is simulated."""
    config = get_config("uctl", "cwru")
    config.loss.warmup = 0.0
    task = make_task(*load_domains(get_config("uctl").data.to_dict()), config.windows, config.split)
    trainer, numbers = split_config(config, task_network(config, task), task.windowing)
    host_data = training_data(task)
    numbers, data = replicate((numbers, host_data), device_count(trainer.batch_size))
    init, step = compiled(trainer)
    state = init(numbers)

    twin = twins.Swin(config.windows.length, len(task.classes.names), **config.network.swin)
    twin.load_state_dict(twins.state_dict(unreplicate(state.params)["network"]))
    weights = config.loss.classification_share, config.loss.vdr_share

    batch = parallel(trainer.batch)(state.step, numbers, data)
    gradients, (terms, _) = unreplicate(parallel(trainer.gradients)(state, numbers, batch))
    windows = np.concatenate([np.concatenate(np.asarray(side)) for side in (batch.source, batch.target)])
    loss = twins.uctl_loss(twin, torch.tensor(windows), torch.tensor(unreplicate(batch.labels)).long(), *weights)
    loss.backward()
    np.testing.assert_allclose(loss.item(), terms["loss"], rtol=1e-4)
    theirs = {name: parameter.grad for name, parameter in twin.named_parameters()}
    torch.testing.assert_close(theirs, twins.state_dict(gradients["network"]), rtol=1e-3, atol=1e-5)

    optimizer = torch.optim.AdamW(twin.parameters(), config.optimizer.learning_rate, fused=True)
    pools = [[torch.tensor(np.array(x)) for x in pool] for pool in (host_data.source, host_data.target)]
    labels = torch.tensor(np.array(host_data.labels)).long()

    def draw(samples: torch.Tensor, starts: torch.Tensor, positions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        signals = torch.randint(len(starts), (trainer.batch_size,))
        first = starts[signals] + (torch.rand(len(signals)) * positions[signals]).long()
        windows = samples.unfold(0, config.windows.length, 1)[first]
        return torch.nn.functional.layer_norm(windows, windows.shape[1:]), signals

    def pytorch() -> float:
        (source, signals), (target, _) = (draw(*pool) for pool in pools)
        optimizer.zero_grad()
        loss = twins.uctl_loss(twin, torch.cat([source, target]), labels[signals], *weights)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(twin.parameters(), config.optimizer.clip_norm)
        optimizer.step()
        return loss.item()

    def jaxvib() -> float:
        nonlocal state
        state, terms = step(state, numbers, data)
        return float(unreplicate(terms)["loss"])

    return {"jaxvib": jaxvib, f"PyTorch {torch.__version__}, eager": pytorch}


def main() -> None:
    sides = steps()
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, step in sides.items():
            for number in range(STEPS + 3):
                began = time.perf_counter()
                step()
                seconds[name] += [time.perf_counter() - began] * (number >= 3)  # The other's threads wind down first.
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print(markdown([{"step": name, "ms": 1e3 * t, "ratio": t / medians["jaxvib"]} for name, t in medians.items()]))


if __name__ == "__main__":
    main()
