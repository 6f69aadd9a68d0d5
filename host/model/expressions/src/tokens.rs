//! Tells sqlparser's tokenizer what a dialect declares.

use std::any::TypeId;
use std::iter::Peekable;
use std::str::Chars;

use sqlparser::dialect::{BigQueryDialect, Dialect, RedshiftSqlDialect};
use typehop_plugin::{ScriptSyntax, Syntax};

#[derive(Debug)]
pub struct TokenRules(ScriptSyntax);

impl TokenRules {
    pub fn new(syntax: &Syntax) -> Self {
        Self(syntax.get_script())
    }
}

impl Dialect for TokenRules {
    /// sqlparser has no switch for such paths, and asks which of its own dialects this is.
    fn dialect(&self) -> TypeId {
        if self.0.get_hyphenated_paths() { TypeId::of::<BigQueryDialect>() } else { TypeId::of::<Self>() }
    }

    /// As lenient as any database, since a script is read and not judged.
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_ascii_alphabetic()
            || matches!(c, '_' | '#' | '@')
            || (c == '$' && !self.0.get_dollar_quotes())
            || !(c.is_ascii() || c.is_whitespace())
    }

    fn is_identifier_part(&self, c: char) -> bool {
        self.is_identifier_start(c) || c.is_ascii_digit() || c == '$'
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        match c {
            '"' => !self.0.get_double_quoted_strings(),
            '`' => self.0.get_backtick_quotes(),
            '[' => self.0.get_bracket_quotes(),
            _ => false,
        }
    }

    fn is_nested_delimited_identifier_start(&self, c: char) -> bool {
        c == '[' && self.0.get_bracketed_words()
    }

    fn peek_nested_delimited_identifier_quotes(&self, chars: Peekable<Chars<'_>>) -> Option<(char, Option<char>)> {
        RedshiftSqlDialect {}.peek_nested_delimited_identifier_quotes(chars)
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.0.get_backslash_strings()
    }

    fn ignores_wildcard_escapes(&self) -> bool {
        self.0.get_wildcards_keep_backslash()
    }

    fn supports_quote_delimited_string(&self) -> bool {
        self.0.get_q_quotes()
    }

    fn supports_triple_quoted_string(&self) -> bool {
        self.0.get_triple_quotes()
    }

    fn supports_nested_comments(&self) -> bool {
        self.0.get_nested_comments()
    }

    fn supports_numeric_prefix(&self) -> bool {
        self.0.get_names_start_with_digits()
    }

    fn supports_numeric_literal_underscores(&self) -> bool {
        !self.0.get_names_start_with_digits()
    }

    /// `~~` is how a catalog may print LIKE.
    fn supports_tilde_like_match_operator(&self) -> bool {
        true
    }

    fn supports_string_escape_constant(&self) -> bool {
        true
    }

    fn supports_unicode_string_literal(&self) -> bool {
        true
    }

    fn supports_object_name_double_dot_notation(&self) -> bool {
        true
    }
}
