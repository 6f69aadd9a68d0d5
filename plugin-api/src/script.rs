use serde::{Deserialize, Serialize};

use crate::is_default;

/// As for `Syntax`, each setting is a field that may be unset, a builder method and a getter.
macro_rules! script_syntax {
    (
        texts { $($(#[$text_doc:meta])* $text:ident / $get_text:ident = $text_default:expr;)* }
        flags { $($(#[$doc:meta])* $flag:ident / $get:ident = $default:expr;)* }
    ) => {
        /// How a dialect's scripts are read: where comments, quotes and statements end, and what its DDL may say.
        ///
        /// ```
        /// # use typehop_plugin::*;
        /// // As the parent's scripts, but with `// comments`, and a line `SEND` in place of `GO`.
        /// let syntax = Syntax::new().script(ScriptSyntax::new().slash_comments(true).batch_separators("SEND"));
        /// ```
        ///
        /// What is unset is the parent's. A dialect that names a [`grammar`](crate::Syntax::grammar) starts from that
        /// in place of its parent. Lists of words are separated by spaces, and match in any letter case.
        ///
        /// Each method but `new` is a key of a manifest's `syntax.script` table too.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[must_use]
        pub struct ScriptSyntax {
            $(#[serde(skip_serializing_if = "is_default")] $text: Option<String>,)*
            $(#[serde(skip_serializing_if = "is_default")] $flag: Option<bool>,)*
        }

        impl ScriptSyntax {
            $(
                $(#[$text_doc])*
                #[doc = concat!("\n\nDefault: `", stringify!($text_default), "`")]
                pub fn $text(mut self, text: &str) -> Self {
                    self.$text = Some(text.into());
                    self
                }

                #[doc(hidden)]
                pub fn $get_text(&self) -> &str {
                    self.$text.as_deref().unwrap_or($text_default)
                }
            )*
            $(
                $(#[$doc])*
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`")]
                pub fn $flag(mut self, holds: bool) -> Self {
                    self.$flag = Some(holds);
                    self
                }

                #[doc(hidden)]
                #[inline]
                pub fn $get(&self) -> bool {
                    self.$flag.unwrap_or($default)
                }
            )*

            pub(crate) fn inheriting(self, parent: &Self) -> Self {
                Self {
                    $($text: self.$text.or_else(|| parent.$text.clone()),)*
                    $($flag: self.$flag.or(parent.$flag),)*
                }
            }
        }
    };
}

script_syntax! {
    texts {
        /// Each ends a statement when it is alone on a line. A word may be followed by a count.
        batch_separators / get_batch_separators = "GO /";
        /// A line that starts with one of these characters is a command to the client.
        command_marks / get_command_marks = "\\.@:!";
        /// A line that starts with one of these words is a command to the client.
        client_commands / get_client_commands = "";
        /// A line that starts with one of these words is a comment.
        remark_commands / get_remark_commands = "REM REMARK";
        /// The words that start another action of an ALTER TABLE even with no comma before them.
        actions_without_commas / get_actions_without_commas = "ADD";
        /// What the names of the database's own tables start with. Those are left out, as are the tables that keep a
        /// virtual table's content.
        internal_table_prefix / get_internal_table_prefix = "";
        /// The operator that joins two strings in a row's values. Empty if there is none.
        string_joiner / get_string_joiner = "||";
    }
    flags {
        /// `#` starts a comment that ends with its line.
        hash_comments / get_hash_comments = false;
        /// So does `//`.
        slash_comments / get_slash_comments = false;
        /// One `/* comment */` may hold another.
        nested_comments / get_nested_comments = false;
        /// What is inside `/*!50001 … */` is SQL.
        versioned_comments / get_versioned_comments = false;
        /// `{ … }` between statements is a comment.
        brace_comments / get_brace_comments = true;

        /// `"…"` is a string, and not a name.
        double_quoted_strings / get_double_quoted_strings = false;
        /// A backslash escapes in a script's strings. `backslash_escapes` decides this instead, if it is set.
        backslash_strings / get_backslash_strings = false;
        /// `\%` and `\_` keep their backslash in a string.
        wildcards_keep_backslash / get_wildcards_keep_backslash = false;
        /// `$$…$$` and `$tag$…$tag$` are strings.
        dollar_quotes / get_dollar_quotes = true;
        /// `q'[…]'` is a string.
        q_quotes / get_q_quotes = false;
        /// `'''…'''` and `"""…"""` are strings.
        triple_quotes / get_triple_quotes = false;
        /// `` `…` `` is a name, whatever `quote_start` is.
        backtick_quotes / get_backtick_quotes = true;
        /// `[…]` is a name, whatever `quote_start` is.
        bracket_quotes / get_bracket_quotes = false;
        /// `[…]` is a name only if it starts as one, so that `[0]` stays a subscript.
        bracketed_words / get_bracketed_words = false;
        /// A name may start with a digit.
        names_start_with_digits / get_names_start_with_digits = false;
        /// One pair of quotes may hold both a schema and its table.
        dots_in_quotes / get_dots_in_quotes = false;
        /// A table's name is a path such as `my-project.sales.orders`, in quotes or not.
        hyphenated_paths / get_hyphenated_paths = false;

        /// `DELIMITER $$` changes what ends a statement.
        delimiter_command / get_delimiter_command = true;
        /// So do `SET TERM ^ ;` and `--#SET TERMINATOR @`.
        terminator_command / get_terminator_command = true;
        /// Rows follow `COPY … FROM stdin`, up to a line `\.`.
        rows_after_copy / get_rows_after_copy = true;
        /// A statement needs no semicolon before the next.
        optional_semicolons / get_optional_semicolons = false;
        /// In a script that has batch separators, only one of those ends a routine.
        routines_end_with_batch / get_routines_end_with_batch = false;
        /// A routine's body may hold CREATE and ALTER. If not, one of them ends it.
        routines_hold_ddl / get_routines_hold_ddl = true;
        /// ALTER gives a routine a whole new body, as CREATE does.
        alter_restates_routines / get_alter_restates_routines = false;
        /// BEGIN and DECLARE start a block, and the server takes the last semicolon of a block for part of it.
        anonymous_blocks / get_anonymous_blocks = false;

        /// `USE name` sets the schema.
        use_sets_schema / get_use_sets_schema = false;
        /// `SELECT … INTO name` makes a table.
        select_into / get_select_into = false;
        /// A query after the columns of a CREATE TABLE adds more of them.
        select_adds_columns / get_select_adds_columns = false;
        /// `CREATE TABLE a AS b` gives `a` the structure of `b`.
        as_copies_structure / get_as_copies_structure = false;
        /// `(LIKE b)` copies keys and indexes too.
        like_copies_keys / get_like_copies_keys = false;

        /// A column's type may be any words, or none.
        free_types / get_free_types = false;
        /// The character set of a column or its table decides what its type holds.
        character_sets / get_character_sets = false;
        /// `"char"` in quotes is a type of its own.
        quoted_char_type / get_quoted_char_type = false;
        /// A SERIAL column has a unique index.
        serial_is_unique / get_serial_is_unique = false;
        /// A primary key of one INTEGER column is a counter, unless its table is WITHOUT ROWID.
        integer_key_counts / get_integer_key_counts = false;
        /// `DEFAULT DATE` and `DEFAULT TIME` are the current ones.
        bare_date_defaults / get_bare_date_defaults = false;

        /// Among a table's columns, KEY, INDEX, FULLTEXT, SPATIAL and CHECK never name one.
        key_clauses / get_key_clauses = false;
        /// Among a table's columns, INDEX never names one.
        index_clauses / get_index_clauses = false;
        /// A column's definition may hold `INDEX name`.
        column_indexes / get_column_indexes = false;
        /// Indexes may follow the bracket that ends a table's columns.
        indexes_after_columns / get_indexes_after_columns = false;
        /// An index among a table's columns only helps to skip data, so it is left out.
        indexes_only_skip / get_indexes_only_skip = false;
        /// A primary key sorts the rows and need not be unique, so it is left out.
        primary_key_only_sorts / get_primary_key_only_sorts = false;
        /// A table's constraints need no commas between them.
        constraints_without_commas / get_constraints_without_commas = false;
        /// A constraint may be declared with DISABLE, and is then left out.
        disabled_constraints / get_disabled_constraints = false;

        /// One ADD or DROP of an ALTER TABLE serves for a list.
        alter_says_verb_once / get_alter_says_verb_once = false;
        /// A column's new definition replaces the old one, and does not add to it.
        modify_replaces_column / get_modify_replaces_column = false;
        /// A column's new definition takes NULL unless it says otherwise.
        modify_resets_null / get_modify_resets_null = false;
        /// Dropping a column takes it out of its primary key and indexes, which otherwise go with it.
        drop_shrinks_keys / get_drop_shrinks_keys = false;

        /// Where a backslash escapes, it does so as in C, with `\f`, `\101`, `\x41` and `\u0041`.
        c_escapes / get_c_escapes = false;
        /// `N'a '` is a CHAR, whose trailing spaces are no data.
        national_strings_are_padded / get_national_strings_are_padded = false;
        /// A backslash at the end of a string's line joins the next line to it.
        continued_strings / get_continued_strings = false;
        /// A time zone that is set as `+03:00` is west of UTC, as in POSIX.
        posix_zones / get_posix_zones = false;
        /// `''` is NULL.
        empty_string_is_null / get_empty_string_is_null = false;
        /// A string gives a binary column its bytes, and a binary literal gives a text column its text.
        strings_are_bytes / get_strings_are_bytes = false;
        /// A string for a binary column is `\x` and hexadecimal digits, or has octal escapes. Otherwise it is only such digits.
        escaped_bytes / get_escaped_bytes = false;
        /// A timestamp whose step is 10 milliseconds is stored in 300ths of a second.
        timestamps_in_ticks / get_timestamps_in_ticks = false;
        /// A counter goes on after a value that an INSERT gives it.
        counters_follow_values / get_counters_follow_values = false;
        /// A zero asks a counter for its next value, unless the script sets `NO_AUTO_VALUE_ON_ZERO`.
        zero_asks_counter / get_zero_asks_counter = false;
        /// An INSERT that lists no columns gives no value to a counter.
        inserts_skip_counters / get_inserts_skip_counters = false;
        /// An INSERT may hold the values of computed columns.
        inserts_give_computed / get_inserts_give_computed = false;
        /// A column that is added with a default may stay NULL in the rows that are there.
        added_defaults_skip_rows / get_added_defaults_skip_rows = false;
    }
}

impl ScriptSyntax {
    /// One that differs in nothing.
    pub fn new() -> Self {
        Self::default()
    }
}
