"""Data parallelism. The only module that knows about `pmap`."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxvib.models.layers import DEVICE_AXIS


def device_count(batch_size: int) -> int:
    """As many local devices as share the batch evenly. The number changes speed, never the objective."""
    return max(count for count in range(1, jax.local_device_count() + 1) if batch_size % count == 0)


def parallel(function: Callable[..., Any], *, donate_first: bool = False) -> Callable[..., Any]:
    """`function` on every device at once, on replicated arguments."""
    return jax.pmap(function, axis_name=DEVICE_AXIS, donate_argnums=(0,) if donate_first else ())


def replicate(tree: Any, devices: int) -> Any:
    return parallel(lambda x: x)(jax.tree.map(lambda x: np.broadcast_to(x, (devices, *np.shape(x))), tree))


def unreplicate(tree: Any) -> Any:
    """The first device's copy, in host memory of its own."""
    return jax.tree.map(lambda x: np.array(x.addressable_data(0)).reshape(x.shape[1:]), tree)


def own_share(rows: jax.Array) -> jax.Array:
    """Inside `parallel`: this device's part of the leading axis."""
    return rows.reshape(jax.lax.psum(1, DEVICE_AXIS), -1, *rows.shape[1:])[jax.lax.axis_index(DEVICE_AXIS)]
