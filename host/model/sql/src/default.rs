//! A column's default.

use sqlparser::tokenizer::Token;
use typehop_expressions::TokenRules;
use typehop_plugin::Kind;
use typehop_schema::{Column, DefaultValue, Identity, read_default};
use typehop_types::Declared;

use crate::column_type::{at_option, read_type};
use crate::cursor::{Cursor, GARBLED};
use crate::reader::ScriptReader;
use crate::split::is_any;

/// What follows DEFAULT.
pub(crate) enum WrittenDefault {
    Plain(DefaultValue),
    /// As the script writes it.
    Sql(String),
    /// The next number of a sequence.
    Counter(Identity),
    /// Db2's WITH DEFAULT needs no value.
    OfType,
}

impl WrittenDefault {
    pub fn apply(self, reader: &ScriptReader, column: &mut Column) {
        match self {
            Self::Plain(default) => column.default = Some(default),
            Self::Sql(text) => {
                let text = without_cast(reader, &text, column).unwrap_or(text);
                column.default = read_default(reader.mapper.syntax(), &text);
            }
            Self::Counter(identity) => (column.identity, column.default) = (Some(identity), None),
            Self::OfType => {
                column.default = Some(match reader.mapper.read(&column.declared).map(|reading| reading.domain.kind) {
                    Ok(Kind::Integer | Kind::Decimal | Kind::Float) => DefaultValue::Number("0".into()),
                    Ok(Kind::Text) => DefaultValue::Text(String::new()),
                    Ok(Kind::Date | Kind::Time | Kind::Timestamp) => DefaultValue::Now,
                    _ => DefaultValue::Expression("the type's own default".into()),
                });
            }
        }
    }
}

pub(crate) fn read_value(reader: &ScriptReader, item: &mut Cursor) -> WrittenDefault {
    let start = item.position();
    if let Token::DoubleQuotedString(text) = item.peek(0).clone()
        && !text.contains(GARBLED)
    {
        item.skip();
        return WrittenDefault::Plain(DefaultValue::Text(text));
    }
    if item.is_done() || (at_option(item) && !item.at("NULL") && *item.peek(1) != Token::LParen) {
        return WrittenDefault::OfType;
    }
    if !item.take("NEXT VALUE FOR") {
        item.skip();
    }
    item.skip_until(at_option);
    let text = item.text_since(start);
    match counter_in(reader, &text) {
        Some(identity) => WrittenDefault::Counter(identity),
        None if text.contains(GARBLED) => WrittenDefault::Plain(DefaultValue::Expression(text)),
        None if reader.script.get_bare_date_defaults() && is_any(&text, "DATE TIME") => {
            WrittenDefault::Sql(format!("CURRENT_{text}"))
        }
        None => WrittenDefault::Sql(text),
    }
}

/// The counter that a default such as `nextval('s')`, `s.NEXTVAL` or `NEXT VALUE FOR s` amounts to.
fn counter_in(reader: &ScriptReader, default: &str) -> Option<Identity> {
    let lower = default.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric() && !"_$#".contains(c)).filter(|w| !w.is_empty()).collect();
    let counts = matches!(
        words.as_slice(),
        ["nextval", _, ..]
            | [_, .., "nextval"]
            | ["next", "value", "for", ..]
            | ["identity" | "default_identity", _, ..]
    );
    let is_only_that = !lower.starts_with('\'') && !lower.contains(['|', '+', '*']);
    // A sequence's name follows its schema's, which may be another sequence's.
    let next = words.iter().rev().find_map(|word| *reader.sequences.get(*word)?);
    if !counts || !is_only_that {
        return None;
    }
    let sequence = words.iter().rev().find(|word| reader.sequences.contains_key(**word));
    reader.counted.borrow_mut().extend(sequence.map(|name| (*name).to_owned()));
    Some(Identity::at(next))
}

/// What is inside `CAST(… AS type)` or `CONVERT(type, …)`, if that is the column's type and so changes nothing.
fn without_cast(reader: &ScriptReader, text: &str, column: &Column) -> Option<String> {
    let rules = TokenRules::new(reader.mapper.syntax());
    let mut call = Cursor::new(&rules, text, 1).0;
    if call.at_group() {
        call = last_group(&mut call)?;
    }
    let is_cast = call.take("CAST");
    if !is_cast && !call.take("CONVERT") {
        return None;
    }
    let mut inside = last_group(&mut call)?;
    let (mut value, mut cast) = if is_cast {
        let [value, mut cast] = inside.pieces(|piece, _| piece.at("AS")).try_into().ok()?;
        cast.take("AS");
        (value, cast)
    } else {
        let [cast, value] = inside.items().try_into().ok()?;
        (value, cast)
    };
    let mut model = Column::new("", Declared::new(""));
    read_type(reader, &mut cast, &mut model).ok()?;
    let domain = |column: &Column| reader.mapper.read(&column.declared).ok().map(|reading| reading.domain);
    value.skip_until(|_| false);
    (domain(&model)? == domain(column)?).then(|| value.text_since(0))
}

/// What is inside the brackets that come next, if nothing follows them.
fn last_group<'a>(cursor: &mut Cursor<'a>) -> Option<Cursor<'a>> {
    let inside = cursor.group().ok()?;
    cursor.is_done().then_some(inside)
}
