"""Output that is written whole or not at all, and never over an input."""

import errno
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from textgain._utils.errors import InputError, bad_value

PathLike = str | os.PathLike[str]

PLACES = ".documents"  # added to an export's name, for the file beside it that says where each row came from
WRITER_MARK = {b"writer": b"textgain"}  # in a Parquet file's metadata
# How the outputs start that may have the suffix of a corpus.
OWN_START = re.compile(
    rb"""PK.{28}(textgain-|format\.npy)  # an archive
    | \{\s*"format":\ "textgain- | @relation\ textgain\n  # a vocabulary, or an export
    | (\xef\xbb\xbf)?(rank|class[,\t]rank|kind)[,\t]terms?[,\t]  # terms, keywords or findings, as a table
    | \[\n(\n\] | \{"class":[^\n]*"rank":\ 1,\ "term": | \{"kind":[^\n]*"terms":)  # the same as JSON
    """,
    re.VERBOSE | re.DOTALL,
)


def check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise bad_value("path", "the name of a file", path)


def suffix_of(path: PathLike, allowed: Collection[str]) -> str:
    check_path(path)
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"{path}: the name tells the format to write; end it in {', '.join(filter(None, allowed))}")
    return suffix


def check_output(path: PathLike, inputs: Iterable[PathLike], is_term: Callable[[str], bool] | None = None) -> None:
    """Refuse, before any work, a path that cannot be written or that would change an input.

    `-o *.csv`, with the output's name forgotten, names the first file of a corpus. So a file with the suffix of an
    input is replaced only if textgain wrote it. Where the output is a list of terms, `is_term` knows its lines.
    """
    check_path(path)
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"{path}: the folder {Path(path).parent} does not exist; create it first")
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"{path} is a device or a pipe; give the name of a file")
    paths = ["/dev/stdin" if source == "-" else source for source in inputs]  # it may be redirected from the file
    for source in (Path(os.path.realpath(source)) for source in paths if os.path.exists(source)):
        if target.exists() and source.exists() and target.samefile(source):
            raise InputError(f"{path} is an input; write to another path")
        # A file beside the class folders is no document, so it may be written.
        beside_classes = target.parent == source and target.suffix and sum(map(Path.is_dir, source.glob("[!._]*"))) > 1
        if (source in target.parents or source in Path(os.path.abspath(path)).parents[1:]) and not beside_classes:
            raise InputError(f"{path} lies among the documents of the corpus; write to another folder")
        for link, real in _links(source):
            if real == target or real in target.parents:
                raise InputError(f"{path} is part of the corpus, through the link {link}; write to another path")
    alike = [source for source in paths if Path(source).suffix == Path(path).suffix and os.path.isfile(source)]
    if alike and target.is_file() and not _is_earlier_output(path, alike[0], is_term):
        raise InputError(
            f"{path} may hold documents, which would be lost, as textgain did not write it; give the output another"
            " name, or delete the file first"
        )


def _is_earlier_output(path: PathLike, source: PathLike, is_term: Callable[[str], bool] | None) -> bool:
    start = _start_of(path)
    if start.startswith(b"PAR1"):
        from pyarrow import parquet

        with suppress(OSError, ValueError), open(path, "rb") as file:
            return WRITER_MARK.items() <= (parquet.read_metadata(file).metadata or {}).items()
    # An exported CSV has the terms for names, in quotes, and ends in numbers; JSON Lines start with the document's
    # place. A corpus may look like either, but then its other files open in the same way.
    if opening := re.match(rb'".*"\n(?=(("[^"]*")+,)*[\d.,e+-]+(\n|\Z))|\{"document": "', start):
        return not _start_of(source).startswith(opening[0])
    lines = start.decode(errors="replace").splitlines()[:100]
    is_list = is_term is not None and sum(map(is_term, lines)) >= 0.8 * len(lines)
    return is_list or not start or bool(OWN_START.match(start)) or os.path.isfile(f"{path}{PLACES}")


def _start_of(path: PathLike) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(2**22)  # enough for the header of the widest table
    raise InputError(f"{path}: cannot read; check the path and its permissions")


def _links(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each symbolic link that a walk from the folder comes to, and where it leads."""
    waiting, seen = [folder], {folder}
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:  # reading the corpus will name what is wrong
            for entry in entries:
                if entry.name.startswith(".") or not (entry.is_symlink() or entry.is_dir()):
                    continue
                real = Path(os.path.realpath(entry.path))
                if entry.is_symlink():
                    yield entry.path, real
                if real not in seen and entry.is_dir():
                    seen.add(real)
                    waiting.append(real)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path for a file or a folder, which takes the place of `path` if all goes well."""
    target = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(prefix=".textgain-", dir=target.parent) as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if scratch.is_file():
                with scratch.open("rb+") as file:
                    os.fsync(file.fileno())
                if target.is_file():
                    shutil.copymode(target, scratch)
            elif target.is_dir():
                target.rmdir()  # an empty folder, which Windows does not replace
            os.replace(scratch, target)
    except OSError as error:
        raise InputError(f"{path}: cannot write ({error.strerror or error}); it was not changed") from error


def is_closed_pipe(error: OSError) -> bool:
    is_windows_form = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or is_windows_form


def open_text(path: PathLike, encoding: str = "utf-8") -> TextIO:
    # A label can hold a lone surrogate, from JSON or a file name. Its backslash form is valid JSON too.
    return open(path, "w", encoding=encoding, errors="backslashreplace", newline="")


@contextmanager
def writing(path: PathLike, encoding: str = "utf-8") -> Iterator[TextIO]:
    with replacing(path) as scratch, open_text(scratch, encoding) as file:
        yield file
