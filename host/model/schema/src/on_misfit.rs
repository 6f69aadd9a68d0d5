use serde::{Deserialize, Serialize};

/// What to do about a value that would not arrive unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnMisfit {
    /// Stop, and leave its table as it was.
    #[default]
    Stop,
    /// Create its column as text.
    Text,
    /// Write NULL in its place, and count it.
    Null,
    /// Set its row aside in a file, and count it.
    Reject,
}
