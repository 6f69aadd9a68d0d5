//! DuckDB: <https://duckdb.org/docs/stable/sql/data_types/overview>

use typehop_plugin::Special::{EndOfDay, Infinity};
use typehop_plugin::*;

use crate::{duckdb_catalog, standard};

pub fn dialect() -> Dialect {
    let url = Url::new().prefixes(["jdbc:duckdb:"]).driver_class("org.duckdb.DuckDBDriver").no_options_in_url();
    Dialect::new("DuckDB", "DuckDB")
        .manual("https://duckdb.org/docs/stable/sql/data_types/overview")
        .evidence(Evidence::Engine)
        .natives(natives())
        .rules(standard::hop_spellings("DOUBLE", "TEXT").include(rules()))
        .syntax(syntax())
        .url(url.derived(address).fields([UrlField::required("database")]))
        .session(session())
        .server(duckdb_catalog::server())
}

fn natives() -> Vec<Native> {
    let unsigned = |bits| Domain::integer(bits).unsigned();
    let timestamp = |scale| Domain::timestamp(scale).years(-290_307, 294_246).with([Infinity]);
    let time = |scale| Domain::time(scale).with([EndOfDay]);
    let nanoseconds = timestamp(9).span(Moment::day(1677, 9, 22), Moment::day(2262, 4, 11).at(23, 47, 15));
    let mut wide = Domain::unlimited_decimal().scale(0);
    let whole = wide.clone();
    wide.digits = Some(39);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL", "LOGICAL"]),
        Native::new("TINYINT", Domain::integer(8)).aliases(["INT1"]),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["INT2", "INT16", "SHORT"]),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT", "INT4", "INT32", "SIGNED"]),
        Native::new("BIGINT", Domain::integer(64)).aliases(["INT8", "INT64", "LONG"]),
        Native::new("HUGEINT", Domain::integer(128)).aliases(["INT128"]),
        Native::new("UTINYINT", unsigned(8)).aliases(["UINT8"]),
        Native::new("USMALLINT", unsigned(16)).aliases(["UINT16"]),
        Native::new("UINTEGER", unsigned(32)).aliases(["UINT32"]),
        Native::new("UBIGINT", unsigned(64)).aliases(["UINT64"]),
        Native::new("UHUGEINT", wide.bits(128).unsigned()).aliases(["UINT128"]).on_request(),
        Native::new("BIGNUM", whole).aliases(["VARINT"]).since("1.4").on_request(),
        Native::new("DECIMAL", Domain::decimal(18, 3)).aliases(["NUMERIC", "DEC"]).digits(38, 38),
        Native::new("FLOAT", Domain::float(32)).aliases(["REAL", "FLOAT4"]).size(Size::Mantissa),
        Native::new("DOUBLE", Domain::float(64)).aliases(["DOUBLE PRECISION", "FLOAT8"]),
        Native::new("VARCHAR", Domain::text())
            .aliases(["TEXT", "STRING", "CHAR", "BPCHAR", "NVARCHAR", "CHARACTER", "CHARACTER VARYING"])
            .size(Size::Ignored),
        Native::new("BLOB", Domain::binary()).aliases(["BYTEA", "BINARY", "VARBINARY"]).jdbc(Jdbc::BLOB),
        // It has no empty string.
        Native::new("BIT", Domain::bit_string()).aliases(["BITSTRING"]).on_request(),
        Native::new("DATE", Domain::date().years(-5_877_640, 5_881_579).with([Infinity])),
        Native::new("TIME", time(6)).aliases(["TIME WITHOUT TIME ZONE"]),
        Native::new("TIME_NS", time(9)).since("1.4"),
        Native::new("TIMETZ", time(6).zone(Zone::Offset)).aliases(["TIME WITH TIME ZONE"]),
        Native::new("TIMESTAMP", timestamp(6)).aliases(["DATETIME", "TIMESTAMP WITHOUT TIME ZONE", "TIMESTAMP_US"]),
        Native::new("TIMESTAMP_S", timestamp(0)).on_request(),
        Native::new("TIMESTAMP_MS", timestamp(3)).on_request(),
        Native::new("TIMESTAMP_NS", nanoseconds).on_request(),
        Native::new("TIMESTAMPTZ", timestamp(6).zone(Zone::Instant)).aliases(["TIMESTAMP WITH TIME ZONE"]),
        Native::new("INTERVAL", Domain::interval(6).max_months(1 << 31)),
        Native::new("UUID", Domain::uuid()),
        Native::new("JSON", Domain::json()),
        Native::new("ENUM", Domain::of(Kind::Enum)).size(Size::Labels),
        Native::new("LIST", Domain::of(Kind::Array)).size(Size::Element).no_key().on_request(),
        Native::new("STRUCT", Domain::of(Kind::Nested)).aliases(["ROW"]).size(Size::Fields).no_key().on_request(),
        Native::new("MAP", Domain::of(Kind::Nested)).size(Size::Fields).no_key().on_request(),
        Native::new("UNION", Domain::of(Kind::Nested)).size(Size::Fields).no_key().on_request(),
    ]
}

/// TIMESTAMP_NS has few years. From a source with more, dates such as 9999-12-31 are likelier than nanoseconds.
fn is_in_nanoseconds(value: &ValueMeta) -> bool {
    value.facets.as_ref().is_some_and(|domain| {
        let ends_in_time = domain.latest.is_some_and(|latest| latest < Moment::day(2263, 1, 1));
        domain.zone == Zone::Local && domain.scale > Some(6) && ends_in_time
    })
}

#[rustfmt::skip]
fn rules() -> Rules {
    // The driver has no Java value for an infinite date or for 24:00, and cuts nanoseconds off what it is given.
    let as_text = |sql: &str| Binding::new().read_sql(sql).read_as(Crossing::Text).write_as(Crossing::Text);
    // Its zone library rounds the last years.
    let in_utc = "CASE WHEN isfinite({}) THEN CAST(make_timestamp(epoch_us({})) AS VARCHAR) ELSE CAST({} AS VARCHAR) END";
    let is_wide = |value: &ValueMeta| value.facets.as_ref().is_some_and(|domain| domain.bits > Some(64) || domain.digits.is_none());
    Rules::new()
        .write([Type::BOOLEAN]).bare().attribute("SUPPORTS_BOOLEAN_DATA_TYPE", "N").as_type("CHAR(1)")
        .write([]).kind([Kind::Timestamp]).when(is_in_nanoseconds).as_type("TIMESTAMP_NS")
        .write([Type::STRING]).bare().length(1..).as_type("VARCHAR({length})")
        .bind([]).native(["TIMESTAMPTZ"]).with(as_text(in_utc))
        .bind([]).kind([Kind::Date, Kind::Time, Kind::Timestamp]).with(as_text("CAST({} AS VARCHAR)"))
        .bind([]).kind([Kind::Decimal]).when(is_wide).with(as_text("CAST({} AS VARCHAR)"))
        .bind([]).native(["HUGEINT", "UBIGINT"]).with(as_text("CAST({} AS VARCHAR)"))
        .rule("lists, structs and maps", Containers)
}

/// The driver has no objects for a struct or for some elements of a list, so those cross as JSON or as texts.
struct Containers;

impl TypeRule for Containers {
    fn bind(&self, value: &ValueMeta, context: &Context) -> Option<Binding> {
        let levels: Vec<_> = std::iter::successors(value.facets.as_ref(), |list| list.element.as_deref()).collect();
        let (element, lists) = levels.split_last()?;
        let from_json = Binding::new().write_sql("CAST({} AS JSON)").write_as(Crossing::Text);
        let as_texts = format!("CAST({{}} AS VARCHAR{})", "[]".repeat(lists.len()));
        let has = |field| value.origin.as_ref().is_none_or(|origin| origin.column_type.to_uppercase().contains(field));
        match element.kind {
            Kind::Nested => {
                let both_ways = match value.origin.as_ref().and_then(|origin| with_texts(&origin.column_type)) {
                    Some(plain) => Binding::new()
                        .read_sql(format!("to_json(CAST({{}} AS {plain}))"))
                        .write_sql(format!("CAST(CAST({{}} AS JSON) AS {plain})"))
                        .write_as(Crossing::Text),
                    None => from_json.read_sql("to_json({})"),
                };
                let both_ways = both_ways.read_as(Crossing::Text);
                Some(if has("DECIMAL") || has("BLOB") { both_ways.before_write(survives_json) } else { both_ways })
            }
            _ if lists.is_empty() => None,
            kind if context.attributes.contains_key(ADBC_DRIVER) => Some(list_of_texts(kind, lists.len())),
            Kind::Date | Kind::Time | Kind::Timestamp | Kind::Uuid => Some(from_json.read_sql(as_texts)),
            Kind::Interval | Kind::Enum | Kind::Bits | Kind::Json => Some(Binding::new().read_sql(as_texts)),
            _ => None,
        }
    }
}

/// The type with VARCHAR for each field that JSON would round, take for a NULL, or not give back. `None` if it has none.
fn with_texts(column_type: &str) -> Option<String> {
    let (mut plain, mut quote) = (String::new(), None);
    for letter in column_type.chars() {
        match quote {
            Some(open) => quote = Some(open).filter(|open| *open != letter),
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            None if matches!(letter, ',' | ')' | '[') => {
                let start = plain.rfind([' ', '(']).map_or(0, |at| at + 1);
                if ["JSON", "BIT", "BIGNUM"].contains(&plain[start..].to_uppercase().as_str()) {
                    plain.replace_range(start.., "VARCHAR");
                }
            }
            None => {}
        }
        plain.push(letter);
    }
    (plain != column_type).then_some(plain)
}

/// Over ADBC every list crosses as JSON of texts, a blob's being hex digits.
fn list_of_texts(element: Kind, depth: usize) -> Binding {
    let texts = format!("VARCHAR{}", "[]".repeat(depth));
    let each = |function: &str, list: &str| {
        let inner = (1..depth).rev().fold(format!("{function}(e{depth})"), |inner, level| {
            format!("list_transform(e{level}, lambda e{}: {inner})", level + 1)
        });
        format!("list_transform({list}, lambda e1: {inner})")
    };
    let from_json = format!("CAST(CAST({{}} AS JSON) AS {texts})");
    match element {
        Kind::Binary => {
            Binding::new().read_sql(format!("to_json({})", each("hex", "{}"))).write_sql(each("unhex", &from_json))
        }
        _ => Binding::new().read_sql(format!("to_json(CAST({{}} AS {texts}))")).write_sql(from_json),
    }
}

/// From JSON, DuckDB reads a decimal through a double, and a blob without undoing its escapes.
fn survives_json(json: &[u8]) -> Result<Vec<u8>, String> {
    const DIGITS_OF_A_DOUBLE: usize = 15;
    let text = String::from_utf8_lossy(json);
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    if numbers.any(|number| number.matches(|c| c != '.').count() > DIGITS_OF_A_DOUBLE) || text.contains(r"\\x") {
        return Err("DuckDB would change a long decimal or a blob inside a struct or a map".into());
    }
    Ok(json.into())
}

fn syntax() -> Syntax {
    Syntax::new()
        .grammar("duckdb")
        .reserved(
            "ANALYSE ANALYZE ANTI ASOF COLLATION COLUMNS CONCURRENTLY DEFERRABLE DO FREEZE GENERATED GLOB ILIKE INITIALLY \
             ISNULL LAMBDA LIMIT MAP NOTNULL OFFSET PIVOT PIVOT_LONGER PIVOT_WIDER PLACING POSITIONAL QUALIFY RETURNING \
             SEMI SHOW STRUCT SUMMARIZE TRY_CAST UNPACK UNPIVOT VARIADIC VERBOSE",
        )
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .default_schema("main")
        .max_name_length(u16::MAX.into())
        .transactional_ddl(true)
        // A counter needs a sequence of its own.
        .identity("")
        .restart_identity("")
        .add_unique("")
        // One cannot be added later, and one that is there refuses a row whose parent comes in the same statement.
        .foreign_key("")
        .add_constraint("")
}

fn address(settings: &Settings) -> Result<Address, String> {
    Ok(Address::new(match settings.get("database") {
        "memory" => "jdbc:duckdb:".into(),
        database => format!("jdbc:duckdb:{database}"),
    }))
}

fn session() -> Session {
    Session::new()
        .property("jdbc_stream_results", "true")
        .setup("SET TimeZone = 'UTC'")
        .setup("SET Calendar = 'gregorian'")
        .rows_per_insert(200)
        .query_types("DESCRIBE {query}")
        .embedded(Embedded::new(["jdbc:duckdb:"], "", "jdbc:duckdb:").by_extension())
        .adbc(Adbc::new("duckdb").entrypoint("duckdb_adbc_init").path_option("path").typed(IN_ARROW))
}

const IN_ARROW: [Kind; 6] = [Kind::Boolean, Kind::Integer, Kind::Decimal, Kind::Float, Kind::Date, Kind::Timestamp];
