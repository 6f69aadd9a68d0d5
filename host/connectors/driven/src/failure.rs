//! What the errors of any driver say.

use typehop_findings::ErrorKind;

/// Drivers quote whole statements and values.
const LONGEST_MESSAGE: usize = 400;

/// The starts of SQLSTATEs. H2 has one of its own for a broken connection, and PostgreSQL for an ended session.
const LOST: [&str; 3] = ["08", "57P", "90067"];
/// A deadlock, a lack of room, a cancel, a lock that is not to be had or a time limit.
const GIVEN_UP: [&str; 7] = ["40", "53", "57", "55P03", "70100", "HY008", "HYT"];

pub fn kind_of_state(sql_state: &str) -> Option<ErrorKind> {
    let is_among = |starts: &[&str]| starts.iter().any(|start| sql_state.starts_with(start));
    match sql_state {
        _ if is_among(&LOST) => Some(ErrorKind::ConnectionLost),
        "42S02" => Some(ErrorKind::UnknownName),
        _ if is_among(&GIVEN_UP) => Some(ErrorKind::Aborted),
        _ => None,
    }
}

/// Mask its secrets first, since it is cut short.
pub fn one_line(message: &str) -> String {
    let words = message.split_whitespace().collect::<Vec<_>>().join(" ");
    let words = words.trim_end_matches('.');
    let cut = words.floor_char_boundary(LONGEST_MESSAGE);
    format!("{}{}", &words[..cut], if cut < words.len() { "…" } else { "" })
}
