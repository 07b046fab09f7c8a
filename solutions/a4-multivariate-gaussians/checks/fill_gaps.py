import numpy as np

from autograder.authoring import AtMost, Exercise
from probbook import datasets

exercise = Exercise(
    "fill_gaps",
    teaches="chapters/13-inference-with-gaussians.html#ch13-sensor",
    level="hard",
    minutes=60,
    compare=AtMost(1e-6),
    seconds=10,
)
DISGUISE = {"cities": [2, 0, 5, 1, 4, 3], "offsets": [44, -57, 41, 59, -43, -56]}
exercise.example("scattered", pattern="scattered", start=0, seed=1, **DISGUISE)
exercise.example("whole days", pattern="whole days", start=30, seed=2, **DISGUISE)
exercise.example("outages", pattern="outages", start=60, seed=3, **DISGUISE)


@exercise.probe
def each_quarter(answer, pattern, start, seed, cities, offsets):
    year = datasets.load_weather().temperature[:, cities] + offsets
    rng, filled = np.random.default_rng(seed), []
    for first in range(start, start + 360, 90):
        days = np.roll(year, -first, axis=0)
        if pattern == "scattered":
            lost = rng.permutation(540).reshape(90, 6) < 90
        elif pattern == "whole days":
            lost = (np.arange(6) == rng.integers(6, size=(15, 1))).reshape(90, 1)
        else:
            lost = np.arange(90)[:, None] // 45 == rng.permutation(6) % 2
        filled.append(answer(days[90:], np.where(lost, np.nan, days[:90])))
    return filled


@exercise.measure
def error_or_target(filled, inputs):
    year = datasets.load_weather().temperature[:, inputs["cities"]] + inputs["offsets"]
    year = np.roll(year, -inputs["start"], axis=0)
    if any(np.shape(quarter) != (90, 6) for quarter in filled):
        raise ValueError("The result must have the shape of gappy, (90, 6).")
    errors = np.array(filled) - year[:360].reshape(4, 90, 6)
    patterns = {"scattered": (360, 2.8), "whole days": (360, 2.6), "outages": (1080, 5.0)}
    gaps, target = patterns[inputs["pattern"]]
    if np.isnan(errors).any():
        raise ValueError("The result still holds NaN. Any day may have gaps, or be all gaps.")
    if np.sum(np.abs(errors) > 1e-9) > gaps:
        raise ValueError("Some known readings have changed. Only the gaps are to be filled.")
    # Rounded up, so that slight variants of a known mistake have its score.
    return {"error in °C": max(np.ceil(10 * np.sqrt(np.sum(errors**2) / gaps)) / 10, target)}


def year_with(rng, pattern):
    return {
        "pattern": pattern,
        "start": int(rng.integers(365)),
        "seed": int(rng.integers(10**6)),
        "cities": rng.permutation(6).tolist(),
        "offsets": (rng.choice([-1, 1], 6) * rng.uniform(40, 60, 6)).round(2).tolist(),
    }


# One case is a whole year, with four calls of the answer.
@exercise.criterion("scattered gaps", points=2.5, cases=1)
def scattered(rng):
    return year_with(rng, "scattered")


@exercise.criterion("whole days missing", points=2, cases=1)
def whole_days(rng):
    return year_with(rng, "whole days")


@exercise.criterion("long outages", points=2.5, cases=1)
def outages(rng):
    return year_with(rng, "outages")


exercise.equivalent("gappy[0] → gappy[1]", "only the row's shape is used")


@exercise.mistake("This scores like the column means, which ignore every reading that is known.")
def column_means(history, gappy):
    return np.where(np.isnan(gappy), history.mean(axis=0), gappy)


exercise.mistake(
    "This scores like conditioning on the same day alone, which treats the days as independent. "
    "The days just before and after a gap say a good deal about it.",
    {
        "np.hstack([table[:-2], table[1:-1], table[2:]])": "table.copy()",
        "np.vstack([unknown_day, gappy, unknown_day])": "gappy",
        "_yesterday, today, _tomorrow = np.hsplit(rows, 3)": "today = rows",
    },
)
exercise.mistake(
    "This conditions on the readings themselves. What moves the estimate is how far they are from "
    "their means.",
    {"(row - centre)": "row"},
)
exercise.mistake(
    "The days beyond each end are filled with zeros, which then count as readings. Those days are "
    "unknown.",
    {"gappy[0], np.nan": "gappy[0], 0"},
)


@exercise.mistake(
    "This interpolates each city through time, and ignores the other cities. In a long outage "
    "they are all that is known."
)
def interpolated(history, gappy):
    days = np.arange(len(gappy))
    known = np.isfinite(gappy).T
    columns = zip(gappy.T, known, strict=True)
    return np.transpose([np.interp(days, days[seen], city[seen]) for city, seen in columns])


@exercise.mistake(
    "Each gap gets the mean of that city's known readings in `gappy`, which ignores the other "
    "cities and the neighbouring days."
)
def seasonal_means(history, gappy):
    return np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), gappy)


@exercise.alternative("a ridge regression for each day, on the five days around it")
def regressions(history, gappy):
    centre = history.mean(axis=0)
    padded = np.pad(gappy - centre, ((2, 2), (0, 0)), constant_values=np.nan)
    past = np.array([(history[t : t + 5] - centre).ravel() for t in range(len(history) - 4)])
    result = gappy.copy()
    for t in np.flatnonzero(np.isnan(gappy).any(axis=1)):
        around = padded[t : t + 5].ravel()
        features = past[:, np.isfinite(around)]
        gram = features.T @ features + 100 * np.eye(features.shape[1])
        guess = around[np.isfinite(around)] @ np.linalg.solve(gram, features.T @ past[:, 12:18])
        result[t] = np.where(np.isnan(gappy[t]), centre + guess, gappy[t])
    return result
