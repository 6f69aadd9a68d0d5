//! Takes the text of a column type apart, in any dialect: words, and what stands in brackets between them.

use typehop_findings::{Error, Result};

/// Room for an enum with thousands of labels.
const LONGEST_TYPE: usize = 1 << 20;
const DEEPEST_NESTING: usize = 64;
const MOST_CLAUSES: usize = 4;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Spelling<'a> {
    /// The words outside brackets, in capitals.
    pub words: Vec<String>,
    pub brackets: Vec<Bracket<'a>>,
    /// For `T[]` and `T ARRAY`, the text of `T`.
    pub element: Option<&'a str>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Bracket<'a> {
    pub after_words: usize,
    pub text: &'a str,
    /// `*` is `None`.
    pub numbers: Vec<Option<i64>>,
    /// Strings, with their quotes.
    pub literals: Vec<&'a str>,
    pub words: Vec<String>,
    /// In a native type's name, this is where the size goes.
    pub is_placeholder: bool,
}

impl<'a> Spelling<'a> {
    /// Refuses what could end or comment out a statement, so that a type which parses is safe to write.
    pub fn parse(text: &'a str) -> Result<Self> {
        if text.len() > LONGEST_TYPE {
            return Err(Error::usage(format!("a column type may have at most {LONGEST_TYPE} bytes")));
        }
        Self::scan(text.trim()).map_err(|why| {
            let shown: String = text.chars().take(80).collect();
            Error::usage(format!("`{shown}` is not a column type: {why}"))
                .hint("write the type alone, like NUMERIC(10,2)")
        })
    }

    fn scan(text: &'a str) -> Result<Self, String> {
        let mut spelling = Self::default();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let before = text[..text.len() - rest.len()].trim_end();
            let (token, after) = split_token(rest)?;
            let inside = token.get(1..token.len() - 1).unwrap_or_default();
            spelling.element = None;
            match first {
                '(' | '<' => spelling.brackets.push(Bracket::scan(inside, spelling.words.len())?),
                '[' if !before.is_empty() && inside.trim().bytes().all(|byte| byte.is_ascii_digit()) => {
                    spelling.element = Some(strip_word(before, "ARRAY").unwrap_or(before));
                }
                '[' | '"' | '`' => spelling.words.push(inside.to_uppercase()),
                // What came before was a schema.
                '.' => _ = spelling.words.pop(),
                _ if token.eq_ignore_ascii_case("ARRAY") && !before.is_empty() => spelling.element = Some(before),
                // As in `POINT REF_SYSTEM_ID=4326`.
                '=' if spelling.words.len() > 1 => {}
                _ if is_word(first) => spelling.words.push(token.to_uppercase()),
                _ => return Err(format!("`{first}` has no place in it")),
            }
            rest = after.trim_start();
        }
        Ok(spelling)
    }

    /// What a table of types is looked up by: every word, in brackets or not, and a quote if there are strings.
    pub fn key(&self) -> String {
        self.key_of(self.words.len())
    }

    /// How many words the type itself may have, the most first: all, or those before a clause such as COLLATE or NULL.
    pub fn possible_ends(&self) -> impl Iterator<Item = usize> {
        let starts_clause = |at: &usize| match self.words[*at].as_str() {
            "COLLATE" | "CHARSET" | "CCSID" | "NOT" | "NULL" => true,
            "CHARACTER" => self.words.get(at + 1).is_some_and(|word| word == "SET"),
            _ => false,
        };
        let clauses: Vec<usize> = (1..self.words.len()).filter(starts_clause).take(MOST_CLAUSES).collect();
        [self.words.len()].into_iter().chain(clauses.into_iter().rev())
    }

    /// The key of the first words alone.
    pub fn key_of(&self, words: usize) -> String {
        let mut key = String::new();
        let mut brackets = self.brackets.iter().peekable();
        for (index, word) in self.words[..words].iter().enumerate() {
            key.extend([if index == 0 { "" } else { " " }, word]);
            while let Some(bracket) = brackets.next_if(|bracket| bracket.after_words <= index + 1) {
                bracket.words.iter().for_each(|word| key.extend([" ", word]));
                if !bracket.literals.is_empty() {
                    key.push_str(" '");
                }
            }
        }
        key
    }

    pub fn name(&self) -> String {
        self.words.join(" ")
    }
}

impl<'a> Bracket<'a> {
    fn scan(text: &'a str, after_words: usize) -> Result<Self, String> {
        let mut bracket = Self { after_words, text: text.trim(), ..Self::default() };
        let mut rest = text.trim_start();
        let mut sign = 1;
        while let Some(first) = rest.chars().next() {
            let (token, after) = split_token(rest)?;
            match first {
                '\'' => bracket.literals.push(token),
                '*' => bracket.numbers.push(None),
                '#' => bracket.is_placeholder = true,
                '0'..='9' => match number(token) {
                    Some(number) => bracket.numbers.push(Some(sign * number)),
                    None => bracket.words.push(token.to_uppercase()),
                },
                _ if is_word(first) => match (multiplier(token), bracket.numbers.last_mut()) {
                    (Some(multiplier), Some(Some(number))) => *number = number.saturating_mul(multiplier),
                    _ => bracket.words.push(token.to_uppercase()),
                },
                _ => {}
            }
            sign = if first == '-' { -1 } else { 1 };
            rest = after.trim_start();
        }
        Ok(bracket)
    }

    pub fn labels(&self, backslash_escapes: bool) -> Vec<String> {
        self.literals.iter().map(|literal| unquote(literal, backslash_escapes)).collect()
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '%')
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (before, last) = text.split_at_checked(text.len().checked_sub(word.len())?)?;
    (last.eq_ignore_ascii_case(word) && before.ends_with(char::is_whitespace)).then(|| before.trim_end())
}

/// `10`, or `10M` as a LOB's size is written.
fn number(token: &str) -> Option<i64> {
    let (digits, suffix) = token.split_at(token.find(|c: char| !c.is_ascii_digit()).unwrap_or(token.len()));
    let times = if suffix.is_empty() { 1 } else { multiplier(suffix)? };
    Some(digits.parse().unwrap_or(i64::MAX).saturating_mul(times))
}

fn multiplier(suffix: &str) -> Option<i64> {
    let power = ["K", "M", "G"].iter().position(|letter| letter.eq_ignore_ascii_case(suffix))?;
    Some(1 << (10 * (power + 1)))
}

fn unquote(literal: &str, backslash_escapes: bool) -> String {
    let mut text = String::new();
    let mut characters = literal[1..literal.len() - 1].chars();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\'' => characters.next().unwrap_or(character),
            '\\' if backslash_escapes => match characters.next().unwrap_or(character) {
                '0' => '\0',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                escaped => escaped,
            },
            plain => plain,
        });
    }
    text
}

/// Splits off a word, a quoted text, a whole bracket, or else one character.
fn split_token(text: &str) -> Result<(&str, &str), String> {
    if text.starts_with(is_word) {
        return Ok(text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len())));
    }
    let mut closers = Vec::new();
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let next = characters.peek().map(|(_, next)| *next);
        match (closers.last().copied(), character) {
            (Some('\''), '\\') => _ = characters.next(),
            (Some(quote @ ('\'' | '"' | '`')), _) if character == quote && next == Some(quote) => _ = characters.next(),
            (Some(closer), _) if character == closer => _ = closers.pop(),
            (Some('\'' | '"' | '`'), _) => {}
            (_, '(') => closers.push(')'),
            (_, '<') => closers.push('>'),
            (_, '[') => closers.push(']'),
            (_, '\'' | '"' | '`') => closers.push(character),
            (_, ';' | ')' | '>' | ']') => return Err(format!("`{character}` has no place there")),
            (_, '-' | '/') if matches!((character, next), ('-', Some('-')) | ('/', Some('*'))) => {
                return Err("it holds a comment".into());
            }
            _ => {}
        }
        if closers.is_empty() {
            return Ok(text.split_at(at + character.len_utf8()));
        }
        if closers.len() > DEEPEST_NESTING {
            return Err(format!("it is nested more than {DEEPEST_NESTING} deep"));
        }
    }
    Err(format!("a closing `{}` is missing", closers.last().unwrap_or(&')')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_sizes_are_told_apart() {
        for (text, key, numbers) in [
            (" numeric( 10 , -2 )", "NUMERIC", vec![Some(10), Some(-2)]),
            ("timestamp(3) with time zone", "TIMESTAMP WITH TIME ZONE", vec![Some(3)]),
            ("VARCHAR2(10 char)", "VARCHAR2 CHAR", vec![Some(10)]),
            ("[nvarchar](max)", "NVARCHAR MAX", vec![]),
            ("NUMBER(*,0)", "NUMBER", vec![None, Some(0)]),
            ("CLOB(2 M)", "CLOB", vec![Some(2 << 20)]),
            ("pg_catalog.varchar(5)", "VARCHAR", vec![Some(5)]),
            ("DateTime64(3, 'UTC')", "DATETIME64 '", vec![Some(3)]),
        ] {
            let spelling = Spelling::parse(text).unwrap();
            assert_eq!((spelling.key().as_str(), &spelling.brackets[0].numbers), (key, &numbers), "{text}");
        }
    }

    #[test]
    fn labels_and_elements_keep_their_text() {
        let spelling = Spelling::parse(r"enum('it''s','a;b)','c\\d')").unwrap();
        assert_eq!(spelling.brackets[0].labels(true), ["it's", "a;b)", r"c\d"]);
        for (text, element) in [("int[]", "int"), ("int[3][]", "int[3]"), ("char(2) ARRAY[4]", "char(2)")] {
            assert_eq!(Spelling::parse(text).unwrap().element, Some(element));
        }
    }

    #[test]
    fn what_could_leave_the_type_is_refused() {
        let deep = "a(".repeat(100);
        for text in ["int); drop table t", "int, b int", "int -- x", "a(b /* c */)", "varchar(10", "é(é;)", "x'", &deep]
        {
            assert!(Spelling::parse(text).is_err(), "{text}");
        }
    }
}
