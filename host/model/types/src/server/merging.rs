//! What a dialect that speaks a protocol may say, so that rows are merged with less work. Each has a standard stand-in.

use super::known::Query;

/// These are queries.
pub const ROW_STAMP: Query = Query::new("row_stamp", &["schema_text", "name_text"], "part epoch");
pub const TEMPORARY_SCHEMA: Query = Query::new("temporary_schema", &[], "name");
pub const STAGED_NAMES: Query = Query::new("staged_names", &["schema_text", "name_text"], "statement");

/// These are statements, and an expression.
pub const CREATE_LIKE: Query = Query::new("create_like", &["temporary", "name", "columns", "table"], "");
pub const DROP_TEMPORARY: Query = Query::new("drop_temporary", &["name"], "");
pub const UPDATE_FROM: Query = Query::new("update_from", &["table", "side", "set", "on"], "");
pub const DELETE_MATCHING: Query = Query::new("delete_matching", &["table", "side", "columns", "on"], "");
pub const ROW_ADDRESS: Query = Query::new("row_address", &["table"], "");
