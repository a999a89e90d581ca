"""A batch of texts to word ids, in bulk. This only caches the tokenizer: the result equals `Tokenizer()(text)`.

Take the texts "Salt, salt!" and "'Salt'd' 咸盐".

1. ASCII bytes that can never be inside a word become spaces, and capitals are lowered. What stands between spaces is a
   *piece*: salt, salt; 'salt'd', 咸盐.
2. Each distinct piece is spelled once, as words. A *plain* piece such as salt is its own word. The others go through
   the tokenizer, all in one call: salt'd; 咸 and 盐, or whatever the dictionary says.
3. Every piece is replaced by the ids of its words.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings, sequences
from textgain.corpus.batch import Texts, documents_of, strings_of
from textgain.counts.splitting import SPACE, Pieces, split
from textgain.counts.wide_text import rows_with_kana, with_han_apart
from textgain.tokenize import Tokenizer
from textgain.tokenize.normalize import respelled_letter
from textgain.tokenize.subwords import HANGUL
from textgain.tokenize.words import PLAIN_RUNS, UNSPACED, with_japanese_marked

LINE_BREAK = ord("\n")
AROUND_WORDS = "'’‘“”„«»–—…،؛؟¿¡\xa0"
FEW_PIECES = 300  # beyond ASCII, for which a pattern is not worth compiling

Test = Callable[[Strings], Mask]
Spacer = Callable[[str], str]  # puts spaces between the words of a text, and keeps its line breaks


class WordSequence(NamedTuple):
    """Documents as runs of word ids."""

    ids: Ints  # of every word, in reading order
    offsets: Ints  # where each document starts among the ids
    words: Strings
    respelled: Mapping[str, int] = {}  # how often each piece comes that normalising spells otherwise, as it does ß

    def mapped(self, change: Callable[[str], str]) -> "WordSequence":
        """The same documents with each word changed. Words that become equal share an id."""
        words, ids = arrays.encode(arrays.strings(list(map(change, arrays.to_list(self.words)))))
        return WordSequence(ids.take(self.ids), self.offsets, words)


class Spelling(NamedTuple):
    """Some of a batch's distinct pieces, as words."""

    pieces: Ints  # their positions
    sequence: Pieces  # with a row for each


class Speller:
    """Spells distinct pieces in rounds, each of which takes those of the waiting ones that pass its test."""

    def __init__(self, pieces: Strings) -> None:
        self.waiting = pieces
        self.positions: Ints = np.arange(len(pieces))
        self.spellings = [Spelling(self.positions[:0], _one_each(pieces[:0]))]

    def as_words(self, test: Test, word_of: Callable[[Strings], Strings] = lambda pieces: pieces) -> None:
        """Take pieces that are one word each."""
        self._round(test, lambda taken: _one_each(word_of(taken)))

    def spell(self, test: Test, space: Spacer) -> None:
        self._round(test, lambda taken: _split_lines(space(_as_lines(taken))))

    def _round(self, test: Test, words_of: Callable[[Strings], Pieces]) -> None:
        if len(self.waiting) and (passes := test(self.waiting)).any():
            taken, left = np.flatnonzero(passes), np.flatnonzero(~passes)
            self.spellings.append(Spelling(self.positions[taken], words_of(arrays.take(self.waiting, taken))))
            self.positions, self.waiting = self.positions[left], arrays.take(self.waiting, left)


def cut_words(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    if isinstance(documents, list) and str not in set(map(type, documents)):
        return _from_tokens(documents, tokenizer)
    if isinstance(documents, list) or not tokenizer.cuts_in_pieces:
        tokens = _numbered(list(map(tokenizer.cut, documents_of(documents))))
        return WordSequence(tokens.ids, tokens.offsets, tokens.distinct)
    pieces = _pieces(documents if tokenizer.token_pattern else _marked_if_japanese(documents), tokenizer)
    speller = Speller(pieces.distinct)
    if not tokenizer.token_pattern:
        speller.as_words(_are_alnum)
    # The tokenizer is quicker on ASCII alone, and on text that needs no segmenter, so those go by themselves.
    speller.spell(_are_ascii, tokenizer.space_words)
    if not tokenizer.token_pattern and len(speller.waiting) >= FEW_PIECES:
        for pattern, space in PLAIN_RUNS.items() if tokenizer.has_usual_words else ():
            speller.spell(partial(arrays.matches, pattern=pattern), space)
        speller.as_words(partial(_are_plain, tokenizer.keep_case), partial(_plain_words, tokenizer.keep_case))
    speller.spell(partial(arrays.matches, pattern=UNSPACED), tokenizer.space_words)
    respelled = _respelled(pieces, speller)
    speller.spell(_everything, tokenizer.space_words)
    return _in_order(pieces, speller.spellings)._replace(respelled=respelled)


def cut_han(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    """The documents as their unbroken stretches of Han characters."""
    pieces = _pieces(strings_of(documents), tokenizer)
    speller = Speller(pieces.distinct)
    speller.spell(_everything, tokenizer.space_han)
    return _in_order(pieces, speller.spellings)


def _pieces(texts: Strings, tokenizer: Tokenizer) -> Pieces:
    data, offsets = arrays.string_parts(texts)
    if data[offsets[0] :].min(initial=1) == 0:  # normalising drops NUL, which `split` takes for the end of a piece
        texts = pc.replace_substring(texts, "\0", "")
    data, offsets = arrays.string_parts(pc.binary_join_element_wise(arrays.string(""), texts, arrays.string(" ")))
    if tokenizer.has_usual_words:
        data, offsets = with_han_apart(data, offsets)
    table = _blanking_table(tokenizer.ascii_in_words, tokenizer.keep_case)
    # Two bytes at a time; `bytes.translate` would hold the GIL.
    return split(data, offsets, lambda block: arrays.look_up(table, block.view(np.uint16)).view(np.uint8))


@lru_cache(16)
def _blanking_table(kept: str, keep_case: bool) -> Ints:
    """For every pair of bytes, the pair as step 1 leaves it."""
    single = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in kept else SPACE for byte in range(256))
    single = single if keep_case else single.lower()
    return np.frombuffer(np.arange(2**16, dtype=np.uint16).tobytes().translate(single), np.uint16)


def _everything(pieces: Strings) -> Mask:
    return np.ones(len(pieces), bool)


def _are_alnum(pieces: Strings) -> Mask:
    return arrays.to_numpy(pc.ascii_is_alnum(pieces))


def _are_ascii(pieces: Strings) -> Mask:
    return arrays.to_numpy(pc.string_is_ascii(pieces))


def _are_plain(keep_case: bool, pieces: Strings) -> Mask:
    """Which are one word but for its case and the marks around it."""
    return arrays.matches(pieces, _plain_pattern(keep_case))


def _plain_words(keep_case: bool, pieces: Strings) -> Strings:
    words = pc.utf8_trim(pieces, AROUND_WORDS)
    return words if keep_case else pc.utf8_lower(words)


def _one_each(words: Strings) -> Pieces:
    return Pieces(words, np.arange(len(words)), np.arange(len(words) + 1))


@cache
def _plain_pattern(keep_case: bool) -> str:
    """Ask the tokenizer which letters, from Latin to Arabic, it only lowers. Like Hangul's, none composes."""
    letters = list(filter(str.isalnum, map(chr, [*range(0x800), *range(0x1E00, 0x1F00)])))
    expected = letters if keep_case else arrays.to_list(pc.utf8_lower(arrays.strings(letters)))
    found = Tokenizer(keep_case=keep_case).space_words("\n".join(letters)).split("\n")
    same = (letter for letter, word, wanted in zip(letters, found, expected, strict=True) if word.strip() == wanted)
    return f"^[{AROUND_WORDS}]*[{''.join(same)}{HANGUL}]+[{AROUND_WORDS}]*$"


def _respelled(pieces: Pieces, speller: Speller) -> dict[str, int]:
    if not len(speller.waiting):
        return {}
    found = speller.positions[arrays.matches(speller.waiting, respelled_letter())]
    times = np.bincount(pieces.ids)[found].tolist() if len(found) else []
    return dict(zip(arrays.to_list(arrays.take(pieces.distinct, found)), times, strict=True))


def _as_lines(pieces: Strings) -> str:
    data, _ = arrays.string_parts(pc.binary_join_element_wise(pieces, arrays.string(""), arrays.string("\n")))
    return data.tobytes().decode()


def _split_lines(spaced: str) -> Pieces:
    """The words of each line that a line break ends."""
    data = f"\n{spaced}".encode()
    line_starts = np.flatnonzero(np.frombuffer(data, np.uint8) == LINE_BREAK)
    return split(np.frombuffer(data.replace(b"\n", b" "), np.uint8), line_starts)


def _in_order(pieces: Pieces, spellings: list[Spelling]) -> WordSequence:
    """Replace each piece by its words. Nearly every piece is one word, which takes one look-up."""
    words, word_ids, offsets = Pieces.stack([spelling.sequence for spelling in spellings])
    row_of_piece = np.empty(len(pieces.distinct), np.int32)
    row_of_piece[np.concatenate([spelling.pieces for spelling in spellings])] = np.arange(len(row_of_piece))
    rows = sequences(word_ids, offsets, len(words))  # with each piece's words in reading order

    first_words = np.append(rows.indices, np.int32(0))[rows.indptr[:-1]]
    ids = arrays.look_up(np.where(np.diff(rows.indptr) == 1, first_words, -1).take(row_of_piece), pieces.ids)
    is_single = ids >= 0
    others = np.flatnonzero(~is_single)
    spelled = rows[row_of_piece.take(pieces.ids[others])]

    singles_before = others - np.arange(len(others))
    is_spelled = np.zeros(len(ids) - len(others) + spelled.nnz, bool)
    is_spelled[np.repeat(singles_before, np.diff(spelled.indptr)) + np.arange(spelled.nnz)] = True
    in_order = np.empty(len(is_spelled), np.int32)
    in_order[is_spelled], in_order[~is_spelled] = spelled.indices, ids[is_single]

    others_before = np.searchsorted(others, pieces.offsets)  # each document
    return WordSequence(in_order, pieces.offsets - others_before + spelled.indptr[others_before], words)


def _marked_if_japanese(texts: Strings) -> Strings:
    if not len(rows := rows_with_kana(texts)):
        return texts
    marked = arrays.strings(list(map(with_japanese_marked, arrays.to_list(arrays.take(texts, rows)))))
    sources = np.arange(len(texts))
    sources[rows] = len(texts) + np.arange(len(rows))
    return arrays.take(arrays.concatenate([texts, marked]), sources)


def _from_tokens(lists: Sequence[Sequence[str]], tokenizer: Tokenizer) -> WordSequence:
    """Ready tokens are the pieces, and each is at most one word."""
    pieces = _numbered(lists)
    speller = Speller(pieces.distinct if tokenizer.keep_case else pc.ascii_lower(pieces.distinct))
    speller.as_words(_are_alnum)
    others = arrays.to_list(arrays.take(pieces.distinct, speller.positions))
    words = _numbered([tokenizer.cut([token]) for token in others])
    return _in_order(pieces, [*speller.spellings, Spelling(speller.positions, words)])


def _numbered(lists: Sequence[Sequence[str]]) -> Pieces:
    """Number the tokens. Joining them is several times faster than encoding each, unless one holds the separator."""
    offsets = arrays.offsets_of(arrays.lengths_of(lists))
    data = np.frombuffer("\0".join([*map("\0".join, filter(len, lists)), ""]).encode(errors="replace"), np.uint8)
    ends = np.flatnonzero(data == 0) + 1
    if len(ends) != offsets[-1]:
        return Pieces(*arrays.encode(arrays.strings(list(chain.from_iterable(lists)))), offsets)
    distinct, ids = arrays.encode(arrays.strings_at(data, np.append(0, ends)))
    return Pieces(pc.utf8_rtrim(distinct, "\0"), ids, offsets)
