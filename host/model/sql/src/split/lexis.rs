//! Where a dialect's comments, strings and quoted names end.

use typehop_plugin::ScriptSyntax;

/// A stretch of text that holds no statement boundary.
pub(crate) enum Opaque {
    Comment(usize),
    Quoted(usize),
    /// The script ends inside this.
    Unclosed(&'static str),
}

pub(crate) fn is_word_byte(byte: u8, rules: &ScriptSyntax) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..) || (byte == b'#' && !rules.get_hash_comments())
}

/// The comment or quotation that `rest` starts with, and its length. `word` is what comes right before it.
pub(crate) fn opaque(rest: &str, word: &str, rules: &ScriptSyntax) -> Option<Opaque> {
    let comment = |length: Option<usize>| Some(length.map_or(Opaque::Unclosed("comment"), Opaque::Comment));
    let quoted = |length: Option<usize>| Some(length.map_or(Opaque::Unclosed("quotation"), Opaque::Quoted));
    let through = |start: usize, end: &str| rest[start..].find(end).map(|at| start + at + end.len());
    let prefixed = |prefixes: &[&str]| prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(word));
    let backslashes = rules.get_backslash_strings();
    match rest.as_bytes() {
        [b'-', b'-', ..] => comment(Some(line_length(rest))),
        [b'#', ..] if rules.get_hash_comments() => comment(Some(line_length(rest))),
        [b'/', b'/', ..] if rules.get_slash_comments() => comment(Some(line_length(rest))),
        [b'/', b'*', ..] if rules.get_nested_comments() => comment(nested_comment_length(rest)),
        [b'/', b'*', ..] => comment(through(2, "*/")),
        [b'\'', open @ 0x21..0x7f, ..] if rules.get_q_quotes() && prefixed(&["q", "nq"]) => {
            let close = b"([{<".iter().position(|bracket| bracket == open).map_or(*open, |at| b")]}>"[at]);
            quoted(through(2, &format!("{}'", char::from(close))))
        }
        [quote @ (b'\'' | b'"'), second, third, ..]
            if rules.get_triple_quotes() && [quote, quote] == [second, third] =>
        {
            quoted(through(3, &rest[..3]))
        }
        [b'\'', ..] => quoted(quoted_length(rest, b'\'', backslashes || prefixed(&["e"]))),
        [b'"', ..] => quoted(quoted_length(rest, b'"', backslashes && rules.get_double_quoted_strings())),
        [b'`', ..] if rules.get_backtick_quotes() => quoted(quoted_length(rest, b'`', false)),
        [b'[', ..] if rules.get_bracket_quotes() => quoted(quoted_length(rest, b']', false)),
        [b'$', ..] if rules.get_dollar_quotes() => {
            let tag = rest[1..].find(|c: char| !c.is_alphanumeric() && c != '_')? + 1;
            let opening = rest.get(..=tag).filter(|opening| opening.ends_with('$'))?;
            quoted(through(opening.len(), opening))
        }
        _ => None,
    }
}

/// Up to the line break, or the end.
pub(super) fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn quoted_length(text: &str, close: u8, backslash_escapes: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' if backslash_escapes => at += 2,
            byte if byte == close && bytes.get(at + 1) == Some(&close) => at += 2,
            byte if byte == close => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn nested_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}
