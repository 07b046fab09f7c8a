import math
from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "log_gains",
    teaches="chapters/19-recurrent-networks.html#ch19-gradients",
    level="hard",
    minutes=45,
    compare=ACCURACY,
)
U = np.array([[0.5, 1.0], [-0.2, 0.8]])
exercise.example(
    "three steps",
    x=np.array([[0.5, 0.0], [-1.0, 0.3], [0.2, 1.0]]),
    start=np.array([0.1, -0.4]),
    U=U,
    scale=1.0,
)
exercise.example("a gain below 1e-308", x=np.zeros((8, 2)), start=np.zeros(2), U=U, scale=1e-50)


@exercise.probe
def probe(answer, x, start, U, scale):
    U = scale * torch.tensor(U)

    def cell(inputs, states):
        return torch.tanh(inputs[:, : len(U)] + states.mm(U.T))

    return answer(cell, torch.as_tensor(x), torch.as_tensor(start))


def network(rng, steps, scale):
    m = between(rng, 2, 3)
    # Singular values within a factor of 3 keep every product well conditioned.
    rotation = np.linalg.qr(rng.normal(size=(m, m)))[0]
    return {
        "x": rng.uniform(-1, 1, (steps, between(rng, m, 4))).round(2),
        "start": normal(rng, m) / 2,
        "U": (rotation * np.linspace(0.5, 1.5, m)).round(2),
        "scale": scale,
    }


@exercise.criterion("a few steps", points=2.5)
def typical(rng):
    return network(rng, between(rng, 3, 5), 1.0)


@exercise.criterion("a single step", points=0.5, cases=2, unchanged=True)
def single(rng):
    return network(rng, 1, 1.0)


@exercise.criterion("gains too small for float64", points=1, cases=1)
def vanishing(rng):
    return network(rng, 9, float(f"1e-{between(rng, 40, 55)}"))


@exercise.criterion("gains too large for float64", points=1, cases=1)
def exploding(rng):
    inputs = network(rng, 9, float(f"1e{between(rng, 40, 55)}"))
    return inputs | {name: np.zeros_like(inputs[name]) for name in ("x", "start")}


exercise.mistake(
    "This is the Frobenius norm, torch's default for a matrix, not the largest singular value.",
    {", ord=2": ""},
)
exercise.mistake(
    "These are the gains of the Jacobians multiplied in reverse order. Either the order is wrong,"
    " or each Jacobian is transposed. Write out the chain rule for two steps.",
    {"product @ jacobian": "jacobian @ product"},
)
exercise.mistake(
    "Multiplying the steps' own gains gives only a bound: they stretch different directions.",
    {"product @ jacobian": "jacobian"},
)
exercise.mistake(
    "The product of Jacobians leaves the range of float64. Keep track of its scale separately.",
    {"        product = product / stretch\n": "", "log_gain + stretch": "stretch"},
)
exercise.mistake(
    "These are natural logarithms. The exercise asks for base 10.", {".log10()": ".log()"}
)
exercise.mistake(
    "The gains are in order of the number of steps. The first entry should be for h₀, the "
    "furthest back.",
    {"backwards[::-1]": "backwards"},
)
exercise.mistake(
    "These are the gains from h₀ forwards to each later state. The exercise asks about the last "
    "state, as a function of each earlier one.",
    {
        "reversed(one_step)": "one_step",
        "product @ jacobian": "jacobian @ product",
        "backwards[::-1]": "backwards",
    },
)
exercise.mistake(
    "This is the largest eigenvalue in size. A matrix that is not symmetric can stretch some "
    "vector by more, and its largest singular value says how much.",
    {"torch.linalg.matrix_norm(product, ord=2)": "torch.linalg.eigvals(product).abs().max()"},
)
exercise.mistake(
    "Every Jacobian is taken at `start`. The state has to move along the sequence.",
    {"        h = advance(h)\n": ""},
)
exercise.mistake(
    "Each Jacobian is taken at the state after its step. It belongs at the state that the step "
    "reads.",
    {"jacobian(advance, h)": "jacobian(advance, advance(h))"},
)
exercise.mistake(
    "The product is rescaled at each step, but the scales are not added back.",
    {"log_gain + stretch": "stretch"},
)
exercise.mistake(
    "A small constant swamps a tiny gain. No gain is zero, so none is needed.",
    {"ord=2)": "ord=2) + 1e-30"},
)


@exercise.alternative("send every basis vector back at once, in a batch of copies")
def by_basis_vectors(cell, x, start):
    m, pairs = len(start), []
    copies = start.repeat(m, 1)
    for inputs in x:
        old = copies.detach().requires_grad_()
        copies = cell(inputs.repeat(m, 1), old)
        pairs.append((copies, old))
    carried, twos, answers = torch.eye(m).double(), 0, []
    for new, old in pairs[::-1]:
        (carried,) = torch.autograd.grad(new, old, carried)
        exponent = math.frexp(carried.abs().max())[1]
        carried, twos = carried * 2.0**-exponent, twos + exponent
        largest = np.linalg.eigvalsh((carried @ carried.T).numpy())[-1]
        answers.insert(0, math.log10(largest) / 2 + twos * math.log10(2))
    return answers
