"""Copy the table `events` as a user of ADBC or connectorx would: `library_copy.py adbc|connectorx SOURCE TARGET`.

`peers.py` runs this with the Python that has the libraries. Each is imported only if it is used, as imports are timed.
"""

import os
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

QUERY = "SELECT * FROM events"


def into_duckdb(batches: Any, target: str) -> None:
    manager = import_module("adbc_driver_manager.dbapi")
    # The manager forgets an entry point that is given with a manifest.
    manifest = tomllib.loads(Path(os.environ["ADBC_DRIVER_PATH"], "duckdb.toml").read_text())
    connection = manager.connect(
        driver=manifest["Driver"]["shared"], entrypoint="duckdb_adbc_init", db_kwargs={"path": target}
    )
    with connection, connection.cursor() as cursor:
        cursor.adbc_ingest("events", batches, mode="create")
        connection.commit()
        cursor.execute("ALTER TABLE events ADD PRIMARY KEY (id)")
        connection.commit()


def write(batches: Any, target: str) -> None:
    if target.endswith(".parquet"):
        with import_module("pyarrow.parquet").ParquetWriter(target, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return
    if target.endswith(".duckdb"):
        into_duckdb(batches, target)
        return
    driver = import_module(f"adbc_driver_{'sqlite' if target.endswith('.db') else 'postgresql'}.dbapi")
    with driver.connect(target) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("events", batches, mode="create")
        connection.commit()


def main(library: str, source: str, target: str) -> None:
    if library == "connectorx":
        write(import_module("connectorx").read_sql(source, QUERY, return_type="arrow_stream"), target)
        return
    with import_module("adbc_driver_postgresql.dbapi").connect(source) as connection, connection.cursor() as cursor:
        cursor.execute(QUERY)
        write(cursor.fetch_record_batch(), target)


if __name__ == "__main__":
    main(*sys.argv[1:])
