import numpy as np

from autograder.authoring import Close, Exercise

from ._draws import observed

exercise = Exercise(
    "learn_rate",
    teaches="chapters/06-conjugate-priors.html#ch06-gamma",
    minutes=15,
    outputs=("mle", "posterior_shape", "posterior_rate"),
)
exercise.example(
    "three spells", counts=np.array([2, 0, 5]), exposures=np.array([1, 0.5, 2.5]), shape=1, rate=0.5
)


@exercise.criterion("exposures of 1", points=1)
def unit_exposures(rng):
    inputs = observed(rng, 1, 9)
    return inputs | {"exposures": np.ones_like(inputs["exposures"])}


@exercise.criterion("unequal exposures", points=1.5, cases=4)
def unequal_exposures(rng, case):
    inputs = observed(rng, 1, 9, case)
    inputs["counts"][1:2] = 0
    return inputs


@exercise.criterion(
    "no events at all, or tiny exposures",
    points=0.5,
    compare=Close(1e-6, 0),
    split=False,
    unchanged=True,
)
def no_events(rng, case):
    inputs = observed(rng, 0, 0, case) if case % 3 < 2 else observed(rng, 1, 9)
    return inputs | {"exposures": inputs["exposures"] * [1, 1, 1e-11][case % 3]}


exercise.mistake(
    "Your MLE averages the separate rates, so a short spell counts for as much as a long one. "
    "Differentiate the log-likelihood of all the counts together.",
    {"events / watched": "np.mean(counts / exposures)"},
)
exercise.mistake(
    "You use the number of observations where the exposure belongs. The two agree only when "
    "every exposure is 1.",
    {"exposures.sum()": "len(counts)"},
)
exercise.mistake(
    "Your posterior shape is 1 too small. A Gamma's shape is one more than its power of λ.",
    {"shape + events": "shape + events - 1"},
)
exercise.mistake(
    "The posterior's rate gains the number of observations. That is right only when every "
    "exposure is 1: look at what multiplies λ in the likelihood's exponent.",
    {"rate + watched": "rate + len(counts)"},
)
exercise.mistake(
    "The MLE is events an observation, and ignores how long each observation was.",
    {"events / watched": "counts.mean()"},
)
exercise.mistake(
    "The first number is the posterior mean. The MLE uses the likelihood alone, and no prior.",
    {"events / watched": "(shape + events) / (rate + watched)"},
)
exercise.mistake(
    "The first number is the posterior's mode. The MLE uses the likelihood alone, and no prior.",
    {"events / watched": "(shape + events - 1) / (rate + watched)"},
)
exercise.mistake(
    "The events and the exposure update the wrong parameters. Compare the powers of λ, and then "
    "the exponents.",
    {"shape + events, rate + watched": "shape + watched, rate + events"},
)
exercise.mistake(
    "The posterior's shape gains the number of observations. The power of λ in the likelihood is "
    "the number of events.",
    {"shape + events": "shape + len(counts)"},
)


@exercise.alternative("one observation at a time")
def in_turn(counts, exposures, shape, rate):
    for x, t in zip(counts, exposures, strict=True):
        shape, rate = shape + x, rate + t
    return [np.average(counts / exposures, weights=exposures), shape, rate]
