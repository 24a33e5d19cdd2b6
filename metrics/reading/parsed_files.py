"""Parsed files, before any column has a role."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.memo import Memo
from ..core.messages import FileChangedError, InputError, Note, Question, encodable, listed, quoted
from ..core.option_names import option
from ..core.predictions import MAX_MODELS
from .formats.sources import FileRecord, Source, read_source
from .formats.text_files import codec_of, decoding
from .joins.files import join, side_by_side, stack_splits
from .options import ReadOptions
from .roles.guessing import find_layout
from .roles.indicators import expand_label_lists
from .table.grid import Grid, Progress, Sheets, no_progress


class _ParsedFile(NamedTuple):
    """One file's tables, and what it takes to parse it again in another encoding."""

    record: FileRecord
    sheets: Sheets
    stated: str | None  # the encoding that was asked for
    encodings: list[str]  # those that were used, other than UTF-8
    source: Source | None  # kept only if there are any

    @staticmethod
    def of(source: Source, encoding: str | None) -> "_ParsedFile":
        with decoding(encoding) as used:
            record, sheets = read_source(source.name, source.content)
        return _ParsedFile(record, sheets, codec_of(encoding), used, source if used else None)

    def decoded_as(self, codec: str | None) -> "_ParsedFile":
        """The file in this encoding, parsed again only if that could change it."""
        if self.source is None or codec == self.stated:
            return self
        content = self.source.content
        is_stored = isinstance(content, Path) and (content.is_file() or content.is_dir())
        if self.record.has_changed:
            raise FileChangedError(self.record.name)
        if not (is_stored or isinstance(content, bytes)):
            raise InputError(
                f"{quoted(self.record.name)} is a stream, which cannot be read again in another "
                "encoding. Save it as a file."
            )
        return _ParsedFile.of(self.source, codec)


class ParsedFiles:
    """The tables in the files that the user gave, from which read options select one grid."""

    def __init__(self, files: Sequence[FileRecord], parsed: Sequence[_ParsedFile]) -> None:
        self.files = tuple(files)
        self.name = ", ".join(file.name for file in files)
        self._parsed = parsed
        self.remember = Memo()

    @property
    def has_changed(self) -> bool:
        """Whether opening the paths again might give other data. Uploads and pipes never do."""
        return any(file.has_changed for file in self.files)

    @property
    def sheets(self) -> tuple[str, ...]:
        """The sheets to choose from, where a workbook has several."""
        return _sheet_names([file.sheets for file in self._parsed])

    @property
    def only_grid(self) -> Grid | None:
        """The table, where there is one file and it holds just one."""
        return self._parsed[0].sheets.get("") if len(self._parsed) == 1 else None

    def with_files_of(self, other: "ParsedFiles") -> "ParsedFiles":
        _check_file_count(len(self.files) + len(other.files))
        return ParsedFiles([*self.files, *other.files], [*self._parsed, *other._parsed])

    def is_half_of(self, other: "ParsedFiles") -> bool:
        """Whether the two seem meant to be joined: they differ, and neither can be read alone.

        One of them must lack either a truth or anything else.
        """
        doubts = [
            find_layout(t.grid_to_show(ReadOptions()), ReadOptions()).error for t in (self, other)
        ]
        lacks = any(not isinstance(d, Question) or d.option == "truth" for d in doubts)
        is_same = [file.sha256 for file in self.files] == [file.sha256 for file in other.files]
        return all(doubts) and lacks and not is_same

    def encoding(self, read_options: ReadOptions) -> str | None:
        """The encodings that the text was read in. None for UTF-8, and for binary formats."""
        used = (name for file in self._decoded(read_options) for name in file.encodings)
        return ", ".join(dict.fromkeys(used)) or None

    def sheet(self, read_options: ReadOptions) -> str | None:
        """The chosen sheet, or the only one with predictions. None if no one sheet is read."""
        contents = self._contents(read_options)
        if read_options.sheet is not None:
            known = [name for tables in contents for name in tables if name]
            if read_options.sheet not in known:
                remedy = f"Choose {listed(known, 'or')} with" if known else "Leave out"
                raise InputError(
                    f"There is no sheet {quoted(read_options.sheet)}. {remedy} {option('sheet')}."
                )
            return read_options.sheet
        return _find_sheet(contents, read_options)

    def grid(self, read_options: ReadOptions) -> Grid:
        """The one table that the files make under these options."""

        def joined() -> Grid:
            contents, sheet = self._contents(read_options), self.sheet(read_options)
            grids = _grids(contents, sheet)
            if sheet is None and self.sheets:
                grids = [_joined_sheets(contents[0], read_options)]
            return expand_label_lists(
                grids[0] if len(grids) == 1 else join(grids, read_options), read_options
            )

        return self.remember("grid", read_options, joined, keep=1)

    def grid_to_show(self, read_options: ReadOptions) -> Grid:
        """The same as `grid` or, where the files cannot be joined yet, them side by side."""
        contents = [file.sheets for file in self._parsed]
        with suppress(InputError):
            contents = self._contents(read_options)
            return self.grid(read_options)
        grids = _grids(contents, read_options.sheet)
        shortest = np.arange(min(grid.length for grid in grids))
        return grids[0] if len(grids) == 1 else side_by_side(grids, [shortest] * len(grids))

    def _decoded(self, read_options: ReadOptions) -> list[_ParsedFile]:
        codec = codec_of(read_options.encoding)
        return self.remember(
            "decoded", codec, lambda: [file.decoded_as(codec) for file in self._parsed], keep=1
        )

    def _contents(self, read_options: ReadOptions) -> list[Sheets]:
        return [file.sheets for file in self._decoded(read_options)]


def load(
    sources: Sequence[Source], progress: Progress | None = None, encoding: str | None = None
) -> ParsedFiles:
    """Parse the files. The result serves any number of `interpret` calls.

    Give the `encoding` if it is known by now: in a wrong one, text may not parse at all.
    """
    _check_file_count(len(sources))
    parsed = []
    for index, (name, source) in enumerate(zip(_distinct_names(sources), sources, strict=True)):
        (progress or no_progress)(f"Reading {quoted(name)}", index / len(sources) or None)
        parsed.append(_ParsedFile.of(Source(name, source.content), encoding))
    return ParsedFiles([file.record for file in parsed], parsed)


def columns(table: ParsedFiles, read_options: ReadOptions) -> list[str]:
    """The columns to pick from. Never raises."""
    return list(table.grid_to_show(read_options).columns)


def preview(table: ParsedFiles, read_options: ReadOptions, rows: int = 6) -> pa.Table:
    """The first rows as saved. Never raises: a damaged file shows none."""
    grid = table.grid_to_show(read_options)
    with suppress(InputError):
        return grid.read(grid.columns, np.arange(min(rows, grid.length)))
    return pa.table({name: pa.nulls(0) for name in grid.columns})


def _check_file_count(files: int) -> None:
    if not 0 < files <= MAX_MODELS + 1:
        raise InputError(f"Give one file, or up to {MAX_MODELS} models' files and a truth file.")


def _distinct_names(sources: Sequence[Source]) -> list[str]:
    """A name for each source. Files of one name go by their folders, or else by number."""
    names = [source.name for source in sources]
    paths = [s.content.absolute() if isinstance(s.content, Path) else None for s in sources]
    for depth in range(2):  # as in rf/test/predictions.csv
        uses = Counter(names)
        names = [
            f"{path.parts[-2 - depth]}/{name}"
            if uses[name] > 1 and path and paths.count(path) == 1 and len(path.parts) > 2 + depth
            else name
            for name, path in zip(names, paths, strict=True)
        ]
    names = [encodable(name) for name in names]
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def _find_sheet(contents: Sequence[Sheets], read_options: ReadOptions) -> str | None:
    """The only sheet that holds predictions, or None if no choice is needed. Else asks which."""
    if not (sheets := _sheet_names(contents)):
        return None
    book = next(tables for tables in contents if len(tables) > 1)
    usable = _readable_sheets(book, read_options)
    if len(usable) == 1:
        return usable[0]
    if len(contents) == 1:
        with suppress(InputError):
            if find_layout(_joined_sheets(book, read_options), read_options).error is None:
                return None
    raise Question("Which sheet holds the predictions?", "sheet", usable or sheets)


def _sheet_names(contents: Sequence[Sheets]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for tables in contents if len(tables) > 1 for name in tables))


def _grids(contents: Sequence[Sheets], sheet: str | None) -> list[Grid]:
    """From each file, the sheet of this name or else its first."""
    return [tables.get(sheet or "") or next(iter(tables.values())) for tables in contents]


def _readable_sheets(book: Sheets, read_options: ReadOptions) -> list[str]:
    """The sheets whose columns can be given roles without a question."""
    return [name for name, grid in book.items() if find_layout(grid, read_options).error is None]


def _joined_sheets(book: Sheets, read_options: ReadOptions) -> Grid:
    """One grid from sheets that are the parts of a split, or a truth and its predictions."""
    usable = _readable_sheets(book, read_options)
    grids = [copy(book[name]) for name in usable or book]
    for grid, name in zip(grids, usable or book, strict=True):
        grid.name = name
    tables = stack_splits(grids)
    if len(tables) == 1:
        return tables[0]
    if usable or len(tables) > 2:
        raise InputError(f"The sheets do not make one table. Choose one with {option('sheet')}.")
    joined = join(tables, read_options)
    text = f"Neither sheet is complete on its own, so {listed(book)} were joined like two files."
    joined.notes.insert(0, Note("sheets-joined", text))
    return joined
