//! Cuts SQL that a catalog printed into pieces, without changing a byte of it.

use typehop_plugin::Syntax;

pub struct Lexer {
    backslash_escapes: bool,
    bracket_quotes: bool,
    /// `--` needs no space after it. Where it does, a catalog prints `--1` for minus minus one.
    has_line_comments: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    /// A keyword, a number or a name without quotes.
    Word,
    /// In quotes.
    Name,
    Text,
    /// With all that is in it.
    Bracket,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub kind: PieceKind,
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Piece<'a> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Without its brackets or quotes.
    pub fn inside(&self) -> &'a str {
        self.text.get(1..self.text.len() - 1).unwrap_or_default()
    }

    /// The name that it stands for.
    pub fn unquoted(&self) -> String {
        match self.text.chars().next() {
            Some('[') => self.inside().to_owned(),
            Some(mark @ ('"' | '`' | '\'')) => self.inside().replace(&format!("{mark}{mark}"), &mark.to_string()),
            _ => self.text.to_owned(),
        }
    }
}

impl Lexer {
    pub fn new(syntax: &Syntax) -> Self {
        let backslash_escapes = syntax.get_backslash_escapes();
        let bracket_quotes = syntax.get_script().get_bracket_quotes();
        Self { backslash_escapes, bracket_quotes, has_line_comments: !backslash_escapes }
    }

    /// Those outside all brackets. Comments are passed over.
    pub fn pieces<'a>(&self, sql: &'a str) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let mut opened = 0;
        let mut depth = 0usize;
        let mut start = 0;
        while start < sql.len() {
            let (kind, length) = self.first(&sql[start..]);
            let end = start + length;
            match (&sql[start..end], depth, kind) {
                ("(", 0, _) => (opened, depth) = (start, 1),
                ("(", ..) => depth += 1,
                (")", 1, _) => {
                    depth = 0;
                    pieces.push(Piece { kind: PieceKind::Bracket, text: &sql[opened..end], start: opened });
                }
                (")", 2.., _) => depth -= 1,
                (text, 0, Some(kind)) => pieces.push(Piece { kind, text, start }),
                _ => {}
            }
            start = end;
        }
        pieces
    }

    /// The kind and the length of what a text starts with. Space and comments have no kind.
    fn first(&self, text: &str) -> (Option<PieceKind>, usize) {
        let through = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '$') || !c.is_ascii();
        match text.as_bytes() {
            [b'-', b'-', ..] if self.has_line_comments => (None, through(2, "\n")),
            [b'/', b'*', ..] => (None, through(2, "*/")),
            [b':', b':', ..] => (Some(PieceKind::Symbol), 2),
            [b'[', ..] if self.bracket_quotes => (Some(PieceKind::Name), through(1, "]")),
            bytes @ [b'\'', ..] => (Some(PieceKind::Text), quoted_length(bytes, self.backslash_escapes)),
            bytes @ [b'"' | b'`', ..] => (Some(PieceKind::Name), quoted_length(bytes, false)),
            [first, ..] if first.is_ascii_whitespace() => (None, 1),
            _ if text.starts_with(is_in_word) => {
                (Some(PieceKind::Word), text.find(|c| !is_in_word(c)).unwrap_or(text.len()))
            }
            _ => (Some(PieceKind::Symbol), 1),
        }
    }
}

fn quoted_length(bytes: &[u8], backslash_escapes: bool) -> usize {
    let mark = bytes[0];
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let escapes = (byte == b'\\' && backslash_escapes) || (byte == mark && bytes.get(at + 1) == Some(&mark));
        if byte == mark && !escapes {
            return at + 1;
        }
        at += if escapes { 2 } else { 1 };
    }
    bytes.len()
}
