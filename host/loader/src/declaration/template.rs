//! Tells a template's placeholders from the braces of its SQL: `'{}'`, `'{shard}'`, `{fn NOW()}`, `${schema}`.

use typehop_findings::{Error, nearest};

use super::flaw::{Flaw, misspelt};
use super::placeholders::{TEMPLATE_KEYS, TemplateKey};

/// A pair of braces with no other inside.
struct Braces<'a> {
    inside: &'a str,
    /// It is in a string, or has the mark of another tool's variable.
    may_be_literal: bool,
}

pub(super) fn check(template: &str, key: &TemplateKey) -> Vec<Flaw> {
    let pairs = match braces(template) {
        Ok(pairs) => pairs,
        Err(unpaired) => return vec![Flaw::fatal(unpaired)],
    };
    let (used, others): (Vec<_>, Vec<_>) =
        pairs.iter().partition(|pair| key.placeholders().any(|name| name == pair.inside));
    let strays: Vec<Flaw> = others.into_iter().filter_map(|pair| stray(pair, key)).collect();
    // An empty template says that there is no such statement, and a misspelt placeholder is not missing too.
    if template.trim().is_empty() || !strays.is_empty() {
        return strays;
    }
    let is_missing = |names: &&&str| !names.split(' ').any(|name| used.iter().any(|pair| pair.inside == name));
    let missing = key.needs.iter().filter(is_missing).map(|names| {
        let usual = names.split(' ').next().unwrap_or_default();
        let error = Error::failed(format!("it lacks `{{{usual}}}`")).hint("put that where it goes");
        // Text with no placeholder at all may be meant to do nothing.
        Flaw { error, is_fatal: !used.is_empty() }
    });
    missing.collect()
}

/// A placeholder of any key that stands in quotes, where it would be quoted twice or not be filled in.
pub(super) fn in_a_string(template: &str, key: &TemplateKey) -> Option<Error> {
    let known = || TEMPLATE_KEYS.iter().chain([key]).flat_map(TemplateKey::placeholders);
    let is_quoted = |pair: &&Braces<'_>| pair.may_be_literal && known().any(|name| name == pair.inside);
    let name = braces(template).ok()?.iter().find(is_quoted)?.inside;
    let taken = Vec::from_iter(key.placeholders().map(|name| format!("{{{name}}}"))).join(", ");
    Some(
        Error::failed(format!("`{{{name}}}` stands in a string"))
            .hint(format!("leave the quotes out; it takes {taken}")),
    )
}

fn braces(template: &str) -> Result<Vec<Braces<'_>>, Error> {
    let mut pairs = Vec::new();
    let mut in_string = false;
    let mut unclosed = Vec::new();
    let mut innermost = None;
    for (at, byte) in template.bytes().enumerate() {
        match byte {
            b'\'' => in_string = !in_string,
            b'{' => {
                innermost = Some(at);
                if !in_string {
                    unclosed.push(at);
                }
            }
            b'}' => {
                if !in_string && unclosed.pop().is_none() {
                    let word = template[..=at].rsplit(char::is_whitespace).next().unwrap_or_default();
                    return Err(Error::failed(format!("the brace of `{word}` was never opened")).hint("add the `{`"));
                }
                pairs.extend(innermost.take().map(|start| Braces {
                    inside: &template[start + 1..at],
                    may_be_literal: in_string || template[..start].ends_with(['$', '{']),
                }));
            }
            _ => {}
        }
    }
    unclosed.first().map_or(Ok(pairs), |&at| Err(never_closed(&template[at..])))
}

/// `rest` starts with the bracket.
pub(super) fn never_closed(rest: &str) -> Error {
    let word = rest.split_whitespace().next().unwrap_or_default();
    let close = if rest.starts_with('[') { ']' } else { '}' };
    Error::failed(format!("the bracket of `{word}` is never closed")).hint(format!("add the `{close}`"))
}

/// What is wrong with braces that are not filled in, unless they are the SQL's own.
fn stray(pair: &Braces<'_>, key: &TemplateKey) -> Option<Flaw> {
    let Braces { inside, may_be_literal } = *pair;
    let name = inside.trim();
    let is_word = !name.starts_with(|c: char| c.is_ascii_digit())
        && !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_fatal = is_word && !may_be_literal;
    if !is_fatal && misspelt(name, key.placeholders()).is_none() {
        return None;
    }
    let is_known_elsewhere = TEMPLATE_KEYS.iter().flat_map(TemplateKey::placeholders).any(|known| known == inside);
    let mut error = Error::failed(match is_known_elsewhere {
        true => format!("`{{{inside}}}` has no value here"),
        false => format!("unknown placeholder `{{{inside}}}`"),
    });
    if let Some(meant) = nearest(name, key.placeholders()) {
        error = error.hint(format!("did you mean `{{{meant}}}`?"));
    }
    let taken = Vec::from_iter(key.placeholders().map(|name| format!("{{{name}}}"))).join(", ");
    let error = error.hint(format!("it takes {}", if taken.is_empty() { "no placeholder" } else { &taken }));
    Some(Flaw { error, is_fatal })
}
