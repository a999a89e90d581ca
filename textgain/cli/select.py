from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("select")
@shared.corpus
@click.option("-k", type=shared.amount, metavar="N|N%|all", help="How many terms to keep.  [default: 1000]")
@click.option("--method", metavar="NAME", help="ig, chi2 or chi2-max.  [default: ig]")
@shared.prior
@click.option("-o", "--output", metavar="FILE", help="Write .json (to apply later), .txt, .csv or .tsv.")
@shared.form
@shared.trimming()
@shared.include
@shared.tokenizing
@shared.reading
def command(**options: Any) -> None:
    """Choose the vocabulary that best tells the classes apart.

    \b
    Examples:
      textgain select corpora/english -k 100 -o vocab.json
      textgain select 20news/train --encoding latin-1 --ngrams 2 -k 5%
    """
    from textgain.cli import inputs, printing
    from textgain.selection import select
    from textgain.vocabulary import SUFFIXES

    shared.check_outputs(options, output=SUFFIXES)
    selection = shared.selection_of(options)
    shards, notes = inputs.count(options, selection.tokenizer)
    vocabulary = select(shards, selection)
    if options["output"]:
        vocabulary.save(options["output"])
    if options["form"] or not options["output"]:
        printing.show(vocabulary.table(), options["form"])
    kept = f"{len(vocabulary):,} kept" + (f" in {options['output']}" if options["output"] else "")
    printing.summarize(vocabulary.counts, counted(vocabulary.terms_seen, "term") + " seen", kept, notes=notes)
