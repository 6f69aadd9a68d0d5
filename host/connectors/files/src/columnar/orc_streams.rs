//! One column's streams, in the first version of ORC's run-length encoding.
//! <https://orc.apache.org/specification/ORCv1/>

use orc_rust::proto::stream::Kind as Stream;
use orc_rust::proto::r#type::Kind as Type;
use prost::encoding::encode_varint;
use typehop_values::Cell;

use super::arrays::unscaled;

/// 2015-01-01, from which a timestamp's seconds count.
pub const EPOCH: i64 = 1_420_070_400;
const SHORTEST_RUN: usize = 3;
const LONGEST_RUN: usize = 130;
const MOST_LITERALS: usize = 128;

/// The values of one stripe.
pub struct Streams {
    pub kind: Type,
    /// Of a decimal.
    scale: u16,
    present: Vec<bool>,
    flags: Vec<bool>,
    bytes: Vec<u8>,
    signed: Vec<i64>,
    /// Lengths, or nanoseconds.
    unsigned: Vec<i64>,
}

/// Readers take a second off such a time (ORC-763).
fn is_adjusted(seconds: i64, nanos: u32) -> bool {
    seconds < 0 && nanos >= 1_000_000
}

/// With that second added it would be in 1970, where they take none off.
pub fn is_unstorable(seconds: i64, nanos: u32) -> bool {
    seconds == -1 && is_adjusted(seconds, nanos)
}

impl Streams {
    pub fn new(kind: Type, scale: u16) -> Self {
        Self {
            kind,
            scale,
            present: Vec::new(),
            flags: Vec::new(),
            bytes: Vec::new(),
            signed: Vec::new(),
            unsigned: Vec::new(),
        }
    }

    pub fn weight(&self) -> usize {
        self.present.len() + self.flags.len() + self.bytes.len() + 8 * (self.signed.len() + self.unsigned.len())
    }

    /// `None` if the format cannot store it.
    pub fn push(&mut self, cell: Cell) -> Option<()> {
        self.present.push(!matches!(cell, Cell::Null));
        match (self.kind, cell) {
            (_, Cell::Null) => {}
            (Type::Boolean, Cell::Boolean(flag)) => self.flags.push(flag),
            (Type::Byte, _) => self.bytes.push(i8::try_from(unscaled(cell, 0)?).ok()?.cast_unsigned()),
            (Type::Short | Type::Int | Type::Long, _) => self.signed.push(unscaled(cell, 0)?.try_into().ok()?),
            (Type::Float, Cell::Single(value)) => self.bytes.extend(value.to_le_bytes()),
            (Type::Double, Cell::Double(value)) => self.bytes.extend(value.to_le_bytes()),
            (Type::String | Type::Varchar | Type::Char, Cell::Text(text)) => self.push_bytes(text.as_bytes()),
            (Type::Decimal, _) => {
                let value = unscaled(cell, self.scale)?;
                let mut rest = (value << 1 ^ value >> 127).cast_unsigned();
                while rest >= 0x80 {
                    self.bytes.push(rest as u8 | 0x80);
                    rest >>= 7;
                }
                self.bytes.push(rest as u8);
                self.signed.push(self.scale.into());
            }
            (Type::Binary, Cell::Bytes(bytes)) => self.push_bytes(bytes),
            (Type::Date, Cell::Date(days)) => self.signed.push(days.into()),
            (Type::Timestamp | Type::TimestampInstant, Cell::Timestamp { seconds, nanos, .. }) => {
                if is_unstorable(seconds, nanos) {
                    return None;
                }
                self.signed.push((seconds + i64::from(is_adjusted(seconds, nanos))).checked_sub(EPOCH)?);
                // The low three bits count dropped zeros, less one.
                let zeros = (2..=8).rev().find(|&zeros| nanos > 0 && nanos % 10u32.pow(zeros) == 0).unwrap_or(0);
                self.unsigned.push(i64::from(nanos / 10u32.pow(zeros)) << 3 | i64::from(zeros.saturating_sub(1)));
            }
            _ => return None,
        }
        Some(())
    }

    fn push_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.unsigned.push(bytes.len() as i64);
    }

    /// Encodes the stripe's values, and starts the next.
    pub fn finish(&mut self) -> Vec<(Stream, Vec<u8>)> {
        let Self { kind, present, flags, bytes, signed, unsigned, .. } =
            std::mem::replace(self, Self::new(self.kind, self.scale));
        let signed = || integers(&signed, |value| (value << 1 ^ value >> 63).cast_unsigned());
        let unsigned = || integers(&unsigned, i64::cast_unsigned);
        let mut streams = match kind {
            Type::Boolean => vec![(Stream::Data, bits(&flags))],
            Type::Byte => vec![(Stream::Data, byte_runs(&bytes))],
            Type::Float | Type::Double => vec![(Stream::Data, bytes)],
            Type::Decimal => vec![(Stream::Data, bytes), (Stream::Secondary, signed())],
            Type::String | Type::Varchar | Type::Char | Type::Binary => {
                vec![(Stream::Data, bytes), (Stream::Length, unsigned())]
            }
            Type::Timestamp | Type::TimestampInstant => vec![(Stream::Data, signed()), (Stream::Secondary, unsigned())],
            _ => vec![(Stream::Data, signed())],
        };
        streams.extend(present.contains(&false).then(|| (Stream::Present, bits(&present))));
        streams
    }
}

fn bits(flags: &[bool]) -> Vec<u8> {
    let pack = |eight: &[bool]| eight.iter().zip((0..8).rev()).map(|(&flag, place)| u8::from(flag) << place).sum();
    byte_runs(&flags.chunks(8).map(pack).collect::<Vec<u8>>())
}

fn byte_runs(bytes: &[u8]) -> Vec<u8> {
    runs(bytes, |before, after| (before == after).then_some(()), |(), _| {}, |byte, out| out.push(byte))
}

fn integers(values: &[i64], stored: impl Fn(i64) -> u64) -> Vec<u8> {
    let step = |before: i64, after: i64| i8::try_from(after.checked_sub(before)?).ok();
    runs(values, step, |step, out| out.push(step.cast_unsigned()), |value, out| encode_varint(stored(value), out))
}

/// Groups values into runs with one step between neighbours, and lists of literals.
fn runs<T: Copy, Step: Copy + PartialEq>(
    mut values: &[T],
    step: impl Fn(T, T) -> Option<Step>,
    write_step: impl Fn(Step, &mut Vec<u8>),
    write_value: impl Fn(T, &mut Vec<u8>),
) -> Vec<u8> {
    let run_in = |values: &[T], longest: usize| {
        let first = step(*values.first()?, *values.get(1)?)?;
        let length =
            1 + values.windows(2).take(longest - 1).take_while(|pair| step(pair[0], pair[1]) == Some(first)).count();
        (length >= SHORTEST_RUN).then_some((length, first))
    };
    let mut out = Vec::new();
    while !values.is_empty() {
        let length = if let Some((length, step)) = run_in(values, LONGEST_RUN) {
            out.push((length - SHORTEST_RUN) as u8);
            write_step(step, &mut out);
            write_value(values[0], &mut out);
            length
        } else {
            let most = values.len().min(MOST_LITERALS);
            let length = (1..most).find(|&at| run_in(&values[at..], SHORTEST_RUN).is_some()).unwrap_or(most);
            out.push((length as u8).wrapping_neg());
            values[..length].iter().for_each(|&value| write_value(value, &mut out));
            length
        };
        values = &values[length..];
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_as_in_the_specification() {
        assert_eq!(byte_runs(&[0; 100]), [0x61, 0x00]);
        assert_eq!(byte_runs(&[0x44, 0x45]), [0xfe, 0x44, 0x45]);
        assert_eq!(bits(&[true, false, false]), [0xff, 0x80]);
        assert_eq!(integers(&(1..=100).rev().collect::<Vec<_>>(), i64::cast_unsigned), [0x61, 0xff, 0x64]);
        assert_eq!(integers(&[2, 3, 6, 7, 11], i64::cast_unsigned), [0xfb, 2, 3, 6, 7, 11]);
    }
}
