import math

import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "kernel_density",
    teaches="chapters/11-learning-a-gaussian.html#ch11-leave-one-out",
    minutes=35,
    outputs=("scores", "log_density"),
    forbid=["scipy.stats", "sklearn"],
)
exercise.example(
    "two clusters",
    x=np.array([0.0, 0.5, 4.0, 4.4]),
    bandwidths=np.array([0.1, 0.5, 3.0]),
    points=np.array([0.2, 2.0]),
)
exercise.example(
    "a repeated value and a far point",
    x=np.array([1.0, 1.0, 2.0]),
    bandwidths=np.array([0.5]),
    points=np.array([100.0]),
)


@exercise.criterion("distinct examples", points=4)
def clusters(rng, case):
    n = 2 if case % 3 == 2 else rng.integers(5, 9)
    x = rng.choice(15, n, replace=False) / 10 + 5 * (np.arange(n) % 2)
    bandwidths = (np.array([0.2, 0.6, 4]) * rng.uniform(0.8, 1.2, 3)).round(2)
    points = (rng.uniform(-0.5, 2, 4) + np.array([0, 0, 5, 5])).round(1)
    inputs = {"x": x.round(1), "bandwidths": np.roll(bandwidths, case), "points": points}
    if case % 3 == 1:
        return {name: np.rint(10 * values).astype(int) for name, values in inputs.items()}
    return inputs


@exercise.criterion("repeated values", points=1.5, cases=2)
def repeats(rng):
    inputs = clusters(rng, 0)
    return inputs | {"x": np.append(inputs["x"], inputs["x"][:2])}


@exercise.criterion(
    "examples and points far from the rest", points=1.5, cases=2, split=False, unchanged=True
)
def outliers(rng):
    inputs = clusters(rng, 0)
    inputs["x"][0], inputs["points"][0] = rng.integers(300, 900), -rng.integers(300, 9000)
    return inputs


exercise.mistake(
    "Each example is scored with its own kernel still in the sum, which favours tiny bandwidths. "
    "Leave that one kernel out.",
    {"np.fill_diagonal(table, -np.inf)": "pass", "len(x) - 1": "len(x)"},
)
exercise.mistake(
    "Your scores divide by n. With one example left out, the estimate averages n − 1 kernels.",
    {"len(x) - 1": "len(x)"},
)
exercise.mistake(
    "You leave out every example that equals the one being scored. Leave out by position, so that "
    "the other copies stay.",
    {"np.fill_diagonal(table, -np.inf)": "table[np.equal.outer(x, x)] = -np.inf"},
)
exercise.mistake(
    "Your kernels do not integrate to 1: a wider Gaussian must be lower. Without that factor the "
    "widest bandwidth always wins.",
    {"h * np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi)"},
)
exercise.mistake(
    "Far from the examples every kernel underflows to 0, and the logarithm of their sum is −inf. "
    "Sum them from their logarithms.",
    {
        "np.logaddexp.reduce(table, axis=1).mean()": "np.log(np.exp(table).sum(axis=1)).mean()",
        "np.logaddexp.reduce(table, axis=1) -": "np.log(np.exp(table).sum(axis=1)) -",
    },
)
exercise.mistake(
    "The bandwidth is used as a variance. It is a standard deviation.",
    {"        z = ": "        h = np.sqrt(h)\n        z = "},
)
exercise.mistake(
    "Each score is a total over the examples. The exercise asks for their mean.",
    {".mean() - np.log(len(x) - 1)": ".sum() - len(x) * np.log(len(x) - 1)"},
)
exercise.mistake(
    "Each score is the logarithm of the mean density. Take each example's logarithm before "
    "averaging.",
    {
        "np.logaddexp.reduce(table, axis=1).mean()": (
            "np.logaddexp.reduce(table.ravel()) - np.log(len(x))"
        )
    },
)
exercise.mistake(
    "The density uses the bandwidth of lowest score. A higher log-density is better.",
    {"np.argmax": "np.argmin"},
)
exercise.mistake(
    "The final density divides by n − 1. It uses all n examples.",
    {"np.log(len(x))": "np.log(len(x) - 1)"},
)
exercise.mistake(
    "The kernels are added up, but not averaged, so the estimate does not integrate to 1.",
    {" - np.log(len(x) - 1)": "", " - np.log(len(x))": ""},
)
exercise.mistake("The kernels lack the Gaussian's constant √(2π).", {"h * np.sqrt(2 * np.pi)": "h"})
exercise.mistake(
    "An example's own log-kernel is set to 0, which is a kernel of height 1. To leave it out, its "
    "kernel must be 0.",
    {"table, -np.inf": "table, 0"},
)
exercise.mistake(
    "Far from the examples the log-density stops falling, because a small constant stands in for "
    "a sum that has underflowed. Sum the kernels from their logarithms.",
    {
        "np.logaddexp.reduce(table, axis=1).mean() - np.log(len(x) - 1)": (
            "np.log(np.exp(table).sum(axis=1) / (len(x) - 1) + 1e-300).mean()"
        ),
        "np.logaddexp.reduce(table, axis=1) - np.log(len(x))": (
            "np.log(np.exp(table).mean(axis=1) + 1e-300)"
        ),
    },
)
exercise.mistake(
    "The density uses the last bandwidth in the list, whatever its score.",
    {"np.argmax(scores)": "-1"},
)
exercise.mistake(
    "Each example is scored by only the examples that differ from it. Leave out by position, so "
    "that the other copies of a repeated value stay.",
    {
        "np.fill_diagonal(table, -np.inf)": (
            "same = np.equal.outer(x, x)\n        table[same] = -np.inf"
        ),
        "np.log(len(x) - 1)": "np.log((~same).sum(axis=1)).mean()",
    },
)


@exercise.alternative("loops, with the nearest example factored out")
def by_loops(x, bandwidths, points):
    def log_density(c, examples, h):
        energies = [(c - example) ** 2 / (2 * h * h) for example in examples]
        least = min(energies)
        average = sum(math.exp(least - energy) for energy in energies) / len(examples)
        return math.log(average / math.sqrt(math.tau * h * h)) - least

    scores = [
        sum(log_density(c, np.delete(x, i), h) for i, c in enumerate(x)) / len(x)
        for h in bandwidths
    ]
    best = bandwidths[scores.index(max(scores))]
    return scores, [log_density(c, x, best) for c in points]
