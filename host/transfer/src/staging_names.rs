//! The names of the tables that a run makes beside the real ones.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use twox_hash::XxHash3_128;
use typehop_schema::{Sql, TableName};

const MARK: &str = "_typehop_";
const RANDOM_DIGITS: usize = 4;

/// The last six digits are computed from the four before them, so that a user's table is not taken for one of ours.
fn suffix(random: &str) -> String {
    format!("{MARK}{random}{:06x}", XxHash3_128::oneshot(random.as_bytes()) & 0xff_ffff)
}

/// A new name, by which any later run knows the table for a leftover of a copy into `table`.
pub(crate) fn staging_name(sql: &Sql, table: &TableName) -> TableName {
    // One count for the whole process, so that no two of its runs draw the same number.
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(..).into());
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    TableName { name: sql.derived_name(&table.name, &suffix(&format!("{number:04x}"))), ..table.clone() }
}

/// The one name under which the rows of `table` wait from one resumed run to the next.
pub(crate) fn lasting_staging_name(sql: &Sql, table: &TableName) -> TableName {
    TableName { name: sql.derived_name(&table.name, &suffix("kept")), ..table.clone() }
}

/// The end of a staging table's name, if this is one.
pub(crate) fn staging_suffix(name: &str) -> Option<&str> {
    let found = &name[name.rfind(MARK)?..];
    (found == suffix(found.get(MARK.len()..MARK.len() + RANDOM_DIGITS)?)).then_some(found)
}

/// The part of a staging table's name that is new each time, for the names of its constraints.
pub(crate) fn short_suffix(staging: &TableName) -> &str {
    staging_suffix(&staging.name).map_or("", |suffix| &suffix[MARK.len() - 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_with_its_check_digits_is_a_staging_table() {
        let own = format!("l{}", suffix("00a7"));
        assert_eq!(staging_suffix(&own), Some(&own[1..]));
        for name in ["l_typehop_202401", "l_typehop_2024010101", "l_typehop_é1234", "l_typehop_", &format!("{own}0")] {
            assert_eq!(staging_suffix(name), None);
        }
    }
}
