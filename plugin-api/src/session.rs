use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Adbc, is_default};

/// The attribute that holds the driver's class on a JDBC connection. A native connector does not set it.
pub const JDBC_DRIVER: &str = "JDBC_DRIVER";

/// What a connection through this dialect's JDBC driver needs. What is left out is the parent's, key by key:
/// properties are added to the parent's, and an empty query drops the parent's.
///
/// In a query, `{schema_text}` and `{name_text}` are the table's stored names as string literals. `{table_text}` is
/// `{name_text}` here. `{table}` and `{qualified_text}` are as in a [`Syntax`](crate::Syntax).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Session {
    /// Driver properties, unless the user gives them.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: BTreeMap<String, String>,
    /// Java system properties, unless they are set.
    #[serde(skip_serializing_if = "is_default")]
    pub system_properties: BTreeMap<String, String>,
    /// Statements to run first, after the parent's; an empty one drops those before it. A native connection runs
    /// them too, but for those of the dialect that introduces its [protocol](crate::Server#structfield.protocol).
    #[serde(skip_serializing_if = "is_default")]
    pub setup: Vec<String>,
    /// The JDBC isolation level at which a source is read. Default: repeatable read, or else serializable.
    #[serde(skip_serializing_if = "is_default")]
    pub isolation: Option<i32>,
    /// Rows in one INSERT, for a driver whose batches are slow. Default: 1.
    #[serde(skip_serializing_if = "is_default")]
    pub rows_per_insert: Option<u32>,
    /// The most parameters of such an INSERT. Default: 2000.
    #[serde(skip_serializing_if = "is_default")]
    pub max_parameters: Option<u32>,
    /// An expression of a value, `{}`, that keeps its INSERT off the driver's bulk path. It is used for the columns
    /// that such a path may pass over: a counter, and one whose name starts or ends in white space.
    #[serde(skip_serializing_if = "is_default")]
    pub outside_bulk: Option<String>,
    /// VALUES takes no function calls, so a row that needs one is inserted by a SELECT.
    #[serde(skip_serializing_if = "is_default")]
    pub inserts_by_select: bool,
    /// Set if the driver pastes values into SQL. The host then writes the whole INSERT, and prepares nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub literals: Option<Literals>,
    /// The dialects of other products that this driver reaches, by the product's name as the driver reports it.
    #[serde(skip_serializing_if = "is_default")]
    pub products: BTreeMap<String, String>,
    /// What the driver reports as a primary key only orders the rows, and may repeat.
    #[serde(skip_serializing_if = "is_default")]
    pub keys_only_sort: bool,
    /// The driver answers from a copy that it makes on connecting, so what was written is read over a new connection.
    #[serde(skip_serializing_if = "is_default")]
    pub reads_a_copy: bool,
    /// Gives the name and whole type of each column of the query `{query}`, where the driver reports less.
    #[serde(skip_serializing_if = "is_default")]
    pub query_types: Option<String>,
    /// Gives each column's name and whole type, where the driver reports less.
    #[serde(skip_serializing_if = "is_default")]
    pub column_types: Option<String>,
    /// Gives an index's name, 1 if it is unique or else 0, and a column, in the index's order. With no third
    /// column, it names the indexes that are unique whatever the driver says.
    #[serde(skip_serializing_if = "is_default")]
    pub indexes: Option<String>,
    /// Gives what a table has that is not carried, such as `trigger audit`.
    #[serde(skip_serializing_if = "is_default")]
    pub left_out: Option<String>,
    /// Set if the driver keeps the database in files.
    #[serde(skip_serializing_if = "is_default")]
    pub embedded: Option<Embedded>,
    /// Its ADBC driver. Such a connection has this session too, but for what is JDBC's own.
    #[serde(skip_serializing_if = "is_default")]
    pub adbc: Option<Adbc>,
}

/// How values are written into an INSERT. Text is quoted only if it has nothing that a server or a driver could take
/// for more than text. Any other goes as hex digits, so no rule of escaping is relied on.
///
/// A value that is neither text, binary, a boolean nor a 64-bit integer is its text form in a `CAST` to the column's
/// type, or in its binding's `write_sql`. An array is `array(…)` of such texts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Literals {
    /// A text, with `{hex}` for the digits of its UTF-8.
    pub text: String,
    /// A binary value, with `{hex}` for its digits.
    pub binary: String,
    /// A clause that goes before `VALUES`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clause: String,
}

impl Literals {
    /// Takes the fields of these names.
    pub fn new(text: &str, binary: &str) -> Self {
        Self { text: text.into(), binary: binary.into(), clause: String::new() }
    }

    /// Sets [the clause before `VALUES`](#structfield.clause).
    pub fn clause(self, clause: &str) -> Self {
        Self { clause: clause.into(), ..self }
    }
}

/// A database that the driver keeps in files. The host sees to it that a source exists and a dry run makes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Embedded {
    /// What may come before the path in a URL.
    pub prefixes: Vec<String>,
    /// What the driver adds to the path.
    pub suffix: String,
    /// The URL of an empty database that leaves nothing behind.
    pub in_memory: String,
    /// Driver properties for such a database only.
    pub properties: BTreeMap<String, String>,
    /// If the database stays open after its last connection: the driver properties of a connection that closes it.
    #[serde(skip_serializing_if = "is_default")]
    pub shutdown: BTreeMap<String, String>,
    /// A path whose extension is the dialect's id, or an alias, is such a database. It follows the first prefix.
    #[serde(skip_serializing_if = "is_default")]
    pub by_extension: bool,
}

impl Session {
    /// One that asks for nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a driver property, which the user may override.
    pub fn property(mut self, name: &str, value: &str) -> Self {
        self.properties.insert(name.into(), value.into());
        self
    }

    /// Adds a Java system property, which is set unless it has a value.
    pub fn system_property(mut self, name: &str, value: &str) -> Self {
        self.system_properties.insert(name.into(), value.into());
        self
    }

    /// Adds a statement to run on each new connection.
    pub fn setup(mut self, statement: &str) -> Self {
        self.setup.push(statement.into());
        self
    }

    /// Reads a source at this level, a `TRANSACTION_` constant of `java.sql.Connection`.
    pub fn isolation(self, level: i32) -> Self {
        Self { isolation: Some(level), ..self }
    }

    /// Inserts a row that needs a function call by a SELECT, because VALUES takes none.
    pub fn inserts_by_select(self) -> Self {
        Self { inserts_by_select: true, ..self }
    }

    /// Puts this many rows in one INSERT.
    pub fn rows_per_insert(self, rows: u32) -> Self {
        Self { rows_per_insert: Some(rows), ..self }
    }

    /// Has the host write values into its INSERTs, because the driver would paste them.
    pub fn literals(self, literals: Literals) -> Self {
        Self { literals: Some(literals), ..self }
    }

    /// Names the dialect of [another product that this driver reaches](#structfield.products).
    pub fn product(mut self, name: &str, dialect: &str) -> Self {
        self.products.insert(name.into(), dialect.into());
        self
    }

    /// Says that [a reported primary key may repeat](#structfield.keys_only_sort).
    pub fn keys_only_sort(self) -> Self {
        Self { keys_only_sort: true, ..self }
    }

    /// Says that [the driver answers from a copy](#structfield.reads_a_copy).
    pub fn reads_a_copy(self) -> Self {
        Self { reads_a_copy: true, ..self }
    }

    /// Sets [the query for a query's column types](#structfield.query_types).
    pub fn query_types(self, query: &str) -> Self {
        Self { query_types: Some(query.into()), ..self }
    }

    /// Puts no more parameters than this in one INSERT of several rows.
    pub fn max_parameters(self, parameters: u32) -> Self {
        Self { max_parameters: Some(parameters), ..self }
    }

    /// Sets [the expression that keeps an INSERT off the driver's bulk path](#structfield.outside_bulk).
    pub fn outside_bulk(self, expression: &str) -> Self {
        Self { outside_bulk: Some(expression.into()), ..self }
    }

    /// Sets [the query for a table's column types](#structfield.column_types).
    pub fn column_types(self, query: &str) -> Self {
        Self { column_types: Some(query.into()), ..self }
    }

    /// Sets [the query for a table's indexes](#structfield.indexes).
    pub fn indexes(self, query: &str) -> Self {
        Self { indexes: Some(query.into()), ..self }
    }

    /// Sets [the query for what is not carried](#structfield.left_out).
    pub fn left_out(self, query: &str) -> Self {
        Self { left_out: Some(query.into()), ..self }
    }

    /// Names [its ADBC driver](#structfield.adbc).
    pub fn adbc(self, adbc: Adbc) -> Self {
        Self { adbc: Some(adbc), ..self }
    }

    /// Says that the driver keeps the database in files.
    pub fn embedded(self, embedded: Embedded) -> Self {
        Self { embedded: Some(embedded), ..self }
    }
}

impl Embedded {
    /// Takes the fields of these names.
    pub fn new(prefixes: impl IntoIterator<Item = impl Into<String>>, suffix: &str, in_memory: &str) -> Self {
        let prefixes = crate::strings(prefixes).collect();
        Self { prefixes, suffix: suffix.into(), in_memory: in_memory.into(), ..Self::default() }
    }

    /// Adds a driver property of [the connection that closes the database](#structfield.shutdown).
    pub fn shutdown(mut self, name: &str, value: &str) -> Self {
        self.shutdown.insert(name.into(), value.into());
        self
    }

    /// Claims [the paths whose extension names the dialect](#structfield.by_extension).
    pub fn by_extension(self) -> Self {
        Self { by_extension: true, ..self }
    }

    /// Adds a driver property for such a database only.
    pub fn property(mut self, name: &str, value: &str) -> Self {
        self.properties.insert(name.into(), value.into());
        self
    }
}
