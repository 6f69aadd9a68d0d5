//! The counts and the least and greatest values by which a reader of ORC passes over stripes.

use orc_rust::proto::r#type::Kind as Type;
use orc_rust::proto::{self, ColumnStatistics};
use typehop_plugin::Domain;
use typehop_values::{Cell, write_text};

/// A longer text is not copied into the footer, and its column then has no bounds.
const LONGEST_BOUND: usize = 1024;

#[derive(Clone, Default)]
pub struct Statistics {
    values: u64,
    has_null: bool,
    bounds: Option<[Bound; 2]>,
    is_unbounded: bool,
}

#[derive(Clone, PartialEq, PartialOrd)]
enum Bound {
    /// With its scale, which is the column's.
    Exact(i128, u16),
    Float(f64),
    Text(String),
}

impl Statistics {
    pub fn add(&mut self, cell: Cell<'_>) {
        let bound = match (cell, &self.bounds) {
            (Cell::Null, _) => return self.has_null = true,
            (Cell::Integer(value), _) => Some(Bound::Exact(value.into(), 0)),
            (Cell::Date(days), _) => Some(Bound::Exact(days.into(), 0)),
            (Cell::Decimal { unscaled, scale }, _) => Some(Bound::Exact(unscaled, scale)),
            (Cell::Single(value), _) if !value.is_nan() => Some(Bound::Float(value.into())),
            (Cell::Double(value), _) if !value.is_nan() => Some(Bound::Float(value)),
            (Cell::Text(text), Some([Bound::Text(least), Bound::Text(most)]))
                if (&**least..=&**most).contains(&text) =>
            {
                return self.values += 1;
            }
            (Cell::Text(text), _) if text.len() <= LONGEST_BOUND => Some(Bound::Text(text.into())),
            _ => None,
        };
        self.values += 1;
        match bound {
            Some(bound) => self.widen(&bound),
            None => self.is_unbounded = true,
        }
    }

    fn widen(&mut self, bound: &Bound) {
        let [least, most] = self.bounds.get_or_insert_with(|| [bound.clone(), bound.clone()]);
        self.is_unbounded |= matches!((&*least, bound), (Bound::Exact(_, one), Bound::Exact(_, other)) if one != other);
        if bound < least {
            least.clone_from(bound);
        } else if bound > most {
            most.clone_from(bound);
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.values += other.values;
        self.has_null |= other.has_null;
        self.is_unbounded |= other.is_unbounded;
        other.bounds.iter().flatten().for_each(|bound| self.widen(bound));
    }

    fn stored(&self, kind: Type) -> ColumnStatistics {
        let mut own = ColumnStatistics {
            number_of_values: Some(self.values),
            has_null: Some(self.has_null),
            ..Default::default()
        };
        let digits = |unscaled, scale| {
            let mut text = String::new();
            write_text(Cell::Decimal { unscaled, scale }, &Domain::unlimited_decimal(), &mut text);
            Some(text)
        };
        match (self.bounds.clone().filter(|_| !self.is_unbounded), kind) {
            (Some([Bound::Exact(least, _), Bound::Exact(most, _)]), Type::Date) => {
                own.date_statistics =
                    Some(proto::DateStatistics { minimum: Some(least as i32), maximum: Some(most as i32) });
            }
            (Some([Bound::Exact(least, scale), Bound::Exact(most, _)]), Type::Decimal) => {
                own.decimal_statistics = Some(proto::DecimalStatistics {
                    minimum: digits(least, scale),
                    maximum: digits(most, scale),
                    sum: None,
                });
            }
            (Some([Bound::Exact(least, _), Bound::Exact(most, _)]), _) => {
                own.int_statistics = Some(proto::IntegerStatistics {
                    minimum: Some(least as i64),
                    maximum: Some(most as i64),
                    sum: None,
                });
            }
            (Some([Bound::Float(least), Bound::Float(most)]), _) => {
                own.double_statistics =
                    Some(proto::DoubleStatistics { minimum: Some(least), maximum: Some(most), sum: None });
            }
            (Some([Bound::Text(least), Bound::Text(most)]), _) => {
                own.string_statistics =
                    Some(proto::StringStatistics { minimum: Some(least), maximum: Some(most), ..Default::default() });
            }
            _ => {}
        }
        own
    }
}

/// Those of the rows as a whole come first.
pub fn listed(columns: &[Statistics], kinds: &[Type], rows: u64) -> Vec<ColumnStatistics> {
    let whole = Statistics { values: rows, ..Statistics::default() }.stored(Type::Struct);
    [whole].into_iter().chain(columns.iter().zip(kinds).map(|(column, kind)| column.stored(*kind))).collect()
}
