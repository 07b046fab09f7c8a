from autograder.authoring import Close

ACCURACY = Close(rtol=1e-5, atol=1e-5)
EXTREME_SCORE = 9995  # just inside the range that the exercises state


def normal(rng, *shape):
    return rng.normal(size=shape).round(2)


def between(rng, low, high):
    """A whole number from `low` to `high` inclusive."""
    return int(rng.integers(low, high + 1))
