"""What could be phrases in a batch, in bulk, with what it takes to decide about them later.

"不 好吃" gives the term 不好吃, which is also how one word could be spelled. So a batch holds two more kinds of row,
which never reach a vocabulary: that run with its space, and each word that looks like a phrase with WORD_MARK after it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings
from textgain.corpus.batch import Texts, documents_of
from textgain.counts.pieces import WordSequence, cut_words
from textgain.tokenize import Tokenizer, phrases
from textgain.tokenize.phrases import Role
from textgain.tokenize.subwords import MARK
from textgain.tokenize.words import HAN

WORD_MARK = "\x1f"  # white space, so that no word ends in it


class Clauses(NamedTuple):
    sequence: WordSequence  # with a row for each clause
    offsets: Ints  # where each document starts among the ids


def could_be_phrases(terms: Strings) -> Mask:
    return arrays.matches(terms, f"[ {HAN}]") & ~are_subwords(terms)


def are_subwords(terms: Strings) -> Mask:
    return arrays.to_numpy(pc.match_substring(terms, MARK)) & (arrays.byte_lengths(terms) > len(MARK.encode()))


def joined(runs: Strings) -> Strings:
    """Take the spaces out of Chinese runs. Most are wholly Han, and need no slow replacement by a pattern."""
    is_mixed = pc.match_substring_regex(runs, f"[^ {HAN}]")
    mixed = pc.replace_substring_regex(runs.filter(is_mixed), phrases.SPACES_AT_HAN, r"\1")
    return pc.replace_with_mask(pc.replace_substring(runs, " ", ""), is_mixed, mixed)


def marked(words: Strings) -> Strings:
    return pc.binary_join_element_wise(words, arrays.string(""), arrays.string(WORD_MARK))


def candidate_runs(documents: Texts, tokenizer: Tokenizer) -> Iterator[WordSequence]:
    """For each size, the documents as sequences of their runs, which are spelled with spaces."""
    clauses = cut_clauses(documents, tokenizer)
    found = list(map(tokenizer.phrase_word, arrays.to_list(clauses.sequence.words)))
    words, spelled_as = arrays.encode(arrays.strings([word.spelling for word in found]))
    roles = np.array([word.role for word in found], np.int8).take(clauses.sequence.ids)
    ids = spelled_as.take(clauses.sequence.ids)
    continues = np.ones(len(ids) + 1, bool)
    continues[clauses.sequence.offsets] = False
    if (is_chinese_word := arrays.matches(words, f"[{HAN}]")).any():
        is_chinese = np.pad(is_chinese_word.take(ids), 1)
        is_beside_chinese = (is_chinese[:-2] & continues[:-1]) | (is_chinese[2:] & continues[1:])
        roles[is_beside_chinese & (roles == Role.AMONG_CHINESE)] = Role.ANYWHERE

    starts = np.flatnonzero(roles >= Role.FIRST)
    run_ids = ids[starts]
    for size in range(2, phrases.LONGEST_PHRASE + 1):
        goes_on = continues.take(starts + size - 1)
        if size == phrases.LONGEST_PHRASE:  # no longer run builds on these
            goes_on &= roles.take(starts + size - 1, mode="clip") == Role.ANYWHERE
        starts = starts[goes_on]
        _, run_ids = arrays.distinct(arrays.paired(run_ids[goes_on], ids[starts + size - 1]))
        ends_well = roles[starts + size - 1] == Role.ANYWHERE
        places = starts[ends_well]
        kept, kept_ids = arrays.renumbered(run_ids[ends_well])
        examples = np.empty(len(kept), np.intp)
        examples[kept_ids] = places
        parts = [arrays.take(words, ids[examples + at]) for at in range(size)]
        runs = pc.binary_join_element_wise(*parts, arrays.string(" "))
        yield WordSequence(kept_ids, np.searchsorted(places, clauses.offsets), runs)


def cut_clauses(documents: Texts, tokenizer: Tokenizer) -> Clauses:
    flat: Texts
    if isinstance(documents, list):
        lists = [phrases.clauses(document, tokenizer.has_own_rule) for document in documents_of(documents)]
        flat, firsts = [clause for clauses in lists for clause in clauses], arrays.offsets_of(arrays.lengths_of(lists))
    else:
        if not tokenizer.has_own_rule and not pc.all(pc.string_is_ascii(documents)).as_py():
            documents = pc.replace_substring_regex(documents, phrases.BLANK_AFTER_HAN, r"\1.")
        nested = pc.split_pattern_regex(documents, phrases.CLAUSE_END)
        flat, firsts = nested.flatten(), arrays.to_numpy(nested.offsets)
    sequence = cut_words(flat, tokenizer)
    return Clauses(sequence, sequence.offsets[firsts])
