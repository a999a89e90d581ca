"""How good some guesses are, and how sure that is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from textgain._utils.arrays import Csr, Ints
from textgain.scoring.measures import ratio

CHANCE_DEVIATIONS = 3  # enough to allow for taking the best of many sizes


@dataclass
class Guesses:
    """Documents × classes, of 0 and 1."""

    guessed: Csr
    true: Csr

    @staticmethod
    def pooled(parts: list["Guesses"]) -> "Guesses":
        """The folds are graded together, so that a class that most folds lack still counts in full."""
        guessed = sparse.vstack([part.guessed for part in parts], format="csr")
        return Guesses(guessed, sparse.vstack([part.true for part in parts], format="csr"))

    @cached_property
    def macro_f1(self) -> float:
        """Over the classes that are true or guessed somewhere."""
        f1 = ratio(2 * self._hits, self._claims)[self._claims > 0]
        return float(f1.mean()) if len(f1) else 1.0

    def accuracy(self) -> float:
        """The share of the documents with every label right."""
        return float(np.mean(np.diff((self.guessed - self.true).indptr) == 0))

    def error_of_difference(self, other: "Guesses") -> float:
        """About one standard error of the gap in macro-F1 to other guesses for the same documents."""
        differing = _by_class(self.guessed - other.guessed)
        claims = np.maximum(self._claims, other._claims)
        variance = 2 * ratio(differing, np.square(claims)).sum()  # twice, as two classes change together
        return float(np.sqrt(variance) / max(np.count_nonzero(claims), 1))

    def beat_chance(self) -> bool:
        """Whether far more guesses are right than if the same guesses were dealt out blindly."""
        documents = self.true.shape[0]
        guessed, true = _by_class(self.guessed) / documents, _by_class(self.true) / documents
        expected = documents * guessed * true
        variance = 2 * (expected * (1 - guessed) * (1 - true)).sum()  # twice, as two classes are right together
        return bool(self._hits.sum() - expected.sum() > CHANCE_DEVIATIONS * np.sqrt(variance))

    @cached_property
    def _hits(self) -> Ints:
        return _by_class(self.guessed * self.true)

    @cached_property
    def _claims(self) -> Ints:
        return _by_class(self.guessed) + _by_class(self.true)


def _by_class(matrix: Csr) -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])
