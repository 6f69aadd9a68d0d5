use typehop_findings::Findings;

/// What to take from a source, and what to call it.
#[derive(Clone, Debug, Default)]
pub struct TableChoice {
    /// Names, or patterns with `*` and `?`, each perhaps after a schema. None means every table.
    pub tables: Vec<String>,
    pub exclude: Vec<String>,
    /// Each is `column` or `table.column`.
    pub skip_columns: Vec<String>,
    pub query: Option<String>,
    pub into: Option<String>,
    /// A table that was named with its schema goes into a schema of that name.
    pub keep_schemas: bool,
    /// Tables are made bare, and nothing is made beside them.
    pub tables_only: bool,
    /// The tables' rows will be read, so they are held against being rewritten from before they are described.
    pub reads_rows: bool,
    pub findings: Findings,
}
