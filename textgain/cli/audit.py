import click

from textgain._utils.results import Row, printable
from textgain._utils.table_files import TABLE_SUFFIXES, save_table, save_terms
from textgain._utils.wording import counted, listed
from textgain.analysis.audit import audit_study
from textgain.analysis.study import Study
from textgain.cli import inputs, printing, selecting
from textgain.cli import options as shared
from textgain.cli.suggestions import remedy_command
from textgain.cli.wording import worded


@click.command("audit", cls=shared.Command)
@shared.corpus
@shared.test
@shared.output("Write the flagged terms as .txt, for --exclude; or the findings as .json, .csv or .tsv.")
@shared.form
@selecting.options
def command(
    corpus: tuple[str, ...],
    test: tuple[str, ...] = (),
    output: str | None = None,
    form: str | None = None,
    **options: object,
) -> None:
    """Nothing is deleted. It ends with the select command that removes every flagged term.

    \b
    Examples:
      textgain audit 20news/train --encoding latin-1 -o flagged.txt
      textgain audit fudan/train --test fudan/test --encoding gb18030 --errors replace
    """
    output = shared.checked_output(shared.file_unless_dash(output), (".txt", *TABLE_SUFFIXES), corpus + test, options)
    source, held_out = inputs.with_test(corpus, test, options, labelled=False)
    study = Study(source, selecting.selection_of(source, options))
    findings = audit_study(study, held_out)
    for row in findings:
        row["fix"] = worded(row["fix"])
    if output and output.lower().endswith(".txt"):
        save_terms(findings.terms, output)
    elif output:
        save_table(findings, output)
    printing.show(findings, form, prose="\n\n".join(map(_paragraph, findings)) or "Nothing to flag.")
    flagged = counted(len(findings.terms), "flagged term") + (f" in {output}" if output else "")
    notes = [*inputs.reading_notes(source, held_out), *findings.notes]
    printing.summarize(study.counts, counted(len(findings), "finding"), flagged, notes=notes)
    if findings.remedy:
        for sentence in findings.remedy.advice:
            printing.say(sentence)
        printing.say("  " + remedy_command(corpus, options, findings.remedy, output))


def _paragraph(row: Row) -> str:
    heading = f"{row['kind']}, {counted(row['documents'], 'document')}: {row['detail']}"
    parts = {"terms": listed(row["terms"], 20), "example": row["example"], "place": row["place"], "fix": row["fix"]}
    return "\n".join(map(printable, [heading, *(f"  {name:8}{text}" for name, text in parts.items() if text)]))
