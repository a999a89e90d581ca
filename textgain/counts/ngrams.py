"""Runs of words in a batch: all those of two to n words, or some given ones.

N-grams are found by counting sorts, which take a fifth of the time of hashing.
In "to be or to be", the word `to` stands at the positions 0 and 3, `be` at 1 and 4, and `or` at 2. To get the bigrams,
sort these positions by the word that follows, and otherwise keep their order. Equal bigrams then lie side by side:
`or to` ends at 3, `to be` at 1 and 4, and `be or` at 2. The same step makes trigrams of those.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Ints, Strings
from textgain.counts.pieces import WordSequence


class Grams(NamedTuple):
    """The n-grams of one size."""

    terms: Strings
    ends: Ints  # the positions of their last words, term after term
    offsets: Ints  # where each term starts among the ends


def ngram_occurrences(sequence: WordSequence, longest: int, separator: str = " ") -> Iterator[tuple[Csc, Strings]]:
    """For each size from 2 up, how often each document holds each n-gram, and the n-grams."""
    if longest == 1:
        return
    followers, documents = _followers(sequence), arrays.rows_of(sequence.offsets)
    by_word = arrays.columns_of(sequence.ids, np.arange(len(sequence.ids) + 1), len(sequence.words))
    grams = Grams(sequence.words, by_word.indices, by_word.indptr)
    for _ in range(longest - 1):
        grams = _extended(grams, followers, sequence.words, separator)
        holders = arrays.sequences(arrays.look_up(documents, grams.ends), grams.offsets, len(sequence.offsets) - 1)
        yield arrays.with_repeats_summed(holders.T), grams.terms


def as_characters(words: Strings) -> WordSequence:
    """Each word as a document of its characters, whose n-grams are then its runs of characters."""
    data, offsets = arrays.string_parts(words)
    starts = offsets[0] + np.flatnonzero(data[offsets[0] :] >> 6 != 0b10)  # the other bytes continue a character
    characters, ids = arrays.encode(arrays.strings_at(data, np.append(starts, offsets[-1])))
    return WordSequence(ids, np.searchsorted(starts, offsets), characters)


def _followers(sequence: WordSequence) -> Ints:
    """For each position, the id of the next word; or one past the last id, beside a gap and at a document's end."""
    is_word = arrays.look_up(arrays.byte_lengths(sequence.words), sequence.ids) > 0
    goes_on = np.append(is_word, False)
    goes_on[sequence.offsets] = False
    return np.where(is_word & goes_on[1:], np.roll(sequence.ids, -1), np.int32(len(sequence.words)))


def _extended(grams: Grams, followers: Ints, words: Strings, separator: str) -> Grams:
    """Each n-gram is a *head*, which is one of the given ones, and a *tail*, which is a word."""
    parts = grams.ends + 1, arrays.look_up(followers, grams.ends), arrays.as_index(grams.offsets)
    by_tail = sparse.csr_array(parts, shape=(len(grams.terms), len(words) + 1)).tocsc()
    tail_starts = by_tail.indptr[:-1]  # the last column holds those that no word follows
    heads, ends = by_tail.indices[: tail_starts[-1]], by_tail.data[: tail_starts[-1]]

    starts_a_term = np.empty(len(heads) + 1, bool)
    starts_a_term[1:-1] = heads[1:] != heads[:-1]
    starts_a_term[tail_starts] = True
    offsets = np.flatnonzero(starts_a_term)

    head_terms = arrays.take(grams.terms, heads[offsets[:-1]])
    tail_words = arrays.take(words, arrays.rows_of(np.searchsorted(offsets, tail_starts)))
    return Grams(pc.binary_join_element_wise(head_terms, tail_words, arrays.string(separator)), ends, offsets)


class Matches(NamedTuple):
    starts: Ints  # among the ids of the sequence
    runs: Ints  # for each start, which run stands there
    size: int  # in words


def find_runs(sequence: WordSequence, runs: Sequence[Sequence[str]]) -> Iterator[Matches]:
    """For each size from 2 up. All places walk down a tree of the runs' beginnings together, a word at a time."""
    sizes = arrays.lengths_of(runs)
    run_words, run_offsets = (
        arrays.find(arrays.strings([word for run in runs for word in run]), sequence.words),
        arrays.offsets_of(sizes),
    )
    live = np.flatnonzero(np.minimum.reduceat(run_words, run_offsets[:-1]) >= 0)  # those whose words all occur
    run_nodes = run_words[run_offsets[live]]
    is_first_word = np.zeros(len(sequence.words), bool)
    is_first_word[run_nodes] = True
    starts = np.flatnonzero(is_first_word[sequence.ids])
    nodes = sequence.ids[starts]
    is_inside = np.ones(len(sequence.ids) + 1, bool)  # whether a word is in the same document as the one before
    is_inside[sequence.offsets] = False
    for size in range(2, sizes.max() + 1):
        goes_on = sizes[live] >= size
        live = live[goes_on]
        branches, run_nodes = arrays.distinct(
            arrays.paired(run_nodes[goes_on], run_words[run_offsets[live] + size - 1])
        )
        has_room = is_inside[starts + size - 1]
        starts = starts[has_room]
        steps = arrays.paired(nodes[has_room], sequence.ids[starts + size - 1])
        nodes = arrays.find(arrays.to_arrow(steps), arrays.to_arrow(branches))
        starts, nodes = starts[nodes >= 0], nodes[nodes >= 0]
        ending = np.full(len(branches), -1)
        ending[run_nodes[sizes[live] == size]] = live[sizes[live] == size]
        found = ending[nodes]
        yield Matches(starts[found >= 0], found[found >= 0], size)
