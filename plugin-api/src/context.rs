use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// The attribute that is `READ` or `WRITE` while the columns of a table over files are being spelled.
pub const EXTERNAL_TABLE: &str = "EXTERNAL_TABLE";
/// The attribute that then holds the id of the files' format.
pub const EXTERNAL_FORMAT: &str = "EXTERNAL_FORMAT";

/// The numbers of a server's version. Versions compare number by number, a missing one as 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ServerVersion(Vec<u32>);

impl ServerVersion {
    /// The first dotted number in a text such as `PostgreSQL 15.4 (Debian)` or `21c`.
    pub fn find(text: &str) -> Option<Self> {
        let mut runs = text.split(|c: char| !c.is_ascii_digit() && c != '.');
        let run = runs.find(|run| run.starts_with(|c: char| c.is_ascii_digit()))?;
        let numbers: Vec<u32> = run.split('.').map_while(|number| number.parse().ok()).collect();
        (!numbers.is_empty()).then_some(Self(numbers))
    }

    /// Whether this is `other` or a later version.
    pub fn is_at_least(&self, other: &Self) -> bool {
        let ours = self.0.iter().chain(std::iter::repeat(&0)).take(other.0.len());
        ours.ge(&other.0)
    }
}

impl Display for ServerVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("."))
    }
}

impl TryFrom<String> for ServerVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::find(&text).ok_or_else(|| format!("`{text}` is not a version like 10.7"))
    }
}

impl From<ServerVersion> for String {
    fn from(version: ServerVersion) -> Self {
        version.to_string()
    }
}

/// What a rule may know of the connection. It holds no secrets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Context {
    /// The dialect's id, then its ancestors'.
    pub ancestry: Vec<String>,
    /// The environment's variables whose names start with `HOP_` or `TYPEHOP_`, and the Hop project's own.
    pub variables: BTreeMap<String, String>,
    /// Hop's connection attributes, such as `SUPPORTS_BOOLEAN_DATA_TYPE`.
    pub attributes: BTreeMap<String, String>,
    /// Driver properties.
    pub options: BTreeMap<String, String>,
    /// `None` if there is no connection and the user gave none.
    pub server_version: Option<ServerVersion>,
    /// The types that the driver lists. Prefer the version: some drivers compile this list in.
    pub type_list: Vec<String>,
    /// From the dialect's [`Syntax`](crate::Syntax).
    pub displays_bit_data_doubled: bool,
}

impl Context {
    /// Whether the dialect is this one or descends from it.
    pub fn extends(&self, dialect: &str) -> bool {
        self.ancestry.iter().any(|id| id.eq_ignore_ascii_case(dialect))
    }

    /// An attribute that is `Y` or `N`; `None` if it is absent or empty.
    pub fn flag(&self, attribute: &str) -> Option<bool> {
        self.attributes.get(attribute).and_then(|text| is_on(text))
    }

    /// Whether a variable is `Y`, `yes`, `true` or `1`, in any letter case.
    pub fn variable_is_on(&self, variable: &str) -> bool {
        self.variables.get(variable).and_then(|text| is_on(text)) == Some(true)
    }

    /// A driver property.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    /// Silence is not a no: a server of unknown version counts as new enough.
    pub fn server_is_at_least(&self, version: &str) -> bool {
        match (&self.server_version, ServerVersion::find(version)) {
            (Some(server), Some(wanted)) => server.is_at_least(&wanted),
            _ => true,
        }
    }
}

fn is_on(text: &str) -> Option<bool> {
    let text = text.trim();
    (!text.is_empty()).then(|| ["y", "yes", "true", "1"].iter().any(|on| text.eq_ignore_ascii_case(on)))
}
