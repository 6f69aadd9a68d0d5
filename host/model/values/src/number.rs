//! Exact decimal numbers of any width, read in place from their digits.

use typehop_plugin::{Domain, Special};

/// Exponents past this are not numbers that any database holds, and would be huge in plain digits.
const MOST_EXPONENT: i64 = 200_000;

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

#[inline]
pub(crate) fn power_of_ten(exponent: usize) -> Option<i128> {
    POWERS_OF_TEN.get(exponent).copied()
}

/// The same number at another scale, if no digit is lost and it fits 128 bits.
#[inline]
pub fn rescale(unscaled: i128, from: u16, to: u16) -> Option<i128> {
    if from == to || unscaled == 0 {
        return Some(unscaled);
    }
    let factor = power_of_ten(from.abs_diff(to).into())?;
    if to > from { unscaled.checked_mul(factor) } else { (unscaled % factor == 0).then(|| unscaled / factor) }
}

/// `0.DIGITS` × 10^`point`, where the digits have no zero at either end. Zero has no digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number<'a> {
    pub(crate) negative: bool,
    /// The digits, in two runs because the text may have a point between them.
    runs: [&'a str; 2],
    point: i64,
    /// The digits after the point as it was written, zeros included.
    pub(crate) written_scale: i64,
}

impl<'a> Number<'a> {
    /// Reads `-12.50`, `.5` or `1e-7`.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (negative, rest) = split_sign(text);
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let exponent: i64 = match rest {
            "" => 0,
            _ => rest.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into(),
        };
        if whole.is_empty() && fraction.is_empty() || exponent.abs() > MOST_EXPONENT {
            return None;
        }
        let written_scale = (fraction.len() as i64 - exponent).max(0);
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        let (runs, point) = if whole.is_empty() {
            let digits = fraction.trim_start_matches('0');
            ([digits, ""], digits.len() as i64 - fraction.len() as i64)
        } else if fraction.is_empty() {
            ([whole.trim_end_matches('0'), ""], whole.len() as i64)
        } else {
            ([whole, fraction], whole.len() as i64)
        };
        let point = if runs[0].is_empty() { 0 } else { point + exponent };
        Some(Self { negative, runs, point, written_scale })
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.runs[0].is_empty()
    }

    pub(crate) fn significant(&self) -> i64 {
        (self.runs[0].len() + self.runs[1].len()) as i64
    }

    /// The digits that it needs before the point: zero or fewer if it is below one.
    pub(crate) fn whole_digits(&self) -> i64 {
        self.point
    }

    /// The digits that it needs after the point: negative for a multiple of ten.
    pub(crate) fn scale(&self) -> i64 {
        self.significant() - self.point
    }

    pub(crate) fn digits(&self) -> impl Iterator<Item = u8> {
        self.runs[0].bytes().chain(self.runs[1].bytes())
    }

    /// The number × 10^`scale`, if that is whole and fits 128 bits.
    pub(crate) fn unscaled(&self, scale: u16) -> Option<i128> {
        if self.is_zero() {
            return Some(0);
        }
        let factor = power_of_ten(usize::try_from(i64::from(scale) - self.scale()).ok()?)?;
        let sign = if self.negative { -1 } else { 1 };
        let digits = if self.significant() <= 18 {
            i128::from(self.digits().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))) * sign
        } else {
            self.digits()
                .try_fold(0_i128, |sum, digit| sum.checked_mul(10)?.checked_add(i128::from(digit - b'0') * sign))?
        };
        digits.checked_mul(factor)
    }

    /// Appends it in plain digits, with at least `scale` after the point.
    pub(crate) fn write_plain(&self, scale: i64, out: &mut String) {
        out.push_str(if self.negative && !self.is_zero() { "-" } else { "" });
        let mut digits = self.digits();
        for place in self.point.min(0)..self.point + scale.max(self.scale()).max(0) {
            if place == self.point {
                out.push_str(if place <= 0 { "0." } else { "." });
            }
            out.push(if place < 0 { '0' } else { digits.next().map_or('0', char::from) });
        }
        out.push_str(if self.is_zero() && scale <= 0 { "0" } else { "" });
    }
}

/// A decimal type that enforces no size and yet has few digits keeps each value as an integer or a double.
pub(crate) fn is_stored_as_double(domain: &Domain) -> bool {
    domain.has(Special::Anything) && domain.significant.is_some()
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.negative == other.negative || self.is_zero())
            && self.point == other.point
            && self.digits().eq(other.digits())
    }
}

pub(crate) fn split_sign(text: &str) -> (bool, &str) {
    match text.as_bytes().first() {
        Some(b'-') => (true, &text[1..]),
        Some(b'+') => (false, &text[1..]),
        _ => (false, text),
    }
}

pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// The float whose shortest form is this number, if there is one.
fn exact_float<F: ryu::Float + std::fmt::LowerExp + std::str::FromStr + Into<f64>>(
    text: &str,
    sure_digits: i64,
) -> Option<F> {
    /// Within these exponents even a single is normal, so it keeps all its sure digits.
    const NORMAL: std::ops::Range<i64> = -30..30;
    let number = Number::parse(text)?;
    let float: F = text.parse().ok()?;
    let sure = number.significant() <= sure_digits && NORMAL.contains(&number.point);
    let is_same = |shortest: &str| shortest == text || Number::parse(shortest) == Some(number);
    // A float halfway between two shortest forms has both, and programs differ in which they print.
    let is_shortest = || is_same(ryu::Buffer::new().format_finite(float)) || is_same(&format!("{float:e}"));
    (sure || float.into().is_finite() && is_shortest()).then_some(float)
}

pub(crate) fn exact_double(text: &str) -> Option<f64> {
    exact_float(text, f64::DIGITS.into())
}

pub(crate) fn exact_single(text: &str) -> Option<f32> {
    exact_float(text, f32::DIGITS.into())
}
