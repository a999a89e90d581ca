"""From a command's arguments to a corpus, or to its counts."""

from typing import Any

from textgain.cli.options import Options, given
from textgain.cli.printing import progress
from textgain.corpus import Corpus
from textgain.corpus.options import ReadOptions
from textgain.selection import Shards, tally
from textgain.tally import Tally


def open_corpus(options: Options) -> Corpus:
    return Corpus(options["corpus"], ReadOptions(**given(ReadOptions, options)))


def open_test(options: Options) -> Corpus | None:
    return open_corpus(options | {"corpus": options["test"]}) if options["test"] else None


def count(options: Options, tokenizer: Any) -> tuple[Shards, list[str]]:
    corpus = open_corpus(options)
    shards = tally(progress(corpus.batches()), tokenizer, Tally(options["jobs"])).shards()
    return Shards.local(shards, options["jobs"]), corpus.notes
