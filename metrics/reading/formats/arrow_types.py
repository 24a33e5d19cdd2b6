"""Arrow's many types, converted to the few that later stages know."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from ...core.predictions import MAX_CLASSES

_SPARK_VECTOR = ["type", "size", "indices", "values"]
_BYTES = (pa.binary(), pa.large_binary())


def column_paths(field: pa.Field) -> list[tuple[str, ...]]:
    """The path to each column in a field: a struct's fields, unless they are one value."""
    kind = getattr(field.type, "storage_type", field.type)
    if (
        not pa.types.is_struct(kind)
        or _is_spark_vector(kind)
        or _extension_name(field) in _EXTENSIONS
    ):
        return [(field.name,)]
    return [(field.name, *path) for inner in kind for path in column_paths(inner)]


def plain_column(values: pa.Array, field: pa.Field, inner: Sequence[str]) -> pa.Array | None:
    """The column at the end of a path from `column_paths`, if these values have it."""
    values = getattr(values, "storage", values)
    if inner:
        index = values.type.get_field_index(inner[0]) if pa.types.is_struct(values.type) else -1
        if index < 0:
            return None
        return plain_column(values.flatten()[index], values.type.field(index), inner[1:])
    values.validate(full=True)  # or damaged text would fail in whichever rule met it first
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if convert := _EXTENSIONS.get(_extension_name(field)):
        return convert(values, field)
    if _is_spark_vector(values.type):
        return _spark_vectors_as_lists(values)
    if values.type in _BYTES or pa.types.is_fixed_size_binary(values.type):
        return _bytes_as_text(values)
    if pa.types.is_decimal(values.type) and values.type.bit_width < 128:  # Arrow cannot hash these
        return values.cast(pa.decimal128(values.type.precision, values.type.scale))
    return values


def without_views(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The batch with view types cast to plain ones, since `take` and others refuse views."""
    schema = pa.schema(map(_without_views, batch.schema))
    return batch if schema == batch.schema else batch.cast(schema)


def _without_views(field: pa.Field) -> pa.Field:
    kind = getattr(field.type, "storage_type", field.type)
    if "_view" not in str(kind):
        return field
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_without_views, kind))
    elif pa.types.is_dictionary(kind):
        kind = pa.dictionary(kind.index_type, _without_views(field.with_type(kind.value_type)).type)
    elif pa.types.is_map(kind):
        kind = pa.map_(_without_views(kind.key_field), _without_views(kind.item_field))
    elif pa.types.is_nested(kind):
        kind = pa.large_list(_without_views(kind.value_field))
    else:
        kind = pa.large_binary() if pa.types.is_binary_view(kind) else pa.large_string()
    return field.with_type(kind)


def _extension_name(field: pa.Field) -> str:
    """The name of a field's extension type, which is in its metadata until it is registered."""
    named = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    return str(getattr(field.type, "extension_name", named))


def _extension_metadata(field: pa.Field) -> Any:
    if isinstance(field.type, pa.ExtensionType):
        return json.loads(field.type.__arrow_ext_serialize__())
    return json.loads(field.metadata[b"ARROW:extension:metadata"])


def _map_to_text(values: pa.Array, written: Callable[[Any], str]) -> pa.Array:
    """Apply `written` once to each distinct value."""
    coded = values.dictionary_encode()
    texts = [written(value) for value in coded.dictionary.to_pylist()]
    return pa.array(texts, pa.large_string()).take(coded.indices)


def _periods(values: pa.Array, field: pa.Field) -> pa.Array:
    import pandas as pd  # slow to import, and only it knows its frequencies

    frequency = _extension_metadata(field)["freq"]
    return _map_to_text(values, lambda number: str(pd.Period(ordinal=number, freq=frequency)))


def _intervals(values: pa.Array, field: pa.Field) -> pa.Array:
    closed = _extension_metadata(field)["closed"]
    start = "[" if closed in ("left", "both") else "("
    end = "]" if closed in ("right", "both") else ")"
    low, high = (side.cast(pa.string()) for side in values.flatten())
    return pc.binary_join_element_wise(start, low, ", ", high, end, "")


# Any other extension, such as JSON or a tensor, reads well as the text or list that stores it.
_EXTENSIONS: dict[str, Callable[[pa.Array, pa.Field], pa.Array]] = {
    "arrow.uuid": lambda values, _: _map_to_text(values, lambda raw: str(UUID(bytes=raw))),
    "arrow.bool8": lambda values, _: values.cast(pa.bool_()),
    "pandas.period": _periods,
    "pandas.interval": _intervals,
}


def _bytes_as_text(values: pa.Array) -> pa.Array:
    """Decode labels that were saved as bytes. What is not text is written in hexadecimal."""

    def written(raw: bytes) -> str:
        with suppress(UnicodeDecodeError):
            return raw.decode()
        return raw.hex()

    values = values.cast(pa.large_binary())
    with suppress(pa.ArrowInvalid):
        return values.cast(pa.large_string())
    return _map_to_text(values, written)


def _is_spark_vector(kind: pa.DataType) -> bool:
    return bool(pa.types.is_struct(kind)) and [field.name for field in kind] == _SPARK_VECTOR


def _spark_vectors_as_lists(vectors: pa.Array) -> pa.Array:
    _, size, _, values = vectors.flatten()
    if size.null_count == len(size):  # only sparse vectors state their size
        return values

    def spread(vector: dict[str, list[float]], size: int) -> list[float]:
        known = dict(zip(vector["indices"], vector["values"], strict=True))
        return [known.get(index, 0.0) for index in range(size)]

    # A wider sparse vector holds features, which are never needed in full.
    lists = [
        v and (spread(v, v["size"]) if 0 < (v["size"] or 0) <= MAX_CLASSES else v["values"])
        for v in vectors.to_pylist()
    ]
    return pa.array(lists, values.type)
