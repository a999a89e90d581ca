"""Which documents are alike, so that classes are compared only among them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.settings import COLUMNS, Flag, SeveralLists, Text, check_settings, setting
from textgain._utils.wording import option
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import spellings_of
from textgain.corpus.options import ColumnName, as_list
from textgain.counts.matrix import TermMatrix
from textgain.counts.parts import count_by_part
from textgain.counts.term_counts import Membership, TermCounts

BANDS_A_DOUBLING = 4  # of length

Within = ColumnName | LabelsLike | None


class ColumnOrValues(Text):
    def check(self, name: str, value: object) -> None:
        """Any value will do, as the source checks those that it is given."""


@dataclass
class Strata:
    within: Within = setting(
        None,
        ColumnOrValues(COLUMNS.metavar, repeats=True),
        "Compare classes only among documents that agree in this column, such as the product.",
    )
    within_length: bool = setting(False, Flag(), "Compare classes only among documents of like length.")

    def __post_init__(self) -> None:
        check_settings(self)

    def __bool__(self) -> bool:
        return self.within is not None or self.within_length

    def __str__(self) -> str:
        """What makes documents alike, in words."""
        are_names = isinstance(self.within, str | int | SeveralLists | None)
        names = list(map(str, as_list(self.within))) if are_names else ["the given values"]
        return " and ".join(names + ["length"] * self.within_length)

    def count(self, matrix: TermMatrix, batch: Batch) -> TermCounts:
        return count_by_part(matrix, Membership.of(batch.label_column), self.of(matrix, batch.kept.values()))

    def of(self, matrix: TermMatrix, columns: Collection[pa.Array]) -> Ints:
        """A number for each document, which is the same for those of one stratum."""
        if self.within is not None and not columns:
            raise InputError(
                f"{option('within')} names a column, and these documents have none; give a table such as a CSV file,"
                " or in the library a value for each document"
            )
        bands = BANDS_A_DOUBLING * np.log2(1 + cast(Ints, matrix.lengths)) * self.within_length
        cells = [pc.utf8_trim_whitespace(spellings_of(column)) for column in columns]
        names = pc.binary_join_element_wise(
            *cells, arrays.as_strings(arrays.to_arrow(bands.astype(int))), arrays.string("\x1f")
        )
        distinct, ids = arrays.encode(names)
        return arrays.hashes(pc.utf8_normalize(distinct, "NFC")).view(np.int64)[ids]


class StrataParameters(TypedDict, total=False):
    within: Within
    within_length: bool
