"""TF-IDF values, from the frequencies that counts already hold."""

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints


def inverse_frequencies(frequencies: Ints, documents: int) -> Floats:
    return np.log((1 + documents) / (1.0 + frequencies)) + 1


def tfidf_values(occurrences: Csr, idf: Floats) -> Csr:
    """As scikit-learn's `TfidfTransformer(sublinear_tf=True)`: (1 + ln repeats) · idf, in rows of length 1."""
    values, rows = (
        (1 + np.log(occurrences.data, dtype=float)) * idf[occurrences.indices],
        arrays.rows_of(occurrences.indptr),
    )
    values /= np.sqrt(np.bincount(rows, np.square(values)))[rows]
    return sparse.csr_array((values, occurrences.indices, occurrences.indptr), occurrences.shape)
