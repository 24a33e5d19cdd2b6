"""Columns that together hold one score per class."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from ..table.columns import Column, correlation, matrix, sum_to_one
from ..table.labels import class_name, normalized
from ..table.names import LOGIT, MODEL, OUTCOME, TRUTH, Name

_BOUNDARY = re.compile(r"^|$|(?<=[\W_])|(?=[\W_])|(?<=\d)(?=\D)|(?<=\D)(?=\d)|(?<=[a-z])(?=[A-Z])")
_MOST_BOUNDARIES = 40

# A file, and the text before and after the class in its columns' names.
Template = tuple[str, str, str]


@dataclass(frozen=True)
class Family:
    """One model's score columns: one for each class, or a single one."""

    columns: tuple[Column, ...]
    keys: tuple[str, ...] | None  # what each name holds besides the common part
    affix: str  # the common part

    @property
    def is_probability(self) -> bool:
        return sum_to_one(matrix(self.columns))

    @classmethod
    def single(cls, column: Column) -> "Family":
        return cls((column,), None, column.title.text)


def group_scores(
    scores: Sequence[Column], classes: Sequence[str], is_binary: bool, stated_width: int
) -> list[Family]:
    """A family for each model, in the order given. A single score is a family of one."""
    families = [] if stated_width else named_families(scores, classes, chosen=True)

    def rest() -> list[Column]:
        taken = {column for family in families for column in family.columns}
        return [column for column in scores if column not in taken and column.lists is None]

    if stated_width > 1 and len(rest()) == stated_width:
        families.append(family_of(rest()))
    families += summing_families(rest())
    if is_binary and (logits := opposed_logits(rest())):
        families.append(family_of(logits))
    if not is_binary and _is_one_multiclass_model(rest(), classes):
        families.append(family_of(rest()))
    families += map(Family.single, [*rest(), *(c for c in scores if c.lists is not None)])
    return sorted(families, key=lambda family: scores.index(family.columns[0]))


def named_families(
    columns: Sequence[Column], classes: Sequence[str], *, chosen: bool = False
) -> list[Family]:
    """Columns whose names differ in the class alone. `chosen` ones are known to be scores."""
    numeric = [c for c in columns if c.is_numeric and not c.title.is_placeholder]
    families: list[Family] = []
    taken: set[Column] = set()
    for template, members in _templates(numeric, classes):
        if taken.isdisjoint(members) and (len(members) > 1 or len(classes) == 1):
            members |= _absent_classes(members, [c for c in numeric if c not in taken], template)
            ordered = tuple(column for column in numeric if column in members)
            family = Family(ordered, tuple(members[c] for c in ordered), _affix(*template[1:]))
            if len(ordered) > 1 and _holds_scores(family, classes, chosen):
                families.append(family)
                taken.update(members)
    return sorted(families, key=lambda family: numeric.index(family.columns[0]))


def summing_families(columns: Sequence[Column]) -> Iterator[Family]:
    """Neighbouring columns that sum to 1, whatever their names."""
    shares = [column for column in columns if column.is_probability]
    start = 0
    while start < len(shares):
        total = np.zeros(len(shares[start].numbers))
        end = start
        # The run goes on for as long as the sum stays at 1: a last class may be near 0 throughout.
        while end < len(shares) and shares[end].file == shares[start].file:
            is_full = np.mean(total > 0.999) > 0.5
            total = total + np.nan_to_num(shares[end].numbers)
            if np.mean(total > 1.1) > 0.1 or (
                is_full and not _keeps_affix(shares[start : end + 1])
            ):
                break
            end += 1
        run = shares[start:end]
        if sum(c.is_fractional for c in run) > 1 and sum_to_one(matrix(run)):
            yield family_of(run)
            start = end
        else:
            start += 1


def opposed_logits(columns: Sequence[Column]) -> list[Column]:
    """One model's two logits, such as logit_safe and logit_unsafe. Two models' rise together."""
    pair = [column for column in columns if column.title.has(LOGIT)]
    is_pair = len(pair) == 2 and pair[0].file == pair[1].file
    return pair if is_pair and correlation(*pair) < 0 else []


def family_of(columns: Sequence[Column]) -> Family:
    """These columns as one family, whose keys are what tells their names apart."""
    titles = [column.title.text for column in columns]
    if any(column.title.is_placeholder for column in columns):
        return Family(tuple(columns), None, "")
    return Family(tuple(columns), *keys_and_affix(titles))


def keys_and_affix(titles: Sequence[str]) -> tuple[tuple[str, ...] | None, str]:
    """What tells the names apart (None if nothing does), and what they share.

    >>> keys_and_affix(["p_cat", "p_dog"])
    (('cat', 'dog'), 'p')
    """
    before = _whole_words(titles)
    after = _whole_words([title[len(before) :][::-1] for title in titles])[::-1]
    keys = tuple(class_name(title[len(before) : len(title) - len(after)]) for title in titles)
    is_named = all(keys) and len(set(keys)) == len(keys)
    return keys if is_named else None, _affix(before, after)


def _is_one_multiclass_model(scores: Sequence[Column], classes: Sequence[str]) -> bool:
    """Whether there is a column for each class, and they are not several models' confidences."""
    are_confidences = all(c.is_probability and c.title.has(MODEL) for c in scores)
    is_one_file = len({column.file for column in scores}) == 1
    return len(scores) >= len(classes) and is_one_file and not are_confidences


def _templates(
    columns: Sequence[Column], classes: Sequence[str]
) -> Iterator[tuple[Template, dict[Column, str]]]:
    """Each pattern of names with the class of each column that fits it, the widest first."""
    lookup = _ClassLookup(classes)
    templates: dict[Template, dict[str, Column]] = defaultdict(dict)
    for column in columns:
        for before, middle, after in _splits(column.title.text):
            if (name := lookup.find(middle)) is not None:
                templates[column.file, before, after].setdefault(name, column)
    for template in sorted(templates, key=lambda t: (-len(templates[t]), len(t[1] + t[2]))):
        yield template, {column: name for name, column in templates[template].items()}


@lru_cache(maxsize=5_000)  # every name is split again for each candidate truth
def _splits(title: str) -> list[tuple[str, str, str]]:
    """Each way to cut a name in three at word boundaries."""
    cuts = [match.start() for match in _BOUNDARY.finditer(title)]
    if len(cuts) > _MOST_BOUNDARIES:
        cuts = cuts[: _MOST_BOUNDARIES // 2] + cuts[-_MOST_BOUNDARIES // 2 :]
    return [(title[:a], title[a:b], title[b:]) for a, b in combinations(cuts, 2)]


class _ClassLookup:
    """Finds the class that a piece of a column's name spells."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._exact = set(classes)
        self._alike = {self._form(name): name for name in classes}

    @staticmethod
    def _form(text: str) -> str:
        """R and Spark turn a label's spaces and hyphens into dots or underscores."""
        return re.sub(r"(?<=\w)[ ._/-]+(?=\w)", "_", normalized(text))

    def find(self, text: str) -> str | None:
        if text in self._exact:
            return text
        if not (text[-1].isalnum() or text[-1] in ")+") or text[0] in " _.":
            return None
        name = class_name(text)
        return name if name in self._exact else self._alike.get(self._form(name))


def _absent_classes(
    members: dict[Column, str], columns: Sequence[Column], template: Template
) -> dict[Column, str]:
    """Columns for classes that the model knows but the truth lacks."""
    file, before, after = template
    others = {
        column: class_name(title[len(before) : len(title) - len(after)])
        for column in columns
        if column not in members and column.file == file
        if (title := column.title.text).startswith(before) and title.endswith(after)
        if len(title) > len(before + after) and not column.is_id
    }
    return _more_with_affix(members, others) if before or after else _rest_of_sum(members, others)


def _more_with_affix(members: dict[Column, str], others: dict[Column, str]) -> dict[Column, str]:
    """The others that are named like the members, unless they would spoil a sum of 1."""
    if all(name.isdecimal() for name in members.values()):
        others = {column: name for column, name in others.items() if name.isdecimal()}
    if not sum_to_one(matrix(list(members))):
        return others
    if len(members) == 2:  # Ludwig's <UNK>, always 0, makes no third class
        others = {c: name for c, name in others.items() if np.nanmax(c.numbers) > 1e-6}
    return others if sum_to_one(matrix([*members, *others])) else {}


def _rest_of_sum(members: dict[Column, str], others: dict[Column, str]) -> dict[Column, str]:
    """The others that bring the members' sum up to 1. With no affix, names cannot tell."""
    if sum_to_one(matrix(list(members))):
        return {}
    shares = {c: name for c, name in others.items() if c.is_probability and not c.title.is_output}
    fractional = {column: name for column, name in shares.items() if column.is_fractional}
    return next(
        (rest for rest in (shares, fractional) if sum_to_one(matrix([*members, *rest]))), {}
    )


def _holds_scores(family: Family, classes: Sequence[str], chosen: bool) -> bool:
    """Whether columns named after the classes are one model's scores, not dummies or features."""
    affix = Name.of(family.affix)
    is_output = chosen or affix.is_output
    if not (is_output or any(column.is_fractional for column in family.columns)):
        is_dummies = affix.has(TRUTH | OUTCOME) or bool(affix.stem)
        return not is_dummies and family.is_probability
    if family.is_probability:
        return True
    if family.affix and not is_output:
        return False
    return len(classes) > 2 or _is_one_binary_model(family)


def _is_one_binary_model(family: Family) -> bool:
    """score_0 and score_1 may be two classes or two models; only two classes move oppositely."""
    if Name.of(family.affix).has(LOGIT):
        return True
    if len(family.columns) > 2:
        return False
    is_numbered = all(key.isdecimal() for key in family.keys or ())
    return not is_numbered or correlation(*family.columns) < -0.5


def _keeps_affix(columns: Sequence[Column]) -> bool:
    """Whether the last column's name has the affix that the others share."""
    affix = family_of(columns[:-1]).affix
    return bool(affix) and family_of(columns).affix == affix


def _affix(before: str, after: str) -> str:
    return " ".join(part.strip(" _.:=-()[]\"'") for part in (before, after)).strip()


def _whole_words(titles: Sequence[str]) -> str:
    """The common start, cut back to where a word ends."""
    common = os.path.commonprefix(titles)  # noqa: RUF071 - these are not paths
    if all(title[len(common) :].isdecimal() for title in titles):
        return common.rstrip("0123456789")
    return re.sub(r"[^\W_]+$", "", common)
