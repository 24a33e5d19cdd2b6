"""What the user is told about the input: errors, questions and notes, and their wording."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from .option_names import OptionStyle, as_keyword, option, options_in, worded

_JOINERS = "\u200c\u200d"  # Persian, the Indic scripts and emoji need them

ROWS_LEFT_OUT = "rows-left-out"
LABEL_IGNORED = "label-ignored"
ABSTAINED = "answered-rows-only"
COUNTED_IN_ENGINE = "counted-in-engine"
GOAL_UNMET = "goal-unmet"
ONE_LABEL = "multilabel"


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the cause and the remedy."""

    def __init__(self, sentence: str) -> None:
        self.sentence = sentence  # its options are not yet worded
        super().__init__(self.said(as_keyword))

    def said(self, option_style: OptionStyle) -> str:
        """The message, with its options named in this style."""
        return worded(self.sentence, option_style)


@contextmanager
def options_named(option_style: OptionStyle) -> Iterator[None]:
    """Make an `InputError` from within name its options in this style."""
    try:
        yield
    except InputError as error:
        error.args = (error.said(option_style),)
        raise


NO_MEMORY = "There is not enough memory. Save just the columns in use as Parquet; open it by path."


class Question(InputError):  # noqa: N818 - not a fault: the user can answer it
    """Input with several possible readings. Setting `option` to one of `answers` settles it."""

    def __init__(self, text: str, name: str, answers: Sequence[str] = ()) -> None:
        self.text = text
        self.option = name
        self.answers = tuple(answers)
        offered = f" ({listed(self.answers, 'or')})" if answers else ""
        super().__init__(f"{text} Settle it with {option(name)}{offered}.")


class FileChangedError(InputError):
    """A file that is read bit by bit is no longer the one that the results so far came from."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{quoted(name)} has changed since it was opened. Open it again.")


def encodable(name: str) -> str:
    r"""A file's name without the bytes that are no text, which nothing could print or save.

    >>> encodable("caf\udce9 é.csv")
    'caf? é.csv'
    """
    return name.encode(errors="replace").decode()


def printable(text: str) -> str:
    """The text without characters that could break a line, move the cursor or recolour it."""
    return "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)


def quoted(text: object, longest: int = 60) -> str:
    """A user's text as it appears inside a message: quoted, short and on one line."""
    line = printable(str(text)[: longest + 1])
    return f"'{line}'" if len(line) <= longest else f"'{line[: longest - 1]}…'"


def listed(items: Iterable[object], joiner: str = "and", most: int = 8) -> str:
    """The items quoted and joined for a sentence, cut short after `most`.

    >>> listed(["a", "b", "c"], "or")
    "'a', 'b' or 'c'"
    """
    names = [quoted(item) for item in islice(items, most + 1)]
    if len(names) > most:
        return ", ".join(names[:most]) + ", …"
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else "".join(names)


def how_many(number: float, hedge: str = "about ") -> str:
    """A number of cases. A float sums weights, so is hedged. `views/web/format.js` has the same.

    >>> how_many(1200), how_many(1200.4), how_many(0.01234, "≈"), how_many(0.0)
    ('1,200', 'about 1,200', '≈0.0123', '0')
    """
    if not isinstance(number, float) or number == 0:
        return f"{int(number):,}"
    digits = 0 if number >= 10 else 2 - math.floor(math.log10(number))
    written = f"{number:,.{digits}f}"
    return hedge + (written.rstrip("0").rstrip(".") if digits else written)


def counted(number: float, singular: str, plural: str = "") -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1200, "row"), counted(12.3, "case")
    ('1 row', '1,200 rows', 'about 12 cases')
    """
    return f"{how_many(number)} {singular if number == 1 else plural or singular + 's'}"


@dataclass(frozen=True, slots=True, repr=False)
class Note:
    """A stable `code` for programs, and a sentence with the cause and the remedy."""

    code: str
    sentence: str  # its options are not yet worded
    option_style: OptionStyle = field(default=as_keyword, compare=False)  # that of `text`

    @property
    def text(self) -> str:
        return self.said(self.option_style)

    def said(self, option_style: OptionStyle) -> str:
        """The sentence, with its options named in this style."""
        return worded(self.sentence, option_style)

    def to_dict(self, option_style: OptionStyle | None = None) -> dict[str, str | list[str]]:
        options = list(options_in(self.sentence))
        return {"code": self.code, "text": self.said(option_style or self.option_style)} | (
            {"options": options} if options else {}
        )

    def __repr__(self) -> str:
        return f"Note(code={self.code!r}, text={self.text!r})"


OTHER_DATA = Note(
    "other-data",
    "These are not the predictions that the analysis was saved with. Its reading is kept, and so "
    "is its threshold, unless another is set.",
)
