"""A term's explanation in words and sums that a reader can follow by hand."""

from textgain._utils.results import Results, Row, fitted, printable, readable
from textgain.keywords.table import q_text, ratio_text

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
MEANINGS = {
    "ig": "the bits that its presence tells about the class",
    "chi2": "its χ² for each class, averaged with the weights P(C)",
    "chi2-max": "its χ² for the class that it points to most",
    "gain-ratio": "its information gain, divided by the entropy of its own presence",
    "gini": "the Gini impurity that its presence removes",
    "bns": "the gap between the normal quantiles of its shares in and outside its best class",
    "odds-ratio": "the log₂ of its odds ratio for its best class",
    "df": "the number of documents that hold it",
    "round-robin": "its χ² for the class whose turn took it",
    "forward": "the gain that it added to the terms chosen before it",
    "bidirectional": "the gain that it added to the terms chosen before it",
    "backward": "its own information gain",
    "compact": "the squared error per document that it removed from a model of the terms chosen before it",
}


def explanation_text(row: Row, width: int | None = None) -> str:
    opening = [f"{row['term']}: {row['reason']}", lean(row), *verdict(row)]
    lines = [printable(line) for line in opening if line]
    if row["documents"]:
        table = class_table(row, MOST_CLASSES)
        lines += ["", fitted(table, width).to_text(), *table.notes, "", *map(printable, arithmetic(row)), ""]
        for passage in row["passages"]:
            lines += _passage_lines(passage)
    return "\n".join(lines)


def _passage_lines(passage: Row) -> list[str]:
    match = f"«{passage['match']}»" if passage["match"] else ""
    heading = f"{passage['place']} ({readable(passage['classes'])})"
    return [printable(heading), "    " + printable(passage["before"] + match + passage["after"])]


def lean(row: Row) -> str:
    """What the counts come to, in a plain sentence."""
    if not row["documents"]:
        return ""
    if row["class"] is None:
        return f"It is in {row['documents']:,} of the {row['all_documents']:,} documents, and points to no class."
    pointed = row["classes"][0]
    inside = _share(pointed["with_term"], pointed["documents"])
    outside = _share(row["documents"] - pointed["with_term"], row["all_documents"] - pointed["documents"])
    counts = f"it is in {inside} documents there, and in {outside} elsewhere"
    return f"It points to {pointed['class']}: {counts}. {_evidence(row)}"


def _evidence(row: Row) -> str:
    if row["ratio"] is None:
        return "No document of another class is like those that hold it."
    where = f"Among documents alike in {row['alike_in']}, its" if row["alike_in"] else "Its"
    if row["class"] != row["classes"][0]["class"]:
        where = f"But among documents alike in {row['alike_in']}, it leans another way. Its"
    sentence = f"{where} ratio for {row['class']} is {ratio_text(row)}, with 95% confidence"
    return f"{sentence}." if row["q_value"] is None else f"{sentence}, and q is {q_text(row).strip()}."


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}"


def verdict(row: Row) -> list[str]:
    if row["score"] is None:
        return []
    return [
        f"Its {row['method']} score is {readable(row['score'])}: {MEANINGS[row['method']]}.",
        f"The last kept term, at rank {row['cut_rank']:,}, scores {readable(row['cut_score'])}.",
    ]


def class_table(row: Row, most: int) -> Results:
    rows = [{HEADINGS[name]: value for name, value in entry.items()} for entry in row["classes"][:most]]
    hidden = len(row["classes"]) - len(rows)
    return Results(rows, list(rows[0]), [f"… and {hidden:,} more classes"] if hidden else [])


def arithmetic(row: Row) -> list[str]:
    """The sums that give the score come first. Any others say that they do not."""
    gain, chi_square = _all_gain_lines(row), _chi_square_lines(row)
    if row["method"] in ("ig", "backward"):
        return [*gain, *chi_square]
    if row["method"] == "chi2":
        return [*chi_square, _mean_chi_square_line(row)]
    if row["method"] == "chi2-max":
        return chi_square
    return [f"For comparison, its information gain and χ². They are not how {row['method']} ranks.", *gain, *chi_square]


def _mean_chi_square_line(row: Row) -> str:
    classes = row["classes"]
    is_empirical = row["prior"] == "empirical"
    weights = [entry["documents"] / row["all_documents"] if is_empirical else 1 / len(classes) for entry in classes]
    pairs = [(weight, abs(entry["chi2"])) for weight, entry in zip(weights, classes, strict=True)]
    summands = first_few([f"{weight:.4f}·{chi2:.4f}" for weight, chi2 in pairs])
    return f"score   = Σ P(C)·χ² = {summands} = {readable(sum(weight * chi2 for weight, chi2 in pairs))}"


def _all_gain_lines(row: Row) -> list[str]:
    if not row["multilabel"]:
        return _gain_lines(row, row["gain"])
    first = row["classes"][0]
    return [
        f"Each label is a yes/no class of its own. For {first['class']}:",
        *_gain_lines(row, first["gain"]),
        f"The mean IG over the {len(row['classes']):,} labels is {row['gain']:.6f} bits.",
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
        f"H(C)    = {entropy_sum(priors)} = {h}",
        f"H(C|t)  = {entropy_sum(_class_shares(row, 'p_given_present'))} = {h_present}",
        f"H(C|¬t) = {entropy_sum(_class_shares(row, 'p_given_absent'))} = {h_absent}",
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


def entropy_sum(shares: list[float]) -> str:
    return f"−({first_few([f'{share:.4f}·log₂ {share:.4f}' for share in shares if share > 0]) or 0})"


def first_few(summands: list[str]) -> str:
    return " + ".join(summands if len(summands) <= MOST_SUMMANDS else [*summands[:MOST_SUMMANDS], "…"])
