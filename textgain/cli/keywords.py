from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("keywords")
@shared.corpus
@click.option("-k", type=shared.amount, metavar="N|all", help="Keywords for each class.  [default: 20]")
@click.option("--method", default="chi2", show_default=True, metavar="NAME", help="chi2, bns or odds-ratio.")
@click.option("-o", "--output", metavar="FILE", help="Write .csv, .tsv or .json.")
@shared.plot
@shared.form
@shared.scheduler
@shared.trimming(min_df=2)
@shared.tokenizing
@shared.reading
def command(**options: Any) -> None:
    """List each class's own keywords, by chi-square.

    \b
    Examples:
      textgain keywords corpora/chinese -k 10
      textgain keywords fudan/train --encoding gb18030 --errors replace -o keywords.csv
    """
    from textgain.cli import inputs, printing
    from textgain.results import ROWS_SHOWN, Results
    from textgain.selection import pick_keywords
    from textgain.table_files import TABLE_SUFFIXES, save_table

    shared.check_outputs(options, output=TABLE_SUFFIXES, plot=shared.PLOT_SUFFIXES)
    tokenizer, trimmer = inputs.tokenizer(options), shared.trimmer_of(options, 20)
    with inputs.counted(options, tokenizer) as (shards, notes, _):
        table, counts, seen = pick_keywords(shards, tokenizer, trimmer, options["method"])
    printing.draw(table, options["plot"])
    if options["output"]:
        save_table(table, options["output"])
    if options["form"] or not options["output"]:
        # A terminal shows the head of every class, not the whole of the first.
        each = max(2 * ROWS_SHOWN // len(counts.classes), 3)
        top = Results([row for row in table if row["rank"] <= each][: 8 * ROWS_SHOWN], table.columns)
        printing.show(table, options["form"], top)
    if not table:
        notes = [*notes, "no term points to a class; try --min-df 1"]
    printing.summarize(
        counts, counted(seen, "term") + " seen", counted(len(table), "keyword") + " kept", notes=[*notes, *table.notes]
    )
