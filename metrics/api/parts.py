"""The core's results, each with a short `repr` and a summary in a notebook."""

from collections.abc import Iterable
from dataclasses import replace

from ..analysis import Analysis
from ..core import calibration, choice, comparison, groups, results
from ..core.errors import quoted
from ..core.findings import Findings
from ..core.label_findings import WholeResult
from ..core.notes import Note
from ..core.voices import Voice, as_keyword
from ..request import Group
from .shown import Listing, Shown

LONGEST_NAME = 30


def _number(value: float | None) -> str:
    return (
        "undefined" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    )


def _name(text: str) -> str:
    return quoted(text, LONGEST_NAME)


def in_brief(model: results.ModelResult) -> str:
    at = "" if model.threshold is None else f" at {model.threshold}"
    keys = ("precision", "recall") if len(model.classes) == 2 else ("accuracy", "f1_macro")
    values = {key: model.metrics[key].value for key in (*keys, "roc_auc")}
    told = [f"{key} {_number(v)}" for key, v in values.items() if v is not None or key in keys]
    return f"{_name(model.name)}{at}: {', '.join(told)}"


def whole_in_brief(model: WholeResult) -> str:
    keys = ("f1_micro", "f1_macro", "exact_match")
    return f"{_name(model.name)}: " + ", ".join(
        f"{k} {_number(model.metrics[k].value)}" for k in keys
    )


class ModelResult(Shown, results.ModelResult):
    def __repr__(self) -> str:
        return f"<ModelResult {in_brief(self)}>"


class Choice(Shown, choice.Choice):
    def __repr__(self) -> str:
        return (
            f"<Choice of threshold {self.chosen.threshold}: {self.rule.goal} "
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


def voiced(notes: Iterable[Note], voice: Voice) -> tuple[Note, ...]:
    return tuple(replace(note, voice=voice) for note in notes)


def model_result(
    found: results.ModelResult, analysis: Analysis | None, voice: Voice
) -> ModelResult:
    return ModelResult.like(found, analysis, notes=voiced(found.notes, voice))


def calibration_of(analysis: Analysis) -> Calibration | NoCalibration:
    found = analysis.calibration
    kind = Calibration if isinstance(found, calibration.Calibration) else NoCalibration
    return kind.like(found, analysis)


def comparisons(found: Iterable[comparison.Comparison], analysis: Analysis) -> Listing[Comparison]:
    return Listing((Comparison.like(pair, analysis) for pair in found), "comparison", analysis)


def spots(found: Iterable[groups.RateTest], analysis: Analysis) -> Listing[RateTest]:
    return Listing((RateTest.like(test, analysis) for test in found), "weak spot", analysis)


def findings(found: Findings, analysis: Analysis, voice: Voice = as_keyword) -> Findings:
    def group(each: groups.GroupResult) -> GroupResult:
        request = analysis.request.in_group(Group(each.column, each.value))
        rows = Analysis(analysis.dataset, request).in_group if each.values == 1 else None
        result = model_result(each.result, rows, voice)
        return GroupResult.like(each, analysis, result=result)

    return replace(
        found,
        choice=found.choice and Choice.like(found.choice, analysis),
        calibration=found.calibration and calibration_of(analysis),
        groups=Listing(map(group, found.groups), "group", analysis),
    )
