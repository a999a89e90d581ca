"""The arithmetic of one column's gain, in sums that a reader can follow by hand."""

from typing import Unpack

import numpy as np

from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.results import Results, Row, fitted, printable, readable
from textgain._utils.settings import built_from, takes
from textgain._utils.wording import counted, largest_classes, option
from textgain.corpus.options import ColumnName, FileOptions
from textgain.corpus.records import column_position
from textgain.output.explanation import MOST_SUMMANDS, entropy_sum, first_few
from textgain.scoring.measures import ENTROPY
from textgain.tables.options import ColumnOptions, TableOptions, TableParameters, TargetLike
from textgain.tables.ranking import cut_of
from textgain.tables.ranking.splits import Splitter, find_splits
from textgain.tables.reading import read_training_table
from textgain.tables.reading.sources import TableLike
from textgain.tables.reading.targets import Quantity, Target
from textgain.tables.trees.drawing import branches

MOST_PARTS = 30


class ColumnExplanation(Results):
    """One row, which also holds the class `counts` and the `parts`."""

    def __str__(self) -> str:
        return column_text(self[0])


@takes(ColumnOptions, FileOptions)
def explain_column(
    table: TableLike, target: TargetLike = None, *, column: ColumnName, **options: Unpack[TableParameters]
) -> ColumnExplanation:
    """Show how one column's gain, or its variance reduction, comes about.

    Parameters
    ----------
    table, target : table and target
        As in `rank_columns`.
    column : str or int
        The name or 1-based number of the column to explain.

    Returns
    -------
    Results
        One row: the `entropy` or `variance` of all the rows and of each of the `parts`, the `weighted` sum of the
        latter, and the measures that follow. Print it to read it as prose.

    Examples
    --------
    >>> (row,) = explain_column("corpora/weather.tsv", column="Outlook")
    >>> [round(row[name], 3) for name in ("entropy", "weighted", "gain")]
    [0.94, 0.694, 0.247]
    """
    dataset = read_training_table(table, target, built_from(TableOptions, options))
    goal, name, names = dataset.target, str(column), dataset.all_names
    if name not in names:  # a data frame may have numbers for names
        name = names[column_position(column, names, option("column"), "the table")]
    at = next((at for at, own in enumerate(dataset.columns) if own.name == name), None)
    if at is None:
        raise InputError(f"{name} is the target, or is left out; give {option('column')} another column")
    own = dataset.columns[at].as_categories() if dataset.identifiers[at] else dataset.columns[at]
    split = find_splits({at: own}, goal, [Splitter.by_value], dataset.mdl)[0].split(at)
    (whole,) = _spreads(goal, np.zeros(len(goal.values), np.intp))
    spreads = _spreads(goal, split.route(own.values))
    parts = [branch | spread for branch, spread in zip(branches(split, own, None), spreads, strict=True)]
    impurity = "variance" if isinstance(goal, Quantity) else "entropy"
    row = {"column": name, "cut": cut_of(split, own), **whole}
    row["weighted"] = sum(part["rows"] * part[impurity] for part in parts) / row["rows"]
    row |= {key: split.scores[key] for key in (goal.lead, "intrinsic_value", goal.relative)}
    return ColumnExplanation([row | {"parts": parts}], [key for key in row if key != "counts"], dataset.notes)


def _spreads(target: Target, parts: Ints) -> Results:
    """Describe the target in each part, from the part of each row."""
    rows = np.bincount(parts)
    if isinstance(target, Quantity):
        means = np.bincount(parts, target.values) / rows
        variances = np.bincount(parts, (target.values - means[parts]) ** 2) / rows
        return Results.of_columns({"rows": rows.tolist(), "mean": means.tolist(), "variance": variances.tolist()})
    (sums,) = target.sums(parts[None], len(rows))
    counts = [{target.names[at]: int(own[at]) for at in own.nonzero()[0]} for own in sums]
    return Results.of_columns({"rows": rows.tolist(), "counts": counts, "entropy": ENTROPY(sums).tolist()})


def column_text(row: Row, width: int | None = None) -> str:
    parts, rows, has_classes = row["parts"], row["rows"], "counts" in row
    sign, impurity, lead = ("H", "entropy", "gain") if has_classes else ("Var", "variance", "variance_reduction")
    named: dict[str, Row] = {"D": row | {"condition": "all rows"}}
    named |= {f"D{at}": part for at, part in enumerate(parts[:MOST_PARTS], 1)}
    table = Results.of_columns(
        {
            "part": list(named),
            "holds": [part["condition"] for part in named.values()],
            "rows": [part["rows"] for part in named.values()],
            "classes" if has_classes else "mean": [
                largest_classes(part["counts"]) if has_classes else part["mean"] for part in named.values()
            ],
            impurity: [part[impurity] for part in named.values()],
        }
    )
    sums = {}
    for name, part in list(named.items())[: 1 + MOST_SUMMANDS]:
        shares = [count / part["rows"] for count in sorted(part.get("counts", {}).values(), reverse=True)]
        working = entropy_sum(shares) if has_classes else f"Σ (y − {readable(part['mean'])})² / {part['rows']}"
        sums[f"{sign}({name})"] = f"{working} = {readable(part[impurity])}"
    summands = first_few([f"{part['rows']}/{rows}·{readable(part[impurity])}" for part in parts])
    before, after, gain, intrinsic = (readable(row[key]) for key in (impurity, "weighted", lead, "intrinsic_value"))
    sums["weighted"] = f"Σ |Dv|/|D|·{sign}(Dv) = {summands} = {after}"
    sums["gain" if has_classes else "reduction"] = f"{sign}(D) − weighted = {before} − {after} = {gain}"
    if has_classes:
        sums["gain"] += " bits"
        sums["IV"] = f"{entropy_sum([part['rows'] / rows for part in parts])} = {intrinsic}"
        sums["gain_ratio"] = f"gain / IV = {gain} / {intrinsic} = {readable(row['gain_ratio'])}"
    cut = "" if row["cut"] is None else f" It is cut where the {lead.replace('_', ' ')} is greatest."
    opening = printable(f"{row['column']} divides the {counted(rows, 'row')} into {counted(len(parts), 'part')}.{cut}")
    hidden = [f"… and {counted(len(parts) - MOST_PARTS, 'more part')}"] if parts[MOST_PARTS:] else []
    lines = [f"{name:10} = {working}" for name, working in sums.items()]
    return "\n".join([opening, "", fitted(table, width).to_text(), *hidden, "", *lines])
