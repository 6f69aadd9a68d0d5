"""The scenarios of ADBC. They need DuckDB's driver in `ADBC_DRIVER_PATH`, and install its JDBC driver."""

from functools import partial

import workloads
from servers import output
from setting import Bench, Target
from timing import Contender, at_least, at_most, measure, race


def into_duckdb(bench: Bench) -> Target:
    path = bench.folder / "target.duckdb"
    query = [bench.typehop, "copy", f"adbc:duckdb:{path}", "-", "--query=SELECT count(*) FROM events"]
    count = [*query, "--target-format=csv"]
    return Target("DuckDB", str(path), partial(path.unlink, True), lambda: int(output(count).split()[-1]))


def duckdb(bench: Bench) -> bool:
    """PostgreSQL to DuckDB"""
    source, target = bench.postgresql_events, into_duckdb(bench)
    output([bench.typehop, "driver", "install", "duckdb", "--accept-license"])
    ours, jdbc = (
        bench.copier(
            f"typehop, {way}",
            [bench.typehop, "copy", source, f"{way}:duckdb:{target.location}", "--table=events"],
            target,
        )
        for way in ["adbc", "jdbc"]
    )
    bare = bench.library("ADBC alone, and the key", source, target)
    race([ours, bare], bench.repeats)
    race([jdbc], 1)
    is_near = at_most("times the bare ingest's time", ours.seconds / bare.seconds, 1.3)
    return at_least("times as fast as by JDBC", jdbc.seconds / ours.seconds, 5) & is_near


def describe(bench: Bench) -> bool:
    """Describing many tables of DuckDB"""
    contenders = []
    for count in [500, 2000]:
        url = f"adbc:duckdb:{bench.folder}/tables_{count}.duckdb"
        output([bench.typehop, "copy", bench.source("tables", workloads.many_tables(count, 0)), url])
        contenders.append(Contender(f"{count:,} tables", partial(measure, [bench.typehop, "describe", url])))
    race(contenders, bench.repeats)
    return at_most("growth of the time for each", contenders[1].seconds / contenders[0].seconds / 4, 1.5)


SCENARIOS = [duckdb, describe]
