import click

from textgain import pipeline
from textgain._utils.results import ROWS_SHOWN, Results
from textgain._utils.settings import built_from
from textgain._utils.table_files import TABLE_SUFFIXES, save_table
from textgain._utils.wording import counted
from textgain.cli import inputs, printing
from textgain.cli import options as shared
from textgain.trimming.keywords import KeywordTrimmer

FEWEST_SHOWN, MOST_SHOWN = 3, 8 * ROWS_SHOWN  # for a class, and in all


@click.command("keywords", cls=shared.Command)
@shared.corpus
@shared.output("Write .csv, .tsv or .json.")
@shared.plot
@shared.form
@shared.scheduler
@shared.from_settings("Selecting", KeywordTrimmer, without=["include"])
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
      textgain keywords corpora/chinese -k 10
      textgain keywords fudan/train --encoding gb18030 --errors replace -o keywords.csv
    """
    output = shared.checked_output(shared.file_unless_dash(output), TABLE_SUFFIXES, corpus, options)
    shared.checked_output(plot, printing.PLOT_SUFFIXES, corpus, options)
    trimmer = built_from(KeywordTrimmer, options)
    with inputs.opened(corpus, scheduler, options) as source:
        tokenizer = inputs.tokenizer_of(source, options)
        table, counts, terms_seen = pipeline.pick_keywords(source.count(tokenizer), tokenizer, trimmer)
    printing.draw(table, plot)
    if output:
        save_table(table, output)
    if form or not output:
        printing.show(table, form, top=_heads(table, len(counts.classes)))
    notes = [*source.notes, *table.notes, *([] if table else ["no term points to a class; try --min-df 1"])]
    printing.summarize(
        counts, counted(terms_seen, "term") + " seen", counted(len(table), "keyword") + " kept", notes=notes
    )


def _heads(table: Results, classes: int) -> Results:
    """A terminal shows the head of every class, not the whole of the first."""
    each = max(2 * ROWS_SHOWN // classes, FEWEST_SHOWN)
    return Results([row for row in table if row["rank"] <= each][:MOST_SHOWN], table.columns)
