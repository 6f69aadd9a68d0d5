//! Checks a dialect's `server`. The names that it may use turn on a protocol that it may have inherited.

use typehop_findings::{Error, Result};
use typehop_loader::{Ancestor, check_placeholders};
use typehop_plugin::Server;

use super::known::{FOREIGN_KEYS_ENFORCED, Query, VERSION, Vocabulary};
use super::profile::{ServerProfile, version_regex};
use super::{driver, merging, mysql, objects, postgresql, sqlite};

pub const VOCABULARIES: [Vocabulary; 4] =
    [postgresql::VOCABULARY, mysql::VOCABULARY, sqlite::VOCABULARY, driver::VOCABULARY];

/// Any dialect may have these.
pub const COMMON_QUERIES: [Query; 28] = [
    VERSION,
    FOREIGN_KEYS_ENFORCED,
    objects::SCHEMAS,
    objects::OBJECTS,
    objects::SEQUENCES,
    objects::SEQUENCE_DEFAULTS,
    objects::USER_TYPES,
    objects::PRIVILEGES,
    objects::EXTENSION_TABLES,
    objects::NAMES,
    objects::COLLATIONS,
    objects::RESTART_SEQUENCE,
    objects::ADVANCE_SEQUENCE,
    objects::OWN_SEQUENCE,
    objects::CREATE_SERIAL,
    objects::SERIAL_DEFAULT,
    objects::NAMED_IDENTITY,
    objects::CREATE_PARTITION,
    objects::SCRIPT_START,
    objects::USE_SCHEMA,
    merging::ROW_STAMP,
    merging::TEMPORARY_SCHEMA,
    merging::STAGED_NAMES,
    merging::CREATE_LIKE,
    merging::DROP_TEMPORARY,
    merging::UPDATE_FROM,
    merging::DELETE_MATCHING,
    merging::ROW_ADDRESS,
];

/// Checks the first of a dialect and its ancestors.
pub(crate) fn check(ancestors: &[Ancestor]) -> Result<()> {
    let Ancestor { plugin, .. } = &ancestors[0];
    let dialect = ancestors[0].dialect();
    if dialect.server == Server::new() {
        return Ok(());
    }
    check_keys(&dialect.server, &ServerProfile::new(ancestors))
        .map_err(|error| error.within(format_args!("dialect {}", dialect.id)).in_plugin(&plugin.id))
}

fn check_keys(own: &Server, whole: &ServerProfile) -> Result<()> {
    let vocabulary = vocabulary_of(whole.protocol()).map_err(at("protocol"))?;
    own.schemes.iter().try_for_each(|scheme| check_scheme(scheme, whole)).map_err(at("schemes"))?;
    own.version_pattern.as_deref().map(check_pattern).transpose().map_err(at("version_pattern"))?;
    check_queries(own, whole, vocabulary)?;
    let traits = Vec::from_iter(vocabulary.traits.iter().map(|known| known.0));
    if let Some(name) = own.traits.keys().find(|name| !traits.contains(&name.as_str())) {
        return Err(at("traits")(unknown("trait", name, &traits)));
    }
    for (key, enforced) in [("foreign_keys_off", false), ("foreign_keys_on", true)] {
        match (whole.foreign_key_switch(enforced), whole.foreign_key_switch(!enforced)) {
            (Some(statement), _) => check_placeholders(statement, &[]).map_err(at(key))?,
            (None, Some(_)) => {
                return Err(at(key)(Error::failed("it is missing").hint("give both statements, or make both empty")));
            }
            (None, None) => {}
        }
    }
    Ok(())
}

fn at(key: &str) -> impl Fn(Error) -> Error + use<> {
    let place = format!("server.{key}");
    move |error| error.within(&place)
}

fn unknown(sort: &str, name: &str, known: &[&str]) -> Error {
    let listed = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    Error::failed(format!("unknown {sort} `{name}`")).suggest(name, known).hint(format!("it may have {listed}"))
}

fn vocabulary_of(protocol: Option<&str>) -> Result<&'static Vocabulary> {
    VOCABULARIES.iter().find(|known| known.protocol == protocol).ok_or_else(|| {
        let protocol = protocol.unwrap_or_default();
        let known = Vec::from_iter(VOCABULARIES.iter().filter_map(|known| known.protocol));
        Error::failed(format!("no connector speaks the protocol `{protocol}`"))
            .suggest(protocol, &known)
            .hint(format!("give {}, or an empty one for JDBC alone", known.join(", ")))
    })
}

fn check_scheme(scheme: &str, whole: &ServerProfile) -> Result<()> {
    let is_plain = scheme.starts_with(|c: char| c.is_ascii_lowercase())
        && scheme.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "+-.".contains(c));
    if !is_plain || scheme == "jdbc" {
        return Err(Error::failed(format!("`{scheme}` cannot be a scheme"))
            .hint("give what comes before `://`, in small letters; a JDBC URL's start goes in `url.prefixes`"));
    }
    if whole.protocol().is_none() {
        return Err(Error::failed(format!("no connector takes `{scheme}://`, because the dialect has no protocol"))
            .hint("give `server.protocol`, or extend a dialect that has one"));
    }
    Ok(())
}

fn check_pattern(pattern: &str) -> Result<()> {
    if version_regex(pattern)?.is_match("") {
        return Err(Error::failed(format!("`{pattern}` is found in the text of any server"))
            .hint("give a part that only this dialect's servers have"));
    }
    Ok(())
}

fn check_queries(own: &Server, whole: &ServerProfile, vocabulary: &Vocabulary) -> Result<()> {
    let known = || vocabulary.queries.iter().chain(&COMMON_QUERIES);
    for (name, sql) in &own.queries {
        let Some(query) = known().find(|query| query.name == name) else {
            return Err(at("queries")(unknown("query", name, &Vec::from_iter(known().map(|query| query.name)))));
        };
        check_placeholders(sql, query.placeholders).map_err(at(&format!("queries.{name}")))?;
    }
    match known().find(|query| query.is_required && whole.query(**query).is_none()) {
        Some(missing) => {
            let error = Error::failed(format!("its protocol cannot do without the query `{}`", missing.name));
            Err(at("queries")(error.hint("declare it, or inherit it from a dialect that speaks the protocol")))
        }
        None => Ok(()),
    }
}
