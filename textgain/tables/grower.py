"""One grower for ID3, C4.5, CART and CHAID. There is no pruning, and there are no ensembles."""

from dataclasses import replace

import numpy as np

from textgain._utils import limits
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import as_messages, no_effect, option
from textgain.tables.nodes import Node, Tree
from textgain.tables.options import TreeOptions
from textgain.tables.problem import Problem
from textgain.tables.rules import RULES
from textgain.tables.splits import Split, Splitter


def grow(problem: Problem, options: TreeOptions) -> Tree:
    nodes: list[Node] = []
    waiting: list[tuple[Node | None, Ints, int]] = [(None, np.arange(len(problem.target.values)), 0)]
    while waiting:
        parent, rows, depth = waiting.pop()
        if parent:
            parent.children.append(len(nodes))
        node = Node(len(rows), problem.target.take(rows).summary())
        nodes.append(node)
        best = None if depth == options.max_depth else _best_split(problem, rows, options)
        if best is None:
            continue
        if depth == limits.MAX_DEPTH:
            raise InputError(f"the tree grows past {depth} levels; add {option('max_depth')} or {option('min_leaf')}")
        node.column, node.split = best
        parts = node.split.divide(rows, problem.columns[node.column].values)
        waiting += [(node, part, depth + 1) for part in reversed(parts)]
    empty_columns = [replace(column, values=column.values[:0].copy()) for column in problem.columns]
    measure = RULES[options.algorithm].measure(problem.target)
    return Tree(nodes, empty_columns, options.algorithm, measure, _notes(problem, options, nodes), problem.reading)


def _best_split(problem: Problem, rows: Ints, options: TreeOptions) -> tuple[int, Split] | None:
    """The column's position and its split, or None if these rows make a leaf."""
    rule, target, min_leaf = RULES[options.algorithm], problem.target.take(rows), options.min_leaf
    if len(rows) < 2 * min_leaf or np.ptp(target.values) == 0:
        return None
    measure = target.two_way if options.algorithm == "cart" else target.lead

    def candidate(at: int) -> Split | None:
        split = rule.split(Splitter(problem.columns[at].take(rows), target, min_leaf, [measure]), problem.mdl)
        return split if split and split.scores["smallest"] >= min_leaf else None

    found = column_map(candidate, problem.usable, len(rows))
    splits = {at: split for at, split in zip(problem.usable, found, strict=True) if split}
    best = rule.pick(splits, target)
    if best is None:
        return None
    scores = splits[best].scores
    # CART goes on through a split that gains nothing, since the next may: as in exclusive or.
    gains = scores[target.lead] > 0 or options.algorithm == "cart"
    is_significant = options.algorithm != "chaid" or scores["p_value"] <= options.alpha
    return (best, splits[best]) if gains and is_significant else None


def _notes(problem: Problem, options: TreeOptions, nodes: list[Node]) -> list[str]:
    notes, is_chaid = list(problem.notes), options.algorithm == "chaid"
    if options.alpha != TreeOptions.alpha and not is_chaid:
        notes += no_effect(["alpha"], "it is for chaid")
    if problem.mdl and options.algorithm in ("cart", "chaid"):
        notes += no_effect(["numeric"], f"{options.algorithm} cuts numbers by its own rule")
    if len(nodes) == 1 and options.max_depth != 0:
        insignificant = f"no split is significant at {option(alpha=options.alpha)}"
        notes.append(insignificant if is_chaid else "no one split gains anything")
    return as_messages(notes)
