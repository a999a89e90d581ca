from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import counted


@click.command("transform")
@click.argument("vocabulary", metavar="VOCAB.json")
@shared.corpus
@click.option(
    "-o", "--output", required=True, metavar="FILE", help=".npz, .svm, .arff, .jsonl, .txt (fastText), or a new folder."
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
    from textgain.output.exports import SUFFIXES, export_batches
    from textgain.vocabulary import Vocabulary

    shared.check_outputs(options, output=SUFFIXES)
    vocabulary, corpus = Vocabulary.load(options["vocabulary"]), inputs.open_corpus(options, labelled=False)
    sources, output = [*corpus.files, options["vocabulary"]], options["output"]
    done = export_batches(
        vocabulary,
        printing.progress(corpus.batches(columns=vocabulary.columns)),
        output,
        sources,
        not options["counts"],
        options["jobs"],
    )
    summary = f"{counted(done.documents, 'document')} × {counted(len(vocabulary), 'term')} in {output}"
    printing.say("; ".join([summary, f"{done.empty:,} came out empty", *corpus.notes]))
