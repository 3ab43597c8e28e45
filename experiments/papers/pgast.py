"""PGAST (Mushtaq et al.): on CFD if all its eight files are there, and otherwise on the simulated rig."""

import numpy as np
from ml_collections import ConfigDict

import jaxvib
from experiments.papers.lab import Lab, Rows, accuracies
from jaxvib.presets import Changes, changed, flattened, named_config
from jaxvib.presets.data import BEARING_CLASSES
from jaxvib.presets.studies import ABLATIONS, noise
from jaxvib.reports.figures import confusions, panels
from jaxvib.research.plan import finished_runs

FOLDS = 5


def own_rig(lab: Lab) -> str:
    return "cfd" if all((lab.data / "cfd" / f"F{number}.csv").is_file() for number in range(8)) else "simulated"


def published(lab: Lab, presets: str, changes: Changes) -> ConfigDict:
    """With the recipe for the paper's own data, and not that for the simulated shift."""
    recipe = jaxvib.get_config("pgast", "cfd")
    loss, batch = flattened(recipe.loss.to_dict(), "loss."), {"train.batch_size": recipe.train.batch_size}
    return lab.config("pgast", presets, {**loss, **changes}, cpu=batch)


def protocol(lab: Lab, regime: str = "heterogeneous") -> ConfigDict:
    """The paper's: the target is the source, with a gain for each class."""
    same = {"data.target": "A", "data.target_severity": None} if own_rig(lab) == "simulated" else {}
    return published(lab, own_rig(lab), {**same, "data.regime": regime})


def confusion_figure(lab: Lab, study: str, name: str) -> None:
    """Of each variant's last fold."""
    runs = {run["method"]: run for run in finished_runs(lab.folder / study)}
    figure = confusions({variant: run["target_scores"] for variant, run in runs.items()})
    figure.suptitle("from a simulated source" * any(run["simulated"] for run in runs.values()))
    lab.save(figure, name)


def pgast_curves(lab: Lab) -> Rows:
    """Figures 3 and 5: the curves by epoch. The run's report draws them, and the LDA and PCA projections."""
    run = lab.run("pgast/inner", protocol(lab))
    return [{**row, "simulated": run["simulated"], "report": run["report"]} for row in run["history"]]


def pgast_regimes(lab: Lab) -> Rows:
    """Table 4a and figure 4: five-fold cross-validation in the three amplitude regimes."""
    rows = jaxvib.study("regimes", protocol(lab), lab.folder / "pgast/regimes", folds=FOLDS)
    confusion_figure(lab, "pgast/regimes", "pgast_regimes")
    return rows


def pgast_classes(lab: Lab) -> Rows:
    """Table 4b: precision, recall and F1 by class, for each compound."""
    rows = []
    for fault in ("inner", "outer", "ball"):
        config = changed(protocol(lab), {"data.labels": ("healthy", "gear", fault, f"{fault}+gear")})
        run = lab.run(f"pgast/{fault}", config)
        classes = run["scores"]["target"]["per_class"].items()
        rows += [{"compound": f"{fault}+gear", "class": name, **row, **accuracies(run)} for name, row in classes]
    return rows


def pgast_to_cwru(lab: Lab) -> Rows:
    """Table 5a and figure 6: to CWRU at three defect sizes. `source_only` is the zero-shot score."""
    changes = {"data.labels": BEARING_CLASSES, "data.regime": None, "windows.length": 2048, "network.compounds": False}
    config = published(lab, f"{own_rig(lab)},to_cwru", changes)
    rows = jaxvib.study("severity", config, lab.folder / "pgast/to_cwru")
    confusion_figure(lab, "pgast/to_cwru", "pgast_to_cwru")
    return rows


def pgast_across_rigs(lab: Lab) -> Rows:
    """Table 5a again, from rigs with a known speed and bearing: on order spectra over three seeds, and anchored.

    The recipe was chosen with the first source in view, and not the others.
    """
    sources = {
        "ADI": ("adi", {}),
        "ADI, Y at 3000 rpm": ("adi", {"data.source": "Y", "data.speeds": (3000,), "data.target_load": 2}),
        "simulated": ("simulated", {"data.seconds": 5.0, "data.target_load": 1}),
    }
    tasks = {
        f"{source} to 0.{mils:03} in": lab.config("pgast", f"{name},to_cwru", changes | {"data.target_size": mils})
        for source, (name, changes) in sources.items()
        for mils in (7, 14, 21)
    }
    methods = {
        name: changed(named_config(name, with_data=False), {"target_mix": "source"})
        for name in ("pgast:orders", "anchored")
    }
    methods["fixed edges"] = changed(methods["pgast:orders"], {"network.learn_edges": False})
    methods["likeliest pseudo-labels"] = changed(methods["pgast:orders"], {"loss.pseudo_labels": "likeliest"})
    return lab.compare("pgast/across rigs", tasks, methods, seeds=3).runs


def pgast_unseen_compound(lab: Lab) -> Rows:
    """Table 5a and figure 7: ball + gear is left out of the source."""
    labels = ("healthy", "inner+gear", "outer+gear", "ball+gear")
    config = changed(protocol(lab), {"data.labels": labels, "data.withhold": "ball+gear"})
    rows = jaxvib.study("compound", config, lab.folder / "pgast/compound")
    confusion_figure(lab, "pgast/compound", "pgast_unseen_compound")
    return rows


def pgast_ablation(lab: Lab) -> Rows:
    """Table 5b and figure 8: the parts, on the paper's protocol and, over three seeds, on a simulated shift."""
    tasks = {"homogeneous regime": (protocol(lab, "homogeneous"), 1), "sensor and severity": (lab.config("pgast"), 3)}
    figure, all_axes = panels(len(tasks))
    rows = []
    for axes, (task, (config, seeds)) in zip(all_axes, tasks.items(), strict=True):
        variants = {name: changed(config, changes) for name, changes in ABLATIONS.items()}
        runs = lab.compare(f"pgast/ablation, {task}", {task: config}, variants, seeds).runs
        scores = np.reshape([run["target_accuracy"] or 0 for run in runs], (len(variants), seeds))
        axes.barh(list(variants), scores.mean(axis=1), color="#56B4E9")
        axes.plot(scores, range(len(variants)), "k.")
        axes.set(title=task + ", simulated" * runs[0]["simulated"], xlabel="target accuracy", xlim=(0, 1.02))
        rows += runs
    lab.save(figure, "pgast_ablation")
    return rows


def pgast_literal(lab: Lab) -> Rows:
    """Not in the paper: its protocol on CWRU, as meant, as printed, and with the gains applied last."""
    config = lab.config("pgast", "cwru")
    methods = {
        "default": config,
        "literal": lab.config("pgast", "cwru,literal"),
        "scaled last": changed(config, {"windows.standardize": False}),
    }
    return lab.compare("pgast/literal", {"CWRU": config}, methods).runs


def pgast_simulated(lab: Lab) -> Rows:
    """Not in the paper: the default command's simulated task, over five seeds."""
    config = lab.config("pgast")
    return lab.compare("pgast/simulated", {"A to B": config}, {"pgast": config}, seeds=5).runs


def pgast_noise(lab: Lab) -> Rows:
    """Not in the paper: white noise in the simulated target."""
    config = lab.config("pgast")
    tasks = {name: changed(config, changes) for name, changes in noise(config).items()}
    return lab.compare("pgast/noise", tasks, {"pgast": config}).runs


ENTRIES = (
    pgast_curves,
    pgast_regimes,
    pgast_classes,
    pgast_to_cwru,
    pgast_across_rigs,
    pgast_unseen_compound,
    pgast_ablation,
    pgast_literal,
    pgast_simulated,
    pgast_noise,
)
