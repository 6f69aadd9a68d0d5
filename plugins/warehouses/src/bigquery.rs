//! <https://cloud.google.com/bigquery/docs/reference/standard-sql/data-types>

use typehop_plugin::Special::*;
use typehop_plugin::*;

/// No row may be larger.
const LARGEST_VALUE: u64 = 100_000_000;

const RESERVED: &str = "ASSERT_ROWS_MODIFIED ENUM EXCLUDE FOLLOWING GRAPH_TABLE HASH IGNORE LOOKUP NULLS PRECEDING \
    PROTO RESPECT STRUCT UNBOUNDED";

pub fn dialect() -> Dialect {
    Dialect::new("GOOGLEBIGQUERY", "Google BigQuery")
        .manual("https://cloud.google.com/bigquery/docs/reference/standard-sql/data-types")
        .evidence(Evidence::Parser)
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        // Each statement is a job, which may have 10,000 parameters.
        .session(Session::new().rows_per_insert(500).max_parameters(10_000).adbc(adbc()))
        .url(
            Url::new()
                .prefixes(["jdbc:bigquery:"])
                .pattern("jdbc:bigquery://{host}:{port};[ProjectId={database}];")
                .pattern("jdbc:bigquery://{host}:443;[ProjectId={database}];")
                .driver_class("com.simba.googlebigquery.jdbc42.Driver")
                .option_marks("", ";"),
        )
}

/// An ingest is a load job, which no transaction covers.
fn adbc() -> Adbc {
    let typed = [Kind::Boolean, Kind::Integer, Kind::Float];
    Adbc::new("bigquery").uri_prefix("bigquery:").typed(typed).text_sql("CAST({} AS STRING)").ingest_commits()
}

fn natives() -> Vec<Native> {
    vec![
        Native::new("BOOL", Domain::boolean()).aliases(["BOOLEAN"]),
        Native::new("INT64", Domain::integer(64))
            .aliases(["INT", "SMALLINT", "INTEGER", "BIGINT", "TINYINT", "BYTEINT"]),
        Native::new("NUMERIC", Domain::decimal(38, 9))
            .aliases(["DECIMAL"])
            .digits(38, 9)
            .max_before_point(29)
            .on_request(),
        Native::new("BIGNUMERIC", Domain::decimal(76, 38))
            .aliases(["BIGDECIMAL"])
            .digits(76, 38)
            .max_before_point(38)
            .on_request(),
        Native::new("FLOAT64", Domain::float(64).without([NegativeZero])).aliases(["FLOAT"]).no_key(),
        Native::new("STRING", Domain::text().length(LARGEST_VALUE)).length(LARGEST_VALUE),
        Native::new("BYTES", Domain::binary().length(LARGEST_VALUE)).length(LARGEST_VALUE).no_key(),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(6)).no_key(),
        Native::new("DATETIME", Domain::timestamp(6)),
        Native::new("TIMESTAMP", Domain::timestamp(6).zone(Zone::Instant)),
        // The days and the time may each reach the limit in seconds.
        Native::new("INTERVAL", Domain::interval(6).max_months(10_000 * 12).max_seconds(3_660_000 * 86_400))
            .no_key()
            .on_request(),
        Native::new("JSON", Domain::json().without([DuplicateKeys, LongNumbers])).no_key(),
        Native::new("ARRAY", Domain::of(Kind::Array)).size(Size::Element).no_key(),
        Native::new("STRUCT", Domain::of(Kind::Nested)).aliases(["RECORD"]).size(Size::Fields).no_key(),
        Native::new("RANGE", Domain::custom("range")).size(Size::Ignored).no_key(),
        Native::new("GEOGRAPHY", Domain::custom("geography")).no_key().doubt("BigQuery rounds and rewrites shapes"),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    // Its driver is not to be had for tests, so the server converts whatever a driver might get wrong.
    let printed = |format: &str, column_type: &str| {
        let binding = Binding::new().read_sql(format).read_as(Crossing::Text);
        binding.write_sql(format!("CAST({{}} AS {column_type})")).write_as(Crossing::Text)
    };
    Rules::new()
        .write([Type::STRING]).bare().as_type("STRING")
        .write([Type::BINARY]).bare().as_type("BYTES")
        .write([Type::NUMBER]).bare().as_type("FLOAT64")
        .write([Type::INTEGER]).length(..=19).as_type("INT64")
        .write([Type::BIGNUMBER]).bare().length(1..=29).precision(..=9).as_type("NUMERIC")
        .write(Type::NUMBERS).kind([Kind::Integer, Kind::Decimal]).named("the decimal that holds both sides of the point").as_derived(decimal)
        .write([Type::DATE, Type::TIMESTAMP]).bare().kind([Kind::Timestamp]).as_type("TIMESTAMP")
        .bind([]).native(["DATE"]).with(printed("CAST({} AS STRING)", "DATE"))
        .bind([]).native(["TIME"]).with(printed("CAST({} AS STRING)", "TIME"))
        .bind([]).native(["DATETIME"]).with(printed("CAST({} AS STRING)", "DATETIME"))
        .bind([]).native(["TIMESTAMP"]).with(printed("CONCAT(CAST(DATETIME({}, 'UTC') AS STRING), '+00:00')", "TIMESTAMP"))
        .bind([]).native(["NUMERIC"]).with(printed("CAST({} AS STRING)", "NUMERIC"))
        .bind([]).native(["BIGNUMERIC"]).with(printed("CAST({} AS STRING)", "BIGNUMERIC"))
        // TO_JSON_STRING makes JSON's null of a NULL.
        .bind([]).kind([Kind::Json]).with(Binding::new().read_sql("IF({} IS NULL, NULL, TO_JSON_STRING({}))").write_sql("PARSE_JSON({})"))
        .bind([]).kind([Kind::Array, Kind::Nested]).with(Binding::new().read_sql("IF({} IS NULL, NULL, TO_JSON_STRING({}))").read_as(Crossing::Text))
}

fn decimal(value: &ValueMeta) -> String {
    let (before, after) = (value.length, value.precision.max(0));
    match (before, after) {
        (..0, _) | (0, 0) => "BIGNUMERIC".into(),
        (..=29, ..=9) => format!("NUMERIC({},{after})", before + after),
        (..=38, ..=38) => format!("BIGNUMERIC({},{after})", before + after),
        _ => "STRING".into(),
    }
}

fn syntax() -> Syntax {
    Syntax::new()
        .keys_enforced(false)
        .grammar("bigquery")
        .quotes("`", "`")
        .quote_escape("\\")
        .forbidden_in_names("!\"$()*,./;?@[\\]^`{}~")
        .reserved(RESERVED)
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .max_name_length(300)
        .max_columns(10_000)
        .backslash_escapes(true)
        // A table that has a primary key cannot be renamed.
        .rename_table("")
        .references_own_table(false)
        .identity("")
        .restart_identity("")
        .primary_key("PRIMARY KEY ({columns}) NOT ENFORCED")
        .foreign_key("CONSTRAINT {name} FOREIGN KEY ({columns}) REFERENCES {parent} ({parent_columns}) NOT ENFORCED")
        .on_delete("")
        .on_update("")
        .add_unique("")
        .create_index("")
        // DATETIME and TIMESTAMP each need a function of their own.
        .current_timestamp("")
        .current_date("CURRENT_DATE()")
        .current_time("CURRENT_TIME()")
}
