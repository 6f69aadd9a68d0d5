//! Filling a dialect's templates.

/// Puts values in place of their `{names}`. What is put in is never searched for more.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut filled = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        filled.push_str(before);
        let known = after
            .split_once('}')
            .and_then(|(name, tail)| values.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value, tail)));
        let (value, tail) = known.unwrap_or(("{", after));
        filled.push_str(value);
        rest = tail;
    }
    filled + rest
}
