import numpy as np

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "fit_classes",
    teaches="chapters/17-naive-bayes.html#ch17-gaussian",
    level="warm-up",
    minutes=10,
    outputs={"prior": 1, "means": 1, "variances": 2},
    compare=Close(1e-6, 0),
    forbid=[
        "probbook.models.BernoulliNB",
        "probbook.models.GaussianNB",
        "probbook.models.GaussianDiscriminant",
        "probbook.distributions",
        "sklearn",
    ],
)
exercise.example(
    "one feature",
    X=np.array([[1.0], [10.0], [5.0], [11.0], [15.0]]),
    y=np.array([0, 1, 0, 1, 1]),
    k=2,
)


@exercise.criterion("classes of unequal sizes", points=2)
def typical(rng, case):
    k, d = [(3, 2), (2, 3), (3, 3)][case % 3]
    y = rng.permutation(np.repeat(np.arange(k), rng.permutation(4)[:k] + 2))
    X = rng.permutation(90)[: len(y) * d].reshape(-1, d) + 1
    return {"X": X if case % 3 == 1 else X / 10, "y": y, "k": k}


@exercise.criterion("a feature that barely varies", points=1, split=False, unchanged=True)
def narrow(rng, case):
    inputs = typical(rng, 0)
    level = 0 if case % 3 == 1 else rng.integers(5, 10)
    return inputs | {"X": inputs["X"] * [1, 1e-6] + [0, level]}


exercise.mistake(
    "The variances divide by one less than the size of the class. The maximum-likelihood estimate "
    "divides by its size.",
    {"rows.var(axis=0)": "rows.var(axis=0, ddof=1)"},
)
exercise.mistake(
    "The third result holds standard deviations. The exercise asks for variances.",
    {"rows.var": "rows.std"},
)
exercise.mistake(
    "Every class gets the variances of the whole table, which include the differences between the "
    "classes.",
    {"rows.var(axis=0)": "X.var(axis=0)"},
)
exercise.mistake(
    "The classes share one pooled variance for each feature. In this model each class has its own.",
    {"centres, spreads\n": "centres, np.tile(np.bincount(y) @ spreads / len(y), (k, 1))\n"},
)
exercise.mistake(
    "The variances are measured about the overall mean. Each class has a mean of its own.",
    {"rows.var(axis=0)": "np.mean((rows - X.mean(axis=0)) ** 2, axis=0)"},
)
exercise.mistake(
    "The classes are taken to be equally common. Their probabilities are estimated from the "
    "labels too.",
    {"np.bincount(y) / len(y)": "np.full(k, 1 / k)"},
)
exercise.mistake(
    "The class probabilities are smoothed. The exercise asks for the plain MLE.",
    {"np.bincount(y) / len(y)": "(np.bincount(y) + 1) / (len(y) + k)"},
)
exercise.mistake(
    "A small constant is added to the variances, as libraries do. It swamps a feature that barely "
    "varies.",
    {"rows.var(axis=0)": "rows.var(axis=0) + 1e-9"},
)
exercise.mistake(
    "The variance is the mean square minus the squared mean. Far from zero these two "
    "nearly cancel, and rounding is all that is left. Subtract the mean first.",
    {"rows.var(axis=0)": "(rows**2).mean(axis=0) - rows.mean(axis=0) ** 2"},
)


@exercise.alternative("weighted averages over all the rows")
def by_weights(X, y, k):
    belongs = np.equal.outer(range(k), y)
    shares = belongs / belongs.sum(axis=1, keepdims=True)
    return belongs.mean(axis=1), shares @ X, (shares @ (X - (shares @ X)[y]) ** 2).tolist()
