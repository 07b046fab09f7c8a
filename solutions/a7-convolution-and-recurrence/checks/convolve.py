from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "convolve",
    teaches="chapters/18-multi-class-networks.html#ch18-cnn",
    minutes=35,
    compare=ACCURACY,
    forbid=[
        "torch.nn.functional.conv1d",
        "torch.nn.functional.conv2d",
        "torch.nn.functional.conv3d",
        "torch.nn.functional.conv_transpose2d",
        "torch.nn.functional.unfold",
        "torch.convolution",
        "torch.nn.Conv2d",
        "torch.nn.Unfold",
        "scipy.ndimage",
        "scipy.signal",
    ],
    seconds=10,
)
SMALL = {
    "x": np.arange(9.0).reshape(1, 1, 3, 3),
    "weight": np.array([[[[1.0, 0.0], [2.0, -1.0]]]]),
    "bias": np.array([0.5]),
}
exercise.example("a plain filter", **SMALL, stride=1, dilation=1, padding=0)
exercise.example("all three options", **SMALL, stride=2, dilation=2, padding=1)
exercise.example("gradients", **SMALL, stride=2, dilation=1, padding=1, gradients=True)


@exercise.probe
def probe(answer, x, weight, bias, stride, dilation, padding, gradients=False):
    tensors = [torch.as_tensor(a).requires_grad_(gradients) for a in (x, weight, bias)]
    maps = answer(*tensors, stride, dilation, padding)
    if not gradients:
        return maps
    found = torch.autograd.grad(maps.square().sum(), tensors, materialize_grads=True)
    return dict(zip(["x_bar", "weight_bar", "bias_bar"], found, strict=True))


def layer(rng, stride, dilation, padding):
    kernel = rng.permutation([2, 3])
    channels, filters = between(rng, 2, 3), between(rng, 1, 3)
    spare = rng.permutation([stride, stride + 1])  # one axis fits exactly, the other does not
    height, width = np.maximum(dilation * (kernel - 1) + 1 + spare - 2 * padding, 2)
    return {
        "x": normal(rng, between(rng, 1, 2), channels, height, width),
        "weight": normal(rng, filters, channels, *kernel),
        "bias": normal(rng, filters),
        "stride": stride,
        "dilation": dilation,
        "padding": padding,
    }


@exercise.criterion("several channels and filters", points=1.5)
def plain(rng):
    return layer(rng, 1, 1, 0)


@exercise.criterion("stride and padding", points=1.5)
def strided(rng, case):
    stride, padding = [(2, 1), (3, 2), (1, 2)][case % 3]
    return layer(rng, stride, 1, padding)


@exercise.criterion("dilation too", points=1, cases=4)
def dilated(rng, case):
    return layer(rng, *[(1, 2, 0), (2, 3, 1), (3, 2, 1), (2, 2, 0)][case % 4])


@exercise.criterion("gradients", points=1, cases=2, unchanged=True)
def differentiated(rng):
    return layer(rng, 2, 3, 1) | {"gradients": True}


exercise.mistake(
    "The result is that of the flipped filter, as in signal processing. Either the filter or the "
    "patch under it is read backwards.",
    {"weight[:, :, u, v]": "weight.flip(2, 3)[:, :, u, v]"},
)
exercise.mistake(
    "The output has the right size, but the filter's entries still read adjacent pixels.",
    {"u * dilation, v * dilation": "u, v"},
)
exercise.mistake(
    "The bias is added once for each input channel. It belongs outside the sum over channels.",
    {"bias[:, None, None]": "bias[:, None, None] * x.shape[1]"},
)
exercise.mistake(
    "The values are right, but autograd cannot trace them back to all of the arguments.",
    {"return maps": "return maps.detach()"},
)
exercise.mistake("The bias has no effect.", {"bias[:, None, None]": "0 * bias[:, None, None]"})
exercise.mistake(
    "The bias is added once for each position of the filter. It belongs outside that sum.",
    {"bias[:, None, None]": "bias[:, None, None] * filter_height * filter_width"},
)
exercise.mistake(
    "The input channels are averaged. Each output sums over them.",
    {"weight[:, :, u, v])": "weight[:, :, u, v]) / x.shape[1]"},
)
exercise.mistake(
    "All the padding is added at the bottom and the right. Each end of each axis gets `padding` "
    "zeros.",
    {"[padding] * 4": "[0, 2 * padding] * 2"},
)
exercise.mistake(
    "The padding is added at only one end of each axis, so the output is too small.",
    {"[padding] * 4": "[padding, 0] * 2"},
)
exercise.mistake(
    "The border copies the edge pixels. It should hold zeros.",
    {"[padding] * 4": '[padding] * 4, mode="replicate"'},
)
exercise.mistake(
    "The stride has no effect: there is an output at every position.",
    {"    padded = F": "    stride = 1\n    padded = F"},
)
exercise.mistake(
    "Only the last position of the filter counts. Each should add to what the others gave.",
    {"maps = maps + ": "maps = bias[:, None, None] + "},
)


@exercise.alternative("one output at a time, skipping pixels outside the image")
def by_outputs(x, weight, bias, stride, dilation, padding):
    counts = [
        (x.shape[a] + 2 * padding - dilation * (weight.shape[a] - 1) - 1) // stride + 1
        for a in (2, 3)
    ]
    out = x.new_zeros(len(x), len(bias), *counts)
    for r, s, u, v in product(*map(range, [*counts, *weight.shape[2:]])):
        i, j = r * stride - padding + u * dilation, s * stride - padding + v * dilation
        if 0 <= i < x.shape[2] and 0 <= j < x.shape[3]:
            out[:, :, r, s] += x[:, :, i, j] @ weight[:, :, u, v].T
    return out + bias.view(-1, 1, 1)
