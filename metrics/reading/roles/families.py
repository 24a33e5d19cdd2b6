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
from ..table.labels import class_name, loose
from ..table.names import LOGIT, MODEL, OUTCOME, TRUTH, Name

_BOUNDARY = re.compile(r"^|$|(?<=[\W_])|(?=[\W_])|(?<=\d)(?=\D)|(?<=\D)(?=\d)|(?<=[a-z])(?=[A-Z])")
_MOST_BOUNDARIES = 40

# A file, and the text before and after the class in its columns' names.
Template = tuple[str, str, str]


@dataclass(frozen=True)
class Family:
    columns: tuple[Column, ...]
    keys: tuple[str, ...] | None  # what each name holds besides the common part
    affix: str  # the common part

    @property
    def is_probability(self) -> bool:
        return sum_to_one(matrix(self.columns))


def named_families(
    columns: Sequence[Column], classes: Sequence[str], *, chosen: bool = False
) -> list[Family]:
    """Columns whose names differ in the class alone. `chosen` ones are known to be scores."""
    named = [c for c in columns if c.is_numeric and not c.title.is_placeholder]
    lookup = _ClassLookup(classes)
    templates: dict[Template, dict[str, Column]] = defaultdict(dict)
    for column in named:
        for before, middle, after in _splits(column.title.text):
            if (name := lookup.find(middle)) is not None:
                templates[column.file, before, after].setdefault(name, column)

    families: list[Family] = []
    taken: set[Column] = set()
    for template in sorted(templates, key=lambda t: (-len(templates[t]), len(t[1] + t[2]))):
        members = {column: name for name, column in templates[template].items()}
        if taken.isdisjoint(members) and (len(members) > 1 or len(classes) == 1):
            members |= _absent_classes(members, [c for c in named if c not in taken], template)
            ordered = tuple(column for column in named if column in members)
            affix = _affix(*template[1:])
            family = Family(ordered, tuple(members[column] for column in ordered), affix)
            if len(ordered) > 1 and _holds_scores(family, classes, chosen):
                families.append(family)
                taken.update(members)
    return sorted(families, key=lambda family: named.index(family.columns[0]))


@lru_cache(maxsize=5_000)
def _splits(title: str) -> list[tuple[str, str, str]]:
    cuts = [match.start() for match in _BOUNDARY.finditer(title)]
    if len(cuts) > _MOST_BOUNDARIES:
        cuts = cuts[: _MOST_BOUNDARIES // 2] + cuts[-_MOST_BOUNDARIES // 2 :]
    return [(title[:a], title[a:b], title[b:]) for a, b in combinations(cuts, 2)]


class _ClassLookup:
    def __init__(self, classes: Sequence[str]) -> None:
        self._exact = set(classes)
        self._alike = {self._form(name): name for name in classes}

    @staticmethod
    def _form(text: str) -> str:
        """R and Spark turn a label's spaces and hyphens into dots or underscores."""
        return re.sub(r"(?<=\w)[ ._/-]+(?=\w)", "_", loose(text))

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
    is_whole = sum_to_one(matrix(list(members)))
    if before or after:
        is_numbered = all(name.isdecimal() for name in members.values())
        others = {c: name for c, name in others.items() if name.isdecimal() or not is_numbered}
        if is_whole and len(members) == 2:  # Ludwig's <UNK>, always 0, makes no third class
            others = {c: name for c, name in others.items() if np.nanmax(c.numbers) > 1e-6}
        return others if not is_whole or sum_to_one(matrix([*members, *others])) else {}
    others = {c: n for c, n in others.items() if c.is_probability and not c.title.is_output}
    for extra in (others, {c: name for c, name in others.items() if c.is_fractional}):
        if not is_whole and sum_to_one(matrix([*members, *extra])):
            return extra
    return {}


def _holds_scores(family: Family, classes: Sequence[str], chosen: bool) -> bool:
    affix = Name.of(family.affix)
    if not (chosen or affix.is_output or any(column.is_fractional for column in family.columns)):
        is_dummies = affix.has(TRUTH | OUTCOME) or bool(affix.stem)
        return not is_dummies and family.is_probability
    if family.is_probability:
        return True
    if family.affix and not (chosen or affix.is_output):
        return False
    if len(classes) > 2:
        return True
    # score_0 and score_1 may be two classes or two models; only two classes move oppositely.
    if len(family.columns) > 2:
        return affix.has(LOGIT)
    is_numbered = all(key.isdecimal() for key in family.keys or ())
    return not is_numbered or affix.has(LOGIT) or correlation(*family.columns) < -0.5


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
            if np.mean(total > 1.1) > 0.1 or (is_full and not _are_alike(shares[start : end + 1])):
                break
            end += 1
        run = shares[start:end]
        if sum(c.is_fractional for c in run) > 1 and sum_to_one(matrix(run)):
            yield family_of(run)
            start = end
        else:
            start += 1


def _are_alike(columns: Sequence[Column]) -> bool:
    return bool(family_of(columns[:-1]).affix) and (
        family_of(columns).affix == family_of(columns[:-1]).affix
    )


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
    if not is_binary and len(rest()) >= len(classes) and len({c.file for c in rest()}) == 1:
        are_confidences = all(c.is_probability and c.title.has(MODEL) for c in rest())
        families += [] if are_confidences else [family_of(rest())]
    singles = [*rest(), *(column for column in scores if column.lists is not None)]
    families += [Family((column,), None, column.title.text) for column in singles]
    return sorted(families, key=lambda family: scores.index(family.columns[0]))


def opposed_logits(columns: Sequence[Column]) -> list[Column]:
    """As logit_safe and logit_unsafe are; two models' logits would rise together."""
    pair = [column for column in columns if column.title.has(LOGIT)]
    return (
        pair if len(pair) == 2 and pair[0].file == pair[1].file and correlation(*pair) < 0 else []
    )


def family_of(columns: Sequence[Column]) -> Family:
    """These columns as one family, whose keys are what tells their names apart."""
    titles = [column.title.text for column in columns]
    if any(column.title.is_placeholder for column in columns):
        return Family(tuple(columns), None, "")
    return Family(tuple(columns), *keys_and_affix(titles))


def keys_and_affix(titles: Sequence[str]) -> tuple[tuple[str, ...] | None, str]:
    """
    >>> keys_and_affix(["p_cat", "p_dog"])
    (('cat', 'dog'), 'p')
    """
    before = _whole_words(titles)
    after = _whole_words([title[len(before) :][::-1] for title in titles])[::-1]
    keys = tuple(class_name(title[len(before) : len(title) - len(after)]) for title in titles)
    is_named = all(keys) and len(set(keys)) == len(keys)
    return keys if is_named else None, _affix(before, after)


def _affix(before: str, after: str) -> str:
    return " ".join(part.strip(" _.:=-()[]\"'") for part in (before, after)).strip()


def _whole_words(titles: Sequence[str]) -> str:
    """The common start, cut back to where a word ends."""
    common = os.path.commonprefix(titles)  # noqa: RUF071 - these are not paths
    if all(title[len(common) :].isdecimal() for title in titles):
        return common.rstrip("0123456789")
    return re.sub(r"[^\W_]+$", "", common)
