from typing import Any

import click

from textgain._utils.errors import InputError
from textgain.cli import options as shared
from textgain.cli import table_options


@click.command("columns", cls=shared.Command)
@click.argument("table")
@click.option("--sort", metavar="MEASURE", help="Any measure in the output.  [default: gain or variance_reduction]")
@click.option("--search", metavar="DIRECTION", help="Search for a subset: forward, backward or bidirectional.")
@click.option("-k", type=int, metavar="N", help="The most columns in the subset.")
@shared.form
@table_options.options
def command(table: str, sort: Any = None, search: Any = None, k: Any = None, form: Any = None, **options: Any) -> None:
    """\b
    Examples:
      textgain columns corpora/weather.tsv --sort gain-ratio
      textgain columns corpora/watermelon.csv --target 好瓜 --search forward
    """
    from textgain.cli import printing
    from textgain.tables.ranking import rank_columns, search_columns

    if (search and sort) or (k is not None and not search):
        raise InputError(
            "a search has no order to --sort; leave it out" if search else "-k limits a search; add --search"
        )
    if search:
        results = search_columns(table, direction=search, k=k, **options)
    else:
        results = rank_columns(table, sort=sort, **options)
    printing.show(results, form)
    for note in results.notes:
        printing.say(note)
