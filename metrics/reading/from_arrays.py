"""Lists and NumPy, pandas, Polars or Arrow arrays as a `Dataset`, multilabel matrices too."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.arrays import Floats, chunks
from ..core.messages import InputError, listed, quoted
from ..core.option_names import option
from ..core.predictions import MAX_CLASSES, Predictions
from .dataset import Dataset, MultilabelDataset, naming, of_all_labels
from .encode.array_columns import as_arrow, as_labels, as_number_column, as_numbers
from .encode.assemble import assemble
from .encode.design_columns import DesignColumns, Weights
from .encode.extraction import ModelSource
from .encode.study_design import apply_design
from .encode.usable_rows import CountColumn, ModelOutput
from .formats.frames import protective_copy
from .formats.sources import FileRecord
from .joins.subjects import Subjects
from .options import ReadOptions
from .parsed_files import ParsedFiles
from .roles.families import keys_and_affix
from .roles.layout import ModelColumns
from .table.buffers import from_numpy
from .table.columns import sum_to_one
from .table.grid import MemoryGrid, row_by_position
from .table.label_columns import check_classes
from .table.labels import Labels, class_name, class_named_by
from .table.names import LOGIT, MODEL, Name

NAME = "arrays"  # where a file's name would stand

_SAMPLED_ROWS = 512  # of a NumPy truth, to tell whether it holds only 0s and 1s
_BLOCK_ROWS = 512  # so many are transposed within the processor's cache


def from_arrays(
    y_true: Any,
    y_score: Any = None,
    y_pred: Any = None,
    *,
    read_options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
    count: Any = None,
    sample_weight: Any = None,
    subject: Any = None,
    split: Any = None,
    columns: Mapping[str, Any] | None = None,
    costs: Mapping[str, Any] | None = None,
    like: Dataset | None = None,
) -> Dataset:
    """Make a `Dataset` of one truth and its models' outputs.

    `y_score` and `y_pred` may each be a mapping from a model's name to its output.
    `columns` and `costs` stand where a file's other columns would, so their names must differ.
    `like` is another label of the same cases, which has read all that the labels share.
    """
    if y_score is None and y_pred is None:
        raise InputError("Give scores (y_score), predicted labels (y_pred), or both.")
    truth = as_labels(_without_one_hot(y_true), "y_true", "truth")
    rows, columns, costs = len(truth.codes), columns or {}, costs or {}
    if len(truth.names) <= 2 and read_options.classes is None:
        y_score = _split_models(y_score, truth, read_options)
    scores = _by_model(y_score, "y_score")
    labels = _by_model(y_pred, _default_label_name(scores), rename=True)
    design = {"count": count, "sample_weight": sample_weight, "subject": subject, "split": split}
    _check_indexes(y_true, scores, labels, design, columns, costs)
    outputs = [_output(name, scores.get(name), labels.get(name), truth) for name in scores | labels]
    counts = None if count is None else CountColumn("count", as_number_column(count, "count", rows))
    usable, transforms = assemble(truth, outputs, read_options, counts)
    design_columns = (
        like.study.columns if like else _design_columns(sample_weight, subject, split, rows)
    )
    predictions, study = apply_design(usable, design_columns, read_options, row_by_position)

    grid = like._grid if like else _other_columns(columns, costs, rows)
    models = [_model_columns(o.name, scores.get(o.name), labels.get(o.name)) for o in outputs]
    model_sources = tuple(map(ModelSource, models, transforms))
    read_options = replace(read_options, positive=predictions.positive)
    roles = _settled_options(read_options, y_true, scores, labels, design)
    arrays = [y_true, *scores.values(), *labels.values(), *design.values(), *columns.values()]
    copies = [*map(protective_copy, arrays)]
    table = ParsedFiles([FileRecord(NAME, _Digest(study.whole, copies))], ())
    return Dataset(table, roles, (), {}, [], grid.columns, grid, predictions, study, model_sources)


def from_matrices(
    y_true: Any, y_score: Any, y_pred: Any, *, read_options: ReadOptions, **shared: Any
) -> MultilabelDataset:
    """Make a dataset of matrices with a column for each label.

    `shared` holds the other arguments of `from_arrays`.
    """
    truths = _label_columns(y_true, "y_true")
    titles = [str(title) for title in _column_names(y_true)]
    labels = (
        read_options.stated_classes or _label_keys(titles) or tuple(map(str, range(len(truths))))
    )
    if not len(labels) == len({*labels}) == len(truths) <= MAX_CLASSES:
        raise InputError(
            f"'y_true' has {len(truths):,} columns. Each needs a name of its own in "
            f"{option('classes')}, and the limit is {MAX_CLASSES:,}."
        )

    def in_label_order(outputs: Mapping[str, Any]) -> dict[str, list[np.ndarray]]:
        ordered = {}
        for name, values in outputs.items():
            _check_indexes(y_true, {name: values})
            columns = _label_columns(values, name)
            if columns.shape != truths.shape:
                raise InputError(
                    f"{quoted(name)} has the shape {columns.T.shape}, but the truth has "
                    f"{truths.T.shape}. Give a row for each case and a column for each label."
                )
            names = [*map(str, _column_names(values))]
            ordered[name] = [columns[at] for at in _column_order(names, titles, labels, name)]
        return ordered

    scores = in_label_order(_by_model(y_score, "y_score"))
    answers = in_label_order(_by_model(y_pred, _default_label_name(scores)))
    _check_indexes(y_true, shared | shared.get("columns", {}) | shared.get("costs", {}))
    read_options, parts = replace(read_options, classes=None), dict[str, Dataset]()
    for at, label in enumerate(labels):
        with naming(label):
            part = from_arrays(
                truths[at],
                {name: columns[at] for name, columns in scores.items()} or None,
                {name: columns[at] for name, columns in answers.items()} or None,
                read_options=read_options,
                like=next(iter(parts.values()), None),
                **shared,
            )
        parts[label] = replace(part, roles=replace(part.roles, label=label))
    files = [part.table.files[0] for part in parts.values()]

    def digest() -> str:
        return hashlib.sha256(repr([labels, *(f.sha256 for f in files)]).encode()).hexdigest()

    table = ParsedFiles([FileRecord(NAME, digest)], ())
    return of_all_labels({k: replace(each, table=table) for k, each in parts.items()}, read_options)


def is_multilabel(y_true: Any) -> bool:
    """Whether this is an indicator matrix of 0s and 1s, and not a one-hot truth."""
    if hasattr(y_true, "shape"):
        if len(y_true.shape) != 2 or y_true.shape[1] < 2:
            return False
    elif not (isinstance(y_true, list | tuple) and y_true and np.ndim(y_true[0]) == 1):
        return False
    try:
        sample = _as_matrix(
            y_true[:_SAMPLED_ROWS] if isinstance(y_true, np.ndarray) else y_true, "y_true"
        )
    except InputError:
        return False
    if sample.ndim < 2 or not np.isin(sample[~np.isnan(sample)], (0, 1)).all():
        return False
    return bool(
        (sample.sum(axis=1) != 1).any() or (_as_matrix(y_true, "y_true").sum(axis=1) != 1).any()
    )


def named_columns(given: Any) -> dict[str, Any]:
    """The columns of a mapping or a data frame, by name. The keys 1 and "1" stay apart."""
    columns: dict[str, Any] = {}
    for number, key in enumerate(_column_names(given) or given, 1):
        name = str(key)
        while name in columns:
            name = f"{name} (column {number})"
        columns[name] = given[key]
    return columns


def _without_one_hot(y_true: Any) -> Any:
    """Turn a one-hot truth, as Keras keeps it, into class indexes."""
    if not isinstance(y_true, np.ndarray) or y_true.ndim != 2 or y_true.shape[1] < 2:
        return y_true
    is_one_hot = ((y_true == 1).sum(axis=1) == 1) & ((y_true != 0).sum(axis=1) == 1)
    return y_true.argmax(axis=1) if is_one_hot.all() else y_true


def _split_models(y_score: Any, truth: Labels, read_options: ReadOptions) -> Any:
    """Split a data frame into a score for each model, unless it has a column for each class."""
    names = [*dict.fromkeys(name for name in _column_names(y_score) if isinstance(name, str))]
    if len(names) < 2:
        return y_score
    if read_options.score_kind == "positive":
        return named_columns(y_score)
    scores = as_numbers(y_score, "y_score", len(truth.codes))
    return {name: y_score[name] for name in names} if _are_models(names, scores, truth) else y_score


def _are_models(names: Sequence[str], scores: Floats, truth: Labels) -> bool:
    """Whether each column is a model's score for two classes, and not one class's score."""
    is_known = np.isfinite(scores).all(axis=1)
    if sum_to_one(scores[is_known]):
        return False
    titles = [*map(Name.of, names)]
    is_logits = any(title.has(LOGIT) for title in titles)
    if not is_logits and all(title.has(MODEL) for title in titles):
        return True
    is_named = {class_named_by(name, truth.names) for name in names} == {*truth.names}
    is_numbered = all(map(str.isdecimal, truth.names))  # score_1 may be the first model
    if is_named and (is_logits or not is_numbered):
        return False
    # Two classes' scores move apart with the truth; two models' scores move together.
    first, second = (scores[is_known & (truth.codes == code)] for code in (0, 1))
    if not (len(first) and len(second)):
        return False
    return len(set(np.sign(first.mean(axis=0) - second.mean(axis=0)))) == 1


def _by_model(given: Any, default: str, *, rename: bool = False) -> dict[str, Any]:
    """Outputs by model. A single one goes by its own name, unless `rename`, or by `default`."""
    if isinstance(given, Mapping):
        return {str(name): values for name, values in given.items()}
    return {} if given is None else {(None if rename else _series_name(given)) or default: given}


def _default_label_name(scores: Mapping[str, Any]) -> str:
    """The model that predicted labels belong to: the only one with scores, or else their own."""
    return next(iter(scores)) if len(scores) == 1 else "y_pred"


def _check_indexes(y_true: Any, *arguments: Mapping[str, Any]) -> None:
    """Refuse the truth's index in another order: pandas aligns it, and scikit-learn does not."""
    ours = getattr(y_true, "index", None)
    if ours is None or callable(ours):
        return
    for name, values in chain.from_iterable(arrays.items() for arrays in arguments):
        theirs = getattr(values, "index", None)
        if theirs is None or callable(theirs):
            continue
        if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
            raise InputError(
                f"{quoted(name)} has the index of 'y_true' in another order. To match by index, "
                "pass it with .reindex(y_true.index); to match by position, with .to_numpy()."
            )


def _output(name: str, scores: Any, labels: Any, truth: Labels) -> ModelOutput:
    rows = len(truth.codes)
    predicted = None if labels is None else as_labels(labels, "y_pred", "predicted")
    if predicted is not None and len(predicted.codes) != rows:
        raise InputError(f"'y_pred' has {len(predicted.codes):,} rows, but the truth has {rows:,}.")
    if scores is None:
        return ModelOutput(name, predicted=predicted)
    is_column = hasattr(scores, "__len__") and not hasattr(scores, "columns")
    if is_column and labels is None and isinstance(next(iter(scores), None), str):
        raise InputError(f"{quoted(name)} holds text. Pass predicted labels as y_pred=.")
    numbers = as_numbers(scores, name, rows)
    titles = _column_names(scores) or [getattr(scores, "name", None)]
    title = titles[0] if isinstance(titles[0], str) else None
    if numbers.ndim == 1:
        # Of the model's name and the column's own, one that names a class comes first.
        title = None if class_named_by(name, truth.names) else title
        return ModelOutput(name, numbers, predicted, column=title)
    keys = _class_keys([*map(class_name, titles)], truth) if len(titles) > 1 else None
    return ModelOutput(name, numbers, predicted, keys, column=title)


def _class_keys(titles: list[str], truth: Labels) -> tuple[str, ...]:
    """The class that each column's name holds, or else what tells it from the others."""
    known, rests = set(truth.names), keys_and_affix(titles)[0] or titles
    return tuple(
        title if title in known else class_named_by(title, truth.names) or rest
        for title, rest in zip(titles, rests, strict=True)
    )


def _design_columns(weight: Any, subject: Any, split: Any, rows: int) -> DesignColumns:
    def title(values: Any, keyword: str) -> str:
        return _series_name(values) or keyword

    parts, subjects = None, None
    if split is not None:
        parts = as_labels(split, title(split, "split"), "split")
        if len(parts.codes) != rows:
            raise InputError(f"'split' has {len(parts.codes):,} rows, but the truth has {rows:,}.")
        check_classes(parts, "split")
    if subject is not None:
        name = title(subject, "subject")
        subjects = Subjects.of(name, name, as_arrow(subject, name, rows))
    weights = None
    if weight is not None:
        values = as_number_column(weight, "sample_weight", rows)
        weights = Weights(title(weight, "sample_weight"), values, switch=option("weight"))
    return DesignColumns(parts, weights, subjects)


def _other_columns(columns: Mapping[str, Any], costs: Mapping[str, Any], rows: int) -> MemoryGrid:
    arrays = [as_arrow(values, name, rows) for name, values in columns.items()]
    arrays += [
        from_numpy(as_number_column(values, name, rows).astype(np.float64, copy=False))
        for name, values in costs.items()
    ]
    return MemoryGrid("", pa.Table.from_arrays(arrays, [*columns, *costs]), 1)


def _model_columns(model: str, scores: Any, labels: Any) -> ModelColumns:
    """The columns that a file would hold this model in. An unnamed array takes the model's name."""
    return ModelColumns(
        model,
        () if scores is None else _names_of(scores) or (model,),
        None if labels is None else _series_name(labels) or model,
    )


def _settled_options(
    read_options: ReadOptions,
    y_true: Any,
    scores: Mapping[str, Any],
    labels: Mapping[str, Any],
    design: Mapping[str, Any],
) -> ReadOptions:
    """The columns to look for in a file of new predictions. With no name, they are guessed there.

    Counts and weights are never left to a guess, since going without would change every number.
    """

    def outputs(given: Mapping[str, Any]) -> tuple[str, ...] | None:
        by_model = [_names_of(values) for values in given.values()]
        names = tuple(name for group in by_model for name in group)
        return names if all(by_model) and len({*names}) == len(names) else None

    def needed(keyword: str) -> str | None:
        return None if design[keyword] is None else _series_name(design[keyword]) or keyword

    return replace(
        read_options,
        truth=_series_name(y_true),
        score=outputs(scores),
        predicted=outputs(labels),
        count=needed("count"),
        weight=needed("sample_weight"),
        subject=_series_name(design["subject"]),
        split=_series_name(design["split"]),
    )


@dataclass
class _Digest:
    """Computes the arrays' SHA-256 when it is first asked for, as for a file."""

    rows: Predictions
    copies: list[Any]  # they last as long as the table, and so as the dataset

    def __call__(self) -> str:
        rows, digest = self.rows, hashlib.sha256(repr(self.rows.classes).encode())
        outputs = [values for model in rows.models for values in (model.scores, model.predicted)]
        for values in (rows.truth, *outputs, rows.sampling.mass, rows.sampling.subject):
            digest.update(b"" if values is None else np.ascontiguousarray(values).data)
        return digest.hexdigest()


def _column_names(frame: Any) -> list[Any]:
    """The column names of a data frame or Arrow table; of anything else, none."""
    return list(
        frame.column_names if isinstance(frame, pa.Table) else getattr(frame, "columns", ())
    )


def _series_name(values: Any) -> str | None:
    return name if isinstance(name := getattr(values, "name", None), str) and name else None


def _names_of(values: Any) -> tuple[str, ...]:
    """The name of a Series, or of each column of a data frame. Empty unless all have one."""
    names = _column_names(values) or [_series_name(values)]
    return tuple(names) if all(isinstance(name, str) for name in names) else ()


def _as_matrix(values: Any, name: str) -> Floats:
    values = values.toarray() if hasattr(values, "toarray") else values
    return as_numbers(values, name, len(values))


def _label_columns(values: Any, name: str) -> np.ndarray:
    """The transposed matrix, as a copy. Integers stay so, since they encode faster as labels."""
    is_whole = isinstance(values, np.ndarray) and values.dtype.kind in "biu"
    rows = values if is_whole and not np.ma.isMaskedArray(values) else _as_matrix(values, name)
    columns = np.empty(rows.shape[::-1], rows.dtype)
    for part in chunks(len(rows), _BLOCK_ROWS):
        columns[..., part] = rows[part].T
    return columns


def _label_keys(titles: Sequence[str]) -> tuple[str, ...]:
    """The labels in these column names: true_news and true_sport are news and sport."""
    return (keys_and_affix(titles)[0] or tuple(titles)) if len(titles) > 1 else ()


def _column_order(
    columns: Sequence[str], titles: Sequence[str], labels: Sequence[str], name: str
) -> Sequence[int]:
    """The column of each label: by name if the columns are named for them, else by position."""
    for wanted in (titles, _label_keys(titles), labels):
        for names in (columns, _label_keys(columns)):
            if wanted and sorted(names) == sorted(wanted):
                return [names.index(title) for title in wanted]
    pairs = zip(_label_keys(columns), labels, strict=False)
    if moved := [key for key, label in pairs if key != label and key in labels and titles]:
        raise InputError(
            f"{quoted(name)} has columns for {listed(moved)} in other places than the truth, and "
            "others that name no label. Give both the same labels."
        )
    return range(len(labels))
