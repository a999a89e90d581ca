"""What the report's search box knows about the words that its ranking does not list."""

from collections.abc import Iterator

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Strings
from textgain._utils.results import Row
from textgain._utils.wording import Wording
from textgain.analysis.reasons import Causes
from textgain.analysis.study import Study
from textgain.counts.matrix import written_words

SHARE_FOR_WORDS = 0.3  # of the room, where the tokenizer stems or drops them
BYTES_BESIDE_EACH = 7  # its separator, its documents and its rank


def lookup_data(study: Study, room: int, word: Wording) -> Row:
    """The commonest terms and words that fit in `room` bytes. Lists are joined into strings, which take less."""
    room_for_words = int(SHARE_FOR_WORDS * room) if study.tokenizer.refines else 0
    stems, dropped = _changed_words(study, room_for_words) if room_for_words else ({}, {})
    rows, left_out = _commonest(study.counts.terms, study.counts.frequencies, room - room_for_words)
    return {
        "blocks": [block | {"reason": word(block["reason"])} for block in _blocks(study, rows)],
        "unlisted_documents": int(study.counts.frequencies[left_out].max(initial=0)),
        "words": "\t".join(stems),
        "stems": "\t".join(stems.values()),
        "dropped": {word(cause): "\t".join(words) for cause, words in dropped.items()},
        "longest_term": study.tokenizer.longest_term,
        "phrases": study.tokenizer.phrases,
    }


def _commonest(words: Strings, frequencies: Ints, room: int) -> tuple[Ints, Ints]:
    """The positions of those that fit, and of the rest."""
    order = np.argsort(-frequencies, kind="stable")
    order = order[~arrays.matches(words, "\t")[order]]
    sizes = arrays.byte_lengths(words)[order] + BYTES_BESIDE_EACH
    fitting = int(np.searchsorted(np.cumsum(sizes), room))
    return order[:fitting], order[fitting:]


def _blocks(study: Study, rows: Ints) -> Iterator[Row]:
    """The terms, by their reason."""
    places = arrays.find(arrays.take(study.counts.terms, rows), study.vocabulary.counts.terms)
    yield _block(study, "kept", rows[places >= 0], places[places >= 0] + 1)
    causes = Causes(study, rows[places < 0])
    for at in np.unique(causes.first):
        own = causes.first == at
        yield _block(study, f"out: {causes.barriers[at].cause}", causes.rows[own], causes.ranks[own])


def _block(study: Study, reason: str, rows: Ints, ranks: Ints) -> Row:
    order = np.argsort(ranks, kind="stable")
    return {
        "reason": reason,
        "terms": "\t".join(arrays.to_list(arrays.take(study.counts.terms, rows[order]))),
        "documents": " ".join(map(str, study.counts.frequencies[rows[order]].tolist())),
        "rank_steps": " ".join(map(str, np.diff(ranks[order], prepend=0).tolist())),
    }


def _changed_words(study: Study, room: int) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The stem of each word that differs from it, and the dropped words by their cause."""
    tokenizer = study.tokenizer
    written = written_words(arrays.strings(study.texts), tokenizer)
    order = np.argsort(-np.bincount(written.ids, minlength=len(written.words)), kind="stable")
    stems: dict[str, str] = {}
    dropped: dict[str, list[str]] = {}
    for word in arrays.to_list(arrays.take(written.words, order)):
        term = tokenizer.refine(word)
        if term == word or "\t" in word:
            continue
        room -= len(f"{word}\t\t{term}\t\t".encode())
        if room < 0:
            break
        if term:
            stems[word] = term
        else:
            dropped.setdefault(tokenizer.drop_reason(word) or "dropped by the tokenizer", []).append(word)
    return stems, dropped
