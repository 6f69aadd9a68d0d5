//! Expressions on their way to another dialect.

use typehop_expressions::{Clock, Operand, Translation};
use typehop_plugin::Kind;

use super::Ends;
use super::carry::Role;
use super::column::{ColumnDraft, UNCOLLATED};
use super::draft::Draft;
use crate::DefaultValue;

impl ColumnDraft<'_> {
    pub fn operand(&self, ends: &Ends) -> Operand<'_> {
        // A type that nothing knows travels as text, but may not compare as one.
        let is_known = self.reading.known || self.reading.domain.kind == Kind::Enum;
        Operand {
            name: &self.source.name,
            source: &self.reading.domain,
            source_collation: self.source.collation.as_deref(),
            sql: ends.to.name(&self.name),
            target: if is_known { self.written.domain.as_ref() } else { None },
            target_collation: (self.collated != UNCOLLATED).then_some(self.collated.as_str()),
        }
    }

    /// A default that reads the clock, in the zone of the column's values. `None` for any other default.
    pub fn clock(&self, ends: &Ends, default: &DefaultValue) -> Option<Result<Translation, String>> {
        let clock = match default {
            DefaultValue::Now => Clock::Timestamp,
            DefaultValue::Today => Clock::Date,
            DefaultValue::TimeOfDay => Clock::Time,
            _ => return None,
        };
        Some(ends.translator.clock(clock, &self.operand(ends)).map_err(|refusal| refusal.to_string()))
    }
}

impl Draft<'_> {
    /// `read` has the positions of the columns that the expression reads.
    pub fn translate(&self, ends: &Ends, sql: &str, read: &[usize], role: Role) -> Result<Translation, String> {
        let operand = |position: usize| self.columns[position].operand(ends);
        let columns = Vec::from_iter(read.iter().copied().map(operand));
        let translator = &ends.translator;
        let translated = match role {
            Role::Condition => translator.condition(sql, &columns),
            Role::IndexPart => translator.key(sql, &columns),
            Role::Default(own) => translator.default(sql, &operand(own)),
            Role::Computation(own) => translator.generated(sql, &columns, &operand(own)),
            Role::Opaque => return Err(ends.only_at_home()),
        };
        let translation = translated.map_err(|refusal| refusal.to_string())?;
        match (role, translation.caveats.first()) {
            // The rows that there are cannot prove it for those to come.
            (Role::Computation(_), Some(caveat)) => Err((*caveat).to_owned()),
            _ => Ok(translation),
        }
    }
}
