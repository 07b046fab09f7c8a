from autograder.authoring import Exercise

from ._draws import between

exercise = Exercise(
    "window_mask",
    teaches="chapters/22-transformers.html#ch22-masks",
    minutes=15,
)
exercise.example("a window alone", length=4, window=2, prefix=0)
exercise.example("a prefix too", length=5, window=1, prefix=2)


@exercise.criterion("a window alone", points=1, cases=5)
def sliding(rng):
    length = between(rng, 5, 16)
    return {"length": length, "window": between(rng, 1, length - 2), "prefix": 0}


@exercise.criterion("a prefix too", points=1, cases=4)
def prefixed(rng):
    window, prefix = between(rng, 1, 4), between(rng, 2, 4)
    return {"length": window + prefix + between(rng, 1, 5), "window": window, "prefix": prefix}


@exercise.criterion("a window or prefix longer than the text", points=1, cases=4)
def oversized(rng, case):
    length = 1 if case % 4 == 3 else between(rng, 3, 7)
    sizes = [length + between(rng, 1, 5), between(rng, 1, 2)]
    window, prefix = sizes[::-1] if case % 2 else sizes
    return {"length": length, "window": window, "prefix": prefix}


exercise.mistake(
    "The window is one position too long. The position itself counts as part of it.",
    {"age < window": "age <= window"},
)
exercise.mistake(
    "The window reaches forwards as well as backwards, so the future leaks in.",
    {"age >= 0": "age > -window"},
)
exercise.mistake(
    "The prefix is masked causally. Its positions may all look at one another.",
    {"| (position < prefix)": "| (position < prefix) & (age >= 0)"},
)
exercise.mistake("The window is one position too short.", {"age < window": "age < window - 1"})
exercise.mistake(
    "A position may not look at itself. It counts as part of its own window.",
    {"age >= 0": "age > 0"},
)
exercise.mistake(
    "The window does not count the position itself: it holds the `window` positions before.",
    {"(age >= 0) & (age < window)": "(age > 0) & (age <= window)"},
)
exercise.mistake(
    "The window has no effect: every earlier position can be seen.", {" & (age < window)": ""}
)
exercise.mistake(
    "The window reaches without limit into the future. A position may look only back.",
    {"(age >= 0) & ": ""},
)
exercise.mistake(
    "The window looks forwards instead of backwards, as when t and j change places. Entry [t, j] "
    "says whether t may look at j.",
    {"position[:, None] - position": "position - position[:, None]"},
)
exercise.mistake(
    "The prefix is one position too long. Positions count from 0.",
    {"position < prefix": "position <= prefix"},
)
exercise.mistake(
    "The prefix's positions may look at everything. It should be the other way round: everything "
    "may look at them.",
    {"(position < prefix)": "(position[:, None] < prefix)"},
)
exercise.mistake(
    "The prefix is visible only from inside it. Every position may look at it.",
    {"(position < prefix)": "(position < prefix) & (position[:, None] < prefix)"},
)


@exercise.alternative("list what each position sees")
def by_sets(length, window, prefix):
    seen = [{*range(prefix), *range(t, t - window, -1)} for t in range(length)]
    return [[j in row for j in range(length)] for row in seen]
