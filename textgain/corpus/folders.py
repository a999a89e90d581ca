"""One folder a class, one file a document."""

import os
import re
from collections.abc import Iterable, Iterator

from textgain import limits
from textgain.corpus.batch import Batch, Record, batched
from textgain.corpus.decoding import decode, unreadable
from textgain.corpus.options import ReadOptions
from textgain.errors import InputError, listed

CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"}
SPLIT_NAME = re.compile(
    r"(?<![a-z])(train(ing)?|test(ing)?|dev|val|valid(ation)?|eval|holdout)(set|data)?(?![a-z])|训练|訓練|测试|測試|验证|驗證",
    re.IGNORECASE,
)
PACKED = (".gz", ".zip", ".parquet", ".xlsx")
READ_SIZE = 2**16

File = tuple[str, str | None]  # the path below the corpus folder, and the class


class Folder:
    """Lists the documents below a folder, and counts what it leaves out."""

    def __init__(self, path: str) -> None:
        self.root = os.path.join(path, "")
        self.left_out = 0

    def files(self, labelled: bool = True) -> Iterator[File]:
        loose, classes = self._entries("")
        if len(classes) < 2 and not labelled:  # no classes, so every file is a document
            self.left_out = 0
            yield from ((path, None) for path in self._walk("", set()))
            return
        if not classes:
            raise InputError(
                f"{self.root}: no class folders inside; give a folder that holds one folder of files for each class"
            )
        self._check_level(classes)
        self.left_out += len(loose)
        for name in classes:
            found = False
            for path in self._walk(name + os.sep, {os.path.realpath(self.root)}):
                found = True
                yield path, name
            self.left_out += not found

    def _entries(self, below: str) -> tuple[list[str], list[str]]:
        """The names of the files and of the folders."""
        files, folders = [], []
        try:
            with os.scandir(self.root + below) as entries:
                for entry in entries:
                    if entry.name.startswith(".") or entry.name.lower() in CLUTTER:
                        self.left_out += 1
                    elif entry.is_file():
                        files.append(entry.name)
                    elif entry.is_dir():
                        folders.append(entry.name)
                    else:
                        entry.stat()  # raises for a broken link; a pipe or a socket is no document
                        self.left_out += 1
        except OSError as error:
            raise unreadable(error.filename or self.root + below, error) from None
        return sorted(files), sorted(folders)

    def _walk(self, below: str, ancestors: set[str]) -> Iterator[str]:
        real = os.path.realpath(self.root + below)
        if real in ancestors:
            raise InputError(f"{self.root}{below[:-1]}: a symbolic link loops back to {real}; remove the link")
        files, folders = self._entries(below)
        for name in files:
            if name.endswith(PACKED):
                raise InputError(
                    f"{self.root}{below}{name} is no plain text; unpack it, or give such files as the corpus"
                )
            yield below + name
        for name in folders:
            yield from self._walk(below + name + os.sep, ancestors | {real})

    def _check_level(self, names: list[str]) -> None:
        """Refuse a path whose folders are parts of a corpus (train, test; fold1, fold2), not classes."""
        splits = [name for name in names if SPLIT_NAME.search(name)]
        numbered = (len({re.sub(r"\d+", "", name) for name in names}) == 1 and min(map(len, names)) > 3) or len(
            names
        ) == 1
        if not splits and not numbered:
            return
        inner = {name: Folder(self.root)._entries(name + os.sep)[1] for name in splits or names}
        parts = [name for name, folders in inner.items() if len(folders) > 1]
        if splits:
            flat = not any(Folder(self.root)._entries(name + os.sep)[1] for name in names if name not in splits)
            too_high = len(parts) > 1 or (parts and flat)
            if not parts and splits == names and len(names) > 1:
                raise InputError(
                    f"{self.root}: {listed(names)} are parts of a corpus, not classes; give what is inside one"
                )
        else:
            too_high = parts == names and len(set(map(tuple, inner.values()))) == 1
        if too_high:
            best = min(parts, key=lambda name: not re.search("(?i)train|训练|訓練", name))
            raise InputError(
                f"{self.root}: the path is one level too high, as the class folders lie inside"
                f" {listed(parts)}; use {self.root}{best}"
            )


def read_files(root: str, files: Iterable[File], options: ReadOptions) -> Iterator[Batch]:
    def records() -> Iterator[Record]:
        for path, label in files:
            yield path, decode(_contents(root + path), root + path, options), label

    return batched(records(), root)


def _contents(path: str) -> bytes:
    # A file object would double the time that a folder of short files takes.
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = os.read(descriptor, READ_SIZE)
            while more := os.read(descriptor, max(len(data), 1)):
                data += more
                if len(data) > limits.MAX_DOCUMENT:
                    raise limits.too_large(path)
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unreadable(path, error) from None
