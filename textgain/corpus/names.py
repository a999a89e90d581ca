"""The names of columns: the usual ones, and those that the user gives."""

from collections.abc import Sequence

from textgain._utils.errors import InputError
from textgain._utils.wording import listed
from textgain.corpus.options import ColumnName

# A name of the first set wins over one of the second.
TEXT_NAMES = (
    {"text", "review", "body", "content", "文本", "正文", "内容", "內容", "评论", "評論", "评论内容", "評論內容"},
    {"texts", "message", "sentence", "document", "comment", "tweet", "句子", "评价", "評價"},
)
LABEL_NAMES = (
    {"label", "labels", "class", "category", "标签", "標籤", "类别", "類別", "分类", "分類"},
    {"classes", "categories", "sentiment", "target", "topic", "topics", "情感", "类型", "類型"},
)
USUAL_NAMES = set[str]().union(*TEXT_NAMES, *LABEL_NAMES)


def has_usual_names(cells: Sequence[str]) -> bool:
    """Whether these name both a text and a label, which no row of data does."""
    keys = set(map(name_key, cells))
    return all(any(keys & tier for tier in tiers) for tiers in (TEXT_NAMES, LABEL_NAMES))


def name_key(cell: str) -> str:
    """Joined files leave a byte-order mark before a repeated header."""
    return cell.strip(' \t\xa0\ufeff"').casefold()


def column_position(wanted: ColumnName, names: Sequence[str], given_as: str, place: str) -> int:
    """The column that the user means by a 1-based number, or by a name in any letter case.

    `given_as` is the option as the user writes it, from `wording.option`.
    """
    text = str(wanted).strip()
    if text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= len(names):
        return int(text) - 1
    matches = [at for at, name in enumerate(names) if name == text]
    matches = matches or [at for at, name in enumerate(names) if name.strip().casefold() == text.casefold()]
    if len(matches) != 1:
        problem = "several columns are called" if matches else "there is no column"
        choices = listed(filter(None, names), 20)
        raise InputError(f"{place}: {problem} {text!r}; give {given_as} a number or one of: {choices}")
    return matches[0]
