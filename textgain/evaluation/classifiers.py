"""The classifiers that judge a selection."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from textgain._utils import limits
from textgain._utils.arrays import Csr, Floats, Ints, one_hot, sequences
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.counts.matrix import inverse_frequencies, tfidf_values
from textgain.trimming.selection import CLASSIFIERS, Classifier, Model

MODELS = {
    "svm": "LinearSVC()",
    "balanced": 'LinearSVC(class_weight="balanced")',
    "logistic": "LogisticRegression(C=10)",
    "nb": "MultinomialNB()",
}
BLOCK_CELLS = 2**22  # documents × classes that are scored at a time

Features = Csr | Floats


def described(classifier: Classifier) -> str:
    return CLASSIFIERS[classifier] if isinstance(classifier, str) else f"{type(classifier).__name__} on TF-IDF"


def model_to_train(classifier: Classifier, on_groups: bool) -> str:
    """The judge, as a user of scikit-learn would write it."""
    if not isinstance(classifier, str):
        return " ".join(repr(classifier).split())
    return "StandardScaler() and LogisticRegression(C=0.1)" if on_groups else MODELS[classifier]


def described_for_groups(classifier: Classifier) -> str:
    return "logistic regression" if isinstance(classifier, str) else type(classifier).__name__


def guess_from_terms(
    classifier: Classifier, known: Csr, labels: Csr, unknown: Csr, multilabel: bool, kinds: Ints | None
) -> Csr:
    """The guessed classes of the unknown documents, as documents × classes of 0 and 1. It is given occurrences."""
    if classifier == "nb" or not known.shape[1]:
        known, unknown = (sequences(part.indices, part.indptr, part.shape[1]) for part in (known, unknown))
        return _guesses(lambda answers: naive_bayes(known, answers, unknown), labels, unknown, multilabel)
    idf = inverse_frequencies(np.bincount(known.indices, minlength=known.shape[1]), known.shape[0])
    known, unknown = tfidf_values(known, idf, kinds), tfidf_values(unknown, idf, kinds)
    model = _named_model(classifier) if isinstance(classifier, str) else classifier
    return _guesses(lambda answers: _predicted(model, known, answers, unknown), labels, unknown, multilabel)


def guess_from_groups(classifier: Classifier, known: Floats, labels: Csr, unknown: Floats, multilabel: bool) -> Csr:
    """Guess the classes from groups: by the user's model, or else by one that suits a few dense columns."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), _logistic(C=0.1)) if isinstance(classifier, str) else classifier
    return _guesses(lambda answers: _predicted(model, known, answers, unknown), labels, unknown, multilabel)


def naive_bayes(known: Csr, answers: Ints, unknown: Csr) -> Ints:
    """Guess the classes by multinomial naive Bayes, with sparse arrays only.

    As scikit-learn's MultinomialNB, which holds terms × classes and documents × classes as dense arrays.

    log P(term | class) = log(1 + count) − log(the class's total + terms), and the first part is sparse.
    """
    sizes = np.bincount(answers)
    counts = one_hot(answers, len(sizes)).T.tocsr() @ known.astype(float)
    weights, costs = counts.log1p().T.tocsr(), np.log(counts.sum(1) + known.shape[1])
    priors = np.where(sizes > 0, np.log(np.maximum(sizes, 1)), -np.inf)
    guesses, step = [], max(BLOCK_CELLS // len(sizes), 1)
    for start in range(0, unknown.shape[0], step):
        block = unknown[start : start + step]
        guesses.append(((block @ weights).toarray() + priors - np.outer(block.sum(1), costs)).argmax(1))
    return np.concatenate(guesses)


def _guesses(learn: Callable[[Ints], Ints], labels: Csr, unknown: Features, multilabel: bool) -> Csr:
    """Guess by one model for all the classes, or by one for each label."""

    def guess(answers: Ints) -> Ints:
        if not unknown.shape[1] or answers.min() == answers.max():
            return np.full(unknown.shape[0], np.bincount(answers).argmax())
        return learn(answers)

    if not multilabel:
        return one_hot(guess(labels.indices), labels.shape[1])
    by_label = [sparse.csr_array(guess(answers.toarray().ravel())[None]) for answers in labels.T.tocsr()]
    return sparse.vstack(by_label).T.tocsr()


def _named_model(name: str) -> Model:
    from sklearn.svm import LinearSVC

    if name == "logistic":
        return _logistic(C=10)
    # The dual solver draws from one random stream for the whole process, so threads would change its result.
    return LinearSVC(dual=False, tol=1e-3, class_weight="balanced" if name == "balanced" else None)


def _logistic(C: float) -> Model:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=1000)
    if hasattr(model, "alpha"):  # which takes the place of C as of scikit-learn 1.10
        return model.set_params(alpha=1 / C)
    return model.set_params(C=C)


def _predicted(model: Model, known: Features, answers: Ints, unknown: Features) -> Ints:
    from sklearn.base import clone
    from sklearn.utils import get_tags

    name = type(model).__name__
    classes, numbered = np.unique(answers, return_inverse=True)  # XGBoost wants classes without gaps
    if max(known.shape) * len(classes) > limits.MAX_MODEL_CELLS // (1 if name == "LinearSVC" else 4):
        raise InputError(f"there are too many classes for {name} here; use {option(classifier='nb')}")
    if not get_tags(model).input_tags.sparse:
        if known.shape[0] * known.shape[1] > limits.MAX_MODEL_CELLS:
            raise InputError(f"{name} takes no sparse matrix, and all terms are too many for a dense one; use another")
        known, unknown = (part if isinstance(part, np.ndarray) else part.toarray() for part in (known, unknown))
    return classes[np.ravel(clone(model).fit(known, numbered).predict(unknown))]
