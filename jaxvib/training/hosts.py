"""Several processes as one run. All of them train, and host 0 alone reads and writes the run's folder."""

from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils

from jaxvib.errors import InputError

# The number that the user gave. On a TPU pod, JAX numbers its processes otherwise.
_host: int | None = None


def join_hosts(coordinator: str, hosts: int, host: int) -> None:
    """Waits until all hosts have joined. Call it before any other JAX work.

    Args:
        coordinator: Where host 0 listens, as ADDRESS:PORT.
        hosts: How many there are.
        host: This one's number, from 0. Host 0 writes the results.

    >>> import subprocess, sys
    >>> code = "import jaxvib; jaxvib.join_hosts('127.0.0.1:47913', hosts=1, host=0)"
    >>> subprocess.run([sys.executable, "-c", code]).returncode
    0
    """
    global _host
    if not (0 <= host < hosts and coordinator.rpartition(":")[2].isdigit()):
        raise InputError(f"host {host} of {hosts} at {coordinator}: give ADDRESS:PORT, and count the hosts from 0")
    # JAX's own detection would contact cloud metadata services, and its own listener takes every interface.
    jax.distributed.initialize(
        coordinator, hosts, host, cluster_detection_method="deactivate", coordinator_bind_address=coordinator
    )
    _host = host


def is_writer() -> bool:
    return (jax.process_index() if _host is None else _host) == 0


def from_all(value: Any) -> list[Any]:
    """Each host's value: plain data or arrays, in lists and dictionaries."""
    if jax.process_count() == 1:
        return [value]
    from flax.serialization import msgpack_restore, msgpack_serialize

    packed = np.frombuffer(msgpack_serialize([value]), np.uint8)
    sizes = multihost_utils.process_allgather(np.int32(len(packed)))
    rows = multihost_utils.process_allgather(np.pad(packed, (0, sizes.max() - len(packed))))
    return [msgpack_restore(row[:size].tobytes())[0] for row, size in zip(rows, sizes, strict=True)]


def from_writer(value: Any) -> Any:
    offers = from_all([value] if is_writer() else [])
    return next(offer[0] for offer in offers if offer)
