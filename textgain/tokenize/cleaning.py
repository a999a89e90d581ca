"""What is taken out of a whole document before it is cut into words."""

import html
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pyarrow.compute as pc
import regex

from textgain._utils import arrays
from textgain._utils.arrays import Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import option

# Each pattern stops at the next opening mark, so that unclosed markup takes linear time.
TAG = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b[^<>]*+>(?:(?!<\1\b).)*?</\1\s*>"
    r"|<[!?][a-z][^<>]*+>|</?[a-z][\w:-]*+(?:\s++(?:(?=[^<>]*=)[^<>]*+|[\w-]*+\s*+))?/?>",
    re.DOTALL | re.IGNORECASE,
)
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
# These are read by `regex` and by Arrow's RE2 alike.
LINK = r"(?:[Hh][Tt][Tt][Pp][Ss]?://|[Ff][Tt][Pp]://)[!#-;=?-~]+|\b[Ww]{3}\.\w[!#-;=?-~]*"
MAIL_ADDRESS = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
QUOTED = r"[ \t]*(?:[\pL\pN_]{0,3}>|\|)|In article <"
WROTE = r"(?:writes|wrote):[ \t\r]*"
# `regex` backtracks, so it gets forms of its own that take linear time: it reads a line's end backwards, and does not
# try an address from every letter of a word.
QUOTE = rf"(?m)^(?:{QUOTED}|[^\n]*+(?<=(?<![\pL\pN_]){WROTE}))[^\n]*"
URL = rf"(?a){LINK}|(?:\G|(?<![\w.+-])){MAIL_ADDRESS}"
MAIL_HEADER = re.compile(
    r"\s*+(?:From [^\n]*+\n)?(?:[A-Za-z][\w.-]*+:[^\n]*+\n(?:[ \t]++\S[^\n]*+\n)*+){2,}+[ \t\r]*+\n"
)
FIELD_LINE = re.compile(r"^[ \t\u3000]*+【[^【】\n]{1,20}】([^\n]*+)", re.MULTILINE)
SHORT_FIELD = 40


def strip_html(text: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), TAG.sub(" ", text))


def strip_headers(text: str) -> str:
    """Remove a leading block of `Name: value` lines and a blank one, or `【name】value` lines above a body."""
    if header := MAIL_HEADER.match(text):
        return text[header.end() :]
    if text.lstrip().startswith("【") and len(FIELD_LINE.findall(text)) > 2 and FIELD_LINE.sub("", text).strip():
        # A long value is an abstract or the start of the body, so only its label goes.
        return FIELD_LINE.sub(lambda line: line[1] if len(line[1]) > SHORT_FIELD else "", text)
    return text


class Cleaner(NamedTuple):
    of_text: Callable[[str], str]
    in_bulk: Callable[[Strings], Strings] | None = None  # the same, where Arrow can do it

    def of_texts(self, texts: Strings) -> Strings:
        return self.in_bulk(texts) if self.in_bulk else arrays.strings(list(map(self.of_text, arrays.to_list(texts))))


def _replacer(pattern: str, in_re2: str, replacement: str) -> Cleaner:
    in_bulk = partial(pc.replace_substring_regex, pattern=in_re2, replacement=replacement)
    return Cleaner(partial(regex.sub, pattern, replacement), in_bulk)


# In the order in which they run.
STRIPPERS = {
    "headers": Cleaner(strip_headers),
    "html": Cleaner(strip_html),
    "quotes": _replacer(QUOTE, rf"(?m)^(?:{QUOTED}|(?:[^\n]*[^\pL\pN_\n])?{WROTE}$)[^\n]*", ""),
    "urls": _replacer(URL, f"{LINK}|{MAIL_ADDRESS}", " "),
}


def user_pattern(pattern: str, setting: str, flags: int = 0) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, flags)
    except regex.error as error:
        raise InputError(f"{option(setting)}: {pattern!r} is not a valid regular expression ({error})") from None


def drop_lines(text: str, pattern: regex.Pattern[str]) -> str:
    search = pattern.search
    return "\n".join(line for line in text.splitlines() if not search(line, concurrent=False))
