from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "smoothed_loss",
    teaches="chapters/16-softmax-regression.html#ch16-log-sum-exp",
    minutes=20,
    compare=ACCURACY,
    forbid=["torch.nn.functional.cross_entropy", "torch.nn.CrossEntropyLoss"],
)
LOGITS = np.array([[2.0, 0.0, -1.0], [0.0, 1.0, 0.5]])
exercise.example("two examples", logits=LOGITS, labels=np.array([0, 2]), epsilon=0.1)
exercise.example(
    "the gradient, with padding",
    logits=LOGITS,
    labels=np.array([0, -1]),
    epsilon=0.3,
    gradients=True,
)


@exercise.probe
def probe(answer, logits, labels, epsilon, gradients=False):
    logits = torch.as_tensor(logits).requires_grad_(gradients)
    loss = answer(logits, torch.as_tensor(labels), epsilon)
    return torch.autograd.grad(loss, logits)[0] if gradients else loss


@exercise.criterion("typical input", points=1.5)
def typical(rng):
    n, k = between(rng, 4, 6), between(rng, 3, 5)
    return {
        "logits": 2 * normal(rng, n, k),
        "labels": rng.permutation(np.arange(n) % k),
        "epsilon": round(rng.uniform(0.05, 0.4), 2),
    }


@exercise.criterion("padding", points=1, unchanged=True)
def padded(rng):
    inputs = typical(rng)
    inputs["labels"][rng.permutation(np.flatnonzero(inputs["labels"]))[:2]] = -1
    return inputs


@exercise.criterion("huge logits, and ε of 0 or 1", points=0.5)
def huge(rng, case):
    inputs = typical(rng)
    logits = rng.uniform(-1e4, 1e4, inputs["logits"].shape).round()
    return inputs | {"logits": logits, "epsilon": [0.1, 0.0, 1.0][case % 3]}


@exercise.criterion("gradients", points=1, cases=2)
def differentiated(rng, case):
    return (padded(rng) if case % 2 else typical(rng)) | {"gradients": True}


exercise.mistake(
    "This shares ε among the wrong classes only. The random label may also be the right one.",
    {"log_p.mean(dim=1)": "(log_p.sum(dim=1) - at_label) / (logits.shape[1] - 1)"},
)
exercise.mistake(
    "The mean is taken over all the rows. Padding must not count in the denominator.",
    {"at_random).mean()": "at_random).sum() / len(labels)"},
)
exercise.mistake(
    "Padding is scored as the last class, since that is what an index of −1 selects.",
    {"labels >= 0": "labels >= -1"},
)
exercise.mistake(
    "A probability underflows to 0 before its logarithm is taken. Stay in log space.",
    {".log_softmax(dim=1)": ".softmax(dim=1).log()"},
)
exercise.mistake(
    "Every class gets the whole of ε. A uniform draw shares it among the k classes.",
    {"log_p.mean(dim=1)": "log_p.sum(dim=1)"},
)
exercise.mistake(
    "The original label keeps its full weight, so the target sums to more than 1.",
    {"(1 - epsilon) * ": ""},
)
exercise.mistake(
    "The true class gets only 1 − ε. The replacement may also pick it.",
    {"log_p.mean(dim=1)": "log_p.mean(dim=1) - at_label / logits.shape[1]"},
)
exercise.mistake(
    "ε has no effect: this is the plain cross-entropy.",
    {"    labelled = ": "    epsilon = 0\n    labelled = "},
)
exercise.mistake(
    "The predictions are smoothed, and not the labels. The expectation is of the loss, so it "
    "comes after the logarithm.",
    {
        "((1 - epsilon) * at_label + epsilon * at_random)": (
            "((1 - epsilon) * at_label.exp() + epsilon / logits.shape[1]).log()"
        )
    },
)
exercise.mistake(
    "The loss is a total over the rows. The exercise asks for their mean.",
    {"at_random).mean()": "at_random).sum()"},
)
exercise.mistake(
    "Rows of class 0 are dropped as if they were padding. Only −1 marks padding.",
    {"labels >= 0": "labels > 0"},
)
exercise.mistake(
    "Padding is scored as class 0. It should be left out.",
    {"    labelled = ": "    labels = labels.clamp(min=0)\n    labelled = "},
)
exercise.mistake(
    "The softmax runs down the rows. It should run across the classes.",
    {"log_softmax(dim=1)": "log_softmax(dim=0)"},
)
exercise.mistake(
    "A small constant keeps the probabilities away from 0, which caps the loss of a confident "
    "error. Stay in log space.",
    {".log_softmax(dim=1)": ".softmax(dim=1).add(1e-12).log()"},
)


@exercise.alternative("average over every replacement label")
def by_enumeration(logits, labels, epsilon):
    losses, k = [], logits.shape[1]
    for z, y in zip(logits, labels.tolist(), strict=True):
        if y != -1:
            chances = [epsilon / k + (1 - epsilon) * (c == y) for c in range(k)]
            losses.append(sum(q * (z.logsumexp(0) - z[c]) for c, q in enumerate(chances)))
    return sum(losses) / len(losses)
