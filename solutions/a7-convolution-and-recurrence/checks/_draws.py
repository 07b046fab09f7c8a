from autograder.authoring import Close

ACCURACY = Close(rtol=1e-5, atol=1e-5)


def normal(rng, *shape):
    return rng.normal(size=shape).round(2)


def between(rng, low, high):
    """A whole number from `low` to `high` inclusive."""
    return int(rng.integers(low, high + 1))


# Forbidden wherever the exercise is to work out a gradient by hand.
AUTOGRAD = [
    "torch.Tensor.backward",
    "torch.autograd.backward",
    "torch.autograd.grad",
    "torch.autograd.functional",
    "torch.func.grad",
    "torch.func.vjp",
    "torch.func.jacrev",
    "torch.func.jacfwd",
]
