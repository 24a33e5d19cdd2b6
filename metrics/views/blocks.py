"""A page described as data. `web/block_view.js` draws it and `terminal.py` prints it.

Blocks hold plain text, never markup, so users' words need no escaping on the way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

from ..core.evaluation import plain
from ..core.intervals import Estimate
from ..core.messages import how_many
from .numbers import Format, interval

Tone = Literal["", "plain", "good", "bad"]


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = ""  # with a tone it is set off as a note


@dataclass(frozen=True)
class Notes:
    texts: Sequence[str]
    shown: int  # the rest are folded, so that they cannot crowd the answer
    actions: Sequence[tuple[str, str] | None] = ()  # beside each text: an event, and its caption


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Answer:
    """The conclusion in large type, with its support below."""

    text: str
    details: Sequence[str] = ()
    blocks: Sequence["Block"] = ()
    question: str = ""


@dataclass(frozen=True)
class Fact:
    label: str
    text: str
    sub: str = ""


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]


@dataclass(frozen=True)
class Cell:
    text: str
    sub: str | None = None
    value: float | None = None  # for sorting and downloading, with the two below
    low: float | None = None
    high: float | None = None
    tone: Tone | None = None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    action: str = ""  # the event that a click on a row's first cell sends
    events: Sequence[Any] = ()  # its value, for each row
    sortable: bool = False
    footer: Sequence[Sequence[Cell]] = ()  # rows to measure against: always shown, never sorted
    is_matrix: bool = False  # two by two, with right and wrong cells tinted
    is_raw: bool = False  # rows of the file: no search or download of its own


@dataclass(frozen=True)
class Figure:
    title: str
    figure: dict[str, Any]  # Plotly's data and layout; see `figures.py`
    caption: str = ""
    height: int = 320


@dataclass(frozen=True)
class Row:
    blocks: Sequence["Block"]
    widths: Sequence[int] = ()


@dataclass(frozen=True)
class Fold:
    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Live:
    """A part that moves in the browser: `web/block_view.js` calls `view` with `model`."""

    view: str
    model: dict[str, Any]
    initial: Any = None  # where its controls start; a change of this alone does not rebuild it


Block = Text | Notes | Heading | Answer | Facts | Table | Figure | Row | Fold | Live


def estimate_cell(estimate: Estimate, show: Format) -> Cell:
    sub = estimate.why or interval(estimate, show)
    return Cell(show(estimate.value), sub, estimate.value, estimate.low, estimate.high)


def number_cell(value: float | None, show: Format) -> Cell:
    return Cell(show(value), value=value)


def count_cell(count: float, sub: str | None = None) -> Cell:
    return Cell(how_many(count, "≈"), sub, count)


def as_data(item: Any) -> Any:
    """Blocks as JSON data."""
    if isinstance(item, Cell):
        return {name: value for name, value in vars(item).items() if value is not None}
    if is_dataclass(item):
        content = {each.name: as_data(getattr(item, each.name)) for each in fields(item)}
        return {"type": type(item).__name__} | content
    return [as_data(each) for each in item] if isinstance(item, list | tuple) else plain(item)
