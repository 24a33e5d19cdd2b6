"""Pairing score columns with predicted labels into models, and naming and ordering those."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..table.columns import Column, matrix
from ..table.names import MODEL, Name, unique_names
from .families import Family
from .layout import ModelColumns
from .target import Target


def pairs_of(target: Target) -> list[tuple[Family | None, Column | None]]:
    """Each model's scores with its labels: those chosen in their order, then the others."""
    assignment = target.assignment
    place = {column: at for at, column in enumerate(assignment.columns)}.__getitem__
    chosen = assignment.chosen("score")
    guessed = sorted(set(target.scores) - set(chosen), key=place)
    families = [*target.by_model(chosen), *target.by_model(guessed)]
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
