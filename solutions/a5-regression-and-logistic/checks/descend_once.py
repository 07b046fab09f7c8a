import numpy as np
from scipy.special import expit, log_expit

from autograder.authoring import Exercise

from ._draws import between, features, with_ones

exercise = Exercise(
    "descend_once",
    teaches="chapters/15-logistic-regression.html#ch15-loss",
    level="warm-up",
    minutes=10,
    outputs=("loss", "new_theta"),
    forbid=[
        "probbook.models.logistic_loss",
        "probbook.models.gradient_descent",
        "probbook.models.LogisticRegression",
        "sklearn",
        "torch",
    ],
)
exercise.example(
    "from weights of zero",
    X=with_ones([1.0, 3.0, -2.0]),
    y=np.array([1, 1, 0]),
    theta=np.zeros(2),
    rate=0.5,
)


@exercise.criterion("typical input", points=2)
def typical(rng, case):
    n, d = [(5, 2), (4, 1), (3, 2)][case % 3]
    theta = rng.choice([-2, -1, 1, 2], d + 1) if case % 3 == 1 else rng.normal(size=d + 1).round(2)
    X = with_ones(features(rng, n, d))
    return {"X": X, "y": rng.permutation(n) % 2, "theta": theta, "rate": between(rng, 0.1, 0.8)}


@exercise.criterion(
    "confident predictions, right and wrong", points=1, cases=2, split=False, unchanged=True
)
def confident(rng):
    X = with_ones((rng.uniform(1.6, 1.9, 4) * [1, 1, -1, -1]).round(2))
    theta = np.array([between(rng, 480, 520), between(rng, -2, 2)])
    return {"X": X, "y": np.array([1, 0, 1, 0]), "theta": theta, "rate": between(rng, 0.1, 0.8)}


exercise.mistake(
    "The step goes uphill: either the gradient has the wrong sign, or the step follows it. "
    "Gradient descent moves against the gradient of the loss.",
    {"theta - rate": "theta + rate"},
)
exercise.mistake(
    "The step uses the gradient of the total loss. The loss here is a mean over the examples.",
    {" / len(y)": ""},
)
exercise.mistake(
    "The loss and its gradient are totals over the examples. The exercise asks for their mean.",
    {"np.mean(": "np.sum(", " / len(y)": ""},
)
exercise.mistake(
    "The loss is a total over the examples. The exercise asks for their mean.",
    {"np.mean(": "np.sum("},
)
exercise.mistake(
    "The loss is measured after the step. The exercise asks for it at the `theta` that is given.",
    {
        "    return mean_loss": (
            "    z = X @ (theta - rate * uphill)\n    mean_loss = np.mean(np.logaddexp(0, z) - y * "
            "z)\n    return mean_loss"
        )
    },
)
exercise.mistake(
    "The loss counts only the examples with a label of 1. A label of 0 has a probability too.",
    {"np.logaddexp(0, z) - y * z": "y * np.logaddexp(0, -z)"},
)
exercise.mistake(
    "The loss uses a formula for labels of −1 and 1, but these labels are 0 and 1.",
    {"np.logaddexp(0, z) - y * z": "np.logaddexp(0, -y * z)"},
)
exercise.mistake(
    "The gradient has an extra factor, the slope of the sigmoid. It cancels against the "
    "derivative of the logarithm.",
    {"(sigmoid(z) - y) @": "((sigmoid(z) - y) * sigmoid(z) * sigmoid(-z)) @"},
)
exercise.mistake(
    "The probabilities are kept away from 0 by a small constant, which caps the loss of a "
    "confident error. Compute the loss from the score instead.",
    {"np.logaddexp(0, z) - y * z": "-np.log(sigmoid((2 * y - 1) * z) + 1e-12)"},
)
exercise.mistake(
    "The sigmoid rounds to 0 or 1 before its logarithm is taken. Compute the loss from the score "
    "instead.",
    {"np.logaddexp(0, z) - y * z": "-y * np.log(sigmoid(z)) - (1 - y) * np.log(1 - sigmoid(z))"},
)


@exercise.alternative("in terms of margins")
def by_margins(X, y, theta, rate):
    signed = np.where(y == 1, 1, -1)[:, None] * X
    pulls = expit(-signed @ theta)[:, None] * signed
    return -log_expit(signed @ theta).mean(), list(theta + rate * pulls.mean(axis=0))
