"""The result of `report` and `evaluate`: as tables, as the explorer, and as files."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.multilabel import MultilabelAnalysis
from ..analysis.options import FilePath, as_path, checked_options
from ..analysis.output import check_places
from ..analysis.results import evaluation_of
from ..core.curves import exact_curve
from ..core.intervals import Estimate
from ..core.messages import InputError, counted, listed, options_named, quoted
from ..core.option_names import OptionStyle, as_keyword, as_report_keyword, option
from ..core.results import Evaluation as CoreEvaluation
from ..core.results import LabelsEvaluation as CoreLabelsEvaluation
from ..reading.formats.sources import Source
from ..reading.table.labels import find_class
from .results import (
    Shown,
    comparisons,
    findings,
    in_brief,
    in_option_style,
    model_result,
    multilabel_in_brief,
)

if TYPE_CHECKING:
    import pandas as pd

    from ..saved.schema import PageState

MOST_IN_REPR = 3
WATCHED_SCORES = 1_000


class Caller(NamedTuple):
    """The files that must not be written over, and how the function called names its options."""

    files: Sequence[Path] = ()
    using: Path | None = None
    option_style: OptionStyle = as_keyword
    page: "PageState | None" = None  # of the saved analysis in `using`, to be saved again

    @staticmethod
    def of(sources: Sequence[Source], using: Path | None) -> "Caller":
        files = [each.content for each in sources if isinstance(each.content, Path)]
        return Caller(files, using, as_report_keyword)


class Explorer(NamedTuple):
    html: str

    def __repr__(self) -> str:
        return "<Explorer: it shows in a notebook. Elsewhere, use save_html(path)>"

    def _repr_html_(self) -> str:
        return self.html


class Evaluation(Shown, CoreEvaluation):
    """All the results. It keeps its data for `curve`, `show` and saving; a pickle does not."""

    __slots__ = ("_caller", "_sampled_scores")
    _sampled_scores: list[bytes]
    _caller: Caller

    def __repr__(self) -> str:
        task = (
            f"positive {quoted(self.positive)}"
            if self.positive
            else f"{len(self.classes):,} classes"
        )
        about = [counted(self.rows, "row"), task]
        about += [counted(len(self.models), "model")] * (len(self.models) > 1)
        about += [counted(len(self.notes), "note")] * bool(self.notes)
        lines = [*map(in_brief, self.models[:MOST_IN_REPR])]
        lines += ["…"] * (len(self.models) > MOST_IN_REPR)
        return "\n  ".join([f"<Evaluation: {', '.join(about)}", *lines]) + ">"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each model and metric, with its 95% interval, or why it is undefined."""
        models = [((model.name, model.threshold), model.metrics) for model in self.models]
        return metrics_frame(["model", "threshold"], models)

    def curve(self, model: str | None = None, *, positive: object = None) -> "pd.DataFrame":
        """Exact counts and rates with each distinct score as the threshold, ascending.

        Of many classes, `positive` names the one that stands against the rest.
        """
        import pandas as pd

        analysis = _of_one_label(self._of(model, positive), "curve()")
        rows = analysis.predictions
        if not rows.is_binary:
            raise InputError(
                "A curve is of two classes. Name one to stand against the rest with "
                f"{option('positive')}: {listed(rows.classes, 'or')}."
            )
        if analysis.model.scores is None:
            raise InputError(f"A curve needs a score, and {quoted(analysis.model.name)} has none.")
        return pd.DataFrame(exact_curve(rows.sweep(analysis.model)), copy=False)

    def show(self, model: str | None = None, *, positive: object = None) -> Explorer | None:
        """The live explorer. Jupyter displays it at once; anywhere else it is returned."""
        from ..views.report import inline_explorer

        explorer = Explorer(inline_explorer(self._of(model, positive)))
        ipython = sys.modules.get("IPython")
        if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
            return explorer
        ipython.display.display(explorer)
        return None

    def save_html(
        self, path: FilePath, *, model: str | None = None, positive: object = None
    ) -> None:
        """The report: one file that opens offline."""
        from ..views.report import html_report

        analysis = self._of(model, positive)
        self._write("output", path, lambda: html_report(analysis).encode(errors="replace"))

    def save(self, path: FilePath, *, model: str | None = None, positive: object = None) -> None:
        """The analysis, for `check` and `using=`."""
        from ..saved.format import to_bytes
        from ..saved.save import saved_from

        analysis = self._of(model, positive)
        self._write("save", path, lambda: to_bytes(saved_from(analysis, self._caller.page)))

    def _write(self, what: str, path: FilePath, content: Callable[[], bytes]) -> None:
        from ..analysis.output import write_atomically

        place = as_path(path)
        with options_named(lambda name, value: "path="):
            check_places({what: place}, self._caller.files, self._caller.using)
        try:
            write_atomically(place, content())
        except OSError as error:  # which would name the draft
            raise OSError(error.errno, error.strerror, str(place)) from None

    def _of(self, model: str | None, positive: object) -> AnyAnalysis:
        """The analysis that this came from, with another model or class selected."""
        if not hasattr(self, "_analysis"):
            raise InputError("A pickled or copied result has no data. Evaluate the data again.")
        analysis, asked = self._analysis, checked_options({"positive": positive})
        if _sampled_scores(analysis) != self._sampled_scores:
            raise InputError(
                "The array of scores was written over after it was evaluated. Evaluate a copy."
            )
        if model is not None:
            if str(model) not in (names := analysis.dataset.model_names):
                raise InputError(f"There is no model {quoted(model)}, only {listed(names)}.")
            analysis = analysis.of_model(str(model))
        if not asked:
            return analysis
        analysis = _of_one_label(analysis, "show()")
        whole = analysis.dataset.predictions
        name = find_class(asked["positive"], whole.classes)
        if whole.is_binary and name != whole.positive:
            raise InputError(
                f"The positive class is {quoted(whole.positive)}. For the other, evaluate again "
                f"with {option('positive', name)}."
            )
        return Analysis(analysis.dataset, replace(analysis.request, shown_class=name))


def _of_one_label(analysis: AnyAnalysis, call: str) -> Analysis:
    if isinstance(analysis, MultilabelAnalysis):
        first = next(iter(analysis.dataset.labels))
        raise InputError(f"That is for one label: .labels[{quoted(first)}].{call}")
    return analysis


def metrics_frame(
    names: Sequence[str], results: Iterable[tuple[Sequence[object], Mapping[str, Estimate]]]
) -> "pd.DataFrame":
    """A row for each metric of each result: a pair of its values for `names` and its metrics."""
    import pandas as pd

    rows = [
        (*whose, key, each.value, each.low, each.high, each.why)
        for whose, metrics in results
        for key, each in metrics.items()
    ]
    numbers = dict.fromkeys(["threshold", "value", "low", "high"], float)
    return pd.DataFrame(rows, columns=[*names, "metric", "value", "low", "high", "why"]).astype(
        numbers
    )


def _sampled_scores(analysis: AnyAnalysis) -> list[bytes]:
    """Enough of the scores to notice a change: an array is not copied, and a loop may refill it."""
    if isinstance(analysis, MultilabelAnalysis):
        return [part for label in analysis.labels.values() for part in _sampled_scores(label)]
    scores = [each.scores for each in analysis.dataset.predictions.models]
    return [s[:: s.size // WATCHED_SCORES + 1].tobytes() for s in scores if s is not None]


def evaluated(analysis: AnyAnalysis, caller: Caller = Caller()) -> Evaluation:  # noqa: B008
    """All that the request asks for, as Python returns it."""
    style = caller.option_style
    made: Evaluation
    if isinstance(analysis, MultilabelAnalysis):
        whole = analysis.evaluation(lambda label: evaluated(label, caller))
        made = LabelsEvaluation.like(whole, analysis, notes=in_option_style(whole.notes, style))
    else:
        found, each = evaluation_of(analysis), analysis.of_each_model
        made = Evaluation.like(
            found,
            analysis,
            notes=in_option_style(found.notes, style),
            models=tuple(model_result(*x, style) for x in zip(found.models, each, strict=True)),
            findings=tuple(findings(*x, style) for x in zip(found.findings, each, strict=True)),
            comparisons=comparisons(found.comparisons, analysis),
        )
    made._caller, made._sampled_scores = caller, _sampled_scores(analysis)
    return made


class LabelsEvaluation(Evaluation, CoreLabelsEvaluation):
    """`labels` holds an `Evaluation` for each label, and `overall` each model's averages."""

    def __repr__(self) -> str:
        about = [counted(self.rows, "row"), counted(len(self.labels), "label")]
        about += [counted(len(self.notes), "note")] * bool(self.notes)
        lines = [*map(multilabel_in_brief, self.overall[:MOST_IN_REPR])]
        lines += ["…"] * (len(self.overall) > MOST_IN_REPR)
        return "\n  ".join([f"<Evaluation: {', '.join(about)}", *lines]) + ">"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each label, model and metric. The figures over all labels have no label."""
        overall = [((None, each.name, None), each.metrics) for each in self.overall]
        own = [
            ((label, whole.name, model.threshold), model.metrics)
            for label, each in self.labels.items()
            for whole, model in zip(self.overall, each.models, strict=True)
        ]
        return metrics_frame(["label", "model", "threshold"], [*overall, *own])
