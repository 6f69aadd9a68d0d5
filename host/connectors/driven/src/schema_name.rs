//! Which schema a user means by a name.

use typehop_plugin::Case;

use crate::connection::Connection;
use crate::link::Link;

impl<L: Link> Connection<L> {
    /// As the database takes the name without quotes, unless a schema that is spelled just so has something in it.
    pub fn stored_schema_name(&mut self, given: &str) -> Option<String> {
        let syntax = self.mapper.syntax();
        let is_bare = given.chars().all(|letter| letter.is_ascii_alphanumeric() || "_$#".contains(letter));
        let folded = match syntax.get_unquoted_case() {
            _ if !is_bare || syntax.get_names_ignore_case() || self.family.catalog().is_some() => return None,
            Case::Upper => given.to_uppercase(),
            Case::Lower => given.to_lowercase(),
            _ => return None,
        };
        (folded != given && self.objects(Some(given), None).ok()?.is_empty()).then_some(folded)
    }
}
