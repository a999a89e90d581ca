"""The folds of cross-validation."""

import math
from typing import NamedTuple

import numpy as np

from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.counts.dataset import Dataset
from textgain.scoring.measures import ratio

USUAL_FOLDS = 5
ENOUGH_JUDGED = 4000  # documents
TELLING_COPIES = 0.02  # of a class's documents, on average. Fewer cannot move macro-F1 by much


class Fold(NamedTuple):
    learn: Ints
    judge: Ints


class Folds(NamedTuple):
    folds: list[Fold]  # of the texts as they come
    unseen: list[Fold]  # where copies matter: folds that judge only texts that they have not learned
    description: str
    notes: list[str]


def make_folds(data: Dataset, wanted: int | None) -> Folds:
    """Deal the documents out class by class. Unless a number is wanted, a large corpus needs only some folds."""
    count, sizes = wanted or USUAL_FOLDS, data.counts.class_sizes
    rarest_first = np.argsort(np.argsort(sizes, kind="stable"))
    strata = (data.membership.matrix * (len(sizes) - rarest_first)).max(1).toarray().ravel()
    keys = data.matrix.fingerprints()
    keys = np.where(keys == 0, np.arange(len(keys), dtype=np.uint64), keys)  # empty documents are no copies
    order = np.lexsort((strata, keys))  # which does not depend on the order that they came in
    used = wanted or min(max(math.ceil(count * ENOUGH_JUDGED / len(data)), 2), count)

    def dealt(units: Ints) -> list[Fold]:
        """Deal units into folds. The documents of one unit stay together."""
        unit_strata = np.zeros(units.max() + 1, int)
        np.maximum.at(unit_strata, units, strata[order])
        homes = (np.argsort(np.argsort(unit_strata, kind="stable")) % count)[units]
        return [Fold(order[homes != fold], order[homes == fold]) for fold in range(used)]

    texts, text_ids, copies = np.unique(keys, return_inverse=True, return_counts=True)
    has_copies = _copies_matter(data, np.arange(len(data)), 1 - 1 / copies[text_ids])
    if (len(data) if has_copies else len(texts)) < count:
        held = counted(len(texts), "different document")
        raise InputError(f"the corpus has {held}, too few for {count} folds; lower {option('folds')} or add text")
    small = [name for name, size in zip(data.membership.classes, sizes, strict=True) if size < count]
    notes = [f"classes with fewer documents than folds, and so hard to learn: {listed(small)}"] if small else []
    description = f"{count}-fold cross-validation" if used == count else f"{used} of {count} folds"
    by_text = dealt(text_ids[order]) if len(texts) >= count else []
    if not has_copies:
        return Folds(by_text, [], description, notes)
    notes.append(f"{counted(len(data) - len(texts), 'document')} with the very terms of another")
    unseen = [Fold(fold.learn, _one_of_each(fold.judge, keys)) for fold in by_text]
    return Folds(dealt(np.random.default_rng(0).permutation(len(data))), unseen, description, notes)


def held_out(data: Dataset, learning: int) -> Folds:
    """One fold, in which the first so many documents are learned from, and the others judge."""
    fold, keys = Fold(np.arange(learning), np.arange(learning, len(data))), data.matrix.fingerprints()
    is_copy = np.isin(keys[fold.judge], keys[fold.learn]) & (keys[fold.judge] != 0)
    has_both = _copies_matter(data, fold.judge, is_copy) and not is_copy.all()
    copies = counted(int(is_copy.sum()), "test document")
    notes = [f"{copies} with the very terms of a training document; see {option('dedupe')}"] if is_copy.any() else []
    unseen = [Fold(fold.learn, _one_of_each(fold.judge[~is_copy], keys))] if has_both else []
    return Folds([fold], unseen, counted(len(fold.judge), "test document"), notes)


def _one_of_each(documents: Ints, fingerprints: Ints) -> Ints:
    """One document of each text. A text is new only once, so its copies must not decide the figure for new texts."""
    shuffled = np.random.default_rng(0).permutation(documents)  # as copies may differ in their labels
    return shuffled[np.unique(fingerprints[shuffled], return_index=True)[1]]


def _copies_matter(data: Dataset, documents: Ints, copy_shares: Floats | Mask) -> bool:
    labels = data.membership.matrix[documents]
    sizes = labels.sum(0)
    return bool(ratio(copy_shares @ labels, sizes).sum() > TELLING_COPIES * np.count_nonzero(sizes))
