"""Whether labelled documents are as surprising as new ones would be.

New text keeps putting a known term into a class where the training corpus never had it. Training documents never do,
whichever of them are taken, and however often.
"""

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Csc
from textgain.counts.term_counts import Membership, TermCounts

TELLING_SURPRISES = 30  # where so many are due, chance does not keep them away
FEW = 0.4  # of those that are due. That is about the share of the documents that are new


class Novelty:
    def __init__(self, known: TermCounts) -> None:
        self._known = known
        self.cells = 0 * known.cells  # terms × classes, of the documents so far

    def add(self, occurrences: Csc, membership: Membership) -> None:
        """Documents × known terms. Those without labels, or with unknown ones, tell nothing."""
        if set(map(str, membership.classes)) <= set(map(str, self._known.classes)):
            presence = arrays.sequences(occurrences.indices, occurrences.indptr, occurrences.shape[0])
            self.cells = self.cells + presence @ membership.over(self._known.classes)

    def is_too_low(self) -> bool:
        """By Good and Turing's rule, a surprise is as likely as a pair of term and class that was seen only once."""
        known = self._known
        lone = known.cells.copy()
        rarest = known.frequencies[known.frequencies > 0].min(initial=known.documents)  # with one less, it is not kept
        lone.data = (lone.data == 1) & (known.frequencies[known.cell_terms] > rarest)
        rates = lone.sum(0) / np.maximum(known.cells.sum(0), 1)
        due = float(rates @ self.cells.sum(0))
        surprises = self.cells.sum() - self.cells.multiply(known.cells > 0).sum()
        lone_pairs_met = int(self.cells.multiply(lone).count_nonzero())  # few in one new text, even if it recurs
        at_most = surprises + 3 * np.sqrt(surprises + 1)  # allowing for chance
        return bool(min(due, lone_pairs_met) >= TELLING_SURPRISES and at_most <= FEW * due)
