"""Apply a study's design to the usable rows: which to report on, their weights and clusters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Ints, total
from ...core.memo import Memo
from ...core.messages import ROWS_LEFT_OUT, InputError, Note, counted, listed, quoted
from ...core.option_names import option
from ...core.predictions import Omitted, Predictions
from ...core.sampling import Sampling
from ...core.study_design import StudyDesign
from ..options import ReadOptions
from ..table.grid import Where
from ..table.labels import MISSING, Labels
from .design_columns import DesignColumns, Split, in_one_spelling, with_weights
from .pooling import PooledSubjects, pool_subjects
from .usable_rows import first_places, of_rows


class Unmatched(NamedTuple):
    """Cases that a joined file, or another stacked model, lacks."""

    unscored: Counter[str]  # by their truth
    unlabelled: int


@dataclass(frozen=True, eq=False)
class Study:
    """All the usable rows, of every part of the split, with the design that applies to them."""

    whole: Predictions  # of all the parts
    design: StudyDesign = field(default_factory=StudyDesign)
    columns: DesignColumns = field(default_factory=DesignColumns)
    split: Split | None = None
    pooled: PooledSubjects | None = None
    omitted: Omitted | None = None  # of all the parts
    unmatched: Unmatched = field(default_factory=lambda: Unmatched(Counter(), 0))
    _memo: Memo = field(default_factory=Memo)

    def rows_of(self, part: str) -> Ints:
        """The indexes into `whole` of this part's rows."""
        assert self.split is not None
        labels = self.split.labels
        return np.flatnonzero(of_rows(labels.codes, self.whole) == labels.names.index(part))

    def part(self, name: str | None) -> Predictions:
        """One part's rows or, for None, all."""
        if name is None:
            return self.whole
        return self._memo("part", name, lambda: self.whole.take(self.rows_of(name)))


class Cases(NamedTuple):
    """The cases of a multilabel problem: the union of the rows that each label can judge."""

    rows: int
    sampling: Sampling
    places: Sequence[Ints | None]  # of each label's rows. None: it has them all

    @property
    def tested(self) -> int:
        """The number of cases, with each row taken as often as its count."""
        return self.rows if self.sampling.count is None else int(self.sampling.count.sum())


def apply_design(
    usable: Predictions, columns: DesignColumns, read_options: ReadOptions, where: Where
) -> tuple[Predictions, Study]:
    """Apply the split, weights and subjects. Returns the rows to report on, and the study."""
    columns = replace(columns, split=columns.split and in_one_spelling(columns.split))
    _check_options(columns, read_options)
    if not (columns.split or columns.weights or columns.subjects):
        return usable, Study(usable, columns=columns, omitted=usable.omitted)
    study = _study(usable, columns, read_options, where)
    rows = study.part(study.design.reported_on)
    if columns.subjects:
        design = replace(study.design, subjects=rows.sampling.subjects or rows.cases)
        study = replace(study, design=design)
    notes, left_out = _left_out_notes(study, rows, where)
    notes += [*_empty_part_notes(study.split), *_unknown_part_notes(study), *_training_notes(study)]
    if study.pooled:
        notes.append(study.pooled.note)
    return rows.with_notes(tuple(notes), left_out), study


def left_out_rows(study: Study, rows: Predictions, length: int) -> Ints:
    """The positions, in the part reported on, that `rows` lacks."""
    is_left_out = np.ones(length, bool)
    if (split := study.split) and (part := study.design.reported_on):
        is_left_out = split.labels.codes == split.labels.names.index(part)
    judged = study.pooled.rows if study.pooled else rows.source_rows
    is_left_out[slice(None) if judged is None else judged] = False
    return np.flatnonzero(is_left_out)


def cases_of(labels: Sequence[tuple[Predictions, Study]]) -> Cases:
    """Align the labels' rows, of which each label may have left out others."""
    first, study = labels[0]
    is_complete = all(rows.source_rows is None for rows, _ in labels)
    keys = [] if is_complete else [_case_keys(*label) for label in labels]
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


def _check_options(columns: DesignColumns, read_options: ReadOptions) -> None:
    for name, needed, column in (
        ("report_on", "split", columns.split),
        ("tune_on", "split", columns.split),
        ("per_subject", "subject", columns.subjects),
    ):
        if getattr(read_options, name) is not None and column is None:
            raise InputError(f"{option(name)} needs a {needed} column ({option(needed)}).")


def _study(
    usable: Predictions, columns: DesignColumns, read_options: ReadOptions, where: Where
) -> Study:
    """Choose the parts, then cluster, weight and pool the rows."""
    parts, weights, subjects = columns.split, columns.weights, columns.subjects
    whole, split, reported, tuned, pooled = usable, None, None, None, None
    if parts:
        split = Split.of(parts, _occurring_parts(parts, whole))
        reported = split.reported(read_options)
        tuned = split.tuned(read_options, reported)
    if subjects:
        codes = of_rows(subjects.codes, whole)
        whole = replace(whole, sampling=Sampling.of(whole.sampling.count, None, codes))
    if weights:
        whole = with_weights(
            whole, weights, *_used_and_others(whole, parts, reported, tuned), where
        )
        if parts and len(whole.truth) < len(usable.truth):  # a whole part may weigh nothing
            split = Split.of(parts, _occurring_parts(parts, whole))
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
    return Study(whole, design, columns, split, pooled, usable.omitted)


def _occurring_parts(labels: Labels, rows: Predictions) -> list[str]:
    sizes = replace(labels, codes=of_rows(labels.codes, rows)).sizes()
    if not any(sizes):
        raise InputError(
            f"Column {quoted(labels.column)} is empty. Choose another {option('split')}."
        )
    return [name for name, size in zip(labels.names, sizes, strict=True) if size]


def _used_and_others(
    rows: Predictions, parts: Labels | None, reported: str | None, tuned: str | None
) -> tuple[list[Ints | slice], list[Ints]]:
    """The rows of each part that the results rest on, and of each other part."""
    if parts is None or not reported:
        return [slice(None)], []
    used = [reported, tuned] if tuned else [reported]
    codes, wanted = of_rows(parts.codes, rows), [*map(parts.names.index, used)]
    by_code = {code: np.flatnonzero(codes == code) for code in np.unique(codes).tolist()}
    return [by_code.pop(code) for code in wanted], list(by_code.values())


def _left_out_notes(study: Study, rows: Predictions, where: Where) -> tuple[list[Note], int]:
    """The notes and cases left out, of the reported part only: training rows may be unscored."""
    whole, split = study.whole, study.split
    if split is None or study.design.reported_on is None:
        return list(whole.notes), whole.rows_left_out
    notes = [note for note in whole.notes if note.code != ROWS_LEFT_OUT]
    lacking = left_out_rows(study, rows, len(split.labels.codes))
    count = study.columns.count
    if cases := len(lacking) if count is None else int(count[lacking].sum()):
        lost = counted(cases, f"{split.word_for(study.design.reported_on)} row")
        text = f"Left out {lost} that could not be judged: {first_places(lacking, where)}"
        notes.append(Note(ROWS_LEFT_OUT, text))
    return notes, cases


def _empty_part_notes(split: Split | None) -> Iterator[Note]:
    """Note each test or validation part with no usable row, as when its truths are withheld."""
    if split is None:
        return
    for name in split.labels.names:
        if name not in split.kinds and split.kind_of(name) in ("validation", "test"):
            yield Note(
                "part-not-judged",
                f"The {quoted(name)} rows of {quoted(split.labels.column)} are not used, since "
                "none has both a truth and every model's prediction.",
            )


def _unknown_part_notes(study: Study) -> Iterator[Note]:
    """Note the rows whose part is blank or mistyped, since they may be test rows."""
    split, design = study.split, study.design
    if split is None or design.reported_on is None or split.kinds[design.reported_on] is None:
        return
    labels = split.labels
    odd = [name for name, kind in split.kinds.items() if not kind and name != design.tuned_on]
    codes = of_rows(labels.codes, study.whole)
    is_unplaced = np.isin(codes, [MISSING, *map(labels.names.index, odd)])
    if cases := round(total(is_unplaced, study.whole.sampling.count)):
        values = [listed(odd, "or")] if odd else []
        if MISSING in codes:
            values.append("empty")
        yield Note(
            "part-unknown",
            f"Not used: {counted(cases, 'row')} whose {quoted(labels.column)} is "
            f"{' or '.join(values)}, which is neither training, validation nor test. Correct it, "
            f"or choose the part with {option('report_on')}.",
        )


def _training_notes(study: Study) -> Iterator[Note]:
    """Warn of leakage: results on training rows, or subjects that also have training rows."""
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
        tested = np.unique(of_rows(subjects.codes, study.part(reported)))
        trained = subjects.codes[split.labels.codes == split.labels.names.index(training)]
        if shared := int(np.isin(tested, trained).sum()):
            yield Note(
                "subjects-in-training",
                f"{shared:,} of the {counted(len(tested), subjects.noun)} in the "
                f"{split.word_for(reported)} rows also {'has' if shared == 1 else 'have'} training "
                f"rows. The model may do worse for {subjects.noun}s that it has never seen.",
            )


def _case_keys(rows: Predictions, study: Study) -> Ints:
    """A number for each row's case that is the same for every label: its position or subject."""
    positions = rows.positions(np.arange(len(rows.truth)))
    return study.pooled.keys[positions] if study.pooled else positions
