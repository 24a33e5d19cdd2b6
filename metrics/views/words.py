"""Words for sentences: what the audience calls a case, and names quoted, listed or shortened."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest
from os.path import commonprefix

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..samples import SAMPLES

USUAL_SCALE = 1_000
ENOUGH_TO_SHOW = 10
# So that nobody waits for the library of plurals before typing a word.
_PLURALS = {"case": "cases"} | dict(sample.case for sample in SAMPLES.values())
# Names that say only which class is the positive one.
_BARE = {"1", "true", "yes", "y", "t", "p", "pos", "positive", "+"}


@dataclass(frozen=True)
class Wording:
    """The presenter's words for the audience, with defaults from the class names."""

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
        """What to call the cases of one of many classes."""
        return f"{name}s" if name.isdigit() else f"{named(name)} {self.case[1]}"

    def scale_for(self, rarest: float, cases: float) -> int:
        """The "Of 1,000" of the story. Unless it was set, it grows until the rarer class shows."""
        scale = self.scale or USUAL_SCALE
        while not self.scale and 0 < rarest * scale < ENOUGH_TO_SHOW * cases:
            scale *= 10
        # A sum of weights is no number of cases that anyone has seen.
        return scale if self.scale or isinstance(cases, float) else min(scale, cases)


def class_word(classes: Sequence[str]) -> str:
    """The positive class, fit to stand in a sentence.

    >>> class_word(["legit", "fraud"]), class_word(["0", "1"]), class_word(["not 9", "9"])
    ('fraud', 'positive', '“9”')
    >>> class_word(["stayed", "Left within a year"])
    '“Left within a year”'
    """
    if classes[1].lower() in _BARE and classes[0] != f"not {classes[1]}":
        return "positive"
    name = classes[1]
    # Without quotes, a long name runs into the sentence around it.
    is_word = len(name) > 2 and name.replace(" ", "", 1).isalpha()
    return name if is_word else named(name)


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
    """A noun's singular and plural, given either."""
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
    return "".join(given if given.lower() == letter else letter for given, letter in pairs)


def named(text: str) -> str:
    return f"“{text}”"


def capitalised(text: str) -> str:
    """The text with a capital first letter. Unlike `str.capitalize`, it leaves the rest alone."""
    return f"{text[0].upper()}{text[1:]}"


def joined(items: Sequence[str], most: int = 5) -> str:
    """
    >>> joined(["a", "b", "c"]), joined(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def told_apart(names: Sequence[str]) -> list[str]:
    """Paths without the folders that they share, so that a narrow box shows what differs.

    >>> told_apart(["runs/weka/J48/default", "runs/weka/SMO/default", "vote"])
    ['J48/default', 'SMO/default', 'vote']
    """
    paths = [name.split("/")[:-1] for name in names if "/" in name]
    shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    prefix = "".join(f"{parts[0]}/" for parts in shared) if len(paths) > 1 else ""
    return [name.removeprefix(prefix) for name in names]


def shortened(names: Sequence[str], longest: int) -> list[str]:
    """Names cut short, each keeping the word in which it first differs from the most alike.

    >>> shortened(["species name 773", "species name 77", "a very long name indeed", "cat"], 14)
    ['species na…773', 'species nam…77', 'a very long n…', 'cat']
    >>> shortened([f"Customer complaint: {each} issue" for each in ("billing", "delivery")], 16)
    ['…billing issue', '…delivery issue']
    """
    # Words that begin every name say nothing, and would take the room of those that differ.
    start = commonprefix(list(names)).rfind(" ") + 1  # noqa: RUF071 - no paths
    if len(set(names)) > 1 and start > longest // 2 and max(map(len, names)) > longest:
        return [f"…{rest}" for rest in shortened([name[start:] for name in names], longest - 1)]
    shared = dict.fromkeys(names, 0)
    for pair in pairwise(sorted(shared)):
        for name in pair:
            shared[name] = max(shared[name], len(commonprefix(pair)))  # noqa: RUF071 - no paths
    short = {name: _around(name, at, longest) for name, at in shared.items()}
    uses = Counter(short.values())
    if alike := [name for name in short if uses[short[name]] > 1]:
        longer = dict(zip(short, shortened(list(short), 2 * longest), strict=True))
        short |= {name: longer[name] for name in alike}
    return [short[name] for name in names]


def _around(name: str, differs_at: int, longest: int) -> str:
    if len(name) <= longest:
        return name
    if differs_at < longest - 4:
        return f"{name[: longest - 1].rstrip()}…"
    at, head = min(differs_at, len(name) - 1), longest // 3
    room = longest - head - 1
    start = next((i for i in range(at, at - room + 2, -1) if not name[i - 1].isalnum()), at - 3)
    tail = (
        name[start:] if len(name) - start <= room else f"{name[start : start + room - 1].rstrip()}…"
    )
    return f"{name[: longest - 1 - len(tail) if tail[-1] != '…' else head]}…{tail}"
