"""Results go to stdout; summaries, progress and warnings go to stderr."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from textgain.errors import counted
from textgain.files import is_closed_pipe
from textgain.keywords import small_classes_note
from textgain.results import ROWS_SHOWN, Results, printable
from textgain.table_files import write_table


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def emit(text: Any) -> None:
    """Print a result: a string, or a function that writes to a file. A closed pipe is no error."""
    try:
        print(text) if isinstance(text, str) else text(sys.stdout)
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        os._exit(0)


def show(table: Results, form: str | None, top: Results | None = None, prose: str = "") -> None:
    """Print a table. A terminal gets only its `top` rows, unless the user asked for a format.

    `prose` stands in for a table whose cells are too long to align.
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
        emit(lambda file: write_table(table, file, form or "tsv"))


def summarize(counts: Any, *parts: str, notes: Iterable[str] = ()) -> None:
    sizes = [counted(counts.documents, "document"), counted(len(counts.classes), "class")]
    say("; ".join([", ".join([*sizes, *parts]), *notes, *small_classes_note(counts)]))


def summarize_selection(vocabulary: Any, notes: Iterable[str], output: str | None = None) -> None:
    kept = f"{len(vocabulary):,} kept" + (f" in {output}" if output else "")
    summarize(
        vocabulary.counts, counted(vocabulary.terms_seen, "term") + " seen", kept, notes=[*notes, *vocabulary.notes]
    )


def draw(result: Any, path: str | None) -> None:
    if path:
        from textgain.output.plots import plot

        plot(result, path)


def progress(batches: Iterable[Any]) -> Iterator[Any]:
    """Pass batches on, with a progress bar in a terminal once the work has taken a second."""
    if not sys.stderr.isatty():
        yield from batches
        return
    from tqdm import tqdm

    with tqdm(unit=" documents", delay=1, leave=False) as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))
