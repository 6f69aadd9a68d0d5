"""One large table, a slice to a Spark task. The executors need the typehop wheel, and get all else from the driver."""

import json
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from ._arrow import Rows, warn_of_losses
from ._options import Location, Options, words
from ._process import Child
from ._reports import CopyReport, Document, Error, VerifyReport, checked
from ._slices import (
    MIXED_TYPES,
    Shipment,
    error_of_slice,
    merged_comparison,
    merged_counts,
    merged_findings,
    packed_home,
    refuse_mixed_types,
    run_task,
)

if TYPE_CHECKING:
    import pyarrow
    from pyspark.sql import DataFrame, SparkSession

__all__ = ["copy", "read", "verify"]

# These are about the table as a whole, which is the driver's business.
_NOT_FOR_TASKS = dict.fromkeys(["mode", "into", "keep_schemas", "left_out", "evolve", "structure", "jobs"])


def copy(
    spark: "SparkSession", source: Location, target: Location, *, slices: int | None = None, **options: Unpack[Options]
) -> CopyReport:
    """Copies `table` to a database, or to a folder of Parquet parts. If a task fails, the target is as it was."""
    named: dict[str, object] = dict(options)
    if str(target).endswith("/"):
        named = _for_spark({"target_format": "parquet", **named})

    def arguments(task: Document) -> list[str]:
        own = {**named, **_NOT_FOR_TASKS, "mode": "replace", "into": task["table"], "slice": json.dumps(task["slice"])}
        if task["table"]:
            skipped = options.get("skip_column", [])
            own["skip_column"] = [*([skipped] if isinstance(skipped, str) else skipped), *task["skipped"]]
            # The table's name is final, and its columns are found in any case.
            own |= {"lower_case": None, "upper_case": None}
        return words("copy", [source, task["file"] or target], own)

    documents: list[Document] = []

    def work(tasks: list[Document]) -> int | None:
        documents.extend(_run_all(spark, [arguments(task) for task in tasks]))
        refuse_mixed_types(documents)
        return None if any(own["error"] for own in documents) else sum(own["rows"] for own in documents)

    document = _coordinate(words("copy", [source, target], {**named, "slices": _count(spark, slices)}), work)
    _merge(document, documents)
    if documents and not document["error"]:
        table, parts = document["tables"][0], [own["tables"][0] for own in documents]
        table["nulled"] = merged_counts([part["nulled"] for part in parts])
        if options.get("verify") and not table.get("verified"):
            table["verified"] = merged_comparison([part["verified"] for part in parts]) | {
                "target_table": table["target_table"]
            }
    checked(report := CopyReport(document))
    return report


def verify(
    spark: "SparkSession", source: Location, target: Location, *, slices: int | None = None, **options: Unpack[Options]
) -> VerifyReport:
    """Compares `table` in two databases, by ranges of its key. A difference raises `Blocked`."""
    if options.get("diff"):
        raise ValueError("each task would write its own `diff`; use typehop.verify for that")
    documents: list[Document] = []

    def work(tasks: list[Document]) -> int | None:
        each = [{**options, "structure": None, "slice": json.dumps(task["slice"])} for task in tasks]
        documents.extend(_run_all(spark, [words("verify", [source, target], own) for own in each]))
        counts = [table["source_rows"] for own in documents for table in own["tables"]]
        return sum(counts) if len(counts) == len(tasks) and None not in counts else None

    document = _coordinate(words("verify", [source, target], {**options, "slices": _count(spark, slices)}), work)
    _merge(document, documents)
    if documents and all(own.get("tables") for own in documents):
        document["tables"] = [merged_comparison([own["tables"][0] for own in documents])]
    document["equal"] = not document["error"]
    if differing := next((own for own in document["findings"] if own["code"] == "tables_differ"), None):
        document["error"]["message"] = differing["message"]
    checked(report := VerifyReport(document))
    return report


def read(
    spark: "SparkSession", source: Location, *, slices: int | None = None, **options: Unpack[Options]
) -> "DataFrame":
    """The rows of `table`. They are read at once and kept on the executors, since a snapshot cannot wait for a later action."""
    from pyspark.sql.pandas.types import from_arrow_schema

    named = _for_spark({**options, "target_format": "arrow"})
    if named.get("on_misfit") == "text":
        raise ValueError("slices cannot choose types by their values; name the column in `cast_to_string`")
    frames: list[DataFrame] = []
    documents: list[Document] = []

    def arguments(own: Document) -> list[str]:
        return words("copy", [source, "-"], {**named, "slice": json.dumps(own)})

    def work(tasks: list[Document]) -> int:
        from pyspark.accumulators import AccumulatorParam

        class BySlice(AccumulatorParam[dict[int, Document]]):  # type: ignore[misc, unused-ignore]
            def zero(self, value: dict[int, Document]) -> dict[int, Document]:
                return {}

            def addInPlace(self, value1: dict[int, Document], value2: dict[int, Document]) -> dict[int, Document]:
                return value1 | value2

        empty = Rows(arguments(tasks[0]["slice"] | {"condition": "1 = 0"}), False)
        list(empty)
        schema_of_none = empty.schema
        each, shipment = [arguments(task["slice"]) for task in tasks], _ship(spark)
        reports = spark.sparkContext.accumulator(cast(dict[int, Document], {}), BySlice())

        def rows_of(numbers: Any) -> Iterator["pyarrow.RecordBatch"]:
            for number in (number for batch in numbers for number in batch["id"].to_pylist()):
                try:
                    rows = Rows(each[number], False, shipment.on_executor())
                    if rows.schema != schema_of_none:
                        raise Error(CopyReport(MIXED_TYPES))
                    yield from rows
                    reports.add({number: rows.document})
                except Error as error:
                    if error.kind != "blocked":
                        raise RuntimeError(str(error)) from None
                    reports.add({number: error.report.document})

        schema = from_arrow_schema(empty.schema, prefer_timestamp_ntz=True)
        frames.append(spark.range(len(each), numPartitions=len(each)).mapInArrow(rows_of, schema).localCheckpoint())
        documents.extend(reports.value.values())
        return int(frames[0].count())

    document = _coordinate(words("copy", [source, "-"], {**named, "slices": _count(spark, slices)}), work)
    _merge(document, documents)
    checked(report := CopyReport(document))
    warn_of_losses(report)
    return frames[0]


def _for_spark(options: Mapping[str, object]) -> dict[str, object]:
    attributes = cast(Mapping[str, str], options.get("target_attribute") or {})
    return {**options, "target_attribute": {"FOR_SPARK": "Y", **attributes}}


def _count(spark: "SparkSession", slices: int | None) -> int:
    return spark.sparkContext.defaultParallelism if slices is None else slices


def _ship(spark: "SparkSession") -> Shipment:
    # Spark serves the file from where it is, and removes its own folder at the end.
    from pyspark import SparkFiles

    archive = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory())) / f"typehop-{uuid.uuid4().hex}.zip"
    if has_files := packed_home(archive):
        spark.sparkContext.addFile(str(archive))
    return Shipment(Shipment.forwarded(), archive.name if has_files else None)


def _run_all(spark: "SparkSession", tasks: list[list[str]]) -> list[Document]:
    shipment = _ship(spark)
    return list(
        spark.sparkContext.parallelize(range(len(tasks)), len(tasks))
        .map(lambda at: run_task(tasks[at], shipment))
        .collect()
    )


def _coordinate(arguments: list[str], work: Callable[[list[Document]], int | None]) -> Document:
    """The program plans the tasks and holds the snapshot. Told their count of rows it commits, and otherwise tidies up."""
    with Child(arguments, False) as child:
        if line := child.output.readline():
            try:
                rows = work(json.loads(line))
            except BaseException as cause:
                document = child.finish()
                if isinstance(cause, Error) or not isinstance(cause, Exception):
                    raise
                document["error"] |= {"message": f"a task failed: {cause}", "hints": []}
                raise Error(CopyReport(document)) from cause
            child.send(str(rows))
        return child.finish()


def _merge(document: Document, of_tasks: list[Document]) -> None:
    document["findings"] = merged_findings(document["findings"], [each for own in of_tasks for each in own["findings"]])
    document["error"] = next((error_of_slice(own["error"]) for own in of_tasks if own["error"]), document["error"])
