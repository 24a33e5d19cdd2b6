"""Pairing score columns with predicted labels into models, and naming and ordering those."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from ..table.columns import Column, matrix
from ..table.names import FILE_SUFFIX, MODEL, Name, unique_names
from .assignment import OUTPUTS, Role, RoleAssignment
from .families import Family
from .layout import ModelColumns
from .target import Target

Pair = tuple[Family | None, Column | None]  # a model's scores and its predicted labels


def models_of(target: Target) -> list[ModelColumns]:
    """The models that the outputs make up, with unique names, in the order to show them."""
    models, files = [], []
    for family, labels in pairs_of(target):
        if family is not None:
            models.append(_scored_model(family, labels))
            files.append(family.columns[0].file)
        elif labels is not None:
            models.append(ModelColumns(labels.name, predicted=labels.name))
            files.append(labels.file)
    models = _named_by_file(models, files)
    file_order = list(dict.fromkeys(column.file for column in target.assignment.columns))
    places = sorted(range(len(models)), key=lambda at: file_order.index(files[at]))
    by_file = [models[at] for at in places]
    # The user's order holds, but it cannot say where labels alone stand among scores.
    is_reordered = _scored_first(by_file) != _scored_first(models)
    return models if is_reordered and target.assignment.chosen(*OUTPUTS) else by_file


def pairs_of(target: Target) -> list[Pair]:
    """Each model's scores with its labels: those chosen in their order, then the others."""
    chosen_scores, guessed_scores = _chosen_and_guessed(target.assignment, "score")
    chosen_labels, guessed_labels = _chosen_and_guessed(target.assignment, "predicted")
    families = [*target.by_model(chosen_scores), *target.by_model(guessed_scores)]
    predicted = [*chosen_labels, *guessed_labels]
    partners = _unambiguous_partners(target, families, predicted)
    if chosen_scores and chosen_labels and len(families) == len(predicted):
        # The rest pair up in the order that the user named them.
        in_turn = zip(*_unpaired(families, predicted, partners), strict=True)
        partners |= {family: labels for family, labels in in_turn if _may_pair(family, labels)}
    _, alone = _unpaired(families, predicted, partners)
    return [*((f, partners.get(f)) for f in families), *((None, labels) for labels in alone)]


def gives_labels(family: Family, labels: Column) -> bool:
    """Whether a threshold on these scores, or the highest of them, gives these labels."""
    first = family.columns[0]
    if len(family.columns) <= 2 and first.lists is None:
        return labels.threshold_gap(first) is not None
    rows = matrix(family.columns) if first.lists is None else first.lists
    if len(rows) != len(labels.values):
        return False
    pairs = Counter(zip(rows.argmax(axis=1).tolist(), labels.labels.codes.tolist(), strict=True))
    matched = sum(size for _, size in pairs.most_common(len(labels.labels.names)))
    return len(labels.classes) > 1 and matched > 0.99 * len(rows)


def _chosen_and_guessed(
    assignment: RoleAssignment, role: Role
) -> tuple[list[Column], list[Column]]:
    """The columns with this role: the user's in their order, and the rest in the table's."""
    chosen = assignment.chosen(role)
    guessed = set(assignment.having(role)) - set(chosen)
    return chosen, [column for column in assignment.columns if column in guessed]


def _unambiguous_partners(
    target: Target, families: Sequence[Family], predicted: Sequence[Column]
) -> dict[Family, Column]:
    """Pair by each test in turn, strongest first, wherever it matches one to one."""
    tests: list[Callable[[Family, Column], bool]] = [
        lambda f, c: _is_same_file(f, c) and _stem(f) == c.title.stem,
        lambda f, c: _is_same_file(f, c) and bool(set(_stem(f)) & set(c.title.stem) - {"model"}),
        gives_labels,
        _may_pair,
        lambda f, _: _is_lone_confidence(target, f),
    ]
    partners: dict[Family, Column] = {}
    for test in tests:
        matches = [
            pair for pair in product(*_unpaired(families, predicted, partners)) if test(*pair)
        ]
        uses = Counter(member for pair in matches for member in pair)
        partners |= {f: c for f, c in matches if uses[f] == uses[c] == 1}
    return partners


def _unpaired(
    families: Sequence[Family], predicted: Sequence[Column], partners: dict[Family, Column]
) -> tuple[list[Family], list[Column]]:
    return (
        [family for family in families if family not in partners],
        [column for column in predicted if column not in partners.values()],
    )


def _stem(family: Family) -> tuple[str, ...]:
    return Name.of(family.affix).stem


def _is_same_file(family: Family, labels: Column) -> bool:
    return family.columns[0].file == labels.file


def _may_pair(family: Family, labels: Column) -> bool:
    """Whether they share a file, and do not each name a model, as rf_prob and svm_pred do."""
    name_two_models = Name.of(family.affix).has(MODEL) and labels.title.has(MODEL)
    return _is_same_file(family, labels) and not name_two_models


def _is_lone_confidence(target: Target, family: Family) -> bool:
    """Whether the only score is a confidence, which needs the only labels even across files."""
    score = family.columns[0]
    is_confidence = (
        len(family.columns) == 1
        and score.is_fractional_probability
        and (score.is_max_probability or not target.is_binary)
    )
    return is_confidence and len(target.scores) == len(target.predicted) == 1


def _scored_model(family: Family, labels: Column | None) -> ModelColumns:
    first = family.columns[0]
    return ModelColumns(
        name=first.name if len(family.columns) == 1 else _family_name(family),
        scores=tuple(column.name for column in family.columns),
        predicted=labels.name if labels else None,
        keys=family.keys,
        is_list=first.lists is not None,
    )


def _named_by_file(models: Sequence[ModelColumns], files: Sequence[str]) -> list[ModelColumns]:
    """The models under unique names, which start with their files' if those differ."""

    def name(model: ModelColumns, file: str) -> str:
        if len(set(files)) == 1:
            return model.name
        stem = FILE_SUFFIX.sub("", file)
        if files.count(file) == 1:
            return stem
        return f"{stem}: {model.name.removeprefix(f'{file}: ')}"

    names = unique_names(list(map(name, models, files)))
    return [replace(model, name=n) for model, n in zip(models, names, strict=True)]


def _scored_first(models: Sequence[ModelColumns]) -> list[ModelColumns]:
    return sorted(models, key=lambda model: not model.scores)


def _family_name(family: Family) -> str:
    if Name.of(family.affix).stem or len(family.affix) > 2:
        return family.affix
    return "scores"
