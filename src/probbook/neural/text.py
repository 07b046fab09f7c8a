"""Characters as numbers, and what every next-character model needs.

A next-character model maps codes of shape (batch, steps) to logits of shape
(batch, steps, vocabulary size). The logits at a step predict the following character.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from probbook._arrays import as_count


class Vocabulary:
    """The distinct characters of a text, numbered in sorted order.

    >>> from probbook.neural import Vocabulary
    >>> vocabulary = Vocabulary("banana")
    >>> len(vocabulary), vocabulary.encode("nab")
    (3, tensor([2, 0, 1]))
    >>> vocabulary.decode([1, 0, 2])
    'ban'
    """

    def __init__(self, text: str) -> None:
        if not text:
            raise ValueError("A vocabulary needs a text of at least one character.")
        self.characters = sorted(set(text))
        self.codes = {character: code for code, character in enumerate(self.characters)}

    def __len__(self) -> int:
        return len(self.characters)

    def encode(self, text: str) -> Tensor:
        """Return the code of each character."""
        if unknown := set(text) - self.codes.keys():
            raise ValueError(
                f"The characters {sorted(unknown)} are not in the vocabulary. Remove "
                "them, or build the vocabulary from a text that has them."
            )
        return torch.tensor([self.codes[c] for c in text], dtype=torch.long)

    def decode(self, codes: Tensor | Iterable[int]) -> str:
        """Return the text that the codes stand for."""
        numbers = [int(code) for code in codes]
        if not all(0 <= number < len(self) for number in numbers):
            raise ValueError(f"Codes must lie between 0 and {len(self) - 1}.")
        return "".join(self.characters[number] for number in numbers)


def _check_window(codes: Tensor, length: int) -> None:
    if codes.ndim != 1 or len(codes) <= as_count(length, "length", 1):
        raise ValueError(
            f"Windows of length {length} need a 1-D tensor of more than {length} "
            f"codes, not one of shape {tuple(codes.shape)}."
        )


def random_windows(codes: Tensor, count: int, length: int) -> tuple[Tensor, Tensor]:
    """Cut `count` stretches from a text. Each target is the code after its input.

    >>> import torch
    >>> from probbook.neural import random_windows
    >>> inputs, targets = random_windows(torch.arange(100), count=8, length=5)
    >>> inputs.shape, torch.equal(targets, inputs + 1)
    (torch.Size([8, 5]), True)
    """
    _check_window(codes, length)
    starts = torch.randint(len(codes) - length, (count, 1), device=codes.device)
    windows = codes[starts + torch.arange(length + 1, device=codes.device)]
    return windows[:, :-1], windows[:, 1:]


def consecutive_windows(codes: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """Cut a text into as many whole windows as fit, so no target is scored twice.

    >>> import torch
    >>> from probbook.neural import consecutive_windows
    >>> inputs, targets = consecutive_windows(torch.arange(8), length=3)
    >>> targets.tolist()
    [[1, 2, 3], [4, 5, 6]]
    """
    _check_window(codes, length)
    windows = codes.unfold(0, length + 1, length)
    return windows[:, :-1], windows[:, 1:]


def next_character_loss(model: nn.Module, inputs: Tensor, targets: Tensor) -> Tensor:
    """Return the mean negative log-likelihood of the targets, in nats a character."""
    logits = model(inputs)  # (batch, steps, vocabulary size)
    return F.cross_entropy(logits.flatten(0, 1), targets.flatten())


def _check_sampling(prompt: str, length: int, temperature: float, context: int) -> None:
    as_count(length, "length")
    as_count(context, "context", 1)
    if not prompt:
        raise ValueError("The prompt is empty. Give at least one character.")
    if not temperature > 0:
        raise ValueError(f"temperature must be positive, not {temperature}.")


@torch.no_grad()
def sample_text(
    model: nn.Module,
    vocabulary: Vocabulary,
    prompt: str,
    length: int,
    *,
    context: int,
    temperature: float = 1.0,
) -> str:
    """Return `prompt` and `length` more characters, drawn one at a time.

    The model is shown at most the last `context` characters.

    >>> import torch
    >>> from torch import nn
    >>> from probbook.neural import Vocabulary, sample_text
    >>> bigram = nn.Embedding.from_pretrained(99 * torch.tensor([[0.0, 1], [1, 0]]))
    >>> sample_text(bigram, Vocabulary("ah"), "h", 5, context=1)
    'hahaha'
    """
    _check_sampling(prompt, length, temperature, context)
    codes = vocabulary.encode(prompt).to(next(model.parameters()).device)
    for _ in range(length):
        logits = model(codes[None, -context:])[0, -1]
        probabilities = torch.softmax(logits / temperature, dim=0)
        codes = torch.cat([codes, torch.multinomial(probabilities, 1)])
    return vocabulary.decode(codes)
