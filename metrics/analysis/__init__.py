"""Data and a request make every result. `analyse` is the way in."""

from ..reading.dataset import AnyDataset, MultilabelDataset, ParsedFiles, Progress, interpret
from ..reading.engines.counted import CountingTable
from .analysis import Analysis, needs_of
from .multilabel import MultilabelAnalysis
from .request import Request

AnyAnalysis = Analysis | MultilabelAnalysis


def analyse(
    data: ParsedFiles | AnyDataset, request: Request, progress: Progress | None = None
) -> AnyAnalysis:
    """The analysis of one truth or, for a multilabel file with no label chosen, of them all."""
    dataset = _read(data, request, progress) if isinstance(data, ParsedFiles) else data
    if isinstance(dataset, MultilabelDataset):
        return MultilabelAnalysis(dataset, request)
    return Analysis(dataset, request)


def _read(table: ParsedFiles, request: Request, progress: Progress | None) -> AnyDataset:
    options = request.reading
    if isinstance(table, CountingTable):
        return table.counted(options, needs_of(request), progress)
    # Cached apart, so that the reading of all labels outlasts a look at a few.
    kind = "label" if options.label else "dataset"
    return table.remember(kind, options, lambda: interpret(table, options, progress), keep=2)
