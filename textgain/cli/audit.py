from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted, listed


@click.command("audit")
@shared.corpus
@shared.test
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write the flagged terms as .txt, for --exclude; or the findings as .json, .csv or .tsv.",
)
@shared.form
@shared.selecting
def command(**options: Any) -> None:
    """Flag boilerplate, markup, duplicates, leaks and uneven classes. Nothing is deleted.

    \b
    Examples:
      textgain audit 20news/train --encoding latin-1 -o flagged.txt
      textgain audit fudan/train --test fudan/test --encoding gb18030 --errors replace
    """
    from textgain.analysis.audit import audit_study
    from textgain.cli import inputs, printing
    from textgain.table_files import TABLE_SUFFIXES, save_table, save_terms

    shared.check_outputs(options, output=(".txt", *TABLE_SUFFIXES))
    study, corpus = inputs.study(options)
    findings = audit_study(study, inputs.test_batches(options, corpus, labelled=False))
    if output := options["output"]:
        save_terms(findings.terms, output) if output.lower().endswith(".txt") else save_table(findings, output)
    printing.show(findings, options["form"], prose="\n\n".join(map(_paragraph, findings)) or "Nothing to flag.")
    flagged = counted(len(findings.terms), "flagged term") + (f" in {output}" if output else "")
    printing.summarize(study.counts, counted(len(findings), "finding"), flagged, notes=[*corpus.notes, *findings.notes])


def _paragraph(row: dict[str, Any]) -> str:
    from textgain.results import printable

    parts = {"terms": listed(row["terms"], 20), "example": row["example"], "place": row["place"], "fix": row["fix"]}
    lines = [f"  {name:8}{text}" for name, text in parts.items() if text]
    return "\n".join(
        map(printable, [f"{row['kind']}, {counted(row['documents'], 'document')}: {row['detail']}", *lines])
    )
