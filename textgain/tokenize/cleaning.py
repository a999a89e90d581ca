"""What is taken out of a whole document before it is cut into words."""

import html
import re
from collections.abc import Callable

import regex

from textgain._utils.errors import InputError
from textgain._utils.wording import option

# Each pattern stops at the next opening mark, so that unclosed markup takes linear time.
TAG = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b[^<>]*+>(?:(?!<\1\b).)*?</\1\s*>"
    r"|<[!?][a-z][^<>]*+>|</?[a-z][\w:-]*+(?:\s++(?:(?=[^<>]*=)[^<>]*+|[\w-]*+\s*+))?/?>",
    re.DOTALL | re.IGNORECASE,
)
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
URL = re.compile(
    r"(?:https?://|ftp://|\bwww\.(?=\w))[!#-;=?-~]+|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++", re.ASCII | re.I
)
QUOTE = re.compile(r"^(?:[ \t]*+(?:\w{0,3}>|\|)|In article <|[^\n]*\b(?:writes|wrote):[ \t\r]*$)[^\n]*", re.MULTILINE)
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


# In the order in which they run.
STRIPPERS: dict[str, Callable[[str], str]] = {
    "headers": strip_headers,
    "html": strip_html,
    "quotes": lambda text: QUOTE.sub("", text),
    "urls": lambda text: URL.sub(" ", text),
}


def user_pattern(pattern: str, setting: str, flags: int = 0) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, flags)
    except regex.error as error:
        raise InputError(f"{option(setting)}: {pattern!r} is not a valid regular expression ({error})") from None


def drop_lines(text: str, pattern: regex.Pattern[str]) -> str:
    search = pattern.search
    return "\n".join(line for line in text.splitlines() if not search(line, concurrent=False))
