//! What these dialects have in common.

use typehop_plugin::*;

/// The JDBC isolation level.
pub const READ_COMMITTED: i32 = 2;

/// Checks and triggers, as the standard's information schema lists them.
pub const LEFT_OUT: &str = "
    SELECT 'check ' || constraint_name FROM information_schema.table_constraints
    WHERE table_schema = {schema_text} AND table_name = {name_text} AND constraint_type = 'CHECK'
      AND constraint_name NOT LIKE 'SYS_CT_%'
    UNION SELECT 'trigger ' || trigger_name FROM information_schema.triggers
    WHERE event_object_schema = {schema_text} AND event_object_table = {name_text}";

pub const UPDATE_TRIGGERS: &str = "
    SELECT 'trigger ' || trigger_name FROM information_schema.triggers
    WHERE event_object_schema = {schema_text} AND event_object_table = {name_text} AND event_manipulation = 'UPDATE'";

/// Text whose length counts UTF-16 units, as Java's does.
pub fn java_text() -> Domain {
    Domain::text().unit(Unit::Utf16)
}

/// For a calendar that is Julian before 1582: a date keeps its year, month and day, and the ten days that the
/// reform skipped are refused.
pub fn by_fields() -> Binding {
    Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar)
}

/// Hop's spellings of bare values, where they are not the closest type.
#[rustfmt::skip]
pub fn hop_spellings(double: &str, large_text: &str) -> Rules {
    Rules::new()
        .write([Type::INTEGER]).bare().length(5..=9).as_type("INT")
        .write([Type::NUMBER]).bare().as_type(double)
        .write([Type::STRING]).bare().length(ValueMeta::LARGE..).as_type(large_text)
}

/// SQL's intervals. One that mixes months and days has no type, and goes as text.
pub fn intervals() -> [Native; 2] {
    [
        Native::new("INTERVAL YEAR(9) TO MONTH", Domain::year_month())
            .aliases(["INTERVAL YEAR", "INTERVAL MONTH"])
            .leading_digits(2),
        Native::new("INTERVAL DAY(9) TO SECOND(#)", Domain::day_time(6))
            .matching("INTERVAL (DAY|HOUR|MINUTE|SECOND)( TO (HOUR|MINUTE|SECOND))?")
            .fraction(9)
            .leading_digits(2),
    ]
}

/// Those of a database that is a file, unless a server is named.
pub fn file_or_server() -> [UrlField; 3] {
    [UrlField::optional("host"), UrlField::optional("port"), UrlField::required("database")]
}

/// Whether a saved connection names a server. Hop writes -1 for no port.
pub fn server_of(settings: &Settings) -> Option<String> {
    match (settings.get("host"), settings.get("port")) {
        ("", "" | "-1") => None,
        (host, "" | "-1") => Some(host.into()),
        (host, port) => Some(format!("{host}:{port}")),
    }
}
