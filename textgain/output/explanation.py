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
            text = (
                f"{passage['before']}«{passage['match']}»{passage['after']}" if passage["match"] else passage["before"]
            )
            lines += [printable(f"{passage['place']} ({readable(passage['classes'])})"), "    " + printable(text)]
    return "\n".join(lines)


def verdict(row: Row) -> list[str]:
    cut = f"the last kept term, at rank {row['cut_rank']:,}, scores {readable(row['cut_score'])}"
    return [] if row["score"] is None else [f"Its {row['method']} score is {readable(row['score'])}; {cut}."]


def class_table(row: Row, most: int) -> Results:
    rows = [{HEADINGS[name]: value for name, value in entry.items()} for entry in row["classes"][:most]]
    hidden = len(row["classes"]) - len(rows)
    return Results(rows, list(rows[0]), [f"… and {hidden:,} more classes"] if hidden else [])


def arithmetic(row: Row) -> list[str]:
    n, frequency, first = row["all_documents"], row["documents"], row["classes"][0]
    lines = []
    if row["multilabel"]:
        lines.append(f"Each label is a yes/no class of its own. For {first['class']}:")
        shares = [
            [share, 1 - share] for share in (first["documents"] / n, first["p_given_present"], first["p_given_absent"])
        ]
    else:
        shares = [
            [entry[name] for entry in row["classes"]] for name in ("documents", "p_given_present", "p_given_absent")
        ]
        shares[0] = [size / n for size in shares[0]]
    if row["prior"] != "empirical":
        shares[0] = [1 / len(shares[0])] * len(shares[0])
    present = "mean over the classes of (with term / documents)" if row["prior"] == "balanced" else f"{frequency} / {n}"
    p, q, h, h_present, h_absent, h_conditional = (
        f"{row[name]:.6f}" for name in ("p_present", "p_absent", "h_class", "h_present", "h_absent", "h_conditional")
    )
    gain = first["gain"] if row["multilabel"] else row["gain"]
    lines += [
        f"P(t)    = {present} = {p}",
        f"P(¬t)   = 1 − P(t) = {q}",
        f"H(C)    = {_entropy_sum(shares[0])} = {h}",
        f"H(C|t)  = {_entropy_sum(shares[1])} = {h_present}",
        f"H(C|¬t) = {_entropy_sum(shares[2])} = {h_absent}",
        f"H(C|T)  = P(t)·H(C|t) + P(¬t)·H(C|¬t) = {p}·{h_present} + {q}·{h_absent} = {h_conditional}",
        f"IG      = H(C) − H(C|T) = {h} − {h_conditional} = {gain:.6f} bits",
    ]
    if row["multilabel"]:
        lines.append(f"The mean IG over the {len(row['classes']):,} labels is {row['gain']:.6f} bits.")
    a = first["with_term"]
    b, c = frequency - a, first["documents"] - a
    d = n - a - b - c
    return [
        *lines,
        f"For {first['class']}: A = {a} in it with the term, B = {b} elsewhere with it, C = {c} and D = {d} without",
        "χ²      = N·(AD − BC)² / ((A+B)(C+D)(A+C)(B+D))",
        f"        = {n}·({a}·{d} − {b}·{c})² / ({a + b}·{c + d}·{a + c}·{b + d}) = {abs(first['chi2']):.6f}",
    ]


def _entropy_sum(shares: list[float]) -> str:
    summands = [f"{share:.4f}·log₂ {share:.4f}" for share in shares if share > 0]
    return f"−({' + '.join(summands[:MOST_SUMMANDS] + ['…'] * (len(summands) > MOST_SUMMANDS)) or 0})"
