//! What a statement's words say about where it ends.

use typehop_plugin::ScriptSyntax;

use super::is_any;

const ROUTINES: &str = "PROCEDURE PROC FUNCTION TRIGGER PACKAGE EVENT BODY";
const OTHER_OBJECTS: &str =
    "TABLE INDEX VIEW SEQUENCE SCHEMA DATABASE USER ROLE DOMAIN SYNONYM POLICY PUBLICATION AS ON";
/// Statements in which CREATE and ALTER are names of privileges or events.
const MENTION_DDL: &str = "GRANT REVOKE DENY SHOW AUDIT NOAUDIT EXPLAIN";
/// Where semicolons are optional, none is needed before these.
const START_A_LINE: &str = "INSERT EXEC EXECUTE PRINT IF END USE DECLARE GRANT RAISERROR DBCC WHILE CHECKPOINT";
/// Nor before these, which a table's statements hold only in `ON DELETE SET NULL` and the like.
const START_A_LINE_AFTER_DDL: &str = "UPDATE DELETE MERGE SET SELECT TRUNCATE BEGIN COMMIT";
/// The most words before the kind of object, as in `CREATE OR REPLACE DEFINER = a@b SQL SECURITY INVOKER VIEW`.
const LONGEST_HEAD: usize = 14;

#[derive(Default)]
pub(super) struct StatementShape<'a> {
    pub first: &'a str,
    previous: &'a str,
    words: usize,
    knows_object: bool,
    mentions_ddl: bool,
    has_case: bool,
    /// It has a body of statements.
    pub is_routine: bool,
    /// The BEGINs and CASEs of a routine that are still open.
    pub blocks: usize,
    pub brackets: usize,
    pub reads_stdin: bool,
}

impl<'a> StatementShape<'a> {
    /// Whether a word starts another statement, although this one had no terminator.
    pub fn ends_before(&self, word: &str, rest: &str, starts_line: bool, rules: &ScriptSyntax) -> bool {
        // The separator after this routine was forgotten.
        if self.is_routine && !rules.get_routines_hold_ddl() && self.previous.is_empty() && is_any(word, "CREATE ALTER")
        {
            return true;
        }
        if self.words == 0 || self.brackets > 0 || self.is_routine || self.mentions_ddl {
            return false;
        }
        let next = || rest.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let may_follow_ddl =
            is_any(self.first, "CREATE ALTER") && !is_any(self.previous, "ON DELETE UPDATE AS ALL UNION");
        let starts_statement = is_any(word, START_A_LINE) || (may_follow_ddl && is_any(word, START_A_LINE_AFTER_DDL));
        is_any(word, "CREATE")
            || (rules.get_optional_semicolons() && may_follow_ddl && !self.has_case && is_any(word, "END ELSE"))
            || (is_any(word, "ALTER DROP") && is_any(next(), "TABLE"))
            || (starts_line && rules.get_optional_semicolons() && starts_statement)
    }

    pub fn add(&mut self, word: &'a str, rules: &ScriptSyntax) {
        if self.words == 0 {
            self.first = word;
            self.is_routine = rules.get_anonymous_blocks() && is_any(word, "BEGIN DECLARE");
            self.knows_object = !(is_any(word, "CREATE REPLACE RECREATE")
                || (is_any(word, "ALTER") && rules.get_alter_restates_routines()));
        }
        self.words += 1;
        if !self.knows_object && self.words <= LONGEST_HEAD && self.brackets == 0 {
            self.is_routine = is_any(word, ROUTINES);
            self.knows_object = self.is_routine || is_any(word, OTHER_OBJECTS);
        }
        self.mentions_ddl |= is_any(word, MENTION_DDL) && (self.words == 1 || is_any(word, "GRANT REVOKE"));
        self.has_case |= is_any(word, "CASE");
        self.reads_stdin |= rules.get_rows_after_copy() && is_any(self.first, "COPY") && is_any(word, "STDIN");
        if self.is_routine {
            self.count_blocks(word);
        }
        self.previous = word;
    }

    /// A semicolon inside a routine parts `END;` from an `IF` that follows.
    pub fn add_semicolon(&mut self) {
        self.previous = "";
    }

    fn count_blocks(&mut self, word: &str) {
        let follows = |earlier: &str| is_any(self.previous, earlier);
        if is_any(word, "END") || (follows("BEGIN") && is_any(word, "TRAN TRANSACTION")) {
            self.blocks = self.blocks.saturating_sub(1);
        } else if follows("END") {
            // That END closed something that was never counted.
            self.blocks += usize::from(is_any(word, "IF LOOP WHILE REPEAT FOR"));
        } else if is_any(word, "BEGIN CASE") {
            self.blocks += 1;
        }
    }
}
