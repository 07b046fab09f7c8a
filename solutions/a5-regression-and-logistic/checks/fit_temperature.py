import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from autograder.authoring import Close, Exercise

from ._draws import between

exercise = Exercise(
    "fit_temperature",
    teaches="chapters/16-softmax-regression.html#ch16-softmax",
    minutes=35,
    compare=Close(1e-3, 0),
    forbid=["sklearn"],
)
SURE = np.array([[4.0, 0.0], [4.0, 0.0], [0.0, 4.0], [0.0, 4.0]])
exercise.example(
    "right three times in four", scores=SURE, labels=np.array([0, 0, 1, 0]), low=0.1, high=50.0
)
exercise.example("always right", scores=SURE, labels=np.array([0, 0, 1, 1]), low=1.0, high=50.0)
exercise.example(
    "always right, with a loss that rounds to 0",
    scores=1000 * SURE,
    labels=np.array([0, 0, 1, 1]),
    low=1.0,
    high=50.0,
)


def slope(scores, labels, temperature):
    errors = softmax(scores / temperature, axis=1) - np.eye(scores.shape[1])[labels]
    return np.sum(errors * scores)


def has_tie(scores):
    return ((scores == scores.max(axis=1, keepdims=True)).sum(axis=1) > 1).any()


def best_within(rng, coldest, hottest):
    """Draw until the best temperature lies between the two given."""
    while True:
        logits = rng.normal(0, 1.5, (7, rng.integers(3, 5)))
        labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
        scores = (logits * np.sqrt(coldest * hottest)).round(2)
        is_between = slope(scores, labels, coldest) > 0 > slope(scores, labels, hottest)
        if not has_tie(scores) and is_between:
            limits = {"low": between(rng, 0.05, 0.1), "high": between(rng, 30, 100)}
            return {"scores": scores, "labels": labels} | limits


@exercise.criterion("too sure, or not sure enough", points=2.5, cases=6)
def typical(rng, case):
    return best_within(rng, *[(2, 10), (0.2, 0.7), (12, 28), (0.11, 0.2)][case % 4])


@exercise.criterion("scores in the thousands", points=0.5, cases=2)
def offset(rng):
    inputs = best_within(rng, 1.2, 3)
    inputs["scores"] += rng.integers(3000, 9000, (7, 1)) * (-1) ** np.arange(7)[:, None]
    return inputs


@exercise.criterion("the best temperature is at an end", points=1.5, cases=7)
def at_an_end(rng, case):
    if case % 7 >= 5:  # the loss is least just outside the interval
        limits = {"low": between(rng, 4, 6)} if case % 7 == 5 else {"high": between(rng, 0.5, 0.9)}
        return best_within(rng, 1.2, 3) | limits
    scores = rng.permuted(rng.uniform([-2, -0.5, 1], [-1, 0.5, 2], (5, 3)), axis=1).round(2)
    right, scale = [(1, 3000), (1, 1), (0, 3000), (0, 1), (1, 100)][case % 7]
    labels = scores.argmax(axis=1) if right else scores.argmin(axis=1)
    limits = {"low": between(rng, 0.3, 0.8), "high": between(rng, 5, 20)}
    return {"scores": (scores * scale).round(2), "labels": labels} | limits


@exercise.criterion(
    "one very confident error among many examples", points=0.5, cases=1, unchanged=True
)
def one_blunder(rng):
    labels = rng.integers(2, size=200)
    scores = np.eye(2)[labels] * rng.uniform(3, 5, (200, 1)).round(1)
    scores[0] *= -40
    return {"scores": scores.round(1), "labels": labels, "low": 0.1, "high": between(rng, 30, 60)}


exercise.mistake(
    "This is 1/T. Either the scores are multiplied by the temperature, or a search over 1/T is "
    "not converted back.",
    {"return temperature": "return 1 / temperature"},
)
exercise.mistake(
    "The softmax is applied twice. Divide the scores by T, and not the probabilities.",
    {"    leads = scores": "    scores = softmax(scores)\n    leads = scores"},
)
exercise.mistake(
    "The search leaves the interval. If the loss is still falling at an end, that end is best.",
    {"    for _ in range(40)": "    low, high = 1e-3, 1e3\n    for _ in range(40)"},
)
exercise.mistake(
    "The search stops while its interval is still too wide, or its grid is too coarse, for a "
    "relative error of 0.001.",
    {"range(40)": "range(8)"},
)
exercise.equivalent("range(40) → range(41)", "one more halving is only more accurate")


@exercise.mistake(
    "When every example is right by a wide margin, the loss rounds to 0 at every temperature, and "
    "a search on its values stops anywhere. Treat that case first, or use the sign of the slope."
)
def lost_on_the_flat(scores, labels, low, high):
    def loss(T):
        return -log_softmax(scores / T, axis=1)[range(len(labels)), labels].mean()

    return minimize_scalar(loss, bounds=(low, high), method="bounded").x


@exercise.mistake(
    "A small constant keeps the probabilities away from 0, which caps the loss of a confident "
    "error. Take log-probabilities straight from the scores."
)
def capped(scores, labels, low, high):
    if np.array_equal(scores.argmax(axis=1), labels):
        return low

    def loss(T):
        return -np.log(softmax(scores / T, axis=1)[range(len(labels)), labels] + 1e-12).mean()

    return minimize_scalar(loss, bounds=(low, high), method="bounded").x


@exercise.alternative("SciPy's bounded search in 1/T, unless every example is right")
def bounded_search(scores, labels, low, high):
    if np.array_equal(scores.argmax(axis=1), labels):
        return low

    def loss(coldness):
        return -log_softmax(scores * coldness, axis=1)[range(len(labels)), labels].mean()

    return 1 / minimize_scalar(loss, bounds=(1 / high, 1 / low), method="bounded").x


@exercise.alternative("ever finer grids on the loss itself")
def grids(scores, labels, low, high):
    for _ in range(5):
        grid = np.geomspace(low, high, 41)
        fits = log_softmax(scores / grid[:, None, None], axis=2)[:, range(len(labels)), labels]
        best = fits.sum(axis=1).argmax()
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, 40)]
    return grid[best]
