//! A value that the dialect has no type for is written as text.

use typehop_findings::{Error, Result};
use typehop_plugin::{Kind, Type, ValueMeta, ValueType};

use super::{SpelledType, WantedValue};
use crate::mapper::Steps;
use crate::standard::string_for;
use crate::wanted::bare_domain;
use crate::{Description, Mapper, RuleName, text_domain};

impl Mapper {
    pub(super) fn fall_back(
        &self,
        WantedValue { value, wanted }: WantedValue,
        declared: Option<&ValueType>,
        steps: &mut Steps,
    ) -> Result<SpelledType> {
        let mut text = text_domain(&wanted);
        let counts_elements = wanted.kind == Kind::Custom && wanted.length.is_some();
        let is_a_width = (1..ValueMeta::LARGE).contains(&value.length) && !counts_elements;
        let own_length = if is_a_width { u64::try_from(value.length).ok() } else { None };
        if wanted.kind == Kind::Boolean {
            text = text.length(1).fixed();
        } else if !Type::CORE.contains(&value.value_type)
            && let Some(width) = declared.and_then(|declared| declared.fallback_width).map(u64::from).or(own_length)
        {
            text = text.length(width);
        }
        let mut string = string_for(&text);
        string.key = value.key;
        string.facets = value.facets.as_ref().map(|_| text.clone());
        if string.length == ValueMeta::LARGE {
            text.length = bare_domain(&string, None).length;
        }
        let name = format!("fallback: {} as {string}", value.value_type);
        steps.note(|| format!("{} has no type for {}; {name}", self.id(), Description(&wanted)));
        let wanted_value = WantedValue { value: string, wanted: text };
        // A rule for Strings knows nothing of the padded character that stands in for a boolean.
        let answer = match wanted.kind {
            Kind::Boolean => self.general(&wanted_value),
            _ => self.spell(&wanted_value, None, steps)?,
        };
        let answer = answer.ok_or_else(|| {
            Error::failed(format!("{} has no type for {value}, and no text to fall back on", self.id()))
                .hint(format!("add a text type to the plugin `{}`", self.lineage().plugin()))
        })?;
        Ok(SpelledType { rule: RuleName::host(name), ..answer })
    }
}
