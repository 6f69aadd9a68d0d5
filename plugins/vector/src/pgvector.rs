//! <https://github.com/pgvector/pgvector#reference>

use typehop_plugin::*;

use crate::{HALF, VECTOR, floats, is_sized, vectors};

pub const LONGEST: u64 = 16_000;

const STATEMENT: &str = "CREATE EXTENSION IF NOT EXISTS vector SCHEMA public";
const NAMES: [&str; 3] = ["vector", "halfvec", "sparsevec"];
const POSSIBLE: &str = "
    SELECT 1 FROM pg_available_extensions, pg_namespace n
    WHERE name = 'vector' AND nspname = 'public' AND current_setting('is_superuser') = 'on'
      AND NOT EXISTS (SELECT 1 FROM pg_type WHERE typnamespace = n.oid AND typname IN ('vector', 'halfvec', 'sparsevec'))";

#[rustfmt::skip]
pub fn storage() -> Storage {
    let is_half = |value: &ValueMeta| value.facets.as_ref().is_some_and(|domain| domain.limits.contains_key(HALF.0));
    // The server's digits are not always the shortest.
    let binding = Binding::new().write_as(Crossing::Other).after_read(|text| floats::print(floats::parse(text)?));
    let rules = Rules::new()
        .write([VECTOR]).when(is_half).when(is_sized).as_type("HALFVEC({length})")
        .write([VECTOR]).when(is_sized).as_type("VECTOR({length})")
        .write([VECTOR]).when(|value| !is_sized(value)).as_type("VECTOR")
        .write([VECTOR]).as_type("REAL[]")
        .bind([VECTOR]).with(binding);
    Storage::new("POSTGRESQL")
        .except(["REDSHIFT", "CRATEDB", "DWS", "KINGBASEES"])
        .natives([native("VECTOR", vectors()), native("HALFVEC", vectors().limit(HALF.0, HALF.1))])
        .rules(rules)
}

/// With a size it holds vectors of that length alone, and with none of any.
fn native(name: &str, domain: Domain) -> Native {
    Native::new(name, domain.clone().length(LONGEST))
        .length(LONGEST)
        .case(1..=LONGEST as i32, ..0, domain.fixed(), Size::Length)
        .examples([format!("{name}(3)")])
        .needs(Prerequisite::new(STATEMENT).possible_if(POSSIBLE).names(NAMES))
        .on_request()
}
