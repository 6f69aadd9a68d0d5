"""A proxy on loopback that counts the bytes that pass, and can limit each connection's rate."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

PIECE = 1 << 18


@dataclass
class Relay:
    server_port: int
    bytes_a_second: float | None
    port: int = 0
    pieces: list[int] = field(default_factory=list)

    def url(self, direct: str) -> str:
        return direct.replace(f":{self.server_port}/", f":{self.port}/")

    def take_count(self) -> int:
        """Of both directions, since it was last asked."""
        count, self.pieces = sum(self.pieces), []
        return count

    def pour(self, source: socket.socket, target: socket.socket) -> None:
        free_at = 0.0
        with suppress(OSError):
            while piece := source.recv(PIECE):
                self.pieces.append(len(piece))
                target.sendall(piece)
                if self.bytes_a_second:
                    free_at = max(free_at, time.monotonic() - 0.01) + len(piece) / self.bytes_a_second
                    time.sleep(max(0, free_at - time.monotonic()))
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def serve(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                ends = [listener.accept()[0], socket.create_connection(("127.0.0.1", self.server_port))]
                for source, target in [ends, ends[::-1]]:
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.pour, args=(source, target), daemon=True).start()


@contextmanager
def relay(server_port: int, bytes_a_second: float | None = None) -> Iterator[Relay]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own = Relay(server_port, bytes_a_second, listener.getsockname()[1])
        threading.Thread(target=own.serve, args=(listener,), daemon=True).start()
        yield own
