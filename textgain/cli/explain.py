import os

import click

from textgain.analysis.explain import explain_queries
from textgain.analysis.study import Study
from textgain.cli import inputs, printing, selecting
from textgain.cli import options as shared
from textgain.cli.wording import worded
from textgain.sources import as_source


@click.command("explain", cls=shared.Command)
@click.argument("words", nargs=-1, required=True, metavar="CORPUS TERM...")
@shared.form
@selecting.options
def command(words: tuple[str, ...], form: str | None = None, **options: object) -> None:
    """\b
    Examples:
      textgain explain corpora/english oven the -k 20
      textgain explain corpora/chinese 比赛 --format json
    """
    if len(words) < 2:
        raise click.UsageError("Give a corpus, and then the terms to explain.")
    paths, terms = _paths_and_terms(words)
    source = as_source(inputs.open_corpus(paths, options))
    study = Study(source, selecting.selection_of(source, options))
    explanations = explain_queries(study, terms)
    for row in explanations:
        row["reason"] = worded(row["reason"])
    if form in (None, "table"):
        printing.emit(str(explanations))
    else:
        printing.show(explanations, form)
    folders = filter(os.path.isdir, terms[:-1])
    hints = [f"{word} was taken as a term; for the folder, write {word}{os.sep}" for word in folders]
    printing.summarize_selection(study.vocabulary, [*source.notes, *hints])


def _paths_and_terms(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A later word is a path only if it exists and is spelled like one: `test` may be a term and a folder."""
    count = 1
    while count < len(words) - 1 and os.path.exists(words[count]) and set(words[count]) & {".", os.sep}:
        count += 1
    return words[:count], words[count:]
