//! The type that applications expect of a column, where its own type holds more than they mean by it.

use typehop_findings::Result;
use typehop_plugin::{Kind, Likely};

use crate::spelling::Spelling;
use crate::{Declared, Mapper, Reading, Written, value_of};

impl Mapper {
    /// What the dialect says that a column of this type usually is.
    pub fn likely(&self, declared: &Declared) -> Option<Likely> {
        if declared.domain.is_some() {
            return None;
        }
        let found = self.listed(declared)?;
        let mut likely = found.row.native.likely.clone()?;
        let first_size = || *Spelling::parse(&declared.column_type).ok()?.brackets.first()?.numbers.first()?;
        if likely.size.is_some() && likely.size != first_size() {
            return None;
        }
        likely.domain.scale = likely.domain.scale.or(found.domain.scale);
        Some(likely)
    }

    /// This dialect's type for what a column likely is. `None` if it has none of that kind, or would choose one anyway,
    /// or if a rule plugin has had its say on the column.
    pub fn likely_type(&self, source: &Reading, likely: &Likely) -> Result<Option<String>> {
        let kind_of = |written: &Written| -> Option<Kind> { Some(written.domain.as_ref()?.kind) };
        // Whoever plans the column reports why it has no type.
        let Ok(usual) = self.write(&source.value) else { return Ok(None) };
        let mut rule_plugins = self.lineage().layers.iter().filter(|layer| layer.is_rule_plugin());
        let is_ruled =
            source.value.origin.is_none() || rule_plugins.any(|layer| *layer.plugin.id == *usual.rule.plugin);
        if is_ruled || kind_of(&usual) == Some(likely.domain.kind) {
            return Ok(None);
        }
        let written = self.write(&value_of(&likely.domain))?;
        Ok((kind_of(&written) == Some(likely.domain.kind)).then_some(written.column_type))
    }
}
