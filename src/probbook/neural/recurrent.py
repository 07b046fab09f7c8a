"""Recurrent cells, written out, and the loop that runs one along a batch of sequences.

A state is a tuple of tensors of shape (batch, hidden) whose first entry is the hidden
state h: `(h,)` for the plain cell and `(h, c)` for the LSTM.
"""

import torch
from torch import Tensor, nn

from probbook._arrays import as_count

State = tuple[Tensor, ...]


class Cell(nn.Module):
    """The parameters of `blocks` affine maps W x + U h + b, stacked in one.

    They start uniform on ±1/√hidden_size, like those of torch's own cells.
    """

    blocks = 1
    state_parts = 1

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.input_size = as_count(input_size, "input_size", 1)
        self.hidden_size = as_count(hidden_size, "hidden_size", 1)
        rows = self.blocks * hidden_size
        self.W = nn.Parameter(torch.empty(rows, input_size))
        self.U = nn.Parameter(torch.empty(rows, hidden_size))
        self.b = nn.Parameter(torch.empty(rows))
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(hidden_size**-0.5), hidden_size**-0.5)

    def initial_state(self, batch_size: int) -> State:
        """Return the all-zero state, on the device of the weights."""
        shape = (batch_size, self.hidden_size)
        return tuple(self.U.new_zeros(shape) for _ in range(self.state_parts))


class RNNCell(Cell):
    """One step of a plain recurrent network. `x` has shape (batch, input_size).

    >>> import torch
    >>> from probbook.neural import RNNCell
    >>> cell = RNNCell(3, 5)
    >>> (h,) = cell(torch.ones(2, 3), cell.initial_state(2))
    >>> h.shape
    torch.Size([2, 5])
    """

    def forward(self, x: Tensor, state: State) -> State:
        (h,) = state
        h = torch.tanh(x @ self.W.T + h @ self.U.T + self.b)
        return (h,)


class LSTMCell(Cell):
    """One step of a long short-term memory. `x` has shape (batch, input_size).

    The blocks of W, U and b are in torch's order: input gate, forget gate, candidate,
    output gate.

    >>> import torch
    >>> from probbook.neural import LSTMCell
    >>> cell = LSTMCell(3, 5)
    >>> h, c = cell(torch.ones(2, 3), cell.initial_state(2))
    >>> c.shape
    torch.Size([2, 5])
    """

    blocks = 4
    state_parts = 2

    def gates(self, x: Tensor, h: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the input gate, forget gate, candidate and output gate."""
        a = x @ self.W.T + h @ self.U.T + self.b  # (batch, 4 * hidden)
        a_i, a_f, a_g, a_o = a.chunk(4, dim=-1)
        i = torch.sigmoid(a_i)
        f = torch.sigmoid(a_f)
        g = torch.tanh(a_g)
        o = torch.sigmoid(a_o)
        return i, f, g, o

    def forward(self, x: Tensor, state: State) -> State:
        h, c = state
        i, f, g, o = self.gates(x, h)
        c = f * c + i * g
        h = o * torch.tanh(c)
        return h, c


def padding_mask(lengths: Tensor, steps: int) -> Tensor:
    """Return a (batch, steps) mask that is True at real steps and False at padding.

    >>> import torch
    >>> from probbook.neural import padding_mask
    >>> padding_mask(torch.tensor([1, 3]), 3).tolist()
    [[True, False, False], [True, True, True]]
    """
    if lengths.ndim != 1 or lengths.is_floating_point():
        raise ValueError("lengths must hold one whole number for each sequence.")
    # A meta tensor has no values to check.
    if not lengths.is_meta and ((lengths < 0) | (lengths > steps)).any():
        raise ValueError(f"Each length must lie between 0 and the {steps} steps given.")
    return torch.arange(steps, device=lengths.device) < lengths[:, None]


def _check_batch(cell: Cell, inputs: Tensor, lengths: Tensor | None) -> None:
    if inputs.ndim != 3 or inputs.shape[1] == 0 or inputs.shape[2] != cell.input_size:
        raise ValueError(
            f"inputs must have shape (batch, steps, {cell.input_size}) with at least "
            f"one step, not {tuple(inputs.shape)}."
        )
    if lengths is not None and lengths.shape != (len(inputs),):
        raise ValueError(
            f"lengths must have shape ({len(inputs)},), not {tuple(lengths.shape)}."
        )


def unroll(
    cell: Cell,
    inputs: Tensor,
    lengths: Tensor | None = None,
    state: State | None = None,
) -> tuple[Tensor, State]:
    """Run a cell along `inputs`, of shape (batch, steps, input_size).

    Return every hidden state, (batch, steps, hidden_size), and the last state. With
    `lengths`, a sequence's state stops changing after its last real step.

    >>> import torch
    >>> from probbook.neural import LSTMCell, unroll
    >>> lengths = torch.tensor([4, 2])
    >>> hidden, (h, c) = unroll(LSTMCell(3, 5), torch.ones(2, 4, 3), lengths)
    >>> torch.equal(h[1], hidden[1, 1])
    True
    """
    _check_batch(cell, inputs, lengths)
    if state is None:
        state = cell.initial_state(len(inputs))
    if lengths is not None:
        real = padding_mask(lengths.to(inputs.device), inputs.shape[1])[..., None]
        inputs = inputs.where(real, 0)  # or NaN padding would reach the gradients
    hidden = []
    for t, x in enumerate(inputs.unbind(dim=1)):
        new = cell(x, state)
        if lengths is not None:  # a sequence that has ended keeps its old state
            new = tuple(a.where(real[:, t], b) for a, b in zip(new, state, strict=True))
        state = new
        hidden.append(state[0])
    return torch.stack(hidden, dim=1), state
