//! <https://dev.mysql.com/doc/refman/8.4/en/functions.html>, in the forms that the catalogs print too.
//!
//! `/` on exact numbers is not here: its digits turn on `div_precision_increment`. Nor is `||`, which `sql_mode` decides.

use typehop_plugin::{Equality, Spellings};

/// `UUID()` is made from the clock, so it can be guessed.
const RANDOM_UUID: &str = "lower(concat(hex(random_bytes(4)), '-', hex(random_bytes(2)), '-4', \
    substr(hex(random_bytes(2)), 2), '-', hex(8 + ascii(random_bytes(1)) % 4), substr(hex(random_bytes(2)), 2), '-', \
    hex(random_bytes(6))))";

pub fn mysql() -> Spellings {
    Spellings::new()
        .with_trait("takes_expressions", true)
        .with_trait("booleans_are_integers", true)
        .with_trait("char_drops_padding", true)
        .with_trait("backslash_in_patterns", true)
        .since("all", "8.0.13")
        .collation("default", Equality::Blind)
        .collation("*_general_ci", Equality::BlindPadded)
        .collation("*_unicode_ci", Equality::BlindPadded)
        .collation("*_unicode_520_ci", Equality::BlindPadded)
        .collation("latin1_swedish_ci", Equality::BlindPadded)
        .collation("utf8mb4_0900_ai_ci", Equality::Blind)
        .collation("*_bin", Equality::Padded)
        .collation("*_0900_bin", Equality::Exact)
        .spell("divide_integers", ["{a} DIV {b}"])
        .spell("divide_floats", ["{a} / {b}"])
        .spell("remainder", ["{a} % {b}", "{a} MOD {b}", "mod({a}, {b})"])
        .write("as_integer", "CAST({a} AS SIGNED)")
        .write("as_decimal", "CAST({a} AS DECIMAL(38,0))")
        .write("as_float", "{a} + 0e0")
        .write("integer_as_text", "concat({a})")
        .write("uuid_as_text", "{a}")
        .read("coalesce", ["coalesce({a}, {b})", "ifnull({a}, {b})"])
        .read("if", ["if({a}, {b}, {c})"])
        .spell("concat", ["concat({a}, {b})"])
        .spell("char_length", ["char_length({a})", "character_length({a})"])
        .spell("byte_length", ["octet_length({a})", "length({a})"])
        .spell("trim", ["trim({a})"])
        .spell("trim_start", ["ltrim({a})"])
        .spell("trim_end", ["rtrim({a})"])
        .spell("substring", ["substr({a}, {b}, {c})", "substring({a}, {b}, {c})"])
        .read("left", ["left({a}, {b})"])
        .spell("replace", ["replace({a}, {b}, {c})"])
        .spell("lower", ["lower({a})", "lcase({a})"])
        .spell("upper", ["upper({a})", "ucase({a})"])
        .spell("exact", ["{a} COLLATE utf8mb4_0900_bin"])
        .spell("like", ["{a} LIKE {b}"])
        .write("midnight", "{a}")
        .spell("utc_timestamp", ["utc_timestamp({scale})", "utc_timestamp()", "utc_timestamp"])
        .spell("utc_date", ["utc_date()", "utc_date"])
        .spell("utc_time", ["utc_time({scale})", "utc_time()", "utc_time"])
        .write("local_text", "date_format(now(), '%Y-%m-%d %H:%i:%s')")
        .write("utc_text", "date_format(utc_timestamp(), '%Y-%m-%d %H:%i:%s')")
        .write("utc_text_millis", "left(date_format(utc_timestamp(3), '%Y-%m-%d %H:%i:%s.%f'), 23)")
        .write("utc_iso", "date_format(utc_timestamp(), '%Y-%m-%dT%H:%i:%sZ')")
        .write("utc_iso_millis", "concat(left(date_format(utc_timestamp(3), '%Y-%m-%dT%H:%i:%s.%f'), 23), 'Z')")
        .write("utc_date_text", "date_format(utc_timestamp(), '%Y-%m-%d')")
        .spell("unix_seconds", ["unix_timestamp()", "unix_timestamp(now())", "unix_timestamp(current_timestamp())"])
        .write("random_uuid", RANDOM_UUID)
        .spell("unique_uuid", ["uuid()"])
        .spell("random_hex", ["lower(hex(random_bytes(16)))", "lcase(hex(random_bytes(16)))"])
        .write("blind_type", "{a} COLLATE utf8mb4_0900_as_ci")
}

pub fn mariadb() -> Spellings {
    Spellings::new()
        .since("all", "10.2.1")
        .collation("default", Equality::BlindPadded)
        .collation("*_uca1400_ai_ci", Equality::BlindPadded)
        .collation("*_nopad_bin", Equality::Exact)
        .spell("exact", ["{a} COLLATE utf8mb4_nopad_bin"])
        .read("random_uuid", ["uuid_v4()"])
        .since("random_uuid", "10.10")
        .since("random_hex", "10.10")
        .write("blind_type", "{a} COLLATE utf8mb4_uca1400_nopad_as_ci")
        .since("blind_type", "10.10")
}
