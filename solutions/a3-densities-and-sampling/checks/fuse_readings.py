import numpy as np

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "fuse_readings",
    teaches="chapters/11-learning-a-gaussian.html#ch11-conjugate",
    minutes=15,
    outputs=("mean", "variance"),
    forbid=["probbook.bayes"],
)
READINGS = {"x": np.array([21.0, 26.0]), "noise_variances": np.array([0.5, 4.0])}
exercise.example("a good and a poor thermometer", **READINGS, prior_mean=18.0, prior_variance=4.0)
exercise.example("a flat prior", **READINGS, prior_mean=18.0, prior_variance=np.inf)


def readings(rng, n):
    return {
        "x": rng.uniform(5, 15, n).round(1),
        "noise_variances": rng.uniform(0.2, 6, n).round(1),
        "prior_mean": round(rng.uniform(2, 9), 1),
        "prior_variance": round(rng.uniform(1.5, 9), 1),
    }


@exercise.criterion("a few readings", points=2)
def few(rng, case):
    inputs = readings(rng, [rng.integers(3, 6), 3, 1][case % 3])
    if case % 3 == 1:
        inputs |= {"x": rng.integers(5, 15, 3), "noise_variances": rng.permutation(5)[:3] + 2}
    return inputs


@exercise.criterion("no readings", points=0.5, cases=2)
def none(rng):
    return readings(rng, 0)


@exercise.criterion("an infinitely wide prior", points=1, cases=2)
def flat(rng):
    return few(rng, 0) | {"prior_variance": np.inf}


@exercise.criterion(
    "very large or very small variances",
    points=0.5,
    cases=4,
    compare=Close(1e-6, 0),
    split=False,
    unchanged=True,
)
def units(rng, case):
    if case % 4 == 3:
        return few(rng, 0) | {"prior_variance": rng.integers(11, 99) * 1e14}
    inputs, unit = flat(rng) if case % 4 == 2 else few(rng, 0), [1e-7, 1e7, 1e7][case % 4]
    return {name: value * unit ** (1 + ("variance" in name)) for name, value in inputs.items()}


exercise.mistake(
    "You treat every instrument as having the average noise. A precise reading should count for "
    "more than a noisy one.",
    {
        "np.sum(1 / noise_variances)": "len(x) / noise_variances.mean()",
        "np.sum(x / noise_variances)": "x.sum() / noise_variances.mean()",
    },
)
exercise.mistake(
    "Your second number is the posterior's precision. The exercise asks for its variance.",
    {"precision, 1 / precision": "precision, precision"},
)
exercise.mistake(
    "Your mean leaves out the prior's, as if the prior were centred on 0.",
    {"prior_mean / prior_variance + ": ""},
)
exercise.mistake(
    "The prior has no effect. It counts like one more reading.",
    {"1 / prior_variance + ": "", "prior_mean / prior_variance + ": ""},
)
exercise.mistake(
    "The readings are weighted by 1/σ. The Gaussian's exponent divides by the variance.",
    {"    precision = ": "    noise_variances = np.sqrt(noise_variances)\n    precision = "},
)
exercise.mistake(
    "The variances are squared again. They are variances already, and not standard deviations.",
    {
        "    precision = ": (
            "    noise_variances, prior_variance = noise_variances**2, prior_variance**2\n    "
            "precision = "
        )
    },
)
exercise.mistake(
    "The readings are weighted by their variances, so the noisiest counts for most.",
    {
        "np.sum(1 / noise_variances)": "np.sum(noise_variances)",
        "x / noise_variances": "x * noise_variances",
    },
)
exercise.mistake(
    "The readings' variances are added before inverting. It is precisions that add.",
    {"np.sum(1 / noise_variances)": "(1 / np.sum(noise_variances) if len(x) else 0)"},
)
exercise.mistake(
    "The mean is a precision-weighted sum. It still has to be divided by the total precision.",
    {"pull / precision": "pull"},
)
exercise.mistake(
    "The second number is the standard deviation. The exercise asks for the variance.",
    {", 1 / precision": ", precision**-0.5"},
)
exercise.mistake(
    "A large number stands in for an infinite prior variance. In large units that is an "
    "informative prior; the limit has a precision of exactly 0.",
    {
        "    precision = ": (
            "    prior_variance = 1e12 if np.isinf(prior_variance) else prior_variance\n    "
            "precision = "
        )
    },
)
exercise.mistake(
    "The variance is found by taking a share away from the prior's. When the prior is far wider "
    "than the noise, that cancels every digit. Add precisions instead.",
    {
        ", 1 / precision": (
            ", (1 - np.sum(1 / noise_variances) / precision) * prior_variance "
            "if prior_variance < np.inf else 1 / precision"
        )
    },
)


@exercise.alternative("the prior as one more reading, in a weighted average")
def one_more_reading(x, noise_variances, prior_mean, prior_variance):
    trust = np.reciprocal(np.append(noise_variances, float(prior_variance)))
    mean, total = np.average([*x, prior_mean], weights=trust, returned=True)
    return [mean, total**-1]
