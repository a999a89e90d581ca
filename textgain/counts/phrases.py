"""Which candidates are real phrases, decided from counts. docs/method.md gives the rule."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask, Strings
from textgain.counts.candidates import WORD_MARK, are_subwords, could_be_phrases, joined
from textgain.counts.tally import Shards
from textgain.counts.term_counts import TermCounts

FEWEST_DOCUMENTS = 3
LEAST_ASSOCIATION = 0.25  # normalised pointwise mutual information, which is 0 by chance and 1 at most
LEAST_EVIDENCE = 6  # the logarithm of a likelihood ratio
NEARLY_ALWAYS = 0.8  # the share of a fragment's documents that hold a longer phrase


class PhraseEvidence(NamedTuple):
    """What one shard adds to the decision."""

    terms: Strings  # its words, and its runs that are common enough
    frequencies: Ints
    marked_words: Strings
    word_occurrences: float
    documents: int


def only_real_phrases(shards: Shards, included: Sequence[str]) -> Shards:
    """The counts of the words, the real phrases and the included ones."""
    wanted = real_phrases(shards, included)
    return shards.mapped(lambda shard: shard.take(surviving(shard.terms, wanted)))


def surviving(terms: Strings, wanted: Strings) -> Ints:
    return np.flatnonzero(~could_be_phrases(terms) | (arrays.find(terms, wanted) >= 0))


def real_phrases(shards: Shards, included: Sequence[str]) -> Strings:
    """The real phrases, with the words that look like phrases, and the included terms."""
    parts = shards.run(_evidence_in)
    terms = arrays.to_list(arrays.concatenate([part.terms for part in parts]))
    frequencies = np.concatenate([part.frequencies for part in parts])
    occurrences = _occurrences(frequencies, parts[0].documents)
    total = sum(part.word_occurrences for part in parts)

    row_of = {term: row for row, term in enumerate(terms)}
    splits = [(row, *pair) for row, term in enumerate(terms) if " " in term for pair in _splits(term, row_of)]
    runs, lefts, rights = np.array(splits, int).reshape(-1, 3).T
    is_bound = (
        (lefts >= 0) & (rights >= 0) & _beyond_chance(occurrences[runs], occurrences[lefts], occurrences[rights], total)
    )
    real = np.setdiff1d(runs, runs[~is_bound])

    fragments = _fragments({terms[row]: int(frequencies[row]) for row in real.tolist()})
    phrases = joined(arrays.strings([terms[row] for row in real.tolist() if terms[row] not in fragments]))
    phrases = arrays.take(phrases, np.flatnonzero(arrays.matches(phrases, r"\p{L}")))  # numbers alone say nothing
    return arrays.concatenate([phrases, arrays.strings(included), *(part.marked_words for part in parts)])


def _evidence_in(shard: TermCounts) -> PhraseEvidence:
    shard = shard.take(np.flatnonzero(~are_subwords(shard.terms)))
    is_marked = arrays.to_numpy(pc.ends_with(shard.terms, WORD_MARK))
    is_word = is_marked | ~could_be_phrases(shard.terms)
    has_space = arrays.to_numpy(pc.match_substring(shard.terms, " "))
    rows = np.flatnonzero((is_word | has_space) & (shard.frequencies >= FEWEST_DOCUMENTS))

    def unmarked(positions: Ints) -> Strings:
        return pc.utf8_rtrim(arrays.take(shard.terms, positions), WORD_MARK)

    occurrences = float(_occurrences(shard.frequencies[is_word], shard.documents).sum())
    return PhraseEvidence(
        unmarked(rows), shard.frequencies[rows], unmarked(np.flatnonzero(is_marked)), occurrences, shard.documents
    )


def _occurrences(frequencies: Ints, documents: int) -> Floats:
    """How often a term that is strewn at random must occur to reach so many documents."""
    return -documents * np.log1p(-frequencies / (documents + 1))


def _splits(run: str, row_of: dict[str, int]) -> list[tuple[int, int]]:
    """At each gap, the rows of the terms on its two sides, less any function words next to it; −1 for none."""
    words = run.split(" ")
    lefts, rights = [row_of.get(words[0], -1)], [row_of.get(words[-1], -1)]
    for size in range(2, len(words)):
        lefts.append(row_of.get(" ".join(words[:size]), lefts[-1]))
        rights.append(row_of.get(" ".join(words[-size:]), rights[-1]))
    return list(zip(lefts, reversed(rights), strict=True))


def _beyond_chance(together: Floats, left: Floats, right: Floats, total: float) -> Mask:
    expected = left * right / max(total, 1)
    surprise = np.log(together / expected)
    is_strong = surprise >= LEAST_ASSOCIATION * np.log(np.maximum(total / together, 1))
    return is_strong & (together * surprise - (together - expected) >= LEAST_EVIDENCE)


def _fragments(phrases: dict[str, int]) -> set[str]:
    """The phrases that mostly stand inside longer ones. Those of one shape add up, as 一个多小时 and 两个多小时 do."""
    inside: Counter[tuple[str, int, int]] = Counter()  # by the part, and the numbers of words before and after it
    for phrase, documents in phrases.items():
        words = phrase.split(" ")
        for size in range(2, len(words)):
            for before in range(len(words) - size + 1):
                inside[" ".join(words[before : before + size]), before, len(words) - size - before] += documents
    return {part for (part, _, _), documents in inside.items() if documents >= NEARLY_ALWAYS * phrases.get(part, 0)}
