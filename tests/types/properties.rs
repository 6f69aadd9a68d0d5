//! What must hold for every dialect, on seeded samples of values and types.

use fastrand::Rng;
use serde_json::{Value, json};
use typehop_test_support::Sandbox;

use crate::{map, read, with, write};

const VALUE_TYPES: [&str; 11] =
    ["String", "Integer", "Number", "BigNumber", "Date", "Timestamp", "Boolean", "Binary", "Inet", "JSON", "UUID"];

pub fn dialects(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.run(&["dialect", "list", "--json"]).succeeds().json();
    listed.as_array().unwrap().iter().map(|dialect| text(dialect, "id").to_owned()).collect()
}

/// Each type of a dialect's table, with sizes drawn from its limits.
pub fn native_types(sandbox: &Sandbox, dialect: &str, random: &mut Rng) -> Vec<String> {
    let shown = sandbox.run(&["dialect", "show", dialect, "--json"]).succeeds().json();
    let spell = |native: &Value| {
        let most = native["max"].as_u64().unwrap_or(1).max(1);
        let size = if random.bool() { random.u64(1..=most) } else { random.u64(1..=most.min(40)) };
        let size = match native["size"].as_str() {
            Some("length" | "fraction" | "significant") => size.to_string(),
            Some("digits") => format!("{size},{}", random.u64(0..=size.min(native["max_scale"].as_u64()?))),
            Some("labels") => "'low','high'".into(),
            Some("element" | "fields" | "wrapper") => return None,
            _ => return Some(text(native, "name").replace("(#)", "")),
        };
        let name = text(native, "name");
        Some(if name.contains('#') { name.replace('#', &size) } else { format!("{name}({size})") })
    };
    shown["types"].as_array().unwrap().iter().filter_map(spell).collect()
}

#[track_caller]
fn text<'a>(answer: &'a Value, field: &str) -> &'a str {
    answer[field].as_str().unwrap_or_else(|| panic!("no {field} in {answer}"))
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(60)].join("\n"));
}

#[test]
fn writing_reading_and_writing_again_changes_no_type() {
    let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(2));
    let mut writes = Vec::new();
    for dialect in dialects(&sandbox) {
        for value_type in VALUE_TYPES.iter().cycle().take(6 * VALUE_TYPES.len()) {
            let length =
                [-1, 0, random.i32(1..=40), random.i32(1..=40), random.i32(1..70_000), 9_999_999][random.usize(..6)];
            writes.push(write(&dialect, value_type, length, [-1, 0, 1, random.i32(2..=20)][random.usize(..4)]));
        }
    }
    let first = sandbox.batch(&writes);
    let reads: Vec<Value> = (writes.iter().zip(&first))
        .map(|(asked, written)| read(text(asked, "dialect"), text(written, "column_type")))
        .collect();
    let again = writes
        .iter()
        .zip(sandbox.batch(&reads))
        .map(|(asked, value)| with(with(value, "op", json!("write")), "dialect", asked["dialect"].clone()));
    let second = sandbox.batch(&again.collect::<Vec<_>>());
    // A rule may spell a type by an alias, so the two are compared by what they are read as.
    let reread = |answers: &[Value]| {
        let reads = writes
            .iter()
            .zip(answers)
            .map(|(asked, written)| read(text(asked, "dialect"), text(written, "column_type")));
        sandbox.batch(&reads.collect::<Vec<_>>())
    };
    let (before, after) = (reread(&first), reread(&second));
    let changed = (0..writes.len()).filter(|&at| before[at] != after[at] || first[at]["fit"] == "unknown");
    assert_none(changed.map(|at| format!("{} gave {}, then {}", writes[at], first[at], second[at])));
}

/// One type on its way from a dialect to another and back, again and again.
struct Trip {
    home: String,
    away: String,
    /// The type at each stop.
    types: Vec<String>,
    /// The answer to each leg, with the value that was read at its start.
    legs: Vec<Value>,
}

/// Every ordered pair of dialects, each with a few of the first one's types.
fn trips(sandbox: &Sandbox, legs: usize) -> Vec<Trip> {
    const TYPES_A_PAIR: usize = 3;
    let (all, mut random, mut trips) = (dialects(sandbox), Rng::with_seed(3), Vec::new());
    for home in &all {
        let types = native_types(sandbox, home, &mut random);
        for (away, column_type) in
            all.iter().cycle().take(TYPES_A_PAIR * all.len()).map(|away| (away, random.choice(&types)))
        {
            trips.push(Trip {
                home: home.clone(),
                away: away.clone(),
                types: vec![column_type.unwrap().clone()],
                legs: Vec::new(),
            });
        }
    }
    for leg in 0..legs {
        let request = |trip: &Trip| match leg % 2 {
            0 => map(&trip.home, &trip.away, &trip.types[leg]),
            _ => map(&trip.away, &trip.home, &trip.types[leg]),
        };
        let answers = sandbox.batch(&trips.iter().map(request).collect::<Vec<_>>());
        trips.iter_mut().zip(answers).for_each(|(trip, answer)| trip.legs.push(answer));
        // A dialect may refuse a type by name, but must read every type of its own.
        let is_unread = |trip: &&Trip| {
            ["unknown type", "is no type", "not a column type"]
                .iter()
                .any(|why| trip.legs[leg]["error"].as_str().is_some_and(|error| error.contains(why)))
        };
        assert_none(
            trips
                .iter()
                .filter(is_unread)
                .map(|trip| format!("{} to {}: {:?}: {}", trip.home, trip.away, trip.types, trip.legs[leg])),
        );
        trips.retain(|trip| trip.legs[leg]["error"].is_null());
        trips.iter_mut().for_each(|trip| trip.types.push(text(&trip.legs[leg], "column_type").to_owned()));
    }
    trips
}

impl Trip {
    fn facets(&self, stop: usize) -> &Value {
        &self.legs[stop]["value"]["facets"]
    }

    fn describe(&self) -> String {
        format!("{} and {}: {}", self.home, self.away, self.types.join(" -> "))
    }
}

/// A domain's sizes, worked out here and not by the relation under test. An absent limit is infinite.
fn sizes(facets: &Value) -> [f64; 4] {
    let limit = |name: &str| facets[name].as_f64().unwrap_or(f64::INFINITY);
    let (bits, is_unsigned) = (facets["bits"].as_f64().unwrap_or(64.0), facets["unsigned"] == true);
    let least = |greatest: f64| if is_unsigned { 0.0 } else { greatest };
    match text(facets, "kind") {
        "integer" => {
            let span = if is_unsigned { bits.exp2() } else { (bits - 1.0).exp2() };
            [(span - 1.0).min(limit("max")), least(span).min(facets["min"].as_f64().map_or(span, |min| -min)), 0.0, 0.0]
        }
        "decimal" => {
            let greatest = 10_f64.powf(limit("digits")) - 1.0;
            [greatest, least(greatest), limit("scale").max(0.0), 0.0]
        }
        "float" if bits <= 32.0 => [f32::MAX.into(), f32::MAX.into(), bits, 0.0],
        "float" => [f64::MAX, f64::MAX, bits, 0.0],
        "text" | "binary" | "bits" => [0.0, 0.0, 0.0, limit("length")],
        "time" | "timestamp" | "duration" | "interval" => [0.0, 0.0, limit("scale"), 0.0],
        _ => [0.0; 4],
    }
}

fn is_larger(one: &Value, other: &Value) -> bool {
    sizes(one).iter().zip(sizes(other)).any(|(one, other)| *one > other)
}

#[test]
fn no_exact_fit_narrows_and_no_column_grows_on_a_second_round_trip() {
    let trips = trips(&Sandbox::new(), 5);
    let is_exact = |trip: &&Trip| trip.legs[0]["fit"] == "exact";
    assert!(trips.iter().filter(is_exact).count() > trips.len() / 5);
    let enforces_sizes = |facets: &Value| !facets["with"].to_string().contains("anything");
    let narrows = |trip: &&Trip| enforces_sizes(trip.facets(1)) && is_larger(trip.facets(0), trip.facets(1));
    let narrowed = trips.iter().filter(is_exact).filter(narrows).map(|trip| format!("narrows: {}", trip.describe()));

    let grows = |trip: &&Trip| {
        let (first, second) = (trip.facets(2), trip.facets(4));
        let is_number = |facets: &Value| facets["kind"] == "integer" || facets["kind"] == "decimal";
        // Text that stands in for another type has a length, which it loses where all text is unsized.
        let lost_length = trip.facets(1)["kind"] != "text" || trip.facets(1)["fixed"] == true;
        let is_unsized = |stop| sizes(trip.facets(stop))[3] > 65_535.0 || trip.away == "XLSX";
        let lost_length = lost_length && first["kind"] == "text" && (is_unsized(3) || is_unsized(4));
        // Nor is it known any more to take one byte a character.
        let lost_length = lost_length || trip.facets(1)["kind"] != "text" && second["unit"] == "bytes";
        let are_alike = first["kind"] == second["kind"] || is_number(first) && is_number(second);
        are_alike && !lost_length && is_larger(second, first)
    };
    assert_none(narrowed.chain(trips.iter().filter(grows).map(|trip| format!("grows: {}", trip.describe()))));
}
