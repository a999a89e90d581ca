"""What a folder holds: one folder a class and one file a document, or the part files of one table."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from textgain._utils.errors import InputError
from textgain._utils.wording import for_shell, listed, option
from textgain.corpus.formats import FORMAT_OF_SUFFIX, data_suffix
from textgain.corpus.options import WHOLE_FILES, ReadOptions
from textgain.corpus.records import LABEL_NAMES, is_usual_name, name_key
from textgain.corpus.streams import STANDARD_INPUT, unreadable

CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"}
SPLIT_NAME = re.compile(
    r"(?<![a-z])(train(ing)?|test(ing)?|dev|val|valid(ation)?|eval|holdout)(set|data)?(?![a-z])|训练|訓練|测试|測試|验证|驗證",
    re.IGNORECASE,
)
# As Spark, Dask and Hugging Face name their parts, and what they leave beside them.
PART_NAME = re.compile(r"part-(\w-)?\d{5}|part\.\d+\.|\d+\.part\b|.*-\d{5}-of-\d{5}")
NULL_VALUE = "__HIVE_DEFAULT_PARTITION__"  # in a folder named key=value
METADATA_NAME = re.compile(r"(dataset_infos?|dataset_dict|state|_.*)\.json|cache-\w+\.arrow")
NOTE_NAME = re.compile(r"_.*|(?i:readme|licen[cs]e)(\.\w+)?")  # unless it is a table, as license.csv may be a class


class Folder:
    """Lists the files below a folder, by their paths from it, and counts what it leaves out."""

    def __init__(self, path: str) -> None:
        self.root = os.path.join(path, "")
        self.left_out = 0

    def part_files(self, options: ReadOptions) -> list[str]:
        """List the files, if each holds rows; or nothing, if they are documents."""
        if options.input_format == WHOLE_FILES:
            return []
        is_declared = bool(options.input_format or options.line_pattern)
        paths: list[str] = []
        aside: list[str] = []  # in folders that start with _, where a writer keeps its own files
        for path in Folder(self.root).files():
            if any(name.startswith("_") and "=" not in name for name in path.split(os.sep)[:-1]):
                aside.append(path)
            elif _is_beside_parts(os.path.basename(path)):
                continue
            elif is_declared or _holds_rows(path, bool(options.text_columns)):
                paths.append(path)
            else:
                return []
        self._check_no_log(aside if paths else [])
        if not paths or _are_in_class_folders(paths):  # a class may start with _ too, and then lies as deep as the rest
            depths = {path.count(os.sep) for path in paths} or {1}
            paths += [path for path in aside if path.count(os.sep) in depths and _holds_rows(path)]
        self.left_out += len(set(aside).difference(paths)) if paths else 0
        self._check_splits(paths, options)
        return sorted(paths, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path))  # 2 before 10

    def files(self) -> Iterator[str]:
        return self._walk("", set())

    def classified_files(self, labelled: bool) -> Iterator[tuple[str, str | None]]:
        """Yield each document's path, and the class folder that it lies in."""
        top = Folder(self.root)
        loose, classes = top._entries("")
        if len(classes) < 2 and not labelled:
            yield from ((path, None) for path in self.files())
            return
        if not classes:
            raise InputError(
                f"{self.root}: no class folders inside; give a folder that holds one folder of files for each class, or"
                f" give each class's own folder or file and add {option(label_from='path')}"
            )
        self._check_level(classes)
        self.left_out += top.left_out + len(loose)
        for name in classes:
            found = False
            for path in self._walk(name + os.sep, {os.path.realpath(self.root)}):
                found = True
                yield path, name
            self.left_out += not found

    def _entries(self, below: str) -> tuple[list[str], list[str]]:
        """List the names of the files and of the folders."""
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
        yield from (below + name for name in files)
        for name in folders:
            yield from self._walk(below + name + os.sep, ancestors | {real})

    def _check_no_log(self, paths: list[str]) -> None:
        """Refuse a table that a log governs, as only the log says which of its files are current."""
        if logs := [name for path in paths for name in path.split(os.sep)[:-1] if re.fullmatch(r"_\w*_log", name)]:
            raise InputError(
                f"{self.root}: {logs[0]} is a log of changes, so the files may hold rows that were replaced or deleted;"
                " export the table's current rows, or give the files themselves if it was never changed"
            )

    def _check_splits(self, paths: list[str], options: ReadOptions) -> None:
        """Refuse training and test files together, which would let the selection see the test documents."""
        named = set(map(name_key, options.column_names))

        def blanked(folder: re.Match[str]) -> str:  # label=test is a class, and `where` chooses for itself
            is_in_use = name_key(folder[1]) in named or is_usual_name(folder[1], *LABEL_NAMES)
            return " " * len(folder[0]) if is_in_use else folder[0]

        matches = {path: SPLIT_NAME.search(re.sub(r"([^=/\\]+)=[^/\\]*", blanked, path)) for path in paths}
        splits = {found[0].lower(): path[: found.end()] for path, found in matches.items() if found}
        if len(splits) > 1:
            raise InputError(
                f"{self.root}: the files are of different splits ({listed(splits)}); give those that you mean, such as"
                f" {for_shell(self.root + splits[_training_first(list(splits))])}*"
            )

    def _check_level(self, names: list[str]) -> None:
        """Refuse a path whose folders are parts of a corpus (train, test; fold1, fold2), not classes."""
        splits = [name for name in names if SPLIT_NAME.search(name)]
        are_numbered = len({re.sub(r"\d+", "", name) for name in names}) == 1 and min(map(len, names)) > 3
        if not splits and not are_numbered and len(names) > 1:
            return
        inner = {name: Folder(self.root)._entries(name + os.sep)[1] for name in names}
        parts = [name for name in splits or names if len(inner[name]) > 1]
        if splits:
            others_are_flat = not any(inner[name] for name in names if name not in splits)
            is_too_high = len(parts) > 1 or (bool(parts) and others_are_flat)
            if not parts and splits == names and len(names) > 1:
                raise InputError(
                    f"{self.root}: {listed(names)} are parts of a corpus, not classes; give what is inside one"
                )
        else:
            is_too_high = parts == names and len(set(map(tuple, inner.values()))) == 1
        if is_too_high:
            raise InputError(
                f"{self.root}: the path is one level too high, as the class folders lie inside"
                f" {listed(parts)}; use {for_shell(self.root + _training_first(parts))}"
            )


def folder_columns(paths: list[str]) -> Iterator[dict[str, str]]:
    """Yield what the folders above each part say of all its rows: each key=value, and the class folder."""
    has_class_folders = _are_in_class_folders(paths)
    for *folders, _ in (path.split(os.sep) for path in paths):
        pairs = (name.split("=", 1) for name in folders if "=" in name)
        columns = {unquote(key): "" if value == NULL_VALUE else unquote(value) for key, value in pairs}
        yield columns | {"folder": folders[0]} if has_class_folders and folders else columns


def _are_in_class_folders(paths: list[str]) -> bool:
    tops = {path.partition(os.sep)[0] for path in paths if os.sep in path}
    return len(tops) > 1 and not any("=" in top for top in tops)


def _holds_rows(path: str, has_text_option: bool = False) -> bool:
    """Tell a table by its name. A plain .json file may well be one document, so it is one only if `text` is given."""
    name = os.path.basename(path)
    suffix = data_suffix(name)
    return bool(PART_NAME.match(name)) or (suffix in FORMAT_OF_SUFFIX and (suffix != ".json" or has_text_option))


def is_folder(path: str) -> bool:
    return path != STANDARD_INPUT and os.path.isdir(path)


def _is_beside_parts(name: str) -> bool:
    return bool(METADATA_NAME.fullmatch(name) or (NOTE_NAME.fullmatch(name) and not _holds_rows(name)))


def _training_first(names: list[str]) -> str:
    return min(names, key=lambda name: not re.search("(?i)train|训练|訓練", name))
