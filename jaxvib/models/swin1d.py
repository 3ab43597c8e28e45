"""The 1-D Swin Transformer of UCTL (Zhou et al., 2026)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxvib.models.layers import dense, fold, pad_to_multiple


def attention_mask(length: int, window: int, shift: int) -> np.ndarray:
    """(windows, window, window) booleans: who may attend to whom once padded and rolled left by `shift`.

    Tokens attend within the window that they would share without any wrap-around. Padding keeps to itself.
    """
    position = np.arange(length + -length % window)
    region = np.where(position < length, (position - shift) // window, -2)
    region = np.roll(region, -shift).reshape(-1, window)
    return region[:, :, None] == region[:, None, :]


class WindowAttention(nn.Module):
    """softmax(QK' / sqrt(d) + B + M) V in each window, with relative position bias B and mask M."""

    heads: int
    window: int
    shift: int = 0

    @nn.compact
    def __call__(self, tokens: Float[Array, "n t c"]) -> Float[Array, "n t c"]:
        batch, length, width = tokens.shape
        table = self.param("position_bias", nn.initializers.normal(0.02), (self.heads, 2 * self.window - 1))
        index = np.arange(self.window)
        bias = table[:, index[:, None] - index[None, :] + self.window - 1]
        mask = attention_mask(length, self.window, self.shift)[:, None]

        tokens = jnp.roll(pad_to_multiple(tokens, self.window), -self.shift, axis=1)
        qkv = dense(tokens, 3 * width, "qkv").reshape(batch, -1, self.window, 3, self.heads, width // self.heads)
        query, key, value = jnp.moveaxis(qkv, 3, 0)
        scores = jnp.einsum("nwihd,nwjhd->nwhij", query, key) * (width // self.heads) ** -0.5
        weights = jax.nn.softmax(scores + bias + np.where(mask, 0, -1e9).astype(np.float32))
        mixed = jnp.einsum("nwhij,nwjhd->nwihd", weights, value).reshape(batch, -1, width)
        return dense(jnp.roll(mixed, self.shift, axis=1)[:, :length], width, "projection")


class Block(nn.Module):
    """Attention, then an MLP: each normalised first and added to its input."""

    heads: int
    window: int
    shift: int
    mlp_ratio: int

    @nn.compact
    def __call__(self, tokens: Float[Array, "n t c"]) -> Float[Array, "n t c"]:
        width = tokens.shape[-1]
        attention = WindowAttention(self.heads, self.window, self.shift, name="attention")
        tokens += attention(nn.LayerNorm(name="attention_norm")(tokens))
        hidden = dense(nn.LayerNorm(name="mlp_norm")(tokens), self.mlp_ratio * width, "expand")
        return tokens + dense(nn.gelu(hidden), width, "contract")


class PatchEmbedding(nn.Module):
    """Each `patch` samples become one token."""

    patch: int
    width: int

    @nn.compact
    def __call__(self, windows: Float[Array, "n samples"]) -> Float[Array, "n t c"]:
        # With a zero bias, the LayerNorm that follows would keep only a patch's direction: at patch 1, its sign.
        return dense(fold(windows[..., None], self.patch), self.width, "linear", bias_init=nn.initializers.normal(1))


class PatchMerging(nn.Module):
    """Half the tokens at twice the width."""

    @nn.compact
    def __call__(self, tokens: Float[Array, "n t c"]) -> Float[Array, "n half double"]:
        pairs = nn.LayerNorm(name="norm")(fold(tokens, 2))
        return dense(pairs, pairs.shape[-1], "linear", use_bias=False)


class Swin1D(nn.Module):
    """Stages of alternately plain and shifted blocks, averaged over time. `heads` doubles with the width."""

    patch: int
    width: int
    depths: tuple[int, ...]
    heads: int
    window: int
    mlp_ratio: int

    @nn.compact
    def __call__(self, windows: Float[Array, "n samples"], train: bool = False) -> Float[Array, "n d"]:
        tokens = PatchEmbedding(self.patch, self.width, name="embedding")(windows)
        for stage, depth in enumerate(self.depths):
            if stage:
                tokens = PatchMerging(name=f"merge{stage}")(tokens)
            for block in range(depth):
                shift = block % 2 * (self.window // 2)
                name = f"block{stage}_{block}"
                tokens = Block(self.heads * 2**stage, self.window, shift, self.mlp_ratio, name=name)(tokens)
        return nn.LayerNorm(name="norm")(tokens).mean(axis=1)
