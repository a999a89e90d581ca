"""Score functions for scikit-learn's selectors, on a matrix that the user has built."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Floats
from textgain._utils.errors import InputError, check_choice
from textgain._utils.wording import warn
from textgain.corpus.inputs import LabelsLike, all_labels
from textgain.counts.term_counts import Membership, TermCounts
from textgain.scoring.scores import PRIORS, score_terms
from textgain.scoring.significance import cell_p_values

MatrixLike = ArrayLike | sparse.sparray | sparse.spmatrix


def information_gain(X: MatrixLike, y: LabelsLike, *, prior: str = PRIORS[0]) -> Floats:
    """The information gain of each column: a score function for SelectKBest.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_documents, n_terms)
        Non-zero means present.
    y : array-like of shape (n_documents,)
        The labels, as in `KeywordSelector.fit`.
    prior : {'empirical', 'uniform', 'balanced'}, default='empirical'
        P(C), as in `KeywordSelector`.

    Returns
    -------
    scores : ndarray of shape (n_terms,)
        In bits.

    Examples
    --------
    >>> information_gain([[3, 1], [1, 0], [0, 1], [0, 0]], ["a", "a", "b", "b"]).tolist()
    [1.0, 0.0]
    """
    check_choice("prior", prior, PRIORS)
    return score_terms(column_counts(X, y), "ig", prior)


def chi_square(X: MatrixLike, y: LabelsLike, *, prior: str = PRIORS[0]) -> Floats:
    """The 2×2 chi-square of each column: a score function for SelectKBest.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_documents, n_terms)
        Non-zero means present.
    y : array-like of shape (n_documents,)
        The labels, as in `KeywordSelector.fit`.
    prior : {'empirical', 'uniform', 'balanced'}, default='empirical'
        P(C), as in `KeywordSelector`.

    Returns
    -------
    scores : ndarray of shape (n_terms,)
        The mean over the classes, weighted by P(C).

    Examples
    --------
    >>> chi_square([[3, 1], [1, 0], [0, 1], [0, 0]], ["a", "a", "b", "b"]).tolist()
    [4.0, 0.0]
    """
    check_choice("prior", prior, PRIORS)
    return score_terms(column_counts(X, y), "chi2", prior)


def fisher_test(X: MatrixLike, y: LabelsLike) -> tuple[Floats, Floats]:
    """Fisher's exact test of each column: a score function for SelectFdr.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_documents, n_terms)
        Non-zero means present.
    y : array-like of shape (n_documents,)
        The labels, as in `KeywordSelector.fit`.

    Returns
    -------
    scores : ndarray of shape (n_terms,)
        The information gain.
    p_values : ndarray of shape (n_terms,)
        The smallest of the classes' one-sided p-values, times the number of classes.

    Examples
    --------
    >>> fisher_test([[1, 1]] * 4 + [[0, 1]] * 4, list("aaaabbbb"))[1].round(4).tolist()
    [0.0286, 1.0]
    """
    counts = column_counts(X, y)
    smallest, cells = np.ones(len(counts)), np.flatnonzero(counts.cells.data)
    np.minimum.at(smallest, counts.cell_terms[cells], cell_p_values(counts, cells))
    return score_terms(counts, "ig", PRIORS[0]), np.minimum(smallest * len(counts.classes), 1)


def column_counts(X: MatrixLike, y: LabelsLike) -> TermCounts:
    """Count the columns of a user's matrix, as terms with empty names."""
    from sklearn.utils import check_array

    matrix, labels = sparse.csr_array(check_array(X, accept_sparse="csr")), all_labels(y)
    rows, width = matrix.shape
    if len(labels) != rows:
        raise InputError(f"X and y differ in length: {rows:,} rows and {len(labels):,} labels")
    if not matrix.has_canonical_format:  # a product sums the repeats without sorting, or changing the user's matrix
        matrix = matrix @ sparse.eye_array(width, dtype=matrix.dtype, format="csr")
    presence = arrays.sequences(matrix.indices, matrix.indptr, width)
    presence.data[matrix.data == 0] = 0
    names = arrays.strings_at(b"", np.zeros(width + 1, np.int64))
    counts = TermCounts.of(presence, names, Membership.of(labels))
    counts.check_classes()
    if (counts.frequencies == rows).all():
        warn("X holds no zero, so every column counts as present throughout; for measurements, use rank_columns")
    return counts
