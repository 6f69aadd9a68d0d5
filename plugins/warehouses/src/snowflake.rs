//! <https://docs.snowflake.com/en/sql-reference/intro-summary-data-types>

use typehop_plugin::Special::*;
use typehop_plugin::*;

const DEFAULT_VARCHAR: u64 = 1 << 24;
const LARGEST_VALUE: u64 = 1 << 27;
const SHAPES: &str = "a shape crosses as Snowflake's text, which may lack digits and its SRID";
const HOST_SUFFIX: &str = ".snowflakecomputing.com";

pub fn dialect() -> Dialect {
    Dialect::new("SNOWFLAKE", "Snowflake")
        .manual("https://docs.snowflake.com/en/sql-reference/intro-summary-data-types")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:snowflake:"])
                .derived(address)
                .fields([UrlField::required("host")])
                .fields(["port", "database", "warehouse"].map(UrlField::optional))
                .driver_class("net.snowflake.client.jdbc.SnowflakeDriver")
                .default_port(443)
                .option_marks("?", "&"),
        )
        .session(session())
}

fn session() -> Session {
    Session::new()
        // As JSON, a float has about ten digits.
        .property("JDBC_QUERY_RESULT_FORMAT", "ARROW")
        // For a large batch the driver would create a stage, and DDL commits the open transaction.
        .property("CLIENT_STAGE_ARRAY_BINDING_THRESHOLD", "0")
        // Read committed is its only level.
        .isolation(2)
        .inserts_by_select()
        // An ingest creates a stage, and DDL commits.
        .adbc(Adbc::new("snowflake").uri_prefix("snowflake:").typed([Kind::Boolean, Kind::Float]).ingest_commits())
}

fn natives() -> Vec<Native> {
    let timestamp = |name, zone| Native::new(name, Domain::timestamp(9).zone(zone)).fraction(9);
    let json = || Domain::json().length(LARGEST_VALUE).unit(Unit::Bytes).without([DuplicateKeys, LongNumbers]);
    vec![
        Native::new("BOOLEAN", Domain::boolean()),
        Native::new("NUMBER", Domain::decimal(38, 0)).aliases(["DECIMAL", "DEC", "NUMERIC"]).digits(38, 37),
        // Every integer type is NUMBER(38,0), and is stored in as few bytes as its values need.
        Native::new("INT", Domain::decimal(38, 0)).aliases(["INTEGER", "SMALLINT", "TINYINT", "BYTEINT"]).on_request(),
        Native::new("BIGINT", Domain::decimal(38, 0)).on_request(),
        Native::new("DECFLOAT", Domain::floating_decimal(38, 16_385, 16_383)).size(Size::Ignored).on_request(),
        Native::new("FLOAT", Domain::float(64).without([NegativeZero, Subnormal]))
            .aliases(["FLOAT4", "FLOAT8", "DOUBLE", "DOUBLE PRECISION", "REAL"])
            .doubt("Snowflake's driver rounds floats unless its results are Arrow, and no server was tried"),
        Native::new("VARCHAR", Domain::text().length(DEFAULT_VARCHAR))
            .aliases([
                "STRING",
                "TEXT",
                "VARCHAR2",
                "NVARCHAR",
                "NVARCHAR2",
                "CHAR VARYING",
                "NCHAR VARYING",
                "CHARACTER VARYING",
            ])
            .length(LARGEST_VALUE),
        // It does not pad.
        Native::new("CHAR", Domain::text().length(1))
            .aliases(["CHARACTER", "NCHAR"])
            .length(LARGEST_VALUE)
            .on_request(),
        Native::new("BINARY", Domain::binary().length(DEFAULT_VARCHAR / 2))
            .aliases(["VARBINARY", "BINARY VARYING"])
            .length(LARGEST_VALUE / 2),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(9)).fraction(9),
        timestamp("TIMESTAMP_NTZ", Zone::Local).aliases([
            "TIMESTAMP",
            "DATETIME",
            "TIMESTAMPNTZ",
            "TIMESTAMP WITHOUT TIME ZONE",
        ]),
        timestamp("TIMESTAMP_LTZ", Zone::Instant).aliases(["TIMESTAMPLTZ", "TIMESTAMP WITH LOCAL TIME ZONE"]),
        timestamp("TIMESTAMP_TZ", Zone::Offset).aliases(["TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE"]),
        // The drivers report it as text.
        Native::new("UUID", Domain::uuid()).on_request(),
        Native::new("VARIANT", json()).no_key(),
        Native::new("OBJECT", Domain::of(Kind::Nested)).aliases(["MAP"]).size(Size::Fields).no_key().on_request(),
        Native::new("ARRAY", Domain::of(Kind::Nested)).size(Size::Fields).no_key().on_request(),
        Native::new("FILE", Domain::custom("file")).no_key(),
        Native::new("GEOGRAPHY", Domain::custom("geography")).no_key().doubt(SHAPES),
        Native::new("GEOMETRY", Domain::custom("snowflake_geometry")).no_key().doubt(SHAPES),
        Native::new("VECTOR", Domain::custom("snowflake_vector")).size(Size::Ignored).no_key(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    let as_text = || Binding::new().read_as(Crossing::Text).write_as(Crossing::Text);
    let printed = |format| as_text().read_sql(format!("TO_VARCHAR({{}}, '{format}')"));
    Rules::new()
        .write([Type::INTEGER]).length(..=9).as_type("INT")
        .write([Type::INTEGER]).length(..=19).as_type("BIGINT")
        .write(Type::NUMBERS).bare().length(1..=9).precision(..=0).as_type("INT")
        .write(Type::NUMBERS).bare().length(10..=18).precision(..=0).as_type("BIGINT")
        .write([Type::STRING]).bare().length(ValueMeta::LARGE..).as_type("VARCHAR")
        .write([Type::STRING]).bare().length(..=0).as_type("VARCHAR")
        .write([Type::DATE, Type::TIMESTAMP]).bare().kind([Kind::Timestamp]).as_type("TIMESTAMP_LTZ")
        .write([Type::BOOLEAN]).attribute("SUPPORTS_BOOLEAN_DATA_TYPE", "N").as_type("CHAR(1)")
        // A plain string would be stored as one JSON string.
        .bind([]).kind([Kind::Json, Kind::Nested]).with(as_text().read_sql("TO_JSON({})").write_sql("PARSE_JSON({})"))
        // The session's formats stop at milliseconds.
        .bind([]).native(["DATE"]).with(printed("YYYY-MM-DD"))
        .bind([]).native(["TIME"]).with(printed("HH24:MI:SS.FF9"))
        .bind([]).native(["TIMESTAMP_NTZ"]).with(printed("YYYY-MM-DD HH24:MI:SS.FF9"))
        .bind([]).kind([Kind::Timestamp]).with(printed("YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM"))
}

fn syntax() -> Syntax {
    Syntax::new()
        .keys_enforced(false)
        .grammar("snowflake")
        .reserved("ACCOUNT ASOF GSCLUSTER INCREMENT ISSUE MATCH_CONDITION ORGANIZATION REGEXP RLIKE TRY_CAST")
        .max_name_length(255)
        .backslash_escapes(true)
        .default_schema("PUBLIC")
        .rename_table("ALTER TABLE {table} RENAME TO {new_table}")
        // The counter cannot be moved afterwards.
        .identity("{type} IDENTITY({start},1)")
        .restart_identity("")
        .create_index("")
        // With an action, the key is not created at all.
        .on_delete("")
        .on_update("")
        .date_literal("{value}::DATE")
        .time_literal("{value}::TIME")
        .timestamp_literal("{value}::TIMESTAMP")
        .current_timestamp("CURRENT_TIMESTAMP()")
        // It lengthens text and changes a number's precision, and refuses any other change.
        .modify_column("ALTER TABLE {table} MODIFY COLUMN {column} {type}")
}

fn address(settings: &Settings) -> Result<Address, String> {
    let account = settings.get("host").to_lowercase();
    if account.is_empty() {
        return Err("a Snowflake connection needs its account as the host".into());
    }
    let mut url = format!("jdbc:snowflake://{}{HOST_SUFFIX}", account.trim_end_matches(HOST_SUFFIX));
    if !settings.get("port").is_empty() {
        url += &format!(":{}", settings.get("port"));
    }
    let options = [("warehouse", settings.get("warehouse")), ("db", settings.get("database"))];
    let given = options.into_iter().filter(|(_, value)| !value.is_empty());
    for (mark, (name, value)) in ["/?", "&"].into_iter().zip(given) {
        url += &format!("{mark}{name}={value}");
    }
    Ok(Address::new(url))
}
