import numpy as np

from autograder.authoring import Exercise

from ._draws import in_whole_numbers, positive_definite, vector

exercise = Exercise(
    "condition_precision",
    teaches="chapters/12-multivariate-gaussians.html#ch12-precision",
    minutes=25,
    outputs={"mean": 3, "precision": 1},
    forbid=["probbook.distributions"],
)
exercise.example(
    "one of three variables observed",
    mean=np.array([1.0, 2.0, 3.0]),
    precision=np.array([[2.0, 1.0, 0.0], [1.0, 3.0, -1.0], [0.0, -1.0, 4.0]]),
    observed=np.array([1]),
    values=np.array([4.0]),
)
exercise.example(
    "between two neighbours, with a singular precision",
    mean=np.zeros(3),
    precision=np.array([[1.0, -1.0, 0.0], [-1.0, 3.0, -2.0], [0.0, -2.0, 2.0]]),
    observed=np.array([2, 0]),
    values=np.array([7.0, 1.0]),
)


def given(rng, precision, observed):
    mean, values = vector(rng, len(precision)), vector(rng, len(observed))
    return {"mean": mean, "precision": precision, "observed": np.array(observed), "values": values}


@exercise.criterion("positive definite precisions", points=2)
def typical(rng, case):
    d, seen = [(5, 2), (4, 1), (3, 2)][case % 3]
    inputs = given(rng, positive_definite(rng, d), np.sort(rng.choice(d, seen, replace=False)))
    return in_whole_numbers(inputs, "mean", "precision") if case % 3 == 1 else inputs


@exercise.criterion(
    "positions out of order, and many variables", points=1, unchanged=True, split=False
)
def unsorted(rng, case):
    if case % 3 == 0:
        return given(rng, positive_definite(rng, 5), np.roll(np.sort(rng.permutation(5)[:3]), 1))
    # A Python set lists these hidden positions with the largest first.
    hidden = [rng.integers(2, 5), rng.integers(5, 8), rng.integers(8, 10)]
    return given(rng, positive_definite(rng, 10), rng.permutation(np.delete(range(10), hidden)))


@exercise.criterion("singular precisions", points=1, split=False)
def neighbours(rng, case):
    differences = np.diff(np.eye(5), axis=0)
    precision = differences.T * rng.integers(1, 9, 4) @ differences / [1, 1, 1e12][case % 3]
    return given(rng, precision, [rng.integers(2), rng.integers(3, 5)])


exercise.mistake(
    "The mean moves the wrong way. Check the sign of the cross term when you complete the square.",
    {"mean[hidden] - ": "mean[hidden] + "},
)
exercise.mistake(
    "This subtracts a correction from the precision, as one does from a covariance. That gives the "
    "precision of the marginal. Which terms of the exponent are quadratic in the hidden variables?",
    {
        "pull), block": "pull), block - precision[hidden][:, observed] @ np.linalg.solve("
        "precision[observed][:, observed], precision[observed][:, hidden])"
    },
)
exercise.mistake(
    "The values are matched with the wrong variables when the positions are out of order. "
    "Sorting them, or using a Boolean mask, loses that order.",
    {"    block = ": "    observed = np.sort(observed)\n    block = "},
)
exercise.mistake(
    "This uses the observed values themselves. What moves the mean is how far they are from "
    "their own means.",
    {"(values - mean[observed])": "values"},
)
exercise.mistake(
    "The hidden variables are not in increasing order. One cause is a Python set, which does not "
    "keep its members sorted.",
    {
        "np.delete(np.arange(len(mean)), observed)": (
            "list(set(range(len(mean))) - set(observed.tolist()))"
        )
    },
)
exercise.mistake(
    "The second result is the conditional covariance. The exercise asks for the precision.",
    {"pull), block": "pull), np.linalg.inv(block)"},
)
exercise.mistake(
    "The pull on the mean is not divided by the hidden variables' precision. Complete the square: "
    "the linear term is that precision times the shift.",
    {"np.linalg.solve(block, pull)": "pull"},
)
exercise.mistake(
    "The pull on the mean is multiplied by the hidden variables' precision, where it should be "
    "divided.",
    {"np.linalg.solve(block, pull)": "block @ pull"},
)
exercise.mistake(
    "The first result is the shift in the mean. The hidden variables' own means have to be added.",
    {"mean[hidden] - ": "-"},
)
exercise.mistake(
    "The mean inverts the observed block, as the formula for covariances does. With a precision "
    "matrix, complete the square in the hidden variables instead.",
    {
        "@ (values - mean[observed])": (
            "@ np.linalg.solve(precision[observed][:, observed], values - mean[observed])"
        ),
        "np.linalg.solve(block, pull)": "pull",
    },
)
exercise.mistake(
    "Each hidden variable is solved for alone. They are linked to one another, so the whole block "
    "matters.",
    {"np.linalg.solve(block, pull)": "pull / block.diagonal()"},
)


@exercise.alternative("the mode under constraints, by Lagrange multipliers")
def constrained_mode(mean, precision, observed, values):
    identity = np.eye(len(mean))
    fixed, free = identity[observed], np.delete(identity, observed, axis=0)
    system = np.block([[precision, fixed.T], [fixed, np.zeros((len(fixed), len(fixed)))]])
    mode = np.linalg.solve(system, np.r_[precision @ mean, values])[: len(mean)]
    return [list(free @ mode), free @ precision @ free.T]
