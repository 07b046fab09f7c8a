import numpy as np
from scipy.special import ndtr

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "probit_loss",
    teaches="chapters/15-logistic-regression.html#ch15-loss",
    level="hard",
    minutes=40,
    outputs=("losses", "slopes"),
    compare=Close(1e-6, 0),
    forbid=["scipy.special.log_ndtr", "scipy.stats", "probbook.distributions", "mpmath", "torch"],
)
exercise.example("ordinary scores", scores=np.array([0.0, 1.0, 1.0]), y=np.array([1, 1, 0]))
exercise.example("confidently wrong", scores=np.array([-50.0, 900.0]), y=np.array([1, 0]))
exercise.example("confidently right", scores=np.array([10.0, -25.0]), y=np.array([1, 0]))


def with_margins(rng, margins):
    y = rng.permutation(len(margins)) % 2
    return {"scores": (2 * y - 1) * margins.round(2), "y": y}


@exercise.criterion("typical input", points=2)
def typical(rng, case):
    if case % 3 == 2:
        return {"scores": rng.permutation([-3, -2, 0, 0, 1, 2]), "y": rng.permutation(6) % 2}
    return with_margins(rng, rng.uniform([-3, -1, 0, 1], [-1, 0, 1, 3]))


@exercise.criterion("confidently wrong", points=1)
def wrong(rng):
    edges = np.array([5, 8, 12, 25, 40, 1e3, 1e4])
    return with_margins(rng, -rng.uniform(edges[:-1], edges[1:]))


@exercise.criterion("confidently right", points=1, unchanged=True)
def right(rng):
    edges = np.array([4, 5, 7, 8, 20, 27, 30])
    return with_margins(rng, rng.uniform(edges[:-1], edges[1:]))


exercise.mistake(
    "The slopes are with respect to the margin. When y = 0, raising the score lowers the margin.",
    {"-signs * np.exp": "-np.exp"},
)
exercise.mistake(
    "The slopes are prediction minus target. That simple form belongs to the sigmoid; "
    "differentiate the logarithm of Φ afresh.",
    {"return losses, slopes": "return losses, erfc(-scores / np.sqrt(2)) / 2 - y"},
)
exercise.mistake(
    "For a confident right answer, the probability rounds to 1 and the loss to 0. Work from the "
    "tiny probability of the other label, and never add it to 1.",
    {"np.log1p(-np.exp(log_tail))": "np.log(1 - np.exp(log_tail))"},
)
exercise.mistake(
    "Every label is treated as 1. For a label of 0 the model's probability is Φ(−z).",
    {"2 * y - 1": "np.ones(len(y))"},
)
exercise.mistake(
    "The slopes are those of the log-likelihood. The loss is its negative.",
    {"-signs * np.exp": "signs * np.exp"},
)
exercise.mistake(
    "The slopes are the derivative of Φ, without the division by Φ that the logarithm brings.",
    {"losses - margins**2 / 2": "-(margins**2) / 2"},
)
exercise.mistake(
    "The slopes lack the constant of the Gaussian density.", {" / np.sqrt(2 * np.pi)": ""}
)
exercise.mistake(
    "For a confident error, the slope divides one number that has underflowed by another. Their "
    "ratio is moderate, so simplify it before computing it.",
    {"np.exp(losses - margins**2 / 2)": "np.exp(-(margins**2) / 2) / np.exp(-losses)"},
)
exercise.mistake(
    "For a confident error, the loss stops growing, because a small constant stands in for a "
    "probability that has underflowed.",
    {"    slopes = ": "    losses = np.minimum(losses, -np.log(1e-300))\n    slopes = "},
)
exercise.equivalent("margins < 0 → margins <= 0", "both branches give log(1/2) at a margin of 0")


@exercise.mistake(
    "Φ is computed before its logarithm, so it underflows to 0 in one tail and rounds to 1 in the "
    "other. Take the logarithm on paper first, separately for each sign of the margin."
)
def literal(scores, y):
    prob = ndtr((2 * y - 1) * scores)
    return -np.log(prob), (1 - 2 * y) * np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi) / prob


@exercise.alternative("the ratio of tail to density, by quadrature")
def quadrature(scores, y):
    nodes, weights = np.polynomial.legendre.leggauss(60)
    pairs = []
    for z, label in zip(scores, y, strict=True):
        half = 20 / (abs(z) + 3)
        u = half * (nodes + 1)
        ratio = half * weights @ np.exp(-abs(z) * u - u * u / 2)
        log_density = -(z * z + np.log(2 * np.pi)) / 2
        if (z > 0) == label:
            tail = ratio * np.exp(log_density)
            loss, size = -np.log1p(-tail), np.exp(log_density) / (1 - tail)
        else:
            loss, size = -np.log(ratio) - log_density, 1 / ratio
        pairs.append((loss, -size if label else size))
    return np.transpose(pairs)
