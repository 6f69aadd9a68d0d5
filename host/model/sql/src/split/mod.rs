//! Cuts a script into statements without parsing them, so that routines and rows cost little and break nothing.

mod client;
pub(crate) mod lexis;
mod shape;

use std::ops::Range;

pub(crate) use client::repeats_batch;
use client::{ClientLine, client_line, ends_batch};
use lexis::{Opaque, is_word_byte, line_length, opaque};
use shape::StatementShape;
use typehop_findings::{Error, Result};
use typehop_plugin::{ScriptSyntax, Syntax};

/// Whether `word` is one of `words`, which are separated by spaces, in any letter case.
pub(crate) fn is_any(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

pub(crate) struct Statement<'a> {
    pub line: usize,
    /// Empty for a command to the client.
    pub verb: &'a str,
    pub is_routine: bool,
    /// Lines of rows follow it.
    pub has_rows: bool,
    pub source: &'a str,
    comments: Vec<Range<usize>>,
}

impl Statement<'_> {
    /// The file that a command to the client runs.
    pub fn included_file(&self) -> Option<&str> {
        let (command, rest) = self.source.split_once(char::is_whitespace).unwrap_or((self.source, ""));
        let includes = is_any(command, r"\i \ir \include \. :r .read SOURCE START");
        let file = if includes { rest } else { self.source.strip_prefix('@')? };
        Some(file.trim_matches(|c: char| c.is_whitespace() || "@;".contains(c)))
    }

    /// With spaces for its comments, so that every line and offset stays where it is.
    pub fn text(&self) -> String {
        let mut text = String::with_capacity(self.source.len());
        for comment in &self.comments {
            text.push_str(&self.source[text.len()..comment.start]);
            text.extend(self.source[comment.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        let rest = &self.source[text.len()..];
        text + rest
    }
}

pub(crate) struct Splitter<'a> {
    script: &'a str,
    rules: ScriptSyntax,
    at: usize,
    delimiter: &'a str,
    /// Before this offset, only a batch separator ends a routine.
    last_batch_end: usize,
    /// Inside a `/*!50001 … */`, whose content is SQL.
    in_versioned_comment: bool,
    /// An offset and its line, from which later lines are counted.
    counted: (usize, usize),
    /// No client reads it, so no line is a command, and nothing but a terminator ends a statement.
    is_for_server: bool,
    /// The rows that follow a COPY are left to the caller.
    is_in_window: bool,
}

impl<'a> Splitter<'a> {
    pub fn new(script: &'a str, syntax: &Syntax) -> Self {
        let rules = syntax.get_script();
        let mut last_batch_end = if rules.get_routines_end_with_batch() { script.len() } else { 0 };
        for line in script[..last_batch_end].split_inclusive('\n').rev().take_while(|line| !ends_batch(line, &rules)) {
            last_batch_end -= line.len();
        }
        Self {
            script,
            rules,
            at: 0,
            delimiter: ";",
            last_batch_end,
            in_versioned_comment: false,
            counted: (0, 1),
            is_for_server: false,
            is_in_window: false,
        }
    }

    pub fn for_server(script: &'a str, syntax: &Syntax) -> Self {
        Self { is_for_server: true, ..Self::new(script, syntax) }
    }

    /// For a part of a script, which starts with this delimiter in force and at this line.
    pub fn in_window(window: &'a str, syntax: &Syntax, (delimiter, line): (&'a str, usize), is_last: bool) -> Self {
        let own = Self { delimiter, counted: (0, line), is_in_window: true, ..Self::new(window, syntax) };
        // A batch separator may yet come.
        let may_go_on = !is_last && own.rules.get_routines_end_with_batch();
        Self { last_batch_end: if may_go_on { window.len() } else { own.last_batch_end }, ..own }
    }

    /// Whether the statement just read would be the same if the script went on.
    pub fn is_sure(&self) -> bool {
        !self.script[self.at..].trim_start().is_empty()
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn delimiter(&self) -> &'a str {
        self.delimiter
    }

    pub fn next_statement(&mut self) -> Result<Option<Statement<'a>>> {
        loop {
            let rest = self.script[self.at..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.at = self.script.len() - rest.len();
            if rest.is_empty() {
                return Ok(None);
            }
            // No client command is longer, and a script may be all on one line.
            let head = &rest[..rest.floor_char_boundary(200)];
            let for_client = if self.is_for_server { "" } else { &head[..line_length(head)] };
            match client_line(for_client, &self.rules) {
                Some(meaning) => {
                    let line = self.line_of(self.at);
                    self.at += line_length(rest);
                    match meaning {
                        ClientLine::Delimiter(delimiter) => self.delimiter = delimiter,
                        ClientLine::Remark => {}
                        ClientLine::Command => {
                            return Ok(Some(Statement {
                                line,
                                verb: "",
                                is_routine: false,
                                has_rows: false,
                                source: &rest[..line_length(rest)],
                                comments: Vec::new(),
                            }));
                        }
                    }
                }
                None if rest.starts_with('{') && self.rules.get_brace_comments() && !self.is_for_server => {
                    self.at += rest.find('}').ok_or_else(|| self.unclosed("comment", self.at))? + 1;
                }
                None => match self.comment_length(rest)? {
                    Some(length) => self.at += length,
                    None => {
                        let statement = self.scan()?;
                        if !statement.verb.is_empty() || (self.is_for_server && !statement.source.is_empty()) {
                            return Ok(Some(statement));
                        }
                    }
                },
            }
        }
    }

    fn line_of(&mut self, offset: usize) -> usize {
        let (from, line) = self.counted;
        self.counted = (offset, line + self.script[from..offset].matches('\n').count());
        self.counted.1
    }

    fn unclosed(&mut self, what: &str, offset: usize) -> Error {
        Error::failed(format!("line {}: the {what} that starts here is never closed", self.line_of(offset)))
            .hint("check that the file is whole, and that ⟨option:from⟩ names the database that it was written for")
    }

    fn comment_length(&mut self, rest: &str) -> Result<Option<usize>> {
        let has_versions = self.rules.get_versioned_comments();
        if self.is_for_server && has_versions && (rest.starts_with("/*!") || rest.starts_with("/*M!")) {
            return Ok(None);
        }
        if has_versions && rest.starts_with("/*!") {
            self.in_versioned_comment = true;
            return Ok(Some(rest.len() - rest[3..].trim_start_matches(|c: char| c.is_ascii_digit()).len()));
        }
        if self.in_versioned_comment && rest.starts_with("*/") {
            self.in_versioned_comment = false;
            return Ok(Some(2));
        }
        match rest.starts_with(['-', '/', '#']).then(|| opaque(rest, "", &self.rules)).flatten() {
            Some(Opaque::Comment(length)) => Ok(Some(length)),
            Some(Opaque::Unclosed(what)) => Err(self.unclosed(what, self.at)),
            _ => Ok(None),
        }
    }

    /// Reads one statement and its terminator.
    fn scan(&mut self) -> Result<Statement<'a>> {
        let script = self.script;
        let start = self.at;
        let line = self.line_of(start);
        let mut shape = StatementShape::default();
        let mut comments = Vec::new();
        let mut word = "";
        let mut starts_line = true;
        let terminator = loop {
            let rest = &script[self.at..];
            let Some(&byte) = rest.as_bytes().first() else {
                if shape.blocks > 0 {
                    return Err(self.unclosed("routine", start));
                }
                break 0;
            };
            if byte.is_ascii_whitespace() {
                word = "";
                starts_line = starts_line || byte == b'\n';
                self.at += 1;
                continue;
            }
            let may_end_batch = starts_line && (shape.brackets == 0 || shape.is_routine);
            if may_end_batch && ends_batch(rest, &self.rules) {
                break line_length(rest);
            }
            if rest.starts_with(self.delimiter) && !self.is_inside_routine(&shape) {
                break self.delimiter.len();
            }
            if let Some(length) = self.comment_length(rest)? {
                comments.push(self.at - start..self.at - start + length);
                self.at += length;
                continue;
            }
            let before = std::mem::take(&mut word);
            self.at += match opaque(rest, before, &self.rules) {
                Some(Opaque::Quoted(length) | Opaque::Comment(length)) => length,
                Some(Opaque::Unclosed(what)) => return Err(self.unclosed(what, self.at)),
                None if is_word_byte(byte, &self.rules) => {
                    word = self.word(rest);
                    let is_keyword = byte.is_ascii_alphabetic() && !script[..self.at].ends_with(['.', '@', ':']);
                    let may_start_another = is_keyword && !self.is_for_server;
                    if may_start_another && shape.ends_before(word, &rest[word.len()..], starts_line, &self.rules) {
                        break 0;
                    } else if is_keyword {
                        shape.add(word, &self.rules);
                    }
                    word.len()
                }
                None => {
                    match byte {
                        b'(' => shape.brackets += 1,
                        b')' => shape.brackets = shape.brackets.saturating_sub(1),
                        b';' => shape.add_semicolon(),
                        _ => {}
                    }
                    1
                }
            };
            starts_line = false;
        };
        let source = &script[start..self.at];
        self.at += terminator;
        if shape.reads_stdin && !self.is_in_window {
            self.skip_rows(start)?;
        }
        Ok(Statement {
            line,
            verb: shape.first,
            is_routine: shape.is_routine,
            has_rows: shape.reads_stdin,
            source,
            comments,
        })
    }

    fn is_inside_routine(&self, shape: &StatementShape) -> bool {
        shape.is_routine && self.delimiter == ";" && (shape.blocks > 0 || self.at < self.last_batch_end)
    }

    /// A delimiter such as `$$` ends a word.
    fn word(&self, rest: &'a str) -> &'a str {
        let bytes = rest.as_bytes();
        let ends =
            |&at: &usize| !is_word_byte(bytes[at], &self.rules) || bytes[at..].starts_with(self.delimiter.as_bytes());
        &rest[..(1..bytes.len()).find(ends).unwrap_or(bytes.len())]
    }

    /// Passes the rows that follow `COPY … FROM stdin`.
    fn skip_rows(&mut self, statement: usize) -> Result<()> {
        for line in self.script[self.at..].split_inclusive('\n') {
            self.at += line.len();
            if line.trim_end() == "\\." {
                return Ok(());
            }
        }
        Err(self.unclosed("block of rows", statement))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verbs(grammar: &str, script: &str) -> Result<String> {
        let syntax = Syntax::new().grammar(grammar);
        let mut splitter = Splitter::new(script, &syntax);
        let mut found = Vec::new();
        while let Some(statement) = splitter.next_statement()? {
            found.push(format!("{}@{}", statement.verb, statement.line));
        }
        Ok(found.join(" "))
    }

    #[test]
    fn each_client_has_its_own_ends_of_statements() {
        let cases = [
            (
                "postgresql",
                "DO $a$ x; $$ $a$;\nCOPY t FROM stdin;\nit's;\n\\.\n\\c db\nSELECT E'\\';' /* /* */ ; */;",
                "DO@1 COPY@2 @5 SELECT@6",
            ),
            (
                "mysql",
                "DELIMITER $$\nCREATE PROCEDURE p() BEGIN CREATE TABLE t(a int); END$$\nDELIMITER ;\n# it's\n/*!40101 SET a='\\'' */;",
                "CREATE@2 SET@5",
            ),
            (
                "mssql",
                "IF 1=1 CREATE TABLE [a;b] (\ngo\nint) ALTER TABLE t ADD c int\nGO\nCREATE PROC p AS a; CREATE TABLE u(a int)\ngo",
                "IF@1 CREATE@1 ALTER@3 CREATE@5",
            ),
            (
                "oracle",
                "REM it's\nSET ECHO OFF\nCREATE PACKAGE p AS x INT; END;\n/\nINSERT INTO t VALUES (q'[';]');\nGRANT CREATE TABLE TO u;",
                "@2 CREATE@3 INSERT@5 GRANT@6",
            ),
            (
                "sqlite",
                "BEGIN;\nCREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN new.end END; END;\nCOMMIT;",
                "BEGIN@1 CREATE@2 COMMIT@3",
            ),
            (
                "generic",
                "CREATE PROCEDURE p() BEGIN IF a THEN b; END IF; END;\n--#SET TERMINATOR @\nCALL a; b@\nCOMMIT@",
                "CREATE@1 CALL@3 COMMIT@4",
            ),
        ];
        for (grammar, script, expected) in cases {
            assert_eq!(verbs(grammar, script).unwrap(), expected, "{grammar}");
        }
    }

    #[test]
    fn an_open_quotation_does_not_swallow_the_rest_in_silence() {
        let error = verbs("generic", "SELECT 1;\nSELECT 'a;\nCREATE TABLE t (a INT);").unwrap_err();
        assert!(error.message.starts_with("line 2: the quotation"), "{error}");
    }
}
