import numpy as np

from autograder.authoring import Exercise

from ._draws import between, features, noisy_line

exercise = Exercise(
    "predictive",
    teaches="chapters/14-regression-as-likelihood.html#ch14-bayesian",
    level="hard",
    minutes=35,
    outputs=("means", "variances"),
    forbid=["probbook.models", "sklearn", "probbook.bayes"],
)
SETTINGS = {"X_new": np.array([[1.0], [5.0]]), "noise_variance": 0.5, "prior_variance": 2.0}
exercise.example("near and far", X=np.array([[0.0], [2.0]]), y=np.array([1.0, 4.0]), **SETTINGS)
exercise.example("one example", X=np.array([[1.0]]), y=np.array([3.0]), **SETTINGS)


def problem(rng, n, d):
    X = features(rng, n, d)
    return {
        "X": X,
        "y": noisy_line(rng, X),
        "X_new": 2 * features(rng, rng.integers(1, 4), d),
        "noise_variance": between(rng, 0.2, 0.8),
        "prior_variance": between(rng, 1.5, 4),
    }


@exercise.criterion("typical input", points=3)
def typical(rng, case):
    inputs = problem(rng, rng.integers(4, 7), [2, 3, 1][case % 3])
    inputs["X_new"] = 2 * features(rng, [3, 1, 2][case % 3], inputs["X"].shape[1])
    if case % 3 == 1:
        inputs |= {name: np.ceil(inputs[name]).astype(int) for name in ("X", "y", "X_new")}
    return inputs


@exercise.criterion("one or two examples, and more features", points=1, cases=2, unchanged=True)
def scarce(rng, case):
    return problem(rng, 2 - case % 2, 3)


exercise.mistake(
    "These are the variances of the line's height. A new measurement also has noise of its own.",
    {"line_variances + noise_variance": "line_variances"},
)
exercise.mistake(
    "The intercept is treated as known. Even at the centre of the data, the height of the line "
    "is estimated from only n noisy values.",
    {"noise_variance / n + ": ""},
)
exercise.mistake(
    "These are standard deviations, and the exercise asks for variances.",
    {"line_variances + noise_variance": "np.sqrt(line_variances + noise_variance)"},
)
exercise.mistake(
    "The variances are the noise alone, which treats the fitted line as exact. We are uncertain "
    "about the line too.",
    {"line_variances + noise_variance": "np.full(len(X_new), noise_variance)"},
)
exercise.mistake(
    "The new inputs are not centred as the training inputs are. Both need the same shift.",
    {"X_new - X.mean(axis=0)": "X_new"},
)
exercise.mistake(
    "The new inputs are centred on their own mean. They need the shift of the training inputs.",
    {"X_new - X.mean(axis=0)": "X_new - X_new.mean(axis=0)"},
)
exercise.mistake(
    "The prior's precision grows with its variance. A wider prior should restrain the weights "
    "less.",
    {"/ prior_variance": "* prior_variance"},
)
exercise.mistake(
    "The prior's precision is divided by the noise variance along with the data's. Only the "
    "likelihood involves the noise.",
    {"/ prior_variance": "/ prior_variance / noise_variance"},
)
exercise.mistake(
    "The posterior is computed as if the noise variance were 1.",
    {
        "centred / noise_variance": "centred",
        "y / noise_variance": "y",
        "noise_variance / n": "1 / n",
    },
)
exercise.mistake(
    "The means lack the division by the noise variance that the precision has.",
    {"y / noise_variance": "y"},
)
exercise.mistake(
    "The model has no intercept, so the line is forced through the origin.",
    {
        "X - X.mean(axis=0), X_new - X.mean(axis=0)": "X, X_new",
        "y.mean() + ": "",
        "noise_variance / n + ": "",
    },
)


@exercise.mistake("The intercept has the weights' prior. A flat prior has a precision of zero.")
def shrunken_intercept(X, y, X_new, noise_variance, prior_variance):
    A, B = (np.column_stack([rows, np.ones(len(rows))]) for rows in (X, X_new))
    S = np.linalg.inv(A.T @ A / noise_variance + np.eye(A.shape[1]) / prior_variance)
    return B @ S @ A.T @ y / noise_variance, np.diag(B @ S @ B.T) + noise_variance


exercise.mistake(
    "The line's part of each variance is too large or small by a factor of the noise variance. "
    "The inverse of the ridge matrix has to be multiplied by σ² to give the posterior covariance.",
    {"line_variances + noise_variance": "line_variances / noise_variance + noise_variance"},
)
exercise.mistake(
    "The variances use only the diagonal of the posterior covariance. The weights and the "
    "intercept are correlated, and that matters too.",
    {
        "    return means,": (
            "    S, centre = np.linalg.inv(precision), X.mean(axis=0)\n"
            "    line_variances = noise_variance / n + centre @ S @ centre "
            "+ X_new**2 @ S.diagonal()\n"
            "    return means,"
        ),
    },
)


@exercise.alternative("condition the targets' differences from the first, in which b cancels")
def differences(X, y, X_new, noise_variance, prior_variance):
    gaps, seen = np.vstack([X[1:], X_new]) - X[0], len(X) - 1
    joint = prior_variance * gaps @ gaps.T + noise_variance * (np.eye(len(gaps)) + 1)
    gain = np.linalg.solve(joint[:seen, :seen], joint[:seen, seen:]).T
    left = joint[seen:, seen:] - gain @ joint[:seen, seen:]
    return np.array([y[0] + gain @ (y[1:] - y[0]), np.diag(left)])
