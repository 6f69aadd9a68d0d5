//! What a dialect's syntax claims, held to what its templates and its protocol can do.

use typehop_plugin::Syntax;

use crate::server::{ServerProfile, mysql};

/// A clause that its template has no place for counts as one that the database lacks, so that its loss is told.
pub(crate) fn as_it_works(mut syntax: Syntax, server: &ServerProfile) -> Syntax {
    if !syntax.get_column().contains("{null}") {
        syntax = syntax.not_null("");
    }
    if !syntax.get_column().contains("{default}") {
        syntax = syntax.default_value("").large_default_value("");
    }
    if !syntax.get_foreign_key().contains("{actions}") {
        syntax = syntax.on_delete("").on_update("");
    }
    // Its servers commit before each ALTER, so a rollback would not bring a replaced table's rows back.
    if server.protocol() == Some(mysql::PROTOCOL) {
        syntax = syntax.transactional_ddl(false);
    }
    syntax
}
