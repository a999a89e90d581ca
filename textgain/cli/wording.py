"""The library's messages and settings, in the words of the command line."""

from textgain._utils.wording import Message, Options, for_shell

UNLIKE_FLAGS = {
    "k": "-k",
    "n_jobs": "--jobs",
    "n_groups": "--groups",
    "direction": "--search",
    "no_binary": "--counts",
    "column": "--explain",
}


def worded(message: str) -> str:
    """A message with each option that it mentions as one would type it."""

    def word(options: Options, call: str) -> str:
        return " ".join(item for name, value in options.items() for item in command_words(name, value))

    return Message(message).worded(word)


def flag_of(name: str) -> str:
    return UNLIKE_FLAGS.get(name) or "--" + name.replace("_", "-")


def command_words(name: str, value: object) -> list[str]:
    """An option with its value, as words that are safe to paste."""
    if isinstance(value, bool) or value is ...:
        return [flag_of(name if value else f"no_{name}")]
    if name == "exclude" and isinstance(value, list):  # the terms themselves, where the command's own is a file
        name = "exclude_term"
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for item in values for word in (flag_of(name), for_shell(item))]
