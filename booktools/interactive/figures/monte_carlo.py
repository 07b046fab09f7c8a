"""Chapter 5: forty repeats of the airline's estimate, each with its interval."""

import numpy as np

from booktools.interactive.model import Axis, Control, Figure, Frame, Mark
from probbook.distributions import Multinomial
from probbook.monte_carlo import estimate_expectation

RUNS = 40
SIZES = [25, 50, 100, 200, 400, 800, 1600, 3200, 6400]


def compensation(arrivals: np.ndarray) -> np.ndarray:
    return 400 * np.maximum(arrivals - 100, 0)


def figure() -> Figure:
    possible = np.arange(109)
    mass = Multinomial(trials=108, theta=[0.9, 0.1]).prob(np.c_[possible, 108 - possible])
    truth = mass @ compensation(possible)
    sigma = np.sqrt(mass @ (compensation(possible) - truth) ** 2)
    costs = compensation(np.random.default_rng(5).binomial(108, 0.9, (RUNS, SIZES[-1])))

    def frame(n: int) -> Frame:
        runs = [estimate_expectation(run[:n]) for run in costs]
        values = np.array([run.value for run in runs])
        error = np.sqrt(np.mean((values - truth) ** 2))
        covering = sum(run.covers(truth) for run in runs)
        # A run with no overfull flight has an infinite interval, drawn as far as the plot goes.
        intervals = [
            Mark(
                "line",
                "grey",
                i,
                np.clip([run.low, run.high], -1000, 1000),
                "95% interval" * (i == 1),
            )
            for i, run in enumerate(runs, 1)
        ]
        return Frame(
            [
                *intervals,
                Mark("dashed", "red", [0, RUNS + 1], truth, "true cost"),
                Mark("dots", "blue", np.arange(1, RUNS + 1), values, "estimate"),
            ],
            {
                "Standard error, σ/√n": f"£{sigma / np.sqrt(n):.1f}",
                "Root-mean-square error": f"£{error:.1f}",
                "Intervals that cover the truth": f"{covering} of {RUNS}",
            },
        )

    return Figure(
        title="Forty simulations of the same flight",
        question=(
            f"With 100 simulated flights in a run, the standard error is £{sigma / 10:.0f}. How "
            "many flights bring it down to a quarter of that? Will all forty intervals then "
            "cover the truth?"
        ),
        answer=(
            f"It takes 16 times as many, 1,600, for a standard error of £{sigma / 40:.1f}. The "
            "intervals shrink as fast as the errors do, so we still expect about two of the "
            "forty to miss. More samples buy precision, and the confidence stays at 95%."
        ),
        alt=(
            "Forty estimates from 100 flights each scatter about the true cost. Most of their "
            "intervals cross it."
        ),
        controls=[Control("Flights in each run, n", SIZES, 100, "{:,}")],
        x=Axis("run", 0, RUNS + 1, [1, 10, 20, 30, 40]),
        y=Axis("mean compensation (£)", -80, 400, [0, 100, 200, 300, 400]),
        frame=frame,
    )
