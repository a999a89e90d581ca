from typing import Unpack

import click

from textgain._utils.errors import InputError
from textgain.cli import options as shared
from textgain.cli import printing, table_options
from textgain.tables.options import TableParameters
from textgain.tables.ranking import rank_columns, search_columns


@click.command("columns", cls=shared.Command)
@click.argument("table")
@click.option("--sort", metavar="MEASURE", help="Any measure in the output.  [default: gain or variance_reduction]")
@click.option("--search", metavar="DIRECTION", help="Search for a subset: forward, backward or bidirectional.")
@click.option("-k", type=int, metavar="N", help="The most columns in the subset.")
@shared.form
@table_options.options
def command(
    table: str,
    target: str | None = None,
    sort: str | None = None,
    search: str | None = None,
    k: int | None = None,
    form: str | None = None,
    **options: Unpack[TableParameters],
) -> None:
    """\b
    Examples:
      textgain columns corpora/weather.tsv --sort gain-ratio
      textgain columns corpora/watermelon.csv --target 好瓜 --search forward
    """
    if search and sort:
        raise InputError("a search has no order to --sort; leave it out")
    if k is not None and not search:
        raise InputError("-k limits a search; add --search")
    if search:
        results = search_columns(table, target, direction=search, k=k, **options)
    else:
        results = rank_columns(table, target, sort=sort, **options)
    printing.show(results, form)
    for note in results.notes:
        printing.say(note)
