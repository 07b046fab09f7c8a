"""The digits and the classifier of exercise 10. Marking uses its own copy of this file."""

from functools import cache

import numpy as np
import torch

from probbook import datasets

TRAINING, TOTAL = 200, 600
_digits = cache(datasets.load_mnist)


def draw(seed, shift):
    """Return 600 images (600, 1, 28, 28) and their labels. The first 200 are for training.

    Each of the others is moved by up to `shift` pixels along each axis.
    """
    digits, rng = _digits(), np.random.default_rng(seed)
    chosen = rng.permutation(len(digits.y_train))[:TOTAL]
    images = digits.x_train[chosen].reshape(TOTAL, 28, 28).astype(np.float32)
    framed = np.pad(images, [(0, 0), (shift, shift), (shift, shift)])
    corners = rng.integers(2 * shift + 1, size=(TOTAL - TRAINING, 2))
    for i, (top, left) in enumerate(corners, TRAINING):
        images[i] = framed[i, top : top + 28, left : left + 28]
    images *= rng.uniform(0.98, 1, (TOTAL, 1, 1))  # so that none equals a labelled image
    return torch.from_numpy(images)[:, None], digits.y_train[chosen]


def accuracy(features, labels):
    """Fit ridge regression to the training rows, and return its accuracy on the others."""
    features = torch.as_tensor(features).detach().double().numpy()
    centred = features - features[:TRAINING].mean(axis=0)
    products = centred @ centred[:TRAINING].T
    penalty = 0.1 * products.diagonal().mean() * np.eye(TRAINING)
    weights = np.linalg.solve(products[:TRAINING] + penalty, np.eye(10)[labels[:TRAINING]])
    return np.mean((products[TRAINING:] @ weights).argmax(axis=1) == labels[TRAINING:])
