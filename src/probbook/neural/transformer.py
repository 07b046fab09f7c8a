"""Sinusoidal positions, the transformer block, and a next-character model."""

import torch
from torch import Tensor, nn

from probbook._arrays import as_count
from probbook.neural.attention import MultiHeadAttention, causal_mask


def sinusoidal_positions(length: int, width: int) -> Tensor:
    """Return one row for each position: a sine and a cosine at each frequency.

    >>> from probbook.neural import sinusoidal_positions
    >>> sinusoidal_positions(length=5, width=4)[0].tolist()
    [0.0, 1.0, 0.0, 1.0]
    """
    t = torch.arange(length)[:, None]
    frequency = 10_000 ** (-torch.arange(0, width, 2) / width)
    pairs = torch.stack([torch.sin(frequency * t), torch.cos(frequency * t)], dim=-1)
    return pairs.flatten(1)[:, :width]  # (length, width)


class TransformerBlock(nn.Module):
    """Self-attention, then an MLP, each reading a normalised x and adding to x.

    This is `nn.TransformerEncoderLayer` with `norm_first=True` and no dropout.

    >>> import torch
    >>> from probbook.neural import TransformerBlock
    >>> TransformerBlock(width=8, heads=2)(torch.zeros(3, 5, 8)).shape
    torch.Size([3, 5, 8])
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention = MultiHeadAttention(width, heads)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor, allowed: Tensor | None = None) -> Tensor:
        """Return the new x, of the same shape: (batch, T, width)."""
        z = self.attention_norm(x)
        x = x + self.attention(z, z, allowed)
        x = x + self.mlp(self.mlp_norm(x))
        return x


class CharacterTransformer(nn.Module):
    """Predict each next character from at most `context` characters before it.

    Padding at the end of a row needs no mask of its own: it lies in the future of
    every real character.

    >>> import torch
    >>> from probbook.neural import CharacterTransformer
    >>> model = CharacterTransformer(30, context=16, width=8, heads=2, layers=3)
    >>> codes = torch.zeros(4, 10, dtype=torch.long)
    >>> model(codes).shape, len(model.attention_maps(codes))
    (torch.Size([4, 10, 30]), 3)
    """

    positions: Tensor

    def __init__(
        self, characters: int, *, context: int, width: int, heads: int, layers: int
    ) -> None:
        super().__init__()
        self.context = as_count(context, "context", 1)
        self.embed = nn.Embedding(characters, width)
        self.register_buffer("positions", sinusoidal_positions(context, width))
        self.blocks = nn.ModuleList(
            TransformerBlock(width, heads) for _ in range(as_count(layers, "layers"))
        )
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, characters)

    def inputs(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """Return what the first block reads, (batch, T, width), and the mask."""
        _check_codes(codes, self.context)
        length = codes.shape[1]
        x = self.embed(codes) + self.positions[:length]  # (batch, T, width)
        return x, causal_mask(length, codes.device)

    def forward(self, codes: Tensor) -> Tensor:
        """Map codes (batch, T) to the logits of what follows (batch, T, characters)."""
        x, allowed = self.inputs(codes)
        for block in self.blocks:
            x = block(x, allowed)
        return self.output(self.norm(x))

    def attention_maps(self, codes: Tensor) -> list[Tensor]:
        """Return each block's attention weights, (batch, heads, T, T)."""
        x, allowed = self.inputs(codes)
        maps = []
        for block in self.blocks:
            assert isinstance(block, TransformerBlock)
            z = block.attention_norm(x)
            maps.append(block.attention.weights(z, z, allowed))
            x = block(x, allowed)
        return maps


def _check_codes(codes: Tensor, context: int) -> None:
    if codes.ndim != 2 or not 1 <= codes.shape[1] <= context:
        raise ValueError(
            f"codes must have shape (batch, T) with T from 1 to the context of "
            f"{context}, not {tuple(codes.shape)}. Pass codes[:, -{context}:] to keep "
            "the end of a longer text."
        )
