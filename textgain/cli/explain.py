import os
from typing import Any

import click

from textgain.cli import options as shared


@click.command("explain")
@click.argument("words", nargs=-1, required=True, metavar="CORPUS TERM...")
@shared.form
@shared.selecting
def command(words: tuple[str, ...], **options: Any) -> None:
    """Show the arithmetic behind a term's score, and why it is in or out.

    \b
    Examples:
      textgain explain corpora/english oven the -k 20
      textgain explain corpora/chinese 比赛 --format json
    """
    from textgain.analysis.explain import explain_queries
    from textgain.cli import inputs, printing

    if len(words) < 2:
        raise click.UsageError("Give a corpus, and then the terms to explain.")
    # A later word is a path only if it exists and is spelled like one: `test` may be a term and a folder.
    paths = 1
    while paths < len(words) - 1 and os.path.exists(words[paths]) and set(words[paths]) & {".", os.sep}:
        paths += 1
    study, corpus = inputs.study(options | {"corpus": words[:paths]})
    explanations = explain_queries(study, words[paths:])
    if options["form"] in (None, "table"):
        printing.emit(str(explanations))
    else:
        printing.show(explanations, options["form"])
    hints = [
        f"{word} was taken as a term; for the folder, write {word}{os.sep}"
        for word in words[paths:-1]
        if os.path.isdir(word)
    ]
    printing.summarize_selection(study.vocabulary, [*corpus.notes, *hints])
