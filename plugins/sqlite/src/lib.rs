//! SQLite. <https://www.sqlite.org/datatype3.html>
//!
//! A declared type only says which conversions SQLite tries, so any column may hold any value. The domains here are
//! what the declaration means, with `Anything` to say that it is not enforced.

mod catalog;
mod expressions;
mod objects;

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LARGEST_VALUE: u64 = 1_000_000_000;
/// A number with a fraction is stored as a double.
const DOUBLE_DIGITS: u32 = 15;

const RESERVED: &str = "ABORT ACTION ADD AFTER ANALYZE ASC ATTACH AUTOINCREMENT BEFORE CASCADE CONFLICT DATABASE \
    DEFERRABLE DEFERRED DESC DETACH DO EXCLUSIVE EXPLAIN FAIL GLOB IF IGNORE IMMEDIATE INDEX INDEXED INITIALLY INSTEAD \
    ISNULL KEY LIMIT NOTHING NOTNULL OFFSET PLAN PRAGMA QUERY RAISE REGEXP REINDEX RENAME REPLACE RESTRICT RETURNING \
    TEMP TEMPORARY TRANSACTION VACUUM VIEW VIRTUAL";

/// The table, its indexes and triggers, and a statement that keeps an AUTOINCREMENT from reusing a number.
const STORED_DEFINITIONS: &str = "WITH own AS (SELECT * FROM sqlite_master WHERE tbl_name = {name_text} COLLATE NOCASE) \
    SELECT sql FROM (SELECT type <> 'table' AS turn, sql FROM own WHERE sql IS NOT NULL \
    UNION ALL SELECT 2, 'UPDATE sqlite_sequence SET seq = max(seq, {last}) WHERE name = ' || quote(name) FROM own \
    WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%' \
    AND EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence')) ORDER BY turn";

fn plugin() -> Plugin {
    let sqlite = Dialect::new("SQLITE", "SQLite")
        .manual("https://www.sqlite.org/datatype3.html")
        .evidence(Evidence::Engine)
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .server(server())
        .session(Session::new().embedded(Embedded::new(["jdbc:sqlite:"], "", "jdbc:sqlite::memory:")))
        .url(Url::new().prefixes(["jdbc:sqlite:"]).pattern("jdbc:sqlite:{database}").driver_class("org.sqlite.JDBC"));
    Plugin::new().dialect(sqlite)
}

export_plugin!(plugin);

fn server() -> Server {
    Server::new()
        .protocol("sqlite")
        .schemes(["sqlite"])
        .queries(catalog::QUERIES)
        .queries(objects::QUERIES)
        .query("temporary_schema", "SELECT 'temp'")
        .query("create_like", "CREATE {temporary} TABLE {name} AS SELECT {columns} FROM {table} WHERE false")
        .query("update_from", "UPDATE {table} SET {set} FROM {side} WHERE {on}")
        .query("row_address", "CAST({table}._rowid_ AS TEXT)")
        .with_trait("views_read_own_schema", true)
        .with_trait("views_are_unchecked", true)
        .with_trait("keys_take_null", true)
        .query("foreign_keys_enforced", "PRAGMA foreign_keys")
        .foreign_key_switch("PRAGMA foreign_keys = OFF", "PRAGMA foreign_keys = ON")
}

fn natives() -> Vec<Native> {
    let loose = |name: &str, domain: Domain| Native::new(name, domain.with([Anything])).size(Size::Ignored);
    // Dates are stored as text, so they have no limits.
    let dated = |kind| Domain::of(kind).with([Infinity, ZeroDate]);
    let text = || Domain::text().length(LARGEST_VALUE).unit(Unit::Bytes);
    vec![
        // These patterns are SQLite's rules of affinity, in its order.
        loose("INTEGER", Domain::integer(64)).matching(".*INT.*"),
        loose("TEXT", text()).matching(".*(CLOB|TEXT).*"),
        loose("VARCHAR", Domain::text().length(LARGEST_VALUE)).matching(".*CHAR.*").length(LARGEST_VALUE - 1),
        loose("BLOB", Domain::binary().length(LARGEST_VALUE)).matching(".*BLOB.*"),
        // NaN becomes NULL, and -0 becomes 0.
        loose("REAL", Domain::float(64).without([Nan, NegativeZero])).matching(".*(REAL|FLOA|DOUB).*"),
        loose("NUMERIC", Domain::unlimited_decimal().significant(DOUBLE_DIGITS))
            .aliases(["DECIMAL", "NUMBER"])
            .digits(1000, 1000),
        loose("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        loose("DATE", dated(Kind::Date)),
        loose("TIME", Domain::time(9).with([EndOfDay])),
        loose("DATETIME", dated(Kind::Timestamp).scale(9)).aliases(["TIMESTAMP", "TIMESTAMP WITHOUT TIME ZONE"]),
        loose("TIMESTAMPTZ", dated(Kind::Timestamp).scale(9).zone(Zone::Offset)).aliases(["TIMESTAMP WITH TIME ZONE"]),
        // A column so declared would turn the document `1.10` into a number, so these are written as TEXT.
        loose("JSON", Domain::json()).on_request(),
        loose("UUID", Domain::uuid()).on_request(),
        loose("ANY", Domain::of(Kind::Any)).matching(".*").on_request(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::BOOLEAN]).attribute("SUPPORTS_BOOLEAN_DATA_TYPE", "N").as_type("CHAR(1)")
        .write([Type::STRING]).bare().as_type("TEXT")
        .write([Type::STRING]).kind([Kind::Text]).length(ValueMeta::LARGE..).as_type("TEXT")
        .write([Type::NUMBER, Type::BIGNUMBER]).bare().length(1..=18).precision(..=0).as_type("INTEGER")
        .write([Type::NUMBER, Type::BIGNUMBER]).bare().as_type("NUMERIC")
        .write([Type::INTEGER]).bare().length(19..).as_type("NUMERIC")
}

fn syntax() -> Syntax {
    Syntax::new()
        .grammar("sqlite")
        .expressions(expressions::spellings())
        .reserved(RESERVED)
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .max_name_length(65_535)
        .refused_table_names("sqlite_*")
        .refused_index_names("sqlite_*")
        .max_columns(2000)
        .default_schema("main")
        .transactional_ddl(true)
        .create_schema("")
        // An INTEGER that is the whole primary key counts on from its highest value.
        .identity("{type}")
        .identity_needs_key(true)
        .restart_identity("")
        .add_unique("")
        .add_constraint("")
        .references_ahead(true)
        .details(true)
        .partial_indexes(true)
        .expression_indexes(true)
        .deferrable_foreign_keys(true)
        .suspend_checks("PRAGMA ignore_check_constraints = ON")
        .resume_checks("PRAGMA ignore_check_constraints = OFF")
        // <https://www.sqlite.org/autoinc.html>
        .lasting_key("PRIMARY KEY ({columns} AUTOINCREMENT)")
        .restart_lasting_key(
            "UPDATE sqlite_sequence SET seq = max(seq, {last}) WHERE name = {name_text};\n\
             INSERT INTO sqlite_sequence SELECT {name_text}, {last} \
             WHERE {name_text} NOT IN (SELECT name FROM sqlite_sequence)",
        )
        .modify_column("")
        .drop_not_null("")
        // <https://www.sqlite.org/lang_altertable.html#otheralter>
        .stored_definitions(STORED_DEFINITIONS)
        .start_rebuild("PRAGMA foreign_keys = OFF;\nPRAGMA legacy_alter_table = ON")
}
