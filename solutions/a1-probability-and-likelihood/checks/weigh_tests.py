import numpy as np

from autograder.authoring import Close, Exercise

from ._draws import table

exercise = Exercise(
    "weigh_tests",
    teaches="chapters/02-rules-of-probability.html#ch02-bayes",
    level="warm-up",
    minutes=10,
    outputs={"posterior": 2, "evidence": 1},
    compare=Close(1e-6, 0),
    forbid=["probbook.distributions", "probbook.models"],
)
exercise.example(
    "a rare illness and one positive test",
    prior=np.array([0.99, 0.01]),
    positive=np.array([[0.05], [0.9]]),
    results=np.array([1]),
)


def patient(rng, k, results):
    positive = rng.uniform(0.05, 0.95, (k, len(results))).round(2)
    return {"prior": table(rng, np.ones(k)), "positive": positive, "results": np.array(results)}


@exercise.criterion("one test, positive or negative", points=1, cases=2)
def single(rng, case):
    return patient(rng, 3 - case % 2, [case % 2])


@exercise.criterion("several tests", points=1.5)
def several(rng, case):
    k, m = [(3, 4), (2, 3), (3, 3)][case % 3]
    return patient(rng, k, rng.permutation(m) % 2)


@exercise.criterion("probabilities that are 0, 1 or tiny", points=0.5, split=False, unchanged=True)
def certain(rng, case):
    inputs = patient(rng, 4, [1, 0, 1])
    first, second, third, _ = rng.permutation(4)
    inputs["positive"][:, 2] *= [1, 1e-25, 1][case % 3]
    inputs["positive"][first, 0] = 0
    inputs["positive"][second, :2] = 1, 0
    inputs["prior"] = table(rng, (np.arange(4) != third) | (case % 3 != 2))
    return inputs


exercise.mistake(
    "Every test is treated as positive. A negative result has a probability too, and is evidence.",
    {"np.where(results == 1, positive, 1 - positive)": "positive"},
)
exercise.mistake(
    "The negative tests are left out. A negative result counts against the conditions that would "
    "usually make the test positive.",
    {"1 - positive)": "1)"},
)
exercise.mistake(
    "Positive and negative have changed places, in the results or in their probabilities. A 1 "
    "means that the test was positive, and `positive` holds the chance of that.",
    {"results == 1": "results == 0"},
)
exercise.mistake(
    "The prior plays no part, as if the conditions were equally common. Bayes' rule weighs each "
    "likelihood by it.",
    {"prior * each_test": "each_test"},
)
exercise.mistake(
    "The tests' probabilities are added. What is the probability that several independent things "
    "all happen?",
    {".prod(axis=1)": ".sum(axis=1)"},
)
exercise.mistake(
    "The prior is counted once for every test. The patient's condition is drawn only once.",
    {"prior * each_test.prod(axis=1)": "(prior[:, None] * each_test).prod(axis=1)"},
)
exercise.mistake(
    "The evidence multiplies the tests' own marginal probabilities. The tests are independent "
    "given the condition, but not when it is unknown.",
    {"/ evidence, evidence": "/ evidence, (prior @ each_test).prod()"},
)
exercise.mistake(
    "The evidence adds up the conditions' likelihoods without weighting them by the prior.",
    {"/ evidence, evidence": "/ evidence, each_test.prod(axis=1).sum()"},
)
exercise.mistake(
    "A small constant has been added to the evidence. It swamps an evidence that is really tiny, "
    "and the exercise promises that none is 0.",
    {"together / evidence,": "together / (evidence + 1e-12),"},
)
exercise.mistake(
    "The evidence is the probability of the last result alone, given the earlier ones. The "
    "probability of all the results is the product of such factors.",
    {"evidence, evidence": "evidence, evidence / (prior @ each_test[:, :-1].prod(axis=1))"},
)


@exercise.alternative("Bayes' rule after each test in turn")
def in_turn(prior, positive, results):
    belief, total = prior, 1.0
    for column, result in zip(positive.T, results, strict=True):
        belief = belief * column**result * (1 - column) ** (1 - result)
        belief, total = belief / sum(belief), total * sum(belief)
    return list(belief), np.array([total])
