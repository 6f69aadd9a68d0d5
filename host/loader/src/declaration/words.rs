//! Keys that take one of a few words, a version or a form of URL.

use typehop_findings::Error;
use typehop_plugin::{ScriptSyntax, ServerVersion, UrlField};

use super::flaw::{Flaw, misspelt};
use super::template::never_closed;

const ACTIONS: [&str; 5] = ["CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION"];
/// Every saved connection has these. A URL may have any other field besides.
const USUAL_FIELDS: [&str; 3] = ["host", "port", "database"];
const JDBC: &str = "jdbc:";

/// A word that is none of `known` is passed over, so only a misspelling is sure not to be meant.
fn one_of(sort: &str, word: &str, known: &[&'static str]) -> Option<Flaw> {
    if word.is_empty() || known.iter().any(|known| known.eq_ignore_ascii_case(word)) {
        return None;
    }
    let unknown = Error::failed(format!("unknown {sort} `{word}`"));
    Some(match misspelt(word, known.iter().copied()) {
        Some(meant) => Flaw::fatal(unknown.hint(format!("did you mean `{meant}`?"))),
        None => Flaw::doubt(unknown.suggest(word, known).hint(format!("the {sort}s are {}", known.join(", ")))),
    })
}

pub(super) fn grammar(name: &str) -> Option<Flaw> {
    one_of("grammar", name, &Vec::from_iter(ScriptSyntax::grammars()))
}

pub(super) fn actions(list: &str) -> impl Iterator<Item = Flaw> {
    list.split(',').filter_map(|action| one_of("action", action.trim(), &ACTIONS))
}

pub(super) fn version(text: &str) -> Option<Flaw> {
    let unread = || Flaw::doubt(Error::failed(format!("`{text}` is not a version like 10.7")));
    ServerVersion::find(text).is_none().then(unread)
}

pub(super) fn url_prefix(prefix: &str) -> Option<Flaw> {
    if prefix.get(..JDBC.len()).is_some_and(|start| start.eq_ignore_ascii_case(JDBC)) {
        return None;
    }
    let untaken = Error::failed(format!("no connector takes a URL that starts with `{prefix}`"));
    Some(Flaw::doubt(untaken.hint(format!("a prefix is that of a JDBC URL, and starts with `{JDBC}`"))))
}

pub(super) fn url_pattern(pattern: &str, listed: &[UrlField]) -> Vec<Flaw> {
    let mut fields = Vec::new();
    for (at, bracket) in pattern.match_indices(['{', '[']) {
        let rest = &pattern[at + 1..];
        match (bracket, rest.find(['{', '}', ']'])) {
            ("{", Some(end)) if rest[end..].starts_with('}') => fields.push(&rest[..end]),
            ("[", _) if rest.contains(']') => {}
            _ => return vec![Flaw::fatal(never_closed(&pattern[at..]))],
        }
    }
    let is_own = |field: &str| USUAL_FIELDS.contains(&field) || listed.iter().any(|own| own.name == field);
    let slips = fields.iter().filter(|field| !is_own(field)).filter_map(|field| {
        let meant = misspelt(field, USUAL_FIELDS.into_iter().filter(|usual| !fields.contains(usual)))?;
        let unknown = Error::failed(format!("unknown field `{{{field}}}`"))
            .hint(format!("did you mean `{{{meant}}}`?"))
            .hint("if it is the dialect's own, list it under `url.fields`");
        Some(Flaw::doubt(unknown))
    });
    slips.collect()
}
