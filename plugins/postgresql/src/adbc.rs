//! What Arrow's PostgreSQL driver needs: <https://arrow.apache.org/adbc/current/driver/postgresql.html>

use typehop_plugin::*;

const DRIVER: &str = "postgresql";

/// The driver overflows on infinite and far dates, and flattens arrays, so little crosses as Arrow's own types.
pub fn driver() -> Adbc {
    Adbc::new(DRIVER)
        .uri_prefix("postgresql:")
        .typed([Kind::Boolean, Kind::Integer, Kind::Float])
        // A cast to text would trim a CHAR, and add a mask to an address.
        .text_sql("CASE WHEN num_nonnulls({}) = 1 THEN format('%s', {}) END")
        // Otherwise each is put into a COPY, which takes only a SELECT.
        .small_query_option("adbc.postgresql.use_copy", "false")
}

#[rustfmt::skip]
pub fn rules() -> Rules {
    let as_text = || Binding::new().write_as(Crossing::Other);
    let money = as_text().read_sql("{}::numeric::text").write_sql("{}::numeric::money");
    let element = |value: &ValueMeta| Some(value.facets.as_ref()?.element.as_ref()?.clone());
    let is_of_bytes = move |value: &ValueMeta| element(value).is_some_and(|element| element.kind == Kind::Binary);
    let is_of_padded = move |value: &ValueMeta| element(value).is_some_and(|element| element.kind == Kind::Text && element.fixed);
    let in_hex = r"CASE WHEN (SELECT set_config('bytea_output', 'hex', true)) = 'hex' THEN replace(to_json({})::text, E'\\\\x', '') END";
    Rules::new()
        .bind([]).native(["MONEY"]).attribute(ADBC_DRIVER, DRIVER).with(money)
        // The driver takes an OID for a signed number.
        .bind([]).kind([Kind::Integer]).attribute(ADBC_DRIVER, DRIVER).with(Binding::new().read_sql("{}::bigint"))
        .bind([]).kind([Kind::Array]).when(is_of_bytes).attribute(ADBC_DRIVER, DRIVER).with(as_text().read_sql(in_hex))
        .bind([]).kind([Kind::Array]).when(is_of_padded).attribute(ADBC_DRIVER, DRIVER).with(as_text().read_sql("to_json({})::text"))
        .bind([]).kind([Kind::Array]).attribute(ADBC_DRIVER, DRIVER).with(as_text().read_sql("to_json({}::text[])::text"))
        .bind([]).attribute(ADBC_DRIVER, DRIVER).with(as_text())
}
