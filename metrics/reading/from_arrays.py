"""Lists and NumPy, pandas, Polars or Arrow arrays as a `Dataset`, multilabel matrices too."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.arrays import Floats, chunks
from ..core.messages import InputError, listed, quoted
from ..core.option_names import option
from ..core.predictions import MAX_CLASSES, Predictions
from .dataset import Dataset, MultilabelDataset, naming, of_all_labels
from .encode.assemble import assemble
from .encode.extraction import ModelSource
from .encode.study_design import DesignColumns, apply_design
from .encode.usable_rows import Output
from .encode.weights import Weights
from .formats.frames import as_text, shield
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
from .table.labels import MISSING, Labels, class_name, class_named_by
from .table.names import LOGIT, MODEL, Name

NAME = "arrays"  # where a file's name would stand

_BLOCK = 512  # rows: so many are turned into columns within the processor's cache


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
    """`y_score` and `y_pred` may each be a mapping from a model's name to its output.

    `columns` and `costs` stand where a file's other columns would, so their names must differ.
    `like` is another label of the same cases, which has read all that the labels share.
    """
    if y_score is None and y_pred is None:
        raise InputError("Give scores (y_score), predicted labels (y_pred), or both.")
    truth = encode_labels(_without_one_hot(y_true), "y_true")
    rows, columns, costs = len(truth.codes), columns or {}, costs or {}
    if len(truth.names) <= 2 and read_options.classes is None:
        y_score = _split_models(y_score, truth, read_options)
    scores = by_model(y_score, "y_score")
    labels = by_model(y_pred, next(iter(scores)) if len(scores) == 1 else "y_pred", rename=True)
    design = {"count": count, "sample_weight": sample_weight, "subject": subject, "split": split}
    for given in (scores, labels, design, columns, costs):
        for name, values in given.items():
            check_index(y_true, values, name)
    outputs = [_output(name, scores.get(name), labels.get(name), truth) for name in scores | labels]
    counts = None if count is None else ("count", _one_column(count, "count", rows))
    usable, transforms = assemble(truth, outputs, read_options, counts)
    design_columns = (
        like.study.columns if like else _design_columns(sample_weight, subject, split, rows)
    )
    predictions, study = apply_design(usable, design_columns, read_options, row_by_position)

    grid = like._grid if like else _other_columns(columns, costs, rows)
    models = [
        _model_columns(each, scores.get(each.name), labels.get(each.name)) for each in outputs
    ]
    roles = _settled(
        replace(read_options, positive=predictions.positive), y_true, scores, labels, design
    )
    kept = [y_true, *(v for each in (scores, labels, design, columns) for v in each.values())]
    table = ParsedFiles([FileRecord(NAME, _Digest(study.whole, [*map(shield, kept)]))], ())
    saved = tuple(map(ModelSource, models, transforms))
    return Dataset(table, roles, (), {}, [], grid.columns, grid, predictions, study, saved)


def _other_columns(columns: Mapping[str, Any], costs: Mapping[str, Any], rows: int) -> MemoryGrid:
    arrays = [_as_saved(values, name, rows) for name, values in columns.items()]
    arrays += [
        from_numpy(_one_column(values, name, rows).astype(np.float64, copy=False))
        for name, values in costs.items()
    ]
    return MemoryGrid("", pa.Table.from_arrays(arrays, [*columns, *costs]), 1)


@dataclass
class _Digest:
    rows: Predictions
    shields: list[Any]  # they last as long as the table, and so as the dataset

    def __call__(self) -> str:
        rows, digest = self.rows, hashlib.sha256(repr(self.rows.classes).encode())
        outputs = [values for model in rows.models for values in (model.scores, model.predicted)]
        for values in (rows.truth, *outputs, rows.sampling.mass, rows.sampling.subject):
            digest.update(b"" if values is None else np.ascontiguousarray(values).data)
        return digest.hexdigest()


def _own_name(values: Any) -> str | None:
    return name if isinstance(name := getattr(values, "name", None), str) and name else None


def _own_names(values: Any) -> tuple[str, ...]:
    """Of a Series, or of a data frame's columns. None, unless each has one."""
    names = titles_of(values) or [_own_name(values)]
    return tuple(names) if all(isinstance(name, str) for name in names) else ()


def _model_columns(output: Output, scores: Any, labels: Any) -> ModelColumns:
    """What has no name of its own goes by the model's."""
    return ModelColumns(
        output.name,
        () if scores is None else _own_names(scores) or (output.name,),
        None if labels is None else _own_name(labels) or output.name,
    )


def _settled(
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
        each = [_own_names(values) for values in given.values()]
        names = tuple(name for own in each for name in own)
        return names if all(each) and len({*names}) == len(names) else None

    def needed(keyword: str) -> str | None:
        return None if design[keyword] is None else _own_name(design[keyword]) or keyword

    return replace(
        read_options,
        truth=_own_name(y_true),
        score=outputs(scores),
        predicted=outputs(labels),
        count=needed("count"),
        weight=needed("sample_weight"),
        subject=_own_name(design["subject"]),
        split=_own_name(design["split"]),
    )


def _design_columns(weight: Any, subject: Any, split: Any, rows: int) -> DesignColumns:
    def title(values: Any, keyword: str) -> str:
        return _own_name(values) or keyword

    parts, subjects = None, None
    if split is not None:
        parts = encode_labels(_as_saved(split, "split", rows), title(split, "split"))
        check_classes(parts, "split")
    if subject is not None:
        name = title(subject, "subject")
        subjects = Subjects.of(name, name, _as_saved(subject, name, rows))
    weights = None
    if weight is not None:
        values = _one_column(weight, "sample_weight", rows)
        weights = Weights(title(weight, "sample_weight"), values, switch=option("weight"))
    return DesignColumns(parts, weights, subjects)


def named_columns(given: Any) -> dict[str, Any]:
    """From a mapping or a data frame. The keys 1 and "1" get different names."""
    found: dict[str, Any] = {}
    for number, key in enumerate(titles_of(given) or given, 1):
        name = str(key)
        while name in found:
            name = f"{name} (column {number})"
        found[name] = given[key]
    return found


def titles_of(frame: Any) -> list[Any]:
    """The column names of a data frame or Arrow table; of anything else, none."""
    return list(
        frame.column_names if isinstance(frame, pa.Table) else getattr(frame, "columns", ())
    )


def _as_saved(values: Any, column: str, rows: int) -> pa.ChunkedArray:
    """As a Parquet file would hold them."""
    is_arrow = hasattr(values, "__arrow_c_stream__")
    try:
        found = pa.chunked_array(values if is_arrow else [pa.array(values, from_pandas=True)])
    except (pa.ArrowException, TypeError):
        found = _as_text(values, column)
    if len(found) != rows:
        raise InputError(f"{quoted(column)} has {len(found):,} rows, but the truth has {rows:,}.")
    return _plainly_typed(found)


def _as_text(values: Any, column: str) -> pa.ChunkedArray:
    import pandas as pd

    cells = np.asarray(values, dtype=object)
    if cells.ndim != 1 or not all(map(pd.api.types.is_scalar, cells)):
        raise InputError(f"{quoted(column)} must be one column, with a plain value in each row.")
    return pa.chunked_array([as_text(cells)])


def _plainly_typed(values: Any) -> Any:
    """Without a dictionary, or the string views of Polars, which few of Arrow's functions take."""
    is_coded = pa.types.is_dictionary(values.type)
    kind = values.type.value_type if is_coded else values.type
    kind = pa.large_string() if pa.types.is_string_view(kind) else kind
    if is_coded:
        values = values.cast(pa.dictionary(values.type.index_type, kind))
    return values if values.type == kind else values.cast(kind)


def _one_column(values: Any, column: str, rows: int) -> Floats:
    numbers = as_numbers(values, column, rows)
    if numbers.ndim > 1:
        raise InputError(f"{quoted(column)} must be one column, with a number for each row.")
    return numbers


def encode_labels(values: Any, column: str) -> Labels:
    """Codes for a column. Past MAX_CLASSES distinct values only the first names are worked out."""
    try:
        return _encode(values, column)
    except pa.ArrowNotImplementedError:  # Arrow cannot hash intervals, among others
        return _encode(np.asarray(values, dtype=object), column)


def _encode(values: Any, column: str) -> Labels:
    is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
    if not is_arrow and not isinstance(getattr(values, "dtype", None), np.dtype):
        is_series = hasattr(values, "__arrow_c_stream__") and not hasattr(values, "columns")
        values, is_arrow = (pa.chunked_array(values), True) if is_series else (values, False)
    if is_arrow and not values.null_count and pa.types.is_integer(values.type):
        values, is_arrow = values.to_numpy(), False
    if not is_arrow:
        array = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
        array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
        if array.ndim != 1 or _holds_lists(array):
            raise InputError(f"{quoted(column)} must be one column, with a label for each case.")
        if (quick := _two_neighbouring_codes(array, column)) is not None:
            return quick
        if array.dtype == object:
            import pandas as pd  # slow to import, and only mixed Python objects need it

            codes, distinct = pd.factorize(array)
            return _named(column, codes, distinct[: MAX_CLASSES + 1].tolist(), len(distinct))
        values = pa.array(array)
    encoded = _plainly_typed(values).dictionary_encode()
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    codes = encoded.indices.fill_null(MISSING).to_numpy()
    distinct = encoded.dictionary
    return _named(column, codes, distinct[: MAX_CLASSES + 1].to_pylist(), len(distinct))


def as_numbers(values: Any, column: str, rows: int) -> Floats:
    """Floats keep their own precision; everything else becomes float64."""
    if np.ma.isMaskedArray(values):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    try:
        array = np.asarray(values)
        array = np.array(array.tolist()) if _holds_lists(array) else array
    except ValueError:
        raise InputError(f"The rows of {quoted(column)} differ in length.") from None
    if array.dtype.kind in "cmM":
        raise InputError(f"{quoted(column)} holds {array.dtype}, not real numbers.")
    if array.ndim not in (1, 2) or len(array) != rows:
        found = f"{len(array):,} rows" if array.ndim in (1, 2) else f"the shape {array.shape}"
        raise InputError(f"{quoted(column)} has {found}, but the truth has {rows:,} rows.")
    array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
    if array.dtype.kind == "f" and array.dtype.itemsize <= 8:
        return array
    if array.dtype.kind in "iu" and array.size and max(int(array.max()), -int(array.min())) > 2**53:
        raise InputError(f"{quoted(column)} holds whole numbers too large to compare exactly.")
    if array.dtype == object:
        import pandas as pd

        array = np.where(pd.isna(array), np.nan, array)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        row, value = next((i[0], v) for i, v in np.ndenumerate(array) if not _is_float(v))
        raise InputError(
            f"{quoted(column)} holds {quoted(value)} in row {row + 1:,}, which is not a number."
        ) from None


def _holds_lists(array: Any) -> bool:
    is_objects = array.dtype == object and array.ndim == 1 and len(array) > 0
    return is_objects and isinstance(array[0], list | np.ndarray)


def _without_one_hot(y_true: Any) -> Any:
    """Keras keeps the truth as a row of 0s with one 1."""
    if not isinstance(y_true, np.ndarray) or y_true.ndim != 2 or y_true.shape[1] < 2:
        return y_true
    is_one_hot = ((y_true == 1).sum(axis=1) == 1) & ((y_true != 0).sum(axis=1) == 1)
    return y_true.argmax(axis=1) if is_one_hot.all() else y_true


def _split_models(y_score: Any, truth: Labels, read_options: ReadOptions) -> Any:
    """A data frame holds a score of each model, unless it has a column for each class."""
    titles = {c: Name.of(c) for c in titles_of(y_score) if isinstance(c, str)}
    if len(titles) < 2:
        return y_score
    if read_options.score_kind == "positive":
        return named_columns(y_score)
    rows = as_numbers(y_score, "y_score", len(truth.codes))
    is_known = np.isfinite(rows).all(axis=1)
    if sum_to_one(rows[is_known]):
        return y_score
    are_models = all(title.has(MODEL) and not title.has(LOGIT) for title in titles.values())
    sides = [rows[is_known & (truth.codes == code)] for code in (0, 1)]
    is_named = {class_named_by(c, truth.names) for c in titles} == {*truth.names}
    is_numbered = all(name.isdecimal() for name in truth.names)  # score_1 may be the first model
    is_logits = any(title.has(LOGIT) for title in titles.values())
    if (not is_named or (is_numbered and not is_logits)) and all(map(len, sides)):
        # Two classes' scores move apart with the truth; two models' scores move together.
        are_models |= len(set(np.sign(sides[0].mean(axis=0) - sides[1].mean(axis=0)))) == 1
    return {name: y_score[name] for name in titles} if are_models else y_score


def check_index(y_true: Any, values: Any, name: str) -> None:
    """pandas would match these by index and scikit-learn by position, with different results."""
    ours, theirs = getattr(y_true, "index", None), getattr(values, "index", None)
    if ours is None or theirs is None or callable(ours) or callable(theirs):
        return
    if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
        raise InputError(
            f"{quoted(name)} has the index of 'y_true' in another order. To match by index, pass "
            "it with .reindex(y_true.index); to match by position, with .to_numpy()."
        )


def _is_float(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _named(column: str, codes: Any, values: list[object], distinct: int) -> Labels:
    if distinct > MAX_CLASSES:
        return Labels(column, codes, tuple(map(str, values)))
    return Labels.of(column, codes, values)


def _two_neighbouring_codes(array: Any, column: str) -> Labels | None:
    """The usual 0/1 truth, without hashing."""
    if array.dtype.kind not in "biu" or len(array) == 0:
        return None
    low, high = array.min(), array.max()
    if int(high) - int(low) != 1:
        return None
    return Labels.of(column, (array == high).view(np.int8), [low.item(), high.item()])


def by_model(given: Any, default: str, *, rename: bool = False) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return {str(name): values for name, values in given.items()}
    return {} if given is None else {(None if rename else _own_name(given)) or default: given}


def _output(name: str, scores: Any, labels: Any, truth: Labels) -> Output:
    rows = len(truth.codes)
    predicted = None if labels is None else encode_labels(labels, "y_pred")
    if predicted is not None and len(predicted.codes) != rows:
        raise InputError(f"'y_pred' has {len(predicted.codes):,} rows, but the truth has {rows:,}.")
    if scores is None:
        return Output(name, predicted=predicted)
    is_column = hasattr(scores, "__len__") and not hasattr(scores, "columns")
    if is_column and labels is None and isinstance(next(iter(scores), None), str):
        raise InputError(f"{quoted(name)} holds text. Pass predicted labels as y_pred=.")
    numbers = as_numbers(scores, name, rows)
    titles = titles_of(scores) or [getattr(scores, "name", None)]
    title = titles[0] if isinstance(titles[0], str) else None
    if numbers.ndim == 1:
        # Of the model's name and the column's own, one that names a class comes first.
        title = None if class_named_by(name, truth.names) else title
        return Output(name, numbers, predicted, column=title)
    keys = _keys([*map(class_name, titles)], truth) if len(titles) > 1 else None
    return Output(name, numbers, predicted, keys, column=title)


def _keys(titles: list[str], truth: Labels) -> tuple[str, ...]:
    """The class that each column's name holds, or else what tells it from the others."""
    known, rests = set(truth.names), keys_and_affix(titles)[0] or titles
    return tuple(
        title if title in known else class_named_by(title, truth.names) or rest
        for title, rest in zip(titles, rests, strict=True)
    )


def is_multilabel(y_true: Any) -> bool:
    """Rows of 0s and 1s. An array with a single 1 in every row is a one-hot truth instead."""
    if hasattr(y_true, "shape"):
        if len(y_true.shape) != 2 or y_true.shape[1] < 2:
            return False
    elif not (isinstance(y_true, list | tuple) and y_true and np.ndim(y_true[0]) == 1):
        return False
    try:
        some = _matrix(y_true[:_BLOCK] if isinstance(y_true, np.ndarray) else y_true, "y_true")
    except InputError:
        return False
    if some.ndim < 2 or not np.isin(some[~np.isnan(some)], (0, 1)).all():
        return False
    return bool((some.sum(axis=1) != 1).any() or (_matrix(y_true, "y_true").sum(axis=1) != 1).any())


def from_matrices(
    y_true: Any, y_score: Any, y_pred: Any, *, read_options: ReadOptions, **shared: Any
) -> MultilabelDataset:
    """`shared` holds the other arguments of `from_arrays`."""
    truths = _columns(y_true, "y_true")
    titles = [str(title) for title in titles_of(y_true)]
    labels = (
        read_options.stated_classes or _label_keys(titles) or tuple(map(str, range(len(truths))))
    )
    if not len(labels) == len({*labels}) == len(truths) <= MAX_CLASSES:
        raise InputError(
            f"'y_true' has {len(truths):,} columns. Each needs a name of its own in "
            f"{option('classes')}, and the limit is {MAX_CLASSES:,}."
        )

    def in_label_order(given: Any, keyword: str) -> dict[str, list[Any]]:
        found = {}
        for name, values in by_model(given, keyword).items():
            check_index(y_true, values, name)
            columns, own = _columns(values, name), [str(title) for title in titles_of(values)]
            if columns.shape != truths.shape:
                raise InputError(
                    f"{quoted(name)} has the shape {columns.T.shape}, but the truth has "
                    f"{truths.T.shape}. Give a row for each case and a column for each label."
                )
            found[name] = [columns[at] for at in _order(own, titles, labels, name)]
        return found

    scores = in_label_order(y_score, "y_score")
    answers = in_label_order(y_pred, next(iter(scores)) if len(scores) == 1 else "y_pred")
    for name, values in (shared | shared.get("columns", {}) | shared.get("costs", {})).items():
        check_index(y_true, values, name)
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


def _matrix(values: Any, name: str) -> Floats:
    values = values.toarray() if hasattr(values, "toarray") else values
    return as_numbers(values, name, len(values))


def _columns(values: Any, name: str) -> np.ndarray:
    """A row for each label. Whole numbers stay as they are, since labels are read faster so."""
    is_whole = isinstance(values, np.ndarray) and values.dtype.kind in "biu"
    rows = values if is_whole and not np.ma.isMaskedArray(values) else _matrix(values, name)
    columns = np.empty(rows.shape[::-1], rows.dtype)
    for part in chunks(len(rows), _BLOCK):
        columns[..., part] = rows[part].T
    return columns


def _label_keys(titles: Sequence[str]) -> tuple[str, ...]:
    """As in a file: true_news and true_sport are news and sport."""
    return (keys_and_affix(titles)[0] or tuple(titles)) if len(titles) > 1 else ()


def _order(
    own: Sequence[str], titles: Sequence[str], labels: Sequence[str], name: str
) -> Sequence[int]:
    """By name where the columns are named for the labels, and else by position."""
    for wanted in (titles, _label_keys(titles), labels):
        for names in (own, _label_keys(own)):
            if wanted and sorted(names) == sorted(wanted):
                return [names.index(each) for each in wanted]
    pairs = zip(_label_keys(own), labels, strict=False)
    if moved := [key for key, label in pairs if key != label and key in labels and titles]:
        raise InputError(
            f"{quoted(name)} has columns for {listed(moved)} in other places than the truth, and "
            "others that name no label. Give both the same labels."
        )
    return range(len(labels))
