"""Two classifiers that map an input to one logit for each class."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from probbook._arrays import as_count


def _check_examples(x: Tensor, shape: tuple[int, ...]) -> None:
    if x.shape[1:] != shape:
        wanted = ", ".join(map(str, shape))
        raise ValueError(f"x must have shape (batch, {wanted}), not {tuple(x.shape)}.")


def _check_layers(sizes: tuple[int, ...]) -> None:
    if len(sizes) < 2:
        raise ValueError("Give at least the input and output sizes: MLP(784, 10).")
    for size in sizes:
        as_count(size, "each layer's size", 1)


class MLP(nn.Module):
    """A multilayer perceptron with ReLU hidden units.

    `sizes` counts the inputs, the units of each hidden layer and the classes. With no
    hidden layer this is softmax regression.

    >>> import torch
    >>> from probbook.neural import MLP
    >>> MLP(784, 128, 10)(torch.zeros(5, 784)).shape
    torch.Size([5, 10])
    """

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        _check_layers(sizes)
        self.input_shape = sizes[:1]
        *hidden, last = (nn.Linear(m, n) for m, n in pairwise(sizes))
        self.hidden = nn.ModuleList(hidden)
        self.output = last

    def forward(self, x: Tensor) -> Tensor:
        """Return the logits for a batch of examples."""
        _check_examples(x, self.input_shape)
        h = x
        for layer in self.hidden:
            h = torch.relu(layer(h))
        return self.output(h)  # logits, (batch, classes)


class CNN(nn.Module):
    """A convolutional network for grey images of 28 × 28 pixels.

    `first` and `second` count the filters of its two convolutional layers.

    >>> import torch
    >>> from probbook.neural import CNN
    >>> CNN()(torch.zeros(5, 1, 28, 28)).shape
    torch.Size([5, 10])
    """

    def __init__(self, first: int = 16, second: int = 32, classes: int = 10) -> None:
        super().__init__()
        _check_layers((first, second, classes))
        self.conv1 = nn.Conv2d(1, first, kernel_size=5)
        self.conv2 = nn.Conv2d(first, second, kernel_size=5)
        self.output = nn.Linear(second * 4 * 4, classes)

    def features(self, x: Tensor) -> Tensor:
        """Return what the last layer sees, of shape (batch, second * 16)."""
        _check_examples(x, (1, 28, 28))
        h = torch.relu(self.conv1(x))  # (batch, first, 24, 24)
        h = F.max_pool2d(h, 2)  # (batch, first, 12, 12)
        h = torch.relu(self.conv2(h))  # (batch, second, 8, 8)
        h = F.max_pool2d(h, 2)  # (batch, second, 4, 4)
        return h.flatten(start_dim=1)

    def forward(self, x: Tensor) -> Tensor:
        """Return the logits for a batch of images."""
        return self.output(self.features(x))  # logits, (batch, classes)
