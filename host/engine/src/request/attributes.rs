//! Refuses a slip in the name of a connection attribute. A plugin may read any attribute, so other names pass.

use std::collections::BTreeMap;

use typehop_findings::{Error, Result};

/// Those that typehop and its own plugins read.
const KNOWN: [&str; 17] = [
    "ADBC_DRIVER",
    "CUSTOM_DRIVER_CLASS",
    "DATABASE_DIALECT_ID",
    "EXTERNAL_FORMAT",
    "EXTERNAL_TABLE",
    "FORCE_IDENTIFIERS_TO_LOWERCASE",
    "FORCE_IDENTIFIERS_TO_UPPERCASE",
    "FOR_SPARK",
    "JDBC_DRIVER",
    "PREFERRED_SCHEMA_NAME",
    "PRESERVE_RESERVED_WORD_CASE",
    "QUOTE_ALL_FIELDS",
    "SERVER_ENCODING",
    "SQL_CONNECT",
    "STRICT_NUMBER_38_INTERPRETATION",
    "SUPPORTS_BOOLEAN_DATA_TYPE",
    "SUPPORTS_TIMESTAMP_DATA_TYPE",
];
const MOST_SLIPS: usize = 2;

/// `option` is the one that gave them.
pub fn check(option: &str, attributes: &BTreeMap<String, String>) -> Result<()> {
    for name in attributes.keys() {
        if let Some(meant) = mistaken_for(name) {
            return Err(Error::usage(format!("⟨option:{option}⟩: there is no attribute `{name}`"))
                .hint(format!("did you mean `{meant}`?")));
        }
    }
    Ok(())
}

fn mistaken_for(name: &str) -> Option<&'static str> {
    let usual = name.to_uppercase().replace('-', "_");
    let (slips, nearest) = KNOWN.into_iter().map(|known| (strsim::damerau_levenshtein(&usual, known), known)).min()?;
    (slips <= MOST_SLIPS && nearest != name).then_some(nearest)
}
