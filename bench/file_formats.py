"""The scenarios of dumps, workbooks and buckets."""

from functools import partial

import servers
import workloads
from setting import Bench
from timing import Contender, Run, at_least, at_most, measure, race

MOST_MEGABYTES = 150
SHEET_ROWS = 200_000


def dump(bench: Bench) -> bool:
    """A mysqldump into PostgreSQL, beside its restore"""
    once, tenfold, target = bench.folder / "once.sql", bench.folder / "tenfold.sql", bench.into_postgresql()
    login = ["--no-defaults", "--host=127.0.0.1", f"--port={bench.mariadb.port}", "--user=root"]
    measure([servers.program("mariadb-dump"), *login, bench.mariadb_events.rsplit("/")[-1]], printed=once)

    def restore() -> Run:
        bench.mariadb.renew("target")
        return measure([servers.program("mariadb"), *login, "target"], given=once)

    ours, peer = (
        bench.copier("typehop", [bench.typehop, "copy", str(once), target.location], target),
        Contender("mariadb", restore),
    )
    race([ours, peer], bench.repeats)
    with tenfold.open("wb") as output:
        for turn in range(10):
            with once.open("rb") as lines:
                output.writelines(line for line in lines if turn == 0 or line.startswith((b"INSERT", b"(")))
    large = bench.scaled("ten times the rows, into Parquet", str(tenfold), bench.into_parquet())
    race([large], 1)
    tenfold.unlink()
    is_small = at_most("peak MB", max(ours.megabytes, large.megabytes), MOST_MEGABYTES)
    return at_least("times as fast as the restore", peer.seconds / ours.seconds, 1) & is_small


def workbook(bench: Bench) -> bool:
    """Reading a workbook, beside pandas with openpyxl"""
    columns = "id, customer, price, weight, paid, due, region, contact"
    sheets = "".join(f"CREATE TABLE sheet_{at} AS SELECT {columns} FROM events;" for at in range(10))
    source = bench.source("sheets", workloads.postgresql_events(min(SHEET_ROWS, bench.rows)) + sheets)
    one, ten = bench.folder / "one.xlsx", bench.folder / "ten.xlsx"
    writers = [
        Contender(f"writing {path.name}", partial(measure, [bench.typehop, "copy", source, path, f"--table={tables}"]))
        for path, tables in [(one, "sheet_0"), (ten, "sheet_*")]
    ]
    race(writers, 1)
    ours = bench.scaled("typehop, into Parquet", str(one), bench.into_parquet())
    script = "import sys, pandas; pandas.read_excel(sys.argv[1], engine='openpyxl')"
    peer = Contender("pandas", partial(measure, [bench.python, "-c", script, one]))
    large = bench.scaled("ten such sheets, into SQLite", str(ten), bench.into_sqlite())
    race([ours], bench.repeats)
    race([peer, large], 1)
    is_small = at_most("peak MB", max(each.megabytes for each in [ours, large, *writers]), MOST_MEGABYTES)
    return at_least("times as fast as pandas", peer.seconds / ours.seconds, 5) & is_small


def bucket(bench: Bench) -> bool:
    """Ten times the rows, to S3 and back"""
    source = bench.postgresql_events
    bench.postgresql.sql("events", workloads.postgresql_repeated(10))
    with servers.minio() as variables:

        def copier(name: str, *words: str) -> Contender:
            return Contender(name, partial(measure, ["env", *variables, bench.typehop, "copy", *words]))

        copies = []
        for key in ["s3://bench/events.parquet", "s3://bench/events.csv"]:
            copies.append(copier(f"to {key}", source, key, "--table=events_10"))
            copies.append(copier(f"from {key}", key, str(bench.folder / "back.parquet"), "--mode=replace"))
        race(copies, 1)
    return at_most("peak MB", max(copy.megabytes for copy in copies), MOST_MEGABYTES)


SCENARIOS = [dump, workbook, bucket]
