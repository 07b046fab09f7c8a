from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import AtLeast, Exercise
from probbook import datasets

if TYPE_CHECKING:
    import digit_study
    import torch

exercise = Exercise(
    "digit_features",
    teaches="chapters/18-multi-class-networks.html#ch18-features",
    level="hard",
    minutes=50,
    compare=AtLeast(1e-6),
    forbid=["probbook.datasets"],
)
exercise.example("digits as they are", seed=0, shift=0)
exercise.example("moved digits", seed=0, shift=3)


@exercise.probe
def probe(answer, seed, shift):
    images = digit_study.draw(seed, shift)[0]
    # Two of the images again, with their average, to see what kind of map this is.
    few = torch.cat([images[:2], images[:2].mean(dim=0, keepdim=True)])
    return answer(images), answer(few)


@exercise.measure
def score(result, inputs):
    features, few = (np.asarray(part, dtype=float) for part in result)
    if features.ndim != 2 or len(features) != 600:
        raise ValueError(f"The features have shape {features.shape}, which is not (n, f).")
    rules = {
        "every feature is finite": bool(np.isfinite(features).all()),
        "there are at most 300 features": features.shape[1] <= 300,
    }
    if not all(rules.values()):
        return rules | {"accuracy": 0}
    slack = 1e-3 * np.abs(features[:2]).max()
    if few.shape[1:] != features.shape[1:] or np.mean(abs(few[:2] - features[:2]) > slack) > 0.25:
        raise ValueError("An image's features change between calls, or with the other images.")
    # The same steps as digit_study.accuracy, repeated here for the grader.
    labels = np.random.default_rng(inputs["seed"]).permutation(datasets.load_mnist().y_train)
    centred = features - features[:200].mean(axis=0)
    products = centred @ centred[:200].T
    if not products.any():
        raise ValueError("Every image has the same features.")
    penalty = 0.1 * products.diagonal().mean() * np.eye(200)
    weights = np.linalg.solve(products[:200] + penalty, np.eye(10)[labels[:200]])
    accuracy = np.mean((products[200:] @ weights).argmax(axis=1) == labels[200:600])
    target = 0.5 if inputs["shift"] else 0.83
    if accuracy < target and np.allclose(few[2], few[:2].mean(axis=0), 0, slack):
        raise ValueError("The accuracy is too low, and the features are linear in the pixels.")
    if accuracy < target and features.shape[1] < 32:
        raise ValueError("The accuracy is too low, and there are very few features: use more.")
    return rules | {"accuracy": min(accuracy, target)}


@exercise.criterion("83% on digits as they are", points=4, cases=1)
def unmoved(rng):
    return {"seed": int(rng.integers(1, 10**6)), "shift": 0}


@exercise.criterion("50% on moved digits", points=3, cases=1)
def moved(rng):
    return unmoved(rng) | {"shift": 3}


exercise.mistake(
    "There are more than 300 features for each image. Pool further, or use fewer filters.",
    {"edges, 5, stride=2": "edges, 2, stride=1"},
)
exercise.mistake(
    "Some features are NaN or infinite. Look for a division by zero in a blank region, or for the "
    "root or logarithm of a filter's negative response.",
    {".relu()": ""},
)

for design in [
    "angles.cos() * offsets + angles.sin() * offsets[:, None] → "
    "angles.cos() * offsets - angles.sin() * offsets[:, None]",
    "torch.linspace(-1, 1, 3) → torch.linspace(-1, 2, 3)",
    "torch.linspace(-1, 1, 3) → torch.linspace(-1, 1, 4)",
    "-1 → -2",
    "torch.arange(8) → torch.arange(9)",
    "torch.arange(8)[:, None, None, None] * torch.pi / 4 → "
    "torch.arange(8)[:, None, None, None] * torch.pi / 5",
    "F.avg_pool2d(edges, 5, stride=2) → F.avg_pool2d(edges, 6, stride=2)",
    "stride=2 → stride=3 #2",
]:
    exercise.equivalent(design, "another design within the rules that reaches both targets")


@exercise.mistake(
    "Filters and averages alone are linear, so they give a linear classifier nothing new."
)
def smaller_picture(images):
    return torch.nn.functional.avg_pool2d(images, 2).flatten(1)


@exercise.alternative("histograms of the gradient's direction in overlapping cells")
def histograms(images):
    down, right = torch.gradient(images, dim=(2, 3))
    direction = (torch.atan2(down, right) * 4 / torch.pi).round() % 8
    votes = torch.hypot(down, right) * (direction == torch.arange(8)[:, None, None])
    cells = torch.nn.functional.avg_pool2d(votes, 12, 4).flatten(1)
    return (cells / cells.sum(1, keepdim=True)).sqrt().numpy()
