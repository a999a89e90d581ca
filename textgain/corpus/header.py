"""From the first rows of a grid: which one is the header, and what the columns are called."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from statistics import median_high

from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option
from textgain.corpus.names import USUAL_NAMES, has_usual_names, name_key
from textgain.corpus.options import ReadOptions

MOST_TITLE_ROWS = 10

Row = list[str]
HeaderTest = Callable[[list[Row]], bool]  # whether the first of some rows names the columns, by its own content


def names_columns(rows: list[Row], options: ReadOptions, earlier_text: Sequence[str]) -> bool:
    """Whether the first row is a header: it holds a name that the user gave, or usual names."""
    given = {name_key(str(name)) for name in (*options.text_columns, *options.label_columns, *earlier_text)}
    keys = list(map(name_key, rows[0]))
    if any(key in given and key and not key.isdigit() for key in keys):
        return True
    usual = sum(key in USUAL_NAMES for key in keys)
    # One such name in a row whose values recur is a class, or a text, that happens to be called "review".
    others = [row for row in rows if list(map(name_key, row)) != keys]
    recurs = any(key and key == name_key(cell) for row in others for key, cell in zip(keys, row, strict=False))
    return usual > 1 or (usual == 1 and not recurs)


def title_count(rows: list[Row], options: ReadOptions, is_header: HeaderTest, where: str, numbers: list[int]) -> int:
    """How many rows stand above the header. A row is passed over only where the one below proves to be the header."""
    if options.skip_rows is not None or options.header is False:
        return 0
    count = _title_like_count(rows)
    usual_header = next((at for at, row in enumerate(rows[: MOST_TITLE_ROWS + 1]) if has_usual_names(row)), 0)
    if usual_header > count:  # something that looks like data stands above it
        raise _title_or_row(rows[count], where, numbers[count], numbers[usual_header])
    first_full = _first_full_row(rows)
    if first_full > count and is_header(rows[first_full:]):  # such as a line with an author and a date
        raise _title_or_row(rows[count], where, numbers[count], numbers[first_full])
    is_sparse_table = count == len(rows) or count > MOST_TITLE_ROWS
    if not count or is_sparse_table:
        return 0
    if is_header(rows[count:]):
        return count
    if is_header(rows):
        return 0
    are_too_short_for_header = 2 * max(map(len, rows[:count])) <= _usual_width(rows)
    if options.header and are_too_short_for_header:
        return count
    raise _title_or_row(rows[0], where, numbers[0], numbers[count])


def _first_full_row(rows: list[Row]) -> int:
    """The first that fills over half as many cells as most do; or 0, if none is near the top or the table is narrow."""
    usual_filled = median_high(map(_filled, rows))
    near_the_top = rows[: MOST_TITLE_ROWS + 1] if usual_filled >= 4 else []
    return next((at for at, row in enumerate(near_the_top) if 2 * _filled(row) > usual_filled), 0)


def _title_like_count(rows: list[Row]) -> int:
    """How many of the first rows fill few cells, not the last, and start with a value that no fuller row repeats."""
    last_column, usual_filled = _usual_width(rows) - 1, median_high(map(_filled, rows))

    def is_title_like(row: Row) -> bool:
        if 2 * _filled(row) > max(usual_filled, 2) or _filled(row[last_column:]):
            return False
        return not row[0] or not any(other[0] == row[0] and _filled(other) > _filled(row) for other in rows)

    return len(list(takewhile(is_title_like, rows[: MOST_TITLE_ROWS + 1])))


def _title_or_row(row: Row, where: str, number: int, start_below: int) -> InputError:
    return InputError(
        f"{where} {number}: {listed(filter(None, row))!r} may be a title or a row of the table; add"
        f" {option(skip_rows=start_below - 1)} if the table starts below, or {option(skip_rows=number - 1)} if it"
        " starts here"
    )


def header_names(rows: list[Row]) -> list[str]:
    """R leaves the column of row numbers out of the header."""
    header, *data = rows
    has_row_numbers = len(header) > 1 and all(
        len(row) == len(header) + 1 and row[0].isdigit() and row[-1] for row in data
    )
    is_unique = len({row[0] for row in data}) == len(data) > 1
    return [""] * (has_row_numbers and is_unique) + [cell.strip() for cell in header]


def numbered_names(rows: list[Row]) -> list[str]:
    """A trailing delimiter makes a last column that holds nothing, which gets no name."""
    width = named = _usual_width(rows)
    while named > 1 and not any(_filled(row[named - 1 : named]) for row in rows):
        named -= 1
    return [str(number) for number in range(1, named + 1)] + [""] * (width - named)


def _usual_width(rows: list[Row]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
