from typing import Any

import click

from textgain.cli import options as shared


@click.command("report")
@shared.corpus
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@shared.test
@shared.selecting
def command(**options: Any) -> None:
    """Write one HTML page that works offline: the ranking, keywords, charts and audit.

    \b
    Example:
      textgain report corpora/english -k 50 -o report.html
    """
    from textgain.analysis.report import report_data, save_report
    from textgain.cli import inputs, printing

    shared.check_outputs(options, output=(".html", ".htm"))
    study, corpus = inputs.study(options)
    save_report(report_data(study, corpus, inputs.test_batches(options, corpus, labelled=False)), options["output"])
    printing.summarize_selection(study.vocabulary, corpus.notes, options["output"])
