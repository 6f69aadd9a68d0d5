"""One line of progress, in a terminal or a notebook."""

import sys
import time

from ._reports import Document

_SECONDS_BETWEEN = 0.2


class Progress:
    def __init__(self, is_wanted: bool | None) -> None:
        is_watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self._is_shown = is_watched if is_wanted is None else is_wanted
        self._rows = 0
        self._total = ""
        self._shown_at = 0.0
        self._width = 0

    def follow(self, event: Document) -> None:
        if event.get("estimated_rows"):
            self._total = f" of about {event['estimated_rows']:,}"
        self._rows += event.get("rows", 0)
        if self._is_shown and self._rows and time.monotonic() - self._shown_at > _SECONDS_BETWEEN:
            self._shown_at = time.monotonic()
            self._show(f"{self._rows:,}{self._total} rows")

    def clear(self) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)
