//! Arrays and nested values travel as JSON, in which only numbers, booleans, NULL and containers are bare.

use serde_json::Value;
use serde_json::value::RawValue;
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::{Domain, Kind};
use typehop_values::{Cell, write_text};

use crate::forms::settle;

const MOST_DIMENSIONS: u32 = 64;

/// The domain of an array's innermost elements.
pub fn leaf(domain: &Domain) -> &Domain {
    domain.element.as_deref().map_or(domain, leaf)
}

/// The type of an array's elements, then of theirs: `INTEGER[]` and `INTEGER` for `INTEGER[][2]`.
pub fn element_types(column_type: &str) -> Vec<&str> {
    fn element(array: &str) -> Option<&str> {
        let bare = array.strip_suffix(']').and_then(|sized| Some(sized.rsplit_once('[')?.0));
        bare.unwrap_or(array).strip_suffix(" ARRAY").or(bare)
    }
    std::iter::successors(Some(element(column_type).unwrap_or(column_type)), |array| element(array)).collect()
}

/// The form of an array that does not start at 1, given its bounds as `[0:1][1:3]`.
pub fn shifted(bounds: &str, elements: &str) -> String {
    let lower: Vec<_> = bounds.split('[').filter_map(|bound| Some(bound.split_once(':')?.0)).collect();
    format!(r#"{{"lower_bounds":[{}],"elements":{elements}}}"#, lower.join(","))
}

/// An array in either form, as a server that picks the type reads it.
pub fn literal(json: &str, spell: &impl Fn(&str) -> String) -> Result<String> {
    let shifted = json.strip_prefix(r#"{"lower_bounds":["#).and_then(|rest| rest.split_once(r#"],"elements":"#));
    let Some((lower_bounds, elements)) = shifted else { return Ok(Tree::parse(json)?.in_braces(spell)) };
    let tree = Tree::parse(elements.trim_end_matches('}'))?;
    let mut literal = String::new();
    let mut level = Some(&tree);
    for lower in lower_bounds.split(',') {
        let lower: i64 = lower.parse().or_fail(|| "an array's bound is not a number".into())?;
        let Some(Tree::List(elements)) = level else { break };
        literal += &format!("[{lower}:{}]", lower + elements.len() as i64 - 1);
        level = elements.first();
    }
    Ok(format!("{literal}={}", tree.in_braces(spell)))
}

/// Appends one element.
pub fn push_element(cell: Cell<'_>, domain: &Domain, json: &mut String) -> Result<()> {
    let mut text = String::from(if cell == Cell::Null { "null" } else { "" });
    write_text(cell, domain, &mut text);
    let is_bare = match cell {
        Cell::BrokenText(_) => return Err(Error::protected(format!("the element `{text}` is not valid Unicode"))),
        Cell::Single(value) => value.is_finite(),
        Cell::Double(value) => value.is_finite(),
        _ => matches!(cell, Cell::Null | Cell::Boolean(_) | Cell::Integer(_) | Cell::Decimal { .. } | Cell::Digits(_)),
    };
    json.push_str(&if is_bare { text } else { Value::String(text).to_string() });
    Ok(())
}

/// An array with each element in its text form, so that no number passes through a float.
pub enum Tree {
    Null,
    Text(String),
    List(Vec<Tree>),
}

impl Tree {
    pub fn parse(json: &str) -> Result<Self> {
        Self::of(json.trim(), MOST_DIMENSIONS).or_fail(|| "an array is not JSON".into())
    }

    fn of(json: &str, dimensions: u32) -> serde_json::Result<Self> {
        Ok(match json.as_bytes().first() {
            Some(b'n') => Self::Null,
            Some(b'"') => Self::Text(serde_json::from_str(json)?),
            Some(b'[') if dimensions > 0 => {
                let elements: Vec<&RawValue> = serde_json::from_str(json)?;
                Self::List(
                    elements.iter().map(|element| Self::of(element.get(), dimensions - 1)).collect::<Result<_, _>>()?,
                )
            }
            _ => Self::Text(json.into()),
        })
    }

    /// Appends it as it travels, with each element read as one of the `leaf` domain.
    pub fn to_json(&self, leaf: &Domain, column_type: &str, json: &mut String) -> Result<()> {
        match self {
            Self::Null => json.push_str("null"),
            Self::Text(value) if leaf.kind == Kind::Nested => json.push_str(value),
            Self::Text(text) => {
                push_element(settle(Cell::Text(text), leaf, column_type, &mut String::new()), leaf, json)?
            }
            Self::List(elements) => {
                json.push('[');
                for (index, element) in elements.iter().enumerate() {
                    json.push_str(if index == 0 { "" } else { "," });
                    element.to_json(leaf, column_type, json)?;
                }
                json.push(']');
            }
        }
        Ok(())
    }

    /// JSON in which every element is a string or null.
    pub fn in_strings(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Text(text) => Value::from(text.as_str()).to_string(),
            Self::List(all) => format!("[{}]", all.iter().map(Self::in_strings).collect::<Vec<_>>().join(",")),
        }
    }

    /// `{"a",NULL}`, as a server that picks the type reads an array.
    fn in_braces(&self, spell: &impl Fn(&str) -> String) -> String {
        match self {
            Self::Null => "NULL".into(),
            Self::Text(text) => format!("\"{}\"", spell(text).replace('\\', "\\\\").replace('"', "\\\"")),
            Self::List(all) => {
                format!("{{{}}}", all.iter().map(|each| each.in_braces(spell)).collect::<Vec<_>>().join(","))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn element_types_are_peeled_one_by_one() {
        assert_eq!(element_types("INTEGER[][2]"), ["INTEGER[]", "INTEGER"]);
        assert_eq!(element_types("VARCHAR(3) ARRAY[4] ARRAY"), ["VARCHAR(3) ARRAY[4]", "VARCHAR(3)"]);
    }

    #[test]
    fn braces_keep_null_digits_and_quotes() {
        let tree = Tree::parse(r#"[["NULL", null], [0.10000000000000000000001, "q\"\\"]]"#).unwrap();
        assert_eq!(tree.in_braces(&|text| text.into()), r#"{{"NULL",NULL},{"0.10000000000000000000001","q\"\\"}}"#);
    }
}
