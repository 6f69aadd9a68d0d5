//! The "did you mean" of a name that was mistyped.

/// The name in `known` that `given` is most likely a slip for, ignoring case.
pub fn nearest(given: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    const LONGEST_NAME: usize = 200;
    const CLOSE: f64 = 0.8;
    if given.len() > LONGEST_NAME {
        return None;
    }
    let given = given.to_lowercase();
    let score = |name: &str| {
        let name = name.to_lowercase();
        let typed = strsim::normalized_damerau_levenshtein(&given, &name);
        let alike = strsim::jaro_winkler(&given, &name);
        (alike >= CLOSE || typed >= 0.6).then_some(alike + typed)
    };
    known
        .into_iter()
        .filter_map(|name| Some((score(name.as_ref())?, name)))
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| name.as_ref().to_owned())
}

/// Whether `given` is one of `known` but for letter case and a single keystroke.
pub fn is_slip(given: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    // Short names are a keystroke apart by chance.
    const SHORTEST_SLIP: usize = 4;
    let given = given.to_lowercase();
    let keystrokes = usize::from(given.len() >= SHORTEST_SLIP);
    let is_near = |name: &str| {
        name.len().abs_diff(given.len()) <= 1 && strsim::damerau_levenshtein(&given, &name.to_lowercase()) <= keystrokes
    };
    known.into_iter().any(|name| is_near(name.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_forgives_slips_but_does_not_guess() {
        let known = ["POSTGRESQL", "MYSQL", "MSSQL", "ORACLE"];
        assert_eq!(nearest("postgersql", known).as_deref(), Some("POSTGRESQL"));
        assert_eq!(nearest("mysq", known).as_deref(), Some("MYSQL"));
        assert_eq!(nearest("banana", known), None);
    }
}
