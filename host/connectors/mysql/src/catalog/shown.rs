//! The constraints that `SHOW CREATE TABLE` prints for a reader from whom `information_schema` hides them.

use typehop_connector::SqlSession;
use typehop_findings::Result;
use typehop_schema::{ReferentialAction, Sql, Table, TableName};

use super::stored::{StoredTable, unquoted, words};

pub(super) struct Shown(pub StoredTable);

impl Shown {
    /// `None` for a user who was granted only columns.
    pub fn read(database: &mut dyn SqlSession, table: &TableName) -> Result<Option<Self>> {
        let sql = Sql::new(database.mapper());
        match StoredTable::read(database, &sql, table) {
            Ok(stored) => Ok(Some(Self(stored))),
            Err(error) if error.is_transient() => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// Each one's name and clause. A column's check has the column's name.
    pub fn checks(&self) -> Vec<[String; 2]> {
        let clause = |bracket: &str| Some(bracket.strip_prefix('(')?.strip_suffix(')')?.to_owned());
        let of_columns = self.0.columns.iter().filter_map(|column| {
            let check = column.others.windows(2).find(|pair| pair[0] == "CHECK")?;
            Some([column.name.clone(), clause(&check[1])?])
        });
        let of_table = self.0.keys.iter().filter_map(|key| match words(key)[..] {
            ["CONSTRAINT", name, "CHECK", bracket, ..] => Some([unquoted(name), clause(bracket)?]),
            _ => None,
        });
        of_columns.chain(of_table).collect()
    }

    pub fn add_actions(&self, table: &mut Table) {
        for clause in &self.0.keys {
            let ["CONSTRAINT", name, "FOREIGN", ref rest @ ..] = words(clause)[..] else { continue };
            let name = Some(unquoted(name));
            let Some(key) = table.foreign_keys.iter_mut().find(|key| key.name == name) else { continue };
            for rule in rest.split(|word| *word == "ON") {
                match rule {
                    [_, "RESTRICT"] => {}
                    ["DELETE", action @ ..] => key.on_delete = ReferentialAction::parse(&action.join(" ")),
                    ["UPDATE", action @ ..] => key.on_update = ReferentialAction::parse(&action.join(" ")),
                    _ => {}
                }
            }
        }
    }
}
