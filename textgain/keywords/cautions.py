"""What may make a corpus's keywords other than the user means."""

from dataclasses import replace

import numpy as np

from textgain._utils import arrays
from textgain._utils.wording import Caution, counted, option
from textgain.counts import TermCounts
from textgain.counts.strata import Strata
from textgain.counts.tally import Shards
from textgain.scoring.contrasts import Contrast, NetContrast
from textgain.scoring.measures import ratio
from textgain.tokenize import Tokenizer
from textgain.tokenize.stop_words import BUILT_IN, KNOWN_TO_PHRASES
from textgain.trimming.keywords import SMALL_CLASS

TELLING_LENGTH = 1.25  # times the terms of other documents, which makes the usual word that much commoner
TELLING_SHARE = 0.05  # of all terms. A language's function words are some fifth of its texts'


def strata_note(contrast: Contrast, strata: Strata) -> list[str]:
    if not isinstance(contrast, NetContrast):
        return []
    if contrast.strata == 1:
        return [Caution(f"all the documents are alike in {strata}, so they are compared as a whole")]
    note = f"compared among documents alike in {strata}: {contrast.strata:,} strata"
    alone = contrast.counts.documents - contrast.compared_documents
    return [f"{note}; {counted(alone, 'document')} had no other class to compare with" if alone else note]


def length_note(shards: Shards, counts: TermCounts) -> list[str]:
    """A longer document holds more of every word."""
    in_class = np.sum(shards.run(lambda shard: shard.cells.sum(0, dtype=float)), axis=0)
    others = counts.documents - counts.class_sizes
    times = ratio(ratio(in_class, counts.class_sizes), ratio(_entries(shards) - in_class, others))
    times[np.minimum(counts.class_sizes, others) < SMALL_CLASS] = 0
    if times.max() < TELLING_LENGTH:
        return []
    return [
        Caution(
            f"documents of {counts.classes[times.argmax()]} are longer, with {times.max():.1f} times the terms of"
            f" others, so length alone can make a keyword; {option(within_length=True)} compares like with like"
        )
    ]


def language_note(shards: Shards, tokenizer: Tokenizer) -> list[str]:
    """Phrases end at function words, so those of the texts' language must be known."""
    terms_of = replace(tokenizer, phrases=False, subwords=False)
    lists = [arrays.strings(terms_of(list(words))) for words in BUILT_IN.values()]

    def occurrences(shard: TermCounts) -> list[int]:
        return [shard.frequencies[arrays.find(shard.terms, words) >= 0].sum() for words in lists]

    by_language = np.sum(shards.run(occurrences), axis=0)
    language = list(BUILT_IN)[by_language.argmax()]
    if language in KNOWN_TO_PHRASES or by_language.max() < TELLING_SHARE * _entries(shards):
        return []
    hint = f"the texts look {language.title()}, and their phrases will end in function words"
    return [Caution(f"{hint}; add {option(stop_words=language)}")]


def _entries(shards: Shards) -> float:
    """The different terms of a document, summed over all of them."""
    return sum(shards.run(lambda shard: shard.frequencies.sum(dtype=float)))
