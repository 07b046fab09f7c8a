import numpy as np

from autograder.authoring import Exercise

from ._draws import in_whole_numbers, positive_definite, singular, vector, whole_numbers

exercise = Exercise(
    "sensor_update",
    teaches="chapters/13-inference-with-gaussians.html#ch13-update",
    minutes=35,
    outputs={"mean": 2, "covariance": 2, "log_evidence": 1},
    forbid=["probbook.distributions", "probbook.bayes"],
)
exercise.example(
    "one sensor reads the total",
    mean=np.array([1.0, 2.0]),
    covariance=np.array([[1.0, 0.0], [0.0, 2.0]]),
    H=np.array([[1.0, 1.0]]),
    noise=np.array([[1.0]]),
    y=np.array([7.0]),
)
exercise.example(
    "two sensors, of which one is exact",
    mean=np.array([0.0]),
    covariance=np.array([[4.0]]),
    H=np.array([[1.0], [2.0]]),
    noise=np.array([[1.0, 0.0], [0.0, 0.0]]),
    y=np.array([2.0, 3.0]),
)


def readings(rng, m, d):
    return {
        "mean": vector(rng, d),
        "covariance": positive_definite(rng, d),
        "H": whole_numbers(rng, (m, d)),
        "noise": positive_definite(rng, m),
        "y": vector(rng, m),
    }


@exercise.criterion("fewer sensors than variables", points=2.5)
def few(rng, case):
    inputs = readings(rng, *[(2, 3), (1, 2), (2, 4)][case % 3])
    return in_whole_numbers(inputs, "mean", "covariance", "noise", "y") if case % 3 == 2 else inputs


@exercise.criterion("at least as many sensors as variables", points=1, unchanged=True)
def many(rng, case):
    return readings(rng, *[(3, 2), (3, 3), (2, 1)][case % 3])


@exercise.criterion("an exact sensor", points=1)
def exact(rng):
    return readings(rng, 2, 2) | {"noise": np.diag(rng.permutation([0.0, rng.integers(1, 5)]))}


@exercise.criterion("a singular prior covariance", points=1)
def partly_known(rng):
    return readings(rng, 2, 2) | {"covariance": singular(rng, 2)}


@exercise.criterion("tiny units", points=0.5, cases=1, split=False)
def tiny(rng):
    powers = {"mean": 1, "covariance": 2, "H": 0, "noise": 2, "y": 1}
    return {name: value / 1e6 ** powers[name] for name, value in readings(rng, 2, 3).items()}


exercise.mistake(
    "This treats the sensors as exact. Their errors add to the covariance of the readings.",
    {" + noise": ""},
)
exercise.mistake(
    "The evidence is the density of y before the state is known, so its covariance includes our "
    "uncertainty about the state as well as the sensors' noise.",
    {"solve(predicted, surprise)": "solve(noise, surprise)", "np.pi * predicted": "np.pi * noise"},
)
exercise.mistake(
    "The update is right, but the log evidence lacks the 2π of the Gaussian's normaliser, which "
    "appears once for each sensor.",
    {"2 * np.pi * predicted": "predicted"},
)
exercise.mistake(
    "Adding precisions needs the inverses of Σ and R, and here they may not exist. Condition the "
    "joint Gaussian, which needs only the covariance of the readings to be invertible.",
    {
        "covariance - gain @ H @ covariance": "np.linalg.inv(np.linalg.inv(covariance) "
        "+ H.T @ np.linalg.inv(noise) @ H)"
    },
)
exercise.mistake(
    "The update uses the readings themselves. What moves the mean is how far they are from what "
    "we predicted.",
    {"y - H @ mean": "y"},
)
exercise.mistake(
    "The mean moves away from the readings. Check the sign of the surprise, and the sign with "
    "which the correction is added.",
    {"y - H @ mean": "H @ mean - y"},
)
exercise.mistake(
    "The covariance is unchanged. The readings remove some of our uncertainty.",
    {" - gain @ H @ covariance": ""},
)
exercise.mistake(
    "The covariance grows. Conditioning a Gaussian can only reduce it.",
    {"covariance - gain": "covariance + gain"},
)
exercise.mistake(
    "The sensors' errors are taken to be independent. The entries of R off its diagonal matter "
    "too.",
    {"+ noise": "+ np.diag(noise.diagonal())"},
)
exercise.mistake(
    "The log evidence counts 2π once for each variable of the state. It is a density over the "
    "readings.",
    {
        "np.linalg.slogdet(2 * np.pi * predicted)[1]": (
            "np.linalg.slogdet(predicted)[1] + len(mean) * np.log(2 * np.pi)"
        )
    },
)
exercise.mistake(
    "The log evidence counts 2π only once. It appears once for each sensor.",
    {
        "np.linalg.slogdet(2 * np.pi * predicted)[1]": (
            "np.linalg.slogdet(predicted)[1] + np.log(2 * np.pi)"
        )
    },
)
exercise.mistake(
    "The log evidence lacks the determinant in the Gaussian's normaliser.",
    {"np.linalg.slogdet(2 * np.pi * predicted)[1]": "len(y) * np.log(2 * np.pi)"},
)
exercise.mistake(
    "The log evidence compares the readings with the updated mean, which has already seen them. "
    "It should score the prediction made beforehand.",
    {
        "    distance = surprise @ np.linalg.solve(predicted, surprise)": (
            "    left = surprise - H @ gain @ surprise\n    distance = left @ "
            "np.linalg.solve(predicted, left)"
        )
    },
)
exercise.mistake(
    "A small constant is added to the covariance of the readings. It swamps tiny variances, and "
    "the matrix is invertible without it.",
    {"+ noise": "+ noise + 1e-9 * np.eye(len(y))"},
)


@exercise.alternative("rotate to independent sensors, and take them one at a time")
def one_at_a_time(mean, covariance, H, noise, y):
    variances, rotation = np.linalg.eigh(noise)
    total = 0
    for h, variance, reading in zip(rotation.T @ H, variances, rotation.T @ y, strict=True):
        link, error = covariance @ h, reading - h @ mean
        spread = h @ link + variance
        total -= 0.5 * (error**2 / spread + np.log(2 * np.pi * spread))
        mean, covariance = mean + link * error / spread, covariance - np.outer(link, link) / spread
    return mean, covariance, total
