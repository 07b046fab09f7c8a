import numpy as np

from autograder.authoring import Exercise

from ._draws import with_blanks

exercise = Exercise(
    "fit_categorical",
    teaches="chapters/17-naive-bayes.html#ch17-smoothing",
    minutes=25,
    outputs={"prior": 1, "tables": 2},
    forbid=["sklearn"],
)
SETTINGS = {"y": np.array([0, 0, 1]), "k": 2, "sizes": [3, 2], "alpha": 1.0}
exercise.example("complete data", X=np.array([[0, 1], [2, 1], [1, 0]]), **SETTINGS)
exercise.example("with blanks", X=np.array([[0, -1], [-1, 1], [1, -1]]), **SETTINGS)


@exercise.criterion("complete data", points=1.5)
def complete(rng, case):
    k, sizes = [(3, [2, 4]), (2, [3, 2, 4]), (3, [3, 3])][case % 3]
    return {
        "X": np.column_stack([rng.permutation(8) % size for size in sizes]),
        "y": rng.permutation(k)[rng.permutation([0, 0, 0, 0, 0, 1, 1, k - 1])],
        "k": k,
        "sizes": sizes,
        "alpha": [round(rng.uniform(0.2, 0.9), 2), round(rng.uniform(1.2, 2.8), 1), 3][case % 3],
    }


@exercise.criterion("missing values", points=1.5)
def missing(rng, case):
    inputs = complete(rng, case)
    return inputs | {"X": with_blanks(rng, inputs["X"], -1)}


@exercise.criterion("unseen values, unseen classes and blank columns", points=1, unchanged=True)
def unseen(rng, case):
    inputs = complete(rng, case)
    inputs["X"][:, rng.integers(2)] = -1
    inputs["y"] += case % 2
    return inputs | {"k": inputs["k"] + 1, "sizes": [size + 1 for size in inputs["sizes"]]}


exercise.mistake(
    "A blank is counted as the feature's last value. To NumPy, the index −1 means the end.",
    {"(column[:, None] == np.arange(size))": "np.eye(size)[column]"},
)
exercise.mistake(
    "Each table divides by the size of the whole class, so its rows sum to less than 1. Only the "
    "examples that answered a question say anything about it.",
    {"counts.sum(axis=1, keepdims=True)": "(members.sum(axis=0)[:, None] + size * alpha)"},
)
exercise.mistake(
    "Rows with any blank are thrown away, though their other answers are still evidence.",
    {"members.T @": "members.T * (X >= 0).all(axis=1) @"},
)
exercise.mistake(
    "The class probabilities are not smoothed. They have a Dirichlet prior too.",
    {"(members.sum(axis=0) + alpha) / (len(y) + k * alpha)": "members.mean(axis=0)"},
)
exercise.mistake(
    "The pseudo-count is always 1. Use the `alpha` that is given.",
    {"    members = ": "    alpha = 1\n    members = "},
)
exercise.mistake(
    "The tables' pseudo-count is always 1. They have the same `alpha` as the class probabilities.",
    {"np.arange(size)) + alpha": "np.arange(size)) + 1"},
)
exercise.mistake(
    "The class probabilities' pseudo-count is always 1. They have the same `alpha` as the tables.",
    {"+ alpha) / (len(y) + k * alpha)": "+ 1) / (len(y) + k)"},
)
exercise.mistake(
    "These are the posterior's modes, which add α − 1. The exercise asks for its means.",
    {"    members = ": "    alpha = alpha - 1\n    members = "},
)
exercise.mistake(
    "Each row's total gains only one pseudo-count, though every value gets one.",
    {
        "counts.sum(axis=1, keepdims=True)": (
            "(counts.sum(axis=1, keepdims=True) - (size - 1) * alpha)"
        )
    },
)
exercise.mistake(
    "Each row's total gains a pseudo-count for every class. A row is a distribution over the "
    "feature's values.",
    {
        "counts.sum(axis=1, keepdims=True)": (
            "(counts.sum(axis=1, keepdims=True) + (k - size) * alpha)"
        )
    },
)
exercise.mistake(
    "The tables' columns sum to 1. Each row is a distribution: that of the feature in one class.",
    {"axis=1, keepdims": "axis=0, keepdims"},
)
exercise.mistake(
    "A blank is counted as the value 0. That invents an answer.",
    {"column[:, None]": "column.clip(0)[:, None]"},
)
exercise.mistake(
    "The value 0 is treated as a blank. Only −1 means missing.",
    {
        "(column[:, None] == np.arange(size))": (
            "((column[:, None] == np.arange(size)) & (column[:, None] > 0))"
        )
    },
)
exercise.mistake(
    "The total for the class probabilities gains only one pseudo-count, though every class gets "
    "one.",
    {"k * alpha": "alpha"},
)
exercise.mistake(
    "A value that occurs several times in a class is counted once. One cause is adding through "
    "arrays of indices with +=, which does not accumulate over repeated indices.",
    {
        "members.T @ (column[:, None] == np.arange(size))": (
            "(members.T @ (column[:, None] == np.arange(size)) > 0)"
        ),
    },
)


@exercise.alternative("counting in lists")
def counting(X, y, k, sizes, alpha):
    def smoothed(values, size):
        tally = [list(values).count(value) + alpha for value in range(size)]
        return [count / sum(tally) for count in tally]

    tables = [[smoothed(X[y == c, j], size) for c in range(k)] for j, size in enumerate(sizes)]
    return smoothed(y, k), tables
