"""PostgreSQL, MariaDB and MinIO on loopback, with their default durability, for as long as a benchmark runs."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LONGEST_START = 60
# Neither server runs as root.
OWNER = "nobody" if os.geteuid() == 0 else None


def program(name: str) -> str:
    """Debian keeps both servers off the PATH, and puts a slow wrapper there for psql."""
    folders = [*sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True), os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join([*folders, "/usr/sbin"])) or sys.exit(f"{name} is not installed")


def output(command: list[str], script: str = "") -> str:
    return subprocess.run(command, input=script, text=True, capture_output=True, check=True).stdout.strip()


@dataclass
class Postgresql:
    port: int

    def url(self, database: str) -> str:
        return f"postgresql://bench@127.0.0.1:{self.port}/{database}"

    def client(self, database: str) -> list[str]:
        return [program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", self.url(database)]

    def sql(self, database: str, script: str) -> str:
        return output(self.client(database), script)

    def renew(self, database: str) -> None:
        self.sql("postgres", f"DROP DATABASE IF EXISTS {database}; CREATE DATABASE {database}; CHECKPOINT")


@dataclass
class Mariadb:
    port: int

    def url(self, database: str) -> str:
        return f"mysql://root@127.0.0.1:{self.port}/{database}"

    def sql(self, database: str, script: str) -> str:
        place = ["--host=127.0.0.1", f"--port={self.port}", "--user=root", database]
        return output([program("mariadb"), "--no-defaults", "-NB", *place], script)

    def renew(self, database: str) -> None:
        self.sql("mysql", f"DROP DATABASE IF EXISTS {database}; CREATE DATABASE {database}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(setup: list[str], command: list[str], ask: Callable[[], str], stop: signal.Signals) -> Iterator[None]:
    """Runs both commands in a temporary folder, and waits until `ask` is answered."""
    with tempfile.TemporaryDirectory(prefix="typehop-bench-") as folder, tempfile.TemporaryFile("w+") as log:
        if OWNER:
            shutil.chown(folder, OWNER)
        setup, command = ([word.format(folder=folder) for word in words] for words in (setup, command))
        subprocess.run(setup, cwd=folder, user=OWNER, text=True, capture_output=True, check=True)
        with subprocess.Popen(command, cwd=folder, user=OWNER, stdout=log, stderr=log) as server:
            try:
                deadline = time.monotonic() + LONGEST_START
                while not answers(ask):
                    if server.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        sys.exit(f"{command[0]} did not start:\n{log.read()}")
                    time.sleep(0.1)
                yield
            finally:
                server.send_signal(stop)


def answers(ask: Callable[[], str]) -> bool:
    try:
        return bool(ask())
    except (subprocess.CalledProcessError, OSError):
        return False


@contextmanager
def postgresql() -> Iterator[Postgresql]:
    server = Postgresql(free_port())
    setup = [program("initdb"), "-D", "data", "-U", "bench", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
    # A vacuum would run during whichever contender came next.
    settings = [f"--port={server.port}", "--listen_addresses=127.0.0.1", "--autovacuum=off"]
    command = [program("postgres"), "-D", "data", "--unix_socket_directories=", *settings]
    with running(setup, command, lambda: server.sql("postgres", "SELECT 1"), signal.SIGQUIT):
        yield server


@contextmanager
def mariadb() -> Iterator[Mariadb]:
    server = Mariadb(free_port())
    place = ["--no-defaults", "--datadir={folder}/data", "--tmpdir={folder}"]
    setup = [program("mariadb-install-db"), *place, "--skip-test-db", "--auth-root-authentication-method=normal"]
    network = [f"--port={server.port}", "--bind-address=127.0.0.1", "--socket={folder}/socket"]
    command = [program("mariadbd"), *place, *network, "--character-set-server=utf8mb4", "--innodb-buffer-pool-size=1G"]
    with running(setup, command, lambda: server.sql("mysql", "SELECT 1"), signal.SIGKILL):
        yield server


@contextmanager
def minio() -> Iterator[list[str]]:
    """Gives the variables that reach its bucket `bench`. scripts/install-servers installs it."""
    address, installed = f"127.0.0.1:{free_port()}", f"/var/tmp/typehop-servers-{os.geteuid()}/minio/bin/minio"
    settings = [
        "MINIO_ROOT_USER=dummy-key",
        "MINIO_ROOT_PASSWORD=dummy-secret",
        "MINIO_UPDATE=off",
        "MINIO_BROWSER=off",
    ]
    command = ["env", "HOME=.", *settings, installed, "server", "data", "--address", address]

    def ask() -> str:
        return str(urllib.request.urlopen(f"http://{address}/minio/health/cluster").status)

    with running(["mkdir", "-p", "data/bench"], command, ask, signal.SIGKILL):
        keys = ["AWS_ACCESS_KEY_ID=dummy-key", "AWS_SECRET_ACCESS_KEY=dummy-secret"]
        yield [*keys, "AWS_REGION=us-east-1", f"AWS_ENDPOINT_URL=http://{address}"]
