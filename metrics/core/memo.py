"""Results that are worked out once."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, cast

from .arrays import Result


class Memo:
    """A thread-safe cache that lives on its data, so that no result can be another file's."""

    def __init__(self) -> None:
        self._kinds: dict[str, dict[Hashable, Any]] = {}
        self._lock = Lock()  # visitors share the examples

    def __call__(
        self, kind: str, inputs: Hashable, compute: Callable[[], Result], keep: int | None = None
    ) -> Result:
        """The cached result, or else `compute()`. With `keep`, only the latest of the kind stay."""
        with self._lock:
            kept = self._kinds.setdefault(kind, {})
            if inputs in kept:
                kept[inputs] = kept.pop(inputs)
                return cast("Result", kept[inputs])
        result = compute()
        with self._lock:
            result = kept.setdefault(inputs, result)
            while keep is not None and len(kept) > keep:
                del kept[next(iter(kept))]
        return result
