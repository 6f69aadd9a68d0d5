//! A column's way from source to target: the plugins' converters around the host's own conversion.

use typehop_connector::Field;
use typehop_findings::Result;
use typehop_plugin::{Domain, Kind, Special};
use typehop_types::{Callable, Level, Notation, Respell, Typing, fit};
use typehop_values::{Cell, Conversion, Misfit, Values, ValuesBuilder, write_text};

use super::converter::Converter;
use super::pair::ColumnPair;

pub struct ColumnPipeline {
    decoder: Decoder,
    conversion: Conversion,
    before_write: Option<PluginStep>,
    target: Field,
}

impl ColumnPipeline {
    pub fn new(pair: &ColumnPair, text_is_welcome: bool) -> Self {
        let decoder = Decoder::towards(&pair.source, &pair.target);
        let target = &pair.target.reading.domain;
        // The pair's fit has counted in a caveat, which is left to a screen, and not the values' being kept as written.
        let fits_otherwise = pair.target.caveat().is_some() || pair.target.reading.typing == Typing::AsWritten;
        let level = if fits_otherwise { fit(&decoder.domain, target).level } else { pair.fit.level };
        let conversion = Conversion::new(&decoder.domain, target)
            .exact(level == Level::Exact && decoder.steps.is_empty())
            .mixing_types(pair.as_text || text_is_welcome);
        let before_write = pair.target.bound.before_write.as_ref().map(|convert| {
            let step = PluginStep::new(convert, target, target);
            PluginStep { gives_bytes: step.gives_bytes || pair.target.is_written_as_bytes(), ..step }
        });
        Self { decoder, conversion, before_write, target: pair.target.clone() }
    }

    /// The values as the target is to be given them. Each that does not fit is NULL, and added to `misfits`.
    pub fn apply(&mut self, values: &Values, misfits: &mut Vec<Misfit>) -> Result<Values> {
        let decoded = self.decoder.apply(values, misfits)?;
        let converted = self.conversion.apply(&decoded, misfits);
        let ready = match &mut self.before_write {
            Some(step) => step.apply(&converted, misfits)?,
            None => converted,
        };
        self.target.screened(ready, misfits)
    }
}

/// The values that make their rows too long for the target, with their columns. Each becomes NULL in `columns`.
pub(crate) fn take_overflows(pairs: &[ColumnPair], columns: &mut [Values]) -> Vec<(usize, Misfit)> {
    let screens = pairs.iter().filter_map(|pair| pair.target.row_screen.as_ref());
    let overflows: Vec<_> = screens.flat_map(|screen| screen.overflows(columns)).collect();
    for (column, misfit) in &overflows {
        let mut builder = ValuesBuilder::new(&pairs[*column].target.reading.domain);
        for (row, cell) in columns[*column].cells().enumerate() {
            builder.push(if row == misfit.row { Cell::Null } else { cell });
        }
        columns[*column] = builder.finish();
    }
    overflows
}

/// What is done to a column that was read, before it is converted for its target.
pub struct Decoder {
    /// From what is stored to what it stands for.
    converter: Option<Converter>,
    /// Into the type that a text file's column is said to have, with that type's name.
    claim: Option<(Conversion, String)>,
    /// From a text file's own way to write numbers or dates.
    respell: Option<Respell>,
    steps: Vec<PluginStep>,
    /// Of the values that come out.
    pub domain: Domain,
}

impl Decoder {
    pub fn new(field: &Field) -> Self {
        let domain = field.reading.domain.clone();
        let converter = Converter::of(&field.reading);
        Self { converter, claim: None, respell: None, steps: Vec::new(), domain: domain.clone() }
            .then(field.bound.after_read.as_ref(), domain)
    }

    /// A value type's casts, or else its own text form, are the way into and out of any other type.
    pub fn towards(source: &Field, target: &Field) -> Self {
        let mut decoder = Self::new(source).holding_to_its_type(source, &target.reading.domain);
        if let Notation::Settled(respell) = source.reading.typing.notation(target.reading.domain.kind) {
            decoder.respell = Some(respell);
        }
        if source.reading.value.value_type != target.reading.value.value_type {
            decoder = decoder.out_of_its_type(source, &target.reading.domain).into_the_type_of(target, source);
        }
        let dialect = |field: &Field| field.reading.value.origin.as_ref().map(|origin| origin.dialect.clone());
        if source.reading.domain == target.reading.domain && dialect(source) == dialect(target) {
            return decoder;
        }
        decoder.then(target.bound.check.as_ref(), target.reading.domain.clone())
    }

    /// From a value type's text form to the values of one of its columns.
    pub fn of_text_for(target: &Field) -> Self {
        let domain = &target.reading.domain;
        Self { converter: None, claim: None, respell: None, steps: Vec::new(), domain: domain.clone() }
            .then(target.bound.from_text.as_ref(), domain.clone())
            .then(target.bound.check.as_ref(), domain.clone())
    }

    fn out_of_its_type(self, source: &Field, target: &Domain) -> Self {
        match source.bound.cast(target.kind) {
            Some(cast) => {
                let decoder = self.then(cast.outward.as_ref(), cast.domain.clone());
                Self { domain: cast.domain.clone(), ..decoder }
            }
            None if target.kind == Kind::Binary => self,
            None => self.then(source.bound.to_text.as_ref(), Domain::text()),
        }
    }

    fn into_the_type_of(self, target: &Field, source: &Field) -> Self {
        let kind = source.reading.domain.kind;
        let convert = match target.bound.cast(kind) {
            Some(cast) => cast.inward.as_ref(),
            None if kind == Kind::Binary => None,
            None => target.bound.from_text.as_ref(),
        };
        self.then(convert, target.reading.domain.clone())
    }

    /// A text file may have anything in a column whose type was named, or taken from its first value. Some targets
    /// would let that through.
    fn holding_to_its_type(mut self, source: &Field, target: &Domain) -> Self {
        let reading = &source.reading;
        let is_unchecked = match reading.typing {
            Typing::Declared | Typing::Text { .. } | Typing::AsWritten | Typing::Converted(_) => false,
            _ if target.has(Special::Anything) || target.kind == Kind::Any => true,
            Typing::Named => target.kind != reading.domain.kind,
            Typing::Inferred(_) => target.kind == Kind::Text,
        };
        if is_unchecked && reading.domain.has(Special::Anything) {
            let mut strict = reading.domain.clone().without([Special::Anything]);
            if matches!(strict.kind, Kind::Decimal | Kind::Float) {
                strict = strict.with([Special::Nan, Special::Infinity]);
            }
            self.claim = Some((Conversion::new(&reading.domain, &strict), reading.column_type.clone()));
            self.domain = strict;
        }
        self
    }

    fn then(mut self, convert: Option<&Callable>, output: Domain) -> Self {
        if let Some(convert) = convert {
            self.steps.push(PluginStep::new(convert, &self.domain, &output));
            self.domain = output;
        }
        self
    }

    pub fn apply(&mut self, values: &Values, misfits: &mut Vec<Misfit>) -> Result<Values> {
        let mut values = match &mut self.converter {
            Some(converter) => converter.apply(values, misfits),
            None => values.clone(),
        };
        if let Some((conversion, column_type)) = &mut self.claim {
            let earlier = misfits.len();
            values = conversion.apply(&values, misfits);
            for misfit in &mut misfits[earlier..] {
                misfit.reason = format!("it is read as {column_type}, and {}", misfit.reason);
            }
        }
        if let Some(respell) = self.respell {
            values = respelled(&values, respell, misfits);
        }
        self.steps.iter_mut().try_fold(values, |values, step| step.apply(&values, misfits))
    }
}

fn respelled(texts: &Values, Respell(respell): Respell, misfits: &mut Vec<Misfit>) -> Values {
    let mut builder = ValuesBuilder::new(&Domain::text());
    let mut room = String::new();
    for (row, cell) in texts.cells().enumerate() {
        let Cell::Text(text) = cell else {
            builder.push(cell);
            continue;
        };
        match respell(text, &mut room) {
            Ok(standard) => builder.push(Cell::Text(standard)),
            Err(reason) => {
                misfits.push(Misfit { row, reason: reason.into() });
                builder.push(Cell::Null);
            }
        }
    }
    builder.finish()
}

/// One call of a plugin's converter for each batch. Binary crosses as its bytes, and all else as its text.
struct PluginStep {
    convert: Callable,
    input: Domain,
    gives_bytes: bool,
    output: ValuesBuilder,
}

impl PluginStep {
    fn new(convert: &Callable, input: &Domain, output: &Domain) -> Self {
        let gives_bytes = output.kind == Kind::Binary;
        Self { convert: convert.clone(), input: input.clone(), gives_bytes, output: ValuesBuilder::new(output) }
    }

    fn apply(&mut self, values: &Values, misfits: &mut Vec<Misfit>) -> Result<Values> {
        let mut bytes = Vec::new();
        let mut ends = Vec::new();
        let mut text = String::new();
        for cell in values.cells().filter(|cell| *cell != Cell::Null) {
            text.clear();
            match cell {
                Cell::Bytes(raw) | Cell::BrokenText(raw) => bytes.extend_from_slice(raw),
                _ => write_text(cell, &self.input, &mut text),
            }
            bytes.extend_from_slice(text.as_bytes());
            ends.push(bytes.len() as u64);
        }
        let converted = self.convert.convert(&bytes, &ends)?;
        let mut start = 0;
        let mut index = 0;
        for (row, cell) in values.cells().enumerate() {
            if cell == Cell::Null {
                self.output.push(cell);
                continue;
            }
            let end = converted.ends.get(index).map_or(usize::MAX, |&end| end as usize);
            let answer = converted.bytes.get(start..end);
            let is_refused = converted.refused.binary_search(&(index as u64)).is_ok();
            match answer {
                Some(value) if !is_refused => match str::from_utf8(value) {
                    Ok(text) if !self.gives_bytes => self.output.push_text(text),
                    _ => self.output.push(Cell::Bytes(value)),
                },
                _ => {
                    let reason = String::from_utf8_lossy(answer.unwrap_or(b"its plugin gave no answer")).into_owned();
                    misfits.push(Misfit { row, reason });
                    self.output.push(Cell::Null);
                }
            }
            start = end;
            index += 1;
        }
        Ok(self.output.finish())
    }
}
