"""The commands that give a report."""

from collections.abc import Mapping
from typing import TypeVar, Unpack

from ._options import Location, Options, words
from ._process import Child
from ._reports import Assessment, CopyReport, Ddl, Report, VerifyReport, checked

R = TypeVar("R", bound=Report)


def _run(kind: type[R], command: str, ends: list[Location], options: Mapping[str, object], progress: bool | None) -> R:
    if "-" in ends:
        raise ValueError("there is no stdin or stdout here: use typehop.read or typehop.write")
    with Child(words(command, ends, options), progress) as child:
        return kind(child.finish())


def copy(source: Location, target: Location, *, progress: bool | None = None, **options: Unpack[Options]) -> CopyReport:
    """Moves tables, and checks every value."""
    checked(report := _run(CopyReport, "copy", [source, target], options, progress))
    return report


def sync(source: Location, target: Location, *, progress: bool | None = None, **options: Unpack[Options]) -> CopyReport:
    """Makes the target's tables equal to the source's, and writes only the rows that differ."""
    checked(report := _run(CopyReport, "sync", [source, target], options, progress))
    return report


def verify(source: Location, target: Location, **options: Unpack[Options]) -> VerifyReport:
    """Compares tables. A difference raises `Blocked`."""
    checked(report := _run(VerifyReport, "verify", [source, target], options, False))
    return report


def assess(
    source: Location, target: Location | None = None, *, progress: bool | None = None, **options: Unpack[Options]
) -> Assessment:
    """Counts all that would stop a copy, to a target or to the dialect `to`. That is its answer, and raises nothing."""
    report = _run(Assessment, "assess", [source] if target is None else [source, target], options, progress)
    if not report.document.get("targets"):
        checked(report)
    return report


def ddl(source: Location, **options: Unpack[Options]) -> Ddl:
    """The statements that make the source's tables in the dialect `to`."""
    checked(report := _run(Ddl, "ddl", [source], options, False))
    return report
