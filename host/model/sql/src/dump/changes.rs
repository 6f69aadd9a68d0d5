//! The statements that may change rows, and that only a server could follow.

use typehop_plugin::ScriptSyntax;

use crate::split::{Statement, is_any, repeats_batch};

/// Enough of a statement to hold the names of its tables.
const SHOWN_BYTES: usize = 100_000;
const WRITES: &str = "INSERT UPDATE DELETE MERGE TRUNCATE";

#[derive(Debug)]
pub struct RowChange {
    pub line: usize,
    pub verb: String,
    /// Empty if it is about every table.
    pub source: String,
    /// It changes only the rows of loads with a lower number, unless it may add its own.
    pub loads_before: Option<usize>,
    /// It changes only the values that counters give.
    pub is_of_counters: bool,
}

impl RowChange {
    pub(crate) fn new(line: usize, verb: &str, source: &str, loads_before: Option<usize>) -> Self {
        Self { line, verb: verb.into(), source: source.into(), loads_before, is_of_counters: false }
    }

    pub(crate) fn of_counters(line: usize, source: &str, loads_before: Option<usize>) -> Self {
        Self { is_of_counters: true, ..Self::new(line, "", source, loads_before) }
    }
}

/// What has been noted, and what decides whether a later statement is.
#[derive(Default)]
pub(crate) struct RowChanges {
    pub all: Vec<RowChange>,
    /// The line of a transaction that has not ended.
    open_transaction: Option<usize>,
    /// The lines of the conditions whose blocks have not ended.
    open_conditions: Vec<usize>,
    /// The line of a condition with no block, and the address at which it ends.
    last_condition: Option<(usize, usize)>,
    /// In lower case.
    writing_routines: Vec<String>,
    /// Those of an INSERT: each one's line, the part that names its table, and its text.
    triggers: Vec<(usize, String, String)>,
    are_triggers_off: bool,
}

fn words_of(source: &str) -> impl DoubleEndedIterator<Item = &str> {
    source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn has(source: &str, words: &str) -> bool {
    words_of(source).any(|word| is_any(word, words))
}

fn hides_insert(source: &str) -> bool {
    let is_of_table = words_of(source).nth(1).is_some_and(|word| is_any(word, "TABLE"));
    let starts_insert = |line: &str| line.trim_start().to_uppercase().starts_with("INSERT INTO ");
    match has(source, "CREATE ALTER COMMENT") {
        true => is_of_table && source.lines().any(starts_insert),
        false => has(source, "INSERT") && has(source, "VALUES"),
    }
}

impl RowChanges {
    /// `loads` is the count of the runs of rows so far.
    pub fn follow(&mut self, statement: &Statement, rules: &ScriptSyntax, loads: usize) {
        let text = statement.text();
        let (source, line) = (&text[..text.floor_char_boundary(SHOWN_BYTES)], statement.line);
        self.follow_blocks(statement, source);
        self.follow_routines(statement, source);
        self.follow_counters(statement, source, loads);
        let (verb, has) = (statement.verb, |words| has(source, words));
        let prefix = rules.get_internal_table_prefix();
        let is_internal = |table: &str| !prefix.is_empty() && table.starts_with(prefix);
        let (source, loads_before) = match () {
            () if source.split_whitespace().nth(2).is_some_and(is_internal) => return,
            () if is_any(verb, "ROLLBACK") => ("", Some(loads)),
            () if is_any(verb, "UPDATE DELETE TRUNCATE") => (source, Some(loads)),
            () if is_any(verb, "INSERT REPLACE MERGE UPSERT LOAD BULK IMPORT") => (source, None),
            () if is_any(verb, "COPY") && !has("TO") => (source, None),
            () if is_any(verb, "CALL EXEC EXECUTE SELECT DO BEGIN DECLARE") && self.calls_writer(source) => ("", None),
            () if is_any(verb, "DO BEGIN DECLARE IF WHILE WITH") && has(WRITES) && !has("CONSTRAINT") => (source, None),
            () if verb.is_empty() && statement.included_file().is_some() => ("", None),
            () if verb.is_empty() && ["\\copy", ".import"].iter().any(|it| source.starts_with(it)) => (source, None),
            // It takes the rows that are meant for a table of its name.
            () if is_any(verb, "CREATE") && words_of(source).nth(1).is_some_and(|it| is_any(it, "TEMP TEMPORARY")) => {
                (source.split('(').next().unwrap_or(source), None)
            }
            // It runs a text, or a semicolon before it was forgotten.
            () if !verb.is_empty() && hides_insert(source) => (source, None),
            () => return,
        };
        let verb = if verb.is_empty() {
            text.split_whitespace().next().unwrap_or_default().into()
        } else {
            verb.to_uppercase()
        };
        self.all.push(RowChange::new(line, &verb, source, loads_before));
    }

    /// For a run of rows that goes into this table.
    pub fn follow_load(&mut self, statement: &Statement, table: &str) {
        let adjoining = self.last_condition.take().filter(|&(_, end)| end == statement.source.as_ptr() as usize);
        if let Some(line) = self.open_conditions.last().copied().or(adjoining.map(|(line, _)| line)) {
            self.all.push(RowChange::new(line, "IF", table, None));
        }
        if !self.are_triggers_off {
            let is_fired =
                |(_, head, _): &mut (usize, String, String)| words_of(head).any(|it| it.eq_ignore_ascii_case(table));
            let fired = self.triggers.extract_if(.., is_fired);
            self.all.extend(fired.map(|(line, _, source)| RowChange::new(line, "CREATE TRIGGER", &source, None)));
        }
    }

    pub fn finish(&mut self, text: &str, rules: &ScriptSyntax) {
        let repeat = text.lines().position(|line| repeats_batch(line, rules)).map(|at| (at + 1, "repeating GO"));
        let open = self.open_transaction.map(|line| (line, "uncommitted BEGIN"));
        let every_load = |(line, verb)| RowChange::new(line, verb, "", Some(usize::MAX));
        self.all.extend(repeat.into_iter().chain(open).map(every_load));
    }

    fn follow_blocks(&mut self, Statement { verb, line, source: whole, .. }: &Statement, source: &str) {
        let mut words = source.split_whitespace();
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or("WORK"));
        if is_any(verb, "BEGIN START") && is_any(second, "WORK TRAN TRANSACTION ISOLATION DEFERRED IMMEDIATE EXCLUSIVE")
        {
            self.open_transaction = Some(*line);
        }
        if is_any(verb, "END ROLLBACK") || has(source, "COMMIT") {
            self.open_transaction = None;
        }
        let is_condition = is_any(verb, "IF WHILE ELSE") || is_any(verb, "END") && has(source, "ELSE");
        let ends_block =
            is_any(verb, "END") || !is_condition && words_of(source).next_back().is_some_and(|it| is_any(it, "END"));
        if first == "\\endif" || ends_block {
            self.open_conditions.pop();
        }
        let last_mark = words_of(source).rfind(|word| is_any(word, "BEGIN END"));
        if first == "\\if" || is_condition && last_mark.is_some_and(|word| is_any(word, "BEGIN")) {
            self.open_conditions.push(*line);
        }
        let is_bare = is_condition && last_mark.is_none_or(|_| is_any(verb, "END"));
        self.last_condition = is_bare.then_some((*line, whole.as_ptr() as usize + whole.len()));
    }

    fn follow_routines(&mut self, statement: &Statement, source: &str) {
        let lowered = source.to_lowercase();
        if is_any(statement.verb, "ALTER DISABLE SET") && !statement.is_routine {
            self.are_triggers_off |= lowered.contains("disable trigger") || has(source, "session_replication_role");
        }
        if !statement.is_routine || !is_any(statement.verb, "CREATE") {
            return;
        }
        let mut words = words_of(&lowered).skip_while(|word| !is_any(word, "FUNCTION PROCEDURE PROC PACKAGE TRIGGER"));
        if words.next() == Some("trigger") {
            let head = Vec::from_iter(words.take_while(|word| !is_any(word, "EACH AS BEGIN EXECUTE"))).join(" ");
            // One that takes a key from a sequence becomes a counter.
            if has(&head, "INSERT") && !has(source, "NEXTVAL") {
                self.triggers.push((statement.line, head, source.into()));
            }
        } else if has(source, WRITES) || self.calls_writer(source) {
            let head = lowered.split(['(', '@', '\n']).find(|part| has(part, "FUNCTION PROCEDURE PROC PACKAGE"));
            let head = words_of(head.unwrap_or_default()).take_while(|word| !is_any(word, "AS IS BEGIN"));
            self.writing_routines.extend(head.last().map(String::from));
        }
    }

    fn calls_writer(&self, source: &str) -> bool {
        // A name in a string is only spoken of, as in a comment on the routine.
        let mut code = source.split('\'').step_by(2).flat_map(words_of);
        code.any(|word| self.writing_routines.iter().any(|name| name.eq_ignore_ascii_case(word)))
    }

    /// A table's counter is known as the script leaves it, so one that is moved after some rows says nothing of those.
    fn follow_counters(&mut self, statement: &Statement, source: &str, loads: usize) {
        let (verb, line) = (statement.verb, statement.line);
        if is_any(verb, "SET") && has(source, "auto_increment_increment auto_increment_offset insert_id")
            || is_any(verb, "DBCC") && has(source, "CHECKIDENT")
            || is_any(verb, "SELECT") && has(source, "nextval")
        {
            self.all.push(RowChange::of_counters(line, "", None));
        } else if is_any(verb, "SELECT DO") && has(source, "setval")
            || is_any(verb, "ALTER") && has(source, "RESTART INCREMENT")
        {
            self.all.push(RowChange::of_counters(line, "", Some(loads)));
        } else if is_any(verb, "ALTER") && has(source, "AUTO_INCREMENT") {
            self.all.push(RowChange::of_counters(line, source, Some(loads)));
        }
    }
}
