"""Each class's keywords as a table, with the evidence for them."""

from collections.abc import Sequence

from textgain._utils import arrays
from textgain._utils.results import ROWS_SHOWN, Results, Row
from textgain._utils.wording import counted, option
from textgain.counts import TermCounts
from textgain.scoring.significance import Discoveries, cell_p_values, share_ratios
from textgain.trimming.keywords import Keywords, KeywordTrimmer

USUAL_RATE = 0.05  # of false discoveries
FEWEST_SHOWN = 3  # for each class


class KeywordTable(Results):
    """People are shown the head of every class, in the few columns that they read."""

    def for_people(self) -> Results:
        each = max(2 * ROWS_SHOWN // max(len({row["class"] for row in self}), 1), FEWEST_SHOWN)
        names = ["class", "rank", "term", *["spelling"] * ("spelling" in self.columns)]
        rows = [{name: row[name] for name in names} | _evidence(row) for row in self if row["rank"] <= each]
        return Results(rows, [*names, "in class", "elsewhere", "ratio (95%)", "q"], self.notes)

    def __repr__(self) -> str:
        return self.for_people().as_text(None, len(self))

    def _repr_html_(self) -> str:
        return self.for_people().as_html(None, len(self))


def keyword_table(
    counts: TermCounts, keywords: Keywords, discoveries: Discoveries, spellings: list[str] | None
) -> KeywordTable:
    """`spellings` has one for each keyword."""
    in_class, documents = counts.cells.data[keywords.cells], counts.frequencies[keywords.rows]
    sizes = counts.class_sizes[keywords.classes]
    ratios = share_ratios(in_class, sizes, documents - in_class, counts.documents - sizes)
    p_values = cell_p_values(counts, keywords.cells)
    columns: dict[str, Sequence[object]] = {
        "class": [counts.classes[position] for position in keywords.classes.tolist()],
        "rank": (keywords.ranks + 1).tolist(),
        "term": arrays.to_list(arrays.take(counts.terms, keywords.rows)),
        "score": keywords.scores.tolist(),
        "documents": documents.tolist(),
        "in_class": in_class.tolist(),
        "share_in": (in_class / sizes).tolist(),
        "share_out": ((documents - in_class) / (counts.documents - sizes)).tolist(),
        "ratio": ratios.ratio.tolist(),
        "ratio_low": ratios.low.tolist(),
        "ratio_high": ratios.high.tolist(),
        "p_value": p_values.tolist(),
        "q_value": discoveries.q_of(p_values).tolist(),
    }
    if spellings is not None:
        columns["spelling"] = spellings
    return KeywordTable(Results.of_columns(columns), list(columns))


def chance_note(table: Results, trimmer: KeywordTrimmer) -> list[str]:
    if not table and trimmer.fdr is not None:
        return [f"chance could explain every term's lean, at {option(fdr=trimmer.fdr)}"]
    if not table:
        if trimmer.min_words > 1:
            return [f"no term of {trimmer.min_words} words or more points to a class; lower {option('min_words')}"]
        return ["no term points to a class" + ("" if trimmer.min_df == 1 else f"; try {option(min_df=1)}")]
    rate = trimmer.fdr or USUAL_RATE
    doubtful = sum(row["q_value"] > rate for row in table)
    note = f"chance could explain {doubtful:,} of the {counted(len(table), 'keyword')} (those with q above {rate})"
    return [f"{note}, which {option(fdr=rate)} leaves out" if doubtful else note]


def _evidence(row: Row) -> Row:
    ratio, low, high = (f"{row[name]:,.{int(row[name] < 10)}f}" for name in ("ratio", "ratio_low", "ratio_high"))
    return {
        "in class": f"{row['share_in']:8.1%}",
        "elsewhere": f"{row['share_out']:9.2%}",
        "ratio (95%)": f"{ratio} ({low}–{high})",
        "q": "<0.001" if row["q_value"] < 0.001 else f"{row['q_value']:6.3f}",
    }
