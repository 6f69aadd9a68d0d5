"""What `from_python.py` times: `python_jobs.py PROGRAM JOB SOURCE …`. A library is imported only if it is used."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module

QUERY = "SELECT * FROM events"
SLICES = 8


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return round(time.perf_counter() - start, 2)


def plan(source: str, folder: str) -> None:
    """The driver's own work before the tasks: it prints them, and gives up when it is told nothing."""
    words = ["copy", source, f"{folder}/none/", "--target-format=parquet", "--table=events", f"--slices={SLICES}"]
    ended = subprocess.run([os.environ["TYPEHOP_PROGRAM"], *words], input=b"", capture_output=True, check=False)
    if len(json.loads(ended.stdout.splitlines()[0])) != SLICES:
        sys.exit("slices are missing")


def on_spark(source: str, folder: str, jars: str, rows: str) -> None:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = import_module("pyspark.sql").SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    spark = builder.config("spark.jars", jars).config("spark.driver.host", "127.0.0.1").getOrCreate()
    ours = import_module("typehop.spark")
    spark.sparkContext.parallelize(range(2), 2).map(str).collect()

    def by_jdbc() -> None:
        url, settings = (
            "jdbc:postgresql://" + source.split("@")[1],
            {"user": "bench", "fetchsize": "10000", "driver": "org.postgresql.Driver"},
        )
        spark.read.jdbc(url, "events", "id", 1, int(rows) + 1, SLICES, properties=settings).write.parquet(
            f"{folder}/jdbc"
        )

    seconds = {
        "typehop": timed(lambda: ours.copy(spark, source, f"{folder}/ours/", table="events", slices=SLICES)),
        "jdbc": timed(by_jdbc),
        "typehop, 8 times the slices": timed(
            lambda: ours.copy(spark, source, f"{folder}/finer/", table="events", slices=8 * SLICES)
        ),
        "only planning": timed(lambda: plan(source, folder)),
    }
    if {spark.read.parquet(f"{folder}/{name}").count() for name in ["ours", "jdbc"]} != {int(rows)}:
        sys.exit("rows are missing")
    print(json.dumps(seconds))


def main(program: str, job: str, source: str, *more: str) -> None:
    if job == "connectorx":
        import_module("connectorx").read_sql(source, QUERY, return_type="arrow")
    elif job == "adbc":
        with import_module("adbc_driver_postgresql.dbapi").connect(source) as connection, connection.cursor() as cursor:
            cursor.execute(QUERY)
            cursor.fetch_arrow_table()
    else:
        os.environ["TYPEHOP_PROGRAM"] = program
        if job == "spark":
            on_spark(source, *more)
        else:
            import_module("typehop").read(source, table="events").read_all()


if __name__ == "__main__":
    main(*sys.argv[1:])
