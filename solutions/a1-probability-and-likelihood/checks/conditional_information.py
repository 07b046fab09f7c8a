import numpy as np

from autograder.authoring import Exercise

from ._draws import table

exercise = Exercise(
    "conditional_information",
    teaches="chapters/04-categorical-and-multinomial.html#ch04-mutual-information",
    minutes=20,
)
exercise.example(
    "two fair coins, and whether they differ",
    joint=np.array([[[0.25, 0.0], [0.0, 0.25]], [[0.0, 0.25], [0.25, 0.0]]]),
)
exercise.example(
    "dependent only when Z is 0",
    joint=np.array([[[0.3, 0.05], [0.1, 0.05]], [[0.1, 0.05], [0.3, 0.05]]]),
)


@exercise.criterion("positive tables", points=2.5)
def typical(rng, case):
    return {"joint": table(rng, np.ones([(2, 4, 3), (3, 2, 2), (3, 3, 3)][case % 3]))}


@exercise.criterion("zero entries and impossible values of Z", points=1, unchanged=True)
def zeros(rng):
    allowed = rng.permutation(12).reshape(2, 2, 3) > 0
    allowed[:, :, rng.integers(3)] = False
    allowed[0, rng.integers(2), rng.integers(3)] = False
    return {"joint": table(rng, allowed)}


@exercise.criterion("an axis of length 1", points=0.5)
def constant(rng, case):
    return {"joint": table(rng, np.ones([(2, 3, 1), (3, 2, 1), (1, 3, 2)][case % 3]))}


exercise.mistake(
    "The ratio is built from joint probabilities. Each of its three conditionals needs dividing by "
    "p(z), and those factors do not all cancel.",
    {" * p_z[z]": ""},
)
exercise.mistake(
    "This adds up the information for each z without weighting it by p(z). The expectation is over "
    "all three variables.",
    {"joint[x, y, z] @": "(joint[x, y, z] / p_z[z]) @"},
)
exercise.mistake("This is in bits. Use natural logarithms.", {"np.log(": "np.log2("})
exercise.mistake(
    "Outcomes of probability zero turn the sum into NaN. They add nothing to an expectation, so "
    "leave them out before dividing or taking logarithms.",
    {"np.nonzero(joint)": "np.nonzero(joint >= 0)"},
)
exercise.mistake(
    "This is I(X; Y), with Z summed out. Dependence given Z can be quite different from "
    "dependence overall.",
    {"    x, y, z = ": "    joint = joint.sum(axis=2, keepdims=True)\n    x, y, z = "},
)
exercise.mistake(
    "This conditions on the first axis. Z is the last one.",
    {"    x, y, z = ": "    joint = joint.transpose(1, 2, 0)\n    x, y, z = "},
)
exercise.mistake(
    "This gives every value of Z the same weight. Each should count in proportion to its "
    "probability.",
    {"joint[x, y, z] @": "(joint[x, y, z] / p_z[z] / len(p_z)) @"},
)
exercise.mistake(
    "The numerator is conditioned on Z, but the denominator uses the marginals p(x) and p(y). All "
    "three must be conditioned on Z.",
    {"* p_z[z] / (p_xz[x, z] * p_yz[y, z])": "/ p_z[z] / (p_xz.sum(1)[x] * p_yz.sum(1)[y])"},
)
exercise.mistake(
    "The ratio has p(z) on the wrong side. Write each of the three conditionals as a joint over "
    "p(z), and cancel.",
    {"* p_z[z]": "/ p_z[z]"},
)
exercise.mistake(
    "The denominator is conditioned on Z, but the numerator is still the joint p(x, y, z).",
    {"* p_z[z]": "* p_z[z] ** 2"},
)
exercise.equivalent(
    "joint.sum → joint.mean", "p(z) is computed from p(x, z), so the factor cancels in the ratio"
)


@exercise.alternative("a sum of four entropies")
def entropies(joint):
    def entropy(*summed_out):
        return -sum(p * np.log(p) for p in joint.sum(axis=summed_out).flat if p > 0)

    return entropy(0) + entropy(1) - entropy(0, 1) - entropy()
