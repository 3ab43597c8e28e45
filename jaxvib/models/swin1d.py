"""The 1-D Swin Transformer of UCTL (Zhou et al., 2026)."""

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxvib.models.layers import Weights, dense, fold, pad_to_multiple, pool
from jaxvib.models.operations import PRODUCTS, attend, standardize


def attention_mask(length: int, window: int, shift: int) -> np.ndarray:
    """(windows, window, window) booleans: who may attend to whom once padded and rolled left by `shift`.

    Tokens attend within the window that they would share without any wrap-around. Padding keeps to itself.
    """
    position = np.arange(length + -length % window)
    region = np.where(position < length, (position - shift) // window, -2)
    region = np.roll(region, -shift).reshape(-1, window)
    return region[:, :, None] == region[:, None, :]


class Norm(nn.Module):
    """Layer normalisation, in two parts: the standardised tokens, and the scale and bias that are due on them."""

    @nn.compact
    def __call__(self, tokens: Float[Array, "... c"]) -> tuple[Float[Array, "rows c"], Array, Array]:
        width = tokens.shape[-1]
        scale, bias = self.param("scale", nn.initializers.ones, width), self.param("bias", nn.initializers.zeros, width)
        return standardize(tokens.reshape(-1, width)), scale, bias


def linear(tokens: Array, width: int, name: str, precision: str, *, norm: bool = False, use_bias: bool = True) -> Array:
    """A linear layer. With `norm`, a layer normalisation comes first, whose scale and bias join the layer's own."""
    rows = tokens.reshape(-1, tokens.shape[-1])
    kernel, bias = Weights(rows.shape[1], width, use_bias, name=name)()
    if norm:
        rows, scale, offset = Norm(name=f"{name}_norm")(rows)
        kernel, bias = scale[:, None] * kernel, offset @ kernel + bias
    return (PRODUCTS[precision](rows, kernel) + bias).reshape(*tokens.shape[:-1], width)


class WindowAttention(nn.Module):
    """Of the normalised tokens, softmax(QK' / sqrt(d) + B + M) V in each window, for position bias B and mask M."""

    heads: int
    window: int
    shift: int = 0
    precision: str = "float32"

    @nn.compact
    def __call__(self, tokens: Float[Array, "n t c"]) -> Float[Array, "n t c"]:
        batch, length, width = tokens.shape
        window, depth = self.window, width // self.heads
        table = self.param("position_bias", nn.initializers.normal(0.02), (self.heads, 2 * window - 1))
        index = np.arange(window)
        mask = np.where(attention_mask(length, window, self.shift)[:, None], 0, -1e9).astype(np.float32)
        bias = table[:, index[:, None] - index[None, :] + window - 1] + mask

        tokens = jnp.roll(pad_to_multiple(tokens, window), -self.shift, axis=1)
        qkv = linear(tokens, 3 * width, "qkv", self.precision, norm=True).reshape(-1, window, 3, self.heads, depth)
        query, key, value = qkv.transpose(2, 0, 3, 1, 4).reshape(3, -1, window, depth)
        mixed = attend(query * depth**-0.5, key, value, bias.reshape(-1, window, window))
        mixed = mixed.reshape(-1, self.heads, window, depth).swapaxes(1, 2).reshape(batch, -1, width)
        return linear(jnp.roll(mixed, self.shift, axis=1)[:, :length], width, "projection", self.precision)


class Block(nn.Module):
    """Attention, then an MLP: each normalised first and added to its input."""

    heads: int
    window: int
    shift: int
    mlp_ratio: int
    precision: str

    @nn.compact
    def __call__(self, tokens: Float[Array, "n t c"]) -> Float[Array, "n t c"]:
        width = tokens.shape[-1]
        tokens += WindowAttention(self.heads, self.window, self.shift, self.precision, name="attention")(tokens)
        hidden = linear(tokens, self.mlp_ratio * width, "expand", self.precision, norm=True)
        return tokens + linear(nn.gelu(hidden), width, "contract", self.precision)


class PatchEmbedding(nn.Module):
    """Each `patch` samples become one token."""

    patch: int
    width: int

    @nn.compact
    def __call__(self, windows: Float[Array, "n samples"]) -> Float[Array, "n t c"]:
        # With a zero bias, the LayerNorm that follows would keep only a patch's direction: at patch 1, its sign.
        return dense(fold(windows[..., None], self.patch), self.width, "linear", bias_init=nn.initializers.normal(1))


class Swin1D(nn.Module):
    """Stages of alternately plain and shifted blocks, averaged to `pooled` steps. `heads` doubles with the width.

    With `recompute`, the backward pass computes each block again, and so needs the memory of only one.
    """

    patch: int
    width: int
    depths: tuple[int, ...]
    heads: int
    window: int
    mlp_ratio: int
    precision: str = "float32"
    pooled: int = 1
    recompute: bool = False

    @nn.compact
    def __call__(self, windows: Float[Array, "n samples"], train: bool = False) -> Float[Array, "n d"]:
        new_block = nn.remat(Block) if self.recompute else Block
        tokens = PatchEmbedding(self.patch, self.width, name="embedding")(windows)
        for stage, depth in enumerate(self.depths):
            if stage:  # Patch merging: half the tokens at twice the width.
                pairs = fold(tokens, 2)
                tokens = linear(pairs, pairs.shape[-1], f"merge{stage}", self.precision, norm=True, use_bias=False)
            for block in range(depth):
                heads, shift, name = self.heads * 2**stage, block % 2 * (self.window // 2), f"block{stage}_{block}"
                tokens = new_block(heads, self.window, shift, self.mlp_ratio, self.precision, name=name)(tokens)
        rows, scale, bias = Norm(name="norm")(tokens)
        means = pool(rows.reshape(tokens.shape), self.pooled).reshape(len(tokens), self.pooled, -1)
        return (means * scale + bias).reshape(len(tokens), -1)
