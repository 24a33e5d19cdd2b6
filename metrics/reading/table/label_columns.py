"""A file's column as class labels, or as the label sets of a multilabel problem."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa

from ...core.arrays import Ints, chunks
from ...core.messages import InputError, quoted
from ...core.option_names import option
from ...core.predictions import MAX_CLASSES
from .buffers import to_numpy
from .grid import Grid, Progress, no_progress
from .labels import MISSING, Labels, class_name, is_number, natural_order, normalized

# Several spellings may stand for one class.
MOST_SPELLINGS = 4 * MAX_CLASSES

_AMOUNT = re.compile(r"-?(\d+,\d+|\d+(,\d{3})*(\.\d+)?)")  # its commas list nothing


def read_labels(grid: Grid, column: str, progress: Progress = no_progress) -> Labels:
    """A whole column as class labels, cached on the grid."""

    def read() -> Labels:
        parts = (batch.column(0) for batch in grid.batches([column]))
        return encode_parts(parts, column, grid.length, progress)

    return grid.remember("labels", column, read)


def encode_parts(
    parts: Iterable[pa.Array], column: str, length: int, progress: Progress = no_progress
) -> Labels:
    """Dictionary-encode a column that comes in pieces.

    Stops early at a column of ids or measurements, giving more than MAX_CLASSES names. Cells that
    list a few labels are read in full, however many combinations they make.
    """
    codes: Ints = np.zeros(length, np.int8)
    known: dict[object, int] = {}
    start, is_listed = 0, False
    for part in parts:
        if pa.types.is_temporal(part.type):
            part = part.cast(pa.string())
        if pa.types.is_nested(part.type):
            raise InputError(f"Column {quoted(column)} holds lists, not labels. Choose another.")
        is_plain = not (pa.types.is_null(part.type) or pa.types.is_float16(part.type))
        encoded = (part if is_plain else part.cast(pa.float32())).dictionary_encode()
        lookup: list[int] = []
        for piece in chunks(len(encoded.dictionary), MOST_SPELLINGS + 1):
            values = encoded.dictionary[piece].to_pylist()
            lookup += [known.setdefault(v if v == v else None, len(known)) for v in values]
            if len(known) > MOST_SPELLINGS and not is_listed:
                if not _has_few_labels(map(str, known)):
                    return Labels(column, codes, tuple(map(str, known)), is_cut_short=True)
                is_listed = True
        if len(known) > np.iinfo(codes.dtype).max:
            codes = codes.astype(np.int32 if is_listed else np.int16)
        indices = to_numpy(encoded.indices, MISSING)
        codes[start : start + len(part)] = np.array([*lookup, MISSING], codes.dtype).take(indices)
        start += len(part)
        progress(f"Reading {quoted(column)}", start / length)
    return Labels.of(column, codes, known)


def check_classes(labels: Labels, role: str) -> None:
    """Refuse a column that holds ids or measurements."""
    remedy = (
        f"An id or a regression column may have been picked; choose another with {option(role)}."
    )
    if labels.is_cut_short or len(labels.names) > MAX_CLASSES:
        raise InputError(
            f"Column {quoted(labels.column)} has more than {MAX_CLASSES:,} different values, "
            f"the limit for classes. {remedy}"
        )
    fractions = [name for name in labels.names if is_number(name) and not name.strip("-").isdigit()]
    is_numeric = all(is_number(name) for name in labels.names)
    mostly_unique = len(labels.names) > min(20, max(2, len(labels.codes) // 2))
    if fractions and is_numeric and mostly_unique:
        raise InputError(
            f"Column {quoted(labels.column)} holds continuous numbers such as {fractions[0]}, "
            f"not classes. {remedy}"
        )


def members(cell: str) -> frozenset[str]:
    """The labels that one cell lists.

    >>> sorted(members("['love', 'fear']")), sorted(members("a|b")), sorted(members("[]"))
    (['fear', 'love'], ['a', 'b'], [])
    """
    parts = re.split(r"[,;|]", cell.strip("[]{}"))
    return frozenset(map(_label, parts)) - {""}


def listed_labels(cells: Sequence[str]) -> tuple[str, ...]:
    """The labels of a multilabel column, from its distinct cells.

    Empty where the separator is just part of a name, as in "Portland, OR".
    """
    if len(cells) > MAX_CLASSES and (
        all(map(_AMOUNT.fullmatch, cells)) or not _has_few_labels(cells)
    ):
        return ()
    sets = set(map(members, cells))
    uses = Counter(label for labels in sets for label in labels)
    is_list = all(cell[0] in "[{" for cell in cells if len(members(cell)) > 1)
    # So is a cell whose parts vary in number and come in far more combinations than they are.
    is_list |= len(sets) > 4 * len(uses) and len(set(map(len, sets))) > 2
    mixed = [label for label in uses if uses[label] > 1 and (is_list or {label} in sets)]
    spellings = {normalized(label): label for label, _ in reversed(uses.most_common())}
    return tuple(natural_order(spellings.values())) if len(mixed) > 1 else ()


def classes_for(label: str) -> tuple[str, str]:
    """The negative and positive class of one label's binary problem."""
    return f"not {label}", label


def with_label(grid: Grid, cells: Labels, label: str) -> Labels:
    """Binary labels that say whether each row lists `label`. An empty cell lists none."""
    listing = grid.remember("listing", cells.column, lambda: _cells_by_label(cells))
    lookup = np.zeros(len(cells.names) + 1, np.int8)
    lookup[listing.get(normalized(label), [])] = 1
    return Labels(cells.column, lookup[cells.codes], classes_for(label))


def as_combinations(columns: Sequence[Labels]) -> list[Labels]:
    """One class for each set of labels, named as it is first written: x|y and y|x are one."""
    if not listed_labels([cell for column in columns for cell in column.names]):
        return list(columns)
    first: dict[frozenset[str], str] = {}

    def combined(cells: Labels) -> Labels:
        if (is_empty := cells.codes == MISSING).any():
            codes = np.where(is_empty, np.int32(len(cells.names)), cells.codes)
            cells = replace(cells, codes=codes, names=(*cells.names, "[]"))
        return cells.renamed([first.setdefault(_loose_members(cell), cell) for cell in cells.names])

    return [combined(column) for column in columns]


@lru_cache(maxsize=4 * MAX_CLASSES)
def _label(part: str) -> str:
    return class_name(part.strip(" '\""))


def _has_few_labels(cells: Iterable[str]) -> bool:
    """Whether the cells list at most MAX_CLASSES labels, in however many combinations."""
    labels: set[str] = set()
    for cell in cells:
        labels |= members(cell)
        if len(labels) > MAX_CLASSES:
            return False
    return True


def _cells_by_label(cells: Labels) -> dict[str, list[int]]:
    if len(cells.names) > MAX_CLASSES and not _has_few_labels(cells.names):  # so not all were read
        raise InputError(
            f"Column {quoted(cells.column)} lists more than {MAX_CLASSES:,} different labels, the "
            f"limit. An id or free text may have been picked; choose another with "
            f"{option('predicted')}."
        )
    codes = defaultdict(list)
    for code, cell in enumerate(cells.names):
        for label in _loose_members(cell):
            codes[label].append(code)
    return codes


def _loose_members(cell: str) -> frozenset[str]:
    return frozenset(map(normalized, members(cell)))
