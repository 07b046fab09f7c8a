from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "gru_step",
    teaches="chapters/20-lstms.html#ch20-cell",
    minutes=20,
    compare=ACCURACY,
)
exercise.example(
    "two units",
    x=np.array([[1.0]]),
    h=np.array([[0.5, -1.0]]),
    W=np.array([[1.0], [-1.0], [0.5], [0.0], [1.0], [0.5]]),
    U=np.array([[0.0, 1.0], [1.0, 0.0], [0.5, 0.5], [1.0, -1.0], [1.0, 2.0], [-1.0, 0.5]]),
    b=np.array([0.0, 0.5, -1.0, 0.0, 0.2, 0.0]),
)
exercise.example(
    "gradients, with the reset gate shut",
    x=np.array([[1.0]]),
    h=np.array([[0.5]]),
    W=np.array([[1.0], [0.5], [-1.0]]),
    U=np.array([[0.5], [1.0], [2.0]]),
    b=np.array([-1000.0, 0.0, 0.5]),
    gradients=True,
)


@exercise.probe
def probe(answer, x, h, W, U, b, gradients=False):
    tensors = [torch.as_tensor(a).requires_grad_(gradients) for a in (x, h, W, U, b)]
    state = answer(*tensors)
    if not gradients:
        return state
    found = torch.autograd.grad(state.square().sum(), tensors, materialize_grads=True)
    return dict(zip(["x_bar", "h_bar", "W_bar", "U_bar", "b_bar"], found, strict=True))


@exercise.criterion("the new state", points=2.5)
def typical(rng, units=(2, 3)):
    n, d, m = between(rng, 1, 3), between(rng, 1, 4), between(rng, *units)
    return {
        "x": normal(rng, n, d),
        "h": rng.uniform(-1, 1, (n, m)).round(2),
        "W": normal(rng, 3 * m, d),
        "U": normal(rng, 3 * m, m),
        "b": normal(rng, 3 * m),
    }


@exercise.criterion("gradients", points=1, cases=2)
def differentiated(rng):
    return typical(rng) | {"gradients": True}


@exercise.criterion("gradients with saturated gates", points=0.5, cases=2, unchanged=True)
def saturated(rng):
    inputs = typical(rng, units=(4, 5)) | {"gradients": True}
    m = inputs["h"].shape[1]
    inputs["b"][[0, 1, m, m + 2]] = -1000, 1000, -1000, 1000
    return inputs


exercise.mistake(
    "The update gate is the wrong way round: when it is near 1, the old state should be kept.",
    {"update * h + (1 - update) * candidate": "(1 - update) * h + update * candidate"},
)
exercise.mistake(
    "The reset gate acts after the matrix product, as in nn.GRU. Here it acts on the old state.",
    {"(reset * h) @ U_g.T": "reset * (h @ U_g.T)"},
)
exercise.mistake(
    "The blocks of U act as their transposes, as when they multiply from the wrong side. They are"
    " square, so no shape error warns of it.",
    {"U_r.T": "U_r", "U_z.T": "U_z", "U_g.T": "U_g"},
)
exercise.mistake(
    "A sigmoid written with exp overflows in a shut gate, and its gradient becomes NaN.",
    {"torch.sigmoid(a_r + h @ U_r.T)": "1 / (1 + torch.exp(-a_r - h @ U_r.T))"},
)
exercise.mistake("The reset gate has no effect on the candidate.", {"(reset * h)": "h"})
exercise.mistake(
    "The two gates have each other's parameters. The blocks are in the order r, z, g.",
    {"a_r, a_z, a_g =": "a_z, a_r, a_g =", "U_r, U_z, U_g =": "U_z, U_r, U_g ="},
)
exercise.mistake(
    "The candidate goes through a sigmoid, so it can never be negative. The LSTM's uses tanh.",
    {"torch.tanh": "torch.sigmoid"},
)
exercise.mistake("The candidate is not squashed. The LSTM's goes through tanh.", {"torch.tanh": ""})
exercise.mistake(
    "The gates look only at the input. Like the LSTM's, they see the old state too.",
    {" + h @ U_r.T": "", " + h @ U_z.T": ""},
)
exercise.mistake("The biases have no effect.", {"W.T + b": "W.T + 0 * b"})
exercise.mistake(
    "The candidate is added in full, so the two weights do not sum to 1.",
    {"(1 - update) * candidate": "candidate"},
)
exercise.mistake(
    "The reset gate also shrinks the old value that is kept. It acts only inside the candidate.",
    {"update * h +": "update * reset * h +"},
)
exercise.mistake(
    "The new state goes through another tanh. In a GRU the weighted average is the state.",
    {"update * h + (1 - update) * candidate": "(update * h + (1 - update) * candidate).tanh()"},
)


@exercise.alternative("one example at a time, with joined weights and tanh for the sigmoid")
def by_examples(x, h, W, U, b):
    joined, offsets = torch.cat([W, U], 1).view(3, h.shape[1], -1), b.view(3, -1)
    rows = []
    for seen, old in zip(x, h, strict=True):
        r, z = (1 + ((joined[:2] @ torch.cat([seen, old]) + offsets[:2]) / 2).tanh()) / 2
        g = (joined[2] @ torch.cat([seen, r * old]) + offsets[2]).tanh()
        rows.append(torch.lerp(g, old, z))
    return torch.stack(rows)
