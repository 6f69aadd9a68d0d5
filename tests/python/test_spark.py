"""Real Spark: in local mode, and as a cluster of two workers on loopback."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path

import pyspark
import pytest
import servers
import typehop
import typehop.spark
from pyspark.sql import SparkSession

SKEWED = """CREATE TABLE t (id bigint PRIMARY KEY, n numeric(65,30), d date, at time, u uuid); CREATE INDEX by_day ON t (d);
    INSERT INTO t SELECT n::bigint * n * n, 1 / 3.0 + n, date '1500-02-28' + n, '01:02:03.000004', gen_random_uuid()
    FROM generate_series(1, 4000) n"""
DIGEST = "SELECT count(*), md5(string_agg(t::text, '' ORDER BY id)) FROM t"
TABLES = "SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname = 'public'"


@contextmanager
def session(master, folder, **settings):
    builder = (
        SparkSession.builder.master(master).config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1")
    )
    builder = builder.config("spark.eventLog.enabled", "true").config("spark.eventLog.dir", str(folder))
    spark = builder.config("spark.eventLog.compress", "false").config(map=settings).getOrCreate()
    try:
        yield spark
    finally:
        spark.stop()


class TestLocalMode:
    @pytest.fixture(scope="class")
    @classmethod
    def spark(cls, tmp_path_factory):
        with session("local[2]", tmp_path_factory.mktemp("events")) as spark:
            yield spark

    def test_a_table_arrives_with_its_keys_and_differences_are_summed(self, spark, postgresql):
        source, target = postgresql(), postgresql()
        source.sql(SKEWED)
        report = typehop.spark.copy(spark, source.url, target.url, table="t", slices=4, verify=True, strict=True)
        assert (report.rows, report.tables[0].verified.source_rows) == (4000, 4000)
        assert (target.sql(DIGEST), target.sql(TABLES)) == (source.sql(DIGEST), "t")
        assert typehop.verify(source.url, target.url, structure=True).equal
        assert typehop.spark.verify(spark, source.url, target.url, table="t", slices=3).tables[0].target_rows == 4000
        target.sql("UPDATE t SET n = 0 WHERE id IN (1, 64000000000); INSERT INTO t (id) VALUES (-1)")
        with pytest.raises(typehop.Blocked) as differs:
            typehop.spark.verify(spark, source.url, target.url, table="t", slices=3)
        assert (differs.value.report.tables[0].changed, differs.value.report.tables[0].extra) == (2, 1)
        assert [finding.count for finding in differs.value.findings if finding.code == "tables_differ"] == [3]

    def test_what_a_trigger_changes_is_not_verified(self, spark, postgresql):
        source, target = postgresql(), postgresql()
        source.sql("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 4), 'a'")
        target.sql("""CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE texts (id text PRIMARY KEY, v text);
            CREATE FUNCTION up() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN new.v = upper(new.v); RETURN new; END$$;
            CREATE TRIGGER up BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION up()""")
        for mode in ["append", "replace"]:
            with pytest.raises(typehop.Blocked):
                typehop.spark.copy(spark, source.url, target.url, table="t", slices=2, mode=mode, verify=True)
        source.sql("UPDATE t SET v = 'B'")
        report = typehop.spark.copy(spark, source.url, target.url, table="t", slices=2, mode="replace", verify=True)
        assert report.tables[0].verified.equal
        with pytest.raises(typehop.UsageError, match="one slice"):
            typehop.spark.verify(spark, source.url, target.url, table="t", into="texts", slices=2)

    def test_slices_are_even_and_spark_reads_what_they_wrote(self, spark, postgresql, tmp_path):
        source = postgresql()
        source.sql(SKEWED)
        typehop.spark.copy(spark, source.url, f"{tmp_path}/t/", table="t", slices=4)
        assert [typehop.read(part).read_all().num_rows for part in sorted((tmp_path / "t").iterdir())] == [1000] * 4
        for frame in [
            spark.read.parquet(str(tmp_path / "t")),
            typehop.spark.read(spark, source.url, table="t", slices=2),
        ]:
            first = frame.selectExpr("n", "string(d)", "at").where("id = 1").first()
            assert (frame.count(), Decimal(first[0]), *first[1:]) == (
                4000,
                Decimal(source.sql("SELECT n FROM t WHERE id = 1")),
                "1500-03-01",
                "01:02:03.000004",
            )

    def test_a_failed_job_leaves_the_target_and_policies_are_counted(self, spark, postgresql, mariadb, tmp_path):
        source, target = postgresql(), mariadb()
        source.sql(SKEWED)
        typehop.spark.copy(spark, source.url, target.url, table="t", slices=2)
        typehop.spark.copy(spark, source.url, f"{tmp_path}/t/", table="t", slices=2)
        before = {part: part.read_bytes() for part in tmp_path.rglob("*") if part.is_file()}
        source.sql("UPDATE t SET d = 'infinity' WHERE id IN (1, 64000000000); DELETE FROM t WHERE id = 8")
        for place in [target.url, f"{tmp_path}/t/"]:
            with pytest.raises(typehop.Blocked, match="infinity"):
                typehop.spark.copy(spark, source.url, place, table="t", slices=2, mode="replace")
        with pytest.raises(typehop.Blocked, match="infinity"):
            typehop.spark.read(spark, source.url, table="t", slices=2)
        assert (target.sql("SELECT count(*) FROM t"), target.sql("SHOW TABLES")) == ("4000", "t")
        assert before == {part: part.read_bytes() for part in tmp_path.rglob("*") if part.is_file()}
        report = typehop.spark.copy(
            spark, source.url, target.url, table="t", slices=2, mode="replace", on_misfit="null"
        )
        assert (report.rows, report.tables[0].nulled) == (3999, {"d": 2})
        assert [finding.count for finding in report.findings if finding.code == "values_nulled"] == [2]

    def test_options_and_shapes_give_what_a_plain_copy_gives(self, spark, postgresql, tmp_path):
        source, target = postgresql(), postgresql()
        source.sql("""CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t, secret text); CREATE TABLE heir () INHERITS (t);
            INSERT INTO t SELECT n, nullif(n + 1, 13), 'x' FROM generate_series(1, 12) n; INSERT INTO heir VALUES (99)""")
        target.sql("CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t)")
        both = {"table": "t", "slices": 3, "verify": True}
        typehop.spark.copy(spark, source.url, target.url, mode="append", skip_column="secret", **both)
        assert target.sql("SELECT count(*) FROM t") == "12"
        (spec := tmp_path / "spec.yaml").write_text(
            'fields: {require: {up: {expression: "rank() over (order by id)"}}}'
        )
        typehop.spark.copy(spark, source.url, f"{tmp_path}/ranks/", spec=spec, **both)
        assert sorted(typehop.read(tmp_path / "ranks").read_all()["up"].to_pylist()) == list(range(1, 13))
        assert typehop.verify(source.url, f"{tmp_path}/ranks/", table="t", spec=spec).equal
        typehop.spark.copy(spark, source.url, target.url, into="loud", upper_case=True, **both)
        assert target.sql('SELECT count("ID") FROM "LOUD"') == "12"
        with pytest.raises(typehop.UsageError, match="one file"):
            typehop.spark.copy(spark, source.url, tmp_path / "a.db", **both)

    def test_slices_never_choose_types_of_their_own(self, spark, tmp_path):
        with sqlite3.connect(tmp_path / "a.db") as source:
            source.executescript(
                "CREATE TABLE t (id integer PRIMARY KEY, v); INSERT INTO t VALUES (1, 1), (2, 2), (3, 'a'), (4, 'b')"
            )
        for call in [
            lambda: typehop.spark.copy(spark, tmp_path / "a.db", f"{tmp_path}/t/", table="t", slices=2).rows,
            lambda: typehop.spark.read(spark, tmp_path / "a.db", table="t", slices=2).count(),
        ]:
            with pytest.raises(typehop.Blocked):
                call()

    def test_a_bucket_holds_the_parts_of_one_job(self, spark, postgresql, monkeypatch):
        source, run_all = postgresql(), typehop.spark._run_all
        source.sql("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 4)")
        source.sql("CREATE TABLE rival (id int PRIMARY KEY); INSERT INTO rival VALUES (9)")

        def copy(table):
            return typehop.spark.copy(spark, source.url, "s3://bench/t/", table=table, slices=2, mode="replace")

        def after_a_rival(*given):
            monkeypatch.setattr(typehop.spark, "_run_all", run_all)
            copy("rival")
            return run_all(*given)

        with servers.minio() as variables:
            for variable in variables:
                monkeypatch.setenv(*variable.split("="))
            typehop.copy(source.url, "s3://bench/t/_typehop_killed/part-00000.parquet", table="t")
            monkeypatch.setattr(typehop.spark, "_run_all", after_a_rival)
            with pytest.raises(typehop.Blocked, match="appeared"):
                copy("t")
            assert typehop.read("s3://bench/t/").read_all()["id"].to_pylist() == [9]
            with pytest.raises(typehop.Error):
                typehop.read("s3://bench/t/_typehop_killed/part-00000.parquet")
            assert (copy("t").rows, typehop.read("s3://bench/t/").read_all().num_rows) == (4, 4)

    def test_a_task_that_keeps_failing_is_an_error_of_ours(self, spark, postgresql):
        source, target = postgresql(), postgresql()
        source.sql("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(0, 3)")
        source.sql("CREATE VIEW v AS SELECT id, 1 / id AS share FROM t")
        with pytest.raises(typehop.Error, match="division by zero"):
            typehop.spark.copy(spark, source.url, target.url, table="v", slices=2)
        assert target.sql(TABLES) == ""

    def test_a_change_is_unseen_in_a_shared_snapshot_and_a_blocker_without_one(
        self, spark, postgresql, mariadb, monkeypatch
    ):
        run_all = typehop.spark._run_all
        for source in [postgresql(), mariadb()]:
            source.sql(
                "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0), (2, 0), (3, 0), (4, 0)"
            )
            target = postgresql()

            def changed_first_and_run_twice(*given, source=source):
                source.sql("UPDATE t SET n = 1")
                run_all(*given)
                return run_all(*given)

            monkeypatch.setattr(typehop.spark, "_run_all", changed_first_and_run_twice)
            if source.url.startswith("postgresql"):
                typehop.spark.copy(spark, source.url, target.url, table="t", slices=2)
                assert target.sql("SELECT count(*), sum(n) FROM t") == "4|0"
            else:
                with pytest.raises(typehop.Blocked, match="changed while"):
                    typehop.spark.copy(spark, source.url, target.url, table="t", slices=2)
                assert target.sql(TABLES) == ""

    def test_a_plugin_of_the_driver_reaches_the_tasks(self, spark, postgresql, tmp_path, monkeypatch):
        (tmp_path / "acme").mkdir()
        (tmp_path / "acme/plugin.toml").write_text(
            'id = "acme"\nversion = "1.0.0"\n[[dialect]]\nid = "ACME"\nname = "Acme"\nextends = "POSTGRESQL"\n'
        )
        monkeypatch.setenv("TYPEHOP_PLUGIN_FOLDERS", str(tmp_path))
        source, target = postgresql(), postgresql()
        source.sql(SKEWED)
        assert (
            typehop.spark.copy(spark, source.url, target.url, table="t", slices=2, source_dialect="acme").rows == 4000
        )


def descendants(process):
    children = [
        int(child) for task in Path(f"/proc/{process}/task").glob("*/children") for child in task.read_text().split()
    ]
    return [process, *(each for child in children for each in descendants(child))]


def kill(process):
    for each in descendants(process.pid) if process.poll() is None else []:
        os.kill(each, signal.SIGKILL)
    process.wait()


def test_a_job_outlives_a_killed_worker_and_logs_no_password(postgresql, tmp_path):
    source, target, port = postgresql(), postgresql(), servers.free_port()
    source.sql(SKEWED)
    # Each slice's rows wait in their table, unfinished, for as long as the gate is shut.
    target.sql("""CREATE SEQUENCE gate; CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE (SELECT last_value FROM gate) = 1 LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN NULL; END $$;
        CREATE FUNCTION arm() RETURNS event_trigger LANGUAGE plpgsql AS $$ DECLARE made text; BEGIN
          FOR made IN SELECT object_identity FROM pg_event_trigger_ddl_commands() WHERE object_type = 'table' AND object_identity ~ 'public.t_typehop' LOOP
            EXECUTE format('CREATE TRIGGER wait AFTER INSERT ON %s EXECUTE FUNCTION wait()', made); END LOOP; END $$;
        CREATE EVENT TRIGGER arm ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION arm()""")
    launcher = [str(Path(pyspark.__file__).parent / "bin/spark-class")]
    variables = {
        **os.environ,
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_DAEMON_MEMORY": "256m",
        "SPARK_SCALA_VERSION": "2.13",
    }
    place = ["--host", "127.0.0.1", "--webui-port", "0"]
    with ExitStack() as stack:

        def start(*words, **more):
            log = stack.enter_context((tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log").open("w"))
            process = subprocess.Popen([*launcher, *words], env={**variables, **more}, stdout=log, stderr=log)
            stack.callback(kill, process)
            return process

        master = f"spark://127.0.0.1:{port}"
        start(
            "org.apache.spark.deploy.master.Master",
            *place,
            "--port",
            str(port),
            SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false",
        )
        worker = ["org.apache.spark.deploy.worker.Worker", *place, "--cores", "1", "--memory", "600m"]
        workers = [start(*worker, "--work-dir", str(tmp_path / name), master) for name in "ab"]
        deadline = time.monotonic() + 120
        while (tmp_path / "0.log").read_text().count("Registering worker") < 2:
            assert time.monotonic() < deadline, (tmp_path / "0.log").read_text()
            time.sleep(0.2)

        def kill_one_in_mid_job():
            sleepers = (
                "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
            )
            while target.sql(sleepers) != "2" and time.monotonic() < deadline + 60:
                time.sleep(0.1)
            kill(workers[0])
            target.sql("SELECT setval('gate', 2)")

        killer = threading.Thread(target=kill_one_in_mid_job)
        with session(
            master, tmp_path, **{"spark.executor.memory": "512m", "spark.pyspark.python": sys.executable}
        ) as spark:
            killer.start()
            report = typehop.spark.copy(spark, source.url.replace("@", ":hunter2@"), target.url, table="t", slices=4)
        killer.join()
    assert (report.rows, target.sql(DIGEST), target.sql(TABLES)) == (4000, source.sql(DIGEST), "t")
    logs = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"ExecutorLostFailure" in logs or b"Python worker exited" in logs
    assert b"hunter2" not in logs
