import click

from textgain.cli.options import from_settings, jobs, together
from textgain.corpus.options import FileOptions

option = click.option
options = together(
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
    from_settings("Reading", FileOptions),
    jobs,
)
