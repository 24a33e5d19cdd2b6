"""The table of options as the keywords of Python's functions."""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar, get_args, get_type_hints

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_OF_ARRAYS = {
    "y_true": "truth",
    "y_score": "score",
    "y_pred": "predicted",
    "sample_weight": "weight",
}


def with_keywords(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Spell out a function's `**options: Unpack[…]` for `help` and notebooks, and refuse others."""
    *named, packed = (signature := inspect.signature(function)).parameters.values()
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in get_type_hints(get_args(packed.annotation)[0]).items()
    ]
    signature = signature.replace(parameters=[*named, *keywords])

    @wraps(function)
    def call(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        _check_keywords(function.__name__, options, signature.parameters)
        return function(*arguments, **options)

    vars(call)["__signature__"] = signature
    return call


def _check_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            from difflib import get_close_matches

            near = get_close_matches(_OF_ARRAYS.get(name, name), known, 1)
            hint = f"Did you mean {near[0]!r}?" if near else f"It takes {', '.join(sorted(known))}."
            raise TypeError(f"{function}() got an unexpected keyword {name!r}. {hint}")
