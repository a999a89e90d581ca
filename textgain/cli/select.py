import click

from textgain import pipeline
from textgain.cli import inputs, printing, selecting
from textgain.cli import options as shared
from textgain.vocabulary.vocabulary import SUFFIXES


@click.command("select", cls=shared.Command)
@shared.corpus
@shared.output("Write .json or a compact .zip, to apply later; or .txt, .csv or .tsv.")
@shared.plot
@shared.form
@shared.scheduler
@selecting.options
def command(
    corpus: tuple[str, ...],
    output: str | None = None,
    plot: str | None = None,
    form: str | None = None,
    scheduler: str | None = None,
    **options: object,
) -> None:
    """\b
    Examples:
      textgain select corpora/english -k 100 -o vocab.json
      textgain select corpora/english --groups 6 -o groups.zip
      textgain select 20news/train --encoding latin-1 --ngrams 2 -k 5%
    """
    output = shared.checked_output(shared.file_unless_dash(output), SUFFIXES, corpus, options)
    shared.checked_output(plot, printing.PLOT_SUFFIXES, corpus, options)
    with inputs.opened(corpus, scheduler, options) as source:
        vocabulary = pipeline.select(source, selecting.selection_of(source, options)).vocabulary
    printing.draw(vocabulary, plot)
    if output:
        vocabulary.save(output)
    if form or not output:
        groups = "" if vocabulary.groups is None else vocabulary.group_table().to_text()
        printing.show(vocabulary.table(), form, prose=groups)
    printing.summarize_selection(vocabulary, source.notes, output)
