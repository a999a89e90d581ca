"""The folds of cross-validation."""

import math
from typing import NamedTuple

import numpy as np

from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.counts.copies import family_keys
from textgain.counts.dataset import Dataset
from textgain.scoring.measures import ratio

USUAL_FOLDS = 5
ENOUGH_JUDGED = 4000  # documents
TELLING_COPIES = 0.02  # of a class's documents, on average. Fewer cannot move macro-F1 by much
TELLING_NEAR_COPIES = 0.15  # likewise. Most corpora have up to a tenth by nature, as new texts will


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
    # Empty documents are no copies.
    keys, families = (np.where(own == 0, np.arange(len(data), dtype=np.uint64), own) for own in _keys(data))
    order = np.lexsort((strata, keys))  # which does not depend on the order that they came in
    used = wanted or min(max(math.ceil(count * ENOUGH_JUDGED / len(data)), 2), count)

    def dealt(units: Ints) -> list[Fold]:
        """Deal units into folds. The documents of one unit stay together."""
        unit_strata = np.zeros(units.max() + 1, int)
        np.maximum.at(unit_strata, units, strata[order])
        homes = (np.argsort(np.argsort(unit_strata, kind="stable")) % count)[units]
        return [Fold(order[homes != fold], order[homes == fold]) for fold in range(used)]

    has_copies = _copies_matter(data, np.arange(len(data)), _extra_shares(keys), _extra_shares(families))
    texts, text_ids = np.unique(families if has_copies else keys, return_inverse=True)
    if (len(data) if has_copies else len(texts)) < count:
        held = counted(len(texts), "different document")
        raise InputError(f"the corpus has {held}, too few for {count} folds; lower {option('folds')} or add text")
    small = [name for name, size in zip(data.membership.classes, sizes, strict=True) if size < count]
    notes = [f"classes with fewer documents than folds, and so hard to learn: {listed(small)}"] if small else []
    description = f"{count}-fold cross-validation" if used == count else f"{used} of {count} folds"
    by_text = dealt(text_ids[order]) if len(texts) >= count else []
    if not has_copies:
        return Folds(by_text, [], description, notes)
    notes.append(
        f"{counted(len(data) - len(texts), 'document')} with the terms of another, or nearly; if you made such copies,"
        " only the figures for texts never seen count, and it is safer to evaluate without them"
    )
    unseen = [Fold(fold.learn, _one_of_each(fold.judge, families)) for fold in by_text]
    return Folds(dealt(np.random.default_rng(0).permutation(len(data))), unseen, description, notes)


def held_out(data: Dataset, learning: int) -> Folds:
    """One fold, in which the first so many documents are learned from, and the others judge."""
    fold, (keys, families) = Fold(np.arange(learning), np.arange(learning, len(data))), _keys(data)
    is_copy, is_near = (np.isin(own[fold.judge], own[fold.learn]) & (own[fold.judge] != 0) for own in (keys, families))
    has_copies = _copies_matter(data, fold.judge, is_copy, is_near)
    copies = counted(int(is_copy.sum()), "test document")
    notes = [f"{copies} with the very terms of a training document; see {option('dedupe')}"] if is_copy.any() else []
    if has_copies and (edited := int((is_near & ~is_copy).sum())):
        notes.append(f"{counted(edited, 'test document')} with nearly the terms of a training document")
    has_both = has_copies and not is_near.all()
    unseen = [Fold(fold.learn, _one_of_each(fold.judge[~is_near], families))] if has_both else []
    return Folds([fold], unseen, counted(len(fold.judge), "test document"), notes)


def _keys(data: Dataset) -> tuple[Ints, Ints]:
    """For each document, the number that it shares with its exact copies; and the one for near copies too."""
    return data.matrix.fingerprints(), family_keys(data.matrix)


def _extra_shares(keys: Ints) -> Floats:
    """How much of each document is an extra copy: two thirds, for each of three."""
    _, ids, copies = np.unique(keys, return_inverse=True, return_counts=True)
    return 1 - 1 / copies[ids]


def _one_of_each(documents: Ints, families: Ints) -> Ints:
    """One document of each text. A text is new only once, so its copies must not decide the figure for new texts."""
    shuffled = np.random.default_rng(0).permutation(documents)  # as copies may differ in their labels
    return shuffled[np.unique(families[shuffled], return_index=True)[1]]


def _copies_matter(data: Dataset, documents: Ints, are_copies: Floats | Mask, are_near: Floats | Mask) -> bool:
    labels = data.membership.matrix[documents]
    sizes = labels.sum(0)
    exact, near = (ratio(shares @ labels, sizes).sum() / np.count_nonzero(sizes) for shares in (are_copies, are_near))
    return bool(exact > TELLING_COPIES or near > TELLING_NEAR_COPIES)
