//! All that depends on a relation, as the server records it, so that a kind of object we do not know is still seen.

use std::collections::HashSet;

use serde::Deserialize;
use typehop_connector::{Attachment, SqlSession, ask};
use typehop_findings::{Error, Result};
use typehop_types::server::{Query, postgresql as queries};

use super::{records, texts};

#[derive(Deserialize)]
pub(super) struct Dependent {
    pub catalog: String,
    oid: String,
    pub what: String,
    /// Such as `index`, in English whatever the server's language.
    pub kind: String,
    identity: String,
    /// Of an index or a constraint, or of the column that a default is for.
    pub name: String,
    /// Those of the relation that it uses.
    pub columns: Vec<String>,
    /// The view whose query it is.
    view: Option<String>,
    /// A trigger's function.
    pub code: Option<String>,
    pub constraint_type: Option<char>,
    pub is_validated: Option<bool>,
}

impl Dependent {
    pub fn is_view(&self) -> bool {
        self.view.is_some()
    }
}

#[derive(Deserialize)]
struct View {
    kind: String,
    name: String,
    is_ours: bool,
    owner: String,
}

/// Gathers attachments, each after all that depend on it.
pub(super) struct Walk<'a> {
    pub database: &'a mut dyn SqlSession,
    pub found: Vec<Attachment>,
    seen: HashSet<(String, String)>,
}

impl<'a> Walk<'a> {
    pub fn new(database: &'a mut dyn SqlSession) -> Self {
        Self { database, found: Vec::new(), seen: HashSet::new() }
    }

    /// The newest first.
    pub fn dependents(&mut self, relation: &str) -> Result<Vec<Dependent>> {
        records(self.database, queries::DEPENDENTS, &[relation])
    }

    /// Adds the object. `obstacle` says why it cannot be made again.
    pub fn follow(&mut self, dependent: &Dependent, obstacle: Option<String>) -> Result<()> {
        if !self.seen.insert((dependent.catalog.clone(), dependent.oid.clone())) {
            return Ok(());
        }
        let start = self.found.len();
        let attachment = match &dependent.view {
            Some(view) => Some(self.view(view)?),
            None => self.object(dependent)?,
        };
        if obstacle.is_some()
            && let Some(lost) = &attachment
        {
            for built_on_it in &mut self.found[start..] {
                built_on_it.obstacle = Some(format!("it needs {}", lost.what));
            }
        }
        self.found.extend(attachment.map(|found| Attachment { obstacle: obstacle.or(found.obstacle), ..found }));
        Ok(())
    }

    fn view(&mut self, oid: &str) -> Result<Attachment> {
        for dependent in self.dependents(oid)? {
            self.follow(&dependent, None)?;
        }
        let view = records(self.database, queries::VIEW, &[oid])?.pop();
        let View { kind, name, is_ours, owner } =
            view.ok_or_else(|| Error::failed(format!("view {oid} is not in the catalog")))?;
        let restore = [
            texts(self.database, queries::VIEW_DEFINITION, &[oid])?,
            self.access(oid, |_| true)?,
            texts(self.database, queries::REFRESH, &[oid])?,
        ];
        Ok(Attachment {
            obstacle: (!is_ours).then(|| format!("only its owner, {owner}, can make it again")),
            remove: vec![format!("DROP {} {name}", kind.to_uppercase())],
            ..Attachment::restored(format!("{kind} {name}"), restore.concat())
        })
    }

    /// What gives a relation its owner, grants and comments again, but for those of the columns that are not kept.
    pub fn access(&mut self, oid: &str, is_kept: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let rows = ask(self.database, queries::ACCESS, &[oid])?.into_iter();
        let kept = rows.filter(|row| row[0].as_deref().is_none_or(&is_kept)).filter_map(|mut row| row.pop()?);
        Ok(kept.chain(texts(self.database, queries::COMMENT, &[oid, "pg_class"])?).collect())
    }

    fn object(&mut self, dependent: &Dependent) -> Result<Option<Attachment>> {
        let Dependent { catalog, oid, what, kind, identity, .. } = dependent;
        let query = if catalog == "pg_class" && kind != "index" { None } else { definition_in(catalog) };
        let Some(query) = query else {
            let remove =
                Vec::from_iter((catalog == "pg_proc").then(|| format!("DROP {} {identity}", kind.to_uppercase())));
            return Ok(Some(Attachment { remove, ..Attachment::beyond_us(what) }));
        };
        let mut restore = texts(self.database, query, &[oid])?;
        if restore.is_empty() {
            return Ok(None);
        }
        restore.extend(texts(self.database, queries::COMMENT, &[oid, catalog])?);
        // The others go with their relation.
        let remove = match (kind.as_str(), identity.rsplit_once(" on ")) {
            ("trigger" | "rule" | "policy", _) => vec![format!("DROP {} {identity}", kind.to_uppercase())],
            (_, Some((name, table))) if dependent.constraint_type == Some('f') => {
                vec![format!("ALTER TABLE {table} DROP CONSTRAINT {name}")]
            }
            _ => Vec::new(),
        };
        Ok(Some(Attachment { remove, ..Attachment::restored(what, restore) }))
    }
}

/// The query for what makes an object of this catalog again. One that gives nothing is made along with another.
fn definition_in(catalog: &str) -> Option<Query> {
    Some(match catalog {
        "pg_trigger" => queries::TRIGGER_DEFINITION,
        "pg_rewrite" => queries::RULE_DEFINITION,
        "pg_policy" => queries::POLICY_DEFINITION,
        "pg_constraint" => queries::CONSTRAINT_DEFINITION,
        "pg_class" => queries::INDEX_DEFINITION,
        "pg_attrdef" => queries::DEFAULT_DEFINITION,
        "pg_statistic_ext" => queries::STATISTICS_DEFINITION,
        "pg_publication_rel" => queries::PUBLICATION_DEFINITION,
        _ => return None,
    })
}
