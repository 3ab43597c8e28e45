"""UCTL: a 1-D Swin Transformer, aligned by joint VDR-MMSD.

    python -m jaxvib.main --config=configs/uctl.py          simulated: under a minute on two cores; over 97%
    python -m jaxvib.main --config=configs/uctl.py:cwru     under a minute; near source-only, as it swaps class names
    python -m jaxvib.main --config=configs/uctl.py:cwru,synchronous     at the same instants: a minute; over 99%
    python -m jaxvib.main --config=configs/uctl.py:cwru,orders     order spectra as input; over 95%
    python -m jaxvib.main --config=configs/uctl.py:xjtu     needs --config.data.root
    python -m jaxvib.main --config=configs/uctl.py:cwru,paper     full size, for an accelerator

docs/papers.md has the figures.
"""

from jaxvib.presets import Recipe

RECIPE = Recipe(
    "uctl",
    settings={
        # a * cross-entropy + (1 - a) * (b * VDR + (1 - b) * MMSD)
        "loss.classification_share": 0.5,  # a
        "loss.vdr_share": 0.3,  # b
        "loss.delay": 0.0,  # the share of training with cross-entropy alone
        "loss.warmup": 0.1,  # the share until which the alignment is the marginal MMSD
        "loss.kernel_on": "features",  # or "logits"
        "windows.length": 1024,  # samples
        "network.backbone": "swin",
        "network.swin.patch": 8,
        "network.swin.width": 16,
        "network.swin.depths": (2, 2),
        "network.swin.heads": 1,
        "network.swin.window": 8,
        "network.swin.mlp_ratio": 2,
        "network.swin.pooled": 1,
        "network.swin.precision": "float32",  # or "bfloat16"
        "optimizer.learning_rate": 3e-3,
        "train.epochs": 20,
        "train.steps_per_epoch": 30,
        "train.batch_size": 32,  # windows from each domain
        "train.warm_start": True,  # from the source-only model
    },
    presets={
        "simulated": {"train.epochs": 30},
        # For sensors that recorded together. Only a small batch's class make-up tells the right names from others.
        "synchronous": {
            "loss.classification_share": 0.6,
            "loss.delay": 0.1,  # Strong alignment from a cold start can collapse the features.
            "loss.warmup": 0.2,
            "optimizer.learning_rate": 2e-3,
            "train.epochs": 50,
            "train.steps_per_epoch": 100,
            "train.batch_size": 6,
            "train.warm_start": False,
        },
        "orders": {"loss.delay": 0.1, "loss.warmup": 0.2, "train.noise": 0.25, "train.epochs": 40},
        # The paper gives the size alone. Heads, batch and learning rate are our choice.
        "paper": {
            "train.warm_start": False,
            "windows.length": 3072,
            "network.swin.patch": 1,
            "network.swin.width": 128,
            "network.swin.depths": (2, 4, 2),
            "network.swin.heads": 4,
            "network.swin.window": 12,
            "network.swin.mlp_ratio": 4,
            "optimizer.learning_rate": 2e-4,
            "train.epochs": 200,
        },
    },
)
get_config = RECIPE.config
