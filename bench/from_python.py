"""The scenarios of the Python module. The benchmark's own program stands in for that of a wheel."""

import json
from functools import partial

import workloads
from servers import output
from setting import BENCH, Bench
from timing import Contender, at_least, measure, race


def script(bench: Bench, *words: str) -> list[str]:
    return [
        "env",
        f"PYTHONPATH={BENCH.parent / 'python'}",
        bench.python,
        str(BENCH / "python_jobs.py"),
        bench.typehop,
        *words,
    ]


def read(bench: Bench) -> bool:
    """Reading into pyarrow"""
    names = ["typehop", "connectorx", "adbc"]
    ours, *peers = (Contender(name, partial(measure, script(bench, name, bench.postgresql_events))) for name in names)
    race([ours, *peers], bench.repeats)
    return at_least("times as fast as the faster peer", min(peer.seconds for peer in peers) / ours.seconds, 1)


def spark(bench: Bench) -> bool:
    """Ten times the rows into Parquet, on Spark"""
    source, drivers = bench.source("tenfold", workloads.postgresql_events(bench.rows * 10)), bench.folder / "drivers"
    output([bench.typehop, "driver", "install", "postgresql", "--accept-license", f"--target={drivers}"])
    jars = ",".join(map(str, drivers.rglob("*.jar")))
    seconds = json.loads(
        output(script(bench, "spark", source, str(bench.folder), jars, str(bench.rows * 10))).splitlines()[-1]
    )
    print("  seconds:", seconds)
    bench.postgresql.renew("tenfold")
    return at_least("times as fast as Spark's JDBC", seconds["jdbc"] / seconds["typehop"], 1.5)


SCENARIOS = [read, spark]
