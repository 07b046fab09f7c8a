import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "cost_after_survey",
    teaches="chapters/07-decisions.html#ch07-information",
    level="hard",
    minutes=35,
)
STOCK = np.array([[0.0, 4.0], [6.0, 0.0]])
exercise.example("no survey", n=0, alpha=1.0, beta=2.0, costs=STOCK)
exercise.example("three customers", n=3, alpha=1.0, beta=2.0, costs=STOCK)


def problem(rng, n, actions, beta=None):
    """The actions cost about the same under the prior, so that a survey can change the choice."""
    alpha, beta = round(rng.uniform(1.2, 5), 1), beta or round(rng.uniform(0.6, 5), 1)
    hedge = 0.9 * alpha * beta / (alpha + beta)
    costs = np.array([[0, alpha, hedge], [beta, 0, hedge]])[:, :actions] * rng.uniform(2, 5)
    costs += rng.uniform(0.1, 0.3, costs.shape)
    return {"n": int(n), "alpha": alpha, "beta": beta, "costs": costs.round(2)}


@exercise.criterion("a small survey and two actions", points=2.5, cases=4)
def small(rng, case):
    inputs = problem(rng, 1 if case % 4 == 3 else rng.integers(3, 9), actions=2)
    return inputs | ({"costs": (3 * inputs["costs"]).astype(int)} if case % 2 else {})


@exercise.criterion("three actions", points=1, unchanged=True)
def hedged(rng):
    return problem(rng, rng.integers(4, 12), actions=3, beta=0.7)


@exercise.criterion("no survey", points=0.5, cases=2)
def none(rng):
    return problem(rng, 0, actions=3)


@exercise.criterion("thousands of customers", points=1, cases=2)
def large(rng):
    return problem(rng, rng.integers(2000, 3001), actions=2)


exercise.mistake(
    "You average over the survey's results first and choose the action afterwards, which is the "
    "cost with no survey. The action may depend on the result.",
    {"return np.exp": "return min(np.exp", "risks.min(axis=1)": "risks)"},
)
exercise.mistake(
    "You use the probability of one sequence of customers for each number of buyers. Many "
    "sequences give that number, so your probabilities do not sum to 1.",
    {"log_orders + log_each": "log_each"},
)
exercise.mistake(
    "You predict the survey with θ fixed at the prior's mean. We do not know θ, so extreme "
    "results are more probable than that binomial says.",
    {
        "betaln(alpha + buyers, beta + others) - betaln(alpha, beta)": (
            "buyers * np.log(alpha) + others * np.log(beta) - n * np.log(alpha + beta)"
        )
    },
)
exercise.mistake(
    "In a large survey the number of orders overflows and the probability of each underflows. "
    "Add their logarithms before you exponentiate.",
    {"np.exp(log_orders + log_each)": "(np.exp(log_orders) * np.exp(log_each))"},
)
exercise.mistake(
    "Every number of buyers is taken as equally probable. That holds only for the uniform prior.",
    {"np.exp(log_orders + log_each) @ risks.min(axis=1)": "risks.min(axis=1).mean()"},
)
exercise.mistake(
    "After the survey you use the share of buyers in it, and forget the prior. Use the posterior "
    "predictive.",
    {
        "(alpha + buyers) / (alpha + beta + n)": (
            "buyers / n if n else np.array([alpha / (alpha + beta)])"
        )
    },
)
exercise.mistake(
    "After the survey you use the posterior's mode. The chance that the next customer buys is its "
    "mean.",
    {"(alpha + buyers) / (alpha + beta + n)": "(alpha + buyers - 1) / (alpha + beta + n - 2)"},
)
exercise.mistake(
    "Each row of `costs` is weighted by the probability of the other outcome. Row 1 is for a "
    "customer who buys.",
    {"[1 - p_buy, p_buy]": "[p_buy, 1 - p_buy]"},
)
exercise.mistake(
    "This is how much the survey saves. The exercise asks for the expected cost itself.",
    {"return np.exp": "return min([beta, alpha] @ costs) / (alpha + beta) - np.exp"},
)
exercise.mistake(
    "The result in which everyone buys is left out. A survey of n customers has n + 1 possible "
    "results.",
    {"np.arange(n + 1)": "np.arange(n)"},
)
exercise.mistake(
    "Only the first two actions are considered. There may be more.", {"@ costs": "@ costs[:, :2]"}
)
exercise.mistake(
    "The probabilities of the survey's results lack the prior's normalising constant, so they do "
    "not sum to 1.",
    {" - betaln(alpha, beta)": ""},
)
exercise.mistake(
    "The action is chosen after seeing what the next customer does. It has to be chosen knowing "
    "only the survey.",
    {"@ costs": "@ costs.min(axis=1, keepdims=True)"},
)
exercise.equivalent("n + 1 → n + 2", "more buyers than customers has probability 0")


@exercise.alternative("backward induction, one customer at a time")
def backwards(n, alpha, beta, costs):
    def chance(seen):
        return (alpha + np.arange(seen + 1)) / (alpha + beta + seen)

    value = np.min([no + chance(n) * (yes - no) for no, yes in costs.T], axis=0)
    for seen in reversed(range(n)):
        value = value[:-1] + chance(seen) * (value[1:] - value[:-1])
    return float(value[0])
