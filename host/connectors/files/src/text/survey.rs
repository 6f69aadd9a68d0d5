use std::collections::HashMap;

use indexmap::IndexSet;
use typehop_findings::Finding;

use crate::part::Part;

/// What a pass over the files finds besides values.
#[derive(Default)]
pub struct Survey {
    /// A value's column is a position in this.
    pub names: IndexSet<String>,
    /// The columns that the header left without a name.
    pub unnamed: Vec<usize>,
    /// The names that were made for repeats, each with the one that the header has.
    pub repeats: HashMap<String, String>,
    pub delimiter: Option<u8>,
    /// Some field is not quoted, so `""` is a deliberate empty string.
    pub has_bare_field: bool,
    /// Under a quoted header: for each column, whether it has a value without quotes.
    pub bare_columns: Vec<bool>,
    /// The last line has no end, which is how our own files say that their rows of NULLs are data.
    pub ends_open: bool,
    /// Whether what costs time only to tell is looked for too.
    pub is_for_findings: bool,
    /// Each part that has a header, with its columns.
    pub headers: Vec<(Part, Vec<usize>)>,
    pub findings: Vec<Finding>,
}
