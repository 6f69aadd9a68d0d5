//! A vector's or a shape's text or bytes. What a column admits must be in its usual form, and be stored unchanged.
#![no_main]

use typehop_fuzz::{mapper, pick};
use typehop_types::{Callable, Declared};

const COLUMNS: [(&str, &str); 6] = [
    ("postgresql", "GEOMETRY"),
    ("postgresql", "GEOGRAPHY"),
    ("mysql", "GEOMETRY"),
    ("postgresql", "VECTOR"),
    ("postgresql", "HALFVEC"),
    ("mysql", "VECTOR"),
];

/// `None` if the value is refused.
fn convert(converter: Option<&Callable>, value: &[u8]) -> Option<Vec<u8>> {
    let Some(converter) = converter else { return Some(value.to_vec()) };
    let converted = converter.convert(value, &[value.len() as u64]).unwrap();
    converted.refused.is_empty().then(|| converted.bytes.into())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (&(dialect, column_type), bytes) = pick(&COLUMNS, input);
    let mapper = mapper(dialect);
    let bound = mapper.bind(&mapper.read(&Declared::new(column_type)).unwrap()).unwrap();
    for value in [Some(bytes.to_vec()), convert(bound.after_read.as_ref(), bytes)].into_iter().flatten() {
        let Some(usual) = convert(bound.check.as_ref(), &value) else { continue };
        assert_eq!(convert(bound.check.as_ref(), &usual).as_ref(), Some(&usual));
        if let Some(stored) = convert(bound.before_write.as_ref(), &usual) {
            assert_eq!(convert(bound.after_read.as_ref(), &stored), Some(usual));
        }
    }
});
