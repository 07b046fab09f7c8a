import numpy as np

from autograder.authoring import Exercise

from ._draws import vector

exercise = Exercise(
    "fit_and_measure",
    teaches="chapters/12-multivariate-gaussians.html#ch12-mle",
    level="warm-up",
    minutes=10,
    outputs={"mean": 1, "covariance": 1, "distances": 2},
    forbid=["probbook.distributions", "scipy.spatial.distance", "sklearn"],
)
exercise.example(
    "along the cloud and across it",
    train=np.array([[-2.0, -2.0], [2.0, 2.0], [1.0, -1.0], [-1.0, 1.0]]),
    points=np.array([[1.0, 1.0], [1.0, -1.0]]),
)


@exercise.criterion("typical tables", points=2)
def typical(rng, case):
    n, m, d = [(6, 2, 3), (5, 3, 2), (7, 1, 3)][case % 3]
    while True:
        train, points = vector(rng, (n, d)) + 4, vector(rng, (m, d))
        if np.linalg.eigvalsh(np.cov(train.T))[0] > 1.5:
            break
    if case % 3 == 1:
        return {"train": train.round().astype(int), "points": points.round().astype(int)}
    return {"train": train.round(1), "points": points}


@exercise.criterion(
    "a tiny spread, near zero or far from it", points=1, split=False, unchanged=True
)
def tiny(rng, case):
    level = 0 if case % 3 == 1 else rng.integers(5, 10)
    return {name: level + table / 1e6 for name, table in typical(rng, case).items()}


exercise.mistake(
    "The covariance divides by n − 1, as np.cov does by default. The maximum-likelihood estimate "
    "divides by n.",
    {", bias=True": ""},
)
exercise.mistake(
    "The covariance is the mean of the outer products of the rows themselves. Centre them first.",
    {"np.cov(train.T, bias=True)": "train.T @ train / len(train)"},
)
exercise.mistake(
    "The covariance is a total over the rows, and not their mean.",
    {"bias=True)": "bias=True) * len(train)"},
)
exercise.mistake(
    "These are the distances, and the exercise asks for their squares.",
    {"axis=1)": "axis=1) ** 0.5"},
)
exercise.mistake(
    "The distances multiply by the covariance. A direction of large variance should count for "
    "less.",
    {"np.linalg.inv(scatter)": "scatter"},
)
exercise.mistake(
    "The distances use only the variances, and ignore the correlations.",
    {"np.linalg.inv(scatter)": "np.diag(1 / scatter.diagonal())"},
)
exercise.mistake(
    "The covariance is inverted entry by entry. The distance needs the matrix inverse.",
    {"np.linalg.inv(scatter)": "(1 / scatter)"},
)
exercise.mistake(
    "The distances are measured from the origin, and not from the fitted mean.",
    {"points - middle": "points"},
)
exercise.mistake(
    "The points are centred on their own mean. The whole model comes from `train`.",
    {"points - middle": "points - points.mean(axis=0)"},
)
exercise.mistake(
    "A small constant is added to the covariance before it is inverted. In tiny units it swamps "
    "the data, and the matrix is invertible without it.",
    {"inv(scatter)": "inv(scatter + 1e-9 * np.eye(len(middle)))"},
)
exercise.mistake(
    "The covariance is the mean product minus the product of the means. Far from zero "
    "these two nearly cancel, and rounding is what is left. Subtract the mean first.",
    {"np.cov(train.T, bias=True)": "train.T @ train / len(train) - np.outer(*[train.mean(0)] * 2)"},
)


@exercise.alternative("lengths after undoing a Cholesky factor")
def by_cholesky(train, points):
    mu = sum(train) / len(train)
    S = sum(np.outer(row - mu, row - mu) for row in train) / len(train)
    standard = np.linalg.solve(np.linalg.cholesky(S), (points - mu).T)
    return list(mu), S, np.linalg.norm(standard, axis=0) ** 2
