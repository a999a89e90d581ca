"""How each stem is most often written, noted while the documents pass."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from textgain._utils import arrays
from textgain.corpus.batch import Batch
from textgain.counts.matrix import written_words
from textgain.tokenize import Tokenizer
from textgain.tokenize.function_words import BUILT_IN


class Spellings:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._words: Counter[str] = Counter()

    def noting(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            if self._tokenizer.stem:
                sequence = written_words(batch.text_column, self._tokenizer)
                times = np.bincount(sequence.ids, minlength=len(sequence.words)).tolist()
                self._words.update(dict(zip(arrays.to_list(sequence.words), times, strict=True)))
            yield batch

    def of(self, terms: Iterable[str]) -> list[str] | None:
        """A term of several words is spelled word by word. None if there are no stems, or no text was seen."""
        if not self._words:
            return None
        commonest: dict[str, str] = {}
        for word in sorted(sorted(self._words), key=self._words.__getitem__, reverse=True):
            commonest.setdefault(self._tokenizer.refine(word), word)

        def spelled(term: str) -> str:
            stems = term.split(" ")
            is_phrase = self._tokenizer.phrases and len(stems) > 1  # whose function words were never stemmed
            return " ".join(
                stem if is_phrase and stem in BUILT_IN["english"] else commonest.get(stem, stem) for stem in stems
            )

        return list(map(spelled, terms))
