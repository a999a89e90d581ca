"""How the texts spell a term that stemming or normalising has changed, noted while the documents pass."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from threading import Lock

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Strings
from textgain.corpus.batch import Batch, Texts
from textgain.counts.matrix import TermMatrix, written_clauses, written_words
from textgain.counts.ngrams import find_runs
from textgain.counts.pieces import WordSequence
from textgain.counts.splitting import Pieces
from textgain.counts.tally import Shards
from textgain.tokenize import Tokenizer
from textgain.tokenize.words import WORD, compiled

MOST_HELD = 2**24  # words of running text, in which the terms of several words are looked up afterwards


class Spellings:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._words: Counter[str] = Counter()  # before stemming
        self._held: list[Pieces] = []
        self._respelled: Counter[str] = Counter()  # the pieces that hold a letter such as ß
        self._lock = Lock()

    def note(self, matrix: TermMatrix) -> None:
        """Take what the engine saw of a batch, on any thread."""
        with self._lock:
            self._respelled.update(matrix.respelled)

    def noting(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        # An elided word, as in salle d'attente, is missing from a phrase's term.
        changes_runs = self._tokenizer.stem or self._tokenizer.stop_list.elisions
        for batch in batches:
            if self._tokenizer.stem:
                self._note_words(batch.text_column)
            if changes_runs and self._tokenizer.longest_term > 1:
                self._hold(batch.text_column)
            yield batch

    def __bool__(self) -> bool:
        return bool(self._words or self._held or self._respelled)

    def of(self, terms: list[str], shards: Shards) -> list[str] | None:
        """The commonest spelling of each term. None if nothing was stemmed, and every term is spelled as it is."""
        spellings = self._unstemmed(terms) if self._words or self._held else terms[:]
        split = pc.split_pattern(arrays.strings(spellings), " ")
        words = split.flatten()
        written = self._written(words, shards)
        is_written = arrays.find(words, arrays.strings(list(written))) >= 0
        for at in arrays.rows_of(arrays.to_numpy(split.offsets))[is_written].tolist():
            spellings[at] = " ".join(written.get(word, word) for word in spellings[at].split(" "))
        return spellings if self._words or spellings != terms else None

    def _unstemmed(self, terms: Sequence[str]) -> list[str]:
        wanted, stems = set(terms), map(self._tokenizer.refine, self._words)
        pairs = zip(stems, self._words, strict=True)
        seen = Counter({(stem, word): self._words[word] for stem, word in pairs if stem in wanted})
        if self._held and (runs := [term for term in dict.fromkeys(terms) if " " in term]):
            seen.update(dict(self._written_runs(runs)))
        commonest = _commonest(seen)
        return [commonest.get(term, term) for term in terms]

    def _written(self, words: Strings, shards: Shards) -> dict[str, str]:
        """The words that the texts mostly write otherwise than they are normalised, as straße is strasse."""
        cased = str if self._tokenizer.keep_case else str.lower
        written = [
            (own, times) for piece, times in self._respelled.items() for own in compiled(WORD).findall(cased(piece))
        ]
        normalized = self._tokenizer.normalize("\n".join(own for own, _ in written)).split("\n")
        seen, odd = Counter[tuple[str, str]](), Counter[str]()
        are_wanted = arrays.find(arrays.strings(normalized), words) >= 0
        for word, is_wanted, (own, times) in zip(normalized, are_wanted, written, strict=False):
            if is_wanted and word != own:
                seen[word, own] += times
                odd[word] += times
        if not (found := list(odd)):
            return {}
        documents = np.sum(shards.run(lambda shard: shard.of_terms(found).frequencies), axis=0)
        totals = dict(zip(found, documents.tolist(), strict=True)) | self._words
        return {word: own for word, own in _commonest(seen).items() if 2 * odd[word] > totals[word]}

    def _note_words(self, texts: Texts) -> None:
        sequence = written_words(texts, self._tokenizer)
        times = np.bincount(sequence.ids, minlength=len(sequence.words)).tolist()
        self._words.update(dict(zip(arrays.to_list(sequence.words), times, strict=True)))

    def _hold(self, texts: Texts) -> None:
        if sum(len(held.ids) for held in self._held) < MOST_HELD:
            cut = (written_clauses if self._tokenizer.phrases else written_words)(texts, self._tokenizer)
            self._held.append(Pieces(cut.words, cut.ids, cut.offsets))

    def _written_runs(self, runs: list[str]) -> Iterator[tuple[tuple[str, str], int]]:
        """Each pair of a term and a spelling of it, with how often that stands in the held text."""
        tokenizer, (words, ids, offsets) = self._tokenizer, Pieces.stack(self._held)
        stem = (lambda word: tokenizer.phrase_word(word).spelling) if tokenizer.phrases else tokenizer.refine
        stemmed = WordSequence(ids, offsets, words).mapped(stem)
        for starts, found, size in find_runs(stemmed, [run.split(" ") for run in runs]):
            kinds = found
            for at in range(size):
                _, kinds = arrays.distinct(arrays.paired(kinds, ids[starts + at]))
            _, firsts, times = np.unique(kinds, return_index=True, return_counts=True)
            columns = (arrays.to_list(arrays.take(words, ids[starts[firsts] + at])) for at in range(size))
            spellings = map(" ".join, zip(*columns, strict=True))
            pairs = zip(map(runs.__getitem__, found[firsts].tolist()), spellings, strict=True)
            yield from zip(pairs, times.tolist(), strict=True)


def _commonest(seen: Counter[tuple[str, str]]) -> dict[str, str]:
    """For each term, its commonest spelling; the first by code points among equals."""
    return dict(sorted(sorted(seen, reverse=True), key=seen.__getitem__))
