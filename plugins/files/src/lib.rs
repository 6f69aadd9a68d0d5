//! File formats as dialects: they have types, but no statements.

mod nested;
mod orc;
mod parquet;
mod spark;
mod text;
mod workbook;

use typehop_plugin::*;

fn plugin() -> Plugin {
    Plugin::new()
        .dialect(text::csv())
        .dialect(text::jsonl())
        .dialect(parquet::dialect())
        .dialect(orc::dialect())
        .dialect(parquet::arrow())
        .dialect(workbook::dialect())
}

export_plugin!(plugin);

fn format(id: &str, name: &str, manual: &str) -> Dialect {
    let syntax = Syntax::new().is_file_format(true).unquoted_case(Case::Kept).max_name_length(u32::MAX);
    Dialect::new(id, name).manual(manual).evidence(Evidence::Engine).syntax(syntax)
}

/// Lengths are stored in 32 bits.
const LONGEST_VALUE: u64 = i32::MAX as u64;

fn string() -> Domain {
    Domain::text().length(LONGEST_VALUE).unit(Unit::Bytes)
}

fn binary() -> Domain {
    Domain::binary().length(LONGEST_VALUE)
}

/// Days since 1970, in 32 bits.
fn date() -> Domain {
    Domain::date().span(Moment(i64::from(i32::MIN) * 86_400), Moment(i64::from(i32::MAX) * 86_400))
}

/// Units of 10^-`scale` seconds since 1970, in 64 bits.
fn timestamp(scale: u32) -> Domain {
    let seconds = i64::MAX / 10i64.pow(scale);
    Domain::timestamp(scale as i32).span(Moment(-seconds), Moment(seconds - 1))
}

/// Their values travel as JSON.
fn nested(usage: fn(Native) -> Native) -> [Native; 3] {
    [
        Native::new("LIST", Domain::of(Kind::Array)).aliases(["ARRAY"]).size(Size::Element),
        Native::new("MAP", Domain::of(Kind::Nested)).size(Size::Fields),
        Native::new("STRUCT", Domain::of(Kind::Nested)).size(Size::Fields),
    ]
    .map(usage)
}
