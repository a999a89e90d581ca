import click

from textgain import pipeline
from textgain._utils.results import ROWS_SHOWN, Results
from textgain._utils.settings import built_from
from textgain._utils.table_files import TABLE_SUFFIXES, save_table
from textgain._utils.wording import counted
from textgain.cli import inputs, printing, selecting
from textgain.cli import options as shared
from textgain.trimming.keywords import KeywordTrimmer

MOST_SHOWN = 8 * ROWS_SHOWN


@click.command("keywords", cls=shared.Command)
@shared.corpus
@shared.output("Write .csv, .tsv or .json.")
@shared.plot
@shared.form
@shared.scheduler
@shared.from_settings("Selecting", KeywordTrimmer, without=["include"])
@selecting.excluding
@inputs.reading
@inputs.tokenizing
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
      textgain keywords corpora/chinese -k 10 --stop-words chinese
      textgain keywords reviews.csv --phrases --min-words 2 --fdr 0.05
      textgain keywords fudan/train --encoding gb18030 --errors replace -o keywords.csv
    """
    output = shared.checked_output(shared.file_unless_dash(output), TABLE_SUFFIXES, corpus, options)
    shared.checked_output(plot, printing.PLOT_SUFFIXES, corpus, options)
    trimmer = built_from(KeywordTrimmer, selecting.with_excluded_terms(options))
    with inputs.opened(corpus, scheduler, options) as source:
        tokenizer = inputs.tokenizer_of(source, options)
        table, counts, terms_seen = pipeline.pick_keywords(
            pipeline.count(source, tokenizer, trimmer), tokenizer, trimmer
        )
    printing.draw(table, plot)
    if output:
        save_table(table, output)
    if form or not output:
        heads = table.for_people()
        printing.show(table, form, top=Results(heads[:MOST_SHOWN], heads.columns))
    notes = [*source.notes, *table.notes]
    printing.summarize(
        counts, counted(terms_seen, "term") + " seen", counted(len(table), "keyword") + " kept", notes=notes
    )
