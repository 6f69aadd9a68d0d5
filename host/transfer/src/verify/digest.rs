//! Sums of hashes, which are the same for the same rows in any order.

use super::hashes::{BUCKETS, Buckets, Fingerprint, RowHashes, mix};

#[derive(Clone, Debug)]
pub(crate) struct Digest {
    pub rows: u64,
    sum: u128,
    buckets: Vec<u64>,
    columns: Option<ColumnSums>,
}

/// What tells the columns that differ without pairing rows. It doubles the work.
#[derive(Clone, Debug)]
pub(super) struct ColumnSums {
    is_keyed: bool,
    /// Of the keys alone.
    keys: u128,
    /// For each column, of its values alone.
    values: Vec<u128>,
    /// For each column: of its values with their keys or, with no key, of the rows without that column.
    in_context: Vec<u128>,
}

/// A digest that is kept for long, beside those of thousands of other tables: only its buckets that are in use.
pub(crate) struct EarlierRows(Digest, Vec<(u32, u64)>);

impl From<Digest> for EarlierRows {
    fn from(mut digest: Digest) -> Self {
        let buckets = (0..).zip(std::mem::take(&mut digest.buckets)).filter(|(_, sum)| *sum != 0).collect();
        Self(digest, buckets)
    }
}

fn add(sum: &mut u128, hash: u128) {
    *sum = sum.wrapping_add(hash);
}

/// A value's share of its row. Each column has an odd factor of its own, so that swapping two shows.
fn share(column: usize, fingerprint: u128) -> u128 {
    fingerprint.wrapping_mul(2 * column as u128 + 1)
}

impl Digest {
    pub(super) fn new(columns: Option<ColumnSums>) -> Self {
        Self { rows: 0, sum: 0, buckets: vec![0; BUCKETS], columns }
    }

    pub(super) fn add_row(&mut self, row: RowHashes<'_>) {
        self.rows += 1;
        add(&mut self.sum, row.whole);
        self.add_to_bucket(row.bucket(), row.whole as u64);
        if let Some(columns) = &mut self.columns {
            columns.add_row(row.values, row.key);
        }
    }

    fn add_to_bucket(&mut self, at: usize, hash: u64) {
        self.buckets[at] = self.buckets[at].wrapping_add(hash);
    }

    /// Makes this the digest of both sets of rows.
    pub(super) fn merge(&mut self, EarlierRows(other, buckets): &EarlierRows) {
        self.rows += other.rows;
        add(&mut self.sum, other.sum);
        buckets.iter().for_each(|&(at, hash)| self.add_to_bucket(at as usize, hash));
        if let (Some(own), Some(other)) = (&mut self.columns, &other.columns) {
            own.merge(other);
        }
    }

    pub(super) fn equals(&self, other: &Self) -> bool {
        self.rows == other.rows && self.sum == other.sum
    }

    /// None can be told if a side has more rows: then every column's sum is off.
    pub(super) fn differing_columns(&self, other: &Self) -> Vec<usize> {
        match (&self.columns, &other.columns) {
            (Some(ours), Some(theirs)) if self.rows == other.rows && self.sum != other.sum => ours.differing(theirs),
            _ => Vec::new(),
        }
    }

    /// Enough to tell whether another is equal.
    pub(super) fn total(&self) -> (u64, u128) {
        (self.rows, self.sum)
    }

    /// Those that differ, and in which this has any row.
    pub(super) fn own_differing_buckets(&self, other: &Self) -> Buckets {
        Buckets::those(|at| self.buckets[at] != other.buckets[at] && self.buckets[at] != 0)
    }

    pub(super) fn differing_buckets(&self, other: &Self) -> Buckets {
        Buckets::those(|at| self.buckets[at] != other.buckets[at])
    }
}

impl ColumnSums {
    pub fn new(columns: usize, is_keyed: bool) -> Self {
        Self { is_keyed, keys: 0, values: vec![0; columns], in_context: vec![0; columns] }
    }

    fn add_row(&mut self, row: &[Fingerprint], key: u128) {
        let values = || row.iter().copied().map(u128::from_le_bytes).enumerate();
        let shares = values().fold(0, |sum: u128, (column, value)| sum.wrapping_add(share(column, value)));
        for (column, value) in values() {
            let in_context =
                if self.is_keyed { mix(key, value) } else { mix(shares.wrapping_sub(share(column, value)), 0) };
            add(&mut self.values[column], mix(value, 0));
            add(&mut self.in_context[column], in_context);
        }
        add(&mut self.keys, key);
    }

    fn merge(&mut self, other: &Self) {
        add(&mut self.keys, other.keys);
        self.values.iter_mut().zip(&other.values).for_each(|(sum, hash)| add(sum, *hash));
        self.in_context.iter_mut().zip(&other.in_context).for_each(|(sum, hash)| add(sum, *hash));
    }

    fn differing(&self, other: &Self) -> Vec<usize> {
        let columns = || 0..self.values.len();
        if self.is_keyed && self.keys == other.keys {
            return columns().filter(|&at| self.in_context[at] != other.in_context[at]).collect();
        }
        let changed: Vec<usize> = columns().filter(|&at| self.values[at] != other.values[at]).collect();
        if changed.is_empty() && !self.is_keyed {
            // Values have moved between rows, in a column without which the rows are equal.
            return columns().filter(|&at| self.in_context[at] == other.in_context[at]).collect();
        }
        changed
    }
}
