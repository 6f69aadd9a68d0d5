//! <https://docs.databricks.com/aws/en/sql/language-manual/sql-ref-datatypes>

use typehop_plugin::*;

use crate::{bare_numbers, external, spark};

pub fn dialect() -> Dialect {
    Dialect::new("DATABRICKS", "Databricks")
        .manual("https://docs.databricks.com/aws/en/sql/language-manual/sql-ref-datatypes")
        .natives(spark::natives())
        // The driver reports Spark's version and not the runtime's, so neither type is gated.
        .natives([
            Native::new("TIMESTAMP_NTZ", Domain::timestamp(6)),
            Native::new("VARIANT", spark::variant()).no_key(),
            Native::new("GEOGRAPHY", Domain::custom("geography")).size(Size::Ignored).no_key().on_request(),
            Native::new("GEOMETRY", Domain::custom("databricks_geometry")).size(Size::Ignored).no_key().on_request(),
        ])
        .rules(external::rules(external::spark).include(bare_numbers()).include(rules()))
        .syntax(
            spark::syntax()
                .keys_enforced(false)
                .grammar("databricks")
                // Delta refuses these unless column mapping is on.
                .forbidden_in_names(" ,;{}()=\n\t")
                .primary_key("PRIMARY KEY ({columns})")
                // A DEFAULT needs a table feature that is off in a new table.
                .default_value("")
                .add_column("ALTER TABLE {table} ADD COLUMN {definition}")
                .modify_column("ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}")
                .drop_not_null("ALTER TABLE {table} ALTER COLUMN {column} DROP NOT NULL"),
        )
        // The driver's own EnableBatchedInserts would drop the functions around the parameters.
        .session(Session::new().setup("SET TIME ZONE 'UTC'").rows_per_insert(256).max_parameters(256))
        .url(
            Url::new()
                .prefixes(["jdbc:databricks:"])
                .pattern("jdbc:databricks://{host}[:{port}];HttpPath={httpPath}[;ConnCatalog={catalogName}]")
                .driver_class("com.databricks.client.jdbc.Driver")
                .default_port(443),
        )
}

#[rustfmt::skip]
fn rules() -> Rules {
    // The driver takes no java.time, and takes bytes only if it may paste every value into the SQL.
    let as_text = |expression| Binding::new().write_sql(expression).write_as(Crossing::Text);
    let printed = |expression| as_text(expression).read_sql("CAST({} AS STRING)").read_as(Crossing::Text);
    Rules::new()
        .write([Type::JSON]).as_type("VARIANT")
        .write([Type::DATE, Type::TIMESTAMP]).bare().when(|value| !value.is_date_only()).as_type("TIMESTAMP")
        .write([Type::BIGNUMBER]).bare().length(1..=38).as_type("DECIMAL({digits},{precision})")
        .bind([]).native(["BINARY"]).with(as_text("unhex({})").read_sql("hex({})").read_as(Crossing::Text))
        .bind([]).native(["DATE"]).with(printed("CAST({} AS DATE)"))
        .bind([]).native(["TIMESTAMP_NTZ"]).with(printed("CAST({} AS TIMESTAMP_NTZ)"))
        .bind([]).native(["TIMESTAMP"]).with(printed("CAST({} AS TIMESTAMP)").read_sql("concat(CAST(convert_timezone('UTC', {}) AS STRING), '+00:00')"))
        // A plain string would be stored as one JSON string.
        .bind([]).native(["VARIANT"]).with(Binding::new().read_sql("to_json({})").write_sql("parse_json({})").write_as(Crossing::Text))
}
