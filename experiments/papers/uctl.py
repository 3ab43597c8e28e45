"""UCTL (Zhou et al., 2026): on CWRU, and on XJTU where its files are there."""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

import jaxvib
from experiments.papers.lab import Lab, Rows, accuracies
from jaxvib.data.labels import Classes
from jaxvib.evaluation import selection
from jaxvib.models.cost import multiply_adds, parameters
from jaxvib.models.network import build_network
from jaxvib.presets import changed, named_config
from jaxvib.reports.figures import panels
from jaxvib.reports.pages import PALETTE

# Our copy of the paper lacks the table that names its positions A, B and C.
SENSORS = {"cwru": ("DE", "FE", "BA"), "xjtu": ("1", "2", "3")}
CONVERGED, CONVERGED_EPOCHS = 0.98, 5


def data_sets(lab: Lab) -> list[str]:
    return [name for name in SENSORS if name == "cwru" or (lab.data / name).is_dir()]


def tasks(lab: Lab, name: str, on_cpu: int = 6) -> dict[str, ConfigDict]:
    """The six ordered pairs of sensors, of which the CPU scale takes the first `on_cpu`."""
    pairs = list(permutations(SENSORS[name], 2))[: on_cpu if lab.scale == "cpu" else None]
    return {f"{a} to {b}": lab.config("uctl", name, {"data.source": a, "data.target": b}) for a, b in pairs}


def uctl_six_tasks(lab: Lab) -> Rows:
    """Figures 3 to 7: curves, confusion matrices and t-SNE, in each task's report."""
    runs = {
        (name, task): lab.run(f"uctl/{name} {task}", config)
        for name in data_sets(lab)
        for task, config in tasks(lab, name).items()
    }
    return [
        {"data": name, "task": task, **accuracies(run), "report": run["report"]} for (name, task), run in runs.items()
    ]


def uctl_synchronous(lab: Lab) -> Rows:
    """Figure 3 again, with both batches drawn at the same instants: three seeds, beside simply copied labels."""
    methods = {"synchronous": lab.config("uctl", "cwru,synchronous")}
    runs = {name: lab.compare(f"uctl/synchronous {name}", tasks(lab, name), methods, 3) for name in data_sets(lab)}
    return [{"data": name, **row} for name, benchmark in runs.items() for row in benchmark.runs]


def uctl_orders(lab: Lab) -> Rows:
    """Not in the paper: its CWRU task at each load, on order spectra, with independent batches and three seeds."""
    by_load = {
        f"{task}, {load} hp": changed(config, {"data.load": load})
        for load in range(4)
        for task, config in tasks(lab, "cwru").items()
    }
    config = changed(jaxvib.get_config("uctl", "orders"), {"target_mix": "source"})
    return lab.compare("uctl/orders", by_load, {"orders": config}, seeds=3).runs


def uctl_convergence(lab: Lab) -> Rows:
    """Figure 8: epochs to converge at a new sensor, with and without a warm start."""
    rows = []
    for name in data_sets(lab):
        source, *targets = SENSORS[name]
        figure, all_axes = panels(len(targets))
        for axes, target in zip(all_axes, targets, strict=True):
            config = tasks(lab, name)[f"{source} to {target}"]
            oracle = ConfigDict({**config.to_dict(), "method": "source_only", "loss": {}, "synchronous": False})
            ways = {
                "warm start": changed(config, {"train.warm_start": True}),
                "cold start": changed(config, {"train.warm_start": False}),
                "warm start, anchored": changed(config, {"train.warm_start": True, "anchor": True}),
                "cold start, anchored": changed(config, {"train.warm_start": False, "anchor": True}),
                "oracle: target labels": changed(oracle, {"data.source": target}),
            }
            if lab.synchronous:
                del ways["warm start, anchored"], ways["cold start, anchored"]
            axes.set_prop_cycle(color=PALETTE)
            for way, variant in ways.items():
                run = lab.run(
                    f"uctl/{name} {source} to {target}" + f", {way.partition(':')[0]}" * (variant != config), variant
                )
                curve = [row["target_accuracy"] for row in run["history"]]
                axes.plot(range(1, len(curve) + 1), curve, "--" if "cold" in way else "-", label=way)
                epochs = {"epochs": len(curve), "converged_at": converged_at(curve)}
                rows.append({"data": name, "target": target, "training": way, **epochs, **accuracies(run)})
            axes.set(title=f"{name}: {source} to {target}", xlabel="epoch", ylabel="target accuracy", ylim=(0, 1.03))
        figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside right upper")
        lab.save(figure, f"uctl_convergence_{name}")
    return rows


def converged_at(curve: list[float]) -> int | None:
    """The first epoch that ends five whose mean is over 98%."""
    ends = range(CONVERGED_EPOCHS, len(curve) + 1)
    return next((end for end in ends if np.mean(curve[end - CONVERGED_EPOCHS : end]) > CONVERGED), None)


def uctl_ablation(lab: Lab) -> Rows:
    """Table 3: the backbone and the loss. After a warm start, the others have had twice the plain Swin's steps."""
    full = lab.config("uctl", "cwru")

    def with_loss(method: str) -> ConfigDict:
        return ConfigDict({**full.to_dict(), "method": method, "loss": named_config(method, with_data=False).loss})

    methods = {
        "Swin": with_loss("source_only"),
        "CNN + JVM": changed(full, {"network.backbone": "cnn"}),
        "Swin + VDR": with_loss("vdr"),
        "Swin + MMSD": with_loss("mmsd"),
        "Swin + JVM": full,
    }
    runs = {name: lab.compare(f"uctl/ablation {name}", tasks(lab, name), methods) for name in data_sets(lab)}
    return [{"data": name, **row} for name, benchmark in runs.items() for row in benchmark.table]


def uctl_patch_and_depth(lab: Lab) -> Rows:
    """Table 4: patch sizes and stages. The CPU scale has two tasks, and half the window and width."""
    smaller = {"windows.length": 512, "network.swin.width": 8} | shortened(lab)
    shapes = [(patch, (2, 4, 2)) for patch in (1, 4, 8)] + [(1, (2, 2, 6, 2))]
    methods = {
        f"patch {patch}, depths {'-'.join(map(str, depths))}": lab.config(
            "uctl", "cwru", {"network.swin.patch": patch, "network.swin.depths": depths}, cpu=smaller
        )
        for patch, depths in shapes
    }
    rows = []
    for name in data_sets(lab):
        chosen = tasks(lab, name, on_cpu=2)
        rows += [{"data": name, **row} for row in lab.compare(f"uctl/patches {name}", chosen, methods).table]
    return rows


def shortened(lab: Lab) -> dict[str, int]:
    """Half the schedule on a CPU. The small synchronous batches need all of theirs."""
    return {"train.epochs": 10} if lab.scale == "cpu" and not lab.synchronous else {}


def grids(lab: Lab) -> dict[tuple[str, str], Rows]:
    return {
        (name, task): jaxvib.sweep(changed(config, shortened(lab)), lab.folder / f"uctl/grid {name} {task}")["members"]
        for name in data_sets(lab)
        for task, config in tasks(lab, name, on_cpu=2 if lab.synchronous else 6).items()
    }


def uctl_weight_grid(lab: Lab) -> Rows:
    """Figures 9 to 12: accuracy and MMD over the 5 x 5 weights, with heat maps in each sweep's report."""
    return [{"data": name, "task": task, **row} for (name, task), members in grids(lab).items() for row in members]


def uctl_selection(lab: Lab) -> Rows:
    """Table 5: the accuracy of the member that each label-free rule chooses, beside the label-picked best."""
    rows = []
    for (name, task), members in grids(lab).items():
        whole = [member for member in members if not member["failure"]]
        rows.append(
            {
                "data": name,
                "task": task,
                "source_only": whole[0]["source_only_target_accuracy"],
                "mean_member": statistics.mean(member["target_accuracy"] for member in whole),
                "label_picked": max(member["target_accuracy"] for member in whole),
                **{rule: whole[selection.select(rule, whole)]["target_accuracy"] for rule in selection.RULES},
            }
        )
    means = {key: statistics.mean(row[key] for row in rows) for key in list(rows[0])[2:]}
    gaps = {rule: means["label_picked"] - means[rule] for rule in selection.RULES}
    return [*rows, {"task": "mean", **means}, {"task": "mean gap", **gaps}]


def uctl_cost(lab: Lab) -> Rows:
    """Table 6: parameters, multiply-adds by part, latency and memory, at the paper's size on either scale."""
    config = jaxvib.get_config("uctl", "paper")
    network = build_network({**config.network.to_dict(), "band_edges": ()}, Classes(tuple("abcde")))
    window = np.random.default_rng(0).normal(size=(1, config.windows.length)).astype(np.float32)
    variables = jax.jit(network.init)(jax.random.key(0), window)
    forward: Any = jax.jit(network.apply).lower(variables, window).compile()
    seconds = []
    for _ in range(15):
        began = time.perf_counter()
        jax.block_until_ready(forward(variables, window))
        seconds.append(time.perf_counter() - began)
    parts = dict.fromkeys(("attention", "mlp", "rest"), 0.0)
    for path, count in multiply_adds(network, window.size).items():
        parts["attention" if "attention" in path else "mlp" if "block" in path else "rest"] += count / 1e9
    memory = forward.memory_analysis()
    return [
        {
            "million_parameters": parameters(network, window.size) / 1e6,
            **{f"giga_multiply_adds_{part}": count for part, count in parts.items()},
            "latency_ms": 1e3 * statistics.median(seconds),
            "memory_mb": (memory.argument_size_in_bytes + memory.temp_size_in_bytes) / 1e6,
            "device": jax.devices()[0].device_kind,
        }
    ]


def uctl_simulated(lab: Lab) -> Rows:
    """Not in the paper: the default command's simulated task, over five seeds."""
    config = lab.config("uctl")
    return lab.compare("uctl/simulated", {"A to B": config}, {"uctl": config}, seeds=5).runs


def synchronous(entry: Callable[[Lab], Rows]) -> Callable[[Lab], Rows]:
    def again(lab: Lab) -> Rows:
        return entry(replace(lab, folder=lab.folder / "synchronous", synchronous=True))

    again.__name__ = entry.__name__.replace("uctl", "synchronous")
    again.__doc__ = f"{entry.__name__}, with both batches drawn at the same instants."
    return again


ENTRIES = (
    uctl_six_tasks,
    uctl_synchronous,
    uctl_orders,
    uctl_convergence,
    uctl_ablation,
    uctl_patch_and_depth,
    uctl_weight_grid,
    uctl_selection,
    uctl_cost,
    uctl_simulated,
    *map(synchronous, (uctl_convergence, uctl_ablation, uctl_weight_grid, uctl_selection, uctl_patch_and_depth)),
)
