import numpy as np

from autograder.authoring import Close, Exercise

from ._draws import distributions

exercise = Exercise(
    "adapt_prior",
    teaches="chapters/17-naive-bayes.html#ch17-missing",
    level="hard",
    minutes=30,
    outputs=("new_prior", "new_probs"),
)
OUTPUTS = {
    "probs": np.array([[0.9, 0.1], [0.3, 0.7], [0.0, 1.0]]),
    "old_prior": np.array([0.8, 0.2]),
}
exercise.example("one step", **OUTPUTS, steps=1)
exercise.example("ten steps", **OUTPUTS, steps=10)


def problem(rng, steps, case):
    k = [3, 2, 4][case % 3]
    probs, old_prior = distributions(rng, 5, k), distributions(rng, 1, k)[0]
    return {"probs": probs, "old_prior": old_prior, "steps": int(steps)}


@exercise.criterion("one step", points=1.5)
def one_step(rng, case):
    return problem(rng, 1, case)


@exercise.criterion("several steps", points=1, unchanged=True)
def several(rng, case):
    return problem(rng, rng.integers(2, 9), case)


@exercise.criterion(
    "probabilities of exactly 0 and 1", points=0.5, compare=Close(1e-6, 0), split=False
)
def certain(rng, case):
    inputs = several(rng, case)
    inputs["probs"][:2] = rng.permutation(np.eye(len(inputs["old_prior"])))[:2]
    return inputs


@exercise.criterion("many steps, each of them small", points=1, cases=2, split=False)
def creeping(rng, case):
    # A classifier that has barely moved from its prior makes EM advance very slowly.
    inputs = problem(rng, rng.integers(40, 60), 0)
    lean = rng.integers(1, 9, (5, 1)) * rng.permutation([1, 0, -1]) / [1e5, 1e7][case % 2]
    return inputs | {"probs": inputs["old_prior"] + lean}


exercise.mistake(
    "The old prior is never removed. The classifier's probabilities already contain it, so "
    "multiplying by the new shares applies two priors.",
    {" / old_prior": ""},
)
exercise.mistake(
    "Each step corrects probabilities that were already corrected, as though they still held the "
    "old prior. The corrections pile up.",
    {"joint = probs": "joint = corrected"},
)
exercise.mistake(
    "The shares count each example's most probable class. EM counts an example fractionally, "
    "in every class.",
    {"np.average(corrected,": "np.average(np.eye(len(old_prior))[corrected.argmax(1)],"},
)
exercise.mistake(
    "The probabilities are those of the last E step. They must use the shares found after it.",
    {
        "        shares =": "        stale = corrected\n        shares =",
        ", corrected\n": ", stale\n",
    },
)
exercise.mistake(
    "The loop stops early once the shares barely move. Small steps add up, and the exercise asks "
    "for exactly `steps` of them.",
    {
        "        shares = ": (
            "        if _ and np.abs(corrected.mean(axis=0) - shares).max() < 1e-3:\n            "
            "break\n        shares = "
        )
    },
)
exercise.mistake("One step too many is taken.", {"range(steps)": "range(steps + 1)"})
exercise.mistake(
    "The result is that of a single step, whatever `steps` is. Each E step must use the latest "
    "shares.",
    {"range(steps)": "range(1)"},
)
exercise.mistake(
    "The search starts from equal shares. The exercise starts from `old_prior`.",
    {
        "corrected = probs\n": (
            "corrected = probs / old_prior / (probs / old_prior).sum(axis=1, keepdims=True)\n"
        )
    },
)
exercise.mistake(
    "The ratio of the priors is upside down. A class that has become commoner should gain "
    "probability.",
    {"shares / old_prior": "old_prior / shares"},
)
exercise.mistake(
    "The corrected probabilities are not divided by their sum, so each example's do not add up to "
    "1.",
    {" / joint.sum(axis=1, keepdims=True)": ""},
)
exercise.mistake(
    "The shares are smoothed. The M step here is plain maximum likelihood.",
    {"np.average(corrected, axis=0)": "(corrected.sum(axis=0) + 1) / sum(probs.shape)"},
)
exercise.mistake(
    "A small constant turns a probability of 0 into a positive one. A class that an example rules "
    "out stays ruled out.",
    {"joint = probs": "joint = (probs + 1e-12)"},
)


@exercise.alternative("multiply each share by the log-likelihood's slope, found by a complex step")
def multiplicative(probs, old_prior, steps):
    ratios, pi = probs / old_prior, old_prior
    for _ in range(steps):
        nudged = pi[:, None] + 1e-30j * np.eye(len(pi))
        pi = pi * np.log(ratios @ nudged).mean(axis=0).imag * 1e30
    return list(pi), [row * pi / (row @ pi) for row in ratios]
