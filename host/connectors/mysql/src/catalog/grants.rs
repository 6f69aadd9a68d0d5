//! What the session may do, as `SHOW GRANTS` has it. `information_schema` leaves out what comes by a role.

use typehop_connector::SqlSession;
use typehop_findings::Result;

use super::stored::{cut, unquoted, words};

/// `None` if the server has no grants to show.
pub(crate) struct Grants(Option<Vec<Grant>>);

struct Grant {
    /// MySQL can take back, for one schema, what it granted for all.
    is_revoked: bool,
    privileges: Vec<String>,
    /// `None` for all of them.
    schema: Option<String>,
    table: Option<String>,
}

impl Grants {
    pub fn read(database: &mut dyn SqlSession) -> Result<Self> {
        match database.query("SHOW GRANTS") {
            Ok(rows) => Ok(Self(Some(rows.iter().flatten().flatten().filter_map(|line| Grant::read(line)).collect()))),
            Err(error) if error.is_transient() => Err(error),
            Err(_) => Ok(Self(None)),
        }
    }

    /// On this table, or without one on the whole schema.
    pub fn has(&self, privilege: &str, schema: &str, table: Option<&str>) -> bool {
        let Some(grants) = &self.0 else { return true };
        let found: Vec<&Grant> = grants.iter().filter(|grant| grant.covers(privilege, schema, table)).collect();
        !found.is_empty() && !found.iter().any(|grant| grant.is_revoked)
    }

    pub fn sees_every_schema(&self) -> bool {
        let Some(grants) = &self.0 else { return true };
        let is_global = |grant: &Grant| grant.schema.is_none() && grant.covers("SELECT", "", None);
        grants.iter().any(is_global) && !grants.iter().any(|grant| grant.is_revoked)
    }

    pub fn sees_routines_and_events(&self, schema: &str) -> bool {
        let sees_routines = self.has("SELECT", "mysql", Some("proc"))
            || ["EXECUTE", "ALTER ROUTINE", "SHOW_ROUTINE"].iter().any(|privilege| self.has(privilege, schema, None));
        sees_routines && self.has("EVENT", schema, None)
    }
}

impl Grant {
    fn read(line: &str) -> Option<Self> {
        let words = words(line);
        let on = words.iter().position(|word| *word == "ON")?;
        let privileges = words.get(1..on)?.join(" ");
        let scope = *words.get(on + 1)?;
        let named = |name: &str| (name != "*").then(|| unquoted(name));
        let [schema, table] = <[_; 2]>::try_from(cut(scope, |c| c == '.')).ok()?.map(|place| named(&scope[place]));
        let privileges = cut(&privileges, |c| c == ',').into_iter().map(|place| privileges[place].trim().to_owned());
        Some(Self { is_revoked: words[0] == "REVOKE", privileges: privileges.collect(), schema, table })
    }

    fn covers(&self, privilege: &str, schema: &str, table: Option<&str>) -> bool {
        let is_in_scope = match (&self.schema, &self.table) {
            (None, _) => true,
            (Some(pattern), None) => is_like(schema, pattern),
            (Some(own_schema), Some(own_table)) => own_schema == schema && Some(own_table.as_str()) == table,
        };
        is_in_scope && self.privileges.iter().any(|own| own == privilege || own == "ALL PRIVILEGES")
    }
}

/// A grant on a schema names it by a pattern of LIKE.
fn is_like(name: &str, pattern: &str) -> bool {
    let mut letters = name.chars();
    let mut marks = pattern.chars();
    match marks.next() {
        None => name.is_empty(),
        Some('%') => is_like(name, marks.as_str()) || (letters.next().is_some() && is_like(letters.as_str(), pattern)),
        Some('_') => letters.next().is_some() && is_like(letters.as_str(), marks.as_str()),
        Some('\\') => letters.next() == marks.next() && is_like(letters.as_str(), marks.as_str()),
        mark => letters.next() == mark && is_like(letters.as_str(), marks.as_str()),
    }
}
