//! What becomes of a script's sequences, and of the columns that draw on them, once the whole script is known.

use typehop_schema::{Column, DefaultValue, Identity, OwnSequence, SchemaObject, Sequence, Sql, TableName, alike};
use typehop_types::Mapper;

use crate::counter::Counter;
use crate::dump::RowChange;
use crate::reader::ScriptReader;
use crate::sequences::{ScriptSequence, Sequences, sequence_of_default, usual_name};

/// Gives each column that draws on a sequence a counter like it. The sequences that are more than that are returned,
/// and their columns keep their defaults too, for a target that can be given them.
pub(crate) fn settle_sequences(reader: &mut ScriptReader) -> Vec<SchemaObject> {
    let sequences = std::mem::take(&mut reader.sequences);
    let mapper = reader.mapper;
    let finder = Finder { sequences: &sequences, mapper };
    let sql = &reader.sql;
    let mut draws = vec![0; sequences.all.len()];
    for table in reader.tables.iter_mut() {
        let drawn = table.columns.iter().filter_map(|column| finder.drawn(&table.name, column)?);
        drawn.for_each(|at| draws[at] += 1);
    }
    let stays = |at: usize| {
        let ScriptSequence { counter, is_made, .. } = &sequences.all[at];
        *is_made && (draws[at] != 1 || (counter.owner.is_none() && mapper.syntax().get_details()))
    };
    for table in reader.tables.iter_mut() {
        for column in &mut table.columns {
            let Some(drawn) = finder.drawn(&table.name, column) else {
                let named = table.counter_names.iter().find(|(own, _)| *own == column.name).map(|(_, name)| name);
                finder.move_own_counter(&table.name, named, column);
                continue;
            };
            let written = column.default.take();
            column.identity = Some(Identity::default());
            let Some(at) = drawn else { continue };
            if draws[at] > 1 {
                reader.changes.all.push(RowChange::of_counters(0, &table.name.name, None));
            }
            let ScriptSequence { name, counter, .. } = &sequences.all[at];
            column.identity = Some(counter.identity(mapper, Identity::default()));
            if stays(at) {
                column.default = Some(draw(sql, &finder.in_script(name), written));
            } else if mapper.syntax().get_details() {
                column.sequence = Some(own_sequence(mapper, name, counter, Some(counter.clauses())));
            }
        }
    }
    let objects = (0..sequences.all.len()).filter(|at| stays(*at)).map(|at| {
        let ScriptSequence { name, counter, .. } = &sequences.all[at];
        let name = finder.in_script(name);
        let owner = counter.owner.clone().map(|[table, column]| (TableName::new(table).beside(&name), column));
        reader.left_out.name("sequence", &name.name);
        SchemaObject {
            statements: vec![format!("CREATE SEQUENCE {} {}", sql.table(&name), counter.clauses())],
            sequence: Some(Sequence { next: Some(counter.position()), step: counter.step(), owner }),
            has_bare_label: true,
            ..SchemaObject::new("sequence", name)
        }
    });
    objects.collect()
}

fn own_sequence(
    mapper: &Mapper,
    name: &TableName,
    counter: &Counter,
    serial_options: Option<String>,
) -> Box<OwnSequence> {
    Box::new(OwnSequence { name: name.name.clone(), stepping: counter.stepping(mapper), serial_options })
}

/// A default that names the sequence as its own statement does.
fn draw(sql: &Sql, sequence: &TableName, written: Option<DefaultValue>) -> DefaultValue {
    let name = sql.table(sequence);
    DefaultValue::Expression(match written {
        Some(DefaultValue::Expression(text)) if text.contains('\'') => {
            format!("nextval({}::regclass)", sql.text(&name))
        }
        _ => format!("NEXT VALUE FOR {name}"),
    })
}

struct Finder<'a> {
    sequences: &'a Sequences,
    mapper: &'a Mapper,
}

impl Finder<'_> {
    fn schemas<'n>(&'n self, names: [&'n TableName; 2]) -> Vec<&'n str> {
        let usual = self.mapper.syntax().get_default_schema();
        vec![names.into_iter().find_map(|name| name.schema.as_deref()).unwrap_or(usual)]
    }

    /// `Some` if the column's default is a sequence's next value, with that sequence if the script makes it.
    fn drawn(&self, table: &TableName, column: &Column) -> Option<Option<usize>> {
        let Some(DefaultValue::Expression(default)) = &column.default else { return None };
        let name = sequence_of_default(self.mapper.syntax(), default)?;
        Some(self.sequences.find_made(&name.name, &self.schemas([&name, table])))
    }

    /// Follows what the script did to the sequence behind a column's own counter.
    fn move_own_counter(&self, table: &TableName, named: Option<&TableName>, column: &mut Column) {
        if let Some((name, identity)) = named.zip(column.identity) {
            column.sequence = Some(own_sequence(self.mapper, name, &Counter::of(identity), None));
        }
        let usual = TableName::new(usual_name(&table.name, &column.name));
        let find = |name: &TableName| self.sequences.find(&name.name, &self.schemas([name, table]));
        let Some(at) = named.and_then(find).or_else(|| find(&usual)) else { return };
        let is_serial = self.mapper.read(&column.declared).is_ok_and(|reading| reading.serial);
        if let Some(identity) = column.identity.or(is_serial.then(Identity::default)) {
            let counter = self.sequences.all[at].counter.over(&Counter::of(identity));
            column.identity = Some(counter.identity(self.mapper, identity));
        }
    }

    /// The dialect's default schema is no schema.
    fn in_script(&self, name: &TableName) -> TableName {
        let mut name = name.clone();
        name.schema.take_if(|schema| alike(schema, self.mapper.syntax().get_default_schema()));
        name
    }
}
