from typing import Any

import click

from textgain.cli import options as shared


@click.command("select")
@shared.corpus
@click.option("-o", "--output", metavar="FILE", help="Write .json (to apply later), .txt, .csv or .tsv.")
@shared.plot
@shared.form
@shared.selecting
def command(**options: Any) -> None:
    """Choose the vocabulary that best tells the classes apart.

    \b
    Examples:
      textgain select corpora/english -k 100 -o vocab.json
      textgain select 20news/train --encoding latin-1 --ngrams 2 -k 5%
    """
    from textgain.cli import inputs, printing
    from textgain.selection import fit
    from textgain.vocabulary import SUFFIXES

    shared.check_outputs(options, output=SUFFIXES, plot=shared.PLOT_SUFFIXES)
    selection = shared.selection_of(options)
    corpus = inputs.open_corpus(options)
    vocabulary, _ = fit(printing.progress(corpus.batches()), selection, options["jobs"])
    printing.draw(vocabulary, options["plot"])
    if options["output"]:
        vocabulary.save(options["output"])
    if options["form"] or not options["output"]:
        printing.show(vocabulary.table(), options["form"])
    printing.summarize_selection(vocabulary, corpus.notes, options["output"])
