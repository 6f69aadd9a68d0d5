"""The `typehop` program as a child. Its arguments go through a pipe, where no other user can see them."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from types import TracebackType
from typing import IO, Self, cast

from ._progress import Progress
from ._reports import Document

# Each line of JSON on its stderr starts with this.
_MARK = b"\x1e"


def program() -> str:
    """The one that was installed with this module, unless `TYPEHOP_PROGRAM` names another."""
    if named := os.environ.get("TYPEHOP_PROGRAM"):
        return named
    name = "typehop" + sysconfig.get_config_var("EXE")
    installed = [Path(str(file.locate())) for file in metadata.files("typehop") or [] if file.name == name]
    # `pip install --target` moves it, and does not say so.
    for path in [*installed, Path(__file__).parent.parent / "bin" / name]:
        if path.is_file():
            return str(path)
    raise FileNotFoundError("the typehop program is not installed beside its module; install the wheel again")


class Child:
    """As a context, it is interrupted and waited for when an exception leaves the block."""

    def __init__(self, words: Sequence[str], progress: bool | None, variables: Mapping[str, str] | None = None) -> None:
        # In a session of its own it gets one signal for a Ctrl-C, from here. A second would end it with no rollback.
        self._process = subprocess.Popen(
            [program(), "piped"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(variables or {})},
            start_new_session=True,
        )
        self.input = cast(IO[bytes], self._process.stdin)
        self.output = cast(IO[bytes], self._process.stdout)
        self._document: Document | None = None
        self._said: deque[str] = deque(maxlen=20)
        self._listener = threading.Thread(target=self._listen, args=(Progress(progress),), daemon=True)
        self._listener.start()
        self.send(json.dumps(["--json", *words]))

    def send(self, line: str) -> None:
        with suppress(BrokenPipeError):
            self.input.write(line.encode() + b"\n")
            self.input.flush()

    def _listen(self, progress: Progress) -> None:
        with cast(IO[bytes], self._process.stderr) as lines:
            for line in lines:
                if not line.startswith(_MARK):
                    self._said.append(line.decode(errors="replace"))
                elif "event" in (told := json.loads(line[1:])):
                    progress.follow(told)
                else:
                    self._document = told
        progress.clear()

    def finish(self) -> Document:
        """Waits for its report. One that died has an error in its place."""
        with suppress(BrokenPipeError):
            self.input.close()
        code = self._process.wait()
        self._listener.join()
        self.output.close()
        message = "".join(self._said).strip() or f"typehop ended with the status {code}"
        return self._document or {"findings": [], "error": {"kind": "failed", "message": message, "hints": []}}

    def stop(self) -> None:
        """It rolls back."""
        if self._process.poll() is None:
            self._process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        self.output.close()
        self.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if kind is not None:
            self.stop()
