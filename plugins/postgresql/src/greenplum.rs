//! <https://techdocs.broadcom.com/us/en/vmware-tanzu/data-solutions/tanzu-greenplum/7/greenplum-database/ref_guide-data_types.html>
//!
//! Greenplum 7, which is PostgreSQL 12 spread over segments.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LATER_TYPES: &str =
    "PG_SNAPSHOT INT4MULTIRANGE INT8MULTIRANGE NUMMULTIRANGE DATEMULTIRANGE TSMULTIRANGE TSTZMULTIRANGE";

pub fn dialect() -> Dialect {
    Dialect::new("GREENPLUM", "Greenplum")
        .extends("POSTGRESQL")
        .manual("https://techdocs.broadcom.com/us/en/vmware-tanzu/data-solutions/tanzu-greenplum/7/greenplum-database/ref_guide-data_types.html")
        .without(LATER_TYPES.split(' '))
        // Its types go by PostgreSQL's version, which the text gives first. A table is spread by the key that it is made with.
        .server(Server::new().version_pattern(r"\(Greenplum Database ").key_after_rows(false).query("row_address", "").query("row_stamp", ""))
        .natives([Native::new("NUMERIC", Domain::unlimited_decimal().with([Nan])).aliases(["DECIMAL", "DEC"]).digits(1000, 1000)])
        .syntax(
            Syntax::new()
                .expressions(Spellings::standalone())
                .details(false)
                .max_index_entry_bytes(0)
                .max_stored_row_bytes(0)
                .reserved("DECODE DISTRIBUTED EXCLUDE FOLLOWING GP_SEGMENT_ID PRECEDING SCATTER UNBOUNDED")
                // Rows are spread by the primary key, so no other can be unique.
                .add_unique("")
                .create_index("CREATE INDEX {name} ON {table} ({columns})"),
        )
}
