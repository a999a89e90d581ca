"""The folds of cross-validation."""

import math
from typing import NamedTuple

import numpy as np

from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.counts.dataset import Dataset

USUAL_FOLDS = 5
ENOUGH_JUDGED = 4000  # documents


class Fold(NamedTuple):
    learn: Ints
    judge: Ints


class Folds(NamedTuple):
    folds: list[Fold]
    description: str
    notes: list[str]


def make_folds(data: Dataset, wanted: int | None) -> Folds:
    """Deal the documents out class by class. Those with the same terms stay together, so that none leaks.

    Unless a number is wanted, a large corpus is judged on only some of its folds.
    """
    count, sizes = wanted or USUAL_FOLDS, data.counts.class_sizes
    rarest_first = np.argsort(np.argsort(sizes, kind="stable"))
    strata = (data.membership.matrix * (len(sizes) - rarest_first)).max(1).toarray().ravel()
    keys = data.fingerprints()
    keys = np.where(keys == 0, np.arange(len(keys), dtype=np.uint64), keys)  # empty documents can leak nothing
    distinct, copy_of = np.unique(keys, return_inverse=True)
    if len(distinct) < count:
        held = counted(len(distinct), "different document")
        raise InputError(f"the corpus has {held}, too few for {count} folds; lower {option('folds')} or add text")
    distinct_strata = np.zeros(len(distinct), int)
    np.maximum.at(distinct_strata, copy_of, strata)
    homes = (np.argsort(np.argsort(distinct_strata, kind="stable")) % count)[copy_of]

    used = wanted or min(max(math.ceil(count * ENOUGH_JUDGED / len(data)), 2), count)
    order = np.lexsort((strata, keys))
    folds = [Fold(order[homes[order] != fold], order[homes[order] == fold]) for fold in range(used)]
    small = [name for name, size in zip(data.membership.classes, sizes, strict=True) if size < count]
    notes = [f"with fewer documents than folds, and so hard to learn: {listed(small)}"] if small else []
    return Folds(folds, f"{count}-fold cross-validation" if used == count else f"{used} of {count} folds", notes)
