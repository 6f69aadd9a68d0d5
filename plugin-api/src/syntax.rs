use serde::{Deserialize, Serialize};

use crate::{ScriptSyntax, Spellings, Unit, is_default, strings};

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
            #[serde(skip_serializing_if = "is_default")]
            expressions: Spellings,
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
                    expressions: self.expressions.inheriting(&parent.expressions),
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
        /// Names that no table may have, even quoted, separated by spaces. `*` is any run of characters.
        refused_table_names / get_refused_table_names = "";
        /// As `refused_table_names`, for columns.
        refused_column_names / get_refused_column_names = "";
        /// As `refused_table_names`, for indexes and constraints.
        refused_index_names / get_refused_index_names = "";
        /// What follows a table's name in the name that its primary key is given, if no table can then have that.
        key_name_ending / get_key_name_ending = "";
        /// As `key_name_ending`, for a counter. It follows the table's name, a `_` and the column's.
        counter_name_ending / get_counter_name_ending = "";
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

        /// As `create_index`, for an index of the kind `{method}`, such as `gin` or `FULLTEXT`.
        create_index_using / get_create_index_using = "";
        /// Gives a table its `{comment}`, which is a literal.
        table_comment / get_table_comment = "";
        /// As `table_comment`, for a column.
        column_comment / get_column_comment = "";
        /// In place of `column_comment`, a clause that ends the column's definition.
        comment_clause / get_comment_clause = "";
        /// The clause of a column that each UPDATE sets to `{value}`, the current time.
        update_stamp / get_update_stamp = "";
        /// Gives a counter its `{start}`, `{step}`, `{least}`, `{most}` and `{next}`. `{cycle}` is `CYCLE` or `NO CYCLE`.
        step_identity / get_step_identity = "";
        /// Makes a counter one that an INSERT may not override.
        always_identity / get_always_identity = "";
        /// In place of `primary_key` for a counter that gives no value twice, if the usual one does.
        lasting_key / get_lasting_key = "";
        /// Makes such a counter go on after `{last}`, unless it is past that.
        restart_lasting_key / get_restart_lasting_key = "";
        /// Where a check can only be part of CREATE TABLE: lets the session write rows that do not obey it.
        suspend_checks / get_suspend_checks = "";
        /// Ends that.
        resume_checks / get_resume_checks = "";
        /// Words of a table's details that older servers lack, each with the first version that has them:
        /// `VIRTUAL 18, NULLS NOT DISTINCT 15`.
        phrases_since / get_phrases_since = "";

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
        /// A name may end in white space.
        names_end_in_space / get_names_end_in_space: bool = true;
        /// A name may hold characters past U+FFFF, such as emoji.
        astral_in_names / get_astral_in_names: bool = true;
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
        /// New tables get checks, computed columns, expressions as defaults and the clauses of indexes, in standard
        /// SQL, and what the keys from `create_index_using` to `resume_checks` spell. With `transactional_ddl` it
        /// needs SAVEPOINT. A child that takes little of this sets it back to `false`.
        details / get_details: bool = false;
        /// An index can have a WHERE.
        partial_indexes / get_partial_indexes: bool = false;
        /// An index can be on expressions.
        expression_indexes / get_expression_indexes: bool = false;
        /// A check, a computed column or an index's expression can read a column that has a counter.
        expressions_read_counters / get_expressions_read_counters: bool = true;
        /// A check or a stored computed column can read a column that a foreign key's action sets.
        expressions_read_set_keys / get_expressions_read_set_keys: bool = true;
        /// A stored computed column can read a column of a foreign key that has ON DELETE CASCADE.
        computations_read_cascading_keys / get_computations_read_cascading_keys: bool = true;
        /// An index or a key can have INCLUDE.
        index_includes / get_index_includes: bool = false;
        /// A primary key or a unique constraint can be DEFERRABLE.
        deferrable_keys / get_deferrable_keys: bool = false;
        /// A foreign key can be DEFERRABLE.
        deferrable_foreign_keys / get_deferrable_foreign_keys: bool = false;
        /// A foreign key obeys MATCH FULL.
        match_full / get_match_full: bool = false;
        /// No two checks of a schema can have the same name.
        check_names_per_schema / get_check_names_per_schema: bool = false;
        /// A comment can hold characters past U+FFFF.
        astral_comments / get_astral_comments: bool = true;
        /// A foreign key's action may be SET NULL although one of its columns is NOT NULL.
        set_null_on_not_null / get_set_null_on_not_null: bool = true;
        /// It refuses rows that break a primary, a unique or a foreign key, and does not only record the key.
        keys_enforced / get_keys_enforced: bool = true;
        /// An UPDATE or a DELETE can pick its rows by a subquery that names their columns. Otherwise a sync fills a table
        /// anew when a row has changed or gone.
        correlated_changes / get_correlated_changes: bool = true;
        /// A foreign key may point at its own table.
        references_own_table / get_references_own_table: bool = true;
        /// A foreign key may point at what `add_nullable_unique` makes.
        references_nullable_unique / get_references_nullable_unique: bool = true;
        /// The actions of foreign keys may reach a table by two paths, or come back to one.
        actions_meet / get_actions_meet: bool = true;
        /// A cast of a 32-bit float to text drops digits.
        rounds_singles_as_text / get_rounds_singles_as_text: bool = false;
        /// The most bytes of text or binary in one key. 0 is no limit.
        max_key_bytes / get_max_key_bytes: u32 = 0;
        /// The longest text or binary column that an index's expression can read. 0 is no limit.
        max_indexed_operand / get_max_indexed_operand: u32 = 0;
        /// The most columns of one key or index. 0 is no limit.
        max_key_columns / get_max_key_columns: u32 = 0;
        /// The most keys and indexes of a table, with those that the server makes for foreign keys. 0 is no limit.
        max_indexes / get_max_indexes: u32 = 0;
        /// The most bytes that a row's sized columns may declare. 0 is no limit.
        max_row_bytes / get_max_row_bytes: u32 = 0;
        /// The most bytes of a row that stay in its page. 0 is no limit.
        max_page_bytes / get_max_page_bytes: u32 = 0;
        /// For `max_page_bytes`: a text or binary column that declares at most this many bytes never leaves the page.
        short_column_bytes / get_short_column_bytes: u32 = 255;
        /// For `max_page_bytes`: what a longer column leaves in the page. A value of up to twice as many bytes stays there.
        pointer_bytes / get_pointer_bytes: u32 = 20;
        /// The most bytes of an index's entry, as the connector of the dialect's protocol measures it. 0 is no limit.
        max_index_entry_bytes / get_max_index_entry_bytes: u32 = 0;
        /// The same for a row as it is stored, once its long values are moved out of it.
        max_stored_row_bytes / get_max_stored_row_bytes: u32 = 0;
        /// The longest packet that a server with its usual settings takes. 0 is no limit.
        usual_packet_bytes / get_usual_packet_bytes: u32 = 0;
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

    /// Says how its expressions differ from the parent's.
    pub fn expressions(self, expressions: Spellings) -> Self {
        Self { expressions, ..self }
    }

    #[doc(hidden)]
    pub fn get_expressions(&self) -> &Spellings {
        &self.expressions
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
