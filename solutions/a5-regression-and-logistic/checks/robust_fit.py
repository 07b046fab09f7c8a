import numpy as np

from autograder.authoring import Close, Exercise

from ._draws import between, features, noisy_line, with_ones

exercise = Exercise(
    "robust_fit",
    teaches="chapters/14-regression-as-likelihood.html#ch14-em",
    level="hard",
    minutes=35,
    outputs=("theta", "scale_squared"),
    forbid=["probbook.models", "sklearn"],
)
START = {
    "X": with_ones(np.arange(5.0)),
    "y": np.array([0.0, 1.5, 20.0, 2.5, 4.0]),
    "theta": np.array([1.0, 0.0]),
    "scale_squared": 4.0,
}
exercise.example("one step", **START, dof=3.0, steps=1)
exercise.example("five steps", **START, dof=3.0, steps=5)
exercise.example("the Gaussian limit", **START, dof=np.inf, steps=1)


def problem(rng, n, steps):
    X = features(rng, n, rng.integers(1, 3))
    return {
        "X": with_ones(X),
        "y": noisy_line(rng, X),
        "theta": rng.normal(size=X.shape[1] + 1).round(1),
        "scale_squared": between(rng, 2, 6),
        "dof": between(rng, 1.5, 6),
        "steps": int(steps),
    }


@exercise.criterion("one step", points=2.5, cases=4)
def one_step(rng, case):
    inputs = problem(rng, 6, 1)
    changes = [{}, {"theta": np.ceil(inputs["theta"]).astype(int)}, {"dof": 0.5}, {"dof": 2000}]
    return inputs | changes[case % 4]


@exercise.criterion("several steps, with an outlier", points=1.5)
def outlier(rng, case):
    inputs = problem(rng, 9, [2, 5, 25][case % 3])
    inputs["y"][rng.integers(9)] += rng.choice([-1, 1]) * rng.integers(50, 500)
    return inputs


@exercise.criterion("infinite degrees of freedom", points=0.5)
def gaussian(rng):
    return problem(rng, 6, rng.integers(1, 4)) | {"dof": np.inf}


@exercise.criterion(
    "tiny residuals", points=0.5, cases=1, compare=Close(1e-6, 0), split=False, unchanged=True
)
def tiny(rng):
    inputs = problem(rng, 7, 4)
    units = {"y": 1e-7, "theta": 1e-7, "scale_squared": 1e-14}
    return inputs | {name: inputs[name] * unit for name, unit in units.items()}


exercise.mistake(
    "The new σ² divides by the sum of the weights. Differentiate the factor 1/σ in the density: "
    "every example contributes to it equally, whatever its weight.",
    {"np.mean(weights * (y - X @ theta) ** 2)": "weights @ (y - X @ theta) ** 2 / weights.sum()"},
)
exercise.mistake(
    "The new σ² uses the residuals from before θ was refitted.",
    {"weights * (y - X @ theta) ** 2": "weights * surprise * scale_squared"},
)
exercise.mistake(
    "The weights lack a constant factor that comes from the density's exponent. It cancels in "
    "the new θ, but not in the new σ².",
    {"(1 + 1 / dof) /": "1 /"},
)
exercise.mistake(
    "With infinite degrees of freedom, the weight is computed as ∞/∞. Rearrange it, or treat "
    "that limit separately.",
    {"(1 + 1 / dof) / (1 + surprise / dof)": "(dof + 1) / (dof + surprise)"},
)
exercise.mistake(
    "The new σ² ignores the weights, so an outlier inflates it.",
    {"weights * (y - X @ theta) ** 2": "(y - X @ theta) ** 2"},
)
exercise.mistake(
    "The new σ² divides by n − d, or another correction for bias. The likelihood equation has n.",
    {
        "np.mean(weights * (y - X @ theta) ** 2)": (
            "weights @ (y - X @ theta) ** 2 / (len(y) - len(theta))"
        )
    },
)
exercise.mistake(
    "The weights are recomputed before σ² is updated. Both updates in a step use the same weights.",
    {
        "        scale_squared = ": (
            "        weights = (1 + 1 / dof) / (1 + (y - X @ theta) ** 2 / scale_squared / dof)"
            "\n        scale_squared = "
        )
    },
)
exercise.mistake(
    "The weights use the squared residual without dividing it by σ².",
    {" ** 2 / scale_squared": " ** 2"},
)
exercise.mistake(
    "The weights treat `scale_squared` as σ, and square it again.",
    {"/ scale_squared": "/ scale_squared**2"},
)
exercise.mistake(
    "The new θ uses the squares of the weights. One cause is multiplying the rows by the weights,"
    " which least squares then squares.",
    {"X.T * weights @ X, X.T * weights @ y": "X.T * weights**2 @ X, X.T * weights**2 @ y"},
)
exercise.mistake(
    "The result is that of a single step, whatever `steps` is. Each step must start from the last "
    "one's θ and σ².",
    {"range(steps)": "range(1)"},
)
exercise.mistake("One step too many is taken.", {"range(steps)": "range(steps + 1)"})
exercise.mistake(
    "The loop stops early once θ barely moves. The exercise asks for exactly `steps` steps.",
    {
        "        surprise = ": "        before = theta\n        surprise = ",
        "    return theta": (
            "        if np.abs(theta - before).max() < 1e-4:\n            break\n    return theta"
        ),
    },
)


@exercise.alternative("weights from a complex-step derivative of the log-density")
def differentiated(X, y, theta, scale_squared, dof, steps):
    for _ in range(steps):
        nudged = (y - X @ theta) ** 2 / scale_squared + 1e-30j
        minus_twice_log = nudged if np.isinf(dof) else (dof + 1) * np.log(1 + nudged / dof)
        roots = np.sqrt(minus_twice_log.imag * 1e30)
        theta, squares, *_ = np.linalg.lstsq(X * roots[:, None], y * roots, rcond=None)
        scale_squared = squares[0] / len(y)
    return list(theta), scale_squared
