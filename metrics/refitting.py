"""A saved reading, fitted to other files: which of its columns they need, and under what names."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from .core.errors import InputError, listed, quoted
from .core.voices import option
from .reading.choices import NONE, Choices
from .reading.dataset import Table, columns
from .saved import Saved

# What new predictions can do without, and the choices that go with each.
_OPTIONAL = {"split": ("report_on", "tune_on"), "model_column": ("model",), "subject": ()}


def refitted(
    saved: Saved, reading: Choices, table: Table, given: Collection[str]
) -> tuple[Choices, str | None]:
    """With the first column of the saved model. The options in `given` are the user's own word."""
    if not table.sheets and "sheet" not in given:
        reading = replace(reading, sheet=None)
    present = columns(table, reading)

    def found(column: str) -> str | None:
        """A name that several files use has its file's name in front."""
        bare, spellings = column.partition(": ")[2], [column]
        for old, new in zip(saved.data, table.files, strict=False):
            spellings += [f"{new.name}: {bare}"] * (column == f"{old.name}: {bare}")
        spellings += [bare] * (column in saved.decision.columns and len(saved.data) > 1)
        return next((name for name in spellings if name in present), None)

    changes: dict[str, Any] = {}
    pooled_by = ["subject"] * bool(reading.per_subject)
    for role in ("truth", "score", "predicted", "count", "weight", *pooled_by):
        value = getattr(reading, role)
        if value in (None, NONE, ()) or role in given:
            continue
        is_output = isinstance(value, tuple)
        needed = (
            [name for name in value if name in saved.decision.columns] if is_output else [value]
        )
        if absent := [name for name in needed if not found(name)]:
            raise _lacking(role, absent, table, present)
        changes[role] = tuple(filter(None, map(found, value))) if is_output else found(value)
    for role, dependents in _OPTIONAL.items():
        if getattr(reading, role) not in (None, NONE, *present) and role not in given:
            changes |= {name: None for name in (role, *dependents) if name not in given}
    return replace(reading, **changes), next(map(found, saved.decision.columns), None)


def _lacking(role: str, absent: Sequence[str], table: Table, present: Sequence[str]) -> InputError:
    without = f", or go without ({option(role, NONE)})" * (role in ("count", "weight"))
    return InputError(
        f"The saved analysis reads its {role} from {listed(absent)}, which {quoted(table.name)} "
        f"lacks; it has {listed(present)}. Rename the column, or name another with "
        f"{option(role)}{without}."
    )
