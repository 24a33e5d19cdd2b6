"""Options inside messages, which the command line, Python and the page each name in their style."""

import re
from collections.abc import Callable

# Words an option, from its name and perhaps a value.
OptionStyle = Callable[[str, str | None], str]

# Control characters, which `quoted` keeps out of users' text.
_OPTION = "\x02(\\w+)(?:\x1f([^\x03]*))?\x03"
_ASIDE = re.compile(rf" \({_OPTION}(?:, {_OPTION})*\)")
_KEYWORDS = {
    "truth": "y_true",
    "score": "y_score",
    "predicted": "y_pred",
    "weight": "sample_weight=",
    "no_score": "y_score=None",
    "no_predicted": "y_pred=None",
}


def option(name: str, value: object = None) -> str:
    """A placeholder for an option, which `worded` fills in. `name` is the keyword: min_recall."""
    given = "" if value is None else "\x1f" + "".join(filter(str.isprintable, str(value)))
    return f"\x02{name}{given}\x03"


def options_in(sentence: str) -> tuple[str, ...]:
    """The names of the options that a sentence mentions."""
    return tuple(dict.fromkeys(match[1] for match in re.finditer(_OPTION, sentence)))


def as_flag(name: str, value: str | None) -> str:
    """The option as the command line writes it."""
    return f"--{name.replace('_', '-')}{'' if value is None else f' {value}'}"


def as_keyword(name: str, value: str | None) -> str:
    """The option as a keyword of the functions that take arrays."""
    return (
        _KEYWORDS[name] if value is None and name in _KEYWORDS else as_report_keyword(name, value)
    )


def as_report_keyword(name: str, value: str | None) -> str:
    """The option as a keyword of `report` and `check`."""
    if value is None:
        is_switch = name == "reverse" or name.startswith("no_")
        return f"{name}=True" if is_switch else f"{name}="
    return f"{name}={value if value.replace('.', '', 1).isdigit() else repr(value)}"


def as_control(name: str, value: str | None) -> str:
    """The option as a setting on the page."""
    return f"the “{name.replace('_', ' ')}” setting"


def worded(sentence: str, option_style: OptionStyle) -> str:
    """The sentence, with its options named in this style.

    >>> advice = f"Turn it round ({option('reverse')}), or use {option('spelling', 'keep')}."
    >>> for option_style in (as_flag, as_keyword, as_control):
    ...     print(worded(advice, option_style))
    Turn it round (--reverse), or use --spelling keep.
    Turn it round (reverse=True), or use spelling='keep'.
    Turn it round, or use the “spelling” setting.
    """
    if option_style is as_control:  # on a page, the control itself stands beside the sentence
        sentence = _ASIDE.sub("", sentence)
    text = re.sub(_OPTION, lambda match: option_style(match[1], match[2]), sentence)
    return f"T{text[1:]}" if option_style is as_control and sentence.startswith("\x02") else text
