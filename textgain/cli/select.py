from typing import Any

import click

from textgain.cli import options as shared


@click.command("select")
@shared.corpus
@click.option("-o", "--output", metavar="FILE", help="Write .json (to apply later), .txt, .csv or .tsv.")
@shared.plot
@shared.form
@shared.scheduler
@shared.selecting
def command(**options: Any) -> None:
    """Choose the vocabulary that best tells the classes apart.

    \b
    Examples:
      textgain select corpora/english -k 100 -o vocab.json
      textgain select 20news/train --encoding latin-1 --ngrams 2 -k 5%
    """
    from textgain.cli import inputs, printing
    from textgain.selection import fit, select
    from textgain.vocabulary import SUFFIXES

    shared.check_outputs(options, output=SUFFIXES, plot=shared.PLOT_SUFFIXES)
    selection = inputs.selection_of(options)
    if inputs.has_only_counts(options):
        selection.check_counts_suffice()
        with inputs.counted(options, selection.tokenizer) as (shards, notes, columns):
            vocabulary = select(shards, selection)
    else:
        corpus = inputs.open_corpus(options)
        vocabulary, notes = fit(printing.progress(corpus.batches()), selection, options["jobs"])[0], corpus.notes
        columns = corpus.columns
    vocabulary.columns = columns
    printing.draw(vocabulary, options["plot"])
    if options["output"]:
        vocabulary.save(options["output"])
    if options["form"] or not options["output"]:
        printing.show(vocabulary.table(), options["form"])
    printing.summarize_selection(vocabulary, notes, options["output"])
