"""Why a file is refused: it is over a limit, or its parser fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...core.messages import InputError, quoted

MAX_BYTES = 1 << 30
MAX_COLUMNS = 5_000
MAX_JSON_DEPTH = 32
MAX_ZIP_FILES = 10_000  # that hold tables, parts of one, or arrays
MAX_ZIP_TABLES = 100
MAX_UPLOAD_ROWS = 200_000_000  # Parquet can describe billions of rows in a few bytes
# A sheet is held as its filled rows by its filled columns. A workbook may take this many such
# cells, and so many more for each value that its file spells out.
MAX_SHEET_CELLS = 5_000_000
SHEET_CELLS_PER_VALUE = 20


SAVE_AS = "Save it as CSV, Parquet, xlsx or JSON."


def check_size(name: str, size: int, state: str = "") -> None:
    """Refuse more than `MAX_BYTES`. `state` qualifies the size in the message."""
    if size > MAX_BYTES:
        raise InputError(
            f"{quoted(name)} is over 1 GB{state}, the limit for uploads and compressed files. "
            "Save it as Parquet or plain CSV and open it by path: cutline serve FILE."
        )


def check_width(name: str, columns: int) -> None:
    """Refuse more than `MAX_COLUMNS`."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{quoted(name)} has over {MAX_COLUMNS:,} columns, the limit. Save one row per case, "
            "with only the truth, the predictions and the columns to group by."
        )


class UnpackBudget:
    """One limit for all that a file unpacks to, however its layers are nested."""

    def __init__(self, name: str) -> None:
        self._name, self._spent = name, 0

    def spend(self, size: int) -> None:
        self._spent += size
        check_size(self._name, self._spent, " once decompressed")


@contextmanager
def plain_faults(name: str) -> Iterator[None]:
    """Turn any failure of a parser into an `InputError` that names the file.

    Only for `formats`: around any later stage, it would blame the file for a bug of ours.
    """
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except MemoryError:
        raise InputError(
            f"There is not enough memory for {quoted(name)}. Save it as Parquet; open it by path."
        ) from None
    except BaseException as fault:
        # A panic in a Rust library is no Exception. Nor is Streamlit's signal to rerun, which
        # must pass.
        if not isinstance(fault, Exception) and type(fault).__name__ != "PanicException":
            raise
        if isinstance(fault, OSError) and fault.strerror:
            raise InputError(f"{quoted(name)} cannot be opened: {fault.strerror}.") from fault
        raise InputError(
            f"{quoted(name)} could not be read; it may be damaged or cut off "
            f"({quoted(fault, 120)}). Save it again."
        ) from fault
