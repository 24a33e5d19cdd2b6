"""Which columns play which role, grouped into models, before any value is checked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Floats
from ...core.messages import ONE_LABEL, InputError, Note, listed, quoted
from ...core.option_names import option
from ..table.columns import Column, find_columns, matrix, profile
from ..table.grid import Grid, Progress, no_progress
from ..table.label_columns import read_labels
from ..table.labels import MISSING, Labels
from ..table.names import MODEL, Name, unique_names
from ..table.numerals import parse_lists, read_numbers
from .assignment import OUTPUTS, Role, RoleAssignment, RoleDecision
from .families import Family
from .target import Target

_AS_WHAT = {"truth": "the truth", "score": "a score", "predicted": "the predicted labels"}


@dataclass(frozen=True)
class ModelColumns:
    name: str
    scores: tuple[str, ...] = ()  # one column, or one per class
    predicted: str | None = None
    keys: tuple[str, ...] | None = None  # what the name of each score column says of its class
    is_list: bool = False  # each cell of the one score column holds a score per class
    may_name_class: bool = True  # not so for score_1 beside score_2


def pairs_of(target: Target) -> list[tuple[Family | None, Column | None]]:
    """Each model's scores with its labels: those chosen in their order, then the others."""
    assignment = target.assignment
    place = {column: at for at, column in enumerate(assignment.columns)}.__getitem__
    chosen = assignment.chosen("score")
    guessed = sorted(set(target.scores) - set(chosen), key=place)
    families = [*target.grouped(chosen), *target.grouped(guessed)]
    predicted = assignment.chosen("predicted")
    in_order = bool(chosen and predicted)
    predicted += sorted(set(target.predicted) - set(predicted), key=place)
    partners: dict[Family, Column] = {}
    rules: list[Callable[[Family, Column], bool]] = [
        lambda f, c: _is_same_file(f, c) and _stem(f) == c.title.stem,
        lambda f, c: _is_same_file(f, c) and bool(set(_stem(f)) & set(c.title.stem) - {"model"}),
        gives_labels,
        lambda f, c: _is_same_file(f, c) and not _are_rivals(f, c),
        lambda f, c: _are_one_model(target, f, c),
    ]
    for rule in rules:
        free = [column for column in predicted if column not in partners.values()]
        matches = [(f, c) for f in families if f not in partners for c in free if rule(f, c)]
        uses = Counter(each for match in matches for each in match)
        partners |= {f: c for f, c in matches if uses[f] == uses[c] == 1}
    free = [column for column in predicted if column not in partners.values()]
    if in_order and len(families) == len(predicted):
        left = [family for family in families if family not in partners]
        in_turn = zip(left, free, strict=True)
        partners |= {f: c for f, c in in_turn if _is_same_file(f, c) and not _are_rivals(f, c)}
    alone = [(None, column) for column in predicted if column not in partners.values()]
    return [*((family, partners.get(family)) for family in families), *alone]


def _stem(family: Family) -> tuple[str, ...]:
    return Name.of(family.affix).stem


def _is_same_file(family: Family, labels: Column) -> bool:
    return family.columns[0].file == labels.file


def _are_rivals(family: Family, labels: Column) -> bool:
    """As rf_prob and svm_pred are."""
    return Name.of(family.affix).has(MODEL) and labels.title.has(MODEL)


def _are_one_model(target: Target, family: Family, labels: Column) -> bool:
    """In two files, only a confidence needs the other's labels; anything else stands on its own."""
    score = family.columns[0]
    is_confidence = (
        len(family.columns) == 1 and score.is_chance and (score.is_folded or not target.is_binary)
    )
    return is_confidence and len(target.scores) == len(target.predicted) == 1


def gives_labels(family: Family, labels: Column) -> bool:
    """Whether a threshold on these scores, or the highest of them, gives these labels."""
    first = family.columns[0]
    if len(family.columns) <= 2 and first.lists is None:
        return labels.cut_of(first) is not None
    rows = matrix(family.columns) if first.lists is None else first.lists
    if len(rows) != len(labels.values):
        return False
    pairs = Counter(zip(rows.argmax(axis=1).tolist(), labels.labels.codes.tolist(), strict=True))
    matched = sum(size for _, size in pairs.most_common(len(labels.labels.names)))
    return len(labels.classes) > 1 and matched > 0.99 * len(rows)


def models_of(target: Target) -> list[ModelColumns]:
    pairs, models, files = pairs_of(target), [], []
    for family, labels in pairs:
        predicted = labels.name if labels else None
        if family is not None:
            first = family.columns[0]
            name = first.name if len(family.columns) == 1 else _family_name(family)
            scores = tuple(column.name for column in family.columns)
            is_list = first.lists is not None
            models.append(ModelColumns(name, scores, predicted, family.keys, is_list))
            files.append(first.file)
        elif labels is not None:
            models.append(ModelColumns(labels.name, predicted=predicted))
            files.append(labels.file)
    names = [model.name for model in models]
    if len(set(files)) > 1:
        names = [
            _file_stem(file) if files.count(file) == 1 else f"{_file_stem(file)}: {bare}"
            for file, bare in zip(
                files,
                (n.removeprefix(f"{f}: ") for n, f in zip(names, files, strict=True)),
                strict=True,
            )
        ]
    named = [replace(model, name=n) for model, n in zip(models, unique_names(names), strict=True)]
    in_order = list(dict.fromkeys(column.file for column in target.assignment.columns))
    by_file = [
        named[at] for at in sorted(range(len(named)), key=lambda at: in_order.index(files[at]))
    ]
    # The user's order holds, but it cannot say where labels alone stand among scores.
    is_in_order = all(
        [m for m in by_file if bool(m.scores) == is_scored]
        == [m for m in named if bool(m.scores) == is_scored]
        for is_scored in (True, False)
    )
    return by_file if is_in_order or not target.assignment.chosen("score", "predicted") else named


def _family_name(family: Family) -> str:
    if Name.of(family.affix).stem or len(family.affix) > 2:
        return family.affix
    return "scores"


def _file_stem(file: str) -> str:
    return re.sub(r"(?i)\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx?|ods|npy)(\.gz)?$", "", file)


@dataclass(frozen=True)
class Reason:
    """What became of one column."""

    column: str
    role: Role | None
    why: str
    rules: tuple[str, ...]  # their codes

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"rules": list(self.rules)}


@dataclass
class Layout:
    assignment: RoleAssignment
    one_hot: dict[str, str] = field(default_factory=dict)  # in place of `truth`: class by column
    models: list[ModelColumns] = field(default_factory=list)
    label: str | None = None  # the one in use, of a multilabel file's `labels`
    labels: tuple[str, ...] = ()
    lists_labels: bool = False  # whether each cell of the truth lists its row's labels
    is_one_of_all: bool = False  # whether no label was chosen, so that each is read in turn
    shared: RoleAssignment | None = None  # the decisions that hold for every label
    doubt: InputError | None = None  # what the user must settle first

    def only(self, role: Role) -> str | None:
        return next((column.name for column in self.assignment.having(role)), None)

    @property
    def truth(self) -> str | None:
        return None if self.one_hot else self.only("truth")

    @property
    def count(self) -> str | None:
        return self.only("count")

    @property
    def scores(self) -> tuple[str, ...]:
        return tuple(column for model in self.models for column in model.scores)

    @property
    def predicted(self) -> tuple[str, ...]:
        return tuple(model.predicted for model in self.models if model.predicted)

    @property
    def unused(self) -> list[Column]:
        return [
            column for column in self.assignment.columns if self.assignment.role_of(column) is None
        ]

    @property
    def passed_over(self) -> list[RoleDecision]:
        """One for each unused column that could be a model's output."""
        unused = {column.name for column in self.unused}
        doubtful = [each for each in self.assignment.decisions.values() if each.rule.note]
        return list({d.column: d for d in doubtful if d.column in unused}.values())

    @property
    def notes(self) -> Iterator[Note]:
        assignment = self.assignment
        for role, what in _AS_WHAT.items():
            given = [
                assignment.decision(c) for c in assignment.columns if assignment.role_of(c) == role
            ]
            if guessed := [decision for decision in given if decision.rule.note]:
                names, rule = listed(each.column for each in guessed), guessed[0].rule
                taken = "was taken" if len(guessed) == 1 else "were each taken"
                text = f"{names} {taken} as {what}, since {rule.sentence}."
                yield Note(rule.note, f"{text} To change it, use {option(role)}.")
        if self.label:
            yield Note(
                ONE_LABEL,
                f"This is a multilabel problem, and the results are for {quoted(self.label)} alone "
                f"({option('label')}).",
            )
        if (passed := self.passed_over) and not assignment.chosen(*OUTPUTS):
            yield Note(
                passed[0].rule.note,
                f"Not used as a model's output: {listed(each.column for each in passed)}. To add "
                f"one, name each model with {option('score')} or {option('predicted')}.",
            )

    @property
    def reasons(self) -> list[Reason]:
        return [self._reason(column) for column in self.assignment.columns]

    def _reason(self, column: Column) -> Reason:
        assignment = self.assignment
        if role := assignment.role_of(column):
            rule = assignment.decision(column).rule
            return Reason(column.name, role, _as_sentence(rule.sentence), (rule.code,))
        denied = {
            role: assignment.decisions.get((column.name, role)) for role in ("truth", *OUTPUTS)
        }
        rules = {role: decision.rule for role, decision in denied.items() if decision}
        truth, output = rules.get("truth"), rules.get("score") or rules.get("predicted")
        if truth is output and truth:
            return Reason(column.name, None, _as_sentence(truth.sentence), (truth.code,))
        # That a column named as an output is not the truth goes without saying.
        said = {
            "the truth": None if column.title.is_output and output else truth,
            "an output": output,
        }
        why = " ".join(f"Not {what}, since {rule.sentence}." for what, rule in said.items() if rule)
        why = why or "It has no role."
        return Reason(column.name, None, why, tuple(rule.code for rule in said.values() if rule))


def _as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def read_truth(grid: Grid, layout: Layout, progress: Progress = no_progress) -> Labels:
    if layout.truth is None:
        columns = list(layout.one_hot)
        flags = read_numbers(grid, columns, None, progress)
        return _from_one_hot(flags, f"{columns[0]} …", list(layout.one_hot.values()), grid)
    if find_columns(profile(grid), layout.truth, "truth")[0].lists is None:
        return read_labels(grid, layout.truth, progress)
    flags = parse_lists(grid.column(layout.truth), layout.truth, grid.where)
    return _from_one_hot(flags, layout.truth, [str(n) for n in range(flags.shape[1])], grid)


def _from_one_hot(flags: Floats, column: str, classes: Sequence[str], grid: Grid) -> Labels:
    is_missing = np.isnan(flags).any(axis=1)
    is_odd = ~is_missing & (((flags == 1).sum(axis=1) != 1) | ((flags != 0).sum(axis=1) != 1))
    if is_odd.any():
        raise InputError(
            f"The truth in {quoted(column)}, {grid.where(int(is_odd.argmax()))}, does not mark "
            "exactly one class. For a multilabel problem, give an output for each label."
        )
    codes = np.where(is_missing, MISSING, flags.argmax(axis=1))
    return Labels.of(column, codes, classes).take(np.arange(len(codes)))
