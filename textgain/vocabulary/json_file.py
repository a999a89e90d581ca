"""A vocabulary as one JSON object, with a line for each term. docs/formats.md describes it."""

from itertools import pairwise

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.files import PathLike, writing
from textgain.counts import saved
from textgain.vocabulary.vocabulary import Vocabulary

FORMAT = saved.Format("textgain-vocabulary", version=2, noun="vocabulary", command="select")


def write_vocabulary(vocabulary: Vocabulary, path: PathLike) -> None:
    head = FORMAT.header(vocabulary.counts, vocabulary.tokenizer, vocabulary.columns, vocabulary.groups is not None)
    head |= {"selection": vocabulary.selection, "terms_seen": vocabulary.terms_seen, "notes": vocabulary.notes}
    cells = vocabulary.counts.cells
    pairs, spans = np.column_stack([cells.indices, cells.data]), pairwise(cells.indptr.tolist())
    rows = (
        row | {"counts": pairs[start:end].tolist()} for row, (start, end) in zip(vocabulary.table(), spans, strict=True)
    )
    with writing(path) as file:
        file.write("{\n")
        file.writelines(f' "{key}": {saved.to_json(value)},\n' for key, value in head.items())
        if vocabulary.groups is not None:
            lists = map(saved.to_json, _group_lists(vocabulary.terms, vocabulary.groups))
            file.write(' "groups": [\n  ' + ",\n  ".join(lists) + "\n ],\n")
        file.write(' "terms": [\n  ' + ",\n  ".join(map(saved.to_json, rows)) + "\n ]\n}\n")


def read_vocabulary(path: PathLike) -> Vocabulary:
    with FORMAT.reading(path), open(path, "rb") as file:
        stored = FORMAT.parse(file.read(), path)
        rows = stored["terms"]
        terms = [row["term"] for row in rows]
        scores = np.array([row["score"] for row in rows], float)
        if not rows or len(set(terms)) < len(terms) or scores.ndim != 1 or not np.isfinite(scores).all():
            raise ValueError("its terms are missing, repeated or without scores")
        classes, in_class = np.array([pair for row in rows for pair in row["counts"]], np.int64).reshape(-1, 2).T
        offsets = arrays.offsets_of([len(row["counts"]) for row in rows])
        frequencies = np.array([row["documents"] for row in rows], np.int64)
        return Vocabulary(
            counts=saved.counts_from(stored, arrays.strings(terms), frequencies, (in_class, classes, offsets)),
            scores=scores,
            tokenizer=saved.tokenizer_from(stored),
            selection=dict(stored["selection"]),
            terms_seen=int(stored["terms_seen"]),
            notes=list(map(str, stored["notes"])),
            columns=saved.columns_from(stored),
            groups=_groups_from(stored, terms) if "groups" in stored else None,
            spellings=[str(row["spelling"]) for row in rows] if "spelling" in rows[0] else None,
        )


def _group_lists(terms: list[str], groups: Ints) -> list[list[str]]:
    lists: list[list[str]] = [[] for _ in range(groups.max() + 1)]
    for term, group in zip(terms, groups.tolist(), strict=True):
        lists[group].append(term)
    return lists


def _groups_from(stored: saved.Json, terms: list[str]) -> Ints:
    lists = stored["groups"]
    group_of = {term: group for group, members in enumerate(lists) for term in members}
    if not all(lists) or sum(map(len, lists)) != len(terms) or group_of.keys() != set(terms):
        raise ValueError("its groups do not hold each term once")
    # Cross-fitting chooses terms again, and a string in place of a list would name a file to open.
    if not all(isinstance(stored["selection"][name], list) for name in ("include", "exclude")):
        raise ValueError("its selection is not plain values")
    return np.array([group_of[term] for term in terms], np.int32)
