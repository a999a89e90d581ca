"""The linear support vector machine of scikit-learn's `LinearSVC()`, for many classes at once.

liblinear trains one class after another, and draws from one random stream for the whole process, so threads would
change its result. Here one pass over the matrix serves every class, and nothing is random.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from textgain._utils.arrays import Csr, Floats, one_hot

BLOCK_CELLS = 2**22  # terms or documents × classes that are trained at a time
MOST_STEPS = 100
CLOSE_ENOUGH = 0.001  # the share of a class's objective that a step must still remove


def svm_guesses(known: Csr, labels: Csr, unknown: Csr, multilabel: bool) -> Csr:
    """Unknown documents × classes, of 0 and 1."""
    if multilabel:
        return sparse.hstack([sparse.csr_array(block > 0) for block in _margins(known, labels, unknown)], "csr", int)
    if labels.shape[1] == 2:  # one class's margin is the other's, negated
        (margins,) = _margins(known, labels[:, 1:], unknown)
        return one_hot((margins[:, 0] > 0).astype(int), 2)
    best_classes, best_margins, first_class = [], [], 0
    for block in _margins(known, labels, unknown):
        best_classes.append(first_class + block.argmax(1))
        best_margins.append(block.max(1))
        first_class += block.shape[1]
    best_blocks = np.argmax(best_margins, 0)
    return one_hot(np.array(best_classes)[best_blocks, np.arange(len(best_blocks))], labels.shape[1])


def _margins(known: Csr, labels: Csr, unknown: Csr) -> Iterator[Floats]:
    """Unknown documents × some classes at a time: above 0 for the class, and below it for the rest."""
    known, unknown, step = _with_ones(known), _with_ones(unknown), max(BLOCK_CELLS // max(known.shape), 1)
    for start in range(0, labels.shape[1], step):
        signs = 2 * labels[:, start : start + step].astype(np.float32).toarray() - 1
        yield unknown @ _fit(known, signs)


def _with_ones(matrix: Csr) -> Csr:
    """The weight of that last column is the intercept."""
    ones = sparse.csr_array(np.ones((matrix.shape[0], 1), np.float32))
    return sparse.hstack([matrix.astype(np.float32), ones], format="csr")


def _fit(matrix: Csr, signs: Floats) -> Floats:
    """Minimise ½‖w‖² + Σ max(0, 1 − sign · x·w)² for each class, by conjugate gradients."""
    by_term = matrix.T.tocsr()
    weights = np.zeros((matrix.shape[1], signs.shape[1]), np.float32)
    shortfalls = np.ones_like(signs)  # 1 − sign · x·w
    direction, last_size = np.zeros_like(weights), np.ones(signs.shape[1], np.float32)
    objective = np.full(signs.shape[1], len(signs), np.float32)
    for _ in range(MOST_STEPS):
        descent = by_term @ (2 * signs * np.maximum(shortfalls, 0))
        descent -= weights
        size = _dots(descent, descent)
        direction *= size / last_size
        direction += descent
        last_size = size + np.float32(1e-20)

        changes = signs * (matrix @ direction)
        step, removed = _best_step(shortfalls, changes, _dots(weights, direction), _dots(direction, direction))
        weights += step * direction
        shortfalls -= step * changes
        objective -= removed
        if np.mean(removed / objective) < CLOSE_ENOUGH:
            break
    return weights


def _best_step(shortfalls: Floats, changes: Floats, along: Floats, length: Floats) -> tuple[Floats, Floats]:
    """How far to go for each class, by Newton's method along its direction; and how much that removes."""
    step = np.zeros_like(length)
    for _ in range(2):
        left = np.maximum(shortfalls - step * changes, 0)
        slope = along + step * length - 2 * _dots(left, changes)
        step -= slope / (length + 2 * _dots(changes * (left > 0), changes) + np.float32(1e-20))
    before, after = np.maximum(shortfalls, 0), np.maximum(shortfalls - step * changes, 0)
    return step, _dots(before, before) - _dots(after, after) - step * (along + step * length / 2)


def _dots(first: Floats, second: Floats) -> Floats:
    """Column by column."""
    return np.einsum("ij,ij->j", first, second)
