"""Labelled messages, plays and a pronouncing dictionary."""

from dataclasses import dataclass

from probbook.datasets._files import Integers, decode, read_arrays


@dataclass(frozen=True, eq=False)
class Messages:
    """Text messages, labelled 1 for spam and 0 otherwise. No message repeats."""

    text_train: list[str]
    y_train: Integers
    text_test: list[str]
    y_test: Integers


def load_sms_spam() -> Messages:
    """Return part of the SMS Spam Collection, with a fixed fifth held out.

    Telephone numbers are overwritten with zeros. Some of the language is coarse.

    >>> from probbook.datasets import load_sms_spam
    >>> messages = load_sms_spam()
    >>> len(messages.text_train) == len(messages.y_train)
    True
    """
    arrays = read_arrays("sms_spam")
    return Messages(
        text_train=decode(arrays["text_train"]).split("\n"),
        y_train=arrays["y_train"],
        text_test=decode(arrays["text_test"]).split("\n"),
        y_test=arrays["y_test"],
    )


def load_shakespeare() -> str:
    """Return Julius Caesar, Macbeth and Othello as one ASCII string.

    >>> from probbook.datasets import load_shakespeare
    >>> load_shakespeare().splitlines()[2]
    'SCENE I. Rome. A street.'
    """
    return decode(read_arrays("shakespeare")["text"])


@dataclass(frozen=True, eq=False)
class Pronunciations:
    """Distinct words in a shuffled order, so that any slice is a random sample."""

    words: list[str]  # 3 to 12 letters from a to z; many are names
    phonemes: list[tuple[str, ...]]  # such as ("K", "AE", "T"), from 39 symbols


def load_pronunciations() -> Pronunciations:
    """Return 20,000 words of the CMU Pronouncing Dictionary, without stress marks.

    >>> from probbook.datasets import load_pronunciations
    >>> dictionary = load_pronunciations()
    >>> len(dictionary.words), len(dictionary.phonemes)
    (20000, 20000)
    """
    lines = decode(read_arrays("pronunciations")["entries"]).split("\n")
    entries = [line.split() for line in lines]
    return Pronunciations(
        words=[entry[0] for entry in entries],
        phonemes=[tuple(entry[1:]) for entry in entries],
    )
