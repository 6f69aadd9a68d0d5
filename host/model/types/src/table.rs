//! A dialect's native types, with what it inherits: from a type's text to its domain, and back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_loader::LoadedPlugin;
use typehop_plugin::{Domain, Kind, Native, Size};

use crate::NativeRow;
use crate::qualifier::Qualifier;
use crate::spelling::{Bracket, Spelling};

const DEEPEST_ELEMENT: usize = 64;

#[derive(Clone, Default)]
pub struct NativeTable {
    rows: Vec<NativeRow>,
    by_key: HashMap<Arc<str>, (usize, Option<usize>)>,
    /// The names of inherited types that the dialect is without.
    lacks: HashSet<Arc<str>>,
    /// In an enum's labels, as in the dialect's other strings.
    pub(crate) backslash_escapes: bool,
}

/// A column type that the table lists.
pub(crate) struct ListedType<'a> {
    pub row: &'a NativeRow,
    pub domain: Domain,
    pub sizes: Vec<i64>,
    /// The type in the table's own words, where nothing is lost by that.
    pub text: String,
    /// Why the database would refuse it, such as a size past the limit.
    pub flaw: Option<String>,
}

impl<'a> ListedType<'a> {
    pub fn qualified(row: &'a NativeRow, qualifier: Qualifier) -> Self {
        let sizes = Vec::from_iter(qualifier.fraction);
        let domain = row.qualified_domain(&sizes, Some(qualifier));
        Self { row, domain, text: qualifier.to_string(), flaw: row.flaw(&sizes), sizes }
    }

    /// With these sizes, even if the table does not allow them.
    pub fn resized(self, sizes: Vec<i64>) -> Self {
        let row = self.row;
        Self { row, domain: row.domain(&sizes), text: row.spell(&sizes), flaw: row.flaw(&sizes), sizes }
    }
}

impl NativeTable {
    /// Lays a child's types, or a rule plugin's, over those so far.
    pub(crate) fn extend(&mut self, plugin: &Arc<LoadedPlugin>, natives: &[Native], without: &[String]) -> Result<()> {
        for name in without {
            let key = Spelling::parse(name).ok().map(|spelling| spelling.key());
            let is_named = |row: &mut NativeRow| name == "*" || key.as_ref().is_some_and(|key| row.has_key(key));
            for removed in self.rows.extract_if(.., is_named) {
                self.lacks.extend(removed.names.iter().map(|(key, _)| key.clone()));
            }
        }
        let inherited = self.rows.len();
        let mut replaced = Vec::new();
        for native in natives {
            let row = NativeRow::new(native, plugin)?;
            match self.rows[..inherited].iter_mut().find(|known| known.key == row.key) {
                Some(known) => replaced.push(std::mem::replace(known, row).key),
                None => self.rows.push(row),
            }
        }
        self.by_key.clear();
        self.by_key.reserve(self.rows.iter().map(|row| row.names.len()).sum());
        // Where two rows have a name in common, the later declaration's stands.
        let (newer, older): (Vec<_>, Vec<_>) =
            self.rows.iter().enumerate().partition(|(at, row)| *at >= inherited || replaced.contains(&row.key));
        for (index, row) in older.into_iter().chain(newer) {
            self.by_key.extend(row.names.iter().map(|(key, size_at)| (key.clone(), (index, *size_at))));
        }
        Ok(())
    }

    pub fn rows(&self) -> &[NativeRow] {
        &self.rows
    }

    /// Every name and alias, for suggestions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().flat_map(|row| row.names.iter()).map(|(key, _)| &**key)
    }

    /// Whether an ancestor has this type and the dialect does not, or has it only as a name for another.
    pub(crate) fn lacks(&self, spelling: &Spelling<'_>) -> bool {
        let key = spelling.key();
        self.lacks.contains(&*key) && self.by_key.get(&*key).is_none_or(|(index, _)| *self.rows[*index].key != key)
    }

    pub(crate) fn find(&self, text: &str) -> Result<Option<ListedType<'_>>> {
        self.find_within(text, DEEPEST_ELEMENT)
    }

    /// The row of a type, or of its elements if it is an array.
    pub(crate) fn innermost_row(&self, text: &str) -> Option<&NativeRow> {
        let mut spelling = Spelling::parse(text).ok()?;
        for _ in 0..DEEPEST_ELEMENT {
            let Some(element) = spelling.element else { break };
            spelling = Spelling::parse(element).ok()?;
        }
        self.row_for(&spelling).map(|(row, ..)| row)
    }

    fn find_within(&self, text: &str, depth: usize) -> Result<Option<ListedType<'_>>> {
        let spelling = Spelling::parse(text)?;
        let Some(depth) = depth.checked_sub(1) else {
            return Err(Error::usage(format!("a column type may nest at most {DEEPEST_ELEMENT} deep")));
        };
        let inner = |text: &str| -> Result<(Domain, String)> {
            Ok(match self.find_within(text, depth)? {
                Some(found) => (found.domain, found.text),
                None => (Domain::custom(&Spelling::parse(text)?.name()), text.to_owned()),
            })
        };
        if let Some(element) = spelling.element {
            let Some(row) = self.rows.iter().find(|row| row.native.domain.kind == Kind::Array) else { return Ok(None) };
            let (element, element_text) = inner(element)?;
            let mut domain = row.native.domain.clone();
            domain.element = Some(Box::new(element));
            let text = if text.trim_end().ends_with("[]") { element_text + "[]" } else { text.trim().to_owned() };
            return Ok(Some(ListedType { row, domain, sizes: Vec::new(), text, flaw: None }));
        }
        let Some((row, size_at, is_whole_name)) = self.row_for(&spelling) else { return Ok(None) };
        if row.qualifier.is_some()
            && let Some(qualifier) = Qualifier::of(&spelling, &row.native)
        {
            return Ok(Some(ListedType::qualified(row, qualifier)));
        }
        let is_size = |bracket: &&Bracket<'_>| size_at.is_none_or(|words| bracket.after_words == words);
        let bracket = spelling.brackets.iter().find(is_size);
        let sizes = row.sizes(bracket.map_or(&[], |bracket| &bracket.numbers));
        let mut domain = row.domain(&sizes);
        if let Some(answer) = row.ask_domain(text.trim())? {
            let flaw = answer.as_ref().err().cloned();
            return Ok(Some(ListedType {
                row,
                domain: answer.unwrap_or(domain),
                sizes,
                text: text.trim().into(),
                flaw,
            }));
        }
        match (row.native.size, bracket) {
            (Size::Labels, Some(bracket)) => domain.labels = bracket.labels(self.backslash_escapes),
            (Size::Element, Some(bracket)) => domain.element = Some(Box::new(inner(bracket.text)?.0)),
            (Size::Wrapper, Some(bracket)) => domain = inner(bracket.text)?.0,
            _ => {}
        }
        let is_plain = is_whole_name
            && !text.contains(['"', '\''])
            && match row.native.size {
                Size::Length | Size::Digits | Size::Significant | Size::Fraction => {
                    // A bracket that is not the size must not be lost.
                    spelling.brackets.len() == usize::from(bracket.is_some())
                }
                _ => spelling.brackets.is_empty(),
            };
        let text = if is_plain { row.spell(&sizes) } else { text.trim().to_owned() };
        Ok(Some(ListedType { row, domain, flaw: row.flaw(&sizes), sizes, text }))
    }

    /// The row, where its size stands, and whether every word was part of its name.
    fn row_for(&self, spelling: &Spelling<'_>) -> Option<(&NativeRow, Option<usize>, bool)> {
        let lookup =
            |key: &str, whole| self.by_key.get(key).map(|(index, size_at)| (&self.rows[*index], *size_at, whole));
        let holds_words = |row: &NativeRow| {
            matches!(row.native.size, Size::Ignored | Size::Labels | Size::Element | Size::Fields | Size::Wrapper)
        };
        let by_name =
            |words: usize| lookup(&spelling.words[..words].join(" "), false).filter(|(row, ..)| holds_words(row));
        let ending_at =
            |words| lookup(&spelling.key_of(words), words == spelling.words.len()).or_else(|| by_name(words));
        spelling.possible_ends().find_map(ending_at).or_else(|| {
            let name = spelling.name();
            let matches = |row: &&NativeRow| row.pattern.as_ref().is_some_and(|pattern| pattern.matches(&name));
            Some((self.rows.iter().find(matches)?, None, false))
        })
    }
}
