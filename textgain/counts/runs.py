"""Where some given runs of words stand in a batch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain.counts.pieces import WordSequence


class Found(NamedTuple):
    starts: Ints  # among the ids of the sequence
    runs: Ints  # for each start, which run stands there
    size: int  # in words


def find_runs(sequence: WordSequence, runs: Sequence[Sequence[str]]) -> Iterator[Found]:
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
        yield Found(starts[found >= 0], found[found >= 0], size)
