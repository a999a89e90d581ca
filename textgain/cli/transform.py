import click

from textgain._utils.wording import counted
from textgain.cli import inputs, printing
from textgain.cli import options as shared
from textgain.output.exports import STANDARD_OUTPUT, Blocks, write_blocks
from textgain.sources import as_source
from textgain.vocabulary import Vocabulary


@click.command("transform", cls=shared.Command)
@click.argument("vocabulary_file", metavar="VOCABULARY")
@shared.corpus
@shared.output(".npz, .svm, .arff, .jsonl, .txt (fastText), a new folder, or -.", required=True)
@click.option(
    "--output-format", metavar="NAME", help="npz, svm, arff, jsonl or txt.  [default: by the name; txt for -]"
)
@click.option("--counts", is_flag=True, help="Write how often each term occurs, not 0 and 1.")
@click.option("--tfidf", is_flag=True, help="Write TF-IDF values, which linear models do best on.")
@inputs.reading
def command(
    vocabulary_file: str,
    corpus: tuple[str, ...],
    output: str,
    output_format: str | None = None,
    counts: bool = False,
    tfidf: bool = False,
    **options: object,
) -> None:
    """\b
    Examples:
      textgain transform vocab.json corpora/english --tfidf -o matrix.npz
      textgain transform vocab.json new.csv -o trimmed.jsonl
    """
    if counts and tfidf:
        raise click.UsageError("Give --counts or --tfidf, not both.")
    vocabulary, documents = Vocabulary.load(vocabulary_file), inputs.open_corpus(corpus, options, labelled=False)
    blocks = Blocks(vocabulary, as_source(documents), vocabulary.values_for(not counts, tfidf))
    with printing.until_the_pipe_closes():
        write_blocks(blocks, output, output_format, other_inputs=[vocabulary_file])
    columns = counted(len(vocabulary.column_names), "term" if vocabulary.groups is None else "group")
    summary = f"{counted(blocks.documents, 'document')} × {columns}"
    summary += "" if output == STANDARD_OUTPUT else f" in {output}"
    printing.say(summary, f"{blocks.empty:,} came out empty", *documents.notes)
