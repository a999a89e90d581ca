from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import InputError


@click.command("columns")
@click.argument("table")
@click.option("--sort", metavar="MEASURE", help="Any measure in the output.  [default: gain or variance_reduction]")
@click.option("--search", metavar="DIRECTION", help="Search for a subset: forward, backward or bidirectional.")
@click.option("-k", type=int, metavar="N", help="The most columns in the subset.")
@shared.form
@shared.tables
def command(table: str, sort: Any, search: Any, k: Any, form: Any, **options: Any) -> None:
    """Rank a table's columns by every split criterion, or search for a subset.

    \b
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
        results = search_columns(table, direction=search, k=k, **shared.typed(options))
    else:
        results = rank_columns(table, sort=sort, **shared.typed(options))
    printing.show(results, form)
    for note in results.notes:
        printing.say(note)
