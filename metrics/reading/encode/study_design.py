"""The rows to report on, with their split, weights and subjects. For files and arrays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, total
from ...core.memo import Memo
from ...core.messages import ROWS_LEFT_OUT, InputError, Note, Question, counted, listed, quoted
from ...core.option_names import option
from ...core.predictions import Omitted, Predictions
from ...core.sampling import Sampling
from ...core.study_design import StudyDesign
from ..joins.resampling import find_folds
from ..joins.subjects import Subjects, find_subjects
from ..options import NONE, ReadOptions
from ..roles.design_rules import doubtful_weight
from ..roles.layout import Layout
from ..table.grid import Grid, Where
from ..table.label_columns import check_classes, read_labels
from ..table.labels import MISSING, Labels
from ..table.numerals import read_numbers
from .pooling import Pooled, pool_subjects
from .splits import Split, in_one_spelling
from .weights import Weights, weighted


@dataclass(frozen=True)
class DesignColumns:
    """Each has a value for every row of the table."""

    split: Labels | None = None
    weights: Weights | None = None
    subjects: Subjects | None = None
    folds: Labels | None = None
    count: Floats | None = None


class Unmatched(NamedTuple):
    """Cases that a joined file, or another stacked model, lacks."""

    unscored: Counter[str]  # by their truth
    unlabelled: int


@dataclass(frozen=True, eq=False)
class Study:
    whole: Predictions  # of all the parts
    design: StudyDesign = field(default_factory=StudyDesign)
    columns: DesignColumns = field(default_factory=DesignColumns)
    split: Split | None = None
    pooled: Pooled | None = None
    omitted: Omitted | None = None  # of all the parts
    unmatched: Unmatched = field(default_factory=lambda: Unmatched(Counter(), 0))
    _memo: Memo = field(default_factory=Memo)

    def rows_of(self, part: str) -> Ints:
        """Among those of `whole`."""
        assert self.split is not None
        labels = self.split.labels
        return np.flatnonzero(_of_rows(labels.codes, self.whole) == labels.names.index(part))

    def part(self, name: str | None) -> Predictions:
        if name is None:
            return self.whole
        return self._memo("part", name, lambda: self.whole.take(self.rows_of(name)))


def apply_design(
    usable: Predictions, columns: DesignColumns, read_options: ReadOptions, where: Where
) -> tuple[Predictions, Study]:
    """The rows to report on, and all the rest."""
    columns = replace(columns, split=columns.split and in_one_spelling(columns.split))
    for name, needed, given in (
        ("report_on", "split", columns.split),
        ("tune_on", "split", columns.split),
        ("per_subject", "subject", columns.subjects),
    ):
        if getattr(read_options, name) is not None and given is None:
            raise InputError(f"{option(name)} needs a {needed} column ({option(needed)}).")
    parts, weights, subjects = columns.split, columns.weights, columns.subjects
    if not (parts or weights or subjects):
        return usable, Study(usable, columns=columns, omitted=usable.omitted)

    whole, split, reported, tuned, pooled = usable, None, None, None, None
    if parts:
        split = Split.of(parts, _occurring(parts, whole))
        reported = split.reported(read_options)
        tuned = split.tuned(read_options, reported)
    if subjects:
        codes = _of_rows(subjects.codes, whole)
        whole = replace(whole, sampling=Sampling.of(whole.sampling.count, None, codes))
    if weights:
        used = [part for part in (reported, tuned) if part] if reported else []
        whole = weighted(whole, weights, *_used_and_others(whole, parts, used), where)
        if parts and len(whole.truth) < len(usable.truth):  # a whole part may weigh nothing
            split = Split.of(parts, _occurring(parts, whole))
    if subjects and read_options.per_subject:
        # Where all parts are reported on together, a subject is still one case.
        within = parts.codes if parts and reported else None
        whole, pooled = pool_subjects(whole, subjects, within, read_options.per_subject, where)
    design = StudyDesign(
        parts.column if parts else None,
        reported,
        tuned,
        weights.column if weights else None,
        subjects.column if subjects else None,
        per_subject=read_options.per_subject,
    )
    study = Study(whole, design, columns, split, pooled, usable.omitted)
    rows = study.part(reported)
    if subjects:
        design = replace(design, subjects=rows.sampling.subjects or rows.cases)
        study = replace(study, design=design)
    notes, left_out = _left_out(study, rows, where)
    notes += [
        *_empty_parts(split),
        *_unplaced(study),
        *_about_training(study),
        *([pooled.note] if pooled else []),
    ]
    return rows.with_notes(tuple(notes), left_out), study


def _of_rows(values: np.ndarray, rows: Predictions) -> np.ndarray:
    return values if rows.source_rows is None else values[rows.source_rows]


def _occurring(labels: Labels, rows: Predictions) -> list[str]:
    sizes = replace(labels, codes=_of_rows(labels.codes, rows)).sizes()
    if not any(sizes):
        raise InputError(
            f"Column {quoted(labels.column)} is empty. Choose another {option('split')}."
        )
    return [name for name, size in zip(labels.names, sizes, strict=True) if size]


def _used_and_others(
    rows: Predictions, parts: Labels | None, used: list[str]
) -> tuple[list[Ints | slice], list[Ints]]:
    """The rows of each part that is named in `used`, and of each other. No name: all, as one."""
    if parts is None or not used:
        return [slice(None)], []
    codes, wanted = _of_rows(parts.codes, rows), [*map(parts.names.index, used)]
    by_code = {code: np.flatnonzero(codes == code) for code in np.unique(codes).tolist()}
    return [by_code.pop(code) for code in wanted], list(by_code.values())


def left_out_rows(study: Study, rows: Predictions, length: int) -> Ints:
    """The positions, in the part reported on, that `rows` lacks."""
    is_left_out = np.ones(length, bool)
    if (split := study.split) and (part := study.design.reported_on):
        is_left_out = split.labels.codes == split.labels.names.index(part)
    judged = study.pooled.rows if study.pooled else rows.source_rows
    is_left_out[slice(None) if judged is None else judged] = False
    return np.flatnonzero(is_left_out)


def _left_out(study: Study, rows: Predictions, where: Where) -> tuple[list[Note], int]:
    """Training rows often have no score, which is nothing to tell of."""
    whole, split = study.whole, study.split
    if split is None or study.design.reported_on is None:
        return list(whole.notes), whole.rows_left_out
    notes = [note for note in whole.notes if note.code != ROWS_LEFT_OUT]
    lacking = left_out_rows(study, rows, len(split.labels.codes))
    count = study.columns.count
    if cases := len(lacking) if count is None else int(count[lacking].sum()):
        word, first = split.word_for(study.design.reported_on), map(where, lacking[:3].tolist())
        text = f"Left out {counted(cases, f'{word} row')} that could not be judged: "
        notes.append(
            Note(ROWS_LEFT_OUT, f"{text}{', '.join(first)}{', …' if len(lacking) > 3 else '.'}")
        )
    return notes, cases


def _empty_parts(split: Split | None) -> Iterator[Note]:
    """Such as a test set whose truths are withheld: another part then stands in for it."""
    if split is None:
        return
    for name in split.labels.names:
        if name not in split.kinds and split.kind_of(name) in ("validation", "test"):
            yield Note(
                "part-not-judged",
                f"The {quoted(name)} rows of {quoted(split.labels.column)} are not used, since "
                "none has both a truth and every model's prediction.",
            )


def _unplaced(study: Study) -> Iterator[Note]:
    """Beside parts that say what they are, a blank or mistyped one may hide test rows."""
    split, design = study.split, study.design
    if split is None or design.reported_on is None or split.kinds[design.reported_on] is None:
        return
    labels = split.labels
    odd = [name for name, kind in split.kinds.items() if not kind and name != design.tuned_on]
    codes = _of_rows(labels.codes, study.whole)
    is_unplaced = np.isin(codes, [MISSING, *map(labels.names.index, odd)])
    if cases := round(total(is_unplaced, study.whole.sampling.count)):
        values = [listed(odd, "or")] * bool(odd) + ["empty"] * (MISSING in codes)
        yield Note(
            "part-unknown",
            f"Not used: {counted(cases, 'row')} whose {quoted(labels.column)} is "
            f"{' or '.join(values)}, which is neither training, validation nor test. Correct it, "
            f"or choose the part with {option('report_on')}.",
        )


def _about_training(study: Study) -> Iterator[Note]:
    split, subjects = study.split, study.columns.subjects
    reported = study.design.reported_on
    if split is None:
        return
    # Training rows that have no score still tell whom the model has seen.
    training = next((n for n in split.labels.names if split.kind_of(n) == "training"), None)
    if training is None or (reported is None and training not in split.kinds):
        return
    if reported is None or split.kinds[reported] == "training":
        share = "include" if reported is None else "are for"
        yield Note(
            "training-rows",
            f"The results {share} training rows, which flatter a model: it has seen their answers.",
        )
    elif subjects and study.columns.folds is None:
        tested = np.unique(_of_rows(subjects.codes, study.part(reported)))
        trained = subjects.codes[split.labels.codes == split.labels.names.index(training)]
        if shared := int(np.isin(tested, trained).sum()):
            yield Note(
                "subjects-in-training",
                f"{shared:,} of the {counted(len(tested), subjects.noun)} in the "
                f"{split.word_for(reported)} rows also {'has' if shared == 1 else 'have'} training "
                f"rows. The model may do worse for {subjects.noun}s that it has never seen.",
            )


def read_design(grid: Grid, layout: Layout, truth: Ints) -> DesignColumns:
    """`grid` has one row for each case, and `truth` a code for each of its rows."""
    parts, folds = None, find_folds(grid, layout)
    if (split := layout.only("split")) is not None:
        parts = read_labels(grid, split)
        check_classes(parts, "split")
    subjects = find_subjects(grid, layout, truth, [each for each in (parts, folds) if each])
    return DesignColumns(parts, read_weights(grid, layout), subjects, folds)


def read_weights(grid: Grid, layout: Layout) -> Weights | None:
    if doubtful := doubtful_weight(layout.assignment):
        raise Question(
            f"Does {quoted(doubtful.name)} say how many cases each row stands for, as a sampling "
            "weight does?",
            "weight",
            (doubtful.name, NONE),
        )
    name, read_options = layout.only("weight"), layout.assignment.read_options
    if name is None:
        return None
    values = read_numbers(grid, [name], read_options.decimal)[:, 0]
    return Weights(name, values, is_guessed=read_options.weight is None)


class Cases(NamedTuple):
    rows: int
    sampling: Sampling
    places: Sequence[Ints | None]  # of each label's rows. None: it has them all

    @property
    def tested(self) -> int:
        return self.rows if self.sampling.count is None else int(self.sampling.count.sum())


def cases_of(labels: Sequence[tuple[Predictions, Study]]) -> Cases:
    first, study = labels[0]
    if all(rows.source_rows is None for rows, _ in labels):
        return Cases(len(first.truth), first.sampling, [None] * len(labels))
    keys = [_keys(*label) for label in labels]
    if all(np.array_equal(keys[0], each) for each in keys):
        return Cases(len(first.truth), first.sampling, [None] * len(labels))
    occurs = np.zeros(max(int(each.max()) for each in keys) + 1, np.bool_)
    for each in keys:
        occurs[each] = True
    place, size = np.cumsum(occurs, dtype=np.int32) - 1, int(np.count_nonzero(occurs))
    places = [place[each] for each in keys]

    def gathered(name: str, dtype: type) -> np.ndarray | None:
        given = [getattr(rows.sampling, name) for rows, _ in labels]
        if all(each is None for each in given):
            return None
        values: np.ndarray = np.ones(size, dtype)
        for at, each in zip(places, given, strict=True):
            values[at] = 1 if each is None else each
        return values

    subjects = None if study.pooled else study.columns.subjects
    sampling = Sampling.of(
        gathered("count", np.int64),
        gathered("weight", np.float64),
        subjects.codes[np.flatnonzero(occurs)] if subjects else None,
    )
    return Cases(size, sampling, places)


def _keys(rows: Predictions, study: Study) -> Ints:
    """A pooled subject stands at the first of its rows that the label can judge."""
    positions = rows.positions(np.arange(len(rows.truth)))
    return study.pooled.keys[positions] if study.pooled else positions
