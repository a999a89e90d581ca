"""From a command's arguments to a corpus, or to its counts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

from textgain.cli.options import Options, given, trimmer_of
from textgain.cli.printing import progress
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.formats import idle_notes, is_count_file
from textgain.corpus.layout import Columns
from textgain.corpus.options import ReadOptions
from textgain.corpus.spellings import check_spellings
from textgain.counting import SavedCounts, load_counts, tokenizer_for
from textgain.errors import InputError, listed, no_effect
from textgain.methods import Selection
from textgain.tally import Shards, Tally
from textgain.tokenize import Tokenizer


def open_corpus(options: Options, labelled: bool = True) -> Corpus:
    label_files = options["label_file"]
    if options.get("test"):  # those of the test corpus come last
        label_files = label_files[: len(options["corpus"])]
    reading = given(ReadOptions, options | {"label_file": label_files, "classes": ",".join(options["classes"]) or None})
    return Corpus(options["corpus"], ReadOptions(**reading), labelled)


def test_batches(options: Options, corpus: Corpus, labelled: bool = True) -> Iterator[Batch] | None:
    """The documents of --test, to be read after the corpus. What is noticed about them joins its notes."""

    def batches() -> Iterator[Batch]:
        label_files = options["label_file"][len(corpus.paths) :]
        test = open_corpus(options | {"corpus": options["test"], "test": (), "label_file": label_files}, labelled)
        yield from progress(test.batches(after=corpus))
        corpus.notes += [f"test: {note}" for note in test.notes if note not in corpus.notes or note[0].isdigit()]

    return batches() if options["test"] else None


def study(options: Options) -> tuple[Any, Corpus]:
    from textgain.analysis.study import Study

    selection, corpus = selection_of(options), open_corpus(options)
    return Study(progress(corpus.batches()), selection, options["jobs"]), corpus


def tokenizer(options: Options) -> Tokenizer:
    """From the options; or from the count files, if there are any and the options agree with them."""
    typed = {name: value for name, value in given(Tokenizer, options).items() if value is not False}
    if not (saved := _saved(options)):
        return Tokenizer(**typed)
    return tokenizer_for(saved, replace(saved.tokenizer, **typed))


def selection_of(options: Options) -> Selection:
    return Selection(tokenizer=tokenizer(options), trimmer=trimmer_of(options, 1000), **given(Selection, options))


def has_only_counts(options: Options) -> bool:
    return bool(options["scheduler"] or _saved(options))


@contextmanager
def counted(options: Options, tokenizer: Tokenizer) -> Iterator[tuple[Shards, list[str], Columns]]:
    """The counts of all the paths, the notes on reading them and their columns. A cluster keeps them in the context."""
    saved = _saved(options)
    corpus = open_corpus(options | {"corpus": [path for path in options["corpus"] if not is_count_file(path)]})
    if saved and (options["scheduler"] or options["dedupe"] or options["classes"] or options["label_case"] == "fold"):
        raise InputError(
            "--scheduler, --dedupe, --classes and --label-case fold work on documents; give them to `textgain count`"
        )
    if not corpus.paths:
        corpus.notes = idle_notes(
            corpus.options, (), among=[option.name for option in fields(ReadOptions) if option.name != "label_case"]
        )
    if options["scheduler"]:
        from textgain import cluster

        with cluster.connected(options["scheduler"]):
            shards = cluster.count_files(corpus, tokenizer)
            idle = no_effect(["jobs"] * bool(options["jobs"]), "the workers have their own threads")
            yield shards, [*corpus.notes, *idle], corpus.columns
        return
    tally = saved.add_to(Tally(options["jobs"])) if saved else Tally(options["jobs"])
    if corpus.paths:
        tally.count(progress(corpus.batches()), tokenizer)
    if saved and not options["label_case"]:
        check_spellings(map(str, tally.shards()[0].classes), lambda _: listed(options["corpus"]))
    yield tally.total(), corpus.notes, saved.columns if saved else corpus.columns


def _saved(options: Options) -> SavedCounts | None:
    paths = list(filter(is_count_file, options["corpus"]))
    return load_counts(*paths) if paths else None
