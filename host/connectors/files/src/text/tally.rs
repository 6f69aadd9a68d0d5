//! What the values of one column need, under each way to read them.

use typehop_connector::Convention;
use typehop_plugin::{Domain, Kind, Special, Unit, Zone};
use typehop_types::join;

use super::chunk::Mark;
use super::codes::{NumberShapes, is_lettered_code};
use super::seen::Seen;
use super::spelling::{CONVENTIONS, may_show_convention, respell};

/// Once this many more values are text than not, the column is not looked at further.
const PLAINLY_TEXT: u64 = 64;

pub fn is_number(domain: &Domain) -> bool {
    matches!(domain.kind, Kind::Integer | Kind::Decimal | Kind::Float)
}

/// A value, to show in a message.
#[derive(Clone)]
pub struct Example {
    pub text: String,
    pub part: usize,
    pub line: u64,
}

impl Example {
    pub fn new(text: &str, (part, line): (usize, u64)) -> Self {
        Self { text: text.chars().take(40).collect(), part, line }
    }

    pub fn place(&self) -> String {
        format!("line {}", self.line)
    }
}

#[derive(Clone, Default)]
pub struct ColumnTally {
    /// Values that read the same everywhere.
    common: Sorts,
    /// The others, as each of the conventions reads them.
    readings: [ConventionTally; 2],
    /// The first value that is not in a standard form, or that the conventions read differently.
    pub spelled: Option<Example>,
    /// Some value has two readings.
    pub is_ambiguous: bool,
    /// Some value has a comma that could be a list's.
    pub has_comma: bool,
    pub has_plain_comma: bool,
    /// Some value is in quotes that mark it as text.
    pub has_marked_text: bool,
    pub typed: u64,
    pub texts: u64,
    /// Values that are `""`, where quotes say nothing.
    pub empties: u64,
    /// The first text that the file does not mark as such.
    pub stray: Option<Example>,
    /// In bytes, as written.
    longest: usize,
    /// A bit for each count of digits that a plain whole number has.
    pub whole_lengths: u32,
    /// The first value such as `12E3`.
    lettered: Option<Example>,
    /// Some number is written as no code is: with a fraction, or with a sign in its exponent.
    has_real: bool,
}

#[derive(Clone, Default)]
pub struct ConventionTally {
    sorts: Sorts,
    pub is_respelled: bool,
    pub shapes: NumberShapes,
}

fn respelled(text: &str, convention: Convention, scratch: &mut String) -> Option<Seen> {
    respell(text, convention, scratch).and_then(Seen::standard)
}

impl ConventionTally {
    /// `None` is a value that this convention cannot read.
    #[inline]
    fn add(&mut self, respelled: Option<Seen>) {
        self.sorts.add(respelled.unwrap_or(Seen::Text));
        self.is_respelled |= respelled.is_some();
    }

    pub fn reads_all(&self) -> bool {
        !self.sorts.0.is_empty() && !self.sorts.0.contains(&Seen::Text)
    }

    pub fn has_numbers(&self) -> bool {
        self.sorts.0.iter().any(|seen| matches!(seen, Seen::Number(_)))
    }

    pub fn has_dates(&self) -> bool {
        self.sorts.0.iter().any(|seen| matches!(seen, Seen::Date | Seen::Timestamp(..)))
    }

    /// Separators of thousands alone might as well be those of a list.
    pub fn shows_convention(&self) -> bool {
        self.sorts.0.iter().all(|seen| !matches!(seen, Seen::Number(number) if number.scale == 0))
    }
}

/// One entry for each sort of value, which is mostly one in all.
#[derive(Clone, Default)]
struct Sorts(Vec<Seen>);

impl Sorts {
    #[inline]
    fn add(&mut self, seen: Seen) {
        if !self.0.iter_mut().any(|known| known.absorb(seen)) {
            self.0.push(seen);
        }
    }
}

impl ColumnTally {
    pub fn is_empty(&self) -> bool {
        self.typed + self.texts == 0
    }

    pub fn reading(&self, convention: Convention) -> &ConventionTally {
        &self.readings[convention as usize]
    }

    pub fn has_numbers(&self) -> bool {
        self.readings.iter().any(ConventionTally::has_numbers)
    }

    #[inline]
    pub fn add(&mut self, text: &str, mark: Mark, place: (usize, u64), scratch: &mut [String; 2]) {
        self.longest = self.longest.max(text.len());
        let is_empty = text.is_empty();
        let text = text.trim_ascii();
        let standard = match mark {
            Mark::Plain if text.is_empty() => return self.empties += u64::from(is_empty),
            Mark::Json if text.starts_with(['{', '[']) => Some(Seen::Json),
            Mark::Json if !text.starts_with('"') => Some(Seen::standard(text).unwrap_or(Seen::Text)),
            Mark::Plain if self.texts <= self.typed + PLAINLY_TEXT => Seen::standard(text),
            _ => {
                self.texts += 1;
                self.has_marked_text |= mark == Mark::Text;
                if mark != Mark::Json {
                    self.add_clue(text, place, scratch);
                }
                return self.common.add(Seen::Text);
            }
        };
        if self.add_readings((text, mark), standard, place, scratch) {
            self.typed += 1;
        } else {
            self.texts += 1;
            self.stray.get_or_insert_with(|| Example::new(text, place));
            self.common.add(Seen::Text);
        }
    }

    /// A value that has no say in the column's type still shows how the column writes numbers or dates.
    #[inline]
    pub fn add_clue(&mut self, text: &str, place: (usize, u64), scratch: &mut [String; 2]) {
        if may_show_convention(text) {
            self.add_readings((text, Mark::Plain), Seen::standard(text), place, scratch);
        }
    }

    /// Gives whether it has any.
    #[inline]
    fn add_readings(
        &mut self,
        (text, mark): (&str, Mark),
        standard: Option<Seen>,
        place: (usize, u64),
        scratch: &mut [String; 2],
    ) -> bool {
        let example = || Example::new(text, place);
        match standard {
            Some(Seen::Number(number)) if mark == Mark::Plain && number.scale > 0 => {
                self.readings[0].sorts.add(Seen::Number(number));
                self.readings[0].shapes.add(text, text, &number);
                self.has_real = true;
                let thousands = (number.scale == 3).then(|| respelled(text, Convention::Continental, &mut scratch[1]));
                self.readings[1].add(thousands.flatten());
                if let Some(Seen::Number(whole)) = thousands.flatten() {
                    self.readings[1].shapes.add(text, &scratch[1], &whole);
                    self.is_ambiguous = true;
                    self.spelled.get_or_insert_with(example);
                }
            }
            Some(Seen::Number(number)) if mark == Mark::Plain => {
                self.common.add(Seen::Number(number));
                if !number.floats {
                    self.whole_lengths |= NumberShapes::length_bit(&number);
                } else {
                    self.readings.iter_mut().for_each(|reading| reading.shapes.add(text, text, &number));
                    if is_lettered_code(text) {
                        self.lettered.get_or_insert_with(example);
                    } else {
                        self.has_real = true;
                    }
                }
            }
            Some(seen) => self.common.add(seen),
            None => {
                let read = CONVENTIONS.map(|convention| respelled(text, convention, &mut scratch[convention as usize]));
                // A word speaks for neither convention, and against neither.
                if read == [None; 2] {
                    return false;
                }
                for ((reading, seen), standard) in self.readings.iter_mut().zip(read).zip(&*scratch) {
                    reading.add(seen);
                    if let Some(Seen::Number(number)) = seen {
                        reading.shapes.add(text, standard, &number);
                        self.has_real |= number.scale > 0;
                    }
                }
                self.is_ambiguous |= !read.contains(&None) && scratch[0] != scratch[1];
                // No list has a month's name in it, or a fraction after groups of three digits.
                let is_plain = matches!(read[0], Some(Seen::Date | Seen::Timestamp(..)))
                    || read[0].is_some() && text.contains('.');
                self.has_comma |= text.contains(',') && !is_plain;
                self.has_plain_comma |= text.contains(',') && is_plain;
                self.spelled.get_or_insert_with(example);
            }
        }
        true
    }

    /// A value such as `12E3`, if the others are like it or whole.
    pub fn lettered_code(&self) -> Option<&Example> {
        if self.has_real { None } else { self.lettered.as_ref() }
    }

    /// Whether it may be a column of numbers that spells one of them in two ways.
    pub fn may_have_twins(&self, convention: Convention) -> bool {
        self.texts == 0
            && self.reading(convention).shapes.vary(self.whole_lengths)
            && is_number(&self.domain(convention))
    }

    /// The domain of the values as they are written, where each is of some other type.
    pub fn characters(&self) -> Domain {
        Domain::text().length(self.longest.max(1) as u64).unit(Unit::Bytes).without([Special::Nul])
    }

    pub fn has(&self, seen: Seen) -> bool {
        self.common.0.contains(&seen)
    }

    /// The narrowest domain that holds every value, read by this convention.
    pub fn domain(&self, convention: Convention) -> Domain {
        let mut sorts = self.common.clone();
        self.reading(convention).sorts.0.iter().for_each(|seen| sorts.add(*seen));
        // Joining a time with no zone to one with a zone would invent one.
        let is_zoned = |seen: &Seen| matches!(seen, Seen::Timestamp(_, zone) if *zone != Zone::Local);
        let is_moment = |seen: &Seen| matches!(seen, Seen::Date | Seen::Timestamp(..));
        let has_common_type = sorts.0.len() == 1
            || sorts.0.iter().all(is_zoned)
            || sorts.0.iter().all(|seen| is_moment(seen) && !is_zoned(seen));
        let joined = sorts.0.iter().map(|seen| seen.domain()).reduce(|a, b| join(&a, &b));
        joined.filter(|domain| has_common_type && domain.kind != Kind::Text).unwrap_or_else(Domain::text)
    }
}
