"""Each term against each class that it occurs in: over the whole corpus, or net of strata (Mantel and Haenszel).

A *cell* is the position of such a pair among those that the counts store. docs/method.md gives the formulas.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textgain._utils import arrays, limits
from textgain._utils.arrays import Csr, Floats, Ints, Mask
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.counts import TermCounts
from textgain.counts.parts import is_by_part, part_classes, pooled
from textgain.scoring.measures import ratio
from textgain.scoring.scores import KEYWORD_SCORES, Contingency, cell_tables
from textgain.scoring.significance import Tests, cell_p_values, distinct_p_values

Z_95 = 1.959963984540054
BLOCK_CELLS = 2**20  # terms × classes that are worked out at a time


class RatioSums(NamedTuple):
    """For each of some cells, sums over the strata of its 2×2 tables. N is the size of a stratum."""

    inside: Floats  # A·(B + D) / N
    outside: Floats  # B·(A + C) / N
    spread: Floats  # ((A + C)(B + D)(A + B) − A·B·N) / N², for Greenland and Robins's variance


class Contrast:
    """Compares a class with all the other documents."""

    def __init__(self, counts: TermCounts) -> None:
        self.counts = counts

    @staticmethod
    def of(counts: TermCounts) -> "Contrast":
        return NetContrast(counts) if is_by_part(counts) else Contrast(counts)

    def pointing(self, allowed: Mask, largest_p: float | None = None) -> Ints:
        """The cells of the allowed terms where the class holds more of the term than chance would give it."""
        cells = np.flatnonzero(self.is_above_chance() & allowed.take(self.counts.cell_terms))
        return cells if largest_p is None else cells[self.p_values(cells) <= largest_p]

    def is_above_chance(self) -> Mask:
        counts = self.counts
        margins = counts.frequencies.astype(float).take(counts.cell_terms) * counts.class_sizes.take(
            counts.cells.indices
        )
        return counts.cells.data * float(counts.documents) > margins

    def scores(self, cells: Ints, method: str) -> Floats:
        return KEYWORD_SCORES[method](*cell_tables(self.counts, cells))

    def p_values(self, cells: Ints) -> Floats:
        return cell_p_values(self.counts, cells)

    def distinct_p_values(self, cells: Ints) -> tuple[Floats, Ints]:
        return distinct_p_values(self.counts, cells)

    def tests(self, allowed: Mask) -> Tests:
        """Each allowed term against each class."""
        p_values, kinds = self.distinct_p_values(np.flatnonzero(allowed.take(self.counts.cell_terms)))
        pairs = int(allowed.sum()) * len(self.counts.classes)
        return Tests(p_values, np.bincount(kinds, minlength=len(p_values)), pairs)

    def evidence(self, cells: Ints) -> dict[str, Floats]:
        """The shares, their ratio with its 95% interval, and p. A term that is never outside gets half a document."""
        a, _, c, _ = cell_tables(self.counts, cells)
        share_in, (inside, outside, _) = a / (a + c), self.ratio_sums(cells)
        with_half = self.ratio_sums(cells, least_outside=0.5)
        times = ratio(inside, with_half.outside)
        error = np.sqrt(np.maximum(ratio(with_half.spread, inside * with_half.outside), 0))
        return {
            "share_in": share_in,
            "share_out": share_in * ratio(outside, inside),
            "ratio": times,
            "ratio_low": times * np.exp(-Z_95 * error),
            "ratio_high": times * np.exp(Z_95 * error),
            "p_value": self.p_values(cells),
        }

    def ratio_sums(self, cells: Ints, least_outside: float = 0) -> RatioSums:
        a, b, c, d = cell_tables(self.counts, cells)
        return _summands(a, np.maximum(b, least_outside), a + c, b + d)


class NetContrast(Contrast):
    """Compares a class with the other documents of each stratum, and adds up what the strata show."""

    def __init__(self, by_stratum: TermCounts) -> None:
        super().__init__(pooled(by_stratum))
        columns, classes = part_classes(by_stratum), self.counts.classes
        position = {name: at for at, name in enumerate(classes)}
        strata, self._column_strata = np.unique([column.part for column in columns], return_inverse=True)
        if len(strata) * len(classes) > limits.MAX_TABLE_CELLS:
            raise InputError(
                f"{len(strata):,} strata are too many for {len(classes):,} classes; drop {option('within')}"
            )
        self._column_classes = np.array([position.get(column.name, len(classes)) for column in columns])
        self.strata, self._cells = len(strata), by_stratum.cells

        is_first = np.array([column.is_first for column in columns])
        into_strata = arrays.sequences(self._column_strata[is_first], arrays.offsets_of(is_first), len(strata))
        self._frequencies = (by_stratum.cells @ into_strata).astype(float)  # terms × strata
        self._sizes = (by_stratum.class_sizes @ into_strata).astype(float)
        places, shape = (self._column_strata, self._column_classes), (len(strata), len(classes) + 1)
        self._class_sizes = sparse.coo_array((by_stratum.class_sizes, places), shape).toarray()[:, :-1]
        self._shares = self._class_sizes / self._sizes[:, None]  # strata × classes
        self._is_mixed = (self._shares > 0) & (self._shares < 1)

    @property
    def compared_documents(self) -> int:
        """The documents of the strata that hold some class, and other documents too."""
        return int(self._sizes[self._is_mixed.any(1)].sum())

    def is_above_chance(self) -> Mask:
        return self.counts.cells.data > self._expected * (1 + 1e-12)

    def scores(self, cells: Ints, method: str) -> Floats:
        if method != "chi2":
            return KEYWORD_SCORES[method](*self._net_tables(cells))
        excess = self.counts.cells.data[cells] - self._expected[cells]
        return ratio(excess * np.abs(excess), self._variances[cells])

    def p_values(self, cells: Ints) -> Floats:
        """The least of three bounds on the exact p-value, which each hold for a sum of independent trials."""
        from scipy.special import bdtrc

        trials, certain = (sums[cells] for sums in self._mixed_and_certain)
        hits, mean = self.counts.cells.data[cells] - certain, np.maximum(self._expected[cells] - certain, 0)
        p_values = np.where(hits > mean, ratio(mean, hits), 1)  # Markov's
        far = np.flatnonzero(hits >= mean + 1 - 1e-9)
        excess, variance = (hits - mean)[far], self._variances[cells[far]]
        hoeffding = bdtrc(hits[far] - 1, trials[far].astype(np.int64), mean[far] / trials[far])
        bennett = np.exp(excess - (variance + excess) * np.log1p(excess / variance))  # tighter for a common term
        p_values[far] = np.minimum(hoeffding, bennett)
        return p_values

    def distinct_p_values(self, cells: Ints) -> tuple[Floats, Ints]:
        return arrays.distinct(self.p_values(cells))

    def ratio_sums(self, cells: Ints, least_outside: float = 0) -> RatioSums:
        """The tables with A above 0 are worked out one by one. The others are far more, and follow from the margins."""
        in_class = self._in_class[cells]
        owners, strata, a = arrays.rows_of(in_class.indptr), in_class.indices, in_class.data.astype(float)
        terms, classes = self.counts.cell_terms[cells][owners], self.counts.cells.indices[cells][owners]
        held = self._frequencies.data[_positions(self._frequencies, terms, strata)]
        margins = self._class_sizes[strata, classes], self._sizes[strata] - self._class_sizes[strata, classes]

        def total(values: Floats) -> Floats:
            return np.bincount(owners, values * self._is_mixed[strata, classes], len(cells)).astype(float)

        trials, certain = (sums[cells] for sums in self._mixed_and_certain)
        lacking = np.maximum(least_outside - (trials - total(a)), 0)
        b = held - a + ratio(lacking, total(a))[owners] * a  # dealt to the strata as the term's documents are
        inside, outside, spread = map(total, _summands(a, b, *margins))
        # Sum as if A were 0 in every stratum, and take out those where it is not.
        if_empty, has_others = _summands(0 * a, held, *margins), trials > total(held)
        outside += has_others * (self._expected[cells] - certain - total(if_empty.outside))
        spread += has_others * (self._spreads_if_empty[cells] - total(if_empty.spread))
        return RatioSums(inside, outside, spread)

    def _net_tables(self, cells: Ints) -> Contingency:
        """The 2×2 tables that the whole corpus would have, with the shares that the strata show."""
        a, b, c, d = cell_tables(self.counts, cells)
        weights = (self._class_sizes * (1 - self._shares)).sum(0)[self.counts.cells.indices[cells]]
        inside, outside, _ = self.ratio_sums(cells)
        share_in, share_out = ratio(inside, weights), ratio(outside, weights)
        return Contingency(share_in * (a + c), share_out * (b + d), (1 - share_in) * (a + c), (1 - share_out) * (b + d))

    @cached_property
    def _in_class(self) -> Csr:
        """Cells × strata: A."""
        stored = self._cells.tocoo()
        is_class = self._column_classes[stored.col] < len(self.counts.classes)
        terms, columns = stored.row[is_class], stored.col[is_class]
        places = _positions(self.counts.cells, terms, self._column_classes[columns]), self._column_strata[columns]
        return sparse.csr_array((stored.data[is_class], places), (self.counts.cells.nnz, self.strata))

    @cached_property
    def _spreads_if_empty(self) -> Floats:
        return self._summed(self._frequencies, self._shares * (1 - self._shares))

    @cached_property
    def _expected(self) -> Floats:
        return self._summed(self._frequencies, self._shares)

    @cached_property
    def _variances(self) -> Floats:
        held = self._frequencies
        sizes = self._sizes[held.indices]
        spreads = sparse.csr_array(
            (ratio(held.data * (sizes - held.data), sizes - 1), held.indices, held.indptr), held.shape
        )
        return self._summed(spreads, self._shares * (1 - self._shares))

    @cached_property
    def _mixed_and_certain(self) -> tuple[Floats, Floats]:
        """The term's documents in the strata that hold the class and others; and in those that hold the class alone."""
        return self._summed(self._frequencies, self._is_mixed), self._summed(self._frequencies, self._shares == 1)

    def _summed(self, of_terms: Csr, of_classes: Floats | Mask) -> Floats:
        """For every cell, Σ over the strata of a value of its term times a value of its class."""
        counts, step = self.counts, max(BLOCK_CELLS // len(self.counts.classes), 1)
        sums = np.zeros(counts.cells.nnz)
        for start, end in pairwise([*range(0, len(counts), step), len(counts)]):
            cells = slice(counts.cells.indptr[start], counts.cells.indptr[end])
            products = of_terms[start:end] @ of_classes
            sums[cells] = products[counts.cell_terms[cells] - start, counts.cells.indices[cells]]
        return sums


def _positions(matrix: Csr, rows: Ints, columns: Ints) -> Ints:
    """Where a matrix stores these entries."""
    stored = arrays.paired(arrays.rows_of(matrix.indptr), matrix.indices)
    return arrays.find(arrays.to_arrow(arrays.paired(rows, columns)), arrays.to_arrow(stored))


def _summands(a: Floats, b: Floats, class_size: Floats, others: Floats) -> RatioSums:
    size = class_size + others
    return RatioSums(a * others / size, b * class_size / size, (class_size * others * (a + b) - a * b * size) / size**2)
