use serde::Serialize;
use typehop_plugin::{Domain, Origin, Type};
use typehop_types::{Fit, Reading, RuleName, Written};

/// The answer to a [`TypeQuestion`](crate::TypeQuestion).
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum TypeAnswer {
    /// To a read.
    Value(ValueAnswer),
    /// To a write or a map.
    Column(WriteAnswer),
    /// To an add or a modify.
    Statements {
        /// To be run in this order.
        statements: Vec<String>,
        /// How well the column will hold the value.
        #[serde(flatten)]
        fit: Fit,
    },
}

/// The value that a column type holds.
#[derive(Clone, Debug, Serialize)]
pub struct ValueAnswer {
    /// Such as `String`.
    #[serde(rename = "type")]
    pub value_type: Type,
    /// Its length, or its count of digits. -1 is unset.
    pub length: i32,
    /// Its digits after the point. -1 is unset.
    pub precision: i32,
    /// All that it can be.
    pub facets: Facets,
    /// Whether any plugin knows the column type. If none does, the value is text.
    #[serde(skip)]
    pub is_known: bool,
    /// The rule that gave this answer.
    pub rule: RuleName,
    /// How it was reached, if the question asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
}

/// The domain, and the column type that it came from.
#[derive(Clone, Debug, Serialize)]
pub struct Facets {
    /// The values that the column can hold.
    #[serde(flatten)]
    pub domain: Domain,
    /// The dialect and the column type that were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

/// The column type that holds a value.
#[derive(Clone, Debug, Serialize)]
pub struct WriteAnswer {
    /// As it stands in a statement.
    pub column_type: String,
    /// How well it holds the value.
    #[serde(flatten)]
    pub fit: Fit,
    /// The rule that gave this answer.
    pub rule: RuleName,
    /// In a map, the value as it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<ValueAnswer>,
    /// How it was reached, if the question asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
}

impl From<Reading> for ValueAnswer {
    fn from(Reading { value, domain, rule, steps, known, .. }: Reading) -> Self {
        let facets = Facets { domain, origin: value.origin };
        Self {
            value_type: value.value_type,
            length: value.length,
            precision: value.precision,
            facets,
            is_known: known,
            rule,
            steps,
        }
    }
}

impl From<Written> for WriteAnswer {
    fn from(Written { column_type, fit, rule, steps, .. }: Written) -> Self {
        Self { column_type, fit, rule, value: None, steps }
    }
}
