from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "normalise_layer",
    teaches="chapters/22-transformers.html#ch22-block",
    level="warm-up",
    minutes=10,
    compare=ACCURACY,
    forbid=[
        "torch.nn.functional.layer_norm",
        "torch.layer_norm",
        "torch.nn.LayerNorm",
        "probbook.neural",
        "torch.nn.functional.group_norm",
        "torch.nn.functional.instance_norm",
    ],
)
exercise.example(
    "one vector", x=np.array([1.0, 5.0]), gamma=np.array([2.0, 3.0]), beta=np.array([0.5, 0.0])
)


@exercise.probe
def probe(answer, x, gamma, beta, gradients=False):
    tensors = [torch.as_tensor(a).requires_grad_(gradients) for a in (x, gamma, beta)]
    result = answer(*tensors)
    if not gradients:
        return result
    found = torch.autograd.grad(result.sin().sum(), tensors, materialize_grads=True)
    return dict(zip(["x_bar", "gamma_bar", "beta_bar"], found, strict=True))


@exercise.criterion("one, two or three axes", points=1.5)
def typical(rng, case):
    shape = [(3, 4), (2, 2, 3), (5,)][case % 3]
    d = shape[-1]
    return {"x": 2 * normal(rng, *shape) + 1, "gamma": normal(rng, d), "beta": normal(rng, d)}


@exercise.criterion("entries that are nearly or exactly equal", points=1, cases=2)
def flat(rng):
    inputs = typical(rng, 0)
    return inputs | {"x": (inputs["x"] * [[0], [1e-3], [1e-2]] + 2).round(6)}


@exercise.criterion("gradients", points=0.5, cases=2, unchanged=True)
def differentiated(rng, case):
    return typical(rng, case) | {"gradients": True}


exercise.mistake(
    "The variance divides by d − 1, as torch's `var` and `std` do by default. Here it divides by "
    "d.",
    {"gaps.square().mean(dim=-1, keepdim=True)": "x.var(dim=-1, keepdim=True)"},
)
exercise.mistake(
    "ε is added to the standard deviation. It belongs under the root, with the variance.",
    {"(power + 1e-5).sqrt()": "(power.sqrt() + 1e-5)"},
)
exercise.mistake(
    "ε is missing, which matters when a vector's entries are nearly equal.", {" + 1e-5": ""}
)
exercise.mistake("The entries are divided by their variance, and not by its root.", {".sqrt()": ""})
exercise.mistake(
    "The statistics are taken across the first axis, as in batch normalisation. Each vector "
    "should use its own.",
    {"x.mean(dim=-1": "x.mean(dim=0", ").mean(dim=-1": ").mean(dim=0"},
)
exercise.mistake(
    "The statistics are taken over the whole tensor. Each vector should use its own.",
    {"x.mean(dim=-1, keepdim=True)": "x.mean()", ").mean(dim=-1, keepdim=True)": ").mean()"},
)
exercise.mistake(
    "The vectors are scaled but not centred.", {"x - x.mean(dim=-1, keepdim=True)": "x"}
)
exercise.mistake(
    "`beta` is scaled by `gamma` too. It should be added after the multiplication.",
    {"beta + gamma": "beta * gamma + gamma"},
)
exercise.mistake(
    "The values are right, but the mean and the variance are treated as constants. They depend on "
    "x too.",
    {
        "x.mean(dim=-1, keepdim=True)": "x.mean(dim=-1, keepdim=True).detach()",
        "(power +": "(power.detach() +",
    },
)


@exercise.alternative("torch's variance and reciprocal root")
def by_var_mean(x, gamma, beta):
    spread, middle = torch.var_mean(x, -1, correction=0, keepdim=True)
    return torch.addcmul(beta, (x - middle) * torch.rsqrt(spread + 0.00001), gamma)
