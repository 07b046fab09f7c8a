import numpy as np

from autograder.authoring import AtMost, Exercise
from probbook import datasets, models

exercise = Exercise(
    "predict_survival",
    teaches="chapters/17-naive-bayes.html#ch17-comparison",
    level="hard",
    minutes=50,
    compare=AtMost(0.015),
    seconds=10,
)
# The splits are named by a seed, since a thousand passengers are too many to print.
exercise.example("the mean log-loss over twelve splits", seed=1, n_train=650)


@exercise.probe
def on_twelve_splits(answer, seed, n_train):
    data, rng = datasets.load_titanic(), np.random.default_rng(seed)
    predictions = []
    for swap_sex, swap_y in [(0, 0), (0, 1), (1, 0), (1, 1)] * 3:
        X = np.column_stack([data.ticket_class, (data.sex == "male") ^ swap_sex, data.age])
        train, test = np.split(rng.permutation(len(X)), [n_train])
        predictions.append(answer(X[train], data.survived[train] ^ swap_y, X[test]))
    return predictions


@exercise.measure
def mean_log_loss(predictions, inputs):
    survived, rng = datasets.load_titanic().survived, np.random.default_rng(inputs["seed"])
    y = np.array([rng.permutation(survived ^ swap)[inputs["n_train"] :] for swap in [0, 1] * 6])
    if any(np.shape(one) != y.shape[1:] for one in predictions):
        raise ValueError("The result must have shape (m,): one number for each row of X_new.")
    probs = np.asarray(predictions, dtype=float)
    if np.isnan(probs).any():
        raise ValueError("Some results are NaN. Look for an unknown age, or an empty group.")
    if probs.min() < 0 or probs.max() > 1:
        raise ValueError("Some results are not between 0 and 1, so they are not probabilities.")
    if np.any(probs == 1 - y):
        raise ValueError(
            "An outcome that happened was given probability 0, so the log-loss is infinite."
        )
    return -np.mean(np.log(np.where(y, probs, 1 - probs)))


def splits(rng, n_train):
    return {"seed": int(rng.integers(10, 10**9)), "n_train": n_train}


@exercise.criterion("within 0.045 of the staff", points=3, cases=1, compare=AtMost(0.045))
def sensible(rng):
    return splits(rng, 650)


@exercise.criterion("within 0.015 of the staff", points=3, cases=1)
def close(rng):
    return splits(rng, 650)


@exercise.criterion("only 100 training passengers", points=1, cases=2, compare=AtMost(0.05))
def scarce(rng):
    return splits(rng, 100)


exercise.mistake(
    "These look like the probabilities of y = 0.", {"(outcomes[:, 1] /": "(outcomes[:, 0] /"}
)
exercise.mistake(
    "Some predictions are certain, and wrong. Return probabilities and not decisions, and smooth "
    "any counts.",
    {"[groups(X_new)]": "[groups(X_new)].round()"},
)
for mutant, reason in {
    "np.add.at(outcomes, (groups(X), y), 1) → np.add.at(outcomes, (groups(X), y), 2)": (
        "half as much smoothing is as good a model"
    ),
    "(16, 2) → (17, 2)": "the extra group is never used",
    "(16, 2) → (16, 3)": "this smooths towards 1/3 in place of 1/2, which is as good a model",
    "(4, 2, 2) → (5, 2, 2)": "the first size does not affect the numbering",
    "rows[:, 2] < 13 → rows[:, 2] <= 13": "childhood may as well end a year later",
    "rows[:, 2] < 13 → rows[:, 2] < 14": "childhood may as well end a year later",
}.items():
    exercise.equivalent(mutant, reason)


@exercise.mistake(
    "This scores like a model in which the features are independent given the outcome. Check "
    "whether ticket class matters equally for both sexes, and for children."
)
def naive(X, y, X_new):
    def codes(rows):
        return np.column_stack([rows[:, :2], np.digitize(rows[:, 2], [13, 50, np.inf])]).astype(int)

    log_odds = np.log(y.mean() / (1 - y.mean()))
    for old, new in zip(codes(X).T, codes(X_new).T, strict=True):
        zeros, ones = (np.bincount(old[y == c], minlength=4) + 1 for c in (0, 1))
        log_odds = log_odds + np.log(ones / ones.sum() * zeros.sum() / zeros)[new]
    return 1 / (1 + np.exp(-log_odds))


@exercise.mistake("This scores like a model that gives every passenger the same probability.")
def one_rate(X, y, X_new):
    return np.full(len(X_new), y.mean())


@exercise.alternative("logistic regression with interactions")
def logistic(X, y, X_new):
    def features(rows):
        ticket, sex, child = rows[:, :1] == [1, 2, 3], rows[:, 1:2] == [0, 1], rows[:, 2:] < 15
        pairs = [ticket * sex[:, :1], ticket * sex[:, 1:], ticket * child, sex * child]
        return np.hstack([ticket, sex, child, np.isnan(rows[:, 2:]), *pairs])

    fit = models.LogisticRegression().fit(features(X), y)
    return fit.predict_proba(features(X_new))[:, 1].tolist()
