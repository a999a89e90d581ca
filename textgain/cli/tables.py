"""The commands that rank a table's columns and grow trees."""

from typing import Unpack

import click

from textgain._utils.errors import InputError
from textgain._utils.results import Results, json_text
from textgain._utils.settings import built_from
from textgain._utils.wording import counted
from textgain.analysis.columns import column_text, explain_column
from textgain.cli import options as shared
from textgain.cli import printing
from textgain.cli.options import Option, from_settings, jobs, together
from textgain.cli.wording import say
from textgain.corpus.options import FileOptions
from textgain.tables.options import ColumnOptions, TableOptions, TableParameters
from textgain.tables.ranking import rank_columns, search_columns
from textgain.tables.reading import read_training_table
from textgain.tables.trees import TreeOptions, drawing, grow

table_options = together(
    click.option(
        "--target",
        cls=Option,
        heading="Tables",
        metavar="COLUMN",
        help="A name or a 1-based number.  [default: the last column]",
    ),
    from_settings("Tables", ColumnOptions),
    from_settings("Reading", FileOptions),
    jobs,
)

# What a narrow terminal does without, in this order. A note says which algorithm picks which column.
SPARE = ("picked_by", "intrinsic_value", "chi2", "gini_gain", "f", "missing", "type")
WRITERS = {"text": drawing.as_text, "json": lambda root: json_text(root, indent=1), "dot": drawing.as_dot}


@click.command("columns", cls=shared.Command)
@click.argument("table")
@click.option("--sort", metavar="MEASURE", help="Any measure in the output.  [default: gain or variance_reduction]")
@click.option("--search", metavar="DIRECTION", help="Search for a subset: forward, backward or bidirectional.")
@click.option("-k", type=int, metavar="N", help="The most columns in the subset.")
@click.option("--explain", metavar="COLUMN", help="Show the arithmetic of this column's gain.")
@shared.form
@table_options
def columns(
    table: str,
    target: str | None = None,
    sort: str | None = None,
    search: str | None = None,
    k: int | None = None,
    explain: str | None = None,
    form: str | None = None,
    **options: Unpack[TableParameters],
) -> None:
    """\b
    Examples:
      textgain columns corpora/weather.tsv --sort gain-ratio
      textgain columns corpora/weather.tsv --explain Outlook
      textgain columns corpora/watermelon.csv --target 好瓜 --search forward
    """
    if search and sort:
        raise InputError("a search has no order to --sort; leave it out")
    if k is not None and not search:
        raise InputError("-k limits a search; add --search")
    if explain is not None and (search or sort):
        raise InputError("--explain shows one column; leave out --search and --sort")
    results: Results
    if explain is not None:
        results = explain_column(table, target, column=explain, **options)
        printing.show_explanation(results, form, column_text)
    elif search:
        results = search_columns(table, target, direction=search, k=k, **options)
        printing.show(results, form, spare=["subset"])
    else:
        results = rank_columns(table, target, sort=sort, **options)
        printing.show(results, form, spare=[name for name in SPARE if name != str(sort).lower().replace("-", "_")])
    say(*results.notes)


@click.command("tree", cls=shared.Command)
@click.argument("table")
@shared.from_settings(shared.OWN_HEADING, TreeOptions)
@click.option("--format", "form", type=click.Choice(list(WRITERS), False), help="How to print.  [default: text]")
@table_options
def tree(table: str, target: str | None = None, form: str = "text", **options: object) -> None:
    """The tree is not pruned.

    \b
    Examples:
      textgain tree corpora/weather.tsv --algorithm id3
      textgain tree corpora/watermelon.csv --algorithm cart --format dot
    """
    growth = built_from(TreeOptions, options)
    tree, notes = grow(read_training_table(table, target, built_from(TableOptions, options)), growth)
    printing.emit(WRITERS[form](tree.described()))
    say(*notes, counted(len(tree.nodes), "node"))
