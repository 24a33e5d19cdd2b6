"""The presenter's words for the audience, with defaults from the class names."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..samples import SAMPLES
from .words import class_word, named

USUAL_SCALE = 1_000
ENOUGH_TO_SHOW = 10
# So that nobody waits for the library of plurals before typing a word.
_PLURALS = {"case": "cases"} | dict(sample.case for sample in SAMPLES.values())


@dataclass(frozen=True)
class Wording:
    case: list[str]  # singular and plural
    positive: str  # completes "18 of them are …", and may stand only there
    positives: list[str]  # after "1" and after "18"
    action: str  # completes "flags 47 to …"
    scale: int | None

    @classmethod
    def of(cls, analysis: AnyAnalysis) -> "Wording":
        words, label = analysis.request.words, analysis.dataset.roles.label
        case, typed, usual = case_forms(words.case), "", "positive"
        if isinstance(analysis, Analysis):
            typed = (words.positive.get(analysis.caught) or "").strip()
            usual = class_word(("", label) if label else analysis.predictions.classes)
        # A class's own name can stand before a noun, unless it may be a plural or a phrase.
        is_label = typed in ("", usual) and (
            usual[0] == "“" or not (" " in usual or usual.endswith("s"))
        )
        which = f"{case[1]} that are {typed or usual}"
        positives = [f"{usual} {form}" for form in case] if is_label else [f"of the {which}", which]
        return cls(
            case, typed or usual, positives, words.action.strip().removeprefix("to "), words.scale
        )

    def members(self, name: str) -> str:
        """Of one of many classes."""
        return f"{name}s" if name.isdigit() else f"{named(name)} {self.case[1]}"

    def scale_for(self, rarest: float, cases: float) -> int:
        """The "Of 1,000" of the story. Unless it was set, it grows until the rarer class shows."""
        scale = self.scale or USUAL_SCALE
        while not self.scale and 0 < rarest * scale < ENOUGH_TO_SHOW * cases:
            scale *= 10
        # A sum of weights is no number of cases that anyone has seen.
        return scale if self.scale or isinstance(cases, float) else min(scale, cases)


def case_forms(typed: str) -> list[str]:
    """
    >>> [case_forms(each) for each in ("biopsy", "customers", "mouse, mice", "")]
    [['biopsy', 'biopsies'], ['customer', 'customers'], ['mouse', 'mice'], ['case', 'cases']]
    >>> case_forms("a loan application"), case_forms("point of sale")
    (['loan application', 'loan applications'], ['point of sale', 'points of sale'])
    >>> [case_forms(each)[1] for each in ("virus", "lens", "specimen", "fetus", "ECG", "Company")]
    ['viruses', 'lenses', 'specimens', 'fetuses', 'ECGs', 'Companies']
    >>> [case_forms(each)[0] for each in ("valves", "diagnoses", "women", "people", "ECGs")]
    ['valve', 'diagnosis', 'woman', 'person', 'ECG']
    """
    one, _, many = (part.strip() for part in typed.partition(","))
    article, _, rest = one.partition(" ")
    one = (rest if rest and article.lower() in ("a", "an", "one", "the") else one) or "case"
    if many or one in _PLURALS:
        return [one, many or _PLURALS[one]]
    head, *tail = one.partition(" of ")
    before, space, noun = head.rpartition(" ")
    return ["".join([before, space, each, *tail]) for each in _noun_forms(noun)]


def _noun_forms(noun: str) -> tuple[str, str]:
    """From either of them."""
    if not noun[-1:].islower():
        return noun, f"{noun}s"
    import inflect  # only here, since it takes a second

    english, lower = inflect.engine(), noun.lower()
    one, many = english.singular_noun(lower), english.plural_noun(lower)
    # The library takes "virus" for a plural, and adds an s to "customers". Only a noun for which
    # it knows no better ending is a plural already, and no Latin one such as "specimen".
    if one and many == f"{lower}s" and not re.search(r"(?<!w)[aiou]men$", lower):
        return _spelled_like(noun, one), noun
    return noun, _spelled_like(noun, many)


def _spelled_like(typed: str, form: str) -> str:
    pairs = zip_longest(typed, form, fillvalue="")
    return "".join(own if own.lower() == letter else letter for own, letter in pairs)
