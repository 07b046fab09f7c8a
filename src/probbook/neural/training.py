"""The one training loop that every network in the book uses."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from probbook._arrays import as_count
from probbook.neural._progress import progress_bar


@dataclass
class History:
    """The loss at each step of training, and its gradient's norm before clipping."""

    losses: list[float] = field(default_factory=list)
    gradient_norms: list[float] = field(default_factory=list)

    def record(self, loss: float, gradient_norm: float) -> None:
        """Note one step, or stop the run before a NaN reaches the weights."""
        if not (math.isfinite(loss) and math.isfinite(gradient_norm)):
            raise FloatingPointError(
                f"At step {len(self.losses)} the loss is {loss} and its gradient has "
                f"norm {gradient_norm}. Look for NaN in the data, or lower the "
                "learning rate."
            )
        self.losses.append(loss)
        self.gradient_norms.append(gradient_norm)


def warm_up_and_decay(done: float) -> float:
    """Scale the learning rate: up over the first 5% of a run, then down to zero.

    `done` is the fraction of the run that has passed.

    >>> from probbook.neural import warm_up_and_decay
    >>> [round(warm_up_and_decay(done), 2) for done in (0.025, 0.05, 0.525, 1)]
    [0.5, 1.0, 0.5, 0.0]
    """
    return min(done / 0.05, (1 - done) / 0.95)


def minibatches(*tensors: Tensor, size: int) -> Iterator[tuple[Tensor, ...]]:
    """Yield matching rows of the tensors without end, reshuffling after each pass.

    The order follows from `torch.manual_seed`. A pass drops any rows left over, so
    every batch has the same size.

    >>> import torch
    >>> from probbook.neural import minibatches
    >>> x, y = next(minibatches(torch.zeros(10, 3), torch.zeros(10), size=4))
    >>> x.shape, y.shape
    (torch.Size([4, 3]), torch.Size([4]))
    """
    counts = [len(tensor) for tensor in tensors]
    if len(set(counts)) != 1 or counts[0] == 0:
        raise ValueError(f"Pass tensors with equal, non-zero row counts, not {counts}.")
    n = counts[0]
    size = min(as_count(size, "size", 1), n)
    while True:
        for rows in torch.randperm(n)[: n - n % size].split(size):
            yield tuple(tensor[rows] for tensor in tensors)


def _check_settings(steps: int, learning_rate: float, clip: float) -> None:
    as_count(steps, "steps", 1)
    if not 0 < learning_rate < math.inf:
        raise ValueError(f"learning_rate must be positive, not {learning_rate}.")
    if not clip > 0:
        raise ValueError(f"clip must be positive (math.inf for none), not {clip}.")


def train(
    model: nn.Module,
    batch_loss: Callable[[], Tensor],
    *,
    steps: int,
    learning_rate: float = 3e-3,
    weight_decay: float = 0.0,
    clip: float = 1.0,
    schedule: Callable[[float], float] = warm_up_and_decay,
) -> History:
    """Minimise a loss with AdamW, and leave the model in evaluation mode.

    `batch_loss()` draws a fresh batch and returns the model's loss on it. A gradient
    longer than `clip` is shortened to that length. `schedule` maps the fraction of
    the run that has passed to a multiplier for the learning rate.

    >>> import torch
    >>> from torch import nn
    >>> from probbook.neural import train
    >>> model = nn.Linear(1, 1)
    >>> x = torch.linspace(-1, 1, 20)[:, None]
    >>> def batch_loss():
    ...     return (model(x) - 2 * x).square().mean()
    >>> history = train(model, batch_loss, steps=200, learning_rate=0.1)
    >>> round(model.weight.item(), 1)
    2.0
    """
    _check_settings(steps, learning_rate, clip)
    parameters = list(model.parameters())
    optimiser = torch.optim.AdamW(parameters, weight_decay=weight_decay, fused=True)
    history = History()
    model.train()
    with progress_bar(steps) as bar:
        for step in bar:
            loss = batch_loss()
            optimiser.zero_grad()
            loss.backward()
            norm = nn.utils.clip_grad_norm_(parameters, clip)
            history.record(loss.item(), norm.item())
            rate = learning_rate * schedule((step + 0.5) / steps)
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            bar.set_postfix(loss=history.losses[-1], refresh=False)
    model.eval()
    return history
