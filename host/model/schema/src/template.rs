//! A dialect's statement templates.

pub use typehop_types::fill;

/// Each statement of a template, filled. An empty template has none.
pub fn statements(template: &str, values: &[(&str, &str)]) -> Vec<String> {
    template.split(";\n").map(str::trim).filter(|part| !part.is_empty()).map(|part| fill(part, values)).collect()
}

/// `preferred`, unless the dialect leaves it empty.
pub(crate) fn or_else<'a>(preferred: &'a str, usual: &'a str) -> &'a str {
    if preferred.is_empty() { usual } else { preferred }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_looks_like_a_template_stays_a_name() {
        let values = [("table", "\"{column};\nx\""), ("column", "c")];
        assert_eq!(statements("A {table} {other};\nB {column}", &values), ["A \"{column};\nx\" {other}", "B c"]);
        assert!(statements("", &values).is_empty());
    }
}
