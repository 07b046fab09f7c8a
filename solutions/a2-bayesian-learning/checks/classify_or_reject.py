import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "classify_or_reject",
    teaches="chapters/07-decisions.html#ch07-costs",
    minutes=20,
    forbid=["probbook.bayes"],
)
exercise.example(
    "a missed 1 is dear",
    joint=np.array([[0.19, 0.002], [0.06, 0.04], [0.001, 0.009]]),
    costs=np.array([[0.0, 2.0], [10.0, 0.0]]),
    reject_cost=0.5,
)
exercise.example(
    "a three-way tie", joint=np.array([[0.25, 0.25]]), costs=1 - np.eye(2), reject_cost=0.5
)


def clear_cut(rng, costs, scale):
    """Eight rows, of which three are best rejected, or None if any choice is a near-tie."""
    k = len(costs)
    joint = (rng.dirichlet(np.ones(k), 8) * rng.uniform(0.1, 0.98, (8, 1))).round(3)
    risks = np.sort(joint / joint.sum(axis=1, keepdims=True) @ costs, axis=1)
    below, above = np.sort(risks[:, 0])[4:6]
    if above - below < 0.02 or np.min(risks[:, 1] - risks[:, 0]) < 1e-3:
        return None
    return {"joint": joint * scale, "costs": costs, "reject_cost": round((below + above) / 2, 2)}


def draw(rng, costs, scale=1):
    while (inputs := clear_cut(rng, costs, scale)) is None:
        pass
    return inputs


def unequal_costs(rng, k):
    upper, lower = np.triu(rng.integers(1, 4, (k, k)), 1), np.tril(rng.integers(5, 10, (k, k)), -1)
    order = rng.permutation(k)
    return (upper + lower)[order][:, order]


@exercise.criterion("every error costs 1", points=1.5)
def zero_one(rng, case):
    return draw(rng, 1 - np.eye([3, 2, 5][case % 3]))


@exercise.criterion("unequal costs", points=2, cases=6)
def unequal(rng, case):
    k = [3, 4, 2][case % 3]
    costs = unequal_costs(rng, k)
    return draw(rng, costs if case % 2 else costs + np.diag(rng.uniform(0.4, 0.9, k).round(1)))


@exercise.criterion("tiny joint probabilities", points=0.5, cases=2, unchanged=True)
def tiny(rng):
    scales = 10.0 ** -rng.permutation([1, 10, 20, 40, 80, 120, 200, 240])
    return draw(rng, unequal_costs(rng, 3), scale=scales[:, None])


@exercise.criterion("ties", points=1, cases=2)
def ties(rng):
    eighths = np.array([[3, 3, 1, 1], [3, 2, 2, 1], [2, 2, 2, 2], [4, 4, 0, 0], [5, 1, 1, 1]])
    error = float(rng.integers(1, 9))
    joint = rng.permutation(rng.permuted(eighths, axis=1)) / 64
    return {"joint": joint, "costs": error * (1 - np.eye(4)), "reject_cost": error * 5 / 8}


exercise.mistake(
    "Answering looks too cheap beside the fixed price of rejecting, as when the costs are "
    "weighted by the joint probabilities. They need the posterior.",
    {"posterior @ costs": "joint @ costs"},
)
exercise.mistake(
    "You read the cost matrix the wrong way round. Its rows are true classes and its columns are "
    "answers.",
    {"@ costs": "@ costs.T"},
)
exercise.mistake(
    "You answer with the most probable class. With unequal costs, another class can have a lower "
    "expected cost.",
    {"risks.argmin(axis=1)": "posterior.argmax(axis=1)"},
)
exercise.mistake(
    "When answering and rejecting cost the same you reject. The exercise asks you to answer.",
    {"<= reject_cost": "< reject_cost"},
)
exercise.mistake(
    "When classes tie you take the highest. The exercise asks for the lowest.",
    {"risks.argmin(axis=1)": "len(costs) - 1 - risks[:, ::-1].argmin(axis=1)"},
)
exercise.mistake(
    "You reject by the probability of being wrong. Compare the price of rejecting with the "
    "expected cost of the best answer.",
    {"risks.min(axis=1)": "1 - posterior.max(axis=1)"},
)
exercise.mistake(
    "You never reject, even where every answer is expected to cost more than rejecting. Are the "
    "costs weighted by probabilities that sum to 1 in each row?",
    {"<= reject_cost": "<= np.inf"},
)
exercise.mistake(
    "You reject just where answering would be cheaper, and answer elsewhere.",
    {"<= reject_cost": "> reject_cost"},
)
exercise.mistake(
    "A rejection is returned as k. The exercise asks for −1.", {", -1)": ", len(costs))"}
)
exercise.mistake(
    "A small constant in the divisor swamps a row whose sum is tiny, so answering looks free. "
    "Every row's sum is positive, and needs no guard.",
    {"keepdims=True)": "keepdims=True).clip(1e-12)"},
)
exercise.mistake(
    "Right answers are taken to be free. The diagonal of `costs` counts too.",
    {"posterior @ costs": "posterior @ (costs - np.diag(costs.diagonal()))"},
)
exercise.mistake(
    "You choose between rejecting and the most probable class. With unequal costs, another class "
    "can have a lower expected cost.",
    {
        "    return np.where": (
            "    risks[posterior < posterior.max(axis=1, keepdims=True)] = np.inf\n"
            "    return np.where"
        ),
    },
)


@exercise.alternative("rejection as one more action, without dividing")
def every_action(joint, costs, reject_cost):
    actions = []
    for row in joint:
        totals = {a: sum(row * costs[:, a]) for a in range(len(costs))}
        totals[-1] = reject_cost * sum(row)
        actions.append(min(totals, key=totals.get))
    return actions
