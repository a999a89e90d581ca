"""The classifiers that judge a selection."""

import numpy as np
from scipy import sparse

from textgain._utils import limits
from textgain._utils.arrays import Csr, Ints, sequences
from textgain._utils.errors import InputError

CLASSIFIERS = ("nb", "logistic", "svm")
BLOCK_CELLS = 2**22  # documents × classes that are scored at a time


def predict(classifier: str, known: Csr, labels: Csr, unknown: Csr, multilabel: bool) -> Csr:
    """The guessed classes of the unknown documents, as documents × classes of 0 and 1."""

    def guess(answers: Ints) -> Ints:
        if not known.shape[1] or answers.min() == answers.max():
            return np.full(unknown.shape[0], np.bincount(answers).argmax())
        if classifier == "nb":
            return naive_bayes(known, answers, unknown)
        return _linear(classifier, known, answers, unknown)

    if multilabel:
        columns = [sparse.csr_array(guess(answers.toarray().ravel())[None]) for answers in labels.T.tocsr()]
        return sparse.vstack(columns).T.tocsr()
    return sequences(guess(labels.indices), np.arange(unknown.shape[0] + 1), labels.shape[1])


def naive_bayes(known: Csr, answers: Ints, unknown: Csr) -> Ints:
    """As scikit-learn's MultinomialNB, which holds terms × classes and documents × classes as dense arrays.

    log P(term | class) = log(1 + count) − log(the class's total + terms), and the first part is sparse.
    """
    sizes = np.bincount(answers)
    counts = sequences(answers, np.arange(len(answers) + 1), len(sizes)).T.tocsr() @ known
    weights, costs = counts.log1p().T.tocsr(), np.log(counts.sum(1) + known.shape[1])
    priors = np.where(sizes > 0, np.log(np.maximum(sizes, 1)), -np.inf)
    guesses, step = [], max(BLOCK_CELLS // len(sizes), 1)
    for start in range(0, unknown.shape[0], step):
        block = unknown[start : start + step]
        guesses.append(((block @ weights).toarray() + priors - np.outer(block.sum(1), costs)).argmax(1))
    return np.concatenate(guesses)


def _linear(classifier: str, known: Csr, answers: Ints, unknown: Csr) -> Ints:
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    if max(known.shape) * len(np.unique(answers)) > limits.MAX_MODEL_CELLS // 4:
        raise InputError(f"there are too many classes for --classifier {classifier} here; use --classifier nb")
    # The dual solver draws from one random stream for the whole process, so threads would change its result.
    model = LinearSVC(C=0.1, dual=False) if classifier == "svm" else LogisticRegression(max_iter=1000)
    return model.fit(known, answers).predict(unknown)
