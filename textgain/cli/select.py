from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("select")
@shared.corpus
@click.option("-o", "--output", metavar="FILE", help="Write .json (to apply later), .txt, .csv or .tsv.")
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

    shared.check_outputs(options, output=SUFFIXES)
    selection = shared.selection_of(options)
    corpus = inputs.open_corpus(options)
    vocabulary, _ = fit(printing.progress(corpus.batches()), selection, options["jobs"])
    notes = [*corpus.notes, *vocabulary.notes]
    if options["output"]:
        vocabulary.save(options["output"])
    if options["form"] or not options["output"]:
        printing.show(vocabulary.table(), options["form"])
    kept = f"{len(vocabulary):,} kept" + (f" in {options['output']}" if options["output"] else "")
    printing.summarize(vocabulary.counts, counted(vocabulary.terms_seen, "term") + " seen", kept, notes=notes)
