"""A vocabulary as a file: one JSON object with a line for each term, or a compact archive. See docs/formats.md."""

import os
from itertools import pairwise
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.archives import VOCABULARY_HEADER, open_archive, read_array, read_strings, write_arrays
from textgain._utils.arrays import Floats, Ints
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, replacing, writing
from textgain.counts import TermCounts, saved
from textgain.counts.parts import FOLDS
from textgain.trimming.cross_fitting import CrossFit, Placement
from textgain.vocabulary.vocabulary import Vocabulary

FORMAT = saved.Format("textgain-vocabulary", version=3, noun="vocabulary", command="select")


def write_json(vocabulary: Vocabulary, path: PathLike) -> None:
    cells, cross_fit = vocabulary.counts.cells, vocabulary.cross_fit
    head = _header(vocabulary, least_version=3 if cross_fit else 1 if vocabulary.groups is None else 2)
    pairs, spans = np.column_stack([cells.indices, cells.data]), pairwise(cells.indptr.tolist())
    rows = (
        row | {"counts": pairs[start:end].tolist()} for row, (start, end) in zip(vocabulary.table(), spans, strict=True)
    )
    lists = {} if vocabulary.groups is None else {"groups": _group_lists(vocabulary.terms, vocabulary.groups)}
    tail = {} if cross_fit is None else _cross_fit_as_json(cross_fit)
    with writing(path) as file:
        file.write("{\n" + ",\n".join(f' "{key}": {saved.to_json(value)}' for key, value in head.items()))
        for key, items in {**lists, "terms": rows}.items():
            file.write(f',\n "{key}": [\n  ' + ",\n  ".join(map(saved.to_json, items)) + "\n ]")
        file.writelines(f',\n "{key}": {saved.to_json(value)}' for key, value in tail.items())
        file.write("\n}\n")


def write_zip(vocabulary: Vocabulary, path: PathLike) -> None:
    header, cross_fit = _header(vocabulary, least_version=3), vocabulary.cross_fit
    with replacing(path) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        saved.write_header(archive, VOCABULARY_HEADER, header)
        saved.write_shard(archive, 0, vocabulary.counts)
        write_arrays(archive, "0", {"scores": vocabulary.scores})
        if vocabulary.spellings is not None:
            write_arrays(archive, "0", {"spelling": arrays.strings(vocabulary.spellings)})
        if vocabulary.groups is not None:
            write_arrays(archive, "0", {"groups": vocabulary.groups.astype(np.int16)})
        if cross_fit is not None:
            others = arrays.strings(cross_fit.other_terms)
            write_arrays(archive, "folds", {"fingerprints": cross_fit.fingerprints, "other_term": others})
            for fold, placement in enumerate(cross_fit.placements):
                write_arrays(archive, f"folds/{fold}", placement._asdict())


def read(path: PathLike) -> Vocabulary:
    with FORMAT.reading(path):
        vocabulary = _read_zip(path) if os.path.isfile(path) and is_zipfile(path) else _read_json(path)
        _check(vocabulary)
    return vocabulary


def _header(vocabulary: Vocabulary, least_version: int) -> saved.Json:
    header = FORMAT.header(vocabulary.counts, vocabulary.tokenizer, vocabulary.columns, least_version)
    return header | {"selection": vocabulary.selection, "terms_seen": vocabulary.terms_seen, "notes": vocabulary.notes}


def _vocabulary(header: saved.Json, counts: TermCounts, scores: Floats) -> Vocabulary:
    return Vocabulary(
        counts=counts,
        scores=scores,
        tokenizer=saved.tokenizer_from(header),
        selection=dict(header["selection"]),
        terms_seen=int(header["terms_seen"]),
        notes=list(map(str, header["notes"])),
        columns=saved.columns_from(header),
    )


def _read_json(path: PathLike) -> Vocabulary:
    with open(path, "rb") as file:
        stored = FORMAT.parse(file.read(), path)
    rows = stored["terms"]
    terms = [row["term"] for row in rows]
    classes, in_class = np.array([pair for row in rows for pair in row["counts"]], np.int64).reshape(-1, 2).T
    offsets = arrays.offsets_of([len(row["counts"]) for row in rows])
    frequencies = np.array([row["documents"] for row in rows], np.int64)
    counts = saved.counts_from(stored, arrays.strings(terms), frequencies, (in_class, classes, offsets))
    vocabulary = _vocabulary(stored, counts, np.array([row["score"] for row in rows], float))
    if rows and "spelling" in rows[0]:
        vocabulary.spellings = [str(row["spelling"]) for row in rows]
    if "groups" in stored:
        vocabulary.groups = _groups_from(stored["groups"], terms)
        vocabulary.cross_fit = _cross_fit_from(stored) if stored["version"] >= 3 else None
    return vocabulary


def _read_zip(path: PathLike) -> Vocabulary:
    with open_archive(path) as archive:
        if VOCABULARY_HEADER not in (members := archive.namelist()):
            raise InputError(f"{path}: this archive is no vocabulary; unpack it, or write one with `textgain select`")
        header = FORMAT.parse(archive.read(VOCABULARY_HEADER), path)
        vocabulary = _vocabulary(header, saved.read_shard(archive, 0, header), read_array(archive, "0/scores", "f"))
        if "0/spelling_bytes.npy" in members:
            vocabulary.spellings = arrays.to_list(read_strings(archive, "0/spelling"))
        if "0/groups.npy" in members:
            vocabulary.groups = read_array(archive, "0/groups").astype(np.int32)
        if "folds/fingerprints.npy" in members:
            placements = [
                Placement(*(read_array(archive, f"folds/{fold}/{name}", "if") for name in Placement._fields))
                for fold in range(FOLDS)
            ]
            others = arrays.to_list(read_strings(archive, "folds/other_term"))
            vocabulary.cross_fit = CrossFit(read_array(archive, "folds/fingerprints", "u"), others, placements)
    return vocabulary


def _check(vocabulary: Vocabulary) -> None:
    size, groups, cross_fit = len(vocabulary), vocabulary.groups, vocabulary.cross_fit
    terms = arrays.concatenate([vocabulary.counts.terms, arrays.strings(cross_fit.other_terms if cross_fit else [])])
    has_scores = vocabulary.scores.shape == (size,) and np.isfinite(vocabulary.scores).all()
    if not size or not has_scores or len(pc.unique(terms)) < len(terms):
        raise ValueError("its terms are missing, repeated or without scores")
    if vocabulary.spellings is not None and len(vocabulary.spellings) != size:
        raise ValueError("its spellings are not one for each term")
    if groups is not None and (len(groups) != size or groups.max() >= size or not np.bincount(groups).all()):
        raise ValueError("its groups do not hold each term once")
    if cross_fit is None:
        return
    width = 0 if groups is None else groups.max() + 1
    is_sorted = (cross_fit.fingerprints[1:] > cross_fit.fingerprints[:-1]).all()
    if not is_sorted or len(cross_fit.placements) != FOLDS or not width:
        raise ValueError("its folds are not whole")
    for placement in cross_fit.placements:
        for values, limit in zip(placement, (len(terms), width, np.inf), strict=True):
            if values.shape != (len(placement.terms),) or not ((values >= 0) & (values < limit)).all():
                raise ValueError("its folds do not fit its terms and groups")


def _group_lists(terms: list[str], groups: Ints) -> list[list[str]]:
    lists: list[list[str]] = [[] for _ in range(groups.max() + 1)]
    for term, group in zip(terms, groups.tolist(), strict=True):
        lists[group].append(term)
    return lists


def _groups_from(lists: list[list[str]], terms: list[str]) -> Ints:
    group_of = {term: group for group, members in enumerate(lists) for term in members}
    if not all(lists) or sum(map(len, lists)) != len(terms) or group_of.keys() != set(terms):
        raise ValueError("its groups do not hold each term once")
    return np.array([group_of[term] for term in terms], np.int32)


def _cross_fit_as_json(cross_fit: CrossFit) -> saved.Json:
    return {
        # As text, since many readers of JSON would round numbers so large.
        "fingerprints": [f"{fingerprint:016x}" for fingerprint in cross_fit.fingerprints.tolist()],
        "other_terms": cross_fit.other_terms,
        "folds": [{name: values.tolist() for name, values in fold._asdict().items()} for fold in cross_fit.placements],
    }


def _cross_fit_from(stored: saved.Json) -> CrossFit:
    fingerprints = np.array([int(digits, 16) for digits in stored["fingerprints"]], np.uint64)
    placements = [
        Placement(
            np.array(fold["terms"], np.int32), np.array(fold["groups"], np.int32), np.array(fold["weights"], float)
        )
        for fold in stored["folds"]
    ]
    return CrossFit(fingerprints, list(map(str, stored["other_terms"])), placements)
