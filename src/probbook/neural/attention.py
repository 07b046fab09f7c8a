"""Scaled dot-product attention, its masks, and multi-head attention.

A mask is a Boolean tensor, True where a query is allowed to look at a key. That is the
convention of torch's `scaled_dot_product_attention`, and the opposite of the one in
`nn.MultiheadAttention`. To hide padding, use `padding_mask(lengths, S)[:, None]` from
`probbook.neural.recurrent`.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn


def causal_mask(length: int, device: torch.device | None = None) -> Tensor:
    """Allow each position to look at itself and at earlier ones: (length, length).

    >>> from probbook.neural import causal_mask
    >>> causal_mask(3).int().tolist()
    [[1, 0, 0], [1, 1, 0], [1, 1, 1]]
    """
    position = torch.arange(length, device=device)
    return position <= position[:, None]


def attend(
    query: Tensor, key: Tensor, value: Tensor, allowed: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Average the values, weighting each by how well its key matches the query.

    The shapes are query (..., T, d), key (..., S, d) and value (..., S, e), and
    `allowed` broadcasts to (..., T, S). Returns the averages (..., T, e) and the
    weights (..., T, S). A query that is allowed no key gets zeros for both.

    >>> import torch
    >>> from probbook.neural import attend
    >>> value = torch.tensor([[2.0], [4.0]])
    >>> average, weights = attend(torch.ones(1, 3), torch.ones(2, 3), value)
    >>> average.tolist(), weights.tolist()
    ([[3.0]], [[0.5, 0.5]])
    """
    allowed = _as_mask(allowed, query, key)  # True everywhere, if there is none
    scores = query @ key.mT / math.sqrt(key.shape[-1])  # (..., T, S)
    scores = scores.where(allowed, -math.inf)
    weights = scores.softmax(dim=-1).where(allowed, 0)  # not 0/0, if no key is allowed
    return weights @ value, weights


class MultiHeadAttention(nn.Module):
    """Several attentions side by side, each in `width // heads` dimensions.

    >>> import torch
    >>> from probbook.neural import MultiHeadAttention, causal_mask
    >>> x, layer = torch.zeros(2, 5, 8), MultiHeadAttention(width=8, heads=4)
    >>> layer(x, x, causal_mask(5)).shape, layer.weights(x, x).shape
    (torch.Size([2, 5, 8]), torch.Size([2, 4, 5, 5]))
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        _check_heads(width, heads)
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def split(self, x: Tensor) -> Tensor:
        """Turn (batch, T, width) into (batch, heads, T, width // heads)."""
        return x.unflatten(-1, (self.heads, -1)).transpose(-3, -2)

    def project(self, x: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return every head's queries, keys and values."""
        q = self.split(self.query(x))  # (batch, heads, T, width // heads)
        k = self.split(self.key(memory))  # (batch, heads, S, width // heads)
        v = self.split(self.value(memory))
        return q, k, v

    def forward(
        self, x: Tensor, memory: Tensor, allowed: Tensor | None = None
    ) -> Tensor:
        """Let x (batch, T, width) look at memory (batch, S, width), which may be x.

        `allowed` is (T, S), (batch, T, S) or (batch, 1, S). The output has x's shape.
        """
        q, k, v = self.project(x, memory)
        averages, _ = attend(q, k, v, _for_every_head(allowed))
        joined = averages.transpose(-3, -2).flatten(-2)  # (batch, T, width)
        return self.output(joined)

    def weights(
        self, x: Tensor, memory: Tensor, allowed: Tensor | None = None
    ) -> Tensor:
        """Return where each head looks: (batch, heads, T, S)."""
        q, k, v = self.project(x, memory)
        return attend(q, k, v, _for_every_head(allowed))[1]  # (batch, heads, T, S)


def _for_every_head(allowed: Tensor | None) -> Tensor | None:
    return None if allowed is None else allowed.unsqueeze(-3)


def _check_heads(width: int, heads: int) -> None:
    if heads < 1 or width < 1 or width % heads:
        raise ValueError(
            f"width must be a positive multiple of heads, but width is {width} and "
            f"heads is {heads}."
        )


def _as_mask(allowed: Tensor | None, query: Tensor, key: Tensor) -> Tensor:
    if allowed is None:
        return query.new_ones((), dtype=torch.bool)
    if allowed.dtype != torch.bool:
        raise TypeError(
            "The mask must be Boolean, True where a query may look at a key, "
            f"not {allowed.dtype}."
        )
    batch = np.broadcast_shapes(query.shape[:-2], key.shape[:-2])
    shape = (*batch, query.shape[-2], key.shape[-2])
    sizes = zip(reversed(allowed.shape), reversed(shape), strict=False)
    if allowed.ndim > len(shape) or any(a not in (1, s) for a, s in sizes):
        raise ValueError(
            f"A mask of shape {tuple(allowed.shape)} does not fit scores of shape "
            f"{shape}. Its last two axes must be queries and keys."
        )
    return allowed
