"""Array types, and the chunked and threaded work on long arrays that every metric shares."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
# Numbers of cases: whole where they are counted, floats where weights make them estimates.
Amounts = NDArray[Any]

Item = TypeVar("Item")
Result = TypeVar("Result")

# Temporaries of this many values stay in the processor's cache and keep peak memory flat.
CHUNK = 1 << 16
# Below this, starting threads costs more than it saves.
PARALLEL_FROM = 200_000
# Up to this many, a tally for each chunk takes little memory.
FEW_CODES = 4_096


def chunks(length: int, size: int = CHUNK) -> list[slice]:
    """Slices that cover `length` items, `size` at a time."""
    return [slice(start, start + size) for start in range(0, length, size)]


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item], size: int) -> list[Result]:
    """`map` on two threads when the job has `size` values or more; NumPy releases the GIL."""
    items = list(items)
    if size < PARALLEL_FROM or len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


def map_chunks(work: Callable[[slice], Result], length: int) -> list[Result]:
    """`work` on each long slice. Over shorter ones, two threads would mostly wait for the GIL."""
    return parallel_map(work, chunks(max(length, 1), 4 * CHUNK), length)


def map_rows(work: Callable[[Floats], NDArray[Any]], table: Floats) -> NDArray[Any]:
    """`work(table)`, where that gives a value for each row, on two threads."""
    halves = parallel_map(work, np.array_split(table, 2), table.size)
    return np.concatenate(halves)


def extent(values: Floats) -> tuple[float, float]:
    """The least and the greatest, or NaN where any is."""
    return float(values.min()), float(values.max())


def sum_chunks(work: Callable[[slice], ArrayLike], length: int) -> NDArray[Any]:
    """The sum of `map_chunks`."""
    return np.asarray(np.sum(np.array(map_chunks(work, length)), axis=0))


def sort_in_place(values: NDArray[Any]) -> None:
    """Sort the array. A long one is split at its median, and its halves sorted on two threads."""
    if len(values) < 10 * PARALLEL_FROM:
        values.sort()
        return
    half = len(values) // 2
    values.partition(half)
    parallel_map(np.ndarray.sort, [values[:half], values[half:]], len(values))


def total(values: NDArray[Any], weights: NDArray[Any] | None) -> float:
    """The weighted sum. Not `dot`: BLAS threads would compete with ours."""
    return float(values.sum() if weights is None else (values * weights).sum())


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> Floats:
    """`part / whole`, or 0 where the whole is 0."""
    is_some = np.greater(whole, 0)
    return np.where(is_some, part, 0) / np.where(is_some, whole, 1)


def sums_by(codes: NDArray[Any], values: NDArray[Any] | None, size: int) -> Floats:
    """The sum of the values, or else the number of rows, with each code under `size`."""
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def tally_codes(codes: NDArray[Any], mass: Amounts | None, size: int) -> Amounts:
    """How many cases have each code from 0 to `size` - 1."""
    is_whole = mass is None or mass.dtype.kind in "iu"
    if size == 2 and is_whole:
        cases = len(codes) if mass is None else mass.sum()
        ones = (
            np.count_nonzero(codes)
            if mass is None
            else np.einsum("i,i", mass, codes, dtype=np.int64)
        )
        return np.array([cases - ones, ones], dtype=np.int64)

    def tally(part: slice) -> NDArray[Any]:
        return np.bincount(codes[part], None if mass is None else mass[part], size)

    # bincount sums weights as float64, which is exact below MAX_CASES.
    sums = sum_chunks(tally, len(codes)) if size <= FEW_CODES else tally(slice(None))
    return sums.astype(np.int64 if is_whole else np.float64, copy=False)


def in_order(scores: Floats, chosen: Mask | None = None) -> tuple[Floats, Ints]:
    """The chosen scores ascending, and their rows. Equal scores keep the order of their rows.

    Each row's number goes in the low bits of an integer that sorts as its score does. The few runs
    of scores that then differ only in the bits given up are sorted afterwards.

    >>> in_order(np.array([0.5, -2.0, 0.25, 9.0]), np.array([True, True, True, False]))
    (array([-2.  ,  0.25,  0.5 ]), array([1, 2, 0]))
    """
    rows = np.arange(len(scores)) if chosen is None else np.flatnonzero(chosen)
    if len(rows) < 2:
        return scores[rows], rows
    keys, row_bits = _keys(scores, rows)
    sort_in_place(keys)
    np.bitwise_and(keys, (1 << row_bits) - 1, out=rows.view(np.uint64))
    values = gather(scores, rows)
    if len(falls := np.flatnonzero(values[1:] < values[:-1])):
        low = np.unique(keys[falls] >> row_bits) << row_bits
        starts = np.searchsorted(keys, low)
        sizes = np.searchsorted(keys, low | ((1 << row_bits) - 1), "right") - starts
        at = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        mended = at[np.argsort(values[at], kind="stable")]
        values[at], rows[at] = values[mended], rows[mended]
    return values, rows


def gather(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`values[rows]`. Scattered rows keep a thread waiting for memory, so two share them."""
    taken = np.empty(len(rows), values.dtype)
    map_chunks(lambda part: values.take(rows[part], out=taken[part], mode="clip"), len(rows))
    return taken


def select(values: NDArray[Any], chosen: Mask) -> NDArray[Any]:
    """`values[chosen]`, on two threads, and with no branch to guess at each row."""
    parts = chunks(len(values), 4 * CHUNK)
    ends = np.cumsum([0, *(np.count_nonzero(chosen[part]) for part in parts)])
    taken = np.empty(ends[-1], values.dtype)

    def fill(at: int) -> None:
        rows = np.flatnonzero(chosen[parts[at]])
        values[parts[at]].take(rows, out=taken[ends[at] : ends[at + 1]], mode="clip")

    parallel_map(fill, range(len(parts)), len(values))
    return taken


def _keys(scores: Floats, rows: Ints) -> tuple[NDArray[np.uint64], int]:
    """Integers that sort as the rows' scores do, and how many low bits hold the row's number."""
    keys = gather(scores, rows).astype(np.float64, copy=False).view(np.int64)
    row_bits, least = int(rows[-1]).bit_length(), int(keys.min())
    if least < 0:  # negative floats sort backwards as integers
        keys ^= (keys >> 63) & np.iinfo(np.int64).max
        least = int(keys.min())
    # The high bits that all the keys share are better spent on low ones.
    spare = 64 - max((int(keys.max()) - least).bit_length(), 1)
    packed = keys.view(np.uint64)

    def pack(part: slice) -> None:
        block = packed[part]
        block -= np.uint64(least % 2**64)
        block <<= spare
        block &= np.uint64(2**64 - (1 << row_bits))
        block |= rows[part].view(np.uint64)

    map_chunks(pack, len(rows))
    return packed, row_bits
