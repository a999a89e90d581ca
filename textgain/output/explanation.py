"""A term's explanation in words and sums that a reader can follow by hand."""

from textgain._utils.results import Results, Row, printable, readable

MOST_CLASSES, MOST_SUMMANDS = 30, 3
HEADINGS = {
    "class": "class",
    "documents": "documents",
    "with_term": "with term",
    "p_given_present": "P(C|t)",
    "p_given_absent": "P(C|¬t)",
    "chi2": "signed χ²",
    "gain": "IG",
}


def explanation_text(row: Row) -> str:
    lines = [printable(line) for line in (f"{row['term']}: {row['reason']}", *verdict(row))]
    if row["documents"]:
        table = class_table(row, MOST_CLASSES)
        lines += ["", table.to_text(), *table.notes, "", *map(printable, arithmetic(row)), ""]
        for passage in row["passages"]:
            lines += _passage_lines(passage)
    return "\n".join(lines)


def _passage_lines(passage: Row) -> list[str]:
    match = f"«{passage['match']}»" if passage["match"] else ""
    heading = f"{passage['place']} ({readable(passage['classes'])})"
    return [printable(heading), "    " + printable(passage["before"] + match + passage["after"])]


def verdict(row: Row) -> list[str]:
    cut = f"the last kept term, at rank {row['cut_rank']:,}, scores {readable(row['cut_score'])}"
    return [] if row["score"] is None else [f"Its {row['method']} score is {readable(row['score'])}; {cut}."]


def class_table(row: Row, most: int) -> Results:
    rows = [{HEADINGS[name]: value for name, value in entry.items()} for entry in row["classes"][:most]]
    hidden = len(row["classes"]) - len(rows)
    return Results(rows, list(rows[0]), [f"… and {hidden:,} more classes"] if hidden else [])


def arithmetic(row: Row) -> list[str]:
    if not row["multilabel"]:
        return [*_gain_lines(row, row["gain"]), *_chi_square_lines(row)]
    first = row["classes"][0]
    return [
        f"Each label is a yes/no class of its own. For {first['class']}:",
        *_gain_lines(row, first["gain"]),
        f"The mean IG over the {len(row['classes']):,} labels is {row['gain']:.6f} bits.",
        *_chi_square_lines(row),
    ]


def _gain_lines(row: Row, gain: float) -> list[str]:
    priors = _class_shares(row, "documents", out_of=row["all_documents"])
    if row["prior"] != "empirical":
        priors = [1 / len(priors)] * len(priors)
    if row["prior"] == "balanced":
        present = "mean over the classes of (with term / documents)"
    else:
        present = f"{row['documents']} / {row['all_documents']}"
    p, q, h, h_present, h_absent, h_conditional = (
        f"{row[name]:.6f}" for name in ("p_present", "p_absent", "h_class", "h_present", "h_absent", "h_conditional")
    )
    return [
        f"P(t)    = {present} = {p}",
        f"P(¬t)   = 1 − P(t) = {q}",
        f"H(C)    = {_entropy_sum(priors)} = {h}",
        f"H(C|t)  = {_entropy_sum(_class_shares(row, 'p_given_present'))} = {h_present}",
        f"H(C|¬t) = {_entropy_sum(_class_shares(row, 'p_given_absent'))} = {h_absent}",
        f"H(C|T)  = P(t)·H(C|t) + P(¬t)·H(C|¬t) = {p}·{h_present} + {q}·{h_absent} = {h_conditional}",
        f"IG      = H(C) − H(C|T) = {h} − {h_conditional} = {gain:.6f} bits",
    ]


def _class_shares(row: Row, column: str, out_of: int = 1) -> list[float]:
    """A column of the class table. With several labels, the first label's yes and no."""
    shares = [entry[column] / out_of for entry in row["classes"]]
    return [shares[0], 1 - shares[0]] if row["multilabel"] else shares


def _chi_square_lines(row: Row) -> list[str]:
    n, first = row["all_documents"], row["classes"][0]
    a = first["with_term"]
    b, c = row["documents"] - a, first["documents"] - a
    d = n - a - b - c
    return [
        f"For {first['class']}: A = {a} in it with the term, B = {b} elsewhere with it, C = {c} and D = {d} without",
        "χ²      = N·(AD − BC)² / ((A+B)(C+D)(A+C)(B+D))",
        f"        = {n}·({a}·{d} − {b}·{c})² / ({a + b}·{c + d}·{a + c}·{b + d}) = {abs(first['chi2']):.6f}",
    ]


def _entropy_sum(shares: list[float]) -> str:
    summands = [f"{share:.4f}·log₂ {share:.4f}" for share in shares if share > 0]
    if len(summands) > MOST_SUMMANDS:
        summands[MOST_SUMMANDS:] = ["…"]
    return f"−({' + '.join(summands) or 0})"
