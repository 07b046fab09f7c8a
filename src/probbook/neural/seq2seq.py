"""An encoder-decoder that writes sequences of unknown length, with optional attention.

Tokens are integers, of which the first three are reserved. The recurrent layers are
torch's `nn.LSTM`, which runs the LSTM equations in one fused call.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from probbook._arrays import as_count
from probbook.neural.attention import attend
from probbook.neural.recurrent import State, padding_mask

PAD, START, END = 0, 1, 2
RESERVED = 3


def pad(sequences: Iterable[Sequence[int]]) -> Tensor:
    """Close each sequence with END, and fill up to the longest with PAD.

    >>> from probbook.neural import pad
    >>> pad([[5, 6, 7], [8]]).tolist()
    [[5, 6, 7, 2], [8, 2, 0, 0]]
    """
    rows = [[*sequence, END] for sequence in sequences]
    _check_symbols(rows)
    size = max(map(len, rows))
    return torch.tensor([row + [PAD] * (size - len(row)) for row in rows])


def unpad(tokens: Tensor) -> list[list[int]]:
    """Return what comes before the first END in each row of (batch, T) tokens.

    >>> import torch
    >>> from probbook.neural import END, PAD, unpad
    >>> unpad(torch.tensor([[5, 6, 7], [8, END, PAD]]))
    [[5, 6, 7], [8]]
    """
    return [row[: row.index(END)] if END in row else row for row in tokens.tolist()]


def small_embedding(tokens: int, features: int) -> nn.Embedding:
    """Start at a fifth of torch's scale, so that a token does not swamp the state."""
    return nn.Embedding.from_pretrained(torch.randn(tokens, features) / 5, freeze=False)


class Encoding(NamedTuple):
    """All that a decoder is told about its source. Any encoder may return one."""

    memory: Tensor  # (batch, S, width): one vector for each position
    summary: Tensor  # (batch, width): one vector for the whole source
    allowed: Tensor  # (batch, 1, S): False at padding


def reverse(x: Tensor, lengths: Tensor) -> Tensor:
    """Reverse the first `lengths[i]` steps of x[i], leaving the padding at the end.

    >>> import torch
    >>> from probbook.neural.seq2seq import reverse
    >>> reverse(torch.tensor([[1, 2, 3, 0]]), torch.tensor([3])).tolist()
    [[3, 2, 1, 0]]
    """
    steps = torch.arange(x.shape[1], device=x.device)
    mirrored = lengths[:, None] - 1 - steps
    rows = torch.arange(len(x), device=x.device)
    return x[rows[:, None], torch.where(mirrored >= 0, mirrored, steps)]


class BidirectionalLSTM(nn.Module):
    """Two LSTMs that read in opposite directions, each giving half of `width`."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        _check_even(width)
        self.rightward = nn.LSTM(features, width // 2, batch_first=True)
        self.leftward = nn.LSTM(features, width // 2, batch_first=True)

    def forward(self, x: Tensor, lengths: Tensor) -> Encoding:
        """Encode x (batch, S, features), whose row i has `lengths[i]` >= 1 steps."""
        right, _ = self.rightward(x)  # (batch, S, width // 2)
        left, _ = self.leftward(reverse(x, lengths))
        last = torch.arange(len(x), device=x.device), lengths - 1
        return Encoding(
            memory=torch.cat([right, reverse(left, lengths)], dim=-1),
            summary=torch.cat([right[last], left[last]], dim=-1),
            allowed=padding_mask(lengths, x.shape[1])[:, None],
        )


class TokenEncoder(nn.Module):
    """Embed tokens and read them in both directions."""

    def __init__(self, tokens: int, width: int) -> None:
        super().__init__()
        self.embed = small_embedding(tokens, width // 2)
        self.read = BidirectionalLSTM(width // 2, width)

    def forward(self, source: Tensor) -> Encoding:
        """Encode source (batch, S), as made by `pad`."""
        return self.read(self.embed(source), lengths=(source != PAD).sum(dim=1))


class Decoder(nn.Module):
    """Predict each next token from the earlier ones and a context from the source.

    With `attention`, the context is chosen from the memory afresh at every step.
    Without, it is always the summary.
    """

    def __init__(self, tokens: int, width: int, *, attention: bool = True) -> None:
        super().__init__()
        self.embed = small_embedding(tokens, width // 2)
        self.lstm = nn.LSTM(width // 2, width, batch_first=True)
        self.query = nn.Linear(width, width) if attention else None
        self.combine = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, tokens)

    def forward(
        self, previous: Tensor, encoding: Encoding, state: State | None = None
    ) -> tuple[Tensor, Tensor | None, State]:
        """Read the tokens `previous` (batch, T), going on from `state` if given.

        Returns the logits of the tokens that follow them (batch, T, tokens), the
        attention weights (batch, T, S) if there are any, and the LSTM's new state.
        """
        memory, summary, allowed = encoding
        if state is None:
            state = summary[None], summary[None]
        s, state = self.lstm(self.embed(previous), state)  # (batch, T, width)
        if self.query is None:
            context, weights = summary[:, None].expand_as(s), None
        else:
            context, weights = attend(self.query(s), memory, memory, allowed)
        u = torch.tanh(self.combine(torch.cat([s, context], dim=-1)))
        return self.output(u), weights, state


class EncoderDecoder(nn.Module):
    """A model of p(target | source). `encoder` is any module that gives an Encoding.

    >>> from probbook.neural import Decoder, EncoderDecoder, TokenEncoder, pad, unpad
    >>> model = EncoderDecoder(TokenEncoder(9, width=8), Decoder(7, width=8))
    >>> source, target = pad([[3, 8, 4], [5]]), pad([[6], [4, 4]])
    >>> logits, weights = model(source, target)
    >>> logits.shape, weights.shape
    (torch.Size([2, 3, 7]), torch.Size([2, 3, 4]))
    >>> len(unpad(model.greedy(source, limit=10)))
    2
    """

    def __init__(self, encoder: nn.Module, decoder: Decoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.decoder = decoder

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor | None]:
        """Predict each token of target (batch, T) from the true tokens before it.

        Returns logits (batch, T, tokens), and weights (batch, T, S) or None.
        """
        previous = F.pad(target[:, :-1], (1, 0), value=START)
        logits, weights, _ = self.decoder(previous, self.encoder(source))
        return logits, weights

    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the mean negative log-likelihood of the tokens that are not PAD."""
        logits, _ = self(source, target)
        return F.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD)

    @torch.no_grad()
    def greedy(self, source: Tensor, limit: int) -> Tensor:
        """Write the likeliest token, again and again, until END or `limit` tokens.

        Returns (batch, at most `limit`) tokens, with PAD after each row's END.
        """
        encoding, state, written = self.encoder(source), None, []
        token = torch.full((len(source), 1), START, device=source.device)
        finished = torch.zeros_like(token, dtype=torch.bool)
        for _ in range(as_count(limit, "limit", 1)):
            logits, _, state = self.decoder(token, encoding, state)
            logits[..., [PAD, START]] = -torch.inf  # never part of an answer
            token = logits.argmax(dim=-1).masked_fill(finished, PAD)
            written.append(token)
            finished |= token == END
            if finished.all():
                break
        return torch.cat(written, dim=1)


def _check_symbols(rows: list[list[int]]) -> None:
    if not rows:
        raise ValueError("There are no sequences to pad.")
    if any(token < RESERVED for row in rows for token in row[:-1]):
        raise ValueError(
            f"Tokens below {RESERVED} stand for PAD, START and END. Add RESERVED to "
            "the number of each symbol."
        )


def _check_even(width: int) -> None:
    if width < 2 or width % 2:
        raise ValueError(f"width must be positive and even, not {width}.")
