"""Which columns hold the text and the label, and whether the first row is a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Cells, Sheet, column_position, name_key
from textgain.errors import InputError, listed

# A name of the first set wins over one of the second.
TEXT_NAMES = (
    {"text", "review", "body", "content", "文本", "正文", "内容", "內容", "评论", "評論", "评论内容", "評論內容"},
    {"texts", "message", "sentence", "document", "comment", "tweet", "句子", "评价", "評價"},
)
LABEL_NAMES = (
    {"label", "labels", "class", "category", "标签", "標籤", "类别", "類別", "分类", "分類"},
    {"classes", "categories", "sentiment", "target", "topic", "topics", "情感", "类型", "類型"},
)
IDENTIFIER_NAME = re.compile(r"(^|[\W_])(?i:id|index)$|[a-z]I[dD]$|编号|編號|序号|序號")
FEW_ROWS = 20


@dataclass(frozen=True)
class Layout:
    text: list[int]
    label: int | None


def named_layout(names: Sequence[str], options: ReadOptions, place: str) -> Layout:
    """What the options and the usual names decide. The text may stay empty, and the label None."""
    text = [column_position(wanted, names, "--text", place) for wanted in options.text_columns]
    label = None if options.label is None else column_position(options.label, names, "--label", place)
    if label in text:
        raise InputError(f"{place}: --text and --label name the same column; give two")

    def usual(tiers: Sequence[set[str]], option: str) -> list[int]:
        for tier in tiers:
            found = [at for at, name in enumerate(names) if name_key(name) in tier and at not in (*text, label)]
            if len(found) > 1:
                raise _doubt(
                    place, names, f"{listed(names[at] for at in found)} could each be the {option[2:]}", option
                )
            if found:
                return found
        return []

    text = text or usual(TEXT_NAMES, "--text")
    return Layout(text, next(iter(usual(LABEL_NAMES, "--label")), None) if label is None else label)


def find_layout(sheet: Sheet, options: ReadOptions, labelled: bool) -> Layout:
    """Settle the sheet and choose its columns, or say what to add. The choice goes into the sheet's notes."""
    named = sheet.names is not None or sheet.settle(lambda rows: _is_header(rows, options))
    names, rows = sheet.names or [], [cells for _, cells in sheet.sample()]
    if not rows:
        raise InputError(f"{sheet.name}: there are no documents below the header")
    if len(rows) == 1 and all(isinstance(cell, list | dict) for cell in rows[0]):
        raise InputError(f"{sheet.name}: the file is one nested object; save one object a document (orient='records')")
    shown = names if named else [f"{name} ({str(cell)[:20]})" for name, cell in zip(names, rows[0], strict=True)]
    layout = named_layout(names, options, sheet.name)
    text, label = layout.text, layout.label
    # pandas writes its index as a first column with no name.
    free = [at for at, name in enumerate(names) if at not in (*text, label) and (at or name or len(names) < 3)]
    declared = [at for at in free if sheet.types.get(names[at]) == "text"]
    if not text and len(declared) == 1:
        text, free = declared, [at for at in free if at not in declared]
    free = [at for at in free if not IDENTIFIER_NAME.search(names[at])]
    distinct = {at: len({str(cells[at : at + 1]) for cells in rows}) for at in free[:2]}
    if not text and label is None and len(free) == 2:
        few, many = sorted(free, key=distinct.__getitem__)
        if 2 * distinct[few] <= distinct[many]:
            text, label = [many], few
    elif len(free) == 1 and not text:
        text = [] if all(str(cells[free[0]]).isdigit() for cells in rows) else free
    elif len(free) == 1 and label is None:
        # A label recurs, and an identifier does not. A user who names the text knows the two columns.
        recurs = 2 * distinct[free[0]] <= len(rows) or sheet.types.get(names[free[0]]) == "categorical"
        likely = options.text_columns or distinct[free[0]] < len(rows) < FEW_ROWS
        label = free[0] if recurs or (labelled and likely) else None
    if not text or (labelled and label is None):
        wanted = ["text"] * (not text) + ["label"] * (labelled and label is None)
        add = " and ".join(f"--{name}" for name in wanted)
        if len(names) == 1:
            raise InputError(f"{sheet.name}: there is only one column, so there are no labels; check --delimiter")
        raise _doubt(sheet.name, shown, f"cannot tell which column is the {' and which the '.join(wanted)}", add)
    if not named and options.header is None and not _recurs(rows, label, options):
        raise InputError(
            f"{sheet.name}: cannot tell whether the first row is a header; the columns are {listed(shown)};"
            " add --header or --no-header"
        )
    taken = f"text from column {listed(names[at] for at in text)}"
    sheet.notes.append(taken + ("" if label is None else f", label from column {names[label]}"))
    sheet.notes += [] if named else ["no header"]
    return Layout(text, label)


def _is_header(rows: list[Cells], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    given = {name_key(str(name)) for name in (*options.text_columns, options.label or "")}
    known = {name for name in given if name and not name.isdigit()}.union(*TEXT_NAMES, *LABEL_NAMES)
    first = rows[0]
    found = [at for at, cell in enumerate(first) if name_key(cell) in known]
    # One name that recurs below it is a class that happens to be called, say, "review".
    return len(found) > 1 or any(
        not any(cells[at : at + 1] == first[at : at + 1] and cells != first for cells in rows) for at in found
    )


def _recurs(rows: list[Cells], label: int | None, options: ReadOptions) -> bool:
    if label is None or list(rows[0]) == [str(at) for at in range(len(rows[0]))]:  # as pandas names columns
        return False
    first, *others = (
        {name_key(part) for part in cells[label].split(options.label_separator or "\0")} for cells in rows
    )
    return any(first & other for other in others)


def _doubt(place: str, names: Sequence[str], cause: str, add: str) -> InputError:
    return InputError(f"{place}: {cause}; the columns are {listed(names, 20)}; add {add} with a name or a number")
