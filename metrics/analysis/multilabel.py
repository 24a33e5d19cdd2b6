"""A multilabel file as a whole: an `Analysis` for each label, and what they come to together."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import pyarrow as pa

from ..core.evaluation import NO_BETTER_THAN_MAJORITY
from ..core.messages import (
    GOAL_UNMET,
    ONE_LABEL,
    OTHER_DATA,
    InputError,
    Note,
    counted,
    listed,
    quoted,
)
from ..core.multilabel import Label, label_averages
from ..core.objective import Objective
from ..core.option_names import option
from ..core.results import Evaluation, LabelsEvaluation, MultilabelResult
from ..core.study_design import StudyDesign
from ..core.top_confusions import TOO_FEW_CASES
from ..reading.dataset import MultilabelDataset
from ..reading.derived.decisions import with_label_decisions
from ..reading.options import NONE
from .analysis import KEPT, Analysis
from .request import Request
from .results import evaluation_of


class MultilabelAnalysis:
    """Per-label analyses of the selected model. Cheap to build: results are cached on the data."""

    def __init__(self, dataset: MultilabelDataset, request: Request) -> None:
        self.dataset, self.request = dataset, request

    @property
    def design(self) -> StudyDesign:
        return replace(self.dataset.design, real_rate=self.request.real_rate.default)

    @cached_property
    def model_index(self) -> int:
        """The request names a model as the file does as a whole, or as any one label does."""
        dataset, wanted = self.dataset, self.request.model
        every = dataset.model_names, *(each.model_names for each in dataset.labels.values())
        return next((names.index(wanted) for names in every if wanted in names), 0)

    @property
    def model_name(self) -> str:
        return self.dataset.model_names[self.model_index]

    def of_model(self, name: str) -> "MultilabelAnalysis":
        return MultilabelAnalysis(self.dataset, replace(self.request, model=name))

    @cached_property
    def of_each_model(self) -> list["MultilabelAnalysis"]:
        names = self.dataset.model_names
        return [self] if len(names) == 1 else [*map(self.of_model, names)]

    # Each label

    def asked(self, label: str) -> Analysis:
        """A label's analysis under the request as it stands, even if its goal cannot be met."""
        dataset = self.dataset.labels[label]
        model = dataset.predictions.models[self.model_index]
        return Analysis(dataset, replace(self.request, model=model.name, group=None))

    @cached_property
    def labels(self) -> dict[str, Analysis]:
        """Each label's analysis. One that cannot meet the goal in force goes without it."""
        found = {label: self.asked(label) for label in self.dataset.labels}
        if self.request.follows_goal and self.request.goal:
            for label in {label for each in self.of_each_model for label in each.unmet}:
                request = found[label].request
                for each in found[label].of_each_model:
                    request = request if why_unmet(each) else with_thresholds_of(request, each)
                found[label] = Analysis(found[label].dataset, replace(request, goal=None))
        return found

    @property
    def has_scores(self) -> bool:
        return all(each.model.scores is not None for each in self.labels.values())

    @property
    def has_thresholds(self) -> bool:
        """Whether any label has one to choose."""
        return any(self.asked(label).model.scores is not None for label in self.dataset.labels)

    @property
    def weakest_first(self) -> list[str]:
        """The labels by F1. Those with too few cases to tell come last."""

        def rank(label: str) -> tuple[bool, float]:
            return self.is_too_rare(label), self.labels[label].result.metrics["f1"].value or 0

        return sorted(self.labels, key=rank)

    def is_too_rare(self, label: str) -> bool:
        return bool(self.labels[label].result.evidence[1].sum() < TOO_FEW_CASES)

    # A goal for them all

    @property
    def objective(self) -> Objective:
        """The goal, for its name and limits. Each label resolves its own costs."""
        return self.asked(next(iter(self.dataset.labels))).objective

    @cached_property
    def unmet(self) -> dict[str, InputError]:
        """Why the goal cannot be met, by label. Raises `InputError` if that is so for all."""
        asked = {label: self.asked(label) for label in self.dataset.labels}
        _ = self.objective  # a fault in this is no one label's
        found = {label: why for label, each in asked.items() if (why := why_unmet(each))}
        if len(found) == len(asked):
            label, why = next(iter(found.items()))
            raise InputError(f"No label can meet the goal. For {quoted(label)}: {why.sentence}")
        return found

    @cached_property
    def advised(self) -> "MultilabelAnalysis":
        """This analysis with the goal's choice in force for each label that can meet it."""
        request = self.request
        for label, each in self.labels.items():
            if label not in self.unmet:
                low, high = self.asked(label).choice.thresholds
                request = request.at_threshold(each.scope, high)
                if low < high or each.clear_below is not None:
                    request = request.with_band(each.scope, low if low < high else None)
        return MultilabelAnalysis(self.dataset, request)

    @property
    def thresholds(self) -> dict[str, tuple[float | None, float | None]]:
        """Each label's threshold, and where its review band begins."""
        return {label: (each.threshold, each.clear_below) for label, each in self.labels.items()}

    def decisions(self) -> pa.Table:
        """The file, with what each label's threshold decides for each row."""
        labels = {}
        for label, (high, low) in self.thresholds.items():
            if high is None:
                raise InputError(f"A decision needs a score, and {quoted(label)} has none.")
            labels[label] = self.dataset.labels[label], (high, low)
        return with_label_decisions(labels, self.model_index)

    # Together

    @property
    def result(self) -> MultilabelResult:
        inputs = self.model_index, tuple(self.thresholds.values())
        return self.dataset.remember(
            "result", inputs, self._result, KEPT + len(self.dataset.model_names)
        )

    def _result(self) -> MultilabelResult:
        cases, labels = self.dataset.cases, []
        for each, places in zip(self.labels.values(), cases.places, strict=True):
            tested = each.without_real_rate
            result = tested.result_at(each.threshold)
            labels.append(Label(tested.predictions, tested.model, result, each.clear_below, places))
        found, baseline, complete = label_averages(labels, cases.sampling, cases.rows)
        return MultilabelResult(self.model_name, found, baseline, complete)

    @property
    def notes(self) -> list[Note]:
        """The labels' notes. Each kind is given once, for the first label that has it."""
        by_code: dict[str, dict[str, Note]] = defaultdict(dict)
        for label, each in self.labels.items():
            for note in (*each.predictions.notes, *each.result.notes):
                by_code[note.code].setdefault(label, note)
        found = []
        for code, own in by_code.items():
            (label, note), *others = own.items()
            if code in (ONE_LABEL, NO_BETTER_THAN_MAJORITY):
                continue
            if len(own) < len(self.labels) or len({*own.values()}) > 1:
                also = f" Likewise for {listed(name for name, _ in others)}." * bool(others)
                note = replace(note, sentence=f"For {quoted(label)}: {note.sentence}{also}")
            found.append(note)
        return [*found, *self._own_notes()]

    def _own_notes(self) -> list[Note]:
        texts, complete, tested = {}, self.result.complete_rows, self.dataset.cases.tested
        if complete < tested:
            texts["labels-incomplete"] = (
                f"A truth or a prediction is missing for some label in "
                f"{counted(tested - complete, 'case')}. Those count for their other labels; the "
                f"figures per case use the {complete:,} that have every label."
            )
        if self.dataset.lists_labels:
            truth = quoted(self.dataset.roles.truth)
            texts["labels-listed"] = (
                f"The cells of {truth} were read as lists of labels. To take each combination as a "
                f"class instead, use {option('label', NONE)}."
            )
        counts = {label: each.result.counts for label, each in self.labels.items()}
        if empty := [k for k, c in counts.items() if not (c.tp + c.fp and c.tp + c.fn)]:
            texts["label-counts-as-zero"] = (
                f"Never flagged, or never true: {listed(empty)}. In the macro averages such a "
                "label's undefined precision or recall counts as 0, as in scikit-learn."
            )
        if rated := [label for label, each in self.labels.items() if each.design.real_rate]:
            texts["averages-as-tested"] = (
                f"A real rate of positives applies to the own results of {listed(rated)}. The "
                "figures over all labels are for the cases as they were tested."
            )
        notes = [Note(*each) for each in texts.items()]
        if self.request.follows_goal and self.request.goal:
            notes += [
                Note(GOAL_UNMET, f"{quoted(label)} keeps its usual threshold. {why.sentence}")
                for label, why in self.unmet.items()
            ]
        return notes

    def evaluation(
        self, of_label: Callable[[Analysis], Evaluation] = evaluation_of
    ) -> LabelsEvaluation:
        """Every model with all that the request asks for. Raises `InputError` where it cannot."""
        dataset, models = self.dataset, self.of_each_model
        labels = {label: of_label(each) for label, each in self.labels.items()}
        own = [each.notes for each in models]
        notes = [
            note
            if all(note in each for each in own)
            else replace(note, sentence=f"{model.model_name}: {note.sentence}")
            for model, said in zip(models, own, strict=True)
            for note in said
        ]
        return LabelsEvaluation(
            dataset.extent.cases,
            dataset.extent.left_out,
            classes=(),
            positive=None,
            design=dataset.design,
            notes=(*[OTHER_DATA] * bool(self.request.against), *dict.fromkeys(notes)),
            baselines={},
            models=(),
            findings=(),
            comparisons=(),
            reading=dataset.reasons if self.request.explains else (),
            labels=labels,
            overall=tuple(each.result for each in models),
        )


def with_thresholds_of(request: Request, analysis: Analysis) -> Request:
    """The request with the threshold and the band in force in that analysis set explicitly."""
    if analysis.clear_below is not None:
        request = request.with_band(analysis.scope, analysis.clear_below)
    return request.at_threshold(analysis.scope, analysis.threshold)


def why_unmet(analysis: Analysis) -> InputError | None:
    try:
        _ = analysis.choice
    except InputError as error:
        return error
    return None
