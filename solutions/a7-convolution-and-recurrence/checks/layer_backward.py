from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, AUTOGRAD, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "layer_backward",
    teaches="chapters/18-multi-class-networks.html#ch18-backpropagation",
    level="warm-up",
    minutes=10,
    outputs=("x_bar", "W_bar", "b_bar"),
    compare=ACCURACY,
    forbid=AUTOGRAD,
)
exercise.example(
    "one unit on and one off",
    x=np.array([[1.0, 2.0]]),
    W=np.array([[3.0, 1.0], [-2.0, 0.5]]),
    b=np.array([0.5, 0.25]),
    h_bar=np.array([[10.0, 7.0]]),
)


@exercise.probe
def probe(answer, x, W, b, h_bar):
    return answer(*map(torch.as_tensor, (x, W, b, h_bar)))


@exercise.criterion("a batch of examples", points=2)
def typical(rng, case):
    n, d, m = [(4, 2, 3), (3, 3, 3), (2, 3, 4)][case % 3]
    while True:
        x, W, b = normal(rng, n, d), normal(rng, m, d), normal(rng, m)
        before = x @ W.T + b
        bias_matters = np.any((before > 0) != (before > b))
        if np.abs(before).min() > 1e-3 and 0.3 < np.mean(before > 0) < 0.8 and bias_matters:
            return {"x": x, "W": W, "b": b, "h_bar": normal(rng, n, m)}


@exercise.criterion("a unit at exactly 0", points=1, cases=2, split=False, unchanged=True)
def corner(rng, case):
    x, W = (rng.choice([-2.0, -1.0, 1.0, 3.0], shape) for shape in [(2, 2), (3, 2)])
    b = np.array([0, 1.5, 2.5]) - W @ x[case % 2]
    return {"x": x, "W": W, "b": b, "h_bar": rng.uniform(0.5, 3, (2, 3)).round(2)}


exercise.mistake(
    "The gradient passes through units that are off. The ReLU is flat there, so they should block "
    "it.",
    {" * active": ""},
)
exercise.mistake(
    "The ReLU is applied to the gradient itself. Which units pass it on depends on the forward "
    "pass, and not on its sign.",
    {"x @ W.T + b > 0": "h_bar > 0"},
)
exercise.mistake(
    "The gradient is multiplied by the ReLU's output. It should be multiplied by its slope.",
    {"x @ W.T + b > 0": "(x @ W.T + b).relu()"},
)
exercise.mistake("The bias is left out when deciding which units are on.", {" + b > 0": " > 0"})
exercise.mistake(
    "A unit at exactly 0 passes its gradient on. The exercise takes the slope there to be 0.",
    {"> 0": ">= 0"},
)
exercise.mistake(
    "The parameters' gradients are averaged over the rows. Any averaging is already in `h_bar`, "
    "so the rows' contributions add.",
    {"passed.T @ x, passed.sum(dim=0)": "passed.T @ x / len(x), passed.mean(dim=0)"},
)
exercise.mistake(
    "The bias's gradient is averaged over the rows. Each row uses the same bias, so their "
    "contributions add.",
    {"passed.sum": "passed.mean"},
)
exercise.mistake(
    "The bias's gradient skips the ReLU. The bias is added before it, like the weights' term.",
    {"passed.sum": "h_bar.sum"},
)
exercise.mistake(
    "The input's gradient skips the ReLU. It too reaches the loss only through units that are on.",
    {"passed @ W": "h_bar @ W"},
)


@exercise.alternative("one row at a time, with outer products")
def by_rows(x, W, b, h_bar):
    deltas = [g.where(W @ row + b > 0, 0) for row, g in zip(x, h_bar, strict=True)]
    outers = [torch.outer(delta, row) for delta, row in zip(deltas, x, strict=True)]
    return torch.stack([W.T @ delta for delta in deltas]), sum(outers), sum(deltas)
