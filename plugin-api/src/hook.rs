//! Closures cannot cross the boundary, so they stay in a table on the plugin's side and the host calls them by number.

use std::ptr::fn_addr_eq;
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::domain::deserialize_leniently;
use crate::{ColumnConverter, Context, Converter, Domain, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hook {
    pub hook: u32,
    /// It is asked about a column's domain, and answers with the converter for that column.
    #[serde(default, skip_serializing_if = "is_default")]
    pub per_column: bool,
}

/// Takes a subject and a context, and gives an answer, all as JSON.
type Question = dyn Fn(&str, &str) -> serde_json::Result<String> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Target {
    Question(Arc<Question>),
    Converter(Converter),
    /// Makes an `InColumn` for the domain that it is asked about.
    PerColumn(ColumnConverter),
    InColumn(ColumnConverter, Arc<Domain>),
}

type AnyConverter = Box<dyn Fn(&[u8]) -> Result<Vec<u8>, String>>;

impl Target {
    pub(crate) fn into_question(self) -> Option<Arc<Question>> {
        match self {
            Self::Question(question) => Some(question),
            Self::PerColumn(convert) => Some(Arc::new(move |domain, _| {
                let domain = deserialize_leniently(&mut serde_json::Deserializer::from_str(domain))?;
                serde_json::to_string(&Hook::in_column(convert, domain.unwrap_or_default()))
            })),
            _ => None,
        }
    }

    pub(crate) fn into_converter(self) -> Option<AnyConverter> {
        match self {
            Self::Converter(convert) => Some(Box::new(convert)),
            Self::InColumn(convert, domain) => Some(Box::new(move |value| convert(value, &domain))),
            _ => None,
        }
    }
}

static TABLE: Mutex<Vec<Target>> = Mutex::new(Vec::new());

impl Hook {
    pub(crate) fn numbered(hook: u32) -> Self {
        Self { hook, per_column: false }
    }

    pub(crate) fn new<S: DeserializeOwned, A: Serialize>(answer: impl Fn(&S) -> A + Send + Sync + 'static) -> Self {
        Self::question(Arc::new(move |subject, _| serde_json::to_string(&answer(&serde_json::from_str(subject)?))))
    }

    pub(crate) fn with_context<S: DeserializeOwned, A: Serialize>(
        answer: impl Fn(&S, &Context) -> A + Send + Sync + 'static,
    ) -> Self {
        Self::question(Arc::new(move |subject, context| {
            serde_json::to_string(&answer(&serde_json::from_str(subject)?, &serde_json::from_str(context)?))
        }))
    }

    fn question(question: Arc<Question>) -> Self {
        Self::register(Target::Question(question), |_| false)
    }

    /// A hand-written rule makes its binding anew for each column, so a converter is entered only once.
    pub(crate) fn converter(convert: Converter) -> Self {
        let same = |known: &Target| matches!(known, Target::Converter(known) if fn_addr_eq(*known, convert));
        Self::register(Target::Converter(convert), same)
    }

    pub(crate) fn column_converter(convert: ColumnConverter) -> Self {
        let same = |known: &Target| matches!(known, Target::PerColumn(known) if fn_addr_eq(*known, convert));
        Self { per_column: true, ..Self::register(Target::PerColumn(convert), same) }
    }

    /// Columns of one domain share an entry, so that the table does not grow with each copy.
    fn in_column(convert: ColumnConverter, domain: Domain) -> Self {
        let domain = Arc::new(domain);
        let same = |known: &Target| match known {
            Target::InColumn(known, column) => fn_addr_eq(*known, convert) && *column == domain,
            _ => false,
        };
        Self::register(Target::InColumn(convert, domain.clone()), same)
    }

    fn register(target: Target, same: impl Fn(&Target) -> bool) -> Self {
        let mut table = TABLE.lock().unwrap_or_else(PoisonError::into_inner);
        let index = table.iter().position(same).unwrap_or_else(|| {
            table.push(target);
            table.len() - 1
        });
        Self::numbered(index as u32)
    }

    pub(crate) fn target(self) -> Option<Target> {
        TABLE.lock().unwrap_or_else(PoisonError::into_inner).get(self.hook as usize).cloned()
    }
}
