from typing import Any

import click

from textgain._utils.wording import counted
from textgain.cli import options as shared
from textgain.cli import table_options


@click.command("tree", cls=shared.Command)
@click.argument("table")
@click.option(
    "--algorithm", type=click.Choice(["id3", "c45", "cart", "chaid"], False), default="c45", show_default=True
)
@click.option("--max-depth", type=int, metavar="N", help="The most splits above a leaf.")
@click.option("--min-leaf", type=int, default=1, show_default=True, metavar="N", help="The fewest rows in a leaf.")
@click.option("--alpha", type=float, default=0.05, show_default=True, help="The largest p-value at which CHAID splits.")
@click.option("--format", "form", type=click.Choice(["text", "json", "dot"], False), default="text", show_default=True)
@table_options.options
def command(
    table: str,
    algorithm: str = "c45",
    max_depth: Any = None,
    min_leaf: int = 1,
    alpha: float = 0.05,
    form: str = "text",
    **options: Any,
) -> None:
    """The tree is not pruned.

    \b
    Examples:
      textgain tree corpora/weather.tsv --algorithm id3
      textgain tree corpora/watermelon.csv --algorithm cart --format dot
    """
    from textgain._utils.table_files import json_text
    from textgain.cli import printing
    from textgain.tables.tree import DecisionTree

    tree = DecisionTree(algorithm, max_depth=max_depth, min_leaf=min_leaf, alpha=alpha)
    tree.fit(table, **options)
    printing.emit(
        json_text(tree.to_dict(), indent=1) if form == "json" else tree.to_dot() if form == "dot" else tree.to_text()
    )
    printing.say("; ".join([*tree.notes, counted(len(tree.nodes), "node")]))
