import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "act_or_not",
    teaches="chapters/07-decisions.html#ch07-threshold",
    level="warm-up",
    minutes=10,
    outputs=("threshold", "risks"),
    forbid=["probbook.bayes"],
)
exercise.example(
    "an umbrella", p=np.array([0.1, 0.4, 0.9]), costs=np.array([[0.0, 2.0], [8.0, 0.0]])
)


def decision(rng, right_costs):
    """One case falls between the threshold and a half, and one on each side of both."""
    regrets = rng.permutation([rng.uniform(1, 3), rng.uniform(7, 15)]).round(1)
    low, high = sorted([regrets[0] / regrets.sum(), 0.5])
    p = rng.uniform([0, low + 0.02, high], [low, high - 0.02, 1]).round(2)
    costs = np.array(right_costs)[:, None] + np.fliplr(np.diag(regrets))
    return {"p": rng.permutation(p), "costs": costs.round(1)}


@exercise.criterion("the better action costs nothing", points=1.5)
def free(rng):
    return decision(rng, [0, 0])


@exercise.criterion("every action has a cost or a gain", points=1.5, cases=4, unchanged=True)
def general(rng, case):
    inputs = decision(rng, rng.permutation([rng.integers(1, 5), -rng.integers(5, 9)]))
    if case % 2:
        return {"p": np.append(inputs["p"], [0, 1]), "costs": inputs["costs"].round().astype(int)}
    return inputs


exercise.mistake(
    "The threshold ignores the costs of the better actions. What matters for each outcome is how "
    "much more the worse action costs.",
    {"costs[0, 1] - costs[0, 0], costs[1, 0] - costs[1, 1]": "costs[0, 1], costs[1, 0]"},
)
exercise.mistake(
    "The cost table is read the wrong way round. Its rows are outcomes, and its columns are "
    "actions.",
    {"    wasted, missed = ": "    costs = costs.T\n    wasted, missed = "},
)
exercise.mistake(
    "The threshold is on the wrong side: the dearer it is to miss a 1, the sooner we should act.",
    {"return wasted /": "return missed /"},
)
exercise.mistake(
    "The threshold is given as odds. The exercise asks for a probability.",
    {"(wasted + missed)": "missed"},
)
exercise.mistake(
    "Each case takes the action for its more probable outcome. With unequal costs, the Bayes "
    "action changes at the threshold and not at a half.",
    {"by_action.min(axis=1)": "np.where(p > 0.5, by_action[:, 1], by_action[:, 0])"},
)
exercise.mistake(
    "`risks` takes the dearer action. The Bayes action has the least expected cost.",
    {"by_action.min": "by_action.max"},
)
exercise.mistake(
    "`risks` weights the costs of y = 0 by `p`, which is the probability of y = 1.",
    {
        "np.outer(1 - p, costs[0]) + np.outer(p, costs[1])": (
            "np.outer(p, costs[0]) + np.outer(1 - p, costs[1])"
        )
    },
)
exercise.mistake(
    "`risks` chooses the action after seeing the outcome. We must choose first, so take "
    "expectations before the minimum.",
    {"by_action.min(axis=1)": "(1 - p) * costs[0].min() + p * costs[1].min()"},
)
exercise.mistake(
    "`risks` counts only the cost of being wrong. The better action has a cost too.",
    {
        "np.outer(1 - p, costs[0]) + np.outer(p, costs[1])": (
            "np.column_stack([p * costs[1, 0], (1 - p) * costs[0, 1]])"
        )
    },
)


@exercise.alternative("where two straight lines cross")
def crossing(p, costs):
    (idle, busy), slopes = costs[0], costs[1] - costs[0]
    return (busy - idle) / (slopes[0] - slopes[1]), [min(costs[0] + q * slopes) for q in p]
