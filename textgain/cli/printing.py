"""Results go to stdout; summaries, progress and warnings go to stderr."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from textgain._utils.files import is_closed_pipe
from textgain._utils.results import ROWS_SHOWN, Results, printable, write_table
from textgain._utils.wording import counted
from textgain.cli.wording import worded
from textgain.counts import TermCounts
from textgain.output.plots import plot
from textgain.trimming.keywords import small_classes_note
from textgain.vocabulary import Vocabulary


def say(*notes: str) -> None:
    print(printable("; ".join(map(worded, notes))), file=sys.stderr, flush=True)


@contextmanager
def until_the_pipe_closes() -> Iterator[None]:
    """A reader that stops early, as `head` does, is no error."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        os._exit(0)


def emit(text: str) -> None:
    with until_the_pipe_closes():
        print(text)


def show(table: Results, form: str | None, top: Results | None = None, prose: str = "") -> None:
    """Print a table. A terminal gets only its `top` rows, unless the user asked for a format.

    `prose` stands in for a table that people would not read.
    """
    if prose and (form == "table" or (form is None and sys.stdout.isatty())):
        emit(prose)
    elif form is None and sys.stdout.isatty():
        top = Results(table[:ROWS_SHOWN], table.columns) if top is None else top
        emit(top.to_text())
        if len(top) < len(table):
            say(f"… {counted(len(table) - len(top), 'more row')}; add --format table, or redirect, to get them all")
    elif form == "table":
        emit(table.to_text())
    else:
        with until_the_pipe_closes():
            write_table(table, sys.stdout, form or "tsv")


def summarize(counts: TermCounts, *parts: str, notes: Iterable[str] = ()) -> None:
    sizes = [counted(counts.documents, "document"), counted(len(counts.classes), "class")]
    say(", ".join([*sizes, *parts]), *notes, *small_classes_note(counts))


def summarize_selection(vocabulary: Vocabulary, notes: Iterable[str], output: str | None = None) -> None:
    kept = f"{len(vocabulary):,} kept"
    kept += "" if vocabulary.groups is None else f" as {counted(len(vocabulary.column_names), 'group')}"
    kept += f" in {output}" if output else ""
    summarize(
        vocabulary.counts, counted(vocabulary.terms_seen, "term") + " seen", kept, notes=[*notes, *vocabulary.notes]
    )


def draw(result: Vocabulary | Results, path: str | None) -> None:
    if path:
        plot(result, path)
