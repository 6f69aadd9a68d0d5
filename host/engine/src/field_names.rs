//! How messages name an option unless a front has its own way: by the request's field.

/// The options whose fields have other names. Any other has its own, with `_` for `-`.
const FIELDS: [(&str, &str); 16] = [
    ("table", "tables.include"),
    ("skip-column", "skip_columns"),
    ("blank-rows", "keep_blank_rows"),
    ("source-format", "source.file.format"),
    ("emit-spec", "starting_spec"),
    ("type", "database_type"),
    ("host", "fields.hostname"),
    ("database", "fields.databaseName"),
    ("password-stdin", "password_is_literal"),
    ("option", "options"),
    ("attribute", "attributes"),
    ("schema", "attributes.PREFERRED_SCHEMA_NAME"),
    ("connect-sql", "attributes.SQL_CONNECT"),
    ("ssh", "ssh.server"),
    ("ssh-key", "ssh.key"),
    ("verbose", "a debug log"),
];

pub fn as_field(option: &str) -> String {
    format!("⟨{}⟩", path_of(option))
}

fn path_of(option: &str) -> String {
    if let Some((_, field)) = FIELDS.iter().find(|(name, _)| *name == option) {
        return (*field).into();
    }
    match option.split_once('-') {
        Some((end @ ("source" | "target"), rest)) => format!("{end}.{}", path_of(rest)),
        _ => option.replace('-', "_"),
    }
}
