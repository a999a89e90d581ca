import click

from textgain._utils.results import json_text
from textgain._utils.settings import built_from
from textgain._utils.wording import counted
from textgain.cli import options as shared
from textgain.cli import printing, table_options
from textgain.tables.options import TableOptions
from textgain.tables.reading import read_dataset
from textgain.tables.trees import TreeOptions, drawing, grow

WRITERS = {"text": drawing.as_text, "json": lambda root: json_text(root, indent=1), "dot": drawing.as_dot}


@click.command("tree", cls=shared.Command)
@click.argument("table")
@shared.from_settings(shared.OWN_HEADING, TreeOptions)
@click.option("--format", "form", type=click.Choice(list(WRITERS), False), help="How to print.  [default: text]")
@table_options.options
def command(table: str, target: str | None = None, form: str = "text", **options: object) -> None:
    """The tree is not pruned.

    \b
    Examples:
      textgain tree corpora/weather.tsv --algorithm id3
      textgain tree corpora/watermelon.csv --algorithm cart --format dot
    """
    growth = built_from(TreeOptions, options)
    tree, notes = grow(read_dataset(table, target, built_from(TableOptions, options)), growth)
    printing.emit(WRITERS[form](tree.described()))
    printing.say(*notes, counted(len(tree.nodes), "node"))
