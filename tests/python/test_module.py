"""The module, as it is installed from its wheel."""

import datetime
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pytest
import typehop
from typehop._process import program

ORDERS = Path(__file__).parents[2] / "examples/orders.csv"
SLEEPERS = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"


def test_each_command_gives_its_report(tmp_path):
    assert "site-packages" in typehop.__file__
    target = tmp_path / "shop.db"
    assert typehop.assess(ORDERS, to="postgresql").ready
    assert "id BIGINT" in typehop.ddl(ORDERS, to="postgresql").statements[0]
    report = typehop.copy(ORDERS, target, verify=True)
    assert (report.rows, report.tables[0].verified.equal, report.findings[0].code) == (3, True, "stored_as_text")
    with sqlite3.connect(target) as database:
        database.execute("UPDATE orders SET customer = 'x' WHERE postcode = '00950'")
    with pytest.raises(typehop.Blocked) as differs:
        typehop.verify(ORDERS, target, key="id")
    assert (differs.value.findings[0].code, differs.value.report.tables[0].changed) == ("tables_differ", 1)
    assert typehop.sync(ORDERS, target, key=["id"]).tables[0].updated == 1
    assert typehop.verify(ORDERS, target).equal
    assert not typehop.assess(ORDERS, target).ready
    with pytest.raises(typehop.UsageError, match="tabel"):
        typehop.copy(ORDERS, target, tabel="orders")


def test_the_keywords_are_the_flags():
    commands = ["copy", "sync", "verify", "assess", "ddl"]
    helps = "".join(subprocess.check_output([program(), command, "--help-all"], text=True) for command in commands)
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ +(?:-., )?--([a-z-]+)", helps, re.MULTILINE)}
    flags -= {"help", "help_all", "json", "verbose", "quiet", "no_builtin_plugins", "every"}
    assert flags == {name.rstrip("_") for name in typehop.Options.__annotations__}


def test_rows_reach_each_library_and_come_back(postgresql):
    source, target = postgresql(), postgresql()
    source.sql("""CREATE TABLE t AS SELECT 1 id, 1.50::numeric(5,2) n, date '1500-02-28' d, 'é' s, ARRAY[1, NULL] a,
        timestamptz '2024-03-10 02:30:00.000001+00' z""")
    moment = datetime.datetime(2024, 3, 10, 2, 30, 0, 1, datetime.UTC)
    row = {"id": 1, "n": Decimal("1.50"), "d": datetime.date(1500, 2, 28), "s": "é", "a": [1, None], "z": moment}

    def rows():
        return typehop.read(source.url, table="t")

    reader = rows()
    frames = [pyarrow.table(rows()), polars.DataFrame(rows()), duckdb.from_arrow(reader)]
    frames.append(rows().read_pandas(types_mapper=pandas.ArrowDtype))
    assert frames[0].to_pylist() == frames[1].to_dicts() == [row]
    for at, frame in enumerate(frames):
        assert typehop.write(frame, target.url, table=f"t{at}", verify=True).rows == 1
        assert target.sql(f"SELECT to_jsonb(t) FROM t{at} t") == source.sql("SELECT to_jsonb(t) FROM t")


def test_a_value_that_arrow_cannot_hold_follows_the_policy(postgresql):
    source = postgresql()
    source.sql(
        "CREATE TABLE t AS SELECT CASE n WHEN 20000 THEN 'infinity' ELSE now()::date END d FROM generate_series(1, 20000) n"
    )
    with pytest.raises(typehop.Blocked, match="infinity"):
        typehop.read(source.url, table="t").read_all()
    with pytest.warns(typehop.LossWarning, match="values_nulled"):
        assert typehop.read(source.url, table="t", on_misfit="null").read_all()["d"].null_count == 1
    assert typehop.read(source.url, table="t", on_misfit="text").read_all()["d"][-1].as_py() == "infinity"
    with pytest.raises(typehop.Error, match="none"):
        typehop.read(source.url, table="none")


def test_data_that_fails_halfway_writes_nothing(tmp_path):
    def batches():
        yield pyarrow.record_batch({"n": [1]})
        raise KeyError("no more")

    reader = pyarrow.RecordBatchReader.from_batches(pyarrow.schema({"n": pyarrow.int64()}), batches())
    with pytest.raises(Exception, match="no more"):
        typehop.write(reader, tmp_path / "t.parquet")
    assert not list(tmp_path.iterdir())


def test_ctrl_c_rolls_back_and_no_command_line_has_the_password(postgresql):
    source, target = postgresql(), postgresql()
    script = "import os, typehop; typehop.copy(os.environ['A'], os.environ['B'], query='SELECT pg_sleep(60)::text s', into='t')"
    variables = {**os.environ, "A": source.url.replace("@", ":hunter2@"), "B": target.url}
    with subprocess.Popen([sys.executable, "-c", script], env=variables, stderr=subprocess.PIPE, text=True) as user:
        while source.sql(SLEEPERS) == "0":
            assert user.poll() is None
            time.sleep(0.05)
        children = Path(f"/proc/{user.pid}/task/{user.pid}/children").read_text().split()
        assert [Path(f"/proc/{child}/cmdline").read_text().split("\0")[1:] for child in children] == [["piped", ""]]
        user.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in user.stderr.read()
    assert (source.sql(SLEEPERS), target.sql("SELECT to_regclass('t')")) == ("0", "")


def test_progress_is_shown_when_asked(tmp_path, capsys):
    typehop.copy(ORDERS, tmp_path / "a.db", progress=True)
    assert "3 of about 3 rows" in capsys.readouterr().err


def test_what_pandas_keeps_in_metadata_is_written_or_told(tmp_path):
    frame = pandas.DataFrame({"v": ["a", "b"]}, index=pandas.RangeIndex(101, 103, name="id"))
    typehop.write(frame, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "id,v\n101,a\n102,b\n"
    with pytest.warns(typehop.LossWarning, match="index id"):
        typehop.write(pyarrow.Table.from_pandas(frame), tmp_path / "b.csv")
    with pytest.warns(typehop.LossWarning, match="pandas.period"):
        typehop.write(pandas.DataFrame({"v": pandas.period_range("2020-01", periods=2, freq="M")}), tmp_path / "c.csv")


def test_what_a_frame_would_lose_on_its_way_to_arrow_is_refused(tmp_path):
    noon, east = datetime.datetime(2020, 1, 1, 12), datetime.timezone(datetime.timedelta(hours=9))
    moments = [[noon.date(), noon], [noon, noon.replace(tzinfo=east)], [noon.time().replace(tzinfo=east)]]
    moments.append([pandas.Timestamp("2020-01-01 00:00:00.000000001")])
    frames = [pandas.DataFrame({"v": pandas.Series(values, dtype=object)}) for values in moments]
    frames.append(polars.DataFrame({"v": polars.Series([object()], dtype=polars.Object)}))
    frames += [duckdb.sql(f"SELECT {value} AS v") for value in ["1::UHUGEINT", "['01'::BIT]", "'01:00:00+02'::TIMETZ"]]
    for frame in frames:
        with pytest.raises(typehop.Blocked, match="column v"):
            typehop.write(frame, tmp_path / "a.csv")
    assert typehop.write(pandas.DataFrame({"v": [noon.date(), None]}), tmp_path / "a.csv").rows == 2
    labelled = polars.DataFrame({"v": polars.Series(["Object"], dtype=polars.Enum(["Object"]))})
    assert typehop.write(labelled, tmp_path / "b.csv").rows == 1


def test_an_empty_list_of_tables_is_not_all_of_them(tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    with pytest.raises(typehop.UsageError):
        typehop.copy(tmp_path / "a.csv", tmp_path / "a.db", table=[])
    assert typehop.copy(tmp_path / "a.csv", tmp_path / "a.db", table={"a"}).rows == 1
