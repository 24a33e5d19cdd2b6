"""Text files: their encoding, and whether they hold JSON or delimited rows."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bs4.dammit import UnicodeDammit

from ...core.messages import InputError, quoted
from ...core.option_names import option
from ..table.grid import Sheets
from .delimited import read_delimited
from .json_tables import read_json

# After a byte-order mark, the first that fits. A statistical guess garbles short UTF-8 files.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_JSON_START = re.compile(rb'\s*(\{\s*"|\[\s*\{)')
_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)

# Text may lie in a folder, a zip or a gzip, and none of those need know of encodings.
_decoding: ContextVar[tuple[str | None, list[str]]] = ContextVar("decoding")


def read_text(name: str, content: bytes) -> Sheets:
    """Decode a text file, and parse it as JSON or as delimited rows."""
    if content in (b"", codecs.BOM_UTF8):
        raise InputError(f"{quoted(name)} is empty. Save one row for each case.")
    text = _as_utf8(name, content)
    if _JSON_START.match(text) or (_JSON_NAME.search(name) and text.strip()):
        return read_json(name, text)
    return {"": read_delimited(name, text)}


@contextmanager
def decoding(encoding: str | None) -> Iterator[list[str]]:
    """Read text in this encoding within the block. Yields a list of those used, except UTF-8."""
    used: list[str] = []
    token = _decoding.set((codec_of(encoding), used))
    try:
        yield used
    finally:
        _decoding.reset(token)


def codec_of(encoding: str | None) -> str | None:
    """Python's canonical name for an encoding that the user gave.

    >>> codec_of("Windows-1251"), codec_of("UTF8"), codec_of(None)
    ('cp1251', 'utf-8', None)
    """
    if encoding is None:
        return None
    try:
        "".encode(encoding)  # unlike a lookup, this also refuses codecs such as base64
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {quoted(encoding)}. Give {option('encoding')} a name such as "
            "utf-8, windows-1251, shift_jis or gbk."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _as_utf8(name: str, content: bytes) -> bytes:
    stated, used = _decoding.get((None, []))
    decoded = UnicodeDammit(content, user_encodings=[stated, *_ENCODINGS] if stated else _ENCODINGS)
    encoding = str(decoded.original_encoding)
    if stated and encoding not in (stated, decoded.detector.sniffed_encoding):
        raise InputError(
            f"{quoted(name)} is not text in {quoted(stated)}. Name another encoding with "
            f"{option('encoding')}, or leave it out."
        )
    if encoding == "utf-8":
        return decoded.markup
    used.append(encoding)
    return str(decoded.unicode_markup).encode()
