"""Rows to and from Arrow, a batch at a time. pyarrow is imported only here, as that takes a while."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol, Unpack

from ._frames import refuse_altered_columns, warn_of_metadata, with_index
from ._options import Location, Options, words
from ._process import Child
from ._reports import CopyReport, Document, LossWarning, checked

if TYPE_CHECKING:
    import pyarrow

_BATCH_BYTES = 4 << 20


class ArrowData(Protocol):
    """A table or a reader of pyarrow, a frame of polars or pandas, a relation of DuckDB, or the like."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class Rows:
    """The Arrow stream of a copy to stdout. Once it has ended, `document` is that copy's report."""

    def __init__(
        self, arguments: Sequence[str], progress: bool | None, variables: Mapping[str, str] | None = None
    ) -> None:
        import pyarrow

        self.document: Document = {}
        with Child(arguments, progress, variables) as self._child:
            try:
                self._reader = pyarrow.ipc.open_stream(self._child.output)
            except pyarrow.ArrowInvalid:
                checked(CopyReport(self._child.finish()))
                raise
        self.schema = self._reader.schema

    def __iter__(self) -> Iterator["pyarrow.RecordBatch"]:
        import pyarrow

        with self._child:
            try:
                yield from self._reader
            except (pyarrow.ArrowInvalid, OSError):
                checked(CopyReport(self._child.finish()))
                raise
            self.document = self._child.finish()
        checked(CopyReport(self.document))

    def __del__(self) -> None:
        if hasattr(self, "_child"):
            self._child.stop()


def warn_of_losses(report: CopyReport) -> None:
    """Rows in memory have no keys or defaults to lose, so only what concerns their values is told."""
    for finding in report.findings:
        if finding.severity == "loss" and (not finding.code.endswith("_left_out") or finding.code == "lines_left_out"):
            warnings.warn(str(finding), LossWarning, stacklevel=3)


def read(source: Location, *, progress: bool | None = None, **options: Unpack[Options]) -> "pyarrow.RecordBatchReader":
    """The rows of one table or query, for any consumer of Arrow's C stream. They can be read once.

    A value that Arrow's type cannot hold raises `Blocked` when it is reached, unless `on_misfit` says otherwise.
    """
    import pyarrow

    if options.get("dry_run"):
        raise ValueError("a dry run has no rows; use typehop.assess")
    rows = Rows(words("copy", [source, "-"], {**options, "target_format": "arrow"}), progress)

    def batches() -> Iterator["pyarrow.RecordBatch"]:
        yield from rows
        warn_of_losses(CopyReport(rows.document))

    return pyarrow.RecordBatchReader.from_batches(rows.schema, batches())


def write(data: ArrowData, target: Location, *, progress: bool | None = None, **options: Unpack[Options]) -> CopyReport:
    """Writes the rows to the target's `table`, or to a file. If `data` raises an exception, nothing is written."""
    import pyarrow

    named: dict[str, object] = {
        **options,
        "source_format": "arrow",
        "table": None,
        "into": options.get("table") or options.get("into"),
    }
    frame = with_index(data)
    refuse_altered_columns(frame)
    reader = pyarrow.RecordBatchReader.from_stream(frame)
    warn_of_metadata(reader.schema)
    with Child(words("copy", ["-", target], named), progress) as child:
        # It stops reading at an error, which its report has.
        with suppress(BrokenPipeError):
            writer = pyarrow.ipc.new_stream(child.input, reader.schema)
            for batch in reader:
                # The program holds a batch whole.
                step = max(1, batch.num_rows * _BATCH_BYTES // max(batch.nbytes, 1))
                for start in range(0, batch.num_rows, step):
                    writer.write_batch(batch.slice(start, step))
            writer.close()
        checked(report := CopyReport(child.finish()))
    return report
