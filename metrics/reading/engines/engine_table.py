"""A table whose rows stay in an engine, and the plans for counting it by groups."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from threading import RLock

import narwhals as nw
import numpy as np
import pyarrow as pa

from ...core.messages import FileChangedError, InputError, quoted
from ..dataset import FileRecord, Needs, Source, load
from ..derived.groupings import grouping, range_edges
from ..encode.design_columns import in_one_spelling
from ..options import ReadOptions
from ..roles.guessing import find_layout
from ..roles.layout import Layout
from ..table.grid import MemoryGrid, Progress, no_progress
from ..table.label_columns import read_labels
from .binning import Binning, Scale
from .countable import check_ids, check_layout
from .counted import Counted, CountingTable
from .counting import Count, count, first_plan
from .engine import Engine
from .query import Plan, SourceFingerprint, count_cells, key_of

KEPT_GROUPINGS = 4
MOST_CELLS = 3_000_000
MOST_VALUES = 20_000
_MANY_SAMPLED = 100  # different numbers, from which they are counted in ranges


@dataclass
class _Reading:
    """A layout, and the latest counts that were made for it."""

    layout: Layout
    latest: dict[str | None, Count] = field(default_factory=dict)  # by the column grouped by


class EngineTable(CountingTable):
    """A table that has its engine count the rows, and keeps the counts for reuse."""

    def __init__(self, engine: Engine, record: FileRecord | None = None) -> None:
        self._engine, self._states = engine, dict[Hashable, SourceFingerprint]()
        self._lock = RLock()  # visitors share the table, and a connection serves one at a time
        record = record or FileRecord(engine.name, self._sha256)
        super().__init__([record], load([Source(engine.name, engine.sample)])._parsed)

    def counted(
        self, read_options: ReadOptions, needs: Needs, progress: Progress | None = None
    ) -> Counted:
        with self._lock:
            reading = self.remember(
                "reading", read_options, lambda: self._reading(read_options), keep=2
            )
            return self._meeting(reading, needs, progress or no_progress).dataset

    def _reading(self, read_options: ReadOptions) -> _Reading:
        layout = find_layout(self.grid(read_options), read_options)
        if layout.error is not None:
            raise layout.error
        check_layout(self._engine, layout)
        return _Reading(layout)

    def _meeting(self, reading: _Reading, needs: Needs, progress: Progress) -> Count:
        """Counts that meet these needs: the latest if they do, and else new ones."""
        engine, latest = self._engine, reading.latest
        if (last := latest.get(needs.column)) and last.dataset.meets(needs):
            return last
        if last:  # what was asked before still holds, or two visitors would undo each other's
            before, plan = last.dataset.asked, last.plan
            needs = Needs(
                needs.thresholds | before.thresholds, needs.costs | before.costs, needs.column
            )
        elif needs.column is None:
            plan = first_plan(engine, reading.layout)
        else:
            whole = self._meeting(reading, Needs(), progress)
            plan = _plan_by_column(engine, whole.plan, whole.dataset, whole.rows, needs.column)
        result = count(self, engine, reading.layout, plan, needs, progress)
        self._check_state(result, plan)
        if not latest:
            check_ids(engine, reading.layout, result.rows)
        latest[needs.column] = result
        for column in [each for each in latest if each is not None][:-KEPT_GROUPINGS]:
            del latest[column]
        return result

    def _check_state(self, result: Count, plan: Plan) -> None:
        """Refuse counts of a source that has changed since it was first counted."""
        if result.rows < self._engine.sample.num_rows:
            raise InputError(
                f"{quoted(self.name)} gave fewer rows when it was read again. Save it as a table."
            )
        columns = result.state.keys, plan.score, plan.count, plan.weight
        if not self._states.setdefault(columns, result.state).matches(result.state):
            raise FileChangedError(self.name)

    def _sha256(self) -> str:
        """A digest of the first count's totals, since the rows never pass through here."""
        return next(iter(self._states.values())).sha256


def _plan_by_column(engine: Engine, plan: Plan, whole: Counted, rows: int, column: str) -> Plan:
    """Extend `plan`, which gave `whole`, to group by a column, with coarser bins if need be."""
    if column in plan.keys:
        return plan
    edges = _edges(engine, plan, whole, column)
    values = len(edges) + 1 if edges else _distinct_values(engine, column)
    cells, binning = whole.counts.length * values, plan.binning
    if binning and min(rows, cells) > MOST_CELLS:
        binning = binning.coarser(MOST_CELLS / cells)
    ranges = {column: edges} if edges else {}
    return replace(plan, keys=(*plan.keys, column), binning=binning, edges=ranges)


def _distinct_values(engine: Engine, column: str) -> int:
    if pa.types.is_nested(engine.sample[column].type):
        grouping(column, engine.sample[column], None)  # which says why not
    values = engine.frame.select(value=key_of(engine, column)).group_by("value").agg(nw.len())
    distinct = engine.run(values.head(MOST_VALUES + 1)).num_rows
    if distinct > MOST_VALUES:
        raise InputError(
            f"Column {quoted(column)} has over {MOST_VALUES:,} different values, too many to count "
            f"by. Make fewer groups of them in {engine.title}, or {engine.way_out}."
        )
    return int(distinct)


def _edges(engine: Engine, plan: Plan, whole: Counted, column: str) -> tuple[float, ...]:
    """The edges of a measurement's ranges, from a histogram of the part that is reported on."""
    values, sampled = engine.sample[column], whole.sampled(column, "by")
    is_number = pa.types.is_floating(values.type) or pa.types.is_integer(values.type)
    if not (is_number or pa.types.is_decimal(values.type)):
        return ()
    if len(sampled.labels.names) < _MANY_SAMPLED or grouping(column, values, None).is_trend:
        return ()
    known = sampled.numbers[~np.isnan(sampled.numbers)]
    every_other = np.arange(len(known)) % 2 == 0
    fine = Binning.fitted(Scale.raw(known), known, known, every_other, np.ones(len(known)))
    split, part = whole.design.split, whole.design.reported_on
    keys = (plan.keys[0], split) if split else plan.keys[:1]
    cells = count_cells(engine, Plan(keys, column, fine.coarser(0.05), plan.count))
    is_used = np.isfinite(cells["low"]) & (cells["cases"] > 0)
    if split and part:
        parts = in_one_spelling(read_labels(MemoryGrid("", cells.keys, 1), split))
        is_used &= parts.codes == parts.names.index(part)
    numbers, cases = cells["low"][is_used].astype(np.float64), cells["cases"][is_used]
    return tuple(range_edges(numbers, cases.astype(np.int64))) if len(numbers) else ()
