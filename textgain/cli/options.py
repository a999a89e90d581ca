"""Options that mean the same in every command, and the settings that they make."""

import os
from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Any

import click

from textgain.errors import InputError
from textgain.files import check_output, suffix_of

Options = dict[str, Any]
Decorator = Callable[[Any], Any]
option = click.option
PLOT_SUFFIXES = (".png", ".svg")


def amount(text: Any) -> int | float | str:
    """A count (1000), a share (0.1 or 10%), or a word that the library checks."""
    text = str(text)
    if text.isalpha():
        return text.lower()
    try:
        if text.endswith("%"):
            return float(text[:-1] + "e-2")
        return float(text) if "." in text else int(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a count such as 100 nor a share such as 10%.") from None


def group(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


corpus = click.argument("corpus", nargs=-1, required=True)
jobs = option("--jobs", type=int, metavar="N", help="Threads to use.  [default: every core]")
form = option(
    "--format",
    "form",
    type=click.Choice(["table", "tsv", "csv", "json"], case_sensitive=False),
    help="How to print.  [default: a table in a terminal, else TSV]",
)
prior = option("--prior", metavar="NAME", help="P(C): empirical, uniform or balanced.  [default: empirical]")
pool = option("--pool", type=int, metavar="N", help="How many top terms a search chooses from.")
scheduler = option(
    "--scheduler", metavar="ADDRESS", help="Count on this Dask cluster, whose workers see the same paths."
)
plot = option("--plot", metavar="FILE", help="Draw the result, as .png or .svg.")
test = option("--test", multiple=True, metavar="CORPUS", help="Held-out documents.")
validating = group(
    option("--classifier", metavar="nb|logistic|svm", help="What judges the terms.  [default: nb]"),
    option("--folds", type=int, metavar="N", help="Folds of cross-validation.  [default: 5]"),
    option("--tolerance", type=float, metavar="X", help="Macro-F1 to give up for fewer terms.  [default: 0.01]"),
)
include = option("--include", metavar="FILE", help="Terms always to keep, one a line.")
decoding = group(
    option("--encoding", metavar="NAME", help="Such as cp1252, gb18030 or big5.  [default: utf-8]"),
    option("--errors", metavar="strict|replace", help="Stop at damaged bytes, or replace them.  [default: strict]"),
)
files = group(
    decoding,
    option(
        "--input-format",
        metavar="NAME",
        help="csv, tsv, json, jsonl, parquet, arrow, xlsx, arff, fasttext or lines; text for a document a file.",
    ),
    option("--skip-rows", type=int, metavar="N", help="Lines above the table, such as a title."),
    option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    option("--delimiter", metavar="CHAR|tab", help="What separates cells.  [default: found in the file]"),
    option("--quotes/--no-quotes", default=None, help='Whether " quotes a cell, or is text.'),
    option("--quote-char", metavar="CHAR", help='What quotes a cell.  [default: "]'),
    option("--escape-char", metavar="CHAR", help="What makes the next character text, such as a backslash."),
    option("--skip-unlabelled", is_flag=True, help="Leave out the rows with no label or target."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--label-case", metavar="fold|keep", help="For labels that differ only in letter case."),
    option("--dedupe", is_flag=True, help="Keep only the first of documents, or table rows, that are the same."),
)
reading = group(
    option("--text", multiple=True, metavar="COLUMN", help="A name or a 1-based number; repeat it to join columns."),
    option("--label", multiple=True, metavar="COLUMN", help="A name or a number; repeat it for columns of 0 and 1."),
    option("--label-from", metavar="path", help="Each file or folder that is given is one class."),
    option("--label-file", multiple=True, metavar="FILE", help="One label a line, beside a file of one text a line."),
    option("--line-pattern", metavar="REGEX", help="Matches a whole line, with the groups text and label."),
    option("--label-separator", metavar="TEXT|none", help="What separates several labels in one cell."),
    option("--classes", multiple=True, metavar="A,B", help="Only the documents of these classes."),
    files,
    jobs,
)
tables = group(
    option("--target", metavar="COLUMN", help="A name or a 1-based number.  [default: the last column]"),
    option("--target-type", metavar="classes|numeric", help="How to read the target.  [default: by its values]"),
    option("--numeric", metavar="best|mdl", help="Cut numbers at the best threshold, or by MDL.  [default: best]"),
    option("--categorical", multiple=True, metavar="COLUMN", help="Take this column's values as categories."),
    option(
        "--keep-numeric", multiple=True, metavar="COLUMN", help="Use this column although it looks like a row counter."
    ),
    option("--drop", multiple=True, metavar="COLUMN", help="Leave this column out."),
    option("--missing", multiple=True, metavar="TEXT", help="A cell that means missing, beside ? and an empty one."),
    option("--decimal", metavar=".|,", help="The decimal mark, where 1,234 could be either."),
    files,
)
tokenizing = group(
    option("--ngrams", type=int, metavar="N", help="Terms of one to N words.  [default: 1]"),
    option("--stop-words", metavar="english|FILE", help="Words to drop.  [default: none]"),
    option("--stem", metavar="LANGUAGE", help="Stem with NLTK: english, french, ..., porter, lancaster."),
    option("--keep-case", is_flag=True, help="Do not fold letter case."),
    option("--drop-numbers", is_flag=True, help="Drop words made of digits alone."),
    option("--min-length", type=int, metavar="N", help="Drop words of fewer characters."),
    option("--user-words", metavar="FILE", help="A dictionary of words that stay whole, such as A股."),
    option("--simplify", is_flag=True, help="Merge Traditional Chinese into Simplified."),
    option("--char-ngrams", type=int, metavar="N", help="Also take runs of one to N Chinese characters."),
    option("--chars-only", is_flag=True, help="Take those runs instead of Chinese words."),
    option(
        "--token-pattern", metavar="REGEX", help="What a word is, in the case-folded text; '\\S+' suits segmented text."
    ),
    option("--strip", multiple=True, metavar="LIST", help="Remove any of html,headers,quotes,urls first."),
    option("--drop-lines", multiple=True, metavar="REGEX", help="Remove the lines that hold a match first."),
)


def trimming(min_df: int = 1) -> Decorator:
    return group(
        option("--min-score", type=float, metavar="X", help="Keep no term that scores less."),
        option("--min-df", type=amount, default=min_df, show_default=True, metavar="N|N%", help="Fewest documents."),
        option("--max-df", type=amount, metavar="N|N%", help="Most documents that a kept term may be in."),
        option("--exclude", metavar="FILE", help="Terms never to keep, one a line."),
    )


selecting = group(
    option("-k", type=amount, metavar="N|N%|all|auto", help="How many terms to keep.  [default: 1000]"),
    option(
        "--method",
        metavar="NAME",
        help="ig, chi2, chi2-max, gain-ratio, gini, bns, odds-ratio, df, round-robin, forward, backward,"
        " bidirectional or compact.  [default: ig]",
    ),
    prior,
    pool,
    trimming(),
    include,
    validating,
    tokenizing,
    reading,
)


def typed(options: Options) -> Options:
    """The options that the user gave. The library holds the defaults."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def given(settings: Any, options: Options) -> Options:
    """Those of them that this dataclass has a field for."""
    return typed({field.name: options.get(field.name) for field in fields(settings)})


def trimmer_of(options: Options, k: int) -> Any:
    from textgain.trimming import Trimmer

    return Trimmer(**given(Trimmer, options), usual_k=k)


def check_outputs(options: Options, **suffixes: Collection[str] | None) -> None:
    """Refuse a bad output path before any work is done."""
    inputs = [*options.get("corpus", ()), *options.get("test", ()), *options.get("label_file", ())]
    inputs += filter(None, map(options.get, ("stop_words", "user_words", "include", "exclude", "vocabulary")))
    for name, allowed in suffixes.items():
        if options[name] == "-":
            if "form" not in options or name != "output":
                raise InputError(f"--{name} cannot go to standard output here; give the name of a file")
            options[name] = None  # which prints the result
        if (path := options[name]) is not None:
            if (allowed is None or suffix_of(path, allowed)) and os.path.isdir(path):
                raise InputError(f"{path} is a folder; give the name of a file")
            check_output(path, inputs)
