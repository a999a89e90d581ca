"""From a command's arguments to a corpus, or to its counts."""

from collections.abc import Iterator
from typing import Any

from textgain.analysis.study import Study
from textgain.cli.options import Options, given, selection_of
from textgain.cli.printing import progress
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.options import ReadOptions
from textgain.selection import Shards, tally
from textgain.tally import Tally


def open_corpus(options: Options, labelled: bool = True) -> Corpus:
    return Corpus(options["corpus"], ReadOptions(**given(ReadOptions, options)), labelled)


def test_batches(options: Options, corpus: Corpus, labelled: bool = True) -> Iterator[Batch] | None:
    """The documents of --test, to be read after the corpus. What is noticed about them joins its notes."""

    def batches() -> Iterator[Batch]:
        test = open_corpus(options | {"corpus": options["test"]}, labelled)
        yield from progress(test.batches(after=corpus))
        corpus.notes += [f"test: {note}" for note in test.notes if note not in corpus.notes or note[0].isdigit()]

    return batches() if options["test"] else None


def study(options: Options) -> tuple[Study, Corpus]:
    selection, corpus = selection_of(options), open_corpus(options)
    return Study(progress(corpus.batches()), selection, options["jobs"]), corpus


def count(options: Options, tokenizer: Any) -> tuple[Shards, list[str]]:
    corpus = open_corpus(options)
    shards = tally(progress(corpus.batches()), tokenizer, Tally(options["jobs"])).shards()
    return Shards.local(shards, options["jobs"]), corpus.notes
