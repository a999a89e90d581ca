"""From a command's arguments to a corpus, or to its counts."""

from typing import Any

from textgain.cli.options import Options, given
from textgain.cli.printing import progress
from textgain.corpus import Corpus
from textgain.corpus.options import ReadOptions
from textgain.selection import Shards, tally


def open_corpus(options: Options) -> Corpus:
    return Corpus(options["corpus"], ReadOptions(**given(ReadOptions, options)))


def count(options: Options, tokenizer: Any) -> tuple[Shards, list[str]]:
    corpus = open_corpus(options)
    shards = tally(progress(corpus.batches()), tokenizer, options["jobs"]).shards()
    return Shards.local(shards, options["jobs"]), corpus.notes
