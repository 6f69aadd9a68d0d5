//! <https://clickhouse.com/docs/sql-reference/data-types>
//!
//! Type names are case-sensitive. A timestamp that names no zone is the wall clock that the server shows.
//! The driver pastes values into SQL and mends what it reads, so they cross as the server's own text.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const FIRST_DAY: Moment = Moment::day(1900, 1, 1);
/// Where nanoseconds end. Fewer digits reach 2299, and on recent servers further both ways.
const LAST_SECOND: Moment = Moment::day(2262, 4, 11).at(23, 47, 15);

/// Without these a NULL becomes a default, a float is read roughly, and rows that were sent before are dropped.
const SETTINGS: &str =
    "SETTINGS input_format_null_as_default = 0, precise_float_parsing = 1, insert_deduplicate = 0, async_insert = 0";

pub fn dialect() -> Dialect {
    Dialect::new("CLICKHOUSE", "ClickHouse")
        .manual("https://clickhouse.com/docs/sql-reference/data-types")
        .evidence(Evidence::Engine)
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .session(Session::new().literals(Literals::new("x'{hex}'", "x'{hex}'").clause(SETTINGS)).keys_only_sort())
        .url(
            Url::new()
                .prefixes(["jdbc:clickhouse:", "jdbc:ch:"])
                .pattern("jdbc:clickhouse://{host}[:{port}][/{database}]")
                .driver_class("com.clickhouse.jdbc.ClickHouseDriver")
                .default_port(8123)
                .option_marks("?", "&"),
        )
}

fn natives() -> Vec<Native> {
    let (signed, unsigned) = (Domain::integer, |bits| Domain::integer(bits).unsigned());
    let seconds = || Domain::timestamp(0).span(Moment(0), Moment(u32::MAX.into()));
    let ticks = || Domain::timestamp(3).span(FIRST_DAY, LAST_SECOND);
    let address = |family| Domain::inet().holding(Specials::of(&[family]));
    let huge = |name, digits| Native::new(name, Domain::decimal(digits, 0)).read_only();
    // Their one size is the scale.
    let scaled = |name, digits: u32| {
        Native::new(name, Domain::decimal(digits as i32, 0)).fraction(digits).size_required().on_request()
    };
    vec![
        Native::new("Bool", Domain::boolean()).aliases(["BOOLEAN"]),
        Native::new("Int8", signed(8)).aliases(["TINYINT"]),
        Native::new("Int16", signed(16)).aliases(["SMALLINT"]),
        Native::new("Int32", signed(32)).aliases(["INT", "INTEGER"]),
        Native::new("Int64", signed(64)).aliases(["BIGINT"]),
        Native::new("Int128", signed(128)),
        Native::new("UInt8", unsigned(8)),
        Native::new("UInt16", unsigned(16)),
        Native::new("UInt32", unsigned(32)),
        Native::new("UInt64", unsigned(64)),
        huge("UInt128", 39),
        huge("Int256", 77),
        huge("UInt256", 78),
        Native::new("Decimal", Domain::decimal(10, 0)).aliases(["NUMERIC", "DEC"]).digits(76, 76).jdbc(Jdbc::DECIMAL),
        scaled("Decimal32", 9),
        scaled("Decimal64", 18),
        scaled("Decimal128", 38),
        scaled("Decimal256", 76),
        Native::new("Float32", Domain::float(32)).aliases(["FLOAT", "REAL"]),
        Native::new("Float64", Domain::float(64)).aliases(["DOUBLE", "DOUBLE PRECISION"]),
        Native::new("String", Domain::text()).aliases(["VARCHAR", "CHAR", "TEXT"]).size(Size::Ignored),
        // It pads with zero bytes. A server makes a longer one only if it is told to.
        Native::new("FixedString", Domain::binary().length(1).fixed()).length(256).size_required().on_request(),
        Native::new("Date32", Domain::date().years(1900, 2299)),
        Native::new("Date", Domain::date().span(Moment(0), Moment::day(2149, 6, 6))).on_request(),
        Native::new("DateTime64", ticks()).fraction(9).size_required(),
        Native::new("DateTime64(#, 'UTC')", ticks().zone(Zone::Instant)).fraction(9).size_required(),
        Native::new("DateTime", seconds()).aliases(["TIMESTAMP"]).on_request(),
        Native::new("DateTime('UTC')", seconds().zone(Zone::Instant)).on_request(),
        Native::new("Time64", Domain::duration(1000 * 3600 - 1, 3))
            .fraction(9)
            .size_required()
            .since("25.6")
            .on_request(),
        Native::new("UUID", Domain::uuid()),
        Native::new("IPv4", address(Special::Ipv4)).on_request(),
        Native::new("IPv6", address(Special::Ipv6)).on_request(),
        Native::new("Enum", Domain::of(Kind::Enum)).aliases(["Enum8", "Enum16"]).size(Size::Labels).on_request(),
        // It takes only objects, drops their nulls and splits their keys at dots.
        Native::new("JSON", Domain::json().without([DuplicateKeys, Scalars, LongNumbers]))
            .size(Size::Ignored)
            .since("25.3")
            .no_key()
            .on_request(),
        Native::new("Array", Domain::of(Kind::Array)).size(Size::Element),
        Native::new("Tuple", Domain::of(Kind::Nested)).aliases(["Map", "Nested"]).size(Size::Fields),
        Native::new("Nullable", Domain::text()).aliases(["LowCardinality"]).size(Size::Wrapper),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::NUMBER]).bare().as_type("Float64")
        .rule("the server's own text", OwnText)
}

struct OwnText;

impl TypeRule for OwnText {
    fn bind(&self, value: &ValueMeta, _: &Context) -> Option<Binding> {
        let domain = value.facets.as_ref()?;
        let as_hex = |sql: &str| Binding::new().read_sql(format!("hex({sql})")).read_as(Crossing::Hex);
        let leaf = std::iter::successors(Some(domain), |array| array.element.as_deref()).last()?;
        Some(match domain.kind {
            Kind::Boolean => return None,
            Kind::Integer if domain.range().1 <= i64::MAX.into() => return None,
            Kind::Binary => as_hex("{}"),
            Kind::Json => as_hex("toJSONString({})").before_write(kept_object),
            _ if leaf.kind == Kind::Nested => {
                let column_type = value.origin.as_ref()?.column_type.replace('\\', "\\\\").replace('\'', "\\'");
                let write_sql = format!("JSONExtract({{}}, '{column_type}')");
                as_hex(WHOLE_JSON).write_sql(write_sql).write_as(Crossing::Text)
            }
            Kind::Array => as_hex(&format!("toJSONString({})", text_of(domain, "{}"))),
            // Its NULL has the empty text.
            _ if is_of_many_types(value) => as_hex("if(isNull({}), NULL, toString({}))").before_write(|_| {
                Err("a Variant or a Dynamic would guess each value's type from its text: make the column a String"
                    .into())
            }),
            Kind::Text | Kind::Enum => as_hex("toString({})"),
            // Older servers take no offset.
            Kind::Timestamp if domain.zone == Zone::Instant => Binding::new()
                .read_sql(text_of(domain, "{}"))
                .read_as(Crossing::Text)
                .write_sql("toDateTime64(replaceOne({}, '+00:00', ''), 9, 'UTC')"),
            Kind::Timestamp => {
                let stored = format!("CAST({{}} AS {})", value.origin.as_ref()?.column_type);
                let write_sql = format!(
                    "if(throwIf(NOT startsWith(toString({stored}), {{}}), '{SKIPPED_TIME}'), {stored}, {stored})"
                );
                Binding::new().read_sql(text_of(domain, "{}")).read_as(Crossing::Text).write_sql(write_sql)
            }
            _ => Binding::new().read_sql(text_of(domain, "{}")).read_as(Crossing::Text),
        })
    }
}

fn is_of_many_types(value: &ValueMeta) -> bool {
    value
        .origin
        .as_ref()
        .is_some_and(|origin| ["Variant", "Dynamic"].iter().any(|it| origin.column_type.starts_with(it)))
}

const SKIPPED_TIME: &str = "the time zone of the server skips this time: give the column a type in UTC";

/// `toJSONString` gives null for a float that JSON lacks.
const WHOLE_JSON: &str = "if(throwIf(match(toString({}), '[(,:[]-?(nan|inf)\\\\b') AND toJSONString({}) LIKE '%null%', \
    'a nested NaN or infinity cannot be read: select its field as a column'), '', toJSONString({}))";

/// SQL for a value's text, or for an array of such texts.
fn text_of(domain: &Domain, value: &str) -> String {
    match (&domain.element, domain.kind) {
        (Some(element), _) => format!("arrayMap(element -> {}, {value})", text_of(element, "element")),
        (_, Kind::Binary) => format!("lower(hex({value}))"),
        (_, Kind::Timestamp) if domain.zone == Zone::Instant => format!("concat(toString({value}, 'UTC'), '+00:00')"),
        // A wall clock of the hour that is repeated in autumn stands for one of two instants. The other is refused.
        (_, Kind::Timestamp) => format!(
            "concat(toString({value}), \
             if(CAST(toString({value}), toTypeName({value})) = {value}, '', ' in a repeated hour'))"
        ),
        _ => format!("toString({value})"),
    }
}

/// Refuses what a JSON column would not take, or would give back as another document.
fn kept_object(json: &[u8]) -> Result<Vec<u8>, String> {
    // The document without its white space, and with each string as `s`, or as `d` if it has a dot.
    let mut outline = String::new();
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        if *byte == b'"' {
            let mut mark = 's';
            while let Some(inner) = bytes.next().filter(|inner| **inner != b'"') {
                match inner {
                    b'\\' => _ = bytes.next(),
                    b'.' => mark = 'd',
                    _ => {}
                }
            }
            outline.push(mark);
        } else if !byte.is_ascii_whitespace() {
            outline.push(char::from(*byte));
        }
    }
    if !outline.starts_with('{') {
        Err("it is not an object".into())
    } else if outline.contains(":null") || outline.contains(":{}") {
        Err("a member that is null or empty would be dropped".into())
    } else if outline.contains("d:") {
        Err("a key would be split at its dot".into())
    } else {
        Ok(json.to_vec())
    }
}

fn syntax() -> Syntax {
    Syntax::new()
        .keys_enforced(false)
        .correlated_changes(false)
        .grammar("clickhouse")
        .quote_escape("\\")
        .reserved("ALIAS CODEC FINAL FORMAT MATERIALIZED PREWHERE PROJECTION SETTINGS STATISTICS TTL")
        .unquoted_case(Case::Kept)
        .backslash_escapes(true)
        .default_schema("default")
        .create_schema("CREATE DATABASE {name}")
        .create_table("CREATE TABLE {table} (\n{columns}\n) ENGINE = MergeTree ORDER BY ({key})")
        .create_table_without_key("CREATE TABLE {table} (\n{columns}\n) ENGINE = MergeTree ORDER BY tuple()")
        .rename_table("RENAME TABLE {table} TO {new_table}")
        .column("{column} {type}{null}{default}")
        .nullable_type("Nullable({type})")
        .identity("")
        .restart_identity("")
        .add_unique("")
        .foreign_key("")
        .create_index("")
        .current_timestamp("now64({scale})")
        .current_date("today()")
        .current_time("")
        .modify_column("ALTER TABLE {table} MODIFY COLUMN {column} {type}")
        .drop_not_null("ALTER TABLE {table} MODIFY COLUMN {column} {type}")
}
