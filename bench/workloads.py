"""The tables and the requests that `peers.py` times. Every value is a function of its row's number."""

import json
import random
from collections.abc import Iterator

# Each column's name, then its type and its value for row `n` in PostgreSQL, and the same in MariaDB.
EVENTS = [
    ("id", "bigint PRIMARY KEY", "n", "bigint PRIMARY KEY", "n"),
    ("customer", "integer", "n * 6151 % 99991", "int", "n * 6151 % 99991"),
    ("price", "numeric(12,2)", "n * 393241 % 99999989 / 100.0", "decimal(12,2)", "n * 393241 % 99999989 / 100.0"),
    ("weight", "double precision", "abs(sin(n))", "double", "abs(sin(n))"),
    ("paid", "boolean", "n % 4 = 1", "boolean", "n % 4 = 1"),
    ("due", "date", "date '2018-03-01' + (n % 2000)::integer", "date", "DATE '2018-03-01' + INTERVAL n % 2000 DAY"),
    (
        "placed",
        "timestamp(6)",
        "timestamp '2018-03-01' + n * 83000013 * interval '1 microsecond'",
        "datetime(6)",
        "TIMESTAMP '2018-03-01 00:00:00' + INTERVAL n * 83000013 MICROSECOND",
    ),
    (
        "region",
        "varchar(8)",
        "substr('CAMXESITKRAUZASE', (n % 8)::integer * 2 + 1, 2)",
        "varchar(8)",
        "substr('CAMXESITKRAUZASE', n % 8 * 2 + 1, 2)",
    ),
    (
        "contact",
        "varchar(64)",
        "concat('shop', n * 6151 % 99991, '@example.org')",
        "varchar(64)",
        "concat('shop', n * 6151 % 99991, '@example.org')",
    ),
    (
        "remark",
        "varchar(200)",
        "CASE WHEN n % 10 <> 7 THEN rpad('seen ', 37 + (n % 65)::integer, md5(concat(-n))) END",
        "varchar(200)",
        "CASE WHEN n % 10 <> 7 THEN rpad('seen ', 37 + n % 65, md5(concat(-n))) END",
    ),
    (
        "token",
        "uuid",
        "concat(left(md5(concat(n)), 12), '4abc9', right(md5(concat(n)), 15))::uuid",
        "uuid",
        "concat(left(md5(concat(n)), 12), '4abc9', right(md5(concat(n)), 15))",
    ),
    (
        "details",
        "json",
        """concat('{"n": ', n % 997, ', "bin": "b', n % 47, '"}')::json""",
        "json",
        """concat('{"n": ', n % 997, ', "bin": "b', n % 47, '"}')""",
    ),
]
EVENTS_TABLE = f"CREATE TABLE events ({', '.join(f'{column[0]} {column[1]}' for column in EVENTS)});"


def postgresql_events(rows: int) -> str:
    values = ", ".join(column[2] for column in EVENTS)
    return f"""{EVENTS_TABLE} INSERT INTO events SELECT {values} FROM generate_series(1::bigint, {rows}) n;
        VACUUM (FREEZE, ANALYZE) events;"""


def postgresql_changed_events(rows: int, changed: int) -> str:
    """So many rows, evenly spread, have another price."""
    step = rows // changed
    return f"""{postgresql_events(rows)} UPDATE events SET price = price + 1 WHERE id % {step} = 0
        AND id <= {step * changed}; VACUUM (FREEZE, ANALYZE) events;"""


def mariadb_events(rows: int) -> str:
    columns = ", ".join(f"{column[0]} {column[3]}" for column in EVENTS)
    values = ", ".join(column[4] for column in EVENTS)
    return f"""CREATE TABLE events ({columns});
        INSERT INTO events SELECT {values} FROM (SELECT CAST(seq AS SIGNED) n FROM seq_1_to_{rows}) numbers;"""


def postgresql_repeated(times: int) -> str:
    """A view that has each row so many times, and takes no time to fill."""
    turns = " UNION ALL ".join(["SELECT * FROM events"] * times)
    return f"CREATE OR REPLACE VIEW events_{times} AS {turns};"


def mariadb_repeated(times: int) -> str:
    """MariaDB would first write a view with UNION out to a temporary table."""
    return f"CREATE OR REPLACE VIEW events_{times} AS SELECT events.* FROM seq_1_to_{times}, events;"


def large_values(rows: int) -> str:
    """Each row has a megabyte of text that does not compress well."""
    text = "SELECT string_agg(md5(concat(part)), '') AS body FROM generate_series(1, 32768) part"
    return f"""CREATE TABLE large (id integer PRIMARY KEY, body text);
        ALTER TABLE large ALTER body SET STORAGE EXTERNAL;
        INSERT INTO large SELECT n, concat(n, body) FROM ({text}) once, generate_series(1, {rows}) n;"""


def huge_value(megabytes: int) -> str:
    text = "SELECT string_agg(md5(concat(part)), '') FROM generate_series(1, 31250) part"
    return f"""CREATE TABLE huge (id integer PRIMARY KEY, body text); ALTER TABLE huge ALTER body SET STORAGE EXTERNAL;
        INSERT INTO huge VALUES (1, repeat(({text}), {megabytes}));"""


def wide_table(columns: int, rows: int) -> str:
    kinds = ["(n + {at})::integer", "concat('v', (n + {at}) % 90)", "(n / ({at} + 1.0))::real", "n % ({at} + 2) = 0"]
    values = ", ".join(f"{kinds[at % len(kinds)].format(at=at)} AS c{at}" for at in range(columns))
    return f"CREATE TABLE wide AS SELECT {values} FROM generate_series(1, {rows}) n; VACUUM FREEZE wide;"


def many_tables(tables: int, rows: int) -> str:
    table = """CREATE TABLE t{at} (id integer PRIMARY KEY, name varchar(40), price numeric(10,2));
        INSERT INTO t{at} SELECT n, md5(concat(n)), n FROM generate_series(1, {rows}) n;"""
    return "SET synchronous_commit = off;" + "".join(table.format(at=at, rows=rows) for at in range(tables))


COLUMN_TYPES = {
    "postgresql": ["numeric({digits},{scale})", "varchar({length})", "timestamptz({scale})", "jsonb", "int8", "uuid"],
    "mysql": ["decimal({digits},{scale})", "varchar({length})", "datetime({scale})", "int unsigned", "mediumtext"],
    "oracle": ["NUMBER({digits},{scale})", "VARCHAR2({length})", "TIMESTAMP({scale})", "DATE", "RAW({length})"],
    "sqlserver": ["decimal({digits},{scale})", "nvarchar({length})", "datetime2({scale})", "bit", "money"],
}


def type_requests(count: int, dialects: list[str]) -> Iterator[str]:
    """Reads, writes and maps in equal parts, with random sizes, into every dialect."""
    chance = random.Random(1)
    for _ in range(count):
        digits, scale, length = chance.randint(7, 38), chance.randint(0, 6), chance.randint(1, 2000)
        source, target = chance.choice(list(COLUMN_TYPES)), chance.choice(dialects)
        column_type = chance.choice(COLUMN_TYPES[source]).format(digits=digits, scale=scale, length=length)
        values: list[dict[str, object]] = [
            {"type": "String", "length": length},
            {"type": "Number", "length": digits - scale, "precision": scale},
            {"type": "Integer", "length": digits // 2},
            {"type": chance.choice(["Timestamp", "Boolean", "Binary", "JSON", "UUID"])},
        ]
        requests: list[dict[str, object]] = [
            {"op": "read", "dialect": source, "column_type": column_type},
            {"op": "write", "dialect": target, **chance.choice(values)},
            {"op": "map", "from": source, "to": target, "column_type": column_type},
        ]
        yield json.dumps(chance.choice(requests)) + "\n"
