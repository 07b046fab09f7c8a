import numpy as np

from autograder.authoring import Exercise

from ._draws import PRIOR, distributions

exercise = Exercise(
    "log_joint",
    teaches="chapters/17-naive-bayes.html#ch17-bernoulli",
    level="warm-up",
    minutes=10,
    forbid=[
        "probbook.models.BernoulliNB",
        "probbook.models.GaussianNB",
        "probbook.models.GaussianDiscriminant",
        "probbook.distributions",
        "sklearn",
    ],
)
exercise.example(
    "one word present and one absent",
    X=np.array([[1, 0]]),
    prior=PRIOR,
    probs=np.array([[0.1, 0.5], [0.8, 0.25]]),
)


@exercise.criterion("a few words", points=2)
def typical(rng, case):
    n, k, d = [(4, 3, 5), (3, 2, 4), (3, 3, 3)][case % 3]
    return {
        "X": rng.permutation(n * d).reshape(n, d) % 2,
        "prior": distributions(rng, 1, k)[0],
        "probs": rng.uniform(0.05, 0.95, (k, d)).round(2),
    }


@exercise.criterion("very rare words, or hundreds of words", points=1, cases=2, unchanged=True)
def extreme(rng, case):
    inputs = typical(rng, 0)
    if case % 2:
        probs = rng.uniform(0.001, 0.01, (3, 300)).round(4)
        return inputs | {"X": (rng.random((2, 300)) < 0.8).astype(int), "probs": probs}
    inputs["X"][0, 0] = 1
    inputs["probs"][:, 0] = rng.integers(1, 10, 3) / 1e20
    return inputs


exercise.mistake(
    "Only the words that are present count. In the Bernoulli model, an absent word is evidence "
    "too.",
    {" + from_absent": ""},
)
exercise.mistake("The class prior is left out: these are log p(x | y).", {" + np.log(prior)": ""})
exercise.mistake(
    "The prior is added as a probability. Everything else here is a logarithm.",
    {"np.log(prior)": "prior"},
)
exercise.mistake(
    "The prior is counted once for every word. The class is drawn only once.",
    {"np.log(prior)": "X.shape[1] * np.log(prior)"},
)
exercise.mistake(
    "These are the log posterior probabilities. The exercise asks for the joint, before dividing "
    "by p(x).",
    {
        "from_present + from_absent + np.log(prior)": (
            "log_softmax(from_present + from_absent + np.log(prior))"
        )
    },
)
exercise.mistake(
    "An absent word contributes 1 minus a logarithm. It needs the logarithm of 1 minus the "
    "probability.",
    {"np.log1p(-probs)": "(1 - np.log(probs))"},
)
exercise.mistake(
    "The present words are scored as absent, and the absent ones as present. `probs` is the "
    "probability that a word is present.",
    {"    from_present = ": "    X = 1 - X\n    from_present = "},
)
exercise.mistake(
    "A small constant inside the logarithm swamps the probability of a very rare word. No entry "
    "is 0, so none is needed.",
    {"np.log(probs)": "np.log(probs + 1e-12)"},
)
exercise.mistake(
    "The product of hundreds of probabilities underflows to 0 before its logarithm is taken. Add "
    "logarithms instead.",
    {"from_present + from_absent +": "np.log(np.exp(from_present + from_absent)) +"},
)


@exercise.alternative("each message and class in turn")
def in_loops(X, prior, probs):
    classes = list(zip(prior, probs, strict=True))
    return [[np.log([share, *np.where(x, p, 1 - p)]).sum() for share, p in classes] for x in X]
