"""From a command's arguments to a source of documents or counts, and to a selection."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import click

from textgain._utils.archives import COUNTS_HEADER, has_header
from textgain._utils.errors import InputError
from textgain._utils.files import check_output, suffix_of
from textgain._utils.settings import (
    Text,
    built_from,
    setting,
    settings_of,
)
from textgain._utils.wording import no_effect
from textgain.cli.options import WORD_LISTS, Options, from_settings, jobs, together
from textgain.cli.wording import worded
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.formats import idle_notes
from textgain.corpus.layout import Columns
from textgain.corpus.options import DocumentOptions, FileOptions, ReadOptions
from textgain.counts.strata import Strata
from textgain.sources.saved_counts import SavedCounts
from textgain.sources.source import InFiles, Source
from textgain.tokenize import Tokenizer
from textgain.tokenize.word_lists import read_list
from textgain.trimming.selection import GroupOptions, JudgingOptions, MethodOptions, Selection
from textgain.trimming.trimmer import TrimOptions

reading = together(from_settings("Reading", DocumentOptions, FileOptions), jobs)
tokenizing = from_settings("Tokenizing", Tokenizer)
comparing = from_settings("Comparing", Strata)


class WatchedCorpus(Corpus):
    """A corpus that shows a progress bar in a terminal, once the work has taken a second."""

    def batches(self, after: Corpus | None = None, columns: Columns | None = None) -> Iterator[Batch]:
        if not sys.stderr.isatty():
            yield from super().batches(after, columns)
            return
        from tqdm import tqdm

        with tqdm(unit=" documents", delay=1, leave=False) as bar:
            for batch in super().batches(after, columns):
                yield batch
                bar.update(len(batch))


def open_corpus(paths: Sequence[str], options: Options, labelled: bool = True) -> Corpus:
    if isinstance(classes := options.get("classes"), tuple):
        options = {**options, "classes": ",".join(classes)}
    return WatchedCorpus(paths, built_from(ReadOptions, options, within=options.get("within", ())), labelled)


def with_test(
    paths: Sequence[str], test: Sequence[str], options: Options, labelled: bool
) -> tuple[Source, Source | None]:
    """The corpus and that of --test, whose label files come last."""
    label_files = options.get("label_file")
    if not test:
        return InFiles(open_corpus(paths, options)), None
    trained, tested = (
        (label_files[: len(paths)], label_files[len(paths) :]) if isinstance(label_files, tuple) else (None, None)
    )
    corpus = open_corpus(paths, {**options, "label_file": trained})
    return InFiles(corpus), InFiles(open_corpus(test, {**options, "label_file": tested, "within": ()}, labelled))


def reading_notes(source: Source, test: Source | None) -> list[str]:
    """The notes of a corpus, and those of its test corpus that say something new, such as a count."""
    tested = [note for note in (test.notes if test else ()) if note not in source.notes or note[0].isdigit()]
    return [*source.notes, *(f"test: {worded(note)}" for note in tested)]


def tokenizer_of(source: Source, options: Options) -> Tokenizer:
    """The tokenizer that the options describe. Count files bring their own, which the options must not contradict."""
    typed = {name: options[name] for name in settings_of(Tokenizer) if name in options}
    return source.tokenizer(replace(source.tokenizer(None), **typed))  # type: ignore[arg-type]


@contextmanager
def opened(paths: Sequence[str], scheduler: str | None, options: Options) -> Iterator[Source]:
    """Documents, count files or both. On a cluster, the counts last as long as the context."""
    count_files = [path for path in paths if has_header(path, COUNTS_HEADER)]
    corpus = open_corpus([path for path in paths if path not in count_files], options)
    if count_files:
        if scheduler or corpus.options.dedupe or corpus.options.classes or corpus.options.label_case == "fold":
            raise InputError(
                "--scheduler, --dedupe, --classes and --label-case fold work on documents;"
                " give them to `textgain count`"
            )
        corpus.notes = idle_notes(corpus.options, ["label_case"], among=settings_of(ReadOptions))
        yield SavedCounts(count_files, corpus)
    elif scheduler:
        from textgain.sources import cluster

        with cluster.connected(scheduler):
            yield cluster.OnCluster(corpus)
        if click.get_current_context().params["n_jobs"] is not None:
            corpus.notes += no_effect(["n_jobs"], "the workers have their own threads")
    else:
        yield InFiles(corpus)


@dataclass
class Excluding:
    """The option --exclude-term. The library needs none, as its `exclude` takes the terms themselves."""

    exclude_term: tuple[str, ...] = setting((), Text("TERM", repeats=True), "One more term never to keep. Repeatable.")


excluding = from_settings("Selecting", Excluding)
selecting = together(
    from_settings("Selecting", TrimOptions, only=["k"]),
    from_settings("Selecting", GroupOptions, MethodOptions, TrimOptions, without=["k"]),
    excluding,
    reading,
    tokenizing,
    from_settings("Evaluating, for -k auto", JudgingOptions),
)


def selection_of(source: Source, typed: Options) -> Selection:
    return Selection.of(tokenizer_of(source, typed), with_excluded_terms(typed))


def with_excluded_terms(typed: Options) -> Options:
    from_file = built_from(TrimOptions, typed).exclude
    return {**typed, "exclude": [*read_list(from_file, "exclude"), *built_from(Excluding, typed).exclude_term]}


def checked_output(
    path: str | None, suffixes: Collection[str] | None, inputs: Iterable[str], options: Options
) -> str | None:
    """Refuse a bad path before any work is done."""
    if path is None:
        return None
    if path == "-":
        raise InputError("this output cannot go to standard output; give the name of a file")
    if suffixes is not None:
        suffix_of(path, suffixes)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; give the name of a file")
    lists = [options[name] for name in ("label_file", *WORD_LISTS) if name in options]
    files = [str(item) for given in lists for item in (given if isinstance(given, tuple) else [given])]
    is_over_a_list = suffixes is not None and path.lower().endswith(".txt") and os.path.exists(path)
    check_output(path, [*inputs, *files], partial(_is_term, built_from(Tokenizer, options)) if is_over_a_list else None)
    return path


def _is_term(tokenizer: Tokenizer, line: str) -> bool:
    return len(tokenizer.cut(line)) <= max(tokenizer.longest_term, 3)  # an earlier run may have had longer n-grams


def file_unless_dash(path: str | None) -> str | None:
    """The file to write, or None for a result that is to be printed."""
    return None if path == "-" else path
