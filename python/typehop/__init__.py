"""Move databases and files, so that each value arrives unchanged or you are told why it would not.

Each function runs the `typehop` program. A keyword is one of its flags: `on_misfit="null"` is `--on-misfit null`.
"""

from ._arrow import ArrowData, read, write
from ._commands import assess, copy, ddl, sync, verify
from ._options import Location, Options
from ._reports import (
    Assessment,
    Blocked,
    Comparison,
    CopiedTable,
    CopyReport,
    Ddl,
    Error,
    Finding,
    LossWarning,
    Report,
    UsageError,
    VerifyReport,
)

__all__ = [
    "ArrowData",
    "Assessment",
    "Blocked",
    "Comparison",
    "CopiedTable",
    "CopyReport",
    "Ddl",
    "Error",
    "Finding",
    "Location",
    "LossWarning",
    "Options",
    "Report",
    "UsageError",
    "VerifyReport",
    "assess",
    "copy",
    "ddl",
    "read",
    "sync",
    "verify",
    "write",
]
