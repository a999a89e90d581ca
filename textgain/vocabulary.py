"""The stored result of a selection, and applying it to new text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from textgain import arrays, saved
from textgain.arrays import Floats, Sparse
from textgain.corpus import as_batches
from textgain.corpus.batch import Batch, Texts, documents_of, sizes_of
from textgain.corpus.layout import Columns
from textgain.counts import TermCounts
from textgain.errors import InputError, check_flag
from textgain.files import PathLike, suffix_of, writing
from textgain.matrix import kept_terms, term_matrix
from textgain.parallel import thread_map
from textgain.results import Results
from textgain.scoring import pointed_classes
from textgain.table_files import TABLE_SUFFIXES, save_table, save_terms
from textgain.tokenize import Tokenizer
from textgain.tokenize.words import has_han

COLUMNS = ("rank", "term", "score", "documents", "class")
SUFFIXES = (".txt", *TABLE_SUFFIXES)
FORMAT = saved.Format("textgain-vocabulary", version=1, noun="vocabulary", command="select")
# Below this many characters, a loop over the tokenizer beats the batch engine's fixed cost.
SMALL_BATCH = 6000


@dataclass(eq=False, repr=False)
class Vocabulary:
    """The kept terms, best first, with their scores, their counts and the tokenizer that made them."""

    counts: TermCounts
    scores: Floats
    tokenizer: Tokenizer
    selection: dict[str, Any]  # the method and the trimming options, for the record
    terms_seen: int
    notes: list[str] = field(default_factory=list)
    columns: Columns = Columns()  # of the file that it was chosen from, to take again from new files  # noqa: RUF009

    @cached_property
    def terms(self) -> list[str]:
        return list(self.counts.terms.to_pylist())

    def __len__(self) -> int:
        return len(self.counts)

    def table(self) -> Results:
        """A row a term: its rank, its score, its documents and the class that it points to."""
        ranks, counts = range(1, len(self) + 1), self.counts
        columns = ranks, self.terms, self.scores.tolist(), counts.frequencies.tolist(), pointed_classes(counts)
        rows = (dict(zip(COLUMNS, row, strict=True)) for row in zip(*columns, strict=True))
        return Results(rows, COLUMNS, self.notes)

    def to_pandas(self) -> Any:
        return self.table().to_pandas()

    def transform(self, texts: Any, *, binary: bool = True, jobs: int | None = None) -> Sparse:
        """A SciPy CSR matrix, documents × terms in rank order: 0 and 1, or counts if not `binary`."""
        check_flag("binary", binary)
        if type(texts) is list and len(texts) == 1 and type(texts[0]) is str and len(texts[0]) < SMALL_BATCH:
            self.check_text()
            return self._few_rows(texts, binary)
        return self.stack(thread_map(lambda batch: self.rows(batch.text_column, binary), self.batches(texts), jobs))

    def batches(self, texts: Any, labels: Any = None) -> Iterator[Batch]:
        """New documents, read as those were that the terms came from."""
        for batch in as_batches(texts, labels, labelled=False, columns=self.columns):
            if not isinstance(batch.text_column, list) and sizes_of(batch.text_column).any():
                self.check_text()
            yield batch

    def check_text(self) -> None:
        """Refuse uncut text where the terms came from ready tokens that the tokenizer would not make."""
        if self._foreign_term is not None:
            raise InputError(
                f"the terms came from lists of tokens, such as {self._foreign_term!r}, which cutting a text may not"
                " give; give lists of tokens here too, or fit on texts with your function as the tokenizer"
            )

    @cached_property
    def _foreign_term(self) -> str | None:
        if not self.counts.from_tokens:
            return None
        words = (word for term in self.terms for word in (term.split() if self.tokenizer.ngrams > 1 else [term]))
        is_built_in = not (self.tokenizer.splitter or self.tokenizer.token_pattern)
        return next(
            (word for word in words if self.tokenizer.cut(word) != [word] or (is_built_in and has_han(word))), None
        )

    def featuresets(self, texts: Any, labels: Any = None) -> list[Any]:
        """For NLTK's classifiers: {term: True} for each text, paired with its label if it has one."""
        sets: list[Any] = []
        for batch in self.batches(texts, labels):
            for terms, label in zip(
                kept_terms(batch.text_column, self.tokenizer, self.counts.terms), batch.label_column, strict=True
            ):
                features = dict.fromkeys(terms, True)
                sets.append(features if label is None else (features, label))
        return sets

    def rows(self, documents: Texts, binary: bool) -> Sparse:
        """The matrix of one batch."""
        if len(documents) + sizes_of(documents).sum() > SMALL_BATCH:
            return finished(term_matrix(documents, self.tokenizer).restrict(self.counts.terms), binary)
        return self._few_rows(documents_of(documents), binary)

    def _few_rows(self, documents: Sequence[Any], binary: bool) -> Sparse:
        columns: list[int] = []
        repeats: list[int] = []
        offsets, index = [0], self._index
        for document in documents:
            found = [index[term] for term in self.tokenizer(document) if term in index]
            columns += sorted(set(found))
            if not binary:
                repeats += map(Counter(found).__getitem__, columns[offsets[-1] :])
            offsets.append(len(columns))
        values = np.ones(len(columns), np.int64) if binary else np.array(repeats, np.int64)
        parts = values, np.array(columns, np.int32), np.array(offsets, np.int32)
        if len(documents) != 1:
            return sparse.csr_matrix(parts, shape=(len(documents), len(index)))
        row = copy(self._empty_row)  # SciPy's checks would take longer than the rest of serving one document
        row.data, row.indices, row.indptr = parts
        return row

    def stack(self, blocks: Iterable[Sparse]) -> Sparse:
        blocks = list(blocks) or [self.rows([], binary=True)]
        return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")

    def save(self, path: PathLike) -> None:
        """Write .json, which `load` reads back; or the terms as .txt; or the table as .csv or .tsv."""
        suffix = suffix_of(path, SUFFIXES)
        if suffix == ".json":
            self._save_json(path)
        elif suffix == ".txt":
            save_terms(self.terms, path)
        else:
            save_table(self.table(), path)

    def _save_json(self, path: PathLike) -> None:
        cells = self.counts.cells
        pairs, offsets = np.column_stack([cells.indices, cells.data]).tolist(), cells.indptr.tolist()
        head = FORMAT.header(self.counts, self.tokenizer, self.columns)
        head |= {"selection": self.selection, "terms_seen": self.terms_seen, "notes": self.notes}
        rows = (row | {"counts": pairs[offsets[at] : offsets[at + 1]]} for at, row in enumerate(self.table()))
        with writing(path) as file:
            file.write("{\n" + "".join(f' "{key}": {saved.to_json(value)},\n' for key, value in head.items()))
            file.write(' "terms": [\n  ' + ",\n  ".join(map(saved.to_json, rows)) + "\n ]\n}\n")

    @staticmethod
    def load(path: PathLike) -> "Vocabulary":
        """Read a .json vocabulary. Loading runs no code and opens no other file."""
        with FORMAT.reading(path), open(path, "rb") as file:
            stored = FORMAT.parse(file.read(), path)
            rows = stored["terms"]
            terms = [row["term"] for row in rows]
            scores = np.array([row["score"] for row in rows], float)
            if not rows or len(set(terms)) < len(terms) or scores.ndim != 1 or not np.isfinite(scores).all():
                raise ValueError("its terms are missing, repeated or without scores")
            pairs = np.array([pair for row in rows for pair in row["counts"]], np.int64).reshape(-1, 2)
            offsets = arrays.offsets_of([len(row["counts"]) for row in rows])
            frequencies = np.array([row["documents"] for row in rows], np.int64)
            counts = saved.counts_from(stored, arrays.strings(terms), frequencies, (pairs[:, 1], pairs[:, 0], offsets))
            record = dict(stored["selection"]), int(stored["terms_seen"]), list(map(str, stored["notes"]))
            return Vocabulary(counts, scores, saved.tokenizer_from(stored), *record, saved.columns_from(stored))

    @cached_property
    def _index(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def _empty_row(self) -> Sparse:
        return sparse.csr_matrix((1, len(self)), dtype=np.int64)

    def __getstate__(self) -> dict[str, Any]:
        return {kept.name: getattr(self, kept.name) for kept in fields(self)}

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def finished(occurrences: Sparse, binary: bool) -> Sparse:
    """The form that scikit-learn's vectorizers give: a CSR matrix of int64 with sorted columns."""
    ordered = occurrences.tocsr()
    values = np.ones(ordered.nnz, np.int64) if binary else ordered.data.astype(np.int64)
    return sparse.csr_matrix((values, ordered.indices, ordered.indptr), shape=ordered.shape)
