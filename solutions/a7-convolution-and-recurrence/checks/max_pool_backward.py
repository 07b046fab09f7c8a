from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, AUTOGRAD, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "max_pool_backward",
    teaches="chapters/18-multi-class-networks.html#ch18-backpropagation",
    minutes=25,
    compare=ACCURACY,
    forbid=[
        *AUTOGRAD,
        "torch.nn.functional.max_unpool2d",
        "torch.nn.MaxUnpool2d",
    ],
)
exercise.example(
    "two separate windows",
    x=np.array([[[1.0, 5.0, 2.0, 0.0], [3.0, 4.0, 7.0, 6.0]]]),
    y_bar=np.array([[[10.0, -20.0]]]),
    size=2,
    stride=2,
)
exercise.example(
    "an overlap and a tie",
    x=np.array([[[1.0, 5.0, 2.0], [3.0, 4.0, 5.0]]]),
    y_bar=np.array([[[10.0, 3.0]]]),
    size=2,
    stride=1,
)


@exercise.probe
def probe(answer, x, y_bar, size, stride):
    return answer(torch.as_tensor(x), torch.as_tensor(y_bar), size, stride)


def pooled(rng, size, stride, spare=0):
    """Maps of distinct values, of either sign, with `spare` unread rows and columns."""
    counts = rng.permutation([2, 3])
    shape = (2, *((counts - 1) * stride + size + spare))
    x = (rng.permutation(np.prod(shape)).reshape(shape) - 0.75 * np.prod(shape)).round() / 10
    return {"x": x, "y_bar": normal(rng, 2, *counts), "size": size, "stride": stride}


@exercise.criterion("windows that tile the image", points=1.5)
def tiled(rng):
    size = between(rng, 2, 3)
    return pooled(rng, size, size)


@exercise.criterion("overlapping windows", points=1)
def overlapping(rng):
    return pooled(rng, between(rng, 3, 4), between(rng, 1, 2))


@exercise.criterion("unread pixels", points=0.5, cases=2, unchanged=True)
def unread(rng, case):
    return pooled(rng, 2, 2 + case % 2, spare=1)


@exercise.criterion("ties, and values that nearly tie", points=1, cases=4)
def tied(rng, case):
    inputs = pooled(rng, 2, 1 + case % 2)
    if case % 4 == 3:
        return inputs | {"x": inputs["x"] / 1e12}
    x = rng.integers(-2, 3, inputs["x"].shape).clip(0).astype(float)
    x[0, :2, :2] = [[2, 2], [1, 2]]
    return inputs | {"x": x}


exercise.mistake(
    "A pixel that wins several windows gets the gradient of only one, as with = or with += "
    "through repeated indices. A pixel that is read twice affects the loss twice.",
    {"+= winners": "= winners"},
)
exercise.mistake(
    "Each tied pixel gets the window's whole gradient, so more flows out than came in.",
    {" / winners.sum(dim=(1, 2))": ""},
)
exercise.mistake(
    "This spreads the gradient over the whole window, which is right for average pooling.",
    {"window == window.amax(dim=(1, 2), keepdim=True)": "window == window"},
)
exercise.mistake(
    "The first of the tied pixels gets everything, as in torch's layer. Here they must share.",
    {
        "window == window.amax(dim=(1, 2), keepdim=True)": (
            "F.one_hot(window.flatten(1).argmax(1), size**2).view(window.shape)"
        )
    },
)
exercise.mistake(
    "The maximum is taken over all the channels together. Each channel is pooled by itself.",
    {
        "window.amax(dim=(1, 2), keepdim=True)": "window.max()",
        "winners.sum(dim=(1, 2))": "winners.sum(dim=(1, 2)).clamp(min=1)",
    },
)
exercise.mistake(
    "Ties are counted over all the channels together. Each channel shares out its own gradient.",
    {"winners.sum(dim=(1, 2))": "winners.sum()"},
)
exercise.mistake(
    "The gradient is multiplied by the winning pixel's value. The maximum has a slope of 1 in "
    "that pixel.",
    {"+= winners": "+= window * winners"},
)
exercise.mistake(
    "The winning pixels get 1, whatever `y_bar` holds. The chain rule multiplies by it.",
    {"y_bar[:, r, s] /": "1 /"},
)
exercise.mistake(
    "Values that are merely close are treated as tied. Compare them exactly.",
    {
        "window == window.amax(dim=(1, 2), keepdim=True)": (
            "torch.isclose(window, window.amax(dim=(1, 2), keepdim=True))"
        )
    },
)
exercise.mistake(
    "A window whose values are all negative passes nothing back. It has a maximum like any other.",
    {
        "keepdim=True)": "keepdim=True).relu()",
        "winners.sum(dim=(1, 2))": "winners.sum(dim=(1, 2)).clamp(min=1)",
    },
)


@exercise.alternative("every window at once, scattered back by the pixels' indices")
def by_scattering(x, y_bar, size, stride):
    pixels = torch.arange(x.numel()).view(x.shape)
    read = pixels.unfold(1, size, stride).unfold(2, size, stride).flatten(3)
    values = x.take(read)
    best = (values == values.amax(3, keepdim=True)).double()
    shares = best / best.sum(3, keepdim=True) * y_bar[..., None]
    return x.new_zeros(x.numel()).index_add(0, read.flatten(), shares.flatten()).view(x.shape)
