#!/usr/bin/env python3
"""Time typehop, `psql` and the library peers on the same work, by turns, and compare the medians with the targets.

It starts its own PostgreSQL and MariaDB on loopback, and installs the peers under target/.
It exits with 1 if a target is missed.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import arrow_path
import file_formats
import from_python
import servers
import syncing
import workloads
from servers import output
from setting import BENCH, TABLES_DIFFER, Bench, Target, small_enough
from timing import Contender, at_least, at_most, measure, race

# Time that grows with the square of a size would pass this by far.
MOST_GROWTH = 1.5
HUGE_MEGABYTES = 200


def against_psql(bench: Bench, ours: Contender, psql: Contender, peers: list[Contender], most: float) -> bool:
    race([psql, ours, *peers], bench.repeats)
    return at_most("times psql's time", ours.seconds / psql.seconds, most) & small_enough(ours)


def postgresql(bench: Bench) -> bool:
    """PostgreSQL to PostgreSQL"""
    source, target = bench.postgresql_events, bench.into_postgresql()
    ends = [bench.psql_reading(), bench.psql_writing("COPY events FROM STDIN (FORMAT binary)")]
    pipe = bench.copier("psql, binary COPY pipe", ["sh", "-c", " | ".join(map(shlex.join, ends))], target)
    peers = [bench.library(name, source, target) for name in ["ADBC (no key)", "connectorx + ADBC (no key)"]]
    return against_psql(bench, bench.ours(source, target), pipe, peers, 1.2)


def into_file(bench: Bench, target: Target, libraries: list[str], most: float) -> bool:
    source = bench.postgresql_events
    reading = Contender("psql, only reading", partial(measure, bench.psql_reading()))
    peers = [bench.library(name, source, target) for name in libraries]
    return against_psql(bench, bench.ours(source, target), reading, peers, most)


def parquet(bench: Bench) -> bool:
    """PostgreSQL to Parquet"""
    return into_file(bench, bench.into_parquet(), ["ADBC + pyarrow", "connectorx + pyarrow"], 1.7)


def sqlite(bench: Bench) -> bool:
    """PostgreSQL to SQLite"""
    return into_file(bench, bench.into_sqlite(), ["ADBC (no key)"], 3)


def mariadb(bench: Bench) -> bool:
    """MariaDB to PostgreSQL"""
    source, target = bench.mariadb_events, bench.into_postgresql()
    ours, peer = bench.ours(source, target), bench.library("connectorx + ADBC (no key)", source, target)
    race([ours, peer], bench.repeats)
    return at_least("times as fast as the peer", peer.seconds / ours.seconds, 1.25) & small_enough(ours)


def csv(bench: Bench) -> bool:
    """CSV to PostgreSQL, with inference"""
    path, target = bench.folder / "events.csv", bench.into_postgresql()
    export = "COPY events TO STDOUT (FORMAT csv, HEADER)"
    measure([servers.program("psql"), "-X", bench.postgresql_events, "-c", export], printed=path)
    # A file names no key, so typehop creates none.
    keyed = bench.psql_writing(rf"\copy events FROM '{path}' CSV HEADER")
    keyless = [word.replace(" PRIMARY KEY", "") for word in keyed]
    return against_psql(bench, bench.ours(str(path), target), bench.copier(r"psql, \copy", keyless, target), [], 1.5)


def verify(bench: Bench) -> bool:
    """Verifying equal tables, and tables with scattered differences"""
    scattered = min(1000, bench.rows)
    equal = (0, workloads.postgresql_events(bench.rows), 3)
    unequal = (scattered, workloads.postgresql_changed_events(bench.rows, scattered), 8)
    is_met = True
    for changed, script, least in [equal, unequal]:
        target = bench.source("compared", script)
        ours, peer = bench.verifier(target, changed, "--table=events"), bench.reladiff(target, changed)
        race([ours, peer], bench.repeats)
        is_met &= at_least("times as fast as reladiff", peer.seconds / ours.seconds, least) & small_enough(ours)
    return is_met


def differing(bench: Bench) -> bool:
    """Verifying ten times the rows, when every one differs"""
    source, repeated = bench.postgresql_events, workloads.postgresql_repeated(10)
    bench.postgresql.sql("events", repeated)
    target = bench.source("compared", workloads.postgresql_changed_events(bench.rows, bench.rows) + repeated)
    options = ["--table=events_10", "--key=id"]
    command = [bench.typehop, "verify", source, target, *options]
    counting = Contender("typehop, only counting", partial(measure, command, exit_code=TABLES_DIFFER))
    listing = bench.verifier(target, bench.rows * 10, *options)
    race([counting, listing], 1)
    return small_enough(counting, listing)


def assess(bench: Bench) -> bool:
    """Assessing, beside copying"""
    source, target = bench.postgresql_events, bench.into_postgresql()
    bench.postgresql.sql("events", workloads.postgresql_repeated(10))

    def assessor(name: str, table: str) -> Contender:
        command = [bench.typehop, "assess", source, "--to=postgresql", f"--table={table}"]
        return Contender(name, partial(measure, command))

    ours, copy = assessor("typehop assess", "events"), bench.ours(source, target)
    large = assessor(f"typehop assess, {bench.rows * 10:,}", "events_10")
    race([ours, copy], bench.repeats)
    race([large], 1)
    return at_most("times the copy's time", ours.seconds / copy.seconds, 1) & small_enough(ours, large)


def start(bench: Bench) -> bool:
    """Starting, and mapping a type to every dialect"""
    command = [bench.typehop, "type", "map", "--from", "postgresql", "--to", "all", "numeric(10,2)"]
    ours = Contender("typehop type map --to all", partial(measure, command))
    # The system's own, if there is one: a version manager's shim takes many times as long.
    interpreter = next(filter(os.path.exists, ["/usr/bin/python3", sys.executable]))
    python = Contender(f"{interpreter} -c ''", partial(measure, [interpreter, "-c", ""]))
    race([ours, python], bench.repeats * 20)
    return at_most("times Python's time", ours.seconds / python.seconds, 1)


def batch(bench: Bench) -> bool:
    """type batch"""
    count, requests, answers = max(bench.rows // 5, 1), bench.folder / "requests", bench.folder / "answers"
    dialects = [dialect["id"] for dialect in json.loads(output([bench.typehop, "dialect", "list", "--json"]))]
    with requests.open("w") as lines:
        lines.writelines(workloads.type_requests(count, dialects))
    ours = Contender(f"{count:,} requests", partial(measure, [bench.typehop, "type", "batch"], requests, answers))
    race([ours], bench.repeats)
    with answers.open() as lines:
        answered = sum("error" not in json.loads(line) for line in lines)
    return at_least("answers a second, errors left out", answered / ours.seconds, 100_000)


def grows_linearly(small: Contender, large: Contender, times: int) -> bool:
    race([small, large], 1)
    growth = large.seconds / small.seconds / times
    return at_most("growth of the time for each", growth, MOST_GROWTH) & small_enough(large)


def rows(bench: Bench) -> bool:
    """Ten times the rows"""
    into_postgresql = bench.into_postgresql()
    targets = [into_postgresql, bench.into_parquet(), bench.into_sqlite()]
    routes = [("PostgreSQL", bench.postgresql_events, target) for target in targets]
    routes.append(("MariaDB", bench.mariadb_events, into_postgresql))
    for times in [1, 10]:
        bench.postgresql.sql("events", workloads.postgresql_repeated(times))
        bench.mariadb.sql("events", workloads.mariadb_repeated(times))
    is_met = True
    for name, source, target in routes:
        small, large = (
            bench.scaled(f"{name} to {target.name}, {bench.rows * times:,}", source, target, f"--table=events_{times}")
            for times in [1, 10]
        )
        is_met &= grows_linearly(small, large, 10)
        target.clear()
    return is_met


def values(bench: Bench) -> bool:
    """Values of 1 MB"""
    source, into_postgresql = bench.source("large", workloads.large_values(200)), bench.into_postgresql()
    both_ways = [bench.into_parquet(), bench.into_sqlite(), bench.server_target("MariaDB", bench.mariadb)]
    copies = [bench.scaled(f"PostgreSQL to {target.name}", source, target) for target in [into_postgresql, *both_ways]]
    copies += [bench.scaled(f"{end.name} to PostgreSQL", end.location, into_postgresql) for end in both_ways]
    race(copies, 1)
    return small_enough(*copies)


def huge(bench: Bench) -> bool:
    """One value of 200 MB"""
    source, into_postgresql = bench.source("huge", workloads.huge_value(HUGE_MEGABYTES)), bench.into_postgresql()
    bench.mariadb.sql("mysql", "SET GLOBAL max_allowed_packet = 1 << 30")
    both_ways = [bench.into_parquet(), bench.into_sqlite(), bench.server_target("MariaDB", bench.mariadb)]
    copies = [bench.scaled(f"PostgreSQL to {target.name}", source, target) for target in [into_postgresql, *both_ways]]
    copies += [bench.scaled(f"{end.name} to PostgreSQL", end.location, into_postgresql) for end in both_ways]
    race(copies, 1)
    verdicts = [at_most(f"times its size, {copy.name}", copy.megabytes / HUGE_MEGABYTES, 3) for copy in copies]
    return all(verdicts)


def sized(bench: Bench, unit: str, scripts: dict[int, str], routes: list[tuple[Target, list[str]]]) -> bool:
    sources = {size: bench.source(f"{unit}_{size}", script) for size, script in scripts.items()}
    is_met = True
    for target, options in routes:
        small, large = (
            bench.scaled(" ".join([f"{size:,} {unit} to {target.name}", *options]), source, target, *options)
            for size, source in sources.items()
        )
        is_met &= grows_linearly(small, large, max(sources) // min(sources))
    return is_met


def columns(bench: Bench) -> bool:
    """1,000 columns"""
    scripts = {count: workloads.wide_table(count, bench.rows // 100) for count in [250, 1000]}
    targets = [bench.into_postgresql(), bench.into_parquet(), bench.into_sqlite()]
    return sized(bench, "columns", scripts, [(target, []) for target in targets])


def tables(bench: Bench) -> bool:
    """2,000 tables"""
    scripts = {count: workloads.many_tables(count, 100) for count in [500, 2000]}
    target = bench.into_postgresql()
    return sized(bench, "tables", scripts, [(target, []), (target, ["--jobs=4"]), (bench.into_sqlite(), [])])


def main() -> int:
    comparisons = [start, batch, postgresql, parquet, sqlite, mariadb, csv, verify, assess]
    in_order = [
        *comparisons,
        *syncing.SCENARIOS,
        *arrow_path.SCENARIOS,
        *file_formats.SCENARIOS,
        *from_python.SCENARIOS,
        values,
        huge,
        columns,
        tables,
        rows,
        differing,
    ]
    scenarios = {scenario.__name__: scenario for scenario in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=scenarios, default=list(scenarios), help="the scenarios to run")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5, help="of each comparison; a check of scale runs once")
    parser.add_argument("--typehop", type=Path, default=BENCH.parent / "target/release/typehop")
    given = parser.parse_args()
    missed = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="typehop-bench-")))
        os.environ["TYPEHOP_HOME"] = str(folder / "home")
        bench = Bench(str(given.typehop.resolve()), given.rows, given.repeats, folder, stack)
        for name in given.only:
            print(scenarios[name].__doc__, flush=True)
            try:
                missed += [] if scenarios[name](bench) else [name]
            except subprocess.CalledProcessError as failure:
                print(f"  FAILED {failure}\n{failure.stderr}", flush=True)
                missed.append(name)
    print(f"missed: {', '.join(missed)}" if missed else "every target is met")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
