//! The options of an assessment that the copy needs too, since a spec does not hold them.
//!
//! Each part of the request is taken apart without `..`, so that a new option does not compile until it has its place here.

use typehop_transfer::Mode;

use crate::AssessRequest;
use crate::request::{
    ColumnOverrides, ConnectionSettings, LetterCase, Naming, SourceEnd, SshSettings, Strictness, Tables, TargetEnd,
    TargetNames,
};

/// `rejects_rows`: the spec does, and otherwise a copy would refuse a limit on them.
pub fn needed_again(request: &AssessRequest, rejects_rows: bool) -> Vec<String> {
    let AssessRequest {
        source: SourceEnd { location: _, connection: source, file, slice: _ },
        target: TargetEnd { location: _, connection: target, naming, format, delimiter, file: written },
        tables: Tables { include, exclude, query, skip_columns },
        names: TargetNames { into, keep_schemas },
        tables_only,
        mode,
        max_rejects,
        strictness: Strictness { strict, allow },
        // The spec stands in for these.
        columns: ColumnOverrides { spec: _, column_type: _, cast_to_string: _, ignore_string_format: _ },
        on_misfit: _,
        evolve: _,
        // A copy has none of these.
        to: _,
        server_version: _,
        jobs: _,
        no_samples: _,
        emit_spec: _,
        preferred_remedies: _,
        out: _,
    } = request;
    let Naming { quote_all, letter_case, fold_reserved_words, no_boolean, no_timestamp } = naming;
    let own = [
        ("table", !include.is_empty()),
        ("exclude", !exclude.is_empty()),
        ("query", query.is_some()),
        ("skip-column", !skip_columns.is_empty()),
        ("into", into.is_some()),
        ("keep-schemas", *keep_schemas),
        ("tables-only", *tables_only),
        ("mode", *mode != Mode::Create),
        ("max-rejects", max_rejects.is_some() && rejects_rows),
        ("strict", *strict),
        ("allow", !allow.is_empty()),
        ("quote-all", *quote_all),
        ("lower-case", *letter_case == Some(LetterCase::Lower)),
        ("upper-case", *letter_case == Some(LetterCase::Upper)),
        ("fold-reserved-words", *fold_reserved_words),
        ("no-boolean", *no_boolean),
        ("no-timestamp", *no_timestamp),
        ("target-format", format.is_some()),
        ("target-delimiter", delimiter.is_some()),
    ];
    let own = own
        .into_iter()
        .chain(file.given())
        .chain(written.given())
        .filter(|(_, is_given)| *is_given)
        .map(|(name, _)| name.to_owned());
    own.chain(of_connection("source", source)).chain(of_connection("target", target)).collect()
}

fn of_connection(end: &str, settings: &ConnectionSettings) -> Vec<String> {
    // No option gives a password.
    let ConnectionSettings { user, password: _, dialect, driver_class, options, attributes, ssh } = settings;
    let SshSettings { server, key, passphrase: _, password: _ } = ssh;
    let with_own_options = [ConnectionSettings::SCHEMA, ConnectionSettings::CONNECT_SQL];
    let given = [
        ("user", user.is_some()),
        ("option", !options.is_empty()),
        ("attribute", attributes.keys().any(|name| !with_own_options.contains(&name.as_str()))),
        ("schema", attributes.contains_key(ConnectionSettings::SCHEMA)),
        ("connect-sql", attributes.contains_key(ConnectionSettings::CONNECT_SQL)),
        ("dialect", dialect.is_some()),
        ("driver-class", driver_class.is_some()),
        ("ssh", server.is_some()),
        ("ssh-key", key.is_some()),
    ];
    given.iter().filter(|(_, is_given)| *is_given).map(|(name, _)| format!("{end}-{name}")).collect()
}
