"""The servers, the targets and the contenders that the scenarios share."""

import sqlite3
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import servers
import workloads
from servers import output
from timing import Contender, Run, at_most, measure

BENCH = Path(__file__).resolve().parent
LIBRARIES = ["adbc-driver-postgresql", "adbc-driver-sqlite", "connectorx", "pyarrow", "reladiff", "psycopg2-binary"]
LIBRARIES += ["pandas", "openpyxl", "pyspark"]
TABLES_DIFFER = 4
MOST_MEGABYTES = 100


@dataclass
class Target:
    name: str
    location: str
    clear: Callable[[], None]
    count_events: Callable[[], int]


@dataclass
class Bench:
    """What the scenarios share. Each part is set up when it is first needed."""

    typehop: str
    rows: int
    repeats: int
    folder: Path
    stack: ExitStack

    @cached_property
    def postgresql(self) -> servers.Postgresql:
        return self.stack.enter_context(servers.postgresql())

    @cached_property
    def mariadb(self) -> servers.Mariadb:
        return self.stack.enter_context(servers.mariadb())

    @cached_property
    def postgresql_events(self) -> str:
        return self.source("events", workloads.postgresql_events(self.rows))

    @cached_property
    def mariadb_events(self) -> str:
        self.mariadb.renew("events")
        self.mariadb.sql("events", workloads.mariadb_events(self.rows))
        return self.mariadb.url("events")

    @cached_property
    def python(self) -> str:
        environment = BENCH.parent / "target/bench-peers"
        python = str(environment / "bin/python")
        if not environment.exists():
            output([sys.executable, "-m", "venv", str(environment)])
        output([python, "-m", "pip", "install", *LIBRARIES])
        print("  peers:", *output([python, "-m", "pip", "freeze"]).split())
        return python

    def source(self, database: str, script: str) -> str:
        self.postgresql.renew(database)
        self.postgresql.sql(database, f"{script} CHECKPOINT")
        return self.postgresql.url(database)

    def server_target(self, name: str, server: servers.Postgresql | servers.Mariadb) -> Target:
        count = partial(server.sql, "target", "SELECT count(*) FROM events")
        return Target(name, server.url("target"), partial(server.renew, "target"), lambda: int(count()))

    def into_postgresql(self) -> Target:
        return self.server_target("PostgreSQL", self.postgresql)

    def into_parquet(self) -> Target:
        path = self.folder / "target.parquet"
        count = f"import pyarrow.parquet as p; print(p.read_metadata({str(path)!r}).num_rows)"
        return Target("Parquet", str(path), partial(path.unlink, True), lambda: int(output([self.python, "-c", count])))

    def into_sqlite(self) -> Target:
        path = self.folder / "target.db"

        def count() -> int:
            with closing(sqlite3.connect(path)) as connection:
                return int(connection.execute("SELECT count(*) FROM events").fetchone()[0])

        return Target("SQLite", str(path), partial(path.unlink, True), count)

    def copier(self, name: str, command: list[str], target: Target) -> Contender:
        """Copies `events`. Its first run must leave every row in the target."""

        def run() -> Run:
            target.clear()
            measured = measure(command)
            if not contender.runs and target.count_events() != self.rows:
                sys.exit(f"{name} did not copy {self.rows} rows")
            return measured

        contender = Contender(name, run)
        return contender

    def ours(self, source: str, target: Target) -> Contender:
        table = [] if source.endswith(".csv") else ["--table", "events"]
        return self.copier("typehop", [self.typehop, "copy", source, target.location, *table], target)

    def library(self, name: str, source: str, target: Target) -> Contender:
        command = [self.python, str(BENCH / "library_copy.py"), name.split()[0].lower(), source, target.location]
        return self.copier(name, command, target)

    def psql_reading(self) -> list[str]:
        return [*self.postgresql.client("events"), "-c", "COPY events TO STDOUT (FORMAT binary)"]

    def psql_writing(self, copy: str) -> list[str]:
        return [*self.postgresql.client("target"), "-c", workloads.EVENTS_TABLE, "-c", copy]

    def lister(self, name: str, command: list[str], listing: Path, lines: int, exit_code: int = 0) -> Contender:
        """Compares two tables, and must leave so many lines in `listing`."""

        def run() -> Run:
            measured = measure(command, printed=self.folder / "printed", exit_code=exit_code)
            with listing.open() as listed:
                if sum(1 for _ in listed) != lines:
                    sys.exit(f"{name} did not list {lines} lines")
            return measured

        return Contender(name, run)

    def verifier(self, target: str, changed: int, *options: str) -> Contender:
        listing = self.folder / "differences.jsonl"
        command = [self.typehop, "verify", self.postgresql_events, target, f"--diff={listing}", *options]
        exit_code = TABLES_DIFFER if changed else 0
        return self.lister(f"typehop --diff, {changed:,} differ", command, listing, changed, exit_code)

    def reladiff(self, target: str, changed: int) -> Contender:
        """It prints a changed row twice, as each side has it."""
        ends = [self.postgresql_events, "events", target, "events"]
        # It would wrap its lines at 80 columns.
        command = ["env", "COLUMNS=1000", self.python, "-m", "reladiff", *ends, "--columns=%", "--threads=2"]
        return self.lister(f"reladiff, {changed:,} differ", command, self.folder / "printed", 2 * changed)

    def scaled(self, name: str, source: str, target: Target, *options: str) -> Contender:
        def run() -> Run:
            target.clear()
            return measure([self.typehop, "copy", source, target.location, *options])

        return Contender(name, run)


def small_enough(*contenders: Contender) -> bool:
    return at_most("peak MB", max(contender.megabytes for contender in contenders), MOST_MEGABYTES)
