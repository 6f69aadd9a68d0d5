use std::fmt::Display;

use typehop_findings::{Error, is_slip};

/// Something that is wrong with a declaration.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// It says where in the plugin, but not which plugin.
    pub error: Error,
    /// It cannot have been meant, so the plugin does not load. Any other flaw is a warning, and fails `plugin check`.
    pub is_fatal: bool,
}

impl Flaw {
    pub(super) fn fatal(error: Error) -> Self {
        Self { error, is_fatal: true }
    }

    pub(super) fn doubt(error: Error) -> Self {
        Self { error, is_fatal: false }
    }

    pub(super) fn within(self, place: impl Display) -> Self {
        Self { error: self.error.within(place), ..self }
    }
}

/// The word of which `given` is a misspelling, and not just the most like it.
pub(super) fn misspelt(given: &str, known: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    known.into_iter().find(|word| !word.is_empty() && is_slip(given, [word]))
}
