//! The named sets of script keys that a dialect may start from.

use crate::ScriptSyntax;

/// Sets the keys in which a grammar differs from the defaults.
type Differences = fn(ScriptSyntax) -> ScriptSyntax;

/// SQL*Plus commands, which end with their line.
const SQL_PLUS: &str = "ACCEPT CLEAR COL COLUMN CONN CONNECT DEF DEFINE DESC DESCRIBE DISCONNECT EXEC EXECUTE EXIT HOST \
    PAUSE PRO PROMPT QUIT SET SHOW SPOOL START UNDEFINE VAR VARIABLE WHENEVER";

const GRAMMARS: [(&[&str], Differences); 15] = [
    (&["generic", "ansi"], |script| script),
    (&["postgresql", "postgres"], |script| {
        script
            .nested_comments(true)
            .backtick_quotes(false)
            .actions_without_commas("")
            .select_into(true)
            .quoted_char_type(true)
            .c_escapes(true)
            .national_strings_are_padded(true)
            .escaped_bytes(true)
            .posix_zones(true)
    }),
    (&["redshift"], |script| script.backslash_strings(true).bracketed_words(true).select_into(true).c_escapes(true)),
    (&["mysql"], |script| {
        script
            .hash_comments(true)
            .versioned_comments(true)
            .double_quoted_strings(true)
            .backslash_strings(true)
            .wildcards_keep_backslash(true)
            .dollar_quotes(false)
            .names_start_with_digits(true)
            .client_commands("SOURCE")
            .use_sets_schema(true)
            .select_adds_columns(true)
            .like_copies_keys(true)
            .character_sets(true)
            .serial_is_unique(true)
            .key_clauses(true)
            .modify_replaces_column(true)
            .drop_shrinks_keys(true)
            .string_joiner("")
            .strings_are_bytes(true)
            .counters_follow_values(true)
            .zero_asks_counter(true)
            .inserts_give_computed(true)
    }),
    (&["sqlite"], |script| {
        script
            .dollar_quotes(false)
            .bracket_quotes(true)
            .internal_table_prefix("sqlite_")
            .free_types(true)
            .integer_key_counts(true)
            .constraints_without_commas(true)
            .counters_follow_values(true)
    }),
    (&["mssql"], |script| {
        script
            .nested_comments(true)
            .dollar_quotes(false)
            .backtick_quotes(false)
            .bracket_quotes(true)
            .optional_semicolons(true)
            .routines_end_with_batch(true)
            .alter_restates_routines(true)
            .select_into(true)
            .index_clauses(true)
            .column_indexes(true)
            .actions_without_commas("")
            .alter_says_verb_once(true)
            .modify_resets_null(true)
            .string_joiner("+")
            .timestamps_in_ticks(true)
            .continued_strings(true)
            .counters_follow_values(true)
            .inserts_skip_counters(true)
            .added_defaults_skip_rows(true)
    }),
    (&["oracle"], |script| {
        script
            .dollar_quotes(false)
            .q_quotes(true)
            .backtick_quotes(false)
            .client_commands(SQL_PLUS)
            .terminator_command(false)
            .routines_end_with_batch(true)
            .routines_hold_ddl(false)
            .anonymous_blocks(true)
            .disabled_constraints(true)
            .actions_without_commas("ADD MODIFY DROP")
            .empty_string_is_null(true)
    }),
    (&["snowflake"], |script| script.slash_comments(true).backslash_strings(true).alter_says_verb_once(true)),
    (&["bigquery"], |script| {
        script
            .hash_comments(true)
            .double_quoted_strings(true)
            .backslash_strings(true)
            .triple_quotes(true)
            .hyphenated_paths(true)
    }),
    (&["clickhouse"], |script| {
        script
            .hash_comments(true)
            .backslash_strings(true)
            .use_sets_schema(true)
            .as_copies_structure(true)
            .index_clauses(true)
            .indexes_only_skip(true)
            .primary_key_only_sorts(true)
    }),
    (&["duckdb"], |script| script.nested_comments(true)),
    (&["hive"], |script| hadoop(script).wildcards_keep_backslash(true).dollar_quotes(false).dots_in_quotes(true)),
    (&["databricks"], |script| hadoop(script).backslash_strings(true)),
    (&["spark", "sparksql"], |script| hadoop(script).wildcards_keep_backslash(true)),
    (&["teradata"], |script| script.dollar_quotes(false).bare_date_defaults(true).indexes_after_columns(true)),
];

fn hadoop(script: ScriptSyntax) -> ScriptSyntax {
    script.double_quoted_strings(true).names_start_with_digits(true).use_sets_schema(true)
}

impl ScriptSyntax {
    #[doc(hidden)]
    pub fn grammars() -> impl Iterator<Item = &'static str> {
        GRAMMARS.iter().flat_map(|(names, _)| names.iter().copied())
    }

    /// The keys that a grammar sets. Its name is in any letter case.
    #[doc(hidden)]
    pub fn of_grammar(name: &str) -> Option<Self> {
        let is_called = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        GRAMMARS.iter().find(|(names, _)| is_called(names)).map(|(_, differences)| differences(Self::new()))
    }
}
