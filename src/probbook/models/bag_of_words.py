"""Turn documents into sparse rows of word counts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from probbook._arrays import as_count
from probbook.models._estimator import Estimator

_WORD = re.compile(r"\w\w+")


def _split(documents: Iterable[str]) -> list[list[str]]:
    if isinstance(documents, str) or hasattr(documents, "columns"):
        raise ValueError("Pass a list or a single column of documents: ['some text'].")
    split = []
    for position, text in enumerate(documents):
        if not isinstance(text, str):
            raise ValueError(f"Document {position} is {text!r}. Pass only strings.")
        split.append(_WORD.findall(text.lower()))
    return split


@dataclass(kw_only=True, eq=False)
class BagOfWords(Estimator):
    """Count the words of each document, ignoring case and order.

    A word is a run of two or more letters, digits or underscores. The vocabulary,
    `words_`, holds those found in at least `min_documents` training documents. Any
    other word is ignored.

    >>> from probbook.models import BagOfWords
    >>> bag = BagOfWords().fit(["Good tea, good price", "Bad tea"])
    >>> bag.words_.tolist()
    ['bad', 'good', 'price', 'tea']
    >>> bag.transform(["good good coffee"]).toarray().tolist()
    [[0.0, 2.0, 0.0, 0.0]]
    """

    _role, _learned_last, _accepts_sparse = "transformer", "vocabulary_", False

    min_documents: int = 1

    def fit(self, documents: Iterable[str], y: object = None) -> Self:
        """Learn the vocabulary. `y` is for pipelines, and is unused."""
        self._learn(_split(documents))
        return self

    def transform(self, documents: Iterable[str]) -> sparse.csr_array:
        """Return the counts, with a row per document and a column per word."""
        self._require_fit()
        return self._count(_split(documents))

    def fit_transform(
        self, documents: Iterable[str], y: object = None
    ) -> sparse.csr_array:
        """Learn the vocabulary and return the counts, reading the documents once."""
        split = _split(documents)
        self._learn(split)
        return self._count(split)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return `words_`, under the name that scikit-learn's pipelines use."""
        self._require_fit()
        return self.words_

    def _learn(self, split: list[list[str]]) -> None:
        least = as_count(self.min_documents, "min_documents", 1)
        found_in = Counter(chain.from_iterable(map(set, split)))
        words = sorted(word for word, count in found_in.items() if count >= least)
        if not words:
            raise ValueError(
                f"No word occurs in {least} or more documents. "
                "Pass more text, or lower min_documents."
            )
        self.words_ = np.array(words, dtype=object)
        self.vocabulary_ = {word: column for column, word in enumerate(words)}

    def _count(self, split: list[list[str]]) -> sparse.csr_array:
        found = map(self.vocabulary_.get, chain.from_iterable(split), repeat(-1))
        columns = np.fromiter(found, dtype=np.int32)
        lengths = np.fromiter(map(len, split), dtype=int)
        rows = np.repeat(np.arange(len(split), dtype=np.int32), lengths)
        known = columns >= 0
        ones = np.ones(known.sum()), (rows[known], columns[known])
        return sparse.csr_array(ones, shape=(len(split), len(self.words_)))
