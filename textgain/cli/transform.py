import os
from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("transform")
@click.argument("vocabulary", metavar="VOCAB.json")
@shared.corpus
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help=".npz, .svm, .arff, .jsonl, .txt (fastText), a new folder, or -.",
)
@click.option(
    "--output-format", metavar="NAME", help="npz, svm, arff, jsonl or txt.  [default: by the name; txt for -]"
)
@click.option("--counts", is_flag=True, help="Write how often each term occurs, not 0 and 1.")
@shared.reading
def command(**options: Any) -> None:
    """Apply a vocabulary to any corpus, labelled or not.

    \b
    Examples:
      textgain transform vocab.json corpora/english -o matrix.npz
      textgain transform vocab.json new.csv -o trimmed.jsonl
    """
    from textgain.cli import inputs, printing
    from textgain.output.exports import STANDARD_OUTPUT, export_batches, export_format
    from textgain.vocabulary import Vocabulary

    output, binary = options["output"], not options["counts"]
    form = export_format(output, options["output_format"], binary)
    vocabulary, corpus = Vocabulary.load(options["vocabulary"]), inputs.open_corpus(options, labelled=False)
    batches, sources = printing.progress(vocabulary.batches(corpus)), [*corpus.files, options["vocabulary"]]
    try:
        done = export_batches(vocabulary, batches, output, form, sources, binary, options["jobs"])
    except BrokenPipeError:  # click would turn it into status 1
        os._exit(0)
    summary = f"{counted(done.documents, 'document')} × {counted(len(vocabulary), 'term')}"
    summary += "" if output == STANDARD_OUTPUT else f" in {output}"
    printing.say("; ".join([summary, f"{done.empty:,} came out empty", *corpus.notes]))
