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
from ..core.option_names import option
from ..core.results import Evaluation, LabelsEvaluation, WholeResult
from ..core.top_confusions import TOO_FEW_CASES
from ..reading.dataset import LabelDatasets
from ..reading.derived.decisions import with_label_decisions
from ..reading.options import NONE
from .analysis import KEPT, Analysis
from .request import Request
from .results import evaluation_of


class Multilabel:
    """Of the model on show. As light as an `Analysis`."""

    def __init__(self, analysis: Analysis) -> None:
        assert analysis.dataset.all_labels is not None
        self.analysis, self.request = analysis, analysis.request
        self.all: LabelDatasets = analysis.dataset.all_labels

    @classmethod
    def of(cls, analysis: Analysis) -> "Multilabel | None":
        """None, unless the file is multilabel and no label is chosen."""
        return cls(analysis) if analysis.dataset.all_labels else None

    def under(self, request: Request) -> "Multilabel":
        return Multilabel(Analysis(self.analysis.dataset, request))

    @property
    def model_name(self) -> str:
        return self.all.model_names[self.analysis.model_index]

    @cached_property
    def of_each_model(self) -> list["Multilabel"]:
        each = self.analysis.of_each_model
        return [self] if len(each) == 1 else [*map(Multilabel, each)]

    # Each label

    def asked(self, label: str) -> Analysis:
        """Under the request as it stands, whether or not the label can meet its goal."""
        dataset = self.all.datasets[label]
        model = dataset.predictions.models[self.analysis.model_index]
        return Analysis(dataset, replace(self.request, model=model.name, group=None))

    @cached_property
    def labels(self) -> dict[str, Analysis]:
        """One that cannot meet a goal in force keeps the threshold that it would have without."""
        found = {label: self.asked(label) for label in self.all.datasets}
        if self.request.follows_aim and self.request.aim:
            for label in {label for each in self.of_each_model for label in each.unmet}:
                request = found[label].request
                for each in found[label].of_each_model:
                    request = request if why_unmet(each) else with_cuts(request, each)
                found[label] = Analysis(found[label].dataset, replace(request, aim=None))
        return found

    @property
    def has_scores(self) -> bool:
        return all(each.model.scores is not None for each in self.labels.values())

    @property
    def weakest_first(self) -> list[str]:
        """By F1. Those with too few cases to tell come last."""

        def standing(label: str) -> tuple[bool, float]:
            return self.is_too_rare(label), self.labels[label].result.metrics["f1"].value or 0

        return sorted(self.labels, key=standing)

    def is_too_rare(self, label: str) -> bool:
        return bool(self.labels[label].result.evidence[1].sum() < TOO_FEW_CASES)

    # A goal for them all

    @cached_property
    def unmet(self) -> dict[str, InputError]:
        """Why the goal cannot be met, by label. Raises `InputError` if that is so for all."""
        asked = {label: self.asked(label) for label in self.all.datasets}
        _ = self.analysis.objective  # a fault in this is no one label's
        found = {label: why for label, each in asked.items() if (why := why_unmet(each))}
        if len(found) == len(asked):
            label, why = next(iter(found.items()))
            raise InputError(f"No label can meet the goal. For {quoted(label)}: {why.sentence}")
        return found

    @cached_property
    def advised(self) -> "Multilabel":
        """With the goal's choice in force for every label that can meet it."""
        request = self.request
        for label, each in self.labels.items():
            if label not in self.unmet:
                low, high = self.asked(label).choice.thresholds
                request = request.at_threshold(each.scope, high)
                if low < high or each.clear_below is not None:
                    request = request.with_band(each.scope, low if low < high else None)
        return self.under(request)

    @property
    def cuts(self) -> dict[str, tuple[float | None, float | None]]:
        """Each label's threshold, and where its review band begins."""
        return {label: (each.threshold, each.clear_below) for label, each in self.labels.items()}

    def decisions(self) -> pa.Table:
        """The file, with what each label's threshold decides for each row."""
        labels = {}
        for label, (high, low) in self.cuts.items():
            if high is None:
                raise InputError(f"A decision needs a score, and {quoted(label)} has none.")
            labels[label] = self.all.datasets[label], (high, low)
        return with_label_decisions(labels, self.analysis.model_index)

    # Together

    @property
    def result(self) -> WholeResult:
        inputs = self.analysis.model_index, tuple(self.cuts.values())
        return self.all.remember("result", inputs, self._result, KEPT + len(self.all.model_names))

    def _result(self) -> WholeResult:
        cases, labels = self.all.cases, []
        for each, places in zip(self.labels.values(), cases.places, strict=True):
            tested = each.without_real_rate
            result = tested.result_at(each.threshold)
            labels.append(Label(tested.predictions, tested.model, result, each.clear_below, places))
        found, baseline, complete = label_averages(labels, cases.sampling, cases.rows)
        return WholeResult(self.model_name, found, baseline, complete)

    @property
    def notes(self) -> list[Note]:
        """What holds for all labels is said once, and any other kind of note once for its first."""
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
        texts, complete, tested = {}, self.result.complete_rows, self.all.cases.tested
        if complete < tested:
            texts["labels-incomplete"] = (
                f"A truth or a prediction is missing for some label in "
                f"{counted(tested - complete, 'case')}. Those count for their other labels; the "
                f"figures per case use the {complete:,} that have every label."
            )
        if self.analysis.dataset.lists_labels:
            truth = quoted(self.analysis.dataset.roles.truth)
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
        if self.request.follows_aim and self.request.aim:
            notes += [
                Note(GOAL_UNMET, f"{quoted(label)} keeps its usual threshold. {why.sentence}")
                for label, why in self.unmet.items()
            ]
        return notes

    def evaluation(
        self, of_label: Callable[[Analysis], Evaluation] = evaluation_of
    ) -> LabelsEvaluation:
        """Every model with all that the request asks for. Raises `InputError` where it cannot."""
        dataset, models = self.analysis.dataset, self.of_each_model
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
            *dataset.size,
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


def with_cuts(request: Request, analysis: Analysis) -> Request:
    """With the threshold and the band in force there as set ones."""
    if analysis.clear_below is not None:
        request = request.with_band(analysis.scope, analysis.clear_below)
    return request.at_threshold(analysis.scope, analysis.threshold)


def why_unmet(analysis: Analysis) -> InputError | None:
    try:
        _ = analysis.choice
    except InputError as error:
        return error
    return None
