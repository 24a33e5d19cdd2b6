"""CSV, TSV and other delimited text: its dialect, its quoting and its cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...core.arrays import Ints
from ...core.messages import InputError, quoted
from ..table.buffers import to_indices
from ..table.grid import Grid
from ..table.names import Name
from .body import body_grid
from .header_row import HEAD_ROWS, Header, Row, find_header, is_numeric
from .limits import SAVE_AS

_ONE_COLUMN = "\x1f"
# In order of preference: commas also turn up inside numbers, and spaces inside labels.
_SEPARATORS = ("\t", ";", "|", ",")
_DECIMAL_COMMA = re.compile(r"-?\d+(,\d+)?")

_EDGE = rb"[^,;|\t \r\n]"  # whatever cannot stand beside a quoted value
_DOUBLED = rb'[^"]*+(?:""[^"]*+)*'
_BACKSLASHED = rb'[^"\\]*+(?:\\[\s\S][^"\\]*+)*'

_HEAD_BYTES = 1 << 20
_MOST_MENDED_ROWS = 20_000  # past this, it is cheaper to write every row again
_END = "\0"  # no text holds it; it goes missing when a quote is never closed
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


csv.field_size_limit(1 << 30)


def read_delimited(file: str, text: bytes) -> Grid:
    """Parse delimited UTF-8 text, whatever its separator, quoting and title rows."""
    if len(_CONTROL.findall(text[:4096])) * 50 > len(text[:4096]):
        raise InputError(f"{quoted(file)} is a binary file, not a table. {SAVE_AS}")
    # Files that were put end to end each bring their byte-order mark.
    for mark in (_END.encode(), codecs.BOM_UTF8):
        if mark[:1] in text:
            text = text.replace(mark, b"")
    text = _with_doubled_quotes(text)
    lines = list(islice(_lines(text[:_HEAD_BYTES]), HEAD_ROWS * 5))
    if len(text) > _HEAD_BYTES:
        lines = lines[:-1] if len(lines) > 2 else list(islice(_lines(text), 3))
    separator = _find_separator(lines)
    header = find_header(file, list(islice(_split_rows(lines, separator), HEAD_ROWS)))
    body = _BodyReader(file, text, separator, header)
    data = None if _is_padded(lines, separator) else body.read_with_arrow()
    if data is None:
        data = body.read_row_by_row()
    return body_grid(file, data, header)


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", "ignore", newline="")


def _split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _is_padded(lines: Sequence[str], separator: str) -> bool:
    """Whether spaces separate the cells, or stand before their quotes."""
    if separator == " ":
        return True
    cells = (cell for row in csv.reader(lines, delimiter=separator) for cell in row)
    return any(' "' in line for line in lines) and any(re.match(' +"', cell) for cell in cells)


def _find_separator(lines: Sequence[str]) -> str:
    """The separator that cuts the most rows into the same number of cells."""
    lines = [line for line in lines if line.strip()]
    if len(lines) > 1 and _is_column_of_decimal_commas(lines):
        return _ONE_COLUMN

    def head(separator: str) -> list[list[str]]:
        return list(islice(_split_rows(lines, separator), 60))

    def evenness(separator: str) -> float:
        rows = head(separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Short rows count for a little: some writers drop the empty cells at a row's end.
        return (max(widths.values()) + widths.total()) / (2 * len(rows)) if widths else 0

    present = [mark for mark in _SEPARATORS if any(mark in line for line in lines)]
    best, fit = max(((s, evenness(s)) for s in present), key=lambda x: x[1], default=("", 0))
    if fit < 0.8 and evenness(" ") > 0.8 and _is_spaced_table(head(" ")):
        return " "
    return best if fit > 0.3 else _ONE_COLUMN


def _is_column_of_decimal_commas(lines: Sequence[str]) -> bool:
    first, *rest = (line.strip() for line in lines)
    if not all(_DECIMAL_COMMA.fullmatch(line) for line in rest) or "," not in "".join(rest):
        return False
    if _DECIMAL_COMMA.fullmatch(first):
        return all(line.startswith("0,") and len(line) > 3 for line in rest)
    return not any(separator in first for separator in _SEPARATORS)


def _is_spaced_table(rows: Sequence[Row]) -> bool:
    """Whether rows cut at spaces are a table, and not one column of lists or of phrases."""
    if rows[-1][0].startswith("["):
        return False
    return any(map(is_numeric, rows[-1])) or all(Name.of(cell).is_familiar for cell in rows[0])


def _with_doubled_quotes(text: bytes) -> bytes:
    r"""Rewrite the \" that Spark puts for a quote inside a value as the standard's "".

    A path that ends in a backslash looks the same, so the reading with fewer stray quotes wins.
    """
    if b"\\" not in text or b'\\"' not in text:  # one byte is much quicker to look for
        return text
    strays = _stray_quotes(text, _DOUBLED)
    if not strays or strays <= _stray_quotes(text, _BACKSLASHED):
        return text
    return re.sub(_quoted_value(_BACKSLASHED), _unescaped, text)


def _quoted_value(inside: bytes) -> bytes:
    """A pattern for a whole quoted value, from one for what stands between its quotes."""
    return rb'"(?<!%b")%b"(?!%b)' % (_EDGE, inside, _EDGE)


def _stray_quotes(text: bytes, inside: bytes) -> int:
    return re.findall(_quoted_value(inside) + b'|(")', text).count(b'"')


def _unescaped(value: re.Match[bytes]) -> bytes:
    parts = value[0][1:-1].split(b"\\\\")
    return b'"%b"' % b"\\".join(part.replace(b'\\"', b'""') for part in parts)


def _has_open_quote(text: bytes, separator: str) -> bool:
    """Whether a value opens with a quote that never closes. The one in 5" opens nothing."""
    if text.count(b'"') % 2 == 0:
        return False
    value = rb'"(?<![^%b\r\n]")%b("?)' % (re.escape(separator.encode()), _DOUBLED)
    return b"" in re.findall(value, text)


@dataclass(frozen=True)
class _BodyReader:
    """Reads the rows below the header, giving each as many cells as the header has."""

    file: str
    text: bytes
    separator: str
    header: Header

    def read_with_arrow(self) -> pa.Table | None:
        """Parse with Arrow, leaving to Python the rows of another length. None if that fails."""
        has_quotes = b'"' in self.text
        if has_quotes and _has_open_quote(self.text, self.separator):
            return None
        below = pa.py_buffer(self.text).slice(self._start())
        odd: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            odd[row.number + self.header.skip] = row.text
            return "skip" if len(odd) <= _MOST_MENDED_ROWS else "error"

        for handler in (None, set_aside):
            try:
                data = self._parse(below, self.separator, has_quotes, handler)
            except pa.ArrowInvalid:
                continue
            if not odd:
                return data
            rows = [(n, next(_split_rows([line], self.separator))) for n, line in odd.items()]
            mended = self._as_table(self._fitted(number, row) for number, row in rows)
            if rows[-1][0] == self.header.skip + data.num_rows + len(rows):
                self._check_end(*rows[-1])
            return _inserted(data, mended, np.array(list(odd)) - self.header.skip - 1)
        return None

    def read_row_by_row(self) -> pa.Table:
        """Parse with Python's `csv`, which takes padded cells and can name a faulty row."""
        return self._as_table(self._rows())

    def _start(self) -> int:
        """The offset in bytes of the first row below the header."""
        passed: list[str] = []

        def recorded() -> Iterator[str]:
            for line in _lines(self.text):
                passed.append(line)
                yield line

        for _ in islice(_split_rows(recorded(), self.separator), self.header.skip):
            pass
        return len("".join(passed).encode())

    def _rows(self) -> Iterator[Row]:
        last: Row = []
        number = 0
        for number, row in enumerate(
            _split_rows(chain(_lines(self.text), [_END]), self.separator), 1
        ):
            if row == [_END]:
                self._check_end(number - 1, last)
                return
            if number > self.header.skip:
                last = row
                yield self._fitted(number, row)
        raise InputError(
            f"In {quoted(self.file)}, a quote opens in row {number:,} and never closes. Close it "
            "or, if the file was cut off, save it again."
        )

    def _fitted(self, number: int, row: list[str]) -> Row:
        """The row padded or trimmed to the header's width. Raises if that would lose a value."""
        width = len(self.header.names)
        # NumPy's header is a cell too long, for its "#".
        if any(cell.strip() for cell in row[width:]) and row != self.header.cells:
            raise InputError(
                f"In {quoted(self.file)}, row {number:,} has {len(row):,} values, but the header "
                f"has {width:,}. Put quotes around any value that holds {self.separator!r}, such "
                "as a decimal comma or a list."
            )
        return row[:width] + [""] * (width - len(row))

    def _check_end(self, number: int, last: Row) -> None:
        """Refuse a file that stops in the middle of its last row."""
        width = len(self.header.names)
        if any(last) and len(last) < width and not self.text.endswith((b"\n", b"\r")):
            raise InputError(
                f"{quoted(self.file)} ends in the middle of row {number:,}, after {len(last)} "
                f"of {width} values. It may be cut off: save it again, or remove the row."
            )

    def _as_table(self, rows: Iterable[Row]) -> pa.Table:
        """Gather rows by way of plain CSV, in a tenth of the memory of Python's strings."""
        plain = io.BytesIO()
        with io.TextIOWrapper(plain, "utf-8", newline="") as stream:
            writer = csv.writer(stream)
            longest = max(map(writer.writerow, rows), default=0)
            writer.writerow([""] * len(self.header.names))  # Arrow takes no empty file
            stream.flush()
            text = pa.py_buffer(plain.getvalue())
        return self._parse(text, ",", True, least_block=4 * longest)[:-1]

    def _parse(
        self,
        text: pa.Buffer,
        separator: str,
        has_quotes: bool,
        on_odd_row: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
        least_block: int = 0,
    ) -> pa.Table:
        names = self.header.names
        # Wide files would otherwise fall into a million tiny chunks.
        block = min(max(len(names) << 15, 1 << 20), 1 << 25)
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=names,
                block_size=min(max(block, least_block), 1 << 30),
                use_threads=on_odd_row is None,  # threads cannot number the rows
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            pyarrow.csv.ConvertOptions(
                default_column_type=pa.string(),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )


def _inserted(data: pa.Table, extra: pa.Table, places: Ints) -> pa.Table:
    """Insert the `extra` rows at these places, copying only the batches that gain a row."""
    before = places - np.arange(len(places))  # the row of `data` that each comes before
    batches, start = [], 0
    for batch in data.to_batches():
        low, high = np.searchsorted(before, [start, start + len(batch)])
        positions = np.arange(len(batch))
        order = np.insert(positions, before[low:high] - start, len(batch) + np.arange(high - low))
        start += len(batch)
        if high > low:
            batch = pa.concat_batches([batch, *extra[low:high].to_batches()])
            batch = batch.take(to_indices(order))
        batches.append(batch)
    batches += extra[int(np.searchsorted(before, start)) :].to_batches()
    return pa.Table.from_batches(batches, data.schema)
