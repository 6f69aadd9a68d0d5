//! What altering a table does to the rows that the script has put into it before.

use typehop_schema::Column;

use super::RowChange;
use crate::reader::ScriptReader;
use crate::table::ScriptTable;
use crate::tables::TableId;

/// Puts a changed table in its place. Its rows keep their table and the defaults that they were given.
pub(crate) fn replace_table(reader: &mut ScriptReader, id: TableId, mut new: ScriptTable) {
    let old = &reader.tables[id];
    let earlier = |column: &Column| old.columns.iter().find(|own| own.name == column.name);
    let may_stay_null = reader.mapper.syntax().get_script().get_added_defaults_skip_rows();
    let changes_values = |column: &Column| match earlier(column) {
        Some(own) => !own.declared.column_type.eq_ignore_ascii_case(&column.declared.column_type),
        None => may_stay_null && column.nullable && column.default.is_some(),
    };
    let is_beyond_reach = std::mem::take(&mut new.is_rewritten)
        || new.former_columns.len() > old.former_columns.len()
        || new.columns.iter().any(changes_values);
    let redefined = new.columns.iter().filter_map(|column| {
        earlier(column).filter(|own| own.default != column.default || own.identity != column.identity)
    });
    let (redefined, mut has_rows) = (Vec::from_iter(redefined), false);
    for load in reader.loads.iter_mut().filter(|load| load.table_id == Some(id)) {
        has_rows = true;
        load.earlier_columns.extend(redefined.iter().copied().cloned());
        if new.name != old.name && reader.tables.find(&load.table) == Some(id) {
            load.table = new.name.clone();
        }
    }
    if new.name != old.name {
        let name = old.name.name.to_lowercase();
        for change in reader.changes.all.iter_mut().filter(|change| change.source.to_lowercase().contains(&name)) {
            change.source += &format!(" {}", new.name.name);
        }
    }
    if has_rows && is_beyond_reach {
        reader.changes.all.push(RowChange::new(reader.line, "ALTER", &new.name.name, None));
    }
    reader.tables.replace(id, new);
}
