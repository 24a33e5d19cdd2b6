"""A parser's failure as one plain message."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...core.messages import InputError, quoted


@contextmanager
def plain_faults(name: str) -> Iterator[None]:
    """Each parser fails on damaged bytes in its own way.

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
