import numpy as np

from autograder.authoring import Exercise

from ._draws import table

exercise = Exercise(
    "variance_parts",
    teaches="chapters/02-rules-of-probability.html#ch02-tower",
    minutes=20,
    outputs=("within", "between"),
    forbid=["probbook.distributions.JointTable"],
)
exercise.example(
    "two groups",
    joint=np.array([[0.1, 0.1, 0.0], [0.0, 0.4, 0.4]]),
    values=np.array([0.0, 2.0, 6.0]),
)
exercise.example(
    "an impossible group",
    joint=np.array([[0.5, 0.0], [0.0, 0.0], [0.25, 0.25]]),
    values=np.array([1.0, 5.0]),
)


def groups(rng, allowed, offset=0.0):
    values = offset + np.sort(rng.choice(np.arange(-9, 10), allowed.shape[1], replace=False))
    return {"joint": table(rng, allowed), "values": values}


@exercise.criterion("typical tables", points=2)
def typical(rng, case):
    inputs = groups(rng, np.ones([(2, 3), (4, 3), (3, 3)][case % 3]))
    values = rng.permutation(inputs["values"])
    return inputs | {"values": values.astype(int) if case % 2 else values / 2}


@exercise.criterion("rows of zeros", points=1, unchanged=True)
def empty_row(rng):
    return groups(rng, rng.permutation([[1, 1, 1], [0, 0, 0], [1, 0, 1]]))


@exercise.criterion("values far from zero", points=0.5, split=False)
def far(rng):
    # The groups overlap little, so rounding their means cannot cost six digits of "between".
    inputs = groups(rng, np.array([[1, 1, 0, 0], [0, 0, 1, 1]]), offset=1e7)
    return inputs | {"joint": rng.permutation(inputs["joint"])}


@exercise.criterion("a rare group with huge values", points=0.5, cases=2, split=False)
def rare(rng):
    inputs = groups(rng, np.array([[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]))
    inputs["joint"][2, 2:] = rng.integers(1, 5, 2) / 1e14
    inputs["values"][2:] = rng.integers([1, 5], [4, 9]) * 1e7
    return inputs


exercise.mistake(
    "This gives every group's mean the same weight. The outer variance is over X, so each counts "
    "in proportion to its probability.",
    {"p_x @ (group_means - p_x @ group_means) ** 2": "group_means.var()"},
)
exercise.mistake(
    "A row of the joint table is not a conditional distribution until it is divided by its sum.",
    {"values / p_x": "values"},
)
exercise.mistake(
    "A row of zeros gives 0/0, and the NaN survives being multiplied by zero. Leave out the values "
    "of X that cannot occur.",
    {"joint[joint.any(axis=1)]": "joint"},
)
exercise.mistake(
    "The mean square minus the squared mean cancels almost every digit when the values are far "
    "from zero. Subtract the mean before squaring.",
    {
        "np.sum(possible * (values - group_means[:, None]) ** 2)": (
            "np.sum(possible * values**2) - p_x @ group_means**2"
        )
    },
)
exercise.mistake(
    "`within` gives every group's variance the same weight. The expectation is over X, so each "
    "counts in proportion to its probability.",
    {
        "np.sum(possible * (values - group_means[:, None]) ** 2)": (
            "np.sum(possible * (values - group_means[:, None]) ** 2 / p_x[:, None]) / len(p_x)"
        )
    },
)
exercise.mistake(
    "`within` adds up the groups' variances. It should be their expectation over X.",
    {"np.sum(possible * (": "np.sum(possible / p_x[:, None] * ("},
)
exercise.mistake(
    "`within` measures the spread about the overall mean, which makes it the total variance. Each "
    "group has a mean of its own.",
    {"values - group_means[:, None]": "values - p_x @ group_means"},
)
exercise.mistake(
    "`between` measures the spread about the plain average of the groups' means. The centre "
    "should be their expectation, E[Y].",
    {"- p_x @ group_means": "- group_means.mean()"},
)
exercise.mistake(
    "`between` is the mean square of the groups' means. A variance measures them from their "
    "expectation.",
    {"(group_means - p_x @ group_means)": "group_means"},
)
exercise.mistake(
    "A very improbable group is dropped as if it were impossible. Only a probability of exactly 0 "
    "can be ignored.",
    {"joint.any(axis=1)": "joint.sum(axis=1) > 1e-12"},
)
exercise.mistake(
    "A small constant in the divisor distorts the mean of a rare group. Leave out the impossible "
    "rows, and divide the others exactly.",
    {"values / p_x": "values / (p_x + 1e-12)"},
)


@exercise.alternative("half the mean squared difference of two independent copies")
def two_copies(joint, values):
    halves = np.subtract.outer(values, values) ** 2 / 2
    inside = sum(row @ halves @ row / row.sum() for row in joint if row.sum() > 0)
    return [inside, joint.sum(axis=0) @ halves @ joint.sum(axis=0) - inside]
