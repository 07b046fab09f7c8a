"""Inputs that several exercises share."""


def gamma_prior(rng):
    return {"shape": round(rng.uniform(1.5, 6), 1), "rate": round(rng.uniform(1.2, 4), 1)}


def observed(rng, fewest, most, case=0):
    """A few counts between `fewest` and `most`, their exposures, and a prior."""
    n = 1 if case % 4 == 3 else rng.integers(3, 6)
    exposures = rng.integers(2, 7, n) if case % 4 == 1 else rng.uniform(0.3, 4, n).round(1)
    prior = gamma_prior(rng) | ({"shape": rng.integers(2, 9).item() / 10} if case % 4 == 2 else {})
    return {"counts": rng.integers(fewest, most + 1, n), "exposures": exposures, **prior}
