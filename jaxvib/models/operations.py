"""The backbones' arithmetic in its plain form, which accelerators run. A CPU runs the equal one in `cpu_forms`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxvib.models import cpu_forms
from jaxvib.models.layers import pool

Function = TypeVar("Function", bound=Callable[..., Any])


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def in_float32(function: Function) -> Function:
    """Left to itself, an accelerator rounds the factors of a float32 product to 8 or 11 bits."""

    @functools.wraps(function)
    def precise(*arguments: Any) -> Any:
        with jax.default_matmul_precision("float32"):
            return function(*arguments)

    return cast(Function, precise)


def _with_cpu_form(plain: Function) -> Function:
    cpu_form = getattr(cpu_forms, plain.__name__)

    @functools.wraps(plain)
    def operation(*arguments: Any) -> Array:
        return cpu_form(*arguments) if on_cpu() else plain(*arguments)

    return cast(Function, operation)


@_with_cpu_form
def standardize(rows: Float[Array, "n c"]) -> Float[Array, "n c"]:
    """Each row less its mean, over its deviation."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred * jax.lax.rsqrt(jnp.mean(centred**2, axis=1, keepdims=True) + cpu_forms.EPSILON)


@_with_cpu_form
def attend(
    query: Float[Array, "n w d"], key: Float[Array, "n w d"], value: Float[Array, "n w d"], bias: Float[Array, "k w w"]
) -> Float[Array, "n w d"]:
    """softmax(query key' + bias) value, for each of n windows. The k biases repeat."""
    scores = (query @ key.mT).reshape(-1, *bias.shape) + bias
    return jax.nn.softmax(scores).reshape(-1, *bias.shape[1:]) @ value


@_with_cpu_form
def bfloat16_product(rows: Float[Array, "n c"], kernel: Float[Array, "c d"]) -> Float[Array, "n d"]:
    """The product of the two rounded to bfloat16, summed in float32."""
    product = jnp.matmul(rows.astype(jnp.bfloat16), kernel.astype(jnp.bfloat16), precision="default")
    return product.astype(jnp.float32)


@_with_cpu_form
def convolve(x: Float[Array, "n t c"], kernel: Float[Array, "taps c d"], stride: int) -> Float[Array, "n steps d"]:
    """Centred on every `stride`-th step from the first, with zeros beyond the ends."""
    padding = [(len(kernel) // 2, (len(kernel) - 1) // 2)]
    return jax.lax.conv_general_dilated(x, kernel, [stride], padding, dimension_numbers=("NWC", "WIO", "NWC"))


@_with_cpu_form
def encode(windows: Float[Array, "n t"], layers: Sequence[tuple[Array, Array]], steps: int) -> Float[Array, "n d"]:
    """A convolution and a ReLU for each (kernel, bias) of `layers`, and then the means of `steps` spans of time."""
    x = windows[..., None]
    for kernel, bias in layers:
        x = jax.nn.relu(convolve(x, kernel, 1) + bias)
    return pool(x, steps)


PRODUCTS: dict[str, Callable[[Array, Array], Array]] = {"float32": jnp.matmul, "bfloat16": bfloat16_product}
