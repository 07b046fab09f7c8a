import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "update_mixture",
    teaches="chapters/08-empirical-and-hierarchical-bayes.html#ch08-evidence",
    minutes=30,
    outputs=("new_weights", "p_next"),
    forbid=["probbook.bayes"],
)
exercise.example(
    "probably fair, but nine ones in ten",
    ones=9,
    zeros=1,
    weights=np.array([0.9, 0.1]),
    alpha=np.array([50.0, 1.0]),
    beta=np.array([50.0, 1.0]),
)


@exercise.criterion("a few flips, or none", points=3, cases=4)
def few(rng, case):
    k = [3, 2, 4, 3][case % 4]
    ones, zeros = (
        rng.choice(np.arange(1, 12), 2, replace=False) * [[1, 1], [1, 1], [1, 0], [0, 0]][case % 4]
    )
    alpha, beta = rng.permuted([rng.uniform(0.5, 4, k), rng.uniform(5, 9, k)], axis=0)
    return {
        "ones": int(ones),
        "zeros": int(zeros),
        "weights": (1 + rng.multinomial(25 - k, rng.dirichlet(np.ones(k)))) / 25,
        "alpha": np.ceil(alpha).astype(int) if case % 2 else alpha.round(1),
        "beta": np.ceil(beta).astype(int) if case % 2 else beta.round(1),
    }


@exercise.criterion("thousands of flips", points=1, cases=2, split=False)
def many(rng):
    ones, zeros = rng.integers(2000, 10_001, 2).tolist()
    return few(rng, 0) | {"ones": ones, "zeros": zeros}


@exercise.criterion("a weight of 0", points=1, cases=3, split=False, unchanged=True)
def ruled_out(rng, case):
    inputs, share = few(rng, 0), round(rng.uniform(0.2, 0.8), 2)
    inputs["weights"] = np.array([share, 0, 1 - share])
    if case % 3:  # the others insist on a fair coin, so that the one ruled out fits far better
        strength = [100, 3000][case % 3 - 1]
        inputs["alpha"][::2] += strength
        inputs["beta"][::2] += strength
        inputs["ones"] += 3 * strength
    return inputs


exercise.mistake(
    "You update each Beta but keep the old weights. The flips are also evidence about which "
    "component the coin came from.",
    {"np.log(weights) + log_fit": "np.log(weights)"},
)
exercise.mistake(
    "Each component's evidence lacks the normalising constant of its prior. The constants differ "
    "between components, so they do not cancel.",
    {" - betaln(alpha, beta)": ""},
)
exercise.mistake(
    "Your new weights depend on the evidence alone. Bayes' rule also needs the prior weights.",
    {"np.log(weights) + log_fit": "log_fit"},
)
exercise.mistake(
    "After thousands of flips every component's evidence underflows to 0, and you divide 0 by 0. "
    "Normalise the logarithms before you exponentiate.",
    {
        "softmax(np.log(weights) + log_fit)": (
            "weights * np.exp(log_fit) / (weights @ np.exp(log_fit))"
        )
    },
)
exercise.mistake(
    "A component of weight 0 comes back to life, because a small constant stands in for the 0. "
    "Enough flips outweigh any such constant; the logarithm of 0 is −∞.",
    {"np.log(weights)": "np.log(weights + 1e-12)"},
)
exercise.mistake(
    "The evidences are scaled by the largest before the weights are applied. If that one has "
    "weight 0, all the others can underflow. Include the weights first.",
    {
        "softmax(np.log(weights) + log_fit)": (
            "weights * softmax(log_fit) / (weights @ softmax(log_fit))"
        )
    },
)
exercise.mistake(
    "`p_next` mixes the components with the old weights. The flips have changed those too.",
    {"new_weights @ (": "weights @ ("},
)
exercise.mistake(
    "`p_next` uses each component's prior mean. The flips update every Beta as well as the "
    "weights.",
    {"(new_alpha / (new_alpha + new_beta))": "(alpha / (alpha + beta))"},
)
exercise.mistake(
    "`p_next` uses the components' modes. The predictive probability of a one is a mean.",
    {"(new_alpha / (new_alpha + new_beta))": "((new_alpha - 1) / (new_alpha + new_beta - 2))"},
)
exercise.mistake(
    "`p_next` comes from the most probable component alone. Average over all of them.",
    {
        "new_weights @ (new_alpha / (new_alpha + new_beta))": (
            "(new_alpha / (new_alpha + new_beta))[new_weights.argmax()]"
        )
    },
)
exercise.mistake(
    "Each component is scored by the likelihood at its mean. Its evidence averages the likelihood "
    "over its whole Beta.",
    {
        "betaln(new_alpha, new_beta) - betaln(alpha, beta)": (
            "xlogy(ones, alpha / (alpha + beta)) + xlogy(zeros, beta / (alpha + beta))"
        )
    },
)
exercise.mistake(
    "The ones are paired with β and the zeros with α. It is α that goes with the ones.",
    {"alpha + ones, beta + zeros": "alpha + zeros, beta + ones"},
)
exercise.mistake(
    "The weights are added to the log evidences as they stand. Both must be logarithms before "
    "they are added.",
    {"np.log(weights)": "weights"},
)


@exercise.alternative("Bayes' rule, one flip at a time")
def flip_by_flip(ones, zeros, weights, alpha, beta):
    tallies = np.array([beta, alpha], dtype=float)
    for flip in [1] * ones + [0] * zeros:
        weights = weights * tallies[flip] / (tallies[0] + tallies[1])
        weights /= weights.sum()
        tallies[flip] += 1
    return list(weights), sum(weights * tallies[1] / tallies.sum(axis=0))
