//! Between two databases of one dialect, a column keeps its type.

use typehop_plugin::{Domain, Kind, ValueMeta};

use super::SpelledType;
use crate::mapper::Steps;
use crate::spelling::Spelling;
use crate::{Mapper, RuleName};

impl Mapper {
    pub(super) fn as_it_was(&self, value: &ValueMeta, steps: &mut Steps) -> Option<SpelledType> {
        let origin = value.origin.as_ref().filter(|origin| origin.dialect.eq_ignore_ascii_case(self.id()))?;
        let facets = value.facets.as_ref()?;
        let column_type = origin.column_type.clone();
        let listed = self.admit(&column_type, value);
        let listed =
            listed.inspect_err(|why| steps.note(|| format!("the source's own type is passed over: {why}"))).ok()?;
        // A user's enum is created; any other type that no table lists may be missing from this database.
        let exists = match &listed {
            Some(array) if array.kind == Kind::Array => self.has_element(array),
            // A user's own type may have the name of an extension's.
            Some(custom) if custom.kind == Kind::Custom && facets.kind == Kind::Custom => custom.name == facets.name,
            Some(_) => true,
            None if facets.kind == Kind::Enum => true,
            // With its schema, it must be listed with that schema.
            None if column_type.contains('.') => self.is_installed(&column_type),
            None => self.is_installed(&Spelling::parse(&column_type).ok()?.name()),
        };
        let rule = RuleName { plugin: self.lineage().plugin().into(), name: "the source's own type".into() };
        exists.then(|| SpelledType { column_type, domain: Some(facets.clone()), rule })
    }

    fn has_element(&self, array: &Domain) -> bool {
        match array.element.as_deref() {
            Some(inner) if inner.kind == Kind::Array => self.has_element(inner),
            Some(Domain { name: Some(name), .. }) => {
                self.lineage().natives.rows().iter().any(|row| row.native.domain.name.as_ref() == Some(name))
                    || self.is_installed(name)
            }
            _ => true,
        }
    }

    fn is_installed(&self, name: &str) -> bool {
        self.context().type_list.iter().any(|listed| listed.eq_ignore_ascii_case(name))
    }
}
