"""The results that Python returns: each with a short `repr` and a summary in a notebook."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.request import Group
from ..core import calibration, choice, comparison, evaluation, groups
from ..core.check import CheckResult
from ..core.messages import COUNTED_IN_ENGINE, Note, counted, quoted
from ..core.option_names import OptionStyle, as_keyword, as_report_keyword
from ..core.results import Findings, MultilabelResult

Item = TypeVar("Item")

MOST_IN_REPR = 5

LONGEST_NAME = 30


class Shown:
    """A mixin that shows a core result in a notebook. A pickle holds the results, not the data."""

    __slots__ = ("_analysis",)  # not among the `vars`, which are the results
    _analysis: AnyAnalysis

    @classmethod
    def like(cls, found: object, analysis: AnyAnalysis | None, **changes: object) -> Self:
        """A result of the core as this class, with some fields replaced."""
        made = object.__new__(cls)
        vars(made).update(vars(found), **changes)
        object.__setattr__(made, "_analysis", analysis)
        return made

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def _repr_html_(self) -> str | None:
        return _summary(self)


class Listing(list[Item], Generic[Item]):
    """Comparisons, groups or weak spots."""

    def __init__(self, items: Iterable[Item], noun: str, analysis: Analysis | None = None) -> None:
        super().__init__(items)
        self.noun, self._analysis = noun, analysis

    def __reduce__(self) -> tuple[Any, ...]:
        return Listing, (list(self), self.noun)

    def __repr__(self) -> str:
        shown = [*map(repr, self[:MOST_IN_REPR])]
        if len(self) > MOST_IN_REPR:
            shown.append(f"… {counted(len(self), self.noun)} in all")
        return "[" + ",\n ".join(shown) + "]"

    def _repr_html_(self) -> str | None:
        return _summary(self, self.noun)


def _summary(result: object, noun: str = "") -> str | None:
    """A result as HTML for a notebook, or None to fall back on its `repr`."""
    from ..views import notebook
    from ..views.notebook import as_html

    if (analysis := getattr(result, "_analysis", None)) is None:
        return None
    if isinstance(result, list):
        return as_html(notebook.of_listing(result, noun, analysis))
    return as_html(notebook.of_result(result, analysis))


def _number(value: float | None) -> str:
    return (
        "undefined" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    )


def _name(text: str) -> str:
    return quoted(text, LONGEST_NAME)


def in_brief(model: evaluation.ModelResult) -> str:
    at = "" if model.threshold is None else f" at {model.threshold}"
    keys = ("precision", "recall") if len(model.classes) == 2 else ("accuracy", "f1_macro")
    values = {key: model.metrics[key].value for key in (*keys, "roc_auc")}
    told = [f"{key} {_number(v)}" for key, v in values.items() if v is not None or key in keys]
    return f"{_name(model.name)}{at}: {', '.join(told)}"


def multilabel_in_brief(model: MultilabelResult) -> str:
    keys = ("f1_micro", "f1_macro", "exact_match")
    return f"{_name(model.name)}: " + ", ".join(
        f"{k} {_number(model.metrics[k].value)}" for k in keys
    )


class ModelResult(Shown, evaluation.ModelResult):
    def __repr__(self) -> str:
        return f"<ModelResult {in_brief(self)}>"


class Choice(Shown, choice.Choice):
    def __repr__(self) -> str:
        return (
            f"<Choice of threshold {self.chosen.threshold}: {self.objective.goal} "
            f"{_number(self.value)}, held out {_number(self.held_out)}>"
        )


class Calibration(Shown, calibration.Calibration):
    def __repr__(self) -> str:
        return f"<Calibration {self.verdict}: says {self.says:.3g}, happens {self.happens:.3g}>"


class NoCalibration(Shown, calibration.NoCalibration):
    pass


class Comparison(Shown, comparison.Comparison):
    def __repr__(self) -> str:
        found = self.differences[self.judged_by]
        return (
            f"<Comparison of {_name(self.b)} against {_name(self.a)}: {self.verdict}, "
            f"{self.judged_by} {found.difference:+.3g}, p {found.p_adjusted:.2g}>"
        )


class GroupResult(Shown, groups.GroupResult):
    def __repr__(self) -> str:
        where = f"{_name(self.column)} = {_name(self.value)}"
        return f"<GroupResult {where}: {self.verdict}, rows {self.rows:,}>"


class RateTest(Shown, groups.RateTest):
    def __repr__(self) -> str:
        return (
            f"<RateTest {_name(self.column)} = {_name(self.value)}: {self.rate} "
            f"{self.errors / self.cases:.3g} against {self.rest:.3g}, p {self.p_adjusted:.2g}>"
        )


def in_option_style(notes: Iterable[Note], option_style: OptionStyle) -> tuple[Note, ...]:
    return tuple(replace(note, option_style=option_style) for note in notes)


def model_result(
    found: evaluation.ModelResult, analysis: Analysis | None, option_style: OptionStyle
) -> ModelResult:
    return ModelResult.like(found, analysis, notes=in_option_style(found.notes, option_style))


def calibration_of(analysis: Analysis) -> Calibration | NoCalibration:
    found = analysis.calibration
    kind = Calibration if isinstance(found, calibration.Calibration) else NoCalibration
    return kind.like(found, analysis)


def comparisons(found: Iterable[comparison.Comparison], analysis: Analysis) -> Listing[Comparison]:
    return Listing((Comparison.like(pair, analysis) for pair in found), "comparison", analysis)


def spots(found: Iterable[groups.RateTest], analysis: Analysis) -> Listing[RateTest]:
    return Listing((RateTest.like(test, analysis) for test in found), "weak spot", analysis)


def findings(
    found: Findings, analysis: Analysis, option_style: OptionStyle = as_keyword
) -> Findings:
    def group(each: groups.GroupResult) -> GroupResult:
        request = analysis.request.in_group(Group(each.column, each.value))
        rows = Analysis(analysis.dataset, request).in_group if each.values == 1 else None
        result = model_result(each.result, rows, option_style)
        return GroupResult.like(each, analysis, result=result)

    return replace(
        found,
        choice=found.choice and Choice.like(found.choice, analysis),
        calibration=found.calibration and calibration_of(analysis),
        groups=Listing(map(group, found.groups), "group", analysis),
    )


class Checked(Shown, CheckResult):
    """The result of `check`. It is true only if the check passed."""

    text: str
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, outcome: CheckResult, analysis: AnyAnalysis) -> Self:
        from ..views.check import sentence
        from ..views.notes import fixed_notes, weakening

        notes = fixed_notes(analysis)
        route = [note for note in notes if note.code == COUNTED_IN_ENGINE]
        said = in_option_style([*route, *weakening(notes)], as_report_keyword)
        return cls.like(outcome, analysis, text=sentence(outcome, as_report_keyword), notes=said)

    def to_dict(self, option_style: OptionStyle | None = None) -> dict[str, Any]:
        """The JSON of `cutline check --json`."""
        from ..views.check import sentence

        notes = [note.to_dict(option_style) for note in self.notes]
        text = sentence(self, option_style) if option_style else self.text
        return super().to_dict() | {"text": text, "notes": notes}

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Checked: {self.text}>"
