"""Class labels as small integer codes, and the conventions for which class is positive."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal, NamedTuple

import numpy as np

from ...core.arrays import Ints, chunks
from ...core.messages import InputError, listed, quoted
from ...core.option_names import option
from .names import PREDICTED, SCORE

MISSING = -1
_BOOLEANS = {"true": "1", "false": "0"}
# What tools write for "no value". Among text labels these are classes like any other.
MISSING_WORDS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "."})

_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*|,0{1,2}|,0{4,})?([eE][+-]?[0-9]{1,2})?")
# A label saved without `.item()` or `.decode()`: tensor(1), np.int64(1), [1], ['cat'], b'cat'.
_WRAPPED = re.compile(
    r"(?:tensor|np\.\w+)\(\[?(-?[0-9.]+)\]?(?:, \w+=.*)?\)|\[(-?[0-9.]+)\]"
    r"|\['([^']+)'\]|b'([^']+)'"
)

# (negative, positive) by convention.
_OPPOSITES = (
    ("0", "1"),
    ("-1", "1"),
    ("False", "True"),
    ("no", "yes"),
    ("n", "y"),
    ("f", "t"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("n", "p"),
    ("-", "+"),
)
# (usual, looked for) in their fields. Some scores run the other way, so the scores must agree.
_DOMAIN_PAIRS = (
    (
        "legit legitimate genuine valid normal ok clean authentic",
        "fraud fraudulent fake forged counterfeit scam phishing",
    ),
    ("ham legit legitimate", "spam"),
    ("benign normal", "malignant cancer tumor tumour"),
    ("b", "m"),
    ("normal inlier nominal ok", "anomaly anomalous abnormal outlier"),
    ("benign normal clean safe legitimate", "malicious malware attack intrusion toxic unsafe"),
    ("healthy control controls normal", "sick ill disease diseased case cases patient pneumonia"),
    ("good ok pass passed normal", "bad poor defect defective faulty fail failed failure"),
    ("stay stayed retained active", "churn churned left"),
    ("paid repaid current", "default defaulted"),
    ("absent absence", "present presence"),
    ("background noise", "signal"),
    ("real true", "fake"),
)
_SCORE_WORDS = SCORE | PREDICTED | {"class", "label", "target", "y", "of", "is", "for"}
# In a score's name these may stand for a model or a split: b_score, valid_prob.
_ALSO_PLAIN = ("b", "valid", "current", "control", "true")
_NEGATION = re.compile(r"(not?|non|un)[ _.-]?(.+)")


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of class labels, as integer codes into a tuple of names."""

    column: str
    codes: Ints  # indexes into `names`, or MISSING
    names: tuple[str, ...]
    read_as: dict[str, str] = field(default_factory=dict)  # what each saved name has become
    is_cut_short: bool = False  # by too many names, and then the codes mean nothing

    @classmethod
    def of(cls, column: str, codes: Ints, values: Iterable[object]) -> "Labels":
        """Build from codes into raw distinct values, of which several may spell one class."""
        names = [class_name(value) for value in values]
        known = {name for name in names if name and name.lower() not in MISSING_WORDS}
        if known and all(is_number(name) or name in ("True", "False") for name in known):
            names = [name if name in known else "" for name in names]
            if any(is_number(name) for name in known):
                names = [_BOOLEANS.get(name.lower(), name) for name in names]
        return cls(column, codes, ()).renamed(names)

    def sizes(self) -> list[int]:
        """The number of rows in each class."""
        sizes = np.zeros(len(self.names), np.int64)
        for part in chunks(len(self.codes)):
            codes = self.codes[part]
            sizes += np.bincount(codes[codes != MISSING], minlength=len(sizes))
        return [int(size) for size in sizes]

    def take(self, rows: Ints) -> "Labels":
        """These rows, without the names that no longer occur."""
        taken = replace(self, codes=self.codes[rows])
        return taken.renamed(
            [n if size else "" for n, size in zip(self.names, taken.sizes(), strict=True)]
        )

    def renamed(self, names: Sequence[str]) -> "Labels":
        """Give each code a new name. Equal names merge, and an empty one is missing."""
        recoded = self.recoded(names, tuple(dict.fromkeys(name for name in names if name)))
        new = dict(zip(self.names, names, strict=False))
        history = self.read_as or {name: name for name in self.names}
        return replace(recoded, read_as={saved: new.get(n) or n for saved, n in history.items()})

    def recoded(self, names: Sequence[str], classes: tuple[str, ...]) -> "Labels":
        """Give each code a new name, and number the names as `classes` does."""
        place = {name: index for index, name in enumerate(classes)}
        lookup = [place.get(name, MISSING) for name in names]
        dtype: np.dtype[np.integer] = np.dtype(np.int8 if len(classes) < 128 else np.int32)
        if lookup == list(range(len(lookup))):
            codes = self.codes.astype(dtype, copy=False)
        else:
            codes = np.array([*lookup, MISSING], dtype)[self.codes]
        return Labels(self.column, codes, classes, is_cut_short=self.is_cut_short)


def class_name(value: object) -> str:
    """The canonical text of a label, or "" for a missing one.

    >>> [class_name(value) for value in (1.0, "1e+00", " cat ", "007", "TRUE", 2.5)]
    ['1', '1', 'cat', '007', 'True', '2.5']
    """
    if value is None or (isinstance(value, float | np.floating) and np.isnan(value)):
        return ""
    text = unicodedata.normalize("NFC", str(value)).strip().replace("\xa0", " ")
    if wrapped := _WRAPPED.fullmatch(text):
        text = next(filter(None, wrapped.groups()))
    if text.lower() in _BOOLEANS:
        return text.capitalize()
    if is_number(text):
        number = Decimal(text.replace(",", "."))
        if number == number.to_integral_value():
            return str(int(number))
    return text


def is_number(name: str) -> bool:
    """Whether a label is a plain number. One with leading zeros, as 007, is a name."""
    return len(name) < 40 and _NUMBER.fullmatch(name) is not None


def is_whole(name: str) -> bool:
    return is_number(name) and name.removeprefix("-").isdecimal()


def normalized(name: str) -> str:
    """A label without its case and Unicode variants, for comparing spellings of one class."""
    folded = unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name
    return _BOOLEANS.get(folded, folded)


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort numbers by value, and then text with its digits compared as numbers.

    >>> natural_order(["10", "2", "-1", "b10", "B9"])
    ['-1', '2', '10', 'B9', 'b10']
    """

    def key(name: str) -> tuple[float, list[str], str]:
        if is_number(name):
            return float(name.replace(",", ".")), [], name
        parts = re.split(r"([0-9]+)", name.casefold())
        return np.inf, [part.zfill(30) if part.isdecimal() else part for part in parts], name

    return sorted(names, key=key)


class Positive(NamedTuple):
    """The positive class, and how sure that is. A `custom` is the usage of a field."""

    name: str
    basis: Literal["certain", "custom", "guess"]


def choose_positive(
    classes: Sequence[str], sizes: Sequence[int], wanted: str | None, named_by_score: str | None
) -> Positive:
    """The positive of two classes: the user's, the score's, the conventional or the rarer."""
    if wanted is not None:
        return Positive(find_class(wanted, classes), "certain")
    if named_by_score is not None:
        return Positive(named_by_score, "certain")
    for negative, positive in (classes, classes[::-1]):
        if _is_conventional(normalized(negative), normalized(positive)):
            return Positive(positive, "certain")
    for negative, positive in (classes, classes[::-1]):
        if any(
            normalized(negative) in a.split() and normalized(positive) in b.split()
            for a, b in _DOMAIN_PAIRS
        ):
            return Positive(positive, "custom")
    usual = [name for name in classes if normalized(name) in ("1", "yes", "positive")]
    rarer = classes[0] if sizes[0] < sizes[1] else classes[1]
    return Positive(usual[0] if usual else rarer, "guess")


def find_class(wanted: object, classes: Sequence[str]) -> str:
    """The class that the user means by `wanted`, in any spelling. Raises if there is none."""
    name = class_name(wanted)
    if name in classes:
        return name
    alike = [known for known in classes if normalized(known) == normalized(name)]
    if len(alike) != 1:
        raise InputError(
            f"There is no class {quoted(wanted)}. Choose {listed(classes, 'or')} with "
            f"{option('positive')}."
        )
    return alike[0]


def other_class(only: str, wanted: str | None) -> str:
    """A name for the second class, where the rows hold just one."""
    if wanted is not None and normalized(class_name(wanted)) != normalized(only):
        return class_name(wanted)
    for negative, positive in _OPPOSITES:
        if only.lower() in (negative.lower(), positive.lower()):
            return positive if only.lower() == negative.lower() else negative
    return f"not {only}"


def class_named_by(column: str, classes: Sequence[str]) -> str | None:
    """The class that a score column's name refers to.

    >>> class_named_by("p_no_fraud", ["fraud", "no fraud"]), class_named_by("p1", ["0", "1"])
    ('no fraud', '1')
    >>> class_named_by("model_1", ["0", "1"]), class_named_by("y_score", ["n", "y"])
    (None, None)
    """
    words = _words(column)
    if words == ["p"]:  # a probability, even where a class is called P
        return None
    named = sorted((name for name in classes if _mentions(column, words, name)), key=len)
    if len(set(named)) > 1 and not set(_words(named[0])) < set(_words(named[-1])):
        return None
    return named[-1] if named else None


def names_a_negative(column: str) -> bool:
    """Whether a score's name holds a word for the class that is not looked for.

    >>> [names_a_negative(name) for name in ("p_neg", "prob_0", "p_not_spam", "p_spam", "fold_0")]
    [True, True, True, False, False]
    """
    words = [usual for usual, _ in _OPPOSITES if len(usual) > 1 or usual == "0"]
    words += [
        word for usual, _ in _DOMAIN_PAIRS for word in usual.split() if word not in _ALSO_PLAIN
    ]
    is_negated = not {"no", "not", "non"}.isdisjoint(_words(column))
    return is_negated or any(class_named_by(column, [word]) for word in words)


def _mentions(column: str, words: list[str], name: str) -> bool:
    """Whether the words of a column's name hold this class, and do not negate it."""
    wanted = _words(name)
    # A digit or a letter turns up in names by chance, so it needs a plain context.
    is_digit = normalized(name).lstrip("-").isdigit()  # True and False also go by 1 and 0
    is_spelled = name.isalpha() and name.lower() in column.lower()
    is_short = len(name) < 3 or (is_digit and not is_spelled)
    for start in range(len(words) - len(wanted) + 1 if wanted else 0):
        before, after = words[:start], words[start + len(wanted) :]
        if words[start : start + len(wanted)] != wanted or before[-1:] in (["not"], ["non"]):
            continue
        if not is_short or (not after and set(before) <= _SCORE_WORDS):
            return True
    return False


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return [normalized(word) for word in re.findall(r"[^\W\d_]+|(?<![^\W_])-?\d+|\d+", spaced)]


def _is_conventional(negative: str, positive: str) -> bool:
    """Whether two names are a usual pair in this order, as no and yes, or unpaid and paid."""
    negative, positive = (re.sub(r"^\d:", "", name) for name in (negative, positive))  # Weka
    negated = _NEGATION.fullmatch(negative)
    if negated and negated[2] == positive:
        return True
    # The same words around a conventional pair: tested_negative, tested_positive.
    words = _words(negative), _words(positive)
    if len(words[0]) == len(words[1]) > 1:
        differing = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
        return len(differing) == 1 and differing[0] in _OPPOSITES
    return any((negative, positive) == (normalized(a), normalized(b)) for a, b in _OPPOSITES)
