"""What a sample of a column's values says about its role."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...core.arrays import Floats, Ints, Mask
from ...core.messages import InputError, listed, quoted
from ...core.option_names import option
from .buffers import contiguous
from .grid import Grid
from .label_columns import encode_parts
from .labels import MISSING, MISSING_WORDS, Labels, normalized
from .names import ID, MAYBE_ID, Name
from .numerals import sniff_lists, sniff_numbers

# With fewer rows than this, a pattern in the values may well be chance.
FEWEST_ROWS_TO_TELL = 20
MOST_GROUP_IDS = 8


class Column:
    """A column's name and a sample of its values, from which its role is guessed."""

    def __init__(self, name: str, file: str, title: str, values: pa.Array) -> None:
        self.name = name
        self.file = file  # "" unless several files are joined
        self.title = Name.of(title)  # as its own file names it
        self.values = values

    @cached_property
    def lists(self) -> Floats | None:
        """The first cells as rows of numbers, or None unless they hold lists."""
        return sniff_lists(self.values)

    @cached_property
    def _numbers(self) -> Floats | None:
        return sniff_numbers(self.values)

    @property
    def is_numeric(self) -> bool:
        return self._numbers is not None

    @cached_property
    def numbers(self) -> Floats:
        """The values as floats, with NaN wherever there is no finite number."""
        if self._numbers is None:
            return np.full(len(self.values), np.nan)
        return np.where(np.abs(self._numbers.astype(np.float64)) < 1e100, self._numbers, np.nan)

    @cached_property
    def _known(self) -> Floats:
        return self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def is_fractional(self) -> bool:
        return bool((self._known != np.floor(self._known)).any())

    @cached_property
    def is_probability(self) -> bool:
        """Whether it has numbers, all from 0 to 1."""
        return len(self._known) > 0 and bool(np.abs(self._known - 0.5).max() <= 0.5 + 1e-6)

    @property
    def is_fractional_probability(self) -> bool:
        """Whether its numbers are from 0 to 1, and not only those two."""
        return self.is_probability and self.is_fractional

    @property
    def is_flag(self) -> bool:
        """Whether its only numbers are 0 and 1."""
        return self.is_probability and not self.is_fractional

    @property
    def is_boolean(self) -> bool:
        """Whether it holds only yes and no, which two columns may well share by chance."""
        return self.is_categorical and self.classes <= {"0", "1", "no", "yes", "n", "y"}

    @property
    def share_switched_on(self) -> float:
        """The share of rows that say 1 or yes."""
        sizes = zip(self.labels.names, self.labels.sizes(), strict=True)
        switched_on = sum(size for name, size in sizes if normalized(name) in ("1", "yes", "y"))
        return switched_on / len(self.values)

    @property
    def is_max_probability(self) -> bool:
        """Whether it lies from 0.5 to 1, as the larger of two probabilities does."""
        return self.is_probability and bool(self._known.min() >= 0.5)

    @property
    def is_count(self) -> bool:
        """Whether its numbers are whole and not negative."""
        return len(self._known) > 0 and not self.is_fractional and bool(self._known.min() >= 0)

    @cached_property
    def labels(self) -> Labels:
        if pa.types.is_nested(self.values.type) or pa.types.is_temporal(self.values.type):
            return Labels(self.name, np.full(len(self.values), MISSING, np.int8), ())
        return encode_parts([self.values], self.name, len(self.values))

    @cached_property
    def classes(self) -> frozenset[str]:
        """Its distinct labels, normalised by `normalized`, without a stray NA, unit or footer."""
        sizes = dict(zip(self.labels.names, self.labels.sizes(), strict=True))
        names = {normalized(name) for name in sizes}
        usual = {normalized(name) for name, size in sizes.items() if size > 1}
        if len(names - MISSING_WORDS) == 2:
            return frozenset(names - MISSING_WORDS)
        is_stray = len(usual) == 2 and len(names) == 3 and len(self.values) >= FEWEST_ROWS_TO_TELL
        return frozenset(usual if is_stray else names)

    @cached_property
    def is_categorical(self) -> bool:
        if self.is_fractional or self.lists is not None:
            return False
        return len(self.classes) > 0

    @property
    def is_unique(self) -> bool:
        return len(self.labels.names) == len(self.values)

    @cached_property
    def is_id(self) -> bool:
        """Whether it tells cases, or the people or things behind them, apart.

        Under an id's name it needs more than a handful of values: four regions are groups. Under
        any other name, no value may recur.
        """
        title, rows = self.title, len(self.values)
        if title.has_role or not self.is_categorical:
            return False
        if title.says_id:
            return len(self.labels.names) > min(MOST_GROUP_IDS, max(rows // 4, 1))
        is_hinted = title.is_placeholder or not title.words or title.has(ID | MAYBE_ID)
        is_telling = rows >= FEWEST_ROWS_TO_TELL or (
            rows > 2 and (is_hinted or not self.is_numeric)
        )
        return self.is_unique and is_telling

    @property
    def is_prose(self) -> bool:
        """Whether it holds phrases that seldom recur."""
        names = () if self.is_numeric else self.labels.names
        is_varied = 2 * len(names) > len(self.values) >= FEWEST_ROWS_TO_TELL
        return is_varied and 2 * sum(" " in name for name in names) > len(names)

    def shares_classes(self, other: "Column") -> bool:
        """Whether one could be a prediction of the other."""
        if not (self.is_categorical and other.is_categorical):
            return False
        few, many = sorted((self.classes, other.classes), key=len)
        if len(many) > 2 and few <= {"0", "1"}:
            return False
        return len(few & many) * 2 > len(few) and len(many) <= 3 * len(few) + 1

    @cached_property
    def _label_hashes(self) -> Ints:
        """A number for each row, equal in any two columns where the labels are."""
        return np.array([*map(hash, map(normalized, self.labels.names)), hash("")])[
            self.labels.codes
        ]

    def matches(self, other: "Column") -> Mask:
        """The rows in which the two columns hold the same label."""
        return np.asarray(self._label_hashes == other._label_hashes)

    def has_same_labels(self, other: "Column") -> bool:
        return bool(self.matches(other).all())

    def is_runner_up_to(self, first: "Column") -> bool:
        """Whether it has the same classes as `first`, but never in the same row."""
        return self.shares_classes(first) and not self.matches(first).any()

    @cached_property
    def _shares(self) -> dict[int, float]:
        labels, sizes = np.unique(self._label_hashes, return_counts=True)
        return dict(zip(labels.tolist(), (sizes / len(self.values)).tolist(), strict=True))

    def agreement(self, other: "Column") -> float:
        """Cohen's kappa, so that two columns do not agree just because both are mostly 0."""
        chance = sum(share * other._shares.get(label, 0) for label, share in self._shares.items())
        same = float(self.matches(other).mean())
        return (same - chance) / (1 - chance) if chance < 1 else 0.0

    def is_renaming_of(self, other: "Column") -> bool:
        """Whether the two columns' labels correspond one to one."""
        return self.is_renaming_of_codes(other.labels.codes)

    def is_renaming_of_codes(self, codes: Ints) -> bool:
        return _determines(self.labels.codes, codes) and _determines(codes, self.labels.codes)

    def marks_agreement(self, first: "Column", second: "Column") -> bool:
        """Whether it says in each row if the two hold the same label."""
        same = first.matches(second)
        is_telling = len(same) >= FEWEST_ROWS_TO_TELL and 0 < same.sum() < len(same)
        return bool(is_telling) and self.is_renaming_of_codes(same.astype(np.int8))

    def split_by(self, labels: "Column") -> list[Floats] | None:
        """Its numbers in the rows of each of the two commonest labels, if both have some."""
        sizes = labels.labels.sizes()
        codes = sorted(range(len(sizes)), key=sizes.__getitem__)[-2:]
        known = ~np.isnan(self.numbers)
        sides = [self.numbers[known & (labels.labels.codes == code)] for code in codes]
        return sides if len(sides) == 2 and all(map(len, sides)) else None

    def threshold_gap(self, score: "Column") -> tuple[float, float] | None:
        """The scores on either side of a threshold that gives exactly these labels."""
        if not self.is_categorical or len(self.labels.names) > 2:
            return None
        if (sides := score.split_by(self)) is None:
            return None
        low, high = sorted(sides, key=np.max)
        return (float(low.max()), float(high.min())) if low.max() < high.min() else None


def profile(grid: Grid) -> list[Column]:
    """A sampled `Column` for each of a grid's columns, cached on the grid."""

    def build() -> list[Column]:
        sample = grid.sample()
        return [
            Column(name, *grid.origin(name), contiguous(values))
            for name, values in zip(grid.columns, sample.columns, strict=True)
        ]

    return grid.remember("profile", None, build)


def find_columns(columns: Sequence[Column], wanted: str, role: str) -> list[Column]:
    """The columns that the user means by `wanted`. Raises if there are none.

    Tries the exact name, the name in each joined file, any case or spacing, and then a file's
    name, for its only column.
    """

    def plain(text: str) -> str:
        return normalized(" ".join(text.split()))

    def only_of_file() -> list[Column]:
        candidates = [c for c in columns if c.file == wanted and not c.is_id]
        return candidates if len(candidates) == 1 else []

    matches = (
        [c for c in columns if c.name == wanted]
        or [c for c in columns if c.title.text == wanted]
        or [c for c in columns if plain(wanted) in (plain(c.name), plain(c.title.text))]
        or only_of_file()
    )
    if not matches:
        raise InputError(
            f"There is no column {quoted(wanted)} for {option(role)}. "
            f"The columns are {listed((c.name for c in columns), most=20)}."
        )
    return matches


def matrix(columns: Sequence[Column]) -> Floats:
    """The columns' numbers side by side, in the sampled rows where none is missing."""
    rows = np.stack([column.numbers for column in columns], axis=1)
    return rows[~np.isnan(rows).any(axis=1)]


def sum_to_one(rows: Floats) -> bool:
    """Whether rows sum to 1 or to 100, allowing for rounding and a few faulty rows."""
    if len(rows) == 0 or rows.min() < -1e-6:
        return False
    sums, slack = rows.sum(axis=1), min(0.011 + 0.002 * rows.shape[1], 0.1)
    return any(np.mean(np.abs(sums / total - 1) <= slack) >= 0.9 for total in (1, 100))


def correlation(first: Column, second: Column) -> float:
    """Pearson's correlation in the sample, or 0 where it is undefined."""
    rows = matrix([first, second])
    if len(rows) < 2 or not rows.std(axis=0).all():
        return 0.0
    return float(np.asarray(np.corrcoef(rows.T))[0, 1])


def _determines(first: Ints, second: Ints) -> bool:
    """Whether rows with the same code in the first have the same code in the second."""
    seen = np.empty(int(first.max(initial=0)) + 2, second.dtype)  # the last place is for MISSING
    seen[first] = second
    return np.array_equal(seen[first], second)
