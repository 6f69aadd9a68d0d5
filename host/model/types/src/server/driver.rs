//! What the JDBC and ADBC connectors ask of a dialect that has no protocol, beyond its driver's metadata.

use super::known::{Query, Trait, Vocabulary};

pub const LISTED_TABLES: Query = Query::new("listed_tables", &["schema_text", "name_text"], "name kind");
pub const LISTED_COLUMNS: Query =
    Query::new("listed_columns", &["schema_text", "name_text"], "table name type is_nullable default is_generated");
pub const LISTED_KEYS: Query =
    Query::new("listed_keys", &["schema_text", "name_text"], "table kind name column parent parent_column");
pub const ATTACHMENTS: Query = Query::new("attachments", &["schema_text", "name_text"], "label");
pub const DEPENDENT_VIEWS: Query = Query::new("dependent_views", &["schema_text", "name_text"], "schema name");
pub const UPDATE_TRIGGERS: Query = Query::new("update_triggers", &["schema_text", "name_text"], "label");
pub const SELF_SETTING_COLUMNS: Query = Query::new("self_setting_columns", &["schema_text", "name_text"], "name");
pub const INDEX_DESCRIPTORS: Query = Query::new("index_descriptors", &["schema_text", "name_text"], "name descriptor");
pub const INDEX_STATEMENTS: Query = Query::new("index_statements", &["schema_text", "name_text"], "name statement");
pub const TABLE_STATEMENT: Query = Query::new("table_statement", &["schema_text", "name_text"], "statement");
pub const COMMENTS: Query = Query::new("comments", &["schema_text", "name_text"], "column comment");
pub const TABLE_DETAILS: Query = Query::new("table_details", &["schema_text", "name_text"], "kind name text");
pub const COMPUTED_COLUMNS: Query = Query::new("computed_columns", &["schema_text", "name_text"], "name expression");
pub const SEQUENCE_COUNTER: Query = Query::new("sequence_counter", &["schema_text", "name_text"], "text");
pub const TRIGGER_TEXTS: Query = Query::new("trigger_texts", &["schema_text", "name_text"], "name heading body");
pub const UNLISTED_OBJECTS: Query = Query::new("unlisted_objects", &["schema_text"], "label");
pub const BEFORE_CHANGES: Query = Query::new("before_changes", &["table"], "");
pub const SNAPSHOT: Query = Query::new("snapshot", &[], "level lack");

/// A column that changes type is made again, and leaves its indexes.
pub const RETYPE_REMAKES_COLUMN: Trait = Trait("retype_remakes_column");
/// Any index stops a change of its table, so the rows wait in `temp.main` while that is made again.
pub const INDEXES_FORBID_ALTER: Trait = Trait("indexes_forbid_alter");
/// No number can be assigned to a text column, and only text to a large one.
pub const FEW_CASTS_TO_TEXT: Trait = Trait("few_casts_to_text");

pub const VOCABULARY: Vocabulary = Vocabulary {
    protocol: None,
    queries: &[
        LISTED_TABLES,
        LISTED_COLUMNS,
        LISTED_KEYS,
        ATTACHMENTS,
        DEPENDENT_VIEWS,
        UPDATE_TRIGGERS,
        SELF_SETTING_COLUMNS,
        INDEX_DESCRIPTORS,
        INDEX_STATEMENTS,
        TABLE_STATEMENT,
        COMMENTS,
        TABLE_DETAILS,
        COMPUTED_COLUMNS,
        SEQUENCE_COUNTER,
        TRIGGER_TEXTS,
        UNLISTED_OBJECTS,
        BEFORE_CHANGES,
        SNAPSHOT,
    ],
    traits: &[RETYPE_REMAKES_COLUMN, INDEXES_FORBID_ALTER, FEW_CASTS_TO_TEXT],
};
