"""The report: one HTML file that opens offline. It holds counts, never the file's rows."""

import gzip
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.multilabel import MultilabelAnalysis
from ..core.option_names import as_control
from . import assets, explain, findings, multiclass, multilabel
from .blocks import Block, Fold, Heading, Notes
from .check import on_other_data
from .explorer import explorer, explorer_detail, live_scene, scene
from .findings import verdicts
from .notes import beside, fixed_notes, weakening
from .study_design import provenance
from .summary import reading_line

# Plotly takes 4.7 MB of the 6 MB that a report may weigh. These keep the rest well inside it.
MOST_STOPS = 6_000
MOST_CLASSES = 100

DEFAULT_TITLE = "What the model does"


def what_it_reveals(analysis: AnyAnalysis) -> str:
    has_groups = findings.applicable(analysis).get("groups")
    held = "The report holds no rows" + ", but names the groups" * bool(has_groups)
    if isinstance(analysis, MultilabelAnalysis) or analysis.model.scores is None:
        return f"{held}."
    return (
        f"{held}. Its counts can still reveal single cases' outcomes, and their scores to a few "
        "digits."
    )


def html_report(analysis: AnyAnalysis) -> str:
    words, notes = analysis.request.words, fixed_notes(analysis)
    # The others stand at the top.
    texts = [note.said(as_control) for note in notes if note not in weakening(notes, "counts")]
    if isinstance(analysis, MultilabelAnalysis):
        opening, results = explain.story(analysis), findings.of_labels(analysis)
    else:
        opening = [*explain.summary(analysis), *verdicts(analysis, findings.applicable(analysis))]
        results = [*findings.of_model(analysis), *findings.of_models(analysis)]
    appendix = [
        Notes(texts, len(texts)),
        *_detail(analysis),
        *[Heading("Findings")] * bool(results),
    ]
    if live := _explorer(analysis):
        opening += [Heading("The counts behind it"), *live]
    blocks = [
        *on_other_data(analysis),
        *opening,
        Fold("Appendix: the technical detail", [*appendix, *results]),
    ]
    return _page(
        "report.html",
        blocks,
        analysis,
        title=words.title.strip() or DEFAULT_TITLE,
        remarks=words.remarks.strip(),
        provenance=provenance(analysis),
        plotly=assets.plotly_bundle().read_text(encoding="utf-8"),
    )


def inline_explorer(analysis: AnyAnalysis) -> str:
    """The explorer alone, in a frame that keeps it apart from the notebook and from any other."""
    title = f"Explorer of {analysis.dataset.model_names[analysis.model_index]}"
    page = _page(
        "inline.html",
        [beside(analysis, "counts", "details"), *_explorer(analysis), *_detail(analysis)],
        analysis,
        title=title,
        about=f"{title} · {reading_line(analysis).text}",
        plotly=_packed_plotly(),
    )
    return _templates().get_template("frame.html").render(title=title, page=page)


def _explorer(analysis: AnyAnalysis) -> list[Block]:
    """The two-class explorer. It is never folded away, since programs drive it by its hooks."""
    if isinstance(analysis, Analysis) and analysis.predictions.is_binary:
        return [explorer(analysis)]
    return []


def _detail(analysis: AnyAnalysis) -> list[Block]:
    if isinstance(analysis, MultilabelAnalysis):
        return multilabel.overview(analysis)
    if analysis.predictions.is_binary:
        return [explorer_detail(analysis)]
    return multiclass.overview(analysis, most_classes=MOST_CLASSES)


def _page(template: str, blocks: Sequence[Block], analysis: AnyAnalysis, **content: Any) -> str:
    if isinstance(analysis, Analysis):
        # Unless the rows are plain, each stop has its effective sizes too.
        most = MOST_STOPS if analysis.predictions.sampling.is_plain else MOST_STOPS // 2
        shown = live_scene(blocks, analysis, most)
    else:
        shown = scene(blocks)
    page = _templates().get_template(template)
    if stops := (shown["table"] or {}).get("stops"):
        stops["scores"] = None  # whoever gets the file could read every case's score from them
    return page.render(
        content,
        scene=shown,
        stylesheet=assets.stylesheet(),
        modules={f"cutline/{name}": _inline(path) for name, path in assets.modules().items()},
    )


def _templates() -> Environment:
    templates = Environment(loader=FileSystemLoader(assets.TEMPLATES), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates


@cache
def _packed_plotly() -> str:
    return b64encode(gzip.compress(assets.plotly_bundle().read_bytes(), 6, mtime=0)).decode()


def _inline(module: Path) -> str:
    """A module as a URL. Such a URL has no folder, so its imports go through the import map."""
    source = module.read_bytes().replace(b'from "./', b'from "cutline/')
    return f"data:text/javascript;base64,{b64encode(source).decode()}"
