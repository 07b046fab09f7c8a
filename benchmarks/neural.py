"""Training steps beside torch's own layers. For a subset: `python -m benchmarks.neural REGEX`.

Both sides start from the same weights, and must give the same outputs.
"""

import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.race import Call, Clock, Race, close, main, results
from benchmarks.timing import Row
from probbook.neural.attention import MultiHeadAttention, causal_mask
from probbook.neural.recurrent import Cell, LSTMCell, RNNCell, unroll
from probbook.neural.transformer import CharacterTransformer, TransformerBlock

HEADS, CHARACTERS = 4, 68
SHAPES = [(16, 32, 64), (8, 128, 128), (4, 300, 64), (2, 512, 128), (1, 1024, 64), (1, 2048, 128)]
SHAPES += [(1, 4096, 128)]
SAME = close(1e-3)


def training_step(model: nn.Module, forward: Callable[[], Tensor]) -> Call:
    """A learning rate of 0 costs as much as any other, and keeps the two sides equal."""
    optimiser = torch.optim.AdamW(model.parameters(), lr=0, fused=True)

    def step() -> object:
        optimiser.zero_grad()
        output = forward()
        output.square().mean().backward()
        optimiser.step()
        return output.detach().numpy()

    return step


def copy_attention(ours: MultiHeadAttention, theirs: nn.MultiheadAttention) -> None:
    maps = ours.query, ours.key, ours.value
    theirs.in_proj_weight = nn.Parameter(torch.cat([linear.weight for linear in maps]))
    theirs.in_proj_bias = nn.Parameter(torch.cat([linear.bias for linear in maps]))
    theirs.out_proj.load_state_dict(ours.output.state_dict())


def attention(batch: int, length: int, width: int, causal: bool) -> Race:
    ours, theirs = (
        MultiHeadAttention(width, HEADS),
        nn.MultiheadAttention(width, HEADS, batch_first=True),
    )
    copy_attention(ours, theirs)
    x = torch.randn(batch, length, width, requires_grad=True)
    allowed = causal_mask(length) if causal else None
    penalty = nn.Transformer.generate_square_subsequent_mask(length) if causal else None

    def peer(weights: bool) -> Call:
        how = {"need_weights": weights, "average_attn_weights": False, "is_causal": causal}
        return training_step(theirs, lambda: theirs(x, x, x, attn_mask=penalty, **how)[0])

    name = f"{'Causal' if causal else 'Unmasked'} attention, {batch} × {length} × {width}"
    step = training_step(ours, lambda: ours(x, x, allowed))
    return Race(name, step, {"fused": peer(False), "with weights": peer(True)}, SAME)


def transformer(batch: int, length: int, width: int) -> Race:
    ours = CharacterTransformer(CHARACTERS, context=length, width=width, heads=HEADS, layers=2)
    layers = nn.ModuleList()
    for block in ours.blocks:
        assert isinstance(block, TransformerBlock)
        layer = nn.TransformerEncoderLayer(
            width, HEADS, 4 * width, 0, batch_first=True, norm_first=True
        )
        copy_attention(block.attention, layer.self_attn)
        layer.linear1.load_state_dict(block.mlp[0].state_dict())
        layer.linear2.load_state_dict(block.mlp[2].state_dict())
        layers.append(layer)
    codes = torch.randint(CHARACTERS, (batch, length))
    penalty = nn.Transformer.generate_square_subsequent_mask(length)

    def theirs() -> Tensor:
        x = ours.embed(codes) + ours.positions
        for layer in layers:
            x = layer(x, penalty, is_causal=True)
        return ours.output(ours.norm(x))

    parts = nn.ModuleList([ours.embed, layers, ours.norm, ours.output])
    name = f"Transformer, 2 layers, {batch} × {length} × {width}"
    step = training_step(ours, lambda: ours(codes))
    return Race(name, step, {"torch": training_step(parts, theirs)}, SAME)


def recurrent(cell: Cell, fused: nn.RNNBase, batch: int, length: int) -> Race:
    weights = cell.W, cell.U, cell.b, torch.zeros_like(cell.b)
    fused.load_state_dict(dict(zip(fused.state_dict(), weights, strict=True)))
    x = torch.randn(batch, length, cell.input_size)
    return Race(
        f"{type(cell).__name__} unrolled, {batch} × {length} × {cell.hidden_size}",
        training_step(cell, lambda: unroll(cell, x)[0]),
        {f"nn.{type(fused).__name__}": training_step(fused, lambda: fused(x)[0])},
        SAME,
    )


def attention_races() -> Iterator[Race]:
    for shape in SHAPES:
        yield attention(*shape, causal=True)
        yield attention(*shape, causal=False)
        yield transformer(*shape)


def recurrent_races() -> Iterator[Race]:
    for length, width in [(32, 64), (128, 256)]:
        for cell, fused in [(RNNCell, nn.RNN), (LSTMCell, nn.LSTM)]:
            yield recurrent(cell(width, width), fused(width, width, batch_first=True), 32, length)


def measure(pattern: str, clock: Clock) -> Iterator[Row]:
    torch.manual_seed(0)
    for result in results(chain(attention_races(), recurrent_races()), pattern, clock):
        yield result.row(goal=None)


def rows(scratch: Path) -> Iterator[Row]:
    return measure("", time.perf_counter)


if __name__ == "__main__":
    main(measure)
