"""The id that repeats: the patient, user or case whose rows are not independent of each other."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Ints
from ...core.messages import InputError, quoted
from ...core.option_names import option
from ..roles.assignment import RoleRule
from ..roles.layout import Layout
from ..table.buffers import contiguous, to_numpy
from ..table.columns import FEWEST_ROWS_TO_TELL, MOST_GROUP_IDS, Column, profile
from ..table.grid import Grid, StackedGrid
from ..table.labels import MISSING, MISSING_WORDS, Labels
from ..table.names import FOLD, MAYBE_KIND, MAYBE_MODEL_COLUMN, PASS, ROW_COUNTER, SUBJECT, Name
from .resampling import is_resampling

REPEATS = RoleRule("id-repeats", "gives", ("subject",), "it is an id, and the same id recurs")
_NUMBERING = frozenset({"id", "no", "nr", "nbr", "num", "number", "code", "hash", "mrn"})
NO_ID = ["", "unknown", "missing", *MISSING_WORDS]
EXACT_UP_TO = 200_000  # rows. Past that, a slice of the ids is followed through the whole file

_MOST_GAPS = 0.1  # the share of rows that may have been dropped since they were numbered


class Subjects(NamedTuple):
    """Each row's subject, and what to call one: a patient, say."""

    column: str
    ids: pa.ChunkedArray  # as saved
    codes: Ints
    noun: str

    @classmethod
    def of(cls, column: str, title: str, ids: pa.ChunkedArray) -> "Subjects":
        return cls(column, ids, _codes(ids, column), _noun_for(title))


def find_subjects(
    grid: Grid, layout: Layout, truth: Ints, blocks: Sequence[Labels]
) -> Subjects | None:
    """The subjects that the user named, or else those of the first id that recurs.

    `grid` has one row for each case, and `blocks` are its split and folds.
    """

    def read(name: str) -> Subjects:
        return Subjects.of(name, grid.origin(name).column, grid.column(name))

    if layout.assignment.read_options.subject is not None:
        chosen = layout.column_for("subject")
        return None if chosen is None else read(chosen)
    unused = {column.name: column for column in layout.unused}
    for column in _candidates(grid, unused):
        if not recurs(grid, column):
            continue
        subjects = read(column.name)
        if np.bincount(subjects.codes).max() == 1:  # only a word for "no id" recurs
            continue
        if not (_is_named_as_id(column) or _repeat_cases(subjects.codes, truth)):
            continue
        if not _counts_rows(grid, subjects, truth, blocks):
            layout.assignment.decide(REPEATS, unused[column.name])
            return subjects
    return None


def may_name_subjects(column: Column) -> bool:
    """Whether it may hold subjects' ids, judged by first rows that may all be one subject's."""
    is_people = column.title.has(SUBJECT) and column.title.says_id
    return not _has_other_job(column) and (is_people or _is_named_as_id(column))


def recurs(grid: Grid, column: Column) -> bool:
    """Whether some value occurs twice in the whole column. A long file is checked in part."""

    def look() -> bool:
        if max(column.labels.sizes()) > 1:
            return True
        if len(column.values) == grid.length:
            return False
        parts = (batch.column(0) for batch in grid.batches([column.name]))
        if grid.length > EXACT_UP_TO:
            one = column.values.drop_null()[0]
            parts = (ids.filter(_are_like(one, ids)) for ids in parts)
        ids = pa.chunked_array(list(parts)).drop_null()
        return bool(pc.count_distinct(ids).as_py() < len(ids))

    return grid.remember("recurs", column.name, look)


def _candidates(grid: Grid, unused: Mapping[str, Column]) -> list[Column]:
    """The possible ids: people first, then other named ids, fewest values first, then codes."""
    free = [c for c in profile(grid) if c.name in unused and not _has_other_job(c)]
    # Where only the values can tell, a long file is read only on some sign that cases recur.
    is_likely = grid.length <= EXACT_UP_TO or any(map(_has_other_job, unused.values()))
    named = list(filter(_is_named_as_id, free))
    named.sort(key=lambda column: (not column.title.has(SUBJECT), len(column.labels.names)))
    coded = [c for c in free if c not in named and _is_coded(c) and (is_likely or not c.is_unique)]
    return named + coded


def _has_other_job(column: Column) -> bool:
    """Whether it tells folds, passes or models apart."""
    return column.title.has(FOLD | PASS | MAYBE_MODEL_COLUMN) or is_resampling(column)


def _is_named_as_id(column: Column) -> bool:
    title = column.title
    is_people = title.has(SUBJECT) and (title.says_id or {*title.words} <= SUBJECT | _NUMBERING)
    if not (is_people or title.says_id) or ROW_COUNTER.issuperset(title.words):
        return False
    names = column.labels.names if column.is_categorical else ()
    if MAYBE_KIND.issuperset(title.words) and not all(re.search(r"\d", name) for name in names):
        return False
    if is_people:
        return column.is_id or _are_enough_people(title, names)
    # Under twenty shops or regions are groups.
    return column.is_id and (
        len(names) >= FEWEST_ROWS_TO_TELL or 4 * len(names) > len(column.values)
    )


def _are_enough_people(title: Name, names: Sequence[str]) -> bool:
    """Whether there are too many to be groups. Two are enough if they are plainly numbered."""
    is_numbered = title.has(_NUMBERING) or all(re.fullmatch(r"\D+\d+", name) for name in names)
    return len(names) > (1 if is_numbered else MOST_GROUP_IDS)


def _is_coded(column: Column) -> bool:
    """Whether it holds row numbers of the original data or, under any name, codes such as P017."""
    title = column.title
    if column.is_numeric:
        is_counter = title.is_placeholder or title.is_only(ROW_COUNTER)
        return is_counter and column.is_count and len(column.labels.names) >= FEWEST_ROWS_TO_TELL
    names = column.labels.names if column.is_categorical else ()
    return (
        len(names) >= FEWEST_ROWS_TO_TELL
        and len({re.sub(r"\d+$", "#", name) for name in names}) == 1
    )


def _are_like(one: pa.Scalar, ids: pa.Array) -> pa.Array:
    """A mask of the ids that end like this one: about one in a hundred, with all their rows."""
    if pa.types.is_integer(ids.type) and pa.types.is_integer(one.type):
        return pc.equal(pc.bit_wise_and(ids, pa.scalar(63, ids.type)), one.as_py() & 63)
    text = ids if pa.types.is_string(ids.type) else ids.cast(pa.large_string())
    ending = re.search(r"(?s).{0,2}(\.\w{1,4})?$", one.cast(pa.large_string()).as_py())
    return pc.ends_with(text, ending[0] if ending else "")


def _codes(ids: pa.ChunkedArray, column: str) -> Ints:
    """An integer code for each id. A row without an id is a subject of its own."""
    if pa.types.is_nested(ids.type):
        raise InputError(
            f"Column {quoted(column)} holds lists, not ids. Choose another ({option('subject')})."
        )
    if pa.types.is_integer(ids.type) and not ids.null_count:
        numbers = to_numpy(contiguous(ids), MISSING)
        if numbers.min() >= 0 and numbers.max() < 8 * len(
            numbers
        ):  # dense enough to serve as codes
            return numbers
    if pa.types.is_string(ids.type) or pa.types.is_large_string(ids.type):
        ids = pc.utf8_trim_whitespace(ids)
        ids = pc.if_else(pc.is_in(pc.ascii_lower(ids), pa.array(NO_ID)), None, ids)
    elif pa.types.is_floating(ids.type):
        ids = pc.if_else(pc.is_nan(ids), None, ids)
    encoded = contiguous(ids).dictionary_encode()
    codes = to_numpy(encoded.indices, MISSING)
    if encoded.null_count:
        codes = codes.copy()
        codes[codes == MISSING] = len(encoded.dictionary) + np.arange(encoded.null_count)
    return codes


def _noun_for(column: str) -> str:
    """What to call one subject, going by the column's name.

    >>> _noun_for("PatientID"), _noun_for("mrn"), _noun_for("case_no")
    ('patient', 'patient', 'subject')
    """
    words = [word.removesuffix("id") for word in Name.of(column).words]
    word = next((word for word in words if word in SUBJECT), "subject")
    return {"mrn": "patient", "subj": "subject", "username": "user"}.get(word, word)


def _repeat_cases(codes: Ints, truth: Ints) -> bool:
    """Whether a good share of the rows repeat a code, and always with its truth."""
    by_code = _truth_by_code(codes, truth)
    return by_code is not None and 4 * int((by_code != MISSING).sum()) <= 3 * len(codes)


def _counts_rows(grid: Grid, subjects: Subjects, truth: Ints, blocks: Sequence[Labels]) -> bool:
    """Whether the ids recur only because rows are numbered afresh in each fold, part or file."""
    ways = [labels.codes for labels in blocks]
    if len(blocks) == 2:
        ways.append((ways[0] + np.int64(1)) * (len(blocks[1].names) + 1) + ways[1])
    if isinstance(grid, StackedGrid):
        ways.append(grid.table_of_each_row())
    numbers = _row_numbers(subjects.ids) if ways else None
    if numbers is None or not any(_count_afresh(numbers, way) for way in ways):
        return False
    if Name.of(grid.origin(subjects.column).column).has(SUBJECT):
        return _truth_by_code(numbers, truth) is None
    return not _are_same_cases(numbers, truth)


def _row_numbers(ids: pa.ChunkedArray) -> Ints | None:
    """The 17 of each 17, row_17 or img017.png. None unless all are small enough to count rows."""
    if not pa.types.is_integer(ids.type):
        parsed = pc.extract_regex(ids.cast(pa.large_string()), r"^\D*(?P<number>\d{1,12})(?:\D|$)")
        ids = pc.struct_field(parsed, "number")
    numbers = to_numpy(contiguous(ids.cast(pa.int64(), safe=False)), MISSING)
    return numbers if numbers.min() >= 0 and numbers.max() <= 2 * len(numbers) else None


def _count_afresh(numbers: Ints, blocks: Ints) -> bool:
    """Whether each block's rows are numbered 1, 2, 3 in some order, with few gaps."""
    blocks = blocks.astype(np.int64) + 1  # MISSING becomes a block too
    room = (np.bincount(blocks) * (1 + _MOST_GAPS)).astype(np.int64) + 1
    if (numbers >= room[blocks]).any():
        return False
    return bool(np.bincount((np.cumsum(room) - room)[blocks] + numbers).max() == 1)


def _are_same_cases(numbers: Ints, truth: Ints) -> bool:
    """Whether each number keeps its truth, and not just because the rows are sorted by class."""
    by_code = _truth_by_code(numbers, truth)
    if by_code is None:
        return False
    by_code = by_code[by_code != MISSING]
    is_sorted = np.count_nonzero(by_code[1:] != by_code[:-1]) < len(np.unique(by_code))
    return len(by_code) >= FEWEST_ROWS_TO_TELL // 2 and not is_sorted


def _truth_by_code(codes: Ints, truth: Ints) -> Ints | None:
    """Each code's truth, or MISSING where it has none. None if some code has two truths."""
    codes, truth = codes[truth != MISSING], truth[truth != MISSING]
    by_code = np.full(int(codes.max(initial=0)) + 1, MISSING, truth.dtype)
    by_code[codes] = truth
    return by_code if np.array_equal(by_code[codes], truth) else None
