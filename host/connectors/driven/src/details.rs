//! What a driver does not tell of a table, by the queries that its dialect declares: checks, comments, collations,
//! computations, counters and triggers.

use typehop_findings::Result;
use typehop_schema::{Check, Computation, DefaultValue, Expression, Identity, Lexer, Stepping, Table, TableName};
use typehop_sql::{KeyTrigger, sequence_of_default};
use typehop_types::server::Query;
use typehop_types::server::driver::{COMPUTED_COLUMNS, SEQUENCE_COUNTER, TABLE_DETAILS, TRIGGER_TEXTS};

use crate::connection::Connection;
use crate::link::Link;
use crate::metadata::MetadataRow;

impl<L: Link> Connection<L> {
    pub fn add_details(&mut self, table: &mut Table) -> Result<()> {
        let lexer = Lexer::new(self.mapper.syntax());
        for row in self.about(TABLE_DETAILS, 3, &table.name)? {
            add_detail(&lexer, table, &row);
        }
        for row in self.about(COMPUTED_COLUMNS, 2, &table.name)? {
            let Some(position) = table.position(&row.text(1)) else { continue };
            let expression = row.get(2).map(|sql| Expression::new(sql.trim(), &lexer, &table.columns));
            let column = &mut table.columns[position];
            (column.generated, column.default) = (true, None);
            column.computation = expression.map(|expression| Computation { expression, is_stored: true });
        }
        for row in self.about(TRIGGER_TEXTS, 3, &table.name)? {
            let trigger = KeyTrigger::read(self.mapper.syntax(), &format!("{}\n{}", row.text(2), row.text(3)));
            if !trigger.is_some_and(|trigger| trigger.give_defaults(&mut table.columns)) {
                table.left_out.push(format!("trigger {}", row.text(1)));
            }
        }
        (0..table.columns.len()).try_for_each(|position| self.follow_sequence(table, position))
    }

    /// Gives a column that draws on a sequence a counter like it. The default stays, to say that it has none of its own.
    fn follow_sequence(&mut self, table: &mut Table, position: usize) -> Result<()> {
        let column = &table.columns[position];
        let Some(DefaultValue::Expression(default)) = &column.default else { return Ok(()) };
        let Some(named) = sequence_of_default(self.mapper.syntax(), default) else { return Ok(()) };
        let schema = self.schema(named.schema.as_deref().or(table.name.schema.as_deref()));
        let sequence = TableName { schema, name: named.name };
        let state = match &self.about(SEQUENCE_COUNTER, 1, &sequence)?[..] {
            [row] => row.get(1).and_then(counter),
            _ => None,
        };
        if state.is_none() {
            table.left_out.push(format!("the position of sequence {}, with its step,", sequence.name));
        }
        let user = format!("{}.{}", table.name, column.name);
        let first = self.sequence_users.entry(sequence.to_string().to_lowercase()).or_insert_with(|| user.clone());
        if *first != user {
            table.left_out.push(format!("the sharing of sequence {} with {first}", sequence.name));
        }
        table.columns[position].identity = Some(state.unwrap_or_default());
        Ok(())
    }

    pub fn about(&mut self, query: Query, columns: usize, name: &TableName) -> Result<Vec<MetadataRow>> {
        let sql = self.mapper.server().query(query).map(|declared| declared.sql().to_owned());
        let key = format!("server.queries.{}", query.name);
        Ok(self.ask(&key, columns, sql, name)?.unwrap_or_default())
    }
}

pub(crate) fn add_detail(lexer: &Lexer, table: &mut Table, row: &MetadataRow) {
    let name = row.text(2);
    let position = table.position(&name);
    match (row.text(1).trim_end(), row.get(3), position) {
        ("check", Some(sql), _) => {
            let check = Check { name: Some(name), condition: Expression::new(sql, lexer, &table.columns) };
            table.take_left_out(&check.label());
            table.checks.push(check);
        }
        ("comment", text, _) => table.comment = text.map(String::from),
        ("column comment", text, Some(position)) => table.columns[position].comment = text.map(String::from),
        ("collation", Some(collation), Some(position)) => {
            table.columns[position].collation = Some(format!("COLLATE {collation}"));
        }
        ("usual collation", collation, _) => table.usual_collation = collation.map(|name| format!("COLLATE {name}")),
        ("counter", text, Some(position)) => {
            let column = &mut table.columns[position];
            let state = text.and_then(counter);
            (column.identity, column.default) = (Some(state.unwrap_or_default()), None);
            table.left_out.extend(state.is_none().then(|| format!("the position of counter {name}, with its step,")));
        }
        (kind, ..) => table.left_out.push(format!("{kind} {name}")),
    }
}

/// From its next value and its step, with a space between them.
fn counter(text: &str) -> Option<Identity> {
    let (next, step) = text.split_once(' ')?;
    let [next, step] = [next.parse::<i64>().ok()?, step.parse().ok().filter(|step| *step != 0)?].map(i128::from);
    let (least, most) = if step > 0 { (next.min(1), i64::MAX.into()) } else { (i64::MIN.into(), next.max(-1)) };
    let stepping = (step != 1 || next < 1).then_some(Stepping { start: next, step, least, most, cycles: false });
    Some(Identity { stepping, ..Identity::at(Some(next)) })
}
