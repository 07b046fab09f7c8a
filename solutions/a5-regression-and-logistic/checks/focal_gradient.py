import numpy as np

from autograder.authoring import Exercise

from ._draws import between, features

exercise = Exercise(
    "focal_gradient",
    teaches="chapters/16-softmax-regression.html#ch16-gradient",
    level="hard",
    minutes=35,
    forbid=["probbook.models.numerical_gradient", "scipy.optimize", "torch"],
)
WEIGHTS = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.5]])
DATA = {"X": np.array([[1.0, -2.0], [0.5, 1.0]]), "labels": np.array([0, 2])}
exercise.example("gamma of 0", W=WEIGHTS, **DATA, gamma=0.0, decay=0.1)
exercise.example("gamma of 2", W=WEIGHTS, **DATA, gamma=2.0, decay=0.1)
exercise.example("huge scores", W=2000 * WEIGHTS, **DATA, gamma=2.0, decay=0.0)


def problem(rng, gamma, case):
    n, k, d = [(5, 3, 2), (4, 2, 3), (3, 4, 2)][case % 3]
    return {
        "W": rng.normal(0, 0.6, (k, d)).round(2),
        "X": rng.choice([-2, -1, 1, 2, 3], (n, d)) if case % 3 == 1 else features(rng, n, d),
        "labels": rng.permutation(n) % k,
        "gamma": gamma,
        "decay": between(rng, 0.05, 0.5),
    }


@exercise.criterion("gamma of 0", points=1.5)
def cross_entropy(rng, case):
    return problem(rng, 0.0, case)


@exercise.criterion("gamma of 1 or more", points=2.5, cases=4)
def focal(rng, case):
    return problem(rng, 1.0 if case % 4 == 3 else between(rng, 1.2, 4), case)


@exercise.criterion("scores in the thousands", points=1, unchanged=True)
def saturated(rng, case):
    while True:
        inputs = problem(rng, 1.0 if case % 3 == 2 else between(rng, 1.2, 4), case)
        inputs["W"] = (2000 * inputs["W"]).round()
        scores = inputs["X"] @ inputs["W"].T
        inputs["labels"][:2] = scores[0].argmax(), scores[1].argmin()
        if np.ptp(scores[1]) > 800:
            return inputs | {"decay": 0.0}


exercise.mistake(
    "One fault remains: the factor (1 − p)^γ is treated as a constant. It depends on W too, "
    "so the product rule gives a second term.",
    {" - from_focus": ""},
)
exercise.mistake(
    "One fault remains: the loss is a mean over the examples, and this is the gradient of their "
    "sum. A check on a single example cannot tell the two apart.",
    {" / len(X)": ""},
)
exercise.mistake(
    "One fault remains: the penalty's gradient is twice what it should be. A check at W = 0 "
    "cannot see the penalty at all.",
    {"+ decay * W": "+ 2 * decay * W"},
)
exercise.mistake(
    "The result is NaN when p rounds to 0 or 1. Take log p straight from the scores, and "
    "simplify until nothing is divided by p or by 1 − p.",
    {"* true * log_true": "* true * np.log(true)"},
)
exercise.mistake(
    "Two faults remain. Check with several examples at once, and with a gamma other than 0.",
    {" - from_focus": "", " / len(X)": ""},
)
exercise.mistake(
    "Two faults remain. Check at weights other than 0, and with a gamma other than 0.",
    {" - from_focus": "", "+ decay * W": "+ 2 * decay * W"},
)
exercise.mistake(
    "Two faults remain. Check with several examples at once, and at weights other than 0.",
    {" / len(X)": "", "+ decay * W": "+ 2 * decay * W"},
)
exercise.mistake(
    "This is still the colleague's gradient. Their check used one example, weights of 0 and a "
    "gamma of 0: vary each.",
    {" - from_focus": "", " / len(X)": "", "+ decay * W": "+ 2 * decay * W"},
)
exercise.mistake(
    "The term from differentiating (1 − p)^γ has the wrong sign. Raising p lowers that factor.",
    {" - from_focus": " + from_focus"},
)
exercise.mistake(
    "The term from differentiating (1 − p)^γ lacks a factor of p. The derivative of p is p times "
    "that of log p.",
    {"* true * log_true": "* log_true"},
)
exercise.mistake(
    "The term from differentiating (1 − p)^γ lacks its factor of γ.",
    {"gamma * (1 - true)": "(gamma > 0) * (1 - true)"},
)
exercise.mistake(
    "The term from differentiating (1 − p)^γ keeps the power γ. Differentiating lowers it.",
    {"(gamma - 1)": "gamma"},
)
exercise.mistake(
    "The penalty's gradient is divided by n. In the loss, the penalty is outside the mean.",
    {"decay * W": "decay * W / len(X)"},
)
exercise.mistake("The penalty's gradient is missing.", {" + decay * W": ""})


@exercise.alternative("the derivative of the loss itself, by a complex step")
def complex_step(W, X, labels, gamma, decay):
    gradient = decay * W
    for index in np.ndindex(W.shape):
        nudged = W.astype(complex)
        nudged[index] += 1e-30j
        z = X @ nudged.T
        z -= z[np.arange(len(X)), z.real.argmax(axis=1)][:, None]
        log_p = z[np.arange(len(X)), labels] - np.log(np.exp(z).sum(axis=1))
        gradient[index] -= np.mean((1 - np.exp(log_p)) ** gamma * log_p).imag * 1e30
    return gradient
