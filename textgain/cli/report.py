import click

from textgain.analysis.audit import audit_study
from textgain.analysis.report import report_data, save_report
from textgain.analysis.study import Study
from textgain.cli import inputs, printing, selecting
from textgain.cli import options as shared
from textgain.cli.suggestions import remedy_command
from textgain.cli.wording import worded


@click.command("report", cls=shared.Command)
@shared.corpus
@shared.output("The page to write, as .html.", required=True)
@shared.test
@selecting.options
def command(corpus: tuple[str, ...], output: str, test: tuple[str, ...] = (), **options: object) -> None:
    """The page works offline.

    \b
    Example:
      textgain report corpora/english -k 50 -o report.html
    """
    shared.checked_output(output, (".html", ".htm"), corpus + test, options)
    source, held_out = inputs.with_test(corpus, test, options, labelled=False)
    study = Study(source, selecting.selection_of(source, options))
    findings = audit_study(study, held_out)
    remedy = findings.remedy
    advice = [*map(worded, remedy.advice), remedy_command(corpus, options, remedy)] if remedy else []
    save_report(report_data(study, findings, advice, worded), output)
    printing.summarize_selection(study.vocabulary, inputs.reading_notes(source, held_out), output)
