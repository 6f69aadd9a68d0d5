//! <https://www.postgresql.org/docs/current/datatype.html>

use typehop_plugin::Special::*;
use typehop_plugin::*;

use crate::{adbc, catalog, expressions, jdbc, merging, objects, partitions, user_types};

const LARGEST_FIELD: u64 = 1 << 30;
const LONGEST_VARCHAR: u64 = 10_485_760;
const LONGEST_BIT_STRING: u64 = 8 * LONGEST_VARCHAR;
const MOST_MONTHS: i64 = 1 << 31;
const FIRST_DAY: Moment = Moment::day(-4713, 11, 24);

/// Built in, and moved as the text that the server prints.
const OPAQUE: &str = "BOX CIRCLE LINE LSEG PATH POINT POLYGON MACADDR MACADDR8 XML TSQUERY TSVECTOR JSONPATH PG_LSN \
    PG_SNAPSHOT TXID_SNAPSHOT INT4RANGE INT8RANGE NUMRANGE DATERANGE TSRANGE TSTZRANGE INT4MULTIRANGE INT8MULTIRANGE \
    NUMMULTIRANGE DATEMULTIRANGE TSMULTIRANGE TSTZMULTIRANGE";

const RESERVED: &str = "ALL ANALYSE ANALYZE AND ANY ARRAY AS ASC ASYMMETRIC AUTHORIZATION BINARY BOTH CASE CAST CHECK \
    COLLATE COLLATION COLUMN CONCURRENTLY CONSTRAINT CREATE CROSS CURRENT_CATALOG CURRENT_DATE CURRENT_ROLE \
    CURRENT_SCHEMA CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DEFAULT DEFERRABLE DESC DISTINCT DO ELSE END EXCEPT \
    FALSE FETCH FOR FOREIGN FREEZE FROM FULL GRANT GROUP HAVING ILIKE IN INITIALLY INNER INTERSECT INTO IS ISNULL JOIN \
    LATERAL LEADING LEFT LIKE LIMIT LOCALTIME LOCALTIMESTAMP NATURAL NOT NOTNULL NULL OFFSET ON ONLY OR ORDER OUTER \
    OVERLAPS PLACING PRIMARY REFERENCES RETURNING RIGHT SELECT SESSION_USER SIMILAR SOME SYMMETRIC SYSTEM_USER TABLE \
    TABLESAMPLE THEN TO TRAILING TRUE UNION UNIQUE USER USING VARIADIC VERBOSE WHEN WHERE WINDOW WITH";

/// A table of such a name could be made, but a statement that names it without its schema would reach the server's own.
const CATALOGS: &str = "pg_aggregate pg_aios pg_am pg_amop pg_amproc pg_attrdef pg_attribute pg_auth_members \
    pg_authid pg_available_extension_versions pg_available_extensions pg_backend_memory_contexts pg_cast pg_class \
    pg_collation pg_config pg_constraint pg_conversion pg_cursors pg_database pg_db_role_setting pg_default_acl \
    pg_depend pg_description pg_enum pg_event_trigger pg_extension pg_file_settings pg_foreign_data_wrapper \
    pg_foreign_server pg_foreign_table pg_group pg_hba_file_rules pg_ident_file_mappings pg_index pg_indexes \
    pg_inherits pg_init_privs pg_language pg_largeobject pg_largeobject_metadata pg_locks pg_matviews pg_namespace \
    pg_opclass pg_operator pg_opfamily pg_parameter_acl pg_partitioned_table pg_policies pg_policy \
    pg_prepared_statements pg_prepared_xacts pg_proc pg_publication pg_publication_namespace pg_publication_rel \
    pg_publication_tables pg_range pg_replication_origin pg_replication_origin_status pg_replication_slots pg_rewrite \
    pg_roles pg_rules pg_seclabel pg_seclabels pg_sequence pg_sequences pg_settings pg_shadow pg_shdepend \
    pg_shdescription pg_shmem_allocations pg_shmem_allocations_numa pg_shseclabel pg_statistic pg_statistic_ext \
    pg_statistic_ext_data pg_stats pg_stats_ext pg_stats_ext_exprs pg_subscription pg_subscription_rel pg_tables \
    pg_tablespace pg_timezone_abbrevs pg_timezone_names pg_transform pg_trigger pg_ts_config pg_ts_config_map \
    pg_ts_dict pg_ts_parser pg_ts_template pg_type pg_user pg_user_mapping pg_user_mappings pg_views pg_wait_events";

pub fn dialect() -> Dialect {
    Dialect::new("POSTGRESQL", "PostgreSQL")
        .manual("https://www.postgresql.org/docs/current/datatype.html")
        .evidence(Evidence::Engine)
        .natives(natives())
        .natives(OPAQUE.split_whitespace().map(|name| Native::new(name, Domain::custom(name))))
        .rules(jdbc::rules().include(adbc::rules()).include(rules()))
        .session(jdbc::session().adbc(adbc::driver()))
        .server(server())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:postgresql:"])
                .pattern("jdbc:postgresql://{host}[:{port}]/{database}")
                .driver_class(jdbc::DRIVER)
                .socket_factory_property("socketFactory")
                .default_port(5432)
                .option_marks("?", "&"),
        )
}

fn server() -> Server {
    Server::new()
        .protocol("postgresql")
        .schemes(["postgresql", "postgres"])
        .query("version", "SELECT version()")
        .queries(catalog::QUERIES)
        .queries(objects::QUERIES)
        .queries(merging::QUERIES)
        .queries(partitions::QUERIES)
        .query("user_types", user_types::USER_TYPES)
        .key_after_rows(true)
}

/// Sums of money are declared with room to spare. A target whose numbers are doubles would otherwise get text.
fn few_digits() -> Likely {
    let text = "CAST(abs(CAST({} AS NUMERIC)) AS TEXT)";
    // A double lacks NaN and Infinity, and what has hundreds of zeros.
    let unless = format!(
        "MAX(length(btrim(replace({text}, '.', ''), '0'))) > 15 OR MAX(length({text})) > 300 OR bool_or({text} LIKE '%N' OR {text} LIKE '%y')"
    );
    Likely::new(Domain::unlimited_decimal().significant(15), unless)
}

fn natives() -> Vec<Native> {
    let text = || Domain::text().without([Nul]);
    let json = || Domain::json().length(LARGEST_FIELD).unit(Unit::Bytes);
    let interval = || Domain::interval(6).max_months(MOST_MONTHS);
    let time = || Domain::time(6).with([EndOfDay]);
    let timestamp =
        || Domain::timestamp(6).span(FIRST_DAY, Moment::day(294_276, 12, 31).at(23, 59, 59)).with([Infinity]);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["INT2"]),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT", "INT4"]),
        Native::new("BIGINT", Domain::integer(64)).aliases(["INT8"]),
        Native::new("SMALLSERIAL", Domain::integer(16)).aliases(["SERIAL2"]).serial_of("SMALLINT"),
        Native::new("SERIAL", Domain::integer(32)).aliases(["SERIAL4"]).serial_of("INTEGER"),
        Native::new("BIGSERIAL", Domain::integer(64)).aliases(["SERIAL8"]).serial_of("BIGINT"),
        Native::new("OID", Domain::integer(32).unsigned()).jdbc(Jdbc::BIGINT).on_request(),
        Native::new("NUMERIC", Domain::unlimited_decimal().with([Nan, Infinity]))
            .aliases(["DECIMAL", "DEC"])
            .digits(1000, 1000)
            .free_scale()
            .likely(few_digits()),
        Native::new("MONEY", Domain::decimal(19, 2).bits(64)).on_request().likely(few_digits()),
        Native::new("REAL", Domain::float(32)).aliases(["FLOAT4"]),
        Native::new("DOUBLE PRECISION", Domain::float(64)).aliases(["FLOAT8"]),
        Native::new("FLOAT", Domain::float(64)).size(Size::Mantissa).on_request(),
        Native::new("TEXT", text().length(LARGEST_FIELD).unit(Unit::Bytes)).jdbc(Jdbc::VARCHAR),
        Native::new("VARCHAR", text().length(LARGEST_FIELD / 4))
            .aliases(["CHARACTER VARYING", "CHAR VARYING", "NATIONAL CHARACTER VARYING", "NCHAR VARYING"])
            .length(LONGEST_VARCHAR),
        Native::new("CHAR", text().length(1).fixed())
            .aliases(["CHARACTER", "NCHAR", "NATIONAL CHARACTER", "NATIONAL CHAR"])
            .length(LONGEST_VARCHAR),
        Native::new("BPCHAR", text().length(LARGEST_FIELD / 4).fixed()).length(LONGEST_VARCHAR).on_request(),
        Native::new("NAME", text().length(63).unit(Unit::Bytes)).jdbc(Jdbc::VARCHAR).on_request(),
        Native::new("BYTEA", Domain::binary().length(LARGEST_FIELD)).jdbc(Jdbc::BINARY),
        Native::new("BIT", Domain::bit_string().length(1).fixed()).length(LONGEST_BIT_STRING),
        Native::new("BIT VARYING", Domain::bit_string()).aliases(["VARBIT"]).length(LONGEST_BIT_STRING),
        Native::new("DATE", Domain::date().span(FIRST_DAY, Moment::day(5_874_897, 12, 31)).with([Infinity])),
        Native::new("TIME", time()).aliases(["TIME WITHOUT TIME ZONE"]).fraction(6),
        Native::new("TIME(#) WITH TIME ZONE", time().zone(Zone::Offset)).aliases(["TIMETZ"]).fraction(6),
        Native::new("TIMESTAMP", timestamp()).aliases(["TIMESTAMP WITHOUT TIME ZONE"]).fraction(6),
        Native::new("TIMESTAMP(#) WITH TIME ZONE", timestamp().zone(Zone::Instant))
            .aliases(["TIMESTAMPTZ"])
            .fraction(6),
        Native::new("INTERVAL", interval()).fraction(6),
        Native::new("INTERVAL YEAR TO MONTH", Domain::year_month().max_months(MOST_MONTHS))
            .aliases(["INTERVAL YEAR", "INTERVAL MONTH"])
            .on_request(),
        // The first field limits nothing, so it holds months too.
        Native::new("INTERVAL DAY TO SECOND(#)", interval())
            .matching("INTERVAL (DAY|HOUR|MINUTE|SECOND)( TO (HOUR|MINUTE|SECOND))?")
            .fraction(6)
            .on_request(),
        Native::new("UUID", Domain::uuid()),
        Native::new("JSONB", json().without([Nul, DuplicateKeys])).since("9.4"),
        Native::new("JSON", json()).since("9.2").no_key(),
        Native::new("INET", Domain::inet()),
        Native::new("CIDR", Domain::inet().without([HostBits])).on_request(),
        Native::new("ARRAY", Domain::of(Kind::Array)).size(Size::Element),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::JSON]).named("JSONB is advised for new applications").as_type("JSONB")
        .write([Type::STRING]).kind([Kind::Text]).length(ValueMeta::LARGE..).as_type("TEXT")
        .bind([]).native(["JSON", "JSONB", "UUID", "INET", "CIDR"]).with(Binding::new().write_as(Crossing::Other))
}

fn syntax() -> Syntax {
    Syntax::new()
        .grammar("postgresql")
        .expressions(expressions::spellings())
        .reserved(RESERVED)
        .unquoted_case(Case::Lower)
        .max_name_length(63)
        .name_unit(Unit::Bytes)
        .refused_table_names(CATALOGS)
        .refused_column_names("tableoid xmin cmin xmax cmax ctid")
        .key_name_ending("_pkey")
        .counter_name_ending("_seq")
        .max_key_columns(32)
        .max_columns(1600)
        // Of a page of 8 kB: a third for a B-tree's entry, and all for a row.
        .max_index_entry_bytes(2704)
        .max_stored_row_bytes(8160)
        .default_schema("public")
        .transactional_ddl(true)
        .create_enum("DO $typehop{tag}$ BEGIN CREATE TYPE {name} AS ENUM ({labels}); EXCEPTION WHEN duplicate_object THEN NULL; END $typehop{tag}$")
        // It moves a SERIAL's counter too, which RESTART does not.
        .restart_identity("SELECT setval(pg_get_serial_sequence({qualified_text}, {column_text}), {next}, false)")
        .details(true)
        .partial_indexes(true)
        .expression_indexes(true)
        .index_includes(true)
        .deferrable_keys(true)
        .deferrable_foreign_keys(true)
        .match_full(true)
        .phrases_since(
            "NOT ENFORCED 18, UNVALIDATED NOT NULL 18, \
             VIRTUAL 18, WITHOUT OVERLAPS 18, UUIDV4 18, UUIDV7 18, NULLS NOT DISTINCT 15, SET COMPRESSION 14, STORED 12",
        )
        .create_index_using("CREATE {unique}INDEX {name} ON {table} USING {method} ({columns})")
        .table_comment("COMMENT ON TABLE {table} IS {comment}")
        .column_comment("COMMENT ON COLUMN {table}.{column} IS {comment}")
        .step_identity(
            "ALTER TABLE {table} ALTER COLUMN {column} SET INCREMENT BY {step} SET MINVALUE {least} \
             SET MAXVALUE {most} SET START WITH {start} SET {cycle} RESTART WITH {next}",
        )
        .always_identity("ALTER TABLE {table} ALTER COLUMN {column} SET GENERATED ALWAYS")
        .modify_column("ALTER TABLE {table} ALTER COLUMN {column} TYPE {type} USING {column}::{type}")
}
