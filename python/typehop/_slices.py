"""What a Spark task does with its slice, and how the tasks' reports become one."""

import os
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ._process import Child
from ._reports import Blocked, Document, Error, Report, failure

# Those that can hold a login, or say how to reach a server.
_FORWARDED = ("TYPEHOP_SOURCE_", "TYPEHOP_TARGET_", "TYPEHOP_JAVA_OPTIONS", "PG", "MYSQL_", "AWS_", "AZURE_", "GOOGLE_")
_MOST_SAMPLES = 5
_COUNTS = ["source_rows", "target_rows", "missing", "extra", "changed", "rejected", "nulled"]
MIXED_TYPES = failure("blocked", "the slices' values gave a column different types", "name it in `cast_to_string`")


@dataclass(frozen=True, repr=False)
class Shipment:
    """What the driver's typehop has and an executor's may lack. It travels with the tasks, and not in Spark's settings."""

    variables: dict[str, str]
    archive: str | None

    @staticmethod
    def forwarded() -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if name.startswith(_FORWARDED)}

    def on_executor(self) -> dict[str, str]:
        return {
            **self.variables,
            "TYPEHOP_HOME": _unpacked(self.archive),
            "TYPEHOP_PLUGIN_FOLDERS": "",
            "HOP_SHARED_JDBC_FOLDERS": "",
        }


@cache
def _unpacked(archive: str | None) -> str:
    from pyspark import SparkFiles

    # It goes when Spark clears the executor's own folder.
    home = tempfile.mkdtemp(prefix="typehop-home-", dir=SparkFiles.getRootDirectory())
    if archive:
        with zipfile.ZipFile(SparkFiles.get(archive)) as files:
            files.extractall(home)
    return home


def packed_home(into: Path) -> bool:
    """Packs the installed plugins and drivers, with the records of their licences. Gives whether there are any."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    home = Path(os.environ.get("TYPEHOP_HOME") or data / "typehop")

    def listed(variable: str) -> list[Path]:
        return [Path(folder.strip()) for folder in os.environ.get(variable, "").split(",") if folder.strip()]

    places = [
        (home / name, name)
        for name in ["plugins", "lib/jdbc", "plugins.lock", "trusted-keys.toml", "disabled-plugins-1"]
    ]
    places += [(folder, "plugins") for folder in listed("TYPEHOP_PLUGIN_FOLDERS")]
    places += [(folder, "lib/jdbc") for folder in listed("HOP_SHARED_JDBC_FOLDERS")]
    files = {
        Path(name, file.relative_to(place)): file
        for place, name in places
        for file in [place, *place.rglob("*")]
        if file.is_file()
    }
    with zipfile.ZipFile(into, "w", strict_timestamps=False) as archive:
        for name, file in files.items():
            archive.write(file, name)
    return bool(files)


def run_task(arguments: list[str], shipment: Shipment) -> Document:
    """A failure that another try could mend is raised, for Spark to try again. Any other is the task's answer."""
    with Child(arguments, False, shipment.on_executor()) as child:
        document = child.finish()
    if document["error"] and document["error"]["kind"] not in ["blocked", "usage", "unknown_name"]:
        raise RuntimeError(str(Error(Report(document))))
    return document


def refuse_mixed_types(documents: list[Document]) -> None:
    tables = [own["tables"][0] for own in documents if not own["error"]]
    if len({tuple(column["target_type"] for column in table["columns"]) for table in tables}) > 1:
        raise Blocked(Report(MIXED_TYPES))


def error_of_slice(error: Document) -> Document:
    """Its rows are counted from the slice's first, and slices have fewer policies."""
    hints = [hint for hint in error["hints"] if not hint.startswith(("--on-misfit reject", "--on-misfit text"))]
    return {**error, "message": f"in one slice, {error['message']}", "hints": hints}


def merged_findings(own: list[Document], of_tasks: list[Document]) -> list[Document]:
    """Each task has planned the table too, so of its findings only those that count rows or stop it are new."""
    merged: dict[tuple[object, ...], Document] = {}
    for finding in of_tasks:
        if (
            finding["count"] is None
            and finding["severity"] != "blocker"
            and not finding["code"].startswith(("server_", "values_a"))
        ):
            continue
        key = tuple(finding[name] for name in ["code", "table", "column", "object"])
        if (known := merged.get(key)) is None:
            merged[key] = dict(finding)
            if finding["code"] == "tables_differ":
                merged[key]["message"] = f"in one slice, {finding['message']}"
        elif finding["count"] is not None:
            known["count"] = (known["count"] or 0) + finding["count"]
            known["sample"] = (known["sample"] + finding["sample"])[:_MOST_SAMPLES]
            known["message"] = f"{known['count']:,} rows in all; in one slice, {finding['message']}"
    return sorted([*own, *merged.values()], key=lambda finding: ["blocker", "loss", "note"].index(finding["severity"]))


def merged_comparison(slices: list[Document]) -> Document:
    def total(name: str) -> int | None:
        return None if any(own[name] is None for own in slices) else sum(own[name] for own in slices)

    differing = next((own for own in slices if not own["equal"]), slices[0])
    return {**differing, **{name: total(name) for name in _COUNTS}}


def merged_counts(slices: list[Mapping[str, int]]) -> dict[str, int]:
    return {name: sum(own.get(name, 0) for own in slices) for counts in slices for name in counts}
