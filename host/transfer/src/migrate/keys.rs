//! Foreign keys that must make way for a change. Each is written down first, so that any later run puts it back.

use serde::{Deserialize, Serialize};
use typehop_connector::SqlSession;
use typehop_findings::Result;
use typehop_schema::{Deferral, ForeignKey, ReferentialAction, Sql, Table, TableName};

use crate::references::Reference;
use crate::state::{FOREIGN_KEY, StateTable};
use crate::statements::execute;
use crate::targets::Targets;

/// Names and no SQL: whoever can write the state table is not thereby able to run statements.
#[derive(Serialize, Deserialize)]
struct Stored {
    schema: Option<String>,
    table: String,
    name: Option<String>,
    columns: Vec<String>,
    parent_schema: Option<String>,
    parent: String,
    parent_columns: Vec<String>,
    on_delete: String,
    on_update: String,
    /// Only for a key that can be deferred.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    initially_deferred: Option<bool>,
}

impl From<Reference> for Stored {
    fn from(Reference { child, key }: Reference) -> Self {
        Self {
            schema: child.schema,
            table: child.name,
            name: key.name,
            columns: key.columns,
            parent_schema: key.parent.schema,
            parent: key.parent.name,
            parent_columns: key.parent_columns,
            on_delete: key.on_delete.words().into(),
            on_update: key.on_update.words().into(),
            initially_deferred: None,
        }
    }
}

impl From<Stored> for Reference {
    fn from(stored: Stored) -> Self {
        let key = ForeignKey {
            name: stored.name,
            columns: stored.columns,
            parent: TableName { schema: stored.parent_schema, name: stored.parent },
            parent_columns: stored.parent_columns,
            on_delete: ReferentialAction::parse(&stored.on_delete),
            on_update: ReferentialAction::parse(&stored.on_update),
            ..ForeignKey::default()
        };
        Self { child: TableName { schema: stored.schema, name: stored.table }, key }
    }
}

/// The statements that write a key down and drop it.
pub(super) fn drop_for_now(sql: &Sql, state: &StateTable, reference: &Reference) -> Vec<String> {
    let deferral = reference.key.deferral;
    let initially_deferred = (deferral != Deferral::Never).then_some(deferral == Deferral::UntilCommit);
    drop_deferrable_for_now(sql, state, reference, initially_deferred)
}

pub(super) fn drop_deferrable_for_now(
    sql: &Sql,
    state: &StateTable,
    reference: &Reference,
    initially_deferred: Option<bool>,
) -> Vec<String> {
    let Reference { child, key } = reference;
    let item = format!("{FOREIGN_KEY}{}", key.name.as_deref().unwrap_or_default());
    let content = serde_json::to_string(&Stored { initially_deferred, ..reference.clone().into() }).unwrap_or_default();
    [state.set(sql, &child.to_string(), &item, Some(&content)), sql.drop_foreign_key(child, key)].concat()
}

/// Each with the clause that says how it is deferred.
fn written_down(state: &StateTable) -> impl Iterator<Item = (&(String, String), Reference, &'static str)> {
    let items = state.items.iter().filter(|((_, item), _)| item.starts_with(FOREIGN_KEY));
    items.filter_map(|(id, content)| {
        let stored: Stored = serde_json::from_str(content).ok()?;
        let deferral = match stored.initially_deferred {
            None => "",
            Some(false) => " DEFERRABLE",
            Some(true) => " DEFERRABLE INITIALLY DEFERRED",
        };
        Some((id, stored.into(), deferral))
    })
}

fn lacks(table: &Table, key: &ForeignKey) -> bool {
    !table.foreign_keys.iter().any(|present| present.columns == key.columns && present.parent.name == key.parent.name)
}

/// Counts in the keys that an earlier run left dropped, since they will be back before the rows move.
pub(super) fn foresee(targets: &mut Targets<'_>, state: &StateTable) -> Result<()> {
    for (_, Reference { child, key }, _) in written_down(state) {
        if targets.connector.exists(&child)? {
            let mut table = targets.describe(&child)?;
            if lacks(&table, &key) {
                table.foreign_keys.push(key);
            }
            targets.foreseen.insert(child, table);
        }
    }
    Ok(())
}

/// Puts back the keys that are written down, and gives the reason for each that cannot be yet.
pub(super) fn restore(target: &mut dyn SqlSession, sql: &Sql) -> Result<Vec<String>> {
    let state = StateTable::read(target, sql)?;
    let mut failures = Vec::new();
    for ((table, item), Reference { child, key }, deferral) in written_down(&state) {
        let is_missing = target.describe(&child)?.is_some_and(|child| lacks(&child, &key));
        let add = sql.add_foreign_key(&child, &key).into_iter().map(|statement| statement + deferral);
        match if is_missing { execute(target, add) } else { Ok(()) } {
            Ok(()) => execute(target, state.set(sql, table, item, None))?,
            Err(error) => failures
                .push(format!("the foreign key from {child} to {} is not back yet: {}", key.parent, error.message)),
        }
    }
    Ok(failures)
}
