//! Refuses an option that would have no effect on this source or target, since whoever gave it expects one.
//!
//! A place refuses the connection settings that it cannot use, and a file the options of other formats.

use std::path::Path;

use typehop_connector::FileFormat;
use typehop_findings::{Error, Result};

use super::{ColumnOverrides, ConnectionSettings, SourceEnd, Tables, TargetEnd, TargetNames, attributes};
use crate::call::Call;
use crate::connectors::takes_file_options;

/// The parts of a request that say what is read.
pub struct SourceParts<'a> {
    pub source: &'a SourceEnd,
    pub is_script: bool,
    pub tables: &'a Tables,
    pub names: &'a TargetNames,
    pub columns: &'a ColumnOverrides,
}

/// Each option comes with whether it was given. `to` is what they do not apply to.
pub fn refuse(options: &[(&str, bool)], to: &str) -> Result<()> {
    let Some((option, _)) = options.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    let way_out = match *option {
        "infer" | "read-as" => "it declares its types; choose the target's with ⟨option:column-type⟩",
        "ignore-string-format" => "it declares its types; ⟨option:cast-to-string⟩ stores a column as text",
        "into" => "a file's table has no name; leave it out, or give a folder, which ends in /",
        _ => "leave it out",
    };
    Err(Error::usage(format!("⟨option:{option}⟩ does not apply to {to}")).hint(way_out))
}

impl SourceParts<'_> {
    /// Also learns its secrets, before any message can repeat one.
    pub fn check(&self, call: &Call) -> Result<()> {
        let Self { source, tables, names, .. } = self;
        let secrets = &call.wording.secrets;
        secrets.add_connection(&source.location, &source.connection);
        attributes::check("source-attribute", &source.connection.attributes)?;
        if let Some(query) = &tables.query {
            secrets.add_query(query);
            let for_tables = [
                ("table", !tables.include.is_empty()),
                ("exclude", !tables.exclude.is_empty()),
                ("keep-schemas", names.keep_schemas),
            ];
            refuse(&for_tables, "a query")?;
        }
        if names.into.is_some() {
            refuse(&[("keep-schemas", names.keep_schemas)], "a table that is given a name")?;
        }
        self.check_kind_of_source(call)
    }

    fn check_kind_of_source(&self, call: &Call) -> Result<()> {
        let SourceEnd { location, connection, file, .. } = self.source;
        let ignores_formats = ("ignore-string-format", !self.columns.ignore_string_format.is_empty());
        let for_files = [&file.given()[..], &[ignores_formats]].concat();
        if self.is_script {
            let for_connections = [
                ("source-user", connection.user.is_some()),
                ("source-option", !connection.options.is_empty()),
                ("source-schema", connection.attributes.contains_key(ConnectionSettings::SCHEMA)),
                ("source-connect-sql", connection.attributes.contains_key(ConnectionSettings::CONNECT_SQL)),
                ("source-driver-class", connection.driver_class.is_some()),
            ];
            refuse(&for_connections, "a script")?;
            return refuse(&for_files, "a script");
        }
        if !takes_file_options(&call.engine.dialects(), location) {
            return refuse(&for_files, "a source that is a database");
        }
        refuse(&[("keep-schemas", self.names.keep_schemas)], "a source that is a file")?;
        let declares_types = match file.format {
            Some(format) => matches!(format, FileFormat::Parquet | FileFormat::Orc),
            None => Path::new(location)
                .extension()
                .is_some_and(|own| own.eq_ignore_ascii_case("parquet") || own.eq_ignore_ascii_case("orc")),
        };
        if declares_types {
            refuse(&[("infer", file.infer.is_some()), ignores_formats], "a Parquet or ORC file")?;
        }
        Ok(())
    }
}

/// Also learns its secrets.
pub fn check_target(call: &Call, target: &TargetEnd, names: &TargetNames, evolves: bool) -> Result<()> {
    let TargetEnd { location, connection, naming, .. } = target;
    call.wording.secrets.add_connection(location, connection);
    attributes::check("target-attribute", &connection.attributes)?;
    if !takes_file_options(&call.engine.dialects(), location) {
        let for_files = [("target-format", target.format.is_some()), ("target-delimiter", target.delimiter.is_some())];
        return refuse(&[&for_files[..], &target.file.given()].concat(), "a target that is a database");
    }
    let for_sql = [
        ("quote-all", naming.quote_all),
        ("fold-reserved-words", naming.fold_reserved_words),
        ("no-timestamp", naming.no_timestamp),
        ("evolve", evolves),
    ];
    refuse(&for_sql, "a target that is a file")?;
    if location.ends_with(std::path::is_separator) || Path::new(location).is_dir() {
        return Ok(());
    }
    let for_folders = [
        ("into", names.into.is_some()),
        ("keep-schemas", names.keep_schemas),
        ("target-schema", connection.attributes.contains_key(ConnectionSettings::SCHEMA)),
    ];
    refuse(&for_folders, "a target that is one file")
}
