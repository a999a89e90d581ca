from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("count")
@shared.corpus
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write, such as part1.counts.")
@shared.scheduler
@shared.tokenizing
@shared.reading
def command(**options: Any) -> None:
    """Save a corpus's counts. `select` and `keywords` take such files in place of a corpus.

    \b
    Examples:
      textgain count corpora/english -o english.counts
      textgain select english.counts more.counts -k 100
    """
    from textgain.cli import inputs, printing
    from textgain.count_files import write_counts

    shared.check_outputs(options, output=None)
    tokenizer = inputs.tokenizer(options)
    with inputs.counted(options, tokenizer) as (shards, notes, columns):
        counts, terms = write_counts(shards.each(), tokenizer, columns, options["output"])
    printing.summarize(counts, f"{counted(terms, 'term')} in {options['output']}", notes=notes)
