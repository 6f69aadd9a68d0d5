//! A column on its way out of a source, or into a sink.

use std::sync::Arc;

use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::{Crossing, Kind, Syntax};
use typehop_schema::{Column, quote_exact};
use typehop_types::{Bound, Mapper, Reading};
use typehop_values::{Cell, Misfit, Values, ValuesBuilder};

use crate::screen::{EachCell, RowScreen, Screen};
use crate::shown::shown;

/// A column to move, as this end has it.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    /// What a source reads in place of the column, in its own SQL.
    pub expression: Option<String>,
    pub reading: Reading,
    /// The connector applies its SQL expressions and its crossing; the transfer applies its converters.
    pub bound: Bound,
    /// What the sink has added in adapting it. The transfer applies them.
    pub screens: Vec<Arc<dyn Screen>>,
    /// The same for whole rows. One field carries it for its table.
    pub row_screen: Option<Arc<dyn RowScreen>>,
}

impl Field {
    pub fn new(mapper: &Mapper, name: &str, reading: Reading) -> Result<Self> {
        let bound = mapper.bind(&reading)?;
        Ok(Self { name: name.to_owned(), expression: None, reading, bound, screens: Vec::new(), row_screen: None })
    }

    /// The column, or the expression that stands in for it.
    pub fn value(&self, syntax: &Syntax) -> String {
        // The line break ends a last comment.
        self.expression.as_ref().map_or_else(|| quote_exact(syntax, &self.name), |sql| format!("({sql}\n)"))
    }

    /// The expression that reads this column.
    pub fn selected(&self, syntax: &Syntax) -> String {
        let value = self.value(syntax);
        self.bound.binding.read_sql.as_ref().map_or_else(|| value.clone(), |sql| sql.replace("{}", &value))
    }

    /// The expression that writes `value` to this column.
    pub fn inserted(&self, value: &str) -> String {
        self.bound.binding.write_sql.as_ref().map_or_else(|| value.to_owned(), |sql| sql.replace("{}", value))
    }

    /// Whether a plugin makes its values out of the bytes that the database stores.
    pub fn is_read_as_bytes(&self) -> bool {
        let is_converted = self.reading.domain.kind == Kind::Custom && self.bound.after_read.is_some();
        is_converted && self.bound.binding.read_as == Some(Crossing::Bytes)
    }

    /// Whether a plugin makes those bytes out of its values.
    pub fn is_written_as_bytes(&self) -> bool {
        let is_converted = self.reading.domain.kind == Kind::Custom && self.bound.before_write.is_some();
        is_converted && self.bound.binding.write_as == Some(Crossing::Bytes)
    }

    /// For a value that the database would change, though it is in the column's domain and has passed its screens.
    pub fn refusal(&self, row: u64, cell: Cell<'_>, reason: &str) -> Error {
        let name = &self.name;
        let column_type = &self.reading.column_type;
        let value = shown(cell, &self.reading.domain);
        let message = format!("column {name}, row {row}: {value} does not fit {column_type}: {reason}");
        let finding = Finding::new(Code::Misfit, message).column(name).count(1).sample([format!("row {row}")]);
        finding.advice("give the column a type that holds it, such as text").into()
    }

    /// Adds a screen that needs only the value, and gives the reason why it would not arrive.
    pub fn screen_cells(&mut self, check: impl Fn(Cell<'_>) -> Result<(), String> + Send + Sync + 'static) {
        self.screens.push(Arc::new(EachCell { check, caveat: None }));
    }

    /// As `screen_cells`, for a limit that the user would not expect of the column's type.
    pub fn screen_with_caveat(&mut self, caveat: &'static str, check: fn(Cell<'_>) -> Result<(), String>) {
        self.screens.push(Arc::new(EachCell { check, caveat: Some(caveat) }));
    }

    pub fn caveat(&self) -> Option<&'static str> {
        self.screens.iter().find_map(|screen| screen.caveat())
    }

    /// As `screen_cells`, for the values that are text.
    pub fn screen_texts(&mut self, check: impl Fn(&str) -> Result<(), String> + Send + Sync + 'static) {
        self.screen_cells(move |cell| if let Cell::Text(text) = cell { check(text) } else { Ok(()) });
    }

    /// The values, with NULL for each that a screen adds to `misfits`.
    pub fn screened(&self, mut values: Values, misfits: &mut Vec<Misfit>) -> Result<Values> {
        for screen in &self.screens {
            let known = misfits.len();
            screen.check(&values, misfits)?;
            if misfits.len() > known {
                let mut refused = misfits[known..].iter().peekable();
                let mut builder = ValuesBuilder::new(&self.reading.domain);
                for (row, cell) in values.cells().enumerate() {
                    let is_refused = refused.next_if(|misfit| misfit.row == row).is_some();
                    builder.push(if is_refused { Cell::Null } else { cell });
                }
                values = builder.finish();
            }
        }
        Ok(values)
    }

    /// A source's values as this column would give them back.
    pub fn respelled(&self, values: Values) -> Result<Values> {
        self.screens.iter().try_fold(values, |values, screen| screen.respelled(values))
    }
}

/// A target's column, and what is to go into it.
pub struct Inlet<'a> {
    pub column: &'a Column,
    pub source: &'a Reading,
    pub target: &'a mut Field,
}

impl Inlet<'_> {
    /// Whether the values come from a column of this very type.
    pub fn is_same_type(&self) -> bool {
        let source = self.source;
        let target = &self.target.reading;
        let dialects = source.value.origin.as_ref().zip(target.value.origin.as_ref());
        dialects.is_some_and(|(from, to)| from.dialect == to.dialect)
            && source.column_type.eq_ignore_ascii_case(&target.column_type)
    }
}
