"""Names and counts as parts of sentences, and long names shortened."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from os.path import commonprefix

# Names that say only which class is the positive one.
_BARE = {"1", "true", "yes", "y", "t", "p", "pos", "positive", "+"}


def named(text: str) -> str:
    return f"“{text}”"


def is_bare(classes: Sequence[str]) -> bool:
    return classes[1].lower() in _BARE and classes[0] != f"not {classes[1]}"


def class_word(classes: Sequence[str]) -> str:
    """The positive class, fit to stand in a sentence.

    >>> class_word(["legit", "fraud"]), class_word(["0", "1"]), class_word(["not 9", "9"])
    ('fraud', 'positive', '“9”')
    >>> class_word(["stayed", "Left within a year"])
    '“Left within a year”'
    """
    if is_bare(classes):
        return "positive"
    name = classes[1]
    # Without quotes, a long name runs into the sentence around it.
    is_word = len(name) > 2 and name.replace(" ", "", 1).isalpha()
    return name if is_word else named(name)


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
    """Each keeps the word in which it first differs from the name most like it.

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
