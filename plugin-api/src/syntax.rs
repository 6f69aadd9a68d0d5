use serde::{Deserialize, Serialize};

use crate::{ScriptSyntax, Unit, is_default, strings};

/// What a database does to a name that is not quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Case {
    /// It is stored in capitals, as the standard says.
    Upper,
    /// It is stored in small letters.
    Lower,
    /// It is stored as it was written.
    Kept,
}

/// Each setting is a field that may be unset, a builder method, and a getter that falls back on standard SQL.
macro_rules! syntax {
    (
        texts { $($(#[$text_doc:meta])* $text:ident / $get_text:ident = $text_default:expr;)* }
        values { $($(#[$doc:meta])* $value:ident / $get:ident: $type:ty = $default:expr;)* }
    ) => {
        /// How a dialect quotes names and words its statements. What is unset is the parent's, or standard SQL.
        ///
        /// In a template, `{table}`, `{column}` and other names arrive quoted. `{name_text}`, `{schema_text}` and
        /// `{column_text}` are the stored names as string literals. `{qualified_text}` is `{table}` as a string literal,
        /// and so is `{table_text}` here.
        /// A template may hold several statements, separated by `;` and a line break. An empty template means that
        /// the database has no such statement or clause.
        ///
        /// Each method but `new` and `quotes` is a key of a manifest's `syntax` table too.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[must_use]
        pub struct Syntax {
            #[serde(skip_serializing_if = "is_default")]
            reserved: Vec<String>,
            #[serde(skip_serializing_if = "is_default")]
            script: ScriptSyntax,
            $(#[serde(skip_serializing_if = "is_default")] $text: Option<String>,)*
            $(#[serde(skip_serializing_if = "is_default")] $value: Option<$type>,)*
        }

        impl Syntax {
            $(
                $(#[$text_doc])*
                #[doc = concat!("\n\nDefault: `", stringify!($text_default), "`")]
                pub fn $text(self, text: impl Into<String>) -> Self {
                    Self { $text: Some(text.into()), ..self }
                }

                #[doc(hidden)]
                pub fn $get_text(&self) -> &str {
                    self.$text.as_deref().unwrap_or($text_default)
                }
            )*
            $(
                $(#[$doc])*
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`")]
                pub fn $value(self, value: $type) -> Self {
                    Self { $value: Some(value), ..self }
                }

                #[doc(hidden)]
                pub fn $get(&self) -> $type {
                    self.$value.unwrap_or($default)
                }
            )*

            /// Fills what is unset from a parent's syntax. Reserved words add up, and a grammar stands in for the
            /// parent's script keys.
            #[doc(hidden)]
            pub fn inheriting(mut self, parent: &Self) -> Self {
                self.grammar.take_if(|name| !name.is_empty() && ScriptSyntax::of_grammar(name).is_none());
                Self {
                    reserved: [self.reserved, parent.reserved.clone()].concat(),
                    script: if self.grammar.is_some() { self.script } else { self.script.inheriting(&parent.script) },
                    $($text: self.$text.or_else(|| parent.$text.clone()),)*
                    $($value: self.$value.or(parent.$value),)*
                }
            }
        }
    };
}

syntax! {
    texts {
        /// Empty if names cannot be quoted.
        quote_start / get_quote_start = "\"";
        /// What ends a quoted name.
        quote_end / get_quote_end = "\"";
        /// What goes before a closing quote inside a name. Empty doubles the quote.
        quote_escape / get_quote_escape = "";
        /// Characters that no name may hold, even quoted.
        forbidden_in_names / get_forbidden_in_names = "";
        /// The set of [script keys](ScriptSyntax) to start from, in place of the parent's: `generic`, `ansi`,
        /// `postgresql`, `redshift`, `mysql`, `sqlite`, `mssql`, `oracle`, `snowflake`, `bigquery`, `clickhouse`,
        /// `duckdb`, `hive`, `databricks`, `spark` or `teradata`.
        grammar / get_grammar = "generic";

        /// `{columns}` is the columns and constraints; `{key}` is the primary key's columns, if any.
        create_table / get_create_table = "CREATE TABLE {table} (\n{columns}\n)";
        /// In place of `create_table` when there is no primary key. Empty means the same.
        create_table_without_key / get_create_table_without_key = "";
        /// A table over files at `{location}`, reached through `{server}`. `{format}` is a word such as `ORC`,
        /// and `{format_text}` a literal such as `'orc'`.
        create_external_table / get_create_external_table = "";
        /// As `create_external_table`, for a table that is only written.
        create_writable_external_table / get_create_writable_external_table = "";
        /// Makes an enum type `{name}` with `{labels}` unless it exists. `{tag}` makes a dollar quote
        /// differ from anything inside it.
        create_enum / get_create_enum = "";
        /// Makes the schema `{name}`.
        create_schema / get_create_schema = "CREATE SCHEMA {name}";
        /// The schema that every new database has and uses, such as `public`.
        default_schema / get_default_schema = "";
        /// Drops a table that exists.
        drop_table / get_drop_table = "DROP TABLE {table}";
        /// `{new_table}` has its schema, `{new_name}` has none, and `{new_name_text}` is a literal.
        rename_table / get_rename_table = "ALTER TABLE {table} RENAME TO {new_name}";

        /// `{default}` and `{null}` bring their own leading space.
        column / get_column = "{column} {type}{default}{null}";
        /// The clause of a column that takes no NULL.
        not_null / get_not_null = "NOT NULL";
        /// The clause of a column that takes NULL.
        null / get_null = "";
        /// The type of a column that takes NULL.
        nullable_type / get_nullable_type = "{type}";
        /// `{value}` is a literal or an expression.
        default_value / get_default_value = "DEFAULT {value}";
        /// In place of `default_value` for a type that cannot be part of a key. Empty means the same.
        large_default_value / get_large_default_value = "";
        /// The type of a column with a counter that starts at `{start}` and that an INSERT may override.
        identity / get_identity = "{type} GENERATED BY DEFAULT AS IDENTITY";
        /// Makes `{next}` the counter's next value; `{last}` is one less.
        /// Empty if inserting a value moves the counter by itself.
        restart_identity / get_restart_identity = "ALTER TABLE {table} ALTER COLUMN {column} RESTART WITH {next}";
        /// Run before rows with their own identity values are inserted.
        identity_insert_on / get_identity_insert_on = "";
        /// Run after those rows.
        identity_insert_off / get_identity_insert_off = "";
        /// The type of a text column in a key, if the usual collation takes different texts for equal.
        exact_text / get_exact_text = "{type}";

        /// A clause of CREATE TABLE.
        primary_key / get_primary_key = "PRIMARY KEY ({columns})";
        /// Adds the unique constraint `{name}`.
        add_unique / get_add_unique = "ALTER TABLE {table} ADD CONSTRAINT {name} UNIQUE ({columns})";
        /// In place of `add_unique` for columns that take NULL, if that would refuse a second NULL.
        /// `{present}` is the condition that none of them is NULL. Empty means the same.
        add_nullable_unique / get_add_nullable_unique = "";
        /// A clause; `{actions}` is its ON DELETE and ON UPDATE.
        foreign_key / get_foreign_key =
            "CONSTRAINT {name} FOREIGN KEY ({columns}) REFERENCES {parent} ({parent_columns}){actions}";
        /// Empty if a foreign key can only be part of CREATE TABLE.
        add_constraint / get_add_constraint = "ALTER TABLE {table} ADD {constraint}";
        /// Drops the foreign key `{name}`.
        drop_foreign_key / get_drop_foreign_key = "ALTER TABLE {table} DROP CONSTRAINT {name}";
        /// The actions that ON DELETE takes, separated by commas.
        on_delete / get_on_delete = "CASCADE, SET NULL, SET DEFAULT, RESTRICT";
        /// As `on_delete`, for ON UPDATE.
        on_update / get_on_update = "CASCADE, SET NULL, SET DEFAULT, RESTRICT";
        /// `{unique}` is `UNIQUE ` or nothing.
        create_index / get_create_index = "CREATE {unique}INDEX {name} ON {table} ({columns})";

        /// `{definition}` is the whole column, as in CREATE TABLE.
        add_column / get_add_column = "ALTER TABLE {table} ADD COLUMN {definition}";
        /// Changes a column to `{type}` or `{definition}`, keeping its values. `{default}` and `{null}` are as in
        /// `column`. `{scratch}` is a free column name, and `{scratch_text}` that as a literal.
        modify_column / get_modify_column = "ALTER TABLE {table} ALTER COLUMN {column} SET DATA TYPE {type}";
        /// Gives a text or binary column of varying length a longer `{type}` of the same name, where `modify_column`
        /// would make it again.
        lengthen_column / get_lengthen_column = "";
        /// Follows a `modify_column` that makes the column again from `{scratch}`, if it was NOT NULL.
        set_not_null / get_set_not_null = "";
        /// Makes a column take NULL.
        drop_not_null / get_drop_not_null = "ALTER TABLE {table} ALTER COLUMN {column} DROP NOT NULL";
        /// For a database that can change a column only by rebuilding its table: a query for the CREATE TABLE
        /// statement as stored, followed by the statements of all that dropping the table would take with it.
        stored_definitions / get_stored_definitions = "";
        /// Run before a rebuild, outside its transaction, so that dropping and renaming a table touch no other.
        start_rebuild / get_start_rebuild = "";

        /// True, as a default.
        true_literal / get_true_literal = "TRUE";
        /// False, as a default.
        false_literal / get_false_literal = "FALSE";
        /// What goes before a string literal that is not ASCII, such as `N`.
        national_prefix / get_national_prefix = "";
        /// `{value}` is a string literal such as `'2024-02-29'`.
        date_literal / get_date_literal = "{value}";
        /// As `date_literal`, for a time of day.
        time_literal / get_time_literal = "{value}";
        /// As `date_literal`, for a timestamp.
        timestamp_literal / get_timestamp_literal = "{value}";
        /// `{scale}` is the column's digits of a second.
        current_timestamp / get_current_timestamp = "CURRENT_TIMESTAMP";
        /// Today, as a default.
        current_date / get_current_date = "CURRENT_DATE";
        /// The time of day, as a default.
        current_time / get_current_time = "CURRENT_TIME";
    }
    values {
        /// What becomes of a name that is not quoted.
        unquoted_case / get_unquoted_case: Case = Case::Upper;
        /// Names that differ only in case are one name, even when quoted.
        names_ignore_case / get_names_ignore_case: bool = false;
        /// Every name is quoted, whether it needs that or not.
        always_quote / get_always_quote: bool = false;
        /// The longest name of a table, a column or a constraint, in `name_unit`.
        max_name_length / get_max_name_length: u32 = 128;
        /// What `max_name_length` counts.
        name_unit / get_name_unit: Unit = Unit::Characters;
        /// A backslash escapes the next character of a string literal.
        backslash_escapes / get_backslash_escapes: bool = false;
        /// A column that says neither NULL nor NOT NULL takes NULL.
        null_by_default / get_null_by_default: bool = true;
        /// CREATE, ALTER and DROP can be rolled back.
        transactional_ddl / get_transactional_ddl: bool = false;
        /// Only a table's one-column primary key can have a counter.
        identity_needs_key / get_identity_needs_key: bool = false;
        /// Two tables can each have an index of the same name.
        index_names_per_table / get_index_names_per_table: bool = false;
        /// A foreign key in CREATE TABLE may name a table that does not exist yet.
        references_ahead / get_references_ahead: bool = false;
        /// A cast of a 32-bit float to text drops digits.
        rounds_singles_as_text / get_rounds_singles_as_text: bool = false;
        /// The most bytes of text or binary in one key. 0 is no limit.
        max_key_bytes / get_max_key_bytes: u32 = 0;
        /// The most bytes that a row's sized columns may declare. 0 is no limit.
        max_row_bytes / get_max_row_bytes: u32 = 0;
        /// The most columns of a table. 0 is no limit.
        max_columns / get_max_columns: u32 = 0;
        /// A file format: it has types but no statements.
        is_file_format / get_is_file_format: bool = false;
        /// The driver displays `CHAR(n) FOR BIT DATA` as 2n characters.
        displays_bit_data_doubled / get_displays_bit_data_doubled: bool = false;
    }
}

impl Syntax {
    /// One that differs in nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `quote_start` and `quote_end`.
    pub fn quotes(self, start: &str, end: &str) -> Self {
        self.quote_start(start).quote_end(end)
    }

    /// Words that must be quoted to be names, separated by spaces. Those that standard SQL reserves need no listing.
    pub fn reserved(mut self, words: &str) -> Self {
        self.reserved.extend(strings([words]));
        self
    }

    /// Says how its scripts differ from the parent's, or from its `grammar`.
    pub fn script(self, script: ScriptSyntax) -> Self {
        Self { script, ..self }
    }

    /// Its script keys over its grammar's, with what the other keys imply.
    #[doc(hidden)]
    pub fn get_script(&self) -> ScriptSyntax {
        let grammar = ScriptSyntax::of_grammar(self.get_grammar()).unwrap_or_default();
        let script = self.script.clone().inheriting(&grammar);
        let backslashes = self.backslash_escapes.unwrap_or(script.get_backslash_strings());
        let script = script.backslash_strings(backslashes);
        match self.get_quote_start() {
            "[" => script.bracket_quotes(true),
            "`" => script.backtick_quotes(true),
            _ => script,
        }
    }

    #[doc(hidden)]
    pub fn reserved_words(&self) -> impl Iterator<Item = &str> {
        self.reserved.iter().flat_map(|words| words.split_whitespace())
    }
}
