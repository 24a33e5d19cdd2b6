"""Blocks as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from ..core.messages import printable
from .blocks import Answer, Block, Cell, Facts, Fold, Heading, Row, Table, Text

WIDTH = 100


def as_text(blocks: Iterable[Block]) -> str:
    """Blocks as wrapped text and aligned tables. Charts and live parts are left out."""
    return "\n\n".join(part for block in blocks for part in _parts(block) if part)


def _parts(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"{printable(text)}\n{'=' * min(len(text), WIDTH)}"
        case Text(text):
            yield _wrapped(text)
        case Answer():
            lines = [block.question, block.text, *block.details]
            yield "\n".join(_wrapped(line) for line in lines if line)
            yield as_text(block.blocks)
        case Facts(facts):
            yield _aligned([[fact.label, fact.text, fact.sub] for fact in facts], {0, 2})
        case Table():
            yield _table(block)
        case Row() | Fold():
            yield as_text(block.blocks)


def _table(table: Table) -> str:
    def written(cell: Cell, column: int) -> list[str]:
        return [cell.text, f"({cell.sub})" if cell.sub else ""] if column else [cell.text]

    rows = [[Cell(name) for name in table.columns], *table.rows, *table.footer]
    grid = [[text for at, cell in enumerate(row) for text in written(cell, at)] for row in rows]
    heading = [printable(table.title), *([_wrapped(table.caption)] if table.caption else [])]
    return "\n".join([*heading, _aligned(grid, set(range(0, len(grid[0]), 2)))])


def _aligned(grid: list[list[str]], left: set[int]) -> str:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = (
        "  ".join(
            printable(text).ljust(width) if at in left else printable(text).rjust(width)
            for at, (text, width) in enumerate(zip(row, widths, strict=True))
            if width
        )
        for row in grid
    )
    return "\n".join(f"  {line}".rstrip() for line in lines)


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), WIDTH, break_on_hyphens=False)
