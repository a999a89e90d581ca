"""Slow, plain calculations that share no code with the package."""

import numpy as np
from scipy.stats import chi2_contingency
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score


def gain(present, labels):
    return mutual_info_score(np.asarray(labels), np.asarray(present, bool)) / np.log(2)


def table(present, member):
    present, member = np.asarray(present, bool), np.asarray(member, bool)
    return np.array([[np.sum(p & m) for m in (member, ~member)] for p in (present, ~present)])


def signed_chi2(present, member):
    (a, b), (c, d) = cells = table(present, member)
    if not (cells.sum(0).all() and cells.sum(1).all()):
        return 0.0
    return np.sign(a * d - b * c) * chi2_contingency(cells, correction=False).statistic


def mean_chi2(present, labels):
    labels = np.asarray(labels)
    return sum(np.mean(labels == c) * abs(signed_chi2(present, labels == c)) for c in np.unique(labels))


def max_chi2(present, labels):
    return max(0, *(signed_chi2(present, np.asarray(labels) == c) for c in np.unique(labels)))


def logistic(C):
    """scikit-learn 1.10 renamed its penalty."""
    penalty = {"alpha": 1 / C} if "alpha" in LogisticRegression().get_params() else {"C": C}
    return LogisticRegression(max_iter=1000, **penalty)
