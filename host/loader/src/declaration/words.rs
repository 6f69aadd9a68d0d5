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
pub(super) fn unknown(sort: &str, word: &str, meant: Option<&str>, known: &[&str]) -> Flaw {
    let unknown = Error::failed(format!("unknown {sort} `{word}`"));
    match meant {
        Some(meant) => Flaw::fatal(unknown.hint(format!("did you mean `{meant}`?"))),
        None => Flaw::doubt(unknown.suggest(word, known).hint(format!("the {sort}s are {}", known.join(", ")))),
    }
}

pub(super) fn grammar(name: &str) -> Option<Flaw> {
    if name.is_empty() || ScriptSyntax::of_grammar(name).is_some() {
        return None;
    }
    // Of a grammar's names, the first is the usual one.
    let keys = misspelt(name, ScriptSyntax::grammars()).and_then(ScriptSyntax::of_grammar);
    let meant = ScriptSyntax::grammars().find(|usual| ScriptSyntax::of_grammar(usual) == keys);
    Some(unknown("grammar", name, meant, &Vec::from_iter(ScriptSyntax::grammars())))
}

pub(super) fn actions(list: &str) -> impl Iterator<Item = Flaw> {
    let is_known = |word: &str| word.is_empty() || ACTIONS.iter().any(|action| action.eq_ignore_ascii_case(word));
    let strange = list.split(',').map(str::trim).filter(move |word| !is_known(word));
    strange.map(|word| unknown("action", word, misspelt(word, ACTIONS), &ACTIONS))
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
    Some(Flaw::doubt(
        untaken.hint(format!("a prefix starts with `{JDBC}`; a native URL's scheme goes in `server.schemes`")),
    ))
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
