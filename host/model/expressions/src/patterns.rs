//! LIKE and its kin, with a literal pattern.

use typehop_loader::{Habit, Operation};
use typehop_plugin::Equality;

use crate::rebuild::Rebuild;
use crate::term::{Result, Sort, Term, refuse};

/// Not a backslash, whose own meaning in a pattern differs.
const ESCAPE: char = '!';

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    AnyText,
    AnyCharacter,
    Just(char),
}

impl Rebuild<'_> {
    pub fn pattern(&self, operation: Operation, operands: &[Term]) -> Result<Option<Term>> {
        let [subject, pattern] = operands else { return Ok(None) };
        if operation == Operation::WithEscape {
            let escape = subject.text_literal().and(pattern.text_literal()).and_then(|text| text.parse().ok());
            return Ok(escape.map(|escape| Term { sort: Sort::Pattern(escape), ..subject.clone() }));
        }
        let escape = match pattern.sort {
            Sort::Pattern(escape) => Some(escape),
            Sort::Text(_) => self.from.has(Habit::BackslashInPatterns).then_some('\\'),
            _ => return Ok(None),
        };
        if subject.text().is_none_or(|text| text.is_padded()) {
            return Ok(None);
        }
        let Some(mut pieces) = pattern.literal.as_deref().and_then(|text| pieces(operation, text, escape)) else {
            return refuse("its pattern is not a literal that is read alike everywhere");
        };
        let equality = match operation {
            Operation::Glob => Equality::Exact,
            Operation::LikeAsciiBlind => Equality::AsciiBlind,
            Operation::LikeBlind => Equality::Blind,
            _ => self.equality_of(std::slice::from_ref(subject))?,
        };
        let has = |is_it: fn(char) -> bool| pieces.iter().any(|piece| matches!(piece, Piece::Just(c) if is_it(*c)));
        let has_letters = has(|c| c.is_ascii_alphabetic());
        let is_exact = matches!(equality, Equality::Exact | Equality::Padded);
        if !is_exact && equality != Equality::AsciiBlind && has(|c| !c.is_ascii()) {
            return refuse("the source's collation decides which letters beyond ASCII are alike");
        }
        let mut subject = subject.clone();
        if has_letters && !is_exact {
            subject = self.folded(&subject, equality)?;
            for piece in &mut pieces {
                if let Piece::Just(letter) = piece {
                    letter.make_ascii_lowercase();
                }
            }
        }
        let matcher = match self.to.form(Operation::Like) {
            Some(_) => Operation::Like,
            None if has_letters && is_exact => Operation::Glob,
            None => Operation::LikeAsciiBlind,
        };
        if matcher == Operation::Like && subject.text().is_some_and(|text| !text.is_held_exactly) {
            subject = self.held_exactly(&subject)?;
        }
        let pattern =
            if matcher == Operation::Glob { self.plain_text(&as_glob(&pieces)) } else { self.as_like(&pieces) };
        self.to.write(matcher, &[&subject, &pattern], Sort::Condition).map(Some)
    }

    fn as_like(&self, pieces: &[Piece]) -> Term {
        let needs_escape = pieces.iter().any(|piece| matches!(piece, Piece::Just('%' | '_' | '\\')));
        let spelled = pieces.iter().map(|piece| match *piece {
            Piece::AnyText => "%".into(),
            Piece::AnyCharacter => "_".into(),
            Piece::Just(c @ ('%' | '_' | ESCAPE)) if needs_escape => format!("{ESCAPE}{c}"),
            Piece::Just(c) => c.to_string(),
        });
        let mut pattern = self.plain_text(&spelled.collect::<String>());
        if needs_escape {
            pattern.sql += &format!(" ESCAPE '{ESCAPE}'");
        }
        pattern
    }
}

fn pieces(operation: Operation, pattern: &str, escape: Option<char>) -> Option<Vec<Piece>> {
    let (any_text, any_character) = if operation == Operation::Glob { ('*', '?') } else { ('%', '_') };
    if matches!(operation, Operation::Glob | Operation::LikeBracketed) && pattern.contains('[') {
        return None;
    }
    let mut pieces = Vec::new();
    let mut characters = pattern.chars();
    while let Some(c) = characters.next() {
        pieces.push(match c {
            _ if Some(c) == escape => Piece::Just(characters.next()?),
            _ if c == any_text => Piece::AnyText,
            _ if c == any_character => Piece::AnyCharacter,
            _ => Piece::Just(c),
        });
    }
    // There trailing spaces may not count, and `_` may be half of an emoji.
    let is_doubtful = pieces.last() != Some(&Piece::AnyText) || pieces.contains(&Piece::AnyCharacter);
    (operation != Operation::LikeBracketed || !is_doubtful).then_some(pieces)
}

fn as_glob(pieces: &[Piece]) -> String {
    let spelled = pieces.iter().map(|piece| match piece {
        Piece::AnyText => "*".into(),
        Piece::AnyCharacter => "?".into(),
        Piece::Just(c @ ('*' | '?' | '[')) => format!("[{c}]"),
        Piece::Just(c) => c.to_string(),
    });
    spelled.collect()
}
