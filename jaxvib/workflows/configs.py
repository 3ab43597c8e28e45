"""Configs for jaxvib's methods and for a researcher's own, and the contract that all must meet."""

from ml_collections import ConfigDict

from jaxvib.presets import recipe


def get_config(method: str | type, presets: str = "", *, backbone: type | None = None) -> ConfigDict:
    """A method's config, to change and then to give to `train_and_evaluate`, `sweep`, `study` or `adapt`.

    Args:
        method: A name such as "uctl", or your own subclass of `Objective` or `Alignment`. That trains the
            baselines' network, and its fields become the keys under `loss`.
        presets: Names joined by commas: one data set (simulated if none), and any of the method's own.
        backbone: Your own Flax module, from `(windows, train=False)` to a row of features for each window. Its
            fields become the keys under `network.<its name>`.

    >>> get_config("uctl", "cwru,paper").network.swin.width
    128
    """
    if isinstance(method, str) and not backbone:
        return recipe(method).config(presets)

    from jaxvib.methods.gradient import outside

    config = recipe(method if isinstance(method, str) else outside.add_objective(method)).config(presets)
    with config.unlocked():
        config.code_sha256 = outside.code_hash(*(each for each in (method, backbone) if isinstance(each, type)))
        if backbone:
            name, settings = outside.add_backbone(backbone)
            config.network.update({"backbone": name, name: settings})
    return config.lock()


def check_contract(config: ConfigDict) -> list[str]:
    """Puts a gradient method through the checks that jaxvib's own pass, and returns their names.

    It trains a few steps on simulated data. A check that fails raises an `AssertionError`.

    Args:
        config: Names the objective and the network. Its data and its schedule are not used.

    >>> config = get_config("coral")
    >>> config.network.cnn.widths, config.windows.length = (4,), 64
    >>> check_contract(config)[2]
    'a_resumed_run_equals_an_unbroken_one'
    """
    from jaxvib.research.contract import CHECKS, Trial

    trial = Trial(config)
    for check in CHECKS:
        check(trial)
    return [check.__name__ for check in CHECKS]
