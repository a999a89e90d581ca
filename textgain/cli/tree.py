from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("tree")
@click.argument("table")
@click.option(
    "--algorithm", type=click.Choice(["id3", "c45", "cart", "chaid"], False), default="c45", show_default=True
)
@click.option("--max-depth", type=int, metavar="N", help="The most splits above a leaf.")
@click.option("--min-leaf", type=int, default=1, show_default=True, metavar="N", help="The fewest rows in a leaf.")
@click.option("--alpha", type=float, default=0.05, show_default=True, help="The largest p-value at which CHAID splits.")
@click.option("--format", "form", type=click.Choice(["text", "json", "dot"], False), default="text", show_default=True)
@shared.tables
def command(table: str, algorithm: str, max_depth: Any, min_leaf: int, alpha: float, form: str, **options: Any) -> None:
    """Grow a decision tree, or a regression tree for a numeric target. It is not pruned.

    \b
    Examples:
      textgain tree corpora/weather.tsv --algorithm id3
      textgain tree corpora/watermelon.csv --algorithm cart --format dot
    """
    from textgain.cli import printing
    from textgain.table_files import json_text
    from textgain.tables.tree import DecisionTree

    tree = DecisionTree(algorithm, max_depth=max_depth, min_leaf=min_leaf, alpha=alpha)
    tree.fit(table, **shared.typed(options))
    printing.emit(
        json_text(tree.to_dict(), indent=1) if form == "json" else tree.to_dot() if form == "dot" else tree.to_text()
    )
    printing.say("; ".join([*tree.notes, counted(len(tree.nodes), "node")]))
