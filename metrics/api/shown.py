"""What gives a result its summary in a notebook."""

from collections.abc import Iterable
from typing import Any, Generic, Self, TypeVar

from ..analysis import Analysis
from ..core.errors import counted

Item = TypeVar("Item")

MOST_IN_REPR = 5


class Shown:
    """Stands before a result of the core. A pickle holds the results, but not the data."""

    __slots__ = ("_analysis",)  # not among the `vars`, which are the results
    _analysis: Analysis

    @classmethod
    def like(cls, found: object, analysis: Analysis | None, **changes: object) -> Self:
        made = object.__new__(cls)
        vars(made).update(vars(found), **changes)
        object.__setattr__(made, "_analysis", analysis)
        return made

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def _repr_html_(self) -> str | None:
        return _summary(self)


class Listing(list[Item], Generic[Item]):
    """Comparisons, groups or weak spots."""

    def __init__(self, items: Iterable[Item], noun: str, analysis: Analysis | None = None) -> None:
        super().__init__(items)
        self.noun, self._analysis = noun, analysis

    def __reduce__(self) -> tuple[Any, ...]:
        return Listing, (list(self), self.noun)

    def __repr__(self) -> str:
        shown = [*map(repr, self[:MOST_IN_REPR])]
        if len(self) > MOST_IN_REPR:
            shown.append(f"… {counted(len(self), self.noun)} in all")
        return "[" + ",\n ".join(shown) + "]"

    def _repr_html_(self) -> str | None:
        return _summary(self, self.noun)


def _summary(result: object, noun: str = "") -> str | None:
    """With None, a notebook falls back on the `repr`."""
    from ..views import notebook
    from ..views.static_html import as_html

    if (analysis := getattr(result, "_analysis", None)) is None:
        return None
    if isinstance(result, list):
        return as_html(notebook.of_listing(result, noun, analysis))
    return as_html(notebook.of_result(result, analysis))
