"""Each of Python's results as its summary in a notebook: a small piece of HTML with no script."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.multilabel import MultilabelAnalysis
from ..core.calibration import Calibration, NoCalibration
from ..core.check import CheckResult
from ..core.choice import Choice
from ..core.comparison import Comparison
from ..core.evaluation import ModelResult
from ..core.groups import GroupResult, RateTest
from ..core.messages import Note, printable
from ..core.option_names import as_keyword
from ..core.registry import BY_KEY
from ..core.results import Evaluation
from . import calibration, check, comparison, decision, findings, groups, study_design, summary
from .assets import TEMPLATES
from .blocks import (
    Answer,
    Block,
    Cell,
    Fact,
    Facts,
    Fold,
    Heading,
    Notes,
    Row,
    Table,
    Text,
    estimate_cell,
)
from .notes import beside
from .numbers import format_of, threshold_text
from .summary import model_summary, reading_line
from .words import Wording

MOST_NOTES = 8

_TWO_CLASSES = ("precision", "recall", "f1", "roc_auc")
_MANY_CLASSES = ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc")

MOST_BYTES = 44_000
TABLE_BYTES = 14_000
MOST_ROWS = 40
FOLDED_FROM = 13  # rows
LONGEST_CELL, LONGEST_TEXT = 90, 700


def of_result(result: object, analysis: AnyAnalysis) -> list[Block]:
    """The summary of one result, from the analysis that made it."""
    if isinstance(result, CheckResult):
        notes = _notes(getattr(result, "notes", ()))
        return [Answer(check.sentence(result, as_keyword)), notes, check.table(result)]
    if isinstance(analysis, MultilabelAnalysis):
        assert isinstance(result, Evaluation)
        models = summary.of_every_model(analysis, as_keyword)
        checked = check.on_other_data(analysis, as_keyword)
        return [reading_line(analysis), *checked, _notes(result.notes), *models]
    match result:
        case Evaluation():
            return _evaluation(result, analysis)
        case ModelResult():
            return _model(analysis, result.notes)
        case Choice():
            return [decision.answer(analysis), beside(analysis)]
        case Calibration() | NoCalibration():
            return [calibration.details(analysis), beside(analysis)]
        case Comparison():
            places = dict.fromkeys(threshold_text(at) for at in result.thresholds if at is not None)
            where = f"at {' and '.join(reversed(places))}" if places else ""
            verdict = comparison.verdict(analysis.predictions, result)
            return [verdict, beside(analysis), comparison.paired_tests(result, where)]
        case GroupResult():
            return [groups.table([result], analysis.overall(result.column))]
        case RateTest():
            return [groups.spot_table([result], Wording.of(analysis))]
    raise TypeError(type(result))


def of_listing(items: Sequence[Any], noun: str, analysis: Analysis) -> list[Block]:
    blocks = list[Block]()
    if noun == "weak spot":
        blocks += groups.weak_spots(analysis.scan(analysis.request.by), analysis)
    elif not items:
        return [Text(f"There is no {noun}.")]
    elif noun == "group":
        for _, of_column in groupby(items, lambda group: group.column):
            blocks += groups.verdict_and_table(list(of_column), analysis)
    else:
        blocks += findings.of_models(analysis)
    return [*blocks, beside(analysis, "counts")]


def _evaluation(result: Evaluation, analysis: Analysis) -> list[Block]:
    """A whole evaluation: the leaderboard, if there are several models, then the selected one."""
    return [
        reading_line(analysis),
        *check.on_other_data(analysis, as_keyword),
        _notes(result.notes),
        *findings.of_models(analysis),
        *_model(analysis, ()),
        *findings.of_model(analysis),
        *(study_design.as_lines(analysis.dataset.reasons) if analysis.request.explains else []),
    ]


def _model(analysis: Analysis, notes: Iterable[Note]) -> list[Block]:
    heading, answer, *rest = model_summary(analysis)
    metrics, facts = analysis.result.metrics, []
    for key in _TWO_CLASSES if analysis.predictions.is_binary else _MANY_CLASSES:
        cell = estimate_cell(metrics[key], format_of(key))
        facts.append(Fact(BY_KEY[key].name, cell.text, cell.sub or ""))
    return [heading, answer, _notes(notes), Facts(facts), *rest]


def _notes(notes: Iterable[Note]) -> Notes:
    texts = [note.text for note in notes]
    if len(texts) > MOST_NOTES:
        texts[MOST_NOTES:] = [f"{len(texts) - MOST_NOTES:,} more are in .notes."]
    return Notes(texts, len(texts))


def as_html(blocks: Iterable[Block]) -> str:
    parts = [part for block in blocks for part in _parts(block)]
    shown = _within(MOST_BYTES, parts)
    if len(shown) < len(parts):
        shown.append(_tag("small", "The rest is left out of this summary."))
    style = (TEMPLATES / "summary.css").read_text(encoding="utf-8")
    # Or MathJax would typeset whatever stands between two dollar signs.
    return (
        f'<div class="cutline tex2jax_ignore mathjax_ignore"><style>{style}</style>'
        f"{''.join(shown)}</div>"
    )


def _parts(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield _tag("p", text, "heading")
        case Text(text, tone):
            yield _tag("p", text, tone)
        case Notes(texts):
            yield from (_tag("p", text, "plain") for text in texts)
        case Answer():
            yield _tag("p", block.question, "heading") + _tag("p", block.text, "answer")
            yield from (_tag("p", text) for text in block.details)
        case Facts(facts):
            shown = [
                _tag("small", f.label) + _tag("b", f.text) + _tag("small", f.sub) for f in facts
            ]
            yield f'<div class="facts">{"".join(f"<div>{each}</div>" for each in shown)}</div>'
        case Table() if block.rows:
            yield _table(block)
    if isinstance(block, Answer | Row | Fold):
        yield from (part for inner in block.blocks for part in _parts(inner))


def _table(table: Table) -> str:
    rows = _within(TABLE_BYTES, map(_row, table.rows[:MOST_ROWS]))
    note = f"The first {len(rows)} of {len(table.rows):,} rows." * (len(rows) < len(table.rows))
    head = "".join(f"<th>{_text(name, LONGEST_CELL)}</th>" for name in table.columns)
    body = "".join([*rows, *map(_row, table.footer)])
    return (
        f"<details{' open' * (len(rows) < FOLDED_FROM or table.sortable)}>"
        f"{_tag('summary', table.title)}{_tag('small', table.caption)}"
        f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        f"</div>{_tag('small', note)}</details>"
    )


def _row(cells: Sequence[Cell]) -> str:
    def written(cell: Cell) -> str:
        text = _text(cell.text, LONGEST_CELL)
        text = f'<span class="{cell.tone}">{text}</span>' if cell.tone else text
        return f"<td>{text}{_tag('small', cell.sub or '')}</td>"

    return f"<tr>{''.join(map(written, cells))}</tr>"


def _tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{_text(text, LONGEST_TEXT)}</{name}>" if text else ""


def _text(text: str, longest: int) -> str:
    return escape(printable(text if len(text) <= longest else f"{text[: longest - 1]}…"), False)


def _within(budget: int, parts: Iterable[str]) -> list[str]:
    kept = []
    for part in parts:
        if (budget := budget - len(part.encode())) < 0:
            break
        kept.append(part)
    return kept
