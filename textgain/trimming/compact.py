"""A forward search that scores a term by what it adds to a model of the terms already chosen.

A joint partition turns pure after a few hundred terms and then tells nothing more. A linear model does
not: each document keeps a residual, the part of its class that the chosen terms leave unexplained, and
the next term is the one that best explains the residuals. docs/method.md gives the formulas.
"""

import heapq

import numpy as np

from textgain._utils import limits
from textgain._utils.arrays import Csc, Csr, Floats, Ints, random_marks
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.scoring.measures import ratio

# One setting for all corpora. Both are in documents, as if that many had shown that a term means nothing.
RIDGE = 100  # holds the model back, so that a class keeps drawing terms and noise is not fitted
DAMPING = 12  # holds back a rare candidate; it eases as the common terms get used up
DAMPING_HALVES_AT = 250  # terms
GROWTH = 0.25  # the model is refitted each time the set has grown by this share
REFIT_STEPS = 8


def compact(presence: Csc, labels: Csr, k: int, least: float | None = None) -> tuple[Ints, Floats]:
    """Up to k columns in the order chosen, each with the squared error per document that it removed.

    It stops early once no term of a whole round has removed `least`.
    """
    documents, classes = labels.shape
    if documents * classes > limits.MAX_MODEL_CELLS:
        raise InputError(
            f"compact takes at most {limits.MAX_MODEL_CELLS:,} documents × classes; use {option(method='round-robin')}"
        )
    # In an order of their own, the documents sum to the same last digit however they were given.
    keys = (matrix.astype(np.uint64) @ random_marks(matrix.shape[1]) for matrix in (labels, presence))
    order = np.lexsort(tuple(keys))
    model = RidgeModel(presence.tocsr()[order].astype(np.float32), labels[order])
    gains: list[float] = []
    k = min(k, presence.shape[1])
    while len(gains) < k:
        if gains:
            model.refit()
        round_size = max(1, int(GROWTH * len(gains)))
        added = model.grow(min(round_size, k - len(gains)))
        gains += added
        if least is not None and max(added) < least * documents:
            break
    return np.array(model.chosen, int), np.array(gains) / documents


class RidgeModel:
    """One ridge regression a class, on presence. Overshooting on the right side costs nothing."""

    def __init__(self, by_document: Csr, labels: Csr) -> None:
        self.by_document, self.by_term = by_document, by_document.T.tocsr()
        documents, self.frequencies = labels.shape[0], np.diff(self.by_term.indptr) * 1.0
        self.truth = labels.astype(np.float32).toarray()
        self.signs = 2 * self.truth - 1
        # Small classes count for more, as they do in macro-F1. A document weighs as its rarest class.
        rarity = 1 / np.sqrt(np.maximum(self.truth.sum(0), 1))
        weights = np.maximum((self.truth * rarity).max(1, keepdims=True), rarity.min())
        self.weights = weights / weights.mean()
        self.ridge = min(RIDGE, documents / 14)
        self.chosen: list[int] = []
        self.coefficients = np.average(self.truth, 0, self.weights[:, 0])[None].astype(float)  # the intercepts first
        self.outputs = np.repeat(self.coefficients, documents, 0).astype(np.float32)
        # For each term, the share of its variance that no one chosen term explains.
        self.novelty = np.ones(len(self.frequencies))

    def grow(self, count: int) -> list[float]:
        """Add terms. All are scored once; then only the leader is scored again, until it stays in the lead."""
        slopes, curves = self._derivatives(self.outputs)
        totals = curves.sum(0)
        gains = self._gains(self.by_term @ slopes, self.by_term @ curves, totals) * self.novelty
        gains[self.chosen] = -1
        leaders = np.argsort(-gains, kind="stable")[: min(4 * count + 10, len(gains) - len(self.chosen))]
        queue = list(zip((-gains[leaders]).tolist(), leaders.tolist(), strict=True))
        added: list[float] = []
        steps = []
        while len(added) < count:
            _, term = heapq.heappop(queue)
            rows = self.by_term.indices[self.by_term.indptr[term] : self.by_term.indptr[term + 1]]
            slope, curve = (part.sum(0) for part in self._derivatives(self.outputs[rows], rows))
            gain = float(self._gains(slope, curve, totals) * self.novelty[term])
            if queue and gain < -queue[0][0] * (1 - 1e-5):
                heapq.heappush(queue, (-gain, term))
                continue
            steps.append(slope / (curve + self.ridge))
            self.outputs[rows] += steps[-1]
            self._choose(term, rows)
            added.append(gain)
        self.coefficients = np.vstack([self.coefficients, *steps])
        return added

    def refit(self) -> None:
        from scipy.optimize import minimize

        by_term = self.by_term[self.chosen]
        by_document, curves = by_term.T.tocsr(), self._derivatives(self.outputs)[1]
        scale = 1 / np.sqrt(np.vstack([curves.sum(0), by_term @ curves]) + self.ridge)  # a few steps then suffice

        def outputs(coefficients: Floats) -> Floats:
            single = coefficients.astype(np.float32)
            return by_document @ single[1:] + single[0]

        def objective(scaled: Floats) -> tuple[float, Floats]:
            coefficients = scaled.reshape(scale.shape) * scale
            residuals = self._residuals(outputs(coefficients))
            slopes = self.weights * residuals
            loss = np.sum(slopes * residuals, dtype=float) + self.ridge * np.square(coefficients[1:]).sum()
            gradient = np.vstack([-slopes.sum(0), self.ridge * coefficients[1:] - by_term @ slopes])
            return loss / 2, (gradient * scale).ravel()

        start = (self.coefficients / scale).ravel()
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": REFIT_STEPS})
        self.coefficients = found.x.reshape(scale.shape) * scale
        self.outputs = outputs(self.coefficients)

    def _residuals(self, outputs: Floats, rows: Ints | slice = slice(None)) -> Floats:
        residuals = self.truth[rows] - outputs
        return residuals * (residuals * self.signs[rows] > 0)

    def _derivatives(self, outputs: Floats, rows: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        residuals, weights = self._residuals(outputs, rows), self.weights[rows]
        return weights * residuals, weights * (residuals != 0)

    def _gains(self, slopes: Floats, curves: Floats, totals: Floats) -> Floats:
        """What one Newton step would remove. The factor 1 − share lets the absent side move too."""
        damping = DAMPING * self.ridge / RIDGE / (1 + len(self.chosen) / DAMPING_HALVES_AT)
        return (np.square(slopes) / (curves * np.maximum(1 - ratio(curves, totals), 0) + damping)).sum(-1)

    def _choose(self, term: int, rows: Ints) -> None:
        self.chosen.append(term)
        documents, frequencies = len(self.outputs), self.frequencies
        together = np.bincount(self.by_document[rows].indices, minlength=len(frequencies))
        spread = frequencies * (documents - frequencies)
        overlap = ratio(np.square(documents * together - frequencies * len(rows)), spread * spread[term])
        np.minimum(self.novelty, np.maximum(1 - overlap, 0) * (spread > 0), out=self.novelty)
