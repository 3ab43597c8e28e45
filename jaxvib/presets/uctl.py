"""UCTL's settings."""

from jaxvib.presets.recipe import Recipe

UCTL = Recipe(
    "uctl",
    loss={"classification_share": 0.5, "vdr_share": 0.3, "warmup": 0.1, "kernel_on": "features"},
    changes={"network.backbone": "swin", "optimizer.learning_rate": 3e-3, "train.epochs": 20, "train.warm_start": True},
    presets={
        "simulated": {"train.epochs": 10},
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
