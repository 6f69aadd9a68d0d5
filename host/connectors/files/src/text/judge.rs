//! Settles how each column is written, with the other columns as evidence, and says why where that is not plain.

use typehop_connector::Convention::{self, American, Continental};
use typehop_connector::{FileFormat, Inference};
use typehop_findings::{Code, Finding};
use typehop_plugin::{Domain, Kind};
use typehop_types::{Notation, Typing};

use super::files::TextFiles;
use super::seen::Seen;
use super::spelling::{CONVENTIONS, of_dates, of_numbers};
use super::survey::Survey;
use super::tally::{ColumnTally, Example, is_number};
use super::twins::Twins;
use crate::format::is_json;

pub struct Judge<'a> {
    files: &'a TextFiles,
    survey: &'a Survey,
    /// The header is quoted and some column of numbers is not, so quotes mean text, as R and pyarrow use them.
    quotes_only_text: bool,
    /// It is a copy's target, and typehop writes a point whatever the delimiter.
    is_target: bool,
    /// The conventions that some column plainly follows: for dates, then for numbers.
    shown: [Vec<Convention>; 2],
}

impl<'a> Judge<'a> {
    pub fn new(files: &'a TextFiles, survey: &'a Survey, tallies: &[ColumnTally], is_target: bool) -> Self {
        let mut columns = tallies.iter().zip(&survey.bare_columns);
        let quotes_only_text = columns.any(|(tally, &is_bare)| is_bare && is_number(&tally.domain(American)));
        let mut judge = Self { files, survey, quotes_only_text, is_target, shown: Default::default() };
        for tally in tallies.iter().filter(|tally| tally.texts == 0) {
            let evident = judge.evident(tally, judge.may_be_list(tally));
            let shown = &mut judge.shown[usize::from(tally.has_numbers())];
            shown.extend(evident.filter(|convention| !shown.contains(convention)));
        }
        judge
    }

    /// A number with a comma in it may have needed its quotes.
    pub fn is_quoted_number(&self, column: usize, tally: &ColumnTally) -> bool {
        self.quotes_only_text
            && !self.survey.bare_columns[column]
            && !tally.has_comma
            && !tally.has_plain_comma
            && is_number(&tally.domain(American))
    }

    /// Between commas, `1,5` may be a list as well as a number. So may it anywhere beside `3,10`.
    fn may_be_list(&self, tally: &ColumnTally) -> bool {
        tally.has_comma && (self.survey.delimiter == Some(b',') || tally.reading(Continental).shapes.pads_unevenly())
    }

    /// The convention that a column's own values prove.
    fn evident(&self, tally: &ColumnTally, may_be_list: bool) -> Option<Convention> {
        let convention = match CONVENTIONS.map(|convention| tally.reading(convention).reads_all()) {
            [true, false] => American,
            [false, true] => Continental,
            _ => return None,
        };
        (tally.reading(convention).shows_convention() && !may_be_list).then_some(convention)
    }

    /// `None` if it is in doubt.
    pub fn convention(&self, tally: &ColumnTally) -> Option<Convention> {
        self.settle(tally, self.may_be_list(tally))
    }

    /// Where the user or the target says that the values are numbers or dates, so that their padding has no say.
    pub fn convention_of_typed(&self, tally: &ColumnTally) -> Option<Convention> {
        self.settle(tally, tally.has_comma && self.survey.delimiter == Some(b','))
    }

    /// How a column of text is read for a target that has numbers or dates in its place.
    pub fn typing_of_text(&self, tally: &ColumnTally) -> Typing {
        let options = &self.files.options;
        let (numbers, dates) = if is_json(self.files.format) {
            // Once they are text, JSON's own numbers cannot be told from strings that have a convention.
            (if tally.typed == 0 { options.numbers } else { None }, options.dates)
        } else {
            let has_dates = CONVENTIONS.iter().any(|&convention| tally.reading(convention).has_dates());
            let is_split = !CONVENTIONS.iter().any(|&convention| tally.reading(convention).reads_all());
            let settled = self.convention_of_typed(tally);
            // Where some values speak for each convention, either choice would make misfits of sound ones.
            let numbers = match tally.has_numbers() {
                false => Some(American),
                true if is_split && self.survey.delimiter != Some(b',') => None,
                true if self.may_be_carried_over(tally) => None,
                true => settled,
            };
            let dates = match has_dates {
                false => Some(American),
                true if is_split || tally.has_numbers() => None,
                true => settled,
            };
            (options.numbers.or(numbers), options.dates.or(dates))
        };
        let open = if is_json(self.files.format) { Notation::Standard } else { Notation::InDoubt };
        Typing::Text {
            numbers: numbers.map(of_numbers).map_or(open, Notation::Settled),
            dates: dates.map(of_dates).map_or(open, Notation::Settled),
        }
    }

    /// A quoted `"1.500"` may be text that a file of another convention left in doubt, so this file cannot settle it.
    fn may_be_carried_over(&self, tally: &ColumnTally) -> bool {
        let reads_both = CONVENTIONS.iter().all(|&convention| tally.reading(convention).reads_all());
        !self.is_target && tally.has_marked_text && tally.is_ambiguous && reads_both
    }

    fn settle(&self, tally: &ColumnTally, may_be_list: bool) -> Option<Convention> {
        let options = &self.files.options;
        let is_numbers = tally.has_numbers();
        let reads_all = |convention| tally.reading(convention).reads_all();
        let reads_both = CONVENTIONS.into_iter().all(reads_all);
        let settled =
            if is_numbers { options.numbers } else { options.dates }.or_else(|| self.evident(tally, may_be_list));
        match self.shown[usize::from(is_numbers)][..] {
            _ if settled.is_some() => settled,
            _ if tally.spelled.is_none() => Some(American),
            _ if !CONVENTIONS.into_iter().any(reads_all) => (!tally.is_ambiguous).then_some(American),
            _ if may_be_list => None,
            _ if reads_both && !tally.is_ambiguous => Some(American),
            // Beside prices such as `1,50`, `48.137` may still be a latitude that another program wrote.
            [shown] if is_numbers && reads_both && !tally.reading(shown).shows_convention() => None,
            [shown] if reads_all(shown) => Some(shown),
            // Semicolons are chosen where the comma is the decimal mark, and there `1.234` may be a thousand.
            [] if !tally.reading(American).is_respelled && (self.is_target || self.survey.delimiter != Some(b';')) => {
                Some(American)
            }
            _ => None,
        }
    }

    /// With what the user should know of the choice.
    pub fn domain(
        &self,
        name: &str,
        tally: &ColumnTally,
        convention: Option<Convention>,
        twins: Option<&Twins>,
    ) -> (Domain, Option<Finding>) {
        let infer = self.files.options.infer;
        if infer == Inference::Text {
            return (Domain::text(), None);
        }
        if is_json(self.files.format) && tally.has(Seen::Json) {
            return (Domain::json(), None);
        }
        let domain = convention.map_or_else(Domain::text, |convention| tally.domain(convention));
        if is_number(&domain)
            && let Some(finding) = self.may_be_codes(name, tally, &domain, twins)
        {
            return (Domain::text(), Some(finding));
        }
        let finding = self.explain(name, tally, convention, &domain);
        let domain = match (infer, domain.kind) {
            // One value says what kind the others are, but not how long.
            (Inference::First, Kind::Decimal) => Domain::unlimited_decimal(),
            (Inference::First, Kind::Time | Kind::Timestamp) if domain.scale < Some(6) => domain.scale(6),
            _ => domain,
        };
        (domain, finding)
    }

    /// Why a column that reads as numbers may not be meant as such.
    fn may_be_codes(&self, name: &str, tally: &ColumnTally, domain: &Domain, twins: Option<&Twins>) -> Option<Finding> {
        let (reason, examples) = match (twins, tally.lettered_code()) {
            (_, Some(code)) => {
                (format!("{} may be a code, or a number with an exponent", self.quote(code)), vec![code])
            }
            (Some([one, other]), _) => {
                (format!("{} and {} would become one number", self.quote(one), self.quote(other)), vec![one, other])
            }
            (None, None) if self.may_be_versions(tally, domain) => {
                ("only some of its fractions are padded with zeros, as with versions".into(), Vec::new())
            }
            (None, None) => return None,
        };
        let number_type = if domain.kind == Kind::Float { "DOUBLE" } else { "DECIMAL" };
        let finding =
            Finding::new(Code::ReadingInDoubt, format!("column `{name}` is inferred as text because {reason}"))
                .sample(examples.into_iter().map(Example::place));
        let finding = finding.option("read-as", format!("{name}={number_type}"), "reads them as numbers");
        if tally.lettered_code().is_some() {
            return Some(finding);
        }
        let mark = if self.convention(tally) == Some(Continental) { "comma" } else { "point" };
        Some(finding.option("decimal", mark, "reads every such column as numbers"))
    }

    /// As with `3.9` beside `3.10`.
    fn may_be_versions(&self, tally: &ColumnTally, domain: &Domain) -> bool {
        let is_open = domain.kind == Kind::Decimal && self.files.options.numbers.is_none();
        is_open
            && self
                .convention(tally)
                .is_some_and(|convention| tally.reading(convention).shapes.counts_on_after_the_point())
    }

    fn quote(&self, Example { text, part, line }: &Example) -> String {
        format!("`{}` ({}, line {line})", text.escape_debug(), self.files.parts[*part])
    }

    /// The option that names a column's convention, its value if it was given, and its choices with their effects.
    fn option(&self, tally: &ColumnTally) -> (&'static str, Option<Convention>, [(&'static str, &'static str); 2]) {
        let options = &self.files.options;
        if tally.has_numbers() {
            ("decimal", options.numbers, [("point", "reads 1,234.5"), ("comma", "reads 1.234,5")])
        } else {
            ("date-order", options.dates, [("mdy", "puts the month first"), ("dmy", "puts the day first")])
        }
    }

    /// What leaves a column's convention open, and what settles it. The message goes on from `start`.
    pub fn doubt(&self, code: Code, start: &str, tally: &ColumnTally) -> Option<Finding> {
        let ((option, _, choices), value) = (self.option(tally), tally.spelled.as_ref()?);
        let message = format!("{start} {} can be read in more than one way", self.quote(value));
        let mut finding = Finding::new(code, message).sample([value.place()]);
        let reads_all = |convention| tally.reading(convention).reads_all();
        for (convention, (choice, effect)) in CONVENTIONS.into_iter().zip(choices) {
            if reads_all(convention) || !CONVENTIONS.into_iter().any(reads_all) {
                finding = finding.option(option, choice, effect);
            }
        }
        Some(finding)
    }

    fn explain(
        &self,
        name: &str,
        tally: &ColumnTally,
        convention: Option<Convention>,
        domain: &Domain,
    ) -> Option<Finding> {
        if tally.typed > 0 && domain.kind == Kind::Text && is_json(self.files.format) {
            let what = match tally.texts {
                0 => "has numbers or booleans that no one type holds",
                _ => "mixes strings with numbers or booleans",
            };
            let message = format!("column `{name}` {what}, and all become text");
            let finding = Finding::new(Code::TypesMerged, message).count(tally.typed);
            return Some(finding.option("read-as", format!("{name}=JSON"), "keeps them apart"));
        }
        if tally.typed > tally.texts
            && let Some(stray) = &tally.stray
        {
            let message = format!("column `{name}` is inferred as text because of {}", self.quote(stray));
            let finding = Finding::new(Code::ReadingInDoubt, message).sample([stray.place()]);
            return Some(finding.advice("see `⟨option:null⟩`, `⟨option:skip-lines⟩` and `⟨option:read-as⟩`"));
        }
        if tally.typed > 0 && tally.texts > 0 && self.files.format == FileFormat::Xlsx {
            let message = format!("column `{name}` mixes cells of text with others, and all become text");
            return Some(Finding::new(Code::TypesMerged, message).count(tally.typed));
        }
        if tally.texts > 0 || tally.is_empty() {
            return None;
        }
        let Some(convention) = convention else {
            return self.doubt(Code::ReadingInDoubt, &format!("column `{name}` is inferred as text because"), tally);
        };
        if domain.kind == Kind::Text {
            let message = format!("column `{name}` is inferred as text because no one type holds all its values");
            return Some(Finding::new(Code::ReadingInDoubt, message).advice("see `⟨option:read-as⟩`"));
        }
        let ((option, named, choices), value) = (self.option(tally), tally.spelled.as_ref()?);
        if named.is_some() || !tally.is_ambiguous || !tally.reading(convention).is_respelled {
            return None;
        }
        let ((choice, _), quoted) = (choices[convention as usize], self.quote(value));
        let message = format!(
            "column `{name}` is read as with `⟨option:{option}⟩ {choice}`, going by the file's other values: {quoted}"
        );
        Some(Finding::new(Code::FileLayout, message).sample([value.place()]))
    }
}
