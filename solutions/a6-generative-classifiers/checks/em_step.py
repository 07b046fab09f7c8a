import numpy as np

from autograder.authoring import Exercise

from ._draws import PRIOR, TABLES, distributions

exercise = Exercise(
    "em_step",
    teaches="chapters/17-naive-bayes.html#ch17-missing",
    level="hard",
    minutes=35,
    outputs=("prior", "word_probs"),
    forbid=["sklearn"],
)
START = {"y": np.array([0, 1, -1]), "prior": PRIOR, "word_probs": TABLES[0], "alpha": 1.0}
SHORT = np.array([[2, 1, 0], [0, 0, 3], [1, 0, 2]])
exercise.example("one unlabelled message", counts=SHORT, **START, weight=1.0)
exercise.example("long messages, half weight", counts=1000 * SHORT, **START, weight=0.5)


@exercise.criterion("a weight of 1", points=1.5)
def typical(rng, case):
    k, d = 3 - case % 2, rng.integers(4, 6)
    return {
        "counts": rng.poisson(1.2, (6, d)),
        "y": rng.permutation([0, 1, k - 1, -1, -1, -1]),
        "prior": distributions(rng, 1, k)[0],
        "word_probs": distributions(rng, k, d),
        "alpha": round(rng.uniform(0.2, 0.9) + case % 2, 2),
        "weight": 1.0,
    }


@exercise.criterion("a smaller weight", points=1.5)
def discounted(rng, case):
    return typical(rng, case) | {
        "weight": 0.0 if case % 3 == 2 else round(rng.uniform(0.1, 0.8), 1)
    }


@exercise.criterion("very long or empty messages, and very rare words", points=1)
def long(rng, case):
    inputs = typical(rng, case)
    if case % 3 == 2:
        words = inputs["word_probs"]
        words[:, 1] += words[:, 0]
        words[:, 0] = (1 + 3 * rng.permutation(len(words))) / 1e20
        inputs["counts"][:, 0] = 1
    else:
        inputs["counts"] = rng.integers(200, 900, inputs["counts"].shape)
    inputs["counts"][inputs["y"].argmin()] = 0
    return inputs


@exercise.criterion("every message labelled, or none", points=1, cases=2, unchanged=True)
def all_or_none(rng, case):
    inputs = discounted(rng, case % 2)
    return inputs | {"y": np.full(6, -1) if case % 2 else inputs["y"].clip(0, 1)}


exercise.mistake(
    "The labelled messages are shared between the classes too. Their class is known, so the E "
    "step has nothing to infer for them.",
    {"np.eye(len(prior))[y]": "guesses"},
)
exercise.mistake(
    "Each unlabelled message goes wholly to its most probable class. EM divides it between them.",
    {"weight * guesses": "weight * np.eye(len(prior))[guesses.argmax(axis=1)]"},
)
exercise.mistake(
    "The weight λ is ignored. It scales all that an unlabelled message adds to the counts.",
    {"weight * guesses": "guesses"},
)
exercise.mistake(
    "The class probabilities are not smoothed, though the objective has an α term for them too.",
    {"shares.sum(axis=0) + alpha": "shares.sum(axis=0)"},
)
exercise.mistake(
    "The unlabelled messages are counted in the last class. To NumPy, the index −1 means the end.",
    {"y[:, None] >= 0": "y[:, None] >= -1"},
)
exercise.mistake(
    "The unlabelled messages are ignored, whatever the weight.", {"weight * guesses": "0"}
)
exercise.mistake(
    "Messages of class 0 are treated as unlabelled. Only −1 means that.",
    {"y[:, None] >= 0": "y[:, None] > 0"},
)
exercise.mistake("The E step leaves out the class probabilities.", {"np.log(prior) + ": ""})
exercise.mistake(
    "The weight λ scales the labelled messages too. It applies only to the unlabelled ones.",
    {"np.eye(len(prior))[y]": "weight * np.eye(len(prior))[y]"},
)
exercise.mistake(
    "The weight λ is applied inside the E step, which flattens the class probabilities. It "
    "multiplies the whole bound, so it scales the counts.",
    {
        "softmax(np.log(prior) + counts @ np.log(word_probs).T)": (
            "softmax(weight * (np.log(prior) + counts @ np.log(word_probs).T))"
        ),
        "weight * guesses": "guesses",
    },
)
exercise.mistake(
    "The pseudo-count is α − 1, as for the mode of a Dirichlet. The objective's last terms have α "
    "itself as their coefficient.",
    {"    guesses = ": "    alpha = alpha - 1\n    guesses = "},
)
exercise.mistake(
    "The pseudo-count is always 1. Use the `alpha` that is given.",
    {"    guesses = ": "    alpha = 1\n    guesses = "},
)
exercise.mistake(
    "The class probabilities divide by the number of messages, so they sum to less than 1. An "
    "unlabelled message counts for only λ.",
    {"messages.sum()": "(len(y) + len(prior) * alpha)"},
)
exercise.mistake(
    "For a long message every class's probability underflows, and the E step gives 0/0. Normalise "
    "in log space.",
    {
        "    shares = ": (
            "    joint = prior * np.exp(counts @ np.log(word_probs).T)\n    guesses = joint / "
            "joint.sum(axis=1, keepdims=True)\n    shares = "
        )
    },
)
exercise.mistake(
    "A small constant inside the logarithm swamps the probability of a very rare word. No entry "
    "is 0, so none is needed.",
    {"np.log(word_probs)": "np.log(word_probs + 1e-12)"},
)


@exercise.alternative("one class at a time, from its odds against each of the others")
def by_odds(counts, y, prior, word_probs, alpha, weight):
    sizes, rows = [], []
    for c in range(len(prior)):
        log_odds = np.log(prior / prior[c]) + counts @ np.log(word_probs / word_probs[c]).T
        fraction = np.where(y == -1, weight * np.exp(-np.logaddexp.reduce(log_odds, 1)), y == c)
        sizes.append(alpha + sum(fraction))
        rows.append((alpha + fraction @ counts) / sum(alpha + fraction @ counts))
    return [size / sum(sizes) for size in sizes], rows
