//! A column that an `expression` hides must not arrive through one that the source computes from it.

use typehop_findings::{Error, Result};
use typehop_schema::{Column, Fields, Table};

/// `whole` is the table before `fields` were applied, and `chosen` the table after.
pub(super) fn refuse_unmasked(whole: &Table, fields: &Fields, chosen: &Table) -> Result<()> {
    let given = fields.require.iter().filter(|(_, given)| given.expression.is_some());
    let masked: Vec<usize> = given.filter_map(|(name, _)| whole.position(name)).collect();
    for &origin in &masked {
        let mut telling = vec![origin];
        let next = |telling: &[usize]| {
            (0..whole.columns.len()).find(|at| !telling.contains(at) && may_read(whole, &whole.columns[*at], telling))
        };
        while let Some(at) = next(&telling) {
            let (name, origin) = (&whole.columns[at].name, &whole.columns[origin].name);
            if !masked.contains(&at) && chosen.position(name).is_some() {
                let message = format!(
                    "{}: column {origin} has an `expression`, but its own values could show in the computed column {name}",
                    whole.name
                );
                let hint = format!("put {name} under `fields.exclude`, or give it an `expression` too");
                return Err(Error::usage(message).hint(hint));
            }
            telling.push(at);
        }
    }
    Ok(())
}

/// An expression that is not known may read any column, and so may that of a skipped column.
fn may_read(table: &Table, column: &Column, positions: &[usize]) -> bool {
    let is_among = |name: &String| table.position(name).is_none_or(|at| positions.contains(&at));
    column.generated && column.computation.as_ref().is_none_or(|it| it.expression.columns.iter().any(is_among))
}
