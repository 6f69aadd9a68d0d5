//! A dump's strings may hold any bytes. Those that are no UTF-8 travel as the last 128 characters of Unicode, which
//! are for private use. So do the bytes of such a character, if the dump has one.

use std::borrow::Cow;

const FIRST: u32 = 0x10_ff00;
/// Each of those characters starts with it.
const LEAD: u8 = 0xf4;

fn is_stand_in(letter: char) -> bool {
    u32::from(letter) >= FIRST + 0x80
}

pub(super) fn push_bytes(bytes: &[u8], text: &mut String) {
    let stand_in = |byte: &u8| char::from_u32(FIRST + u32::from(*byte));
    if let (Ok(valid), false) = (str::from_utf8(bytes), bytes.contains(&LEAD)) {
        return text.push_str(valid);
    }
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match is_stand_in(letter) {
                true => text.extend(letter.encode_utf8(&mut [0; 4]).as_bytes().iter().filter_map(stand_in)),
                false => text.push(letter),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
}

#[inline]
pub fn original_bytes(text: &str) -> Cow<'_, [u8]> {
    if !text.as_bytes().contains(&LEAD) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match is_stand_in(letter) {
            true => bytes.push(u32::from(letter) as u8),
            false => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// For a byte that an escape names.
pub(super) fn push_byte(byte: u8, text: &mut String) {
    text.extend(char::from_u32(u32::from(byte) + if byte.is_ascii() { 0 } else { FIRST }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back() {
        for bytes in [&b"a\xff\x80b"[..], "é\u{10ffff}\u{10ff80}".as_bytes(), b"\xf4\x8f"] {
            let mut text = String::new();
            push_bytes(bytes, &mut text);
            assert_eq!(original_bytes(&text), bytes);
        }
    }
}
