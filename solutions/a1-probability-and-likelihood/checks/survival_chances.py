import numpy as np

from autograder.authoring import Exercise

from ._draws import table

exercise = Exercise(
    "survival_chances",
    teaches="chapters/03-likelihood-and-bernoulli.html#ch03-posterior",
    level="hard",
    minutes=35,
    outputs={"MLE": 1, "MAP": 1, "Bayes": 2},
)
BELIEF = {"candidates": np.array([0.1, 0.5]), "prior": np.array([0.25, 0.75])}
exercise.example("one failure", days=np.array([2]), failed=np.array([True]), **BELIEF, horizon=1)
exercise.example(
    "one of three is still working",
    days=np.array([2, 5, 3]),
    failed=np.array([True, False, True]),
    **BELIEF,
    horizon=2,
)


def records(rng, days, failed, contested=False):
    """Add a belief with a clear MAP. If `contested`, prior and likelihood each prefer another."""
    while True:
        candidates = rng.choice(np.arange(2, 50), 3, replace=False) / 100
        prior = table(rng, np.ones(3))
        fits = days.sum() * np.log1p(-candidates)
        fits += failed.sum() * np.log(candidates / (1 - candidates))
        logs = fits + np.log(prior)
        obvious = logs.argmax() in (fits.argmax(), prior.argmax())
        if np.diff(np.sort(logs))[-1] > 0.01 and not (contested and obvious):
            belief = {"candidates": candidates, "prior": prior}
            return {"days": days, "failed": failed, **belief, "horizon": int(rng.integers(3, 7))}


@exercise.criterion("every machine failed", points=1.5)
def complete(rng, case):
    return records(rng, rng.integers(2, 9, 3), np.ones(3, dtype=bool), contested=case % 3 == 0)


@exercise.criterion("censored records", points=2)
def censored(rng):
    return records(rng, rng.integers(1, 9, 4), rng.permutation(4) < rng.integers(1, 4))


@exercise.criterion("no failures", points=0.5, unchanged=True, split=False)
def none_failed(rng):
    return records(rng, rng.integers(1, 6, 2), np.zeros(2, dtype=bool))


@exercise.criterion("thousands of machines", points=1, cases=2, split=False)
def many(rng):
    lives = rng.geometric(rng.uniform(0.1, 0.3), 2000)
    return records(rng, np.minimum(lives, 8), lives <= 8)


exercise.mistake(
    "This counts a censored machine as failing on its last day. All we know is that it got through "
    "every day that we watched.",
    {"failed.sum()": "len(days)"},
)
exercise.mistake(
    "This counts the day of a failure as a day survived as well.",
    {
        "days.sum() - failures": "days.sum()",
        "good_days / days.sum()": "good_days / (good_days + failures)",
    },
)
exercise.mistake(
    "The Bayesian chance plugs in the posterior mean of θ. Average the chances themselves: a "
    "function of an expectation is not the expectation of the function.",
    {"posterior @ lasts": "(1 - posterior @ candidates) ** horizon"},
)
exercise.mistake("The posterior leaves out the prior.", {" + np.log(prior)": ""})
exercise.mistake(
    "With thousands of machines every likelihood underflows to zero. Normalise in log space.",
    {
        "special.softmax(log_likelihood + np.log(prior))": (
            "prior * np.exp(log_likelihood) / (prior @ np.exp(log_likelihood))"
        )
    },
)
exercise.mistake(
    "The censored records are thrown away. The days that those machines got through are evidence "
    "too.",
    {"    failures = ": "    days = days[failed]\n    failures = "},
)
exercise.mistake(
    "A censored machine is credited with one good day too few. It got through every one of its "
    "days.",
    {
        "days.sum() - failures": "days.sum() - len(days)",
        "good_days / days.sum()": "good_days / (good_days + failures)",
    },
)
exercise.mistake(
    "The MLE's failure probability is the share of machines that failed. θ is the chance of "
    "failing on one day, so each day is a trial.",
    {"good_days / days.sum()": "1 - failed.mean()"},
)
exercise.mistake(
    "The MLE is taken from among the candidates. It may be any θ from 0 to 1.",
    {"(good_days / days.sum()) ** horizon": "lasts[log_likelihood.argmax()]"},
)
exercise.mistake(
    "The MAP chance uses the candidate of highest likelihood. The prior has a say too.",
    {"posterior.argmax()": "log_likelihood.argmax()"},
)
exercise.mistake(
    "The Bayesian chance averages over the prior, and so learns nothing from the records.",
    {"posterior @ lasts": "prior @ lasts"},
)
exercise.mistake(
    "These are the chances of getting through one day fewer than `horizon`.",
    {"    lasts = ": "    horizon = horizon - 1\n    lasts = "},
)
exercise.mistake(
    "These are the values of θ itself. The exercise asks for the chance of lasting `horizon` days "
    "under each.",
    {
        "by_mle, lasts[posterior.argmax()], posterior @ lasts": (
            "failures / days.sum(), candidates[posterior.argmax()], posterior @ candidates"
        )
    },
)


@exercise.alternative("each day as a Bernoulli trial, with Bayes' rule after every machine")
def day_by_day(days, failed, candidates, prior, horizon):
    trials, logs = [], np.log(prior)
    for count, broke in zip(days, failed, strict=True):
        trials += [False] * (count - 1) + [broke]
        last_day = candidates if broke else 1 - candidates
        logs = logs + np.log((1 - candidates) ** (count - 1) * last_day)
    belief = np.exp(logs - np.logaddexp.reduce(logs))
    plugged = (1 - np.array([np.mean(trials), candidates[logs.argmax()]])) ** horizon
    return np.append(plugged, np.average((1 - candidates) ** horizon, weights=belief))
