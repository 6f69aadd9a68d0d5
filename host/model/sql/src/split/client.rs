//! Lines that a vendor's client acts on itself and never sends to the server.

use typehop_plugin::ScriptSyntax;

use super::is_any;
use super::lexis::line_length;

pub(super) enum ClientLine<'a> {
    /// Statements end with this from here on.
    Delimiter(&'a str),
    Remark,
    Command,
}

/// What a line means that comes where a statement could start.
pub(super) fn client_line<'a>(line: &'a str, rules: &ScriptSyntax) -> Option<ClientLine<'a>> {
    let mut words = line.split_whitespace();
    let first = words.next()?;
    let (second, third) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    if rules.get_delimiter_command() && is_any(first, "DELIMITER") && !second.is_empty() {
        Some(ClientLine::Delimiter(second))
    } else if is_any(first, "SET --#SET")
        && is_any(second, "TERM TERMINATOR")
        && !third.is_empty()
        && rules.get_terminator_command()
    {
        // Firebird ends this line with the delimiter that was in force.
        let end = third.chars().next().map_or(0, char::len_utf8);
        let new = if words.next().is_some() || is_any(second, "TERMINATOR") { third } else { &third[..end] };
        Some(ClientLine::Delimiter(new))
    } else if is_any(first, rules.get_remark_commands()) {
        Some(ClientLine::Remark)
    } else {
        let is_command = first.starts_with(|mark| rules.get_command_marks().contains(mark))
            || is_any(first, rules.get_client_commands());
        is_command.then_some(ClientLine::Command)
    }
}

/// Whether the first line of `text` holds only a batch separator, such as `GO` or `/`.
pub(super) fn ends_batch(text: &str, rules: &ScriptSyntax) -> bool {
    let text = text.trim_start_matches([' ', '\t']);
    let is_count = |rest: &str| rest.starts_with([' ', '\t']) && rest.trim().bytes().all(|byte| byte.is_ascii_digit());
    rules.get_batch_separators().split_ascii_whitespace().any(|separator| {
        text.split_at_checked(separator.len()).is_some_and(|(start, rest)| {
            if !start.eq_ignore_ascii_case(separator) {
                return false;
            }
            let rest = rest[..line_length(rest)].trim_end();
            if !separator.ends_with(char::is_alphabetic) {
                return rest.is_empty();
            }
            let rest = rest.split("--").next().unwrap_or(rest);
            matches!(rest, "" | ";") || is_count(rest)
        })
    })
}

/// As `GO 3` does.
pub(crate) fn repeats_batch(line: &str, rules: &ScriptSyntax) -> bool {
    let count = || line.split(|it: char| it.is_whitespace() || it == '-').filter(|it| !it.is_empty()).nth(1);
    ends_batch(line, rules) && count().and_then(|count| count.parse::<u64>().ok()).is_some_and(|count| count != 1)
}
