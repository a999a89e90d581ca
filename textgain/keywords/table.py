"""A table of keywords, and how people are shown its rows."""

from textgain._utils.results import ROWS_SHOWN, Results, Row
from textgain._utils.wording import listed
from textgain.tokenize.normalize import normalize

FEWEST_SHOWN, MOST_SHOWN = 3, 8 * ROWS_SHOWN  # rows, of each class and in all


class KeywordTable(Results):
    """A table of keywords. People are shown the head of every class, in the few columns that they read."""

    def for_people(self) -> Results:
        each = max(2 * ROWS_SHOWN // max(len({row["class"] for row in self}), 1), FEWEST_SHOWN)
        rows = [_for_people(row) for row in self if row["rank"] <= each][:MOST_SHOWN]
        return Results(rows, ["class", "rank", "term", "in class", "elsewhere", "ratio (95%)", "q"], self.notes)

    def __repr__(self) -> str:
        return self.for_people().as_text(None, len(self))

    def _repr_html_(self) -> str:
        return self.for_people().as_html(None, len(self))


def _for_people(row: Row) -> Row:
    return {
        "class": row["class"],
        "rank": row["rank"],
        "term": as_written(row) + (f" (also {listed(row['variants'], 2)})" if row.get("variants") else ""),
        "in class": f"{row['share_in']:8.1%}",
        "elsewhere": f"{row['share_out']:9.2%}",
        "ratio (95%)": ratio_text(row),
        "q": q_text(row),
    }


def as_written(row: Row) -> str:
    """A row's term as the texts spell it. A stem stands beside its commonest word."""
    term, spelling = row["term"], str(row.get("spelling", row["term"]))
    return spelling if term in (spelling, normalize(spelling)) else f"{spelling} ({term})"


def ratio_text(row: Row) -> str:
    """The ratio with its interval. A term that is nowhere else has no ratio, only the least that it could be."""
    times, low, high = (f"{row[name]:,.{int(row[name] < 10)}f}" for name in ("ratio", "ratio_low", "ratio_high"))
    return f"{times} ({low}–{high})" if row["share_out"] else f"≥{low}"


def q_text(row: Row) -> str:
    return "<0.001" if row["q_value"] < 0.001 else f"{row['q_value']:6.3f}"
