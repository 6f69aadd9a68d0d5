"""Keywords, and the flags that they stand for."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, TypedDict

from ._reports import Report, UsageError, failure

# A URL, a path, or `@name` for a saved connection.
Location = str | os.PathLike[str]
Names = str | Collection[str]
Pairs = Mapping[str, str]
Format = Literal["csv", "tsv", "json", "jsonl", "xlsx", "parquet", "orc", "arrow"]


class Options(TypedDict, total=False):
    """The flags of all the commands. `typehop COMMAND --help-all` says which a command takes, and what each does."""

    table: Names
    exclude: Names
    skip_column: Names
    query: str
    into: str
    keep_schemas: bool
    tables_only: bool
    key: Names

    mode: Literal["create", "append", "replace", "upsert"]
    on_misfit: Literal["stop", "text", "null", "reject"]
    rejects: Location
    max_rejects: int
    left_out: Location
    resume: bool
    keep_going: bool
    evolve: bool
    dry_run: bool
    verify: bool
    jobs: int
    strict: bool
    allow: Names

    spec: Location
    column_type: Pairs
    cast_to_string: Names
    ignore_string_format: Names

    source_user: str
    source_option: Pairs
    source_attribute: Pairs
    source_schema: str
    source_connect_sql: str
    source_dialect: str
    source_driver_class: str
    source_ssh: str
    source_ssh_key: Location

    target_user: str
    target_option: Pairs
    target_attribute: Pairs
    target_schema: str
    target_connect_sql: str
    target_dialect: str
    target_driver_class: str
    target_ssh: str
    target_ssh_key: Location

    source_format: Format
    infer: Literal["all", "first", "text"]
    read_as: Pairs
    encoding: str
    delimiter: str
    no_quotes: bool
    no_header: bool
    skip_lines: int
    null: Names
    null_in: Pairs
    blank_rows: Literal["skip", "keep"]
    decimal: Literal["point", "comma"]
    date_order: Literal["dmy", "mdy"]
    date_format: Pairs
    money: Names
    backslashes: bool
    binary_as_text: bool
    json_key: str
    files_are: Literal["tables", "parts"]

    target_format: Format
    target_delimiter: str
    target_null: str
    target_no_header: bool
    excel: bool
    codec: Literal["snappy", "zstd", "gzip", "lz4", "none"]
    row_group_rows: int
    partition_by: Names

    quote_all: bool
    lower_case: bool
    upper_case: bool
    fold_reserved_words: bool
    no_boolean: bool
    no_timestamp: bool

    to: Names
    server_version: str
    no_samples: bool
    emit_spec: Location
    out: Location
    structure: bool
    diff: Location

    from_: str
    location: str
    server: str
    stored_as: Literal["parquet", "orc"]
    write_only: bool
    no_external: bool


def words(command: str, ends: Sequence[Location], options: Mapping[str, object]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            flags.append(flag)
        elif isinstance(value, Mapping):
            flags += [f"{flag}={key}={each}" for key, each in value.items()]
        elif isinstance(value, Collection) and not isinstance(value, str):
            if name == "table" and len(value) == 0:
                raise UsageError(Report(failure("usage", "`table` names no table", "leave it out to take every table")))
            flags += [f"{flag}={each}" for each in value]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return [command, *flags, "--", *(os.fspath(end) for end in ends)]
