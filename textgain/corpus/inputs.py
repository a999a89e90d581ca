"""The kinds of value that the library takes as texts and as labels."""

from collections.abc import Iterable, Sized

# A list, a generator, a NumPy array, or one pandas, Polars, Arrow or Dask column; for labels, also an indicator matrix.
TextsLike = Iterable[object] | Sized
LabelsLike = Iterable[object] | Sized
