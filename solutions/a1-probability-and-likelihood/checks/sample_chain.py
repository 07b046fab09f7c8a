import numpy as np

from autograder.authoring import Close, Exercise, sampling_tolerance

N = 10_000
exercise = Exercise(
    "sample_chain",
    teaches="chapters/05-monte-carlo.html#ch05-ancestral",
    minutes=25,
    compare=Close(0, max(0.05, sampling_tolerance(N, 3**4 + 3 * 4))),
)
exercise.example(
    "a sticky chain",
    initial=np.array([0.3, 0.7]),
    transition=np.array([[0.9, 0.1], [0.4, 0.6]]),
    n=N,
    length=2,
    rng=np.random.default_rng(0),
)


@exercise.measure
def frequencies(sequences, inputs):
    n, length, k = inputs["n"], inputs["length"], len(inputs["initial"])
    x = np.asarray(sequences)
    if x.shape != (n, length):
        raise ValueError(f"The result has shape {x.shape}, but (n, length) is {(n, length)}.")
    if x.dtype.kind not in "iu":
        raise ValueError(f"The symbols must be integers, but the result holds {x.dtype}.")
    if x.min() < 0 or x.max() >= k:
        raise ValueError(f"The symbols run from 0 to {k - 1}, but the result holds others.")
    if (x == x[0]).all():
        raise ValueError("All the rows are the same. Each sequence needs its own random draws.")
    codes = np.ravel_multi_index(x.T, (k,) * length)
    chances = inputs["initial"][x[:, 0]] * inputs["transition"][x[:, :-1], x[:, 1:]].prod(axis=1)
    shares = np.array([np.bincount(column, minlength=k) / n for column in x.T.astype(int)])
    repeats = np.mean(x[1:] == x[:-1], axis=0) - np.sum(shares**2, axis=1)
    return {
        "share of each first symbol": shares[0],
        "share of each symbol at each position": shares,
        "share of each sequence, in dictionary order": np.bincount(codes, minlength=k**length) / n,
        "every sequence is possible": bool(np.all(chances > 0)),
        "neighbouring rows are independent": bool(np.abs(repeats).max() < 0.1),
    }


def uneven(rng, rarest, k):
    """Probabilities, largest first, far enough apart to tell wrong samplers from right."""
    others = [rng.integers(12, 22) / 100] + [rarest] * (k - 2)
    return np.array([1 - sum(others), *others]).round(2)


def chain(rng, rarest, length, k=3):
    # Each symbol mostly leads to the next, so the chain looks different backwards.
    transition = np.array([np.roll(uneven(rng, rarest, k), a + 1) for a in range(k)])
    names = rng.permutation(k)
    return {
        "initial": uneven(rng, rarest, k)[names],
        "transition": transition[np.ix_(names, names)],
        "n": N,
        "length": length,
        "rng": rng,
    }


@exercise.criterion("typical chains", points=2.5, cases=2)
def typical(rng, case):
    return chain(rng, 0.06, length=3, k=3 + case % 2)


@exercise.criterion("impossible starts and steps", points=1, cases=1, unchanged=True)
def zeros(rng):
    return chain(rng, 0, length=4)


@exercise.criterion("sequences of length 1", points=0.5, cases=1, repeatable=True)
def single(rng):
    return chain(rng, 0.08, length=1)


exercise.mistake(
    "The steps follow the columns of the transition matrix. The distribution of the next symbol "
    "is a row.",
    {"transition[symbols]": "(transition / transition.sum(axis=0)).T[symbols]"},
)
exercise.mistake(
    "Every later symbol is drawn given the first. Each step must start from the latest symbol.",
    {"transition[symbols]": "transition[columns[0]]"},
)
exercise.mistake(
    "Each position has the right frequencies, but is drawn independently of the symbol that "
    "actually came before it in its own sequence.",
    {"transition[symbols]": "chances @ transition"},
)
exercise.mistake(
    "Each sequence reuses one uniform number for all its steps, which ties them together. Every "
    "step needs a new one.",
    {"rng.random((n, 1))": "u", "    for _ in": "    u = rng.random((n, 1))\n    for _ in"},
)
exercise.mistake(
    "The first symbols are equally frequent. They should follow `initial`.",
    {"[], initial": "[], np.full(len(initial), 1 / len(initial))"},
)
exercise.mistake(
    "Every position follows `initial`, and `transition` has no effect.",
    {"transition[symbols]": "initial"},
)
exercise.mistake(
    "Each step takes the most probable next symbol. It should be drawn, so that less probable "
    "ones appear too.",
    {"transition[symbols]": "np.eye(len(initial))[transition.argmax(axis=1)][symbols]"},
)
exercise.mistake(
    "The first column is already one step along the chain. It should be the draw from `initial` "
    "itself.",
    {"[], initial": "[], initial @ transition"},
)
exercise.equivalent(
    "rng.random((n, 1)) < np.cumsum(chances, axis=-1) → "
    "rng.random((n, 1)) <= np.cumsum(chances, axis=-1)",
    "a tie has probability 0",
)


@exercise.alternative("race exponential clocks whose rates are the probabilities")
def raced(initial, transition, n, length, rng):
    rates, columns = np.tile(initial, (n, 1)), []
    for _ in range(length):
        columns.append(np.argmax(rates / rng.exponential(size=rates.shape), axis=1))
        rates = transition[columns[-1]]
    return np.column_stack(columns)
