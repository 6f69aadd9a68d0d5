//! A planned table's statements, in the three groups that a copy runs them in.

use twox_hash::XxHash3_128;
use typehop_types::Level;

use super::detail::Form;
use super::{ColumnPlan, TablePlan};
use crate::template::or_else;
use crate::{Column, ForeignKey, Index, ReferentialAction, Sql, TableName, fill, statements};

impl TablePlan {
    /// What runs before the rows. `under` is the table's own name, or a staging name.
    pub fn create(&self, under: &TableName) -> Vec<String> {
        self.create_with(under, |_| None)
    }

    /// As `create` without the primary key, and then what adds that.
    pub fn create_then_key(&self, under: &TableName) -> (Vec<String>, Vec<String>) {
        let sql = &self.sql;
        let syntax = self.sql.syntax();
        let mut keyless = self.clone();
        let key = std::mem::take(&mut keyless.table.primary_key);
        let constraint = fill(syntax.get_primary_key(), &[("columns", &sql.names(&key))]);
        if key.is_empty() || constraint.is_empty() || syntax.get_add_constraint().is_empty() {
            return (self.create(under), Vec::new());
        }
        (keyless.create(under), sql.about_table(syntax.get_add_constraint(), under, &[("constraint", &constraint)]))
    }

    /// As `create`, with a comment on each column whose fit is not exact.
    pub fn create_commented(&self) -> Vec<String> {
        self.create_with(&self.table.name, ColumnPlan::caveat)
    }

    /// All that runs after the rows.
    pub fn after_rows(&self, under: &TableName) -> Vec<String> {
        let additions = self.additions(under).into_iter().flat_map(|addition| addition.statements);
        self.needed_after_rows(under).into_iter().chain(additions).collect()
    }

    /// What the table cannot do without of that: the counter's restart, and the indexes that are not tried one by one.
    pub fn needed_after_rows(&self, under: &TableName) -> Vec<String> {
        let restarts = self.table.columns.iter().filter_map(|column| {
            let next = column.identity?.next.filter(|next| *next > 1)?;
            Some(self.sql.restart_identity(under, &column.name, next))
        });
        let is_added = |at: &usize| self.details.iter().any(|it| matches!(it.form, Form::Index(own) if own == *at));
        let indexes = self.table.indexes.iter().enumerate();
        let indexes = indexes.filter(|(at, _)| !self.inline_uniques.contains(at) && !is_added(at));
        restarts.chain(indexes.map(|(_, index)| self.index(under, index))).flatten().collect()
    }

    /// For each index that a CREATE makes: that statement, and one that makes it on `staged` with `suffix` after its name.
    pub fn staged_indexes(&self, staged: &TableName, suffix: &str) -> Vec<[String; 2]> {
        let both = |index: &Index| {
            let name = format!("{}{suffix}", index.name.as_ref()?);
            let early = self.sql.fits(&name).then(|| Index { name: Some(name), ..index.clone() })?;
            let [own] = <[String; 1]>::try_from(self.index(&self.table.name, index)).ok()?;
            own.starts_with("CREATE").then(|| [own, self.index(staged, &early).concat()])
        };
        self.table.indexes.iter().filter_map(both).collect()
    }

    /// What runs when every table is there under its own name. Empty where foreign keys are part of `create`.
    pub fn foreign_keys(&self) -> Vec<String> {
        self.table.foreign_keys.iter().flat_map(|key| self.sql.add_foreign_key(&self.table.name, key)).collect()
    }

    fn create_with(&self, under: &TableName, comment: impl Fn(&ColumnPlan) -> Option<String>) -> Vec<String> {
        let sql = &self.sql;
        let syntax = self.sql.syntax();
        if syntax.get_is_file_format() {
            return Vec::new();
        }
        let keyless = if self.table.primary_key.is_empty() { syntax.get_create_table_without_key() } else { "" };
        let columns = self.body(under, comment);
        let key = sql.names(&self.table.primary_key);
        let mut all: Vec<String> = Vec::new();
        for statement in self.table.columns.iter().flat_map(|column| sql.create_type(column)) {
            if !all.contains(&statement) {
                all.push(statement);
            }
        }
        all.extend(self.create_sequences(under));
        let template = or_else(keyless, syntax.get_create_table());
        all.extend(sql.about_table(template, under, &[("columns", &columns), ("key", &key)]));
        let options = self.details.iter().filter_map(|detail| match &detail.form {
            Form::TableOption(option) => Some(format!(" {option}")),
            _ => None,
        });
        if let Some(last) = all.last_mut() {
            *last += &options.collect::<Vec<_>>().join(",");
        }
        self.add_partitions(under, &mut all);
        all.extend(self.own_sequences(under));
        all
    }

    /// The columns and constraints, a line each.
    pub(crate) fn body(&self, under: &TableName, comment: impl Fn(&ColumnPlan) -> Option<String>) -> String {
        let columns = self.columns.iter().enumerate().map(|(at, column)| (self.definition(under, at), comment(column)));
        let items: Vec<_> =
            columns.chain(self.inline_constraints(under).into_iter().map(|item| (item, None))).collect();
        let lines = items.iter().enumerate().map(|(at, (item, comment))| {
            let comma = if at + 1 < items.len() { "," } else { "" };
            match comment {
                Some(comment) => format!("  {item}{comma} -- {}", comment.replace(char::is_control, " ")),
                None => format!("  {item}{comma}"),
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn inline_constraints(&self, under: &TableName) -> Vec<String> {
        let sql = &self.sql;
        let syntax = self.sql.syntax();
        let table = &self.table;
        let mut items = Vec::new();
        let is_counted = table.columns.iter().any(|column| column.identity.is_some());
        let counter_declares_key = is_counted && syntax.get_identity().contains("PRIMARY KEY");
        if !table.primary_key.is_empty() && !counter_declares_key {
            match self.whole_key() {
                Some((_, key)) => items.push(key.to_owned()),
                None => {
                    items.extend(statements(syntax.get_primary_key(), &[("columns", &sql.names(&table.primary_key))]))
                }
            }
        }
        items.extend(self.inline_uniques.iter().map(|&at| match &table.indexes[at] {
            index if syntax.get_details() => sql.unique(index),
            index => format!("UNIQUE ({})", sql.names(&index.columns)),
        }));
        items.extend(self.details.iter().filter_map(|detail| match &detail.form {
            Form::InlineCheck { clause, .. } => Some(clause.clone()),
            _ => None,
        }));
        if syntax.get_add_constraint().is_empty() {
            items.extend(table.foreign_keys.iter().map(|key| {
                let must_exist_now = key.parent == table.name && !syntax.get_references_ahead();
                sql.foreign_key(key, if must_exist_now { under } else { &key.parent })
            }));
        }
        items
    }

    pub(super) fn index(&self, under: &TableName, index: &Index) -> Vec<String> {
        let sql = &self.sql;
        if index.is_bare || !index.clauses.are_none() {
            return sql.whole_index(under, index);
        }
        let syntax = self.sql.syntax();
        let nullable =
            self.table.columns.iter().filter(|column| column.nullable && index.columns.contains(&column.name));
        let present = nullable.map(|column| format!("{} IS NOT NULL", sql.name(&column.name))).collect::<Vec<_>>();
        let for_nulls = if present.is_empty() { "" } else { syntax.get_add_nullable_unique() };
        let constraint = if index.unique { or_else(for_nulls, syntax.get_add_unique()) } else { "" };
        let values: [(&str, &str); 3] = [
            ("name", &sql.name(index.name.as_deref().unwrap_or_default())),
            ("columns", &sql.names(&index.columns)),
            ("unique", if index.unique { "UNIQUE " } else { "" }),
        ];
        if constraint.is_empty() {
            return sql.about_table(syntax.get_create_index(), under, &values);
        }
        sql.about_table(constraint, under, &[&values[..], &[("present", &present.join(" AND "))]].concat())
    }
}

impl ColumnPlan {
    /// Why the column is not exact, with the type that it comes from.
    pub fn caveat(&self) -> Option<String> {
        let (level, otherwise) = match self.written.fit.level {
            Level::Exact => return None,
            // It would stand on nearly every text column.
            Level::Checked if self.written.fit.rare => return None,
            Level::Text => ("text", "stored whole, as text"),
            Level::Checked => ("checked", "some values would not fit"),
            Level::Unknown => ("unknown", "the type is not one that typehop knows"),
        };
        let reason = self.written.fit.reason.as_deref().unwrap_or(otherwise);
        Some(format!("{level}, from {}: {reason}", or_else(&self.reading.column_type, "no type")))
    }
}

impl Sql {
    /// What makes the column's type unless it exists: an enum, or a type that has a prerequisite.
    pub fn create_type(&self, column: &Column) -> Vec<String> {
        let (Some(name), Some(domain)) = (&column.enum_type, &column.declared.domain) else {
            return self.mapper().prerequisite(&column.declared.column_type).into_iter().map(String::from).collect();
        };
        let labels = domain
            .element
            .as_deref()
            .unwrap_or(domain)
            .labels
            .iter()
            .map(|label| self.text(label))
            .collect::<Vec<_>>()
            .join(", ");
        let quoted = self.table(name);
        let tag = format!("{:x}", XxHash3_128::oneshot(format!("{quoted}{labels}").as_bytes()));
        let tag = if quoted.contains('$') || labels.contains('$') { tag.as_str() } else { "" };
        self.about_table(self.syntax().get_create_enum(), name, &[("name", &quoted), ("labels", &labels), ("tag", tag)])
    }

    /// Empty where a foreign key can only be part of CREATE TABLE.
    pub fn add_foreign_key(&self, table: &TableName, key: &ForeignKey) -> Vec<String> {
        self.about_table(
            self.syntax().get_add_constraint(),
            table,
            &[("constraint", &self.foreign_key(key, &key.parent))],
        )
    }

    /// Empty if the key has no name, or the dialect cannot drop one.
    pub fn drop_foreign_key(&self, table: &TableName, key: &ForeignKey) -> Vec<String> {
        match &key.name {
            Some(name) if !self.syntax().get_add_constraint().is_empty() => {
                self.about_table(self.syntax().get_drop_foreign_key(), table, &[("name", &self.name(name))])
            }
            _ => Vec::new(),
        }
    }

    fn foreign_key(&self, key: &ForeignKey, parent: &TableName) -> String {
        let clause = |event: &str, action: ReferentialAction| match action {
            ReferentialAction::NoAction => String::new(),
            _ => format!(" ON {event} {}", action.words()),
        };
        let matching = if key.matches_fully { " MATCH FULL" } else { "" };
        let actions =
            [matching, &clause("DELETE", key.on_delete), &clause("UPDATE", key.on_update), key.deferral.clause()];
        let values: [(&str, &str); 5] = [
            ("name", &self.name(key.name.as_deref().unwrap_or_default())),
            ("columns", &self.names(&key.columns)),
            ("parent", &self.table(parent)),
            ("parent_columns", &self.names(&key.parent_columns)),
            ("actions", &actions.concat()),
        ];
        fill(self.syntax().get_foreign_key(), &values)
    }
}
