import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "mixed_quantile",
    teaches="chapters/10-cdfs-quantiles-and-sampling.html#ch10-generalised",
    level="hard",
    minutes=35,
    forbid=["probbook.sampling", "scipy.stats"],
)
exercise.example(
    "two uniform pieces",
    u=np.array([0.125, 0.625]),
    knots=np.array([0.0, 2.0, 3.0]),
    atoms=np.zeros(3),
    spreads=np.array([0.25, 0.75]),
)
exercise.example(
    "a jump, a gap and a ramp",
    u=np.array([0.1, 0.25, 0.5, 1.0]),
    knots=np.array([1.0, 4.0, 10.0]),
    atoms=np.array([0.25, 0.0, 0.0]),
    spreads=np.array([0.0, 0.75]),
)


def distribution(rng, present):
    """`present` says which of atom, spread, atom, ... have mass. Each of those gets a level."""
    present = np.array(present)
    masses = (4 * present + rng.multinomial(64 - 4 * present.sum(), present / present.sum())) / 64
    inside = np.cumsum(masses) - masses * rng.uniform(0.2, 0.8, len(masses))
    return {
        "u": rng.permutation(inside[masses > 0]).round(3),
        "knots": (rng.uniform(-6, 2) + rng.uniform(0.5, 4, len(masses) // 2 + 1).cumsum()).round(1),
        "atoms": masses[::2].copy(),
        "spreads": masses[1::2].copy(),
    }


@exercise.criterion("no atoms", points=1.5)
def continuous(rng, case):
    return distribution(rng, [0, 1] * [3, 1, 4][case % 3] + [0])


@exercise.criterion("atoms, with or without uniform pieces", points=2, cases=4)
def mixed(rng, case):
    inputs = distribution(rng, [1, int(case % 4 < 3)] * (1 + case % 3) + [1])
    if case % 2:
        inputs["knots"] = np.cumsum(rng.integers(2, 6, len(inputs["knots"]))) - 5
    return inputs


@exercise.criterion("gaps, and levels at or just above where F is flat", points=1.5, unchanged=True)
def gaps(rng, case):
    inputs = distribution(rng, [0, 0, 1, 0, 0, 1, 0, 0, 1, case % 2, 0, 0, 0])
    flats = np.cumsum(inputs["atoms"] + np.append(inputs["spreads"], 0))
    levels = [*inputs["u"], *np.unique(flats[flats > 0]), flats[2] + 1e-10, 1e-10]
    return inputs | {"u": rng.permutation(levels)}


exercise.mistake(
    "Where F is flat at the level u you return the right end of the gap. The quantile is the "
    "smallest c that reaches u.",
    {"np.searchsorted(tops, u)": "np.searchsorted(tops, np.minimum(u + 1e-12, 1))"},
)
exercise.mistake(
    "You return the next knot, as if the distribution were discrete. Inside a uniform piece F "
    "rises in a straight line, and the quantile does too.",
    {" - unused * np.diff(edges)[piece]": ""},
)
exercise.mistake(
    "A level just above a flat stretch of F gets its left end, as if the comparison allowed some "
    "slack. F has not reached that level there; compare exactly.",
    {"np.searchsorted(tops, u)": "np.searchsorted(tops, np.maximum(u - 1e-9, 1e-10))"},
)
exercise.mistake(
    "Inside a uniform piece you return its left knot. F rises in a straight line there, and the "
    "quantile does too.",
    {"unused * np.diff": "np.diff"},
)
exercise.mistake(
    "Inside a uniform piece the position runs backwards, from its right end.",
    {"(tops[piece] - u) / masses[piece]": "1 - (tops[piece] - u) / masses[piece]"},
)
exercise.mistake(
    "Inside a uniform piece, the probability still needed is not divided by the piece's own "
    "probability.",
    {"(tops[piece] - u) / masses[piece]": "1 - (u - tops[piece] + masses[piece])"},
)
exercise.mistake(
    "Every uniform piece is taken to have a width of 1.",
    {
        "edges[piece + 1] - unused * np.diff(edges)[piece]": (
            "edges[piece] + (1 - unused) * (piece % 2)"
        )
    },
)
exercise.mistake(
    "The quantiles come back in increasing order. Each must stay in the place of its level.",
    {"    edges = ": "    u = np.sort(u)\n    edges = "},
)
exercise.mistake(
    "A level of 1 gives the last knot, though F may reach 1 sooner. The quantile is the smallest "
    "c that reaches the level.",
    {
        "edges[piece + 1] - unused * np.diff(edges)[piece]": (
            "np.where(u == 1, knots[-1], edges[piece + 1] - unused * np.diff(edges)[piece])"
        )
    },
)


@exercise.mistake(
    "You join the values of F at the knots with straight lines, which smears each atom over the "
    "piece before it. Every level inside a jump has the same quantile, the knot itself."
)
def smeared(u, knots, atoms, spreads):
    return np.interp(u, np.cumsum(atoms + np.append(0, spreads)), knots)


@exercise.mistake(
    "Each atom is smeared over the piece before it, as when F is interpolated between its values "
    "at the knots. Every level inside a jump has the same quantile, the knot itself."
)
def interpolated(u, knots, atoms, spreads):
    F = np.cumsum(atoms + np.append(0, spreads))
    j = np.searchsorted(F, u).clip(1, len(knots) - 1)
    share = (u - F[j - 1]) / (F[j] - F[j - 1])
    return np.where(u <= F[0], knots[0], knots[j - 1] + share * (knots[j] - knots[j - 1]))


@exercise.alternative("bisection on the CDF")
def bisection(u, knots, atoms, spreads):
    low, high = np.full(len(u), knots[0] - 1), np.full(len(u), knots[-1])
    for _ in range(45):
        c = (low + high) / 2
        covered = np.clip((c[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
        reached = (c[:, None] >= knots) @ atoms + covered @ spreads >= u
        low, high = np.where(reached, low, c), np.where(reached, c, high)
    return high.tolist()
