//! A vector's text, and its floats.

use std::io::Write;

const NOT_A_VECTOR: &str = "the text is not a vector such as [1,2.5,-3]";

pub fn parse(text: &[u8]) -> Result<Vec<f32>, String> {
    let text = str::from_utf8(text).map_err(|_| NOT_A_VECTOR)?.trim();
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).ok_or(NOT_A_VECTOR)?;
    if list.trim().is_empty() {
        return Err("a vector has at least one element".into());
    }
    let numbered = list.split(',').zip(1..);
    numbered.map(|(digits, place)| element(digits.trim()).map_err(|why| format!("element {place} {why}"))).collect()
}

fn element(digits: &str) -> Result<f32, &'static str> {
    // Every decimal of so few digits is the shortest form of some single.
    const SURE_DIGITS: usize = 6;
    let single: f32 = digits.parse().map_err(|_| "is not a number")?;
    if !single.is_finite() {
        return Err("is not a finite 32-bit float");
    }
    let mantissa = digits.split(['e', 'E']).next().unwrap_or(digits).trim_matches(['+', '-', '0', '.']);
    let significant = mantissa.bytes().filter(u8::is_ascii_digit).count();
    if significant == 0 || significant <= SURE_DIGITS && single.is_normal() {
        return Ok(single);
    }
    // The digits must be the single's own: its shortest form, or it printed to as many.
    let is_given = |printed: String| printed.parse::<f64>() == digits.parse::<f64>();
    let is_own = single != 0.0
        && (is_given(format!("{single:e}"))
            || digits.parse() == Ok(f64::from(single))
            || significant < f64::DIGITS as usize * 2 && is_given(format!("{single:.*e}", significant - 1)));
    if is_own { Ok(single) } else { Err("would be rounded to a 32-bit float") }
}

/// Each element in its shortest form.
pub fn print(elements: impl IntoIterator<Item = f32>) -> Result<Vec<u8>, String> {
    let mut text = vec![b'['];
    for element in elements {
        if !element.is_finite() {
            return Err("it has an element that is not a finite number".into());
        }
        let is_ordinary = element == 0.0 || (1e-4..1e7).contains(&element.abs());
        _ = if is_ordinary { write!(text, "{element},") } else { write!(text, "{element:e},") };
    }
    text.pop_if(|last| *last == b',');
    text.push(b']');
    Ok(text)
}

/// Whether a 16-bit float holds it.
pub fn is_half(single: f32) -> bool {
    const GREATEST: f32 = 65504.0;
    const LEAST: f32 = 1.0 / (1 << 24) as f32;
    const DROPPED_BITS: u32 = 13;
    single.abs() <= GREATEST && single.to_bits().trailing_zeros() >= DROPPED_BITS && (single / LEAST).fract() == 0.0
}
