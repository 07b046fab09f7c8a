from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "run_cell",
    teaches="chapters/19-recurrent-networks.html#ch19-recurrence",
    level="warm-up",
    minutes=10,
    compare=ACCURACY,
    forbid=["torch.nn.RNN", "torch.nn.RNNCell", "probbook.neural"],
)
exercise.example(
    "one unit",
    x=np.array([[1.0], [0.0]]),
    W=np.array([[0.5]]),
    U=np.array([[2.0]]),
    b=np.array([0.1]),
    start=np.array([-0.3]),
)


@exercise.probe
def probe(answer, x, W, U, b, start, gradients=False):
    tensors = [torch.as_tensor(a).requires_grad_(gradients) for a in (x, W, U, b, start)]
    states = answer(*tensors)
    if not gradients:
        return states
    found = torch.autograd.grad(states.square().sum(), tensors, materialize_grads=True)
    return dict(zip(["x_bar", "W_bar", "U_bar", "b_bar", "start_bar"], found, strict=True))


@exercise.criterion("the states", points=2)
def typical(rng, case):
    steps, d, m = [(4, 3, 2), (3, 3, 3), (1, 2, 3)][case % 3]
    shapes = {"x": (steps, d), "W": (m, d), "U": (m, m), "b": (m,), "start": (m,)}
    return {name: normal(rng, *shape) / 2 for name, shape in shapes.items()}


@exercise.criterion("gradients", points=1, cases=2, unchanged=True)
def differentiated(rng, case):
    return typical(rng, case) | {"gradients": True}


exercise.mistake(
    "U acts as its transpose, as when it multiplies from the wrong side. It is square, so no "
    "shape error warns of it.",
    {"U @ trail[-1]": "trail[-1] @ U"},
)
exercise.mistake(
    "Every step starts again from `start`, so nothing is remembered. Each needs the state that "
    "the last one left.",
    {"trail[-1]": "start"},
)
exercise.mistake("The first state is taken to be zero. It is `start`.", {"[start]": "[0 * start]"})
exercise.mistake(
    "These are the states before each step. The exercise asks for those after it.",
    {"trail[1:]": "trail[:-1]"},
)
exercise.mistake(
    "The result begins with `start`, so it has a row too many.", {"trail[1:]": "trail"}
)
exercise.mistake(
    "Only the last state is returned. The exercise asks for the state after every step.",
    {"torch.stack(trail[1:])": "trail[-1]"},
)
exercise.mistake("The bias is added after the tanh. It belongs inside.", {" + b))": ") + b)"})
exercise.mistake("The bias has no effect.", {" + b)": " + 0 * b)"})
exercise.mistake(
    "The values are right, but the gradient does not flow from one step back to the last. "
    "Detaching the state does that, and so does copying it into a new tensor.",
    {"trail[-1]": "(trail[-1].detach() if len(trail) > 1 else start)"},
)


@exercise.alternative("all the inputs' terms first, then a table filled in")
def filled_in(x, W, U, b, start):
    drive, out, state = x @ W.T + b, x.new_empty(len(x), len(b)), start
    for t in range(len(x)):
        state = (drive[t] + state @ U.T).tanh()
        out[t] = state
    return out
