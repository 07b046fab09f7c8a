"""Chapter 12: a covariance matrix as an ellipse."""

import numpy as np

from booktools.interactive.model import Axis, Control, Figure, Frame, Mark, steps
from booktools.interactive.shapes import ellipse
from probbook.distributions import MultivariateGaussian


def pair(first: float, second: float, correlation: float) -> MultivariateGaussian:
    shared = correlation * first * second
    return MultivariateGaussian(mean=[0, 0], covariance=[[first**2, shared], [shared, second**2]])


def figure() -> Figure:
    def frame(first: float, second: float, correlation: float) -> Frame:
        gaussian = pair(first, second, correlation)
        samples = gaussian.sample(80, np.random.default_rng(12))
        variances, directions = np.linalg.eigh(gaussian.covariance)
        short, long = (2 * directions * np.sqrt(variances)).T
        axes = np.array([-long, long, [0, 0], short, -short])
        return Frame(
            [
                Mark("dots", "grey", samples[:, 0], samples[:, 1], "simulated samples"),
                Mark("line", "orange", axes[:, 0], axes[:, 1], "eigenvectors"),
                Mark("line", "blue", *ellipse(gaussian), "r = 2"),
            ],
            {
                "Covariance, Σ₁₂": f"{gaussian.covariance[0, 1]:.2f}",
                "Eigenvalues": f"{variances[1]:#.3g} and {variances[0]:#.3g}",
                "Determinant": f"{variances.prod():#.3g}",
                "Density at the mean": f"{np.exp(gaussian.log_prob([0, 0])):.3f}",
            },
        )

    stds = [0.5, 1, 1.5, 2]
    short, long = np.linalg.eigvalsh(pair(1, 1, 0.9).covariance)
    return Figure(
        title="The shape of a covariance",
        question=(
            "Set both standard deviations to 1, and raise the correlation from 0 to 0.9. Does "
            "the ellipse's shadow on the x₁ axis get wider? Does the density at the mean rise or "
            "fall?"
        ),
        answer=(
            "The shadow stays at ±2, because it depends only on σ₁. Within that box the ellipse "
            f"tilts to 45° and thins, as the eigenvalues go from 1 and 1 to {long:.1f} and "
            f"{short:.1f}. The same probability now lies in a smaller area, so the density at the "
            f"mean is {(short * long) ** -0.5:.1f} times as high."
        ),
        alt=(
            "With no correlation and standard deviations of 2 and 1, samples fill an ellipse "
            "twice as wide as it is tall, whose axes lie along the coordinate axes."
        ),
        controls=[
            Control("Standard deviation σ₁", stds, 2),
            Control("Standard deviation σ₂", stds, 1),
            Control("Correlation", [-0.99, *steps(-0.9, 0.9, 0.15), 0.99], 0, "{:.2f}"),
        ],
        x=Axis("x₁", -6, 6, steps(-6, 6, 2)),
        y=Axis("x₂", -4.5, 4.5, steps(-4, 4, 2)),
        frame=frame,
        to_scale=True,
    )
