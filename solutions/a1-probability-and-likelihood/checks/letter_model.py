import copy
import re
from functools import cache

import numpy as np

from autograder.authoring import AtMost, Exercise
from probbook import datasets

exercise = Exercise(
    "letter_model",
    teaches="chapters/04-categorical-and-multinomial.html#ch04-zero-counts",
    level="hard",
    minutes=40,
    seconds=10,
    compare=AtMost(0.085),
)


@cache
def words():
    return re.findall("[a-z]+", datasets.load_shakespeare().lower())


def text(rng, length):
    """Random words, coded as in the notebook. With its space, each has two symbols or more."""
    joined = " ".join(words()[i] for i in rng.integers(len(words()), size=length))
    return np.array([max(ord(symbol) - 96, 0) for symbol in joined[:length]])


def texts(rng, length, count):
    """Training texts, each with its own numbering, and the held-out pairs' frequencies."""
    names = np.array([rng.permutation(27) for _ in range(count)])
    held_out = text(rng, 30_000)
    pairs = np.bincount(27 * held_out[:-1] + held_out[1:], minlength=27**2).reshape(27, 27)
    trains = np.array([own[text(rng, length)] for own in names])
    return {"trains": trains, "k": 27, "_names": names, "_pairs": pairs}


@exercise.probe
def on_each_text(answer, trains, k):
    # A copy, in case the answer fills the same array on every call.
    return [copy.deepcopy(answer(train, k)) for train in trains]


@exercise.measure
def loss(transitions, inputs):
    k, pairs, losses = inputs["k"], inputs["_pairs"], []
    for transition, names in zip(transitions, inputs["_names"], strict=True):
        A = np.asarray(transition, dtype=float)
        if A.shape != (k, k):
            raise ValueError(f"The matrix has shape {A.shape}, but (k, k) is {(k, k)}.")
        if np.isnan(A).any():
            raise ValueError(
                "The matrix holds NaN. Look at the row of a symbol that is never seen."
            )
        if A.min() < 0:
            raise ValueError("The matrix has a negative entry.")
        if not np.allclose(A.sum(axis=1), 1, rtol=0, atol=1e-6):
            columns = " The columns do." if np.allclose(A.sum(axis=0), 1) else ""
            raise ValueError(f"Some rows of the matrix do not sum to 1.{columns}")
        chances = A[np.ix_(names, names)][pairs > 0]
        if not chances.all():
            raise ValueError(
                "A held-out pair has probability zero, so the loss is infinite. A pair or a "
                "symbol that is absent from the training text is not impossible."
            )
        losses.append(np.average(-np.log(chances), weights=pairs[pairs > 0]))
    return {"mean held-out loss": np.mean(losses)}


@exercise.criterion("5,000 training symbols", points=2.5, cases=1, unchanged=True)
def long(rng):
    return texts(rng, 5000, 2)


# One text moves a method's distance from the staff by 0.02, and the mean of 40 by 0.003. The best
# uniform pseudo-count is 0.10 behind, and absolute discounting 0.04 to 0.075.
@exercise.criterion("250 training symbols", points=3.5, cases=1)
def short(rng):
    return texts(rng, 250, 40)


SMOOTHED = "pairs + 15 * overall / overall.sum()"
exercise.mistake(
    "Some held-out pair has probability zero, which makes the loss infinite. A pair that is absent "
    "from the training text is not impossible.",
    {SMOOTHED: "pairs + (pairs.sum(axis=1, keepdims=True) == 0)"},
)
exercise.mistake(
    "This scores like add-one smoothing, whose pseudo-counts swamp a short row and pull it towards "
    "the uniform distribution. Even a short text shows that some symbols are far commoner "
    "than others.",
    {SMOOTHED: "pairs + 1"},
)
exercise.mistake(
    "This scores like a small pseudo-count added to every pair, which treats all the unseen pairs "
    "in a row alike. A common symbol is more likely to come next than a rare one.",
    {SMOOTHED: "pairs + 0.3"},
)
exercise.mistake(
    "This scores like the IID model, which makes the same prediction whatever came before.",
    {SMOOTHED: "np.tile(overall, (k, 1))"},
)
exercise.mistake(
    "This scores like a model of the symbol that comes before. Row a must describe the symbol "
    "that follows a.",
    {"(train[:-1], train[1:])": "(train[1:], train[:-1])"},
)
exercise.equivalent("15 * overall → 16 * overall", "any strength near 15 does as well")
exercise.equivalent(
    "np.bincount(train, minlength=k) + 1 → np.bincount(train, minlength=k) + 2",
    "a little more smoothing does as well",
)
exercise.equivalent(
    "np.add.at(pairs, (train[:-1], train[1:]), 1) → np.add.at(pairs, (train[:-1], train[1:]), 2)",
    "doubling the counts is halving the strength, which still meets the target",
)


@exercise.alternative("a fixed mixture of each row's MLE and the IID model")
def mixture(train, k):
    iid = np.array([np.sum(train == c) + 0.5 for c in range(k)]) / (len(train) + k / 2)
    share = 0.6 if len(train) < 1000 else 0.9
    rows = []
    for symbol in range(k):
        following = train[1:][train[:-1] == symbol]
        own = np.bincount(following, minlength=k) / len(following) if len(following) else iid
        rows.append(share * own + (1 - share) * iid)
    return rows


exercise.alternative(
    "Witten–Bell smoothing, which trusts a row less the more kinds of symbol it has seen",
    {"15 * overall": "np.maximum(np.count_nonzero(pairs, axis=1), 1)[:, None] * overall"},
)


@exercise.alternative("absolute discounting, with what it frees shared out by the IID model")
def discounted(train, k):
    pairs = np.zeros((k, k))
    np.add.at(pairs, (train[:-1], train[1:]), 1)
    iid = (np.bincount(train, minlength=k) + 1) / (len(train) + k)
    kinds = np.maximum(np.count_nonzero(pairs, axis=1), 1)[:, None]
    weights = np.maximum(pairs - 0.9, 0) + 0.9 * kinds * iid
    return weights / weights.sum(axis=1, keepdims=True)
