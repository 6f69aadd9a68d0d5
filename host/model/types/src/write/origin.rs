//! Write rules that turn on where a value was read from: what they match, and what they refuse.

use typehop_findings::{Code, Error, Finding};
use typehop_plugin::{ValueMeta, WriteRule};

use crate::spelling::Spelling;
use crate::{Dialects, Mapper};

pub(super) fn comes_from(rule: &WriteRule, value: &ValueMeta, dialects: &Dialects) -> bool {
    let lists = |names: &[String], name: &str| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    let Some(origin) = &value.origin else {
        return rule.from.is_empty() && rule.from_native.is_empty() && rule.from_group.is_none();
    };
    let is_in = |group: &str| {
        let source = dialects.lineage(&origin.dialect);
        source.is_ok_and(|source| source.dialects_from_the_root().any(|dialect| lists(&dialect.groups, group)))
    };
    (rule.from.is_empty() || lists(&rule.from, &origin.dialect))
        && (rule.from_native.is_empty()
            || Spelling::parse(&origin.column_type).is_ok_and(|spelling| lists(&rule.from_native, &spelling.name())))
        && rule.from_group.as_deref().is_none_or(is_in)
}

pub(super) fn source_type(value: &ValueMeta) -> String {
    value
        .origin
        .as_ref()
        .map_or_else(|| value.to_string(), |origin| format!("{} {}", origin.dialect, origin.column_type))
}

impl Mapper {
    pub(super) fn refusal(&self, value: &ValueMeta, reason: &str) -> Error {
        let message = format!("{} is not supported by {}: {reason}", source_type(value), self.id());
        Finding::new(Code::TypeRefused, message).advice("leave the column out, or convert it at the source").into()
    }
}
