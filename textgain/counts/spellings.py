"""How each stem is most often written, noted while the documents pass."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from textgain._utils import arrays
from textgain.corpus.batch import Batch, Texts
from textgain.counts.matrix import written_clauses, written_words
from textgain.counts.ngrams import find_runs
from textgain.counts.pieces import WordSequence
from textgain.tokenize import Tokenizer

MOST_HELD = 2**24  # words of running text, in which the terms of several words are looked up afterwards


class Spellings:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._words: Counter[str] = Counter()
        self._held: list[WordSequence] = []

    def noting(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            if self._tokenizer.stem:
                self._note(batch.text_column)
            yield batch

    def of(self, terms: Sequence[str]) -> list[str] | None:
        """The commonest spelling of each term, or the term itself if it was not seen. None without stems or text."""
        if not self._words:
            return None
        wanted, stems = set(terms), map(self._tokenizer.refine, self._words)
        pairs = zip(stems, self._words, strict=True)
        seen = Counter({(stem, word): self._words[word] for stem, word in pairs if stem in wanted})
        if runs := [term for term in dict.fromkeys(terms) if " " in term]:
            for sequence in self._held:
                seen.update(self._written_runs(sequence, runs))
        commonest: dict[str, str] = {}
        for term, spelling in sorted(sorted(seen), key=seen.__getitem__, reverse=True):
            commonest.setdefault(term, spelling)
        return [commonest.get(term, term) for term in terms]

    def _note(self, texts: Texts) -> None:
        sequence = written_words(texts, self._tokenizer)
        times = np.bincount(sequence.ids, minlength=len(sequence.words)).tolist()
        self._words.update(dict(zip(arrays.to_list(sequence.words), times, strict=True)))
        if self._tokenizer.longest_term > 1 and sum(len(held.ids) for held in self._held) < MOST_HELD:
            self._held.append(written_clauses(texts, self._tokenizer) if self._tokenizer.phrases else sequence)

    def _written_runs(self, sequence: WordSequence, runs: list[str]) -> Iterator[tuple[str, str]]:
        """A term and its spelling, for each place where one of them stands."""
        tokenizer, words = self._tokenizer, arrays.to_list(sequence.words)
        stems = [
            tokenizer.phrase_word(word).spelling if tokenizer.phrases else tokenizer.refine(word) for word in words
        ]
        distinct, stem_ids = arrays.encode(arrays.strings(stems))
        stemmed = WordSequence(stem_ids.take(sequence.ids), sequence.offsets, distinct)
        for starts, found, size in find_runs(stemmed, [run.split(" ") for run in runs]):
            written = np.array(words, object)[sequence.ids[starts[:, None] + np.arange(size)]]
            yield from zip(map(runs.__getitem__, found.tolist()), map(" ".join, written.tolist()), strict=True)
