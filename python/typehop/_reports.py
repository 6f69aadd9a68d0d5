"""The program's JSON documents as objects. `document` has all of one, with the fields that are not repeated here."""

from dataclasses import dataclass, field
from typing import Any, Literal

Document = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Literal["note", "loss", "blocker"]
    message: str
    table: str | None
    column: str | None
    object: str | None
    count: int | None
    sample: list[str]
    remedy: list[Document]

    def __str__(self) -> str:
        return f"{self.table + ': ' if self.table else ''}{self.message} [{self.code}]"


def _findings(document: Document) -> list[Finding]:
    return [Finding(**{name: each[name] for name in Finding.__annotations__}) for each in document["findings"]]


@dataclass(frozen=True)
class Comparison:
    table: str
    target_table: str
    equal: bool
    source_rows: int | None
    target_rows: int | None
    missing: int | None
    extra: int | None
    changed: int | None


def _comparison(document: Document) -> Comparison:
    return Comparison(**{name: document[name] for name in Comparison.__annotations__})


@dataclass(frozen=True)
class CopiedTable:
    """A dry run has no status. Only a sync or an upsert has the last three counts."""

    table: str
    target_table: str
    status: Literal["finished", "failed", "not_started", "unknown"] | None
    rows: int
    rejected: int
    nulled: dict[str, int]
    verified: Comparison | None
    inserted: int | None
    updated: int | None
    deleted: int | None


@dataclass(frozen=True, repr=False)
class Report:
    document: Document = field(repr=False)

    @property
    def findings(self) -> list[Finding]:
        """Worst first."""
        return _findings(self.document)

    @property
    def tables(self) -> list[Any]:
        return list(self.document.get("tables", []))

    def __repr__(self) -> str:
        tables = len(self.document.get("tables", []))
        return f"<{type(self).__name__}: {tables} tables, {len(self.findings)} findings>"


class CopyReport(Report):
    @property
    def rows(self) -> int:
        return int(self.document.get("rows", 0))

    @property
    def rejected(self) -> int:
        return int(self.document.get("rejected", 0))

    @property
    def tables(self) -> list[CopiedTable]:
        def table(own: Document) -> CopiedTable:
            fields: Document = {name: own.get(name) for name in CopiedTable.__annotations__}
            fields |= {"rows": own.get("rows", 0), "rejected": own.get("rejected", 0), "nulled": own.get("nulled", {})}
            fields["verified"] = own.get("verified") and _comparison(own["verified"])
            return CopiedTable(**fields)

        return [table(own) for own in self.document.get("tables", [])]


class VerifyReport(Report):
    @property
    def equal(self) -> bool:
        return bool(self.document.get("equal"))

    @property
    def tables(self) -> list[Comparison]:
        return [_comparison(own) for own in self.document.get("tables", [])]


class Assessment(Report):
    @property
    def ready(self) -> bool:
        """Whether a copy would finish."""
        return bool(self.document.get("ready"))


class Ddl(Report):
    @property
    def statements(self) -> list[str]:
        return list(self.document.get("statements", []))


class Error(Exception):
    """A run that failed. `report` says what became of each table."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report
        self.findings = report.findings
        self.kind: str = report.document["error"]["kind"]
        self.hints: list[str] = report.document["error"]["hints"]

    def __str__(self) -> str:
        return "\nhint: ".join([self.report.document["error"]["message"], *self.hints])


class Blocked(Error):
    """It stopped to protect data, or found a difference."""


class UsageError(Error):
    """An argument or an option is wrong."""


class LossWarning(UserWarning):
    """Something did not arrive as it was, in a call that gives no report."""


def failure(kind: str, message: str, hint: str) -> Document:
    """The document of a run that the module itself stops."""
    return {"findings": [], "error": {"kind": kind, "message": message, "hints": [hint]}}


def checked(report: Report) -> None:
    if error := report.document.get("error"):
        kinds = {"blocked": Blocked, "usage": UsageError, "unknown_name": UsageError}
        raise kinds.get(error["kind"], Error)(report)
