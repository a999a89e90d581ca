"""A tree's branches in words, and the whole tree as text or as Graphviz DOT."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from textgain._utils.arrays import Floats
from textgain._utils.results import printable, readable
from textgain._utils.wording import listed
from textgain.tables.ranking.splits import Split
from textgain.tables.reading.table import Column, iso_dates

Described = dict[str, Any]
LONGEST_CONDITION, MOST_CLASSES = 120, 30


def short_cuts(cuts: Floats, values: Floats) -> list[float]:
    """Round each cut to the fewest digits that move it by under a fiftieth of the gap between its two values."""
    shortest = []
    for cut in cuts.tolist():
        low, high = values[values <= cut].max(), values[values > cut].min()
        roundings = (float(f"{cut:.{digits}g}") for digits in range(1, 16))
        near = (rounded for rounded in roundings if low < rounded < high and abs(rounded - cut) < high / 50 - low / 50)
        shortest.append(next(near, cut))
    return shortest


def branches(split: Split, column: Column, shown_cuts: list[float] | None) -> Iterator[Described]:
    """Describe each branch: its condition in words, and its values or its exact bounds."""
    order = np.argsort(split.branches, kind="stable")
    for held in np.split(split.bins[order], np.cumsum(np.bincount(split.branches))[:-1]):
        missing_bin = len(column.categories) if split.cuts is None else len(split.cuts) + 1
        bins = [at for at in held.tolist() if at != missing_bin]
        exact: Described
        if split.cuts is None:
            exact = {"values": [column.categories[at].as_py() for at in bins]}
            test = f"= {exact['values'][0]}" if len(bins) == 1 else f"in {{{', '.join(map(str, exact['values']))}}}"
        else:
            cuts = iso_dates(split.cuts) if column.is_date else split.cuts.tolist()
            words = cuts if column.is_date else [f"{cut:.15g}" for cut in shown_cuts or cuts]
            exact = {"above": [None, *cuts][bins[0]], "up_to": [*cuts, None][bins[-1]]} if bins else {}
            sides = {">": [None, *words][bins[0]], "≤": [*words, None][bins[-1]]} if bins else {}
            test = " and ".join(f"{sign} {bound}" for sign, bound in sides.items() if bound) or "is present"
        missing = len(bins) < len(held)
        test = "is missing" if not bins else f"{test} or missing" if missing else test
        yield {"condition": f"{column.name} {test}", **exact, "missing": missing}


def _condition(node: Described) -> str:
    """Word a branch's condition for people, with a long list of values cut short."""
    condition, values = node["condition"], node.get("values", ())
    if len(condition) <= LONGEST_CONDITION or not values:
        return condition
    whole = ", ".join(map(str, values))
    head, _, tail = condition.rpartition(whole)
    return head + listed(values) + tail


def as_text(root: Described) -> str:
    def lines(node: Described, head: str, indent: str) -> Iterator[str]:
        yield printable(f"{head}{_condition(node) if 'condition' in node else 'all rows'}  {'  '.join(_facts(node))}")
        children = node.get("children", [])
        for at, child in enumerate(children, 1):
            last = at == len(children)
            yield from lines(child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "))

    return "\n".join(lines(root, "", ""))


def as_dot(root: Described) -> str:
    numbers = count()

    def lines(node: Described, own: int) -> Iterator[str]:
        yield f"  {own} [label={_quoted(*_facts(node))}{'' if 'children' in node else ', style=rounded'}];"
        for child in node.get("children", []):
            yield f"  {own} -> {(number := next(numbers))} [label={_quoted(_condition(child))}];"
            yield from lines(child, number)

    return "\n".join(["digraph tree {", "  node [shape=box];", *lines(root, next(numbers)), "}"])


def _facts(node: Described) -> list[str]:
    if "counts" in node:
        counts = [f"{listed([name])}: {rows}" for name, rows in node["counts"].items()]
        held = ", ".join(counts[:MOST_CLASSES]) + (
            f" and {len(counts) - MOST_CLASSES} more" if counts[MOST_CLASSES:] else ""
        )
    else:
        held = f"rows: {node['rows']}, mean: {node['prediction']:.6g}"
    if "children" not in node:
        return [f"[{held}]", f"→ {node['prediction']}" if "counts" in node else f"→ {node['prediction']:.6g}"]
    p_value = f", adjusted p {node['p_value']:.3g}" if "p_value" in node else ""
    return [f"[{held}]", f"split on {node['column']}, {node['measure']} {readable(node['score'])}{p_value}"]


def _quoted(*lines: str) -> str:
    escaped = (printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
