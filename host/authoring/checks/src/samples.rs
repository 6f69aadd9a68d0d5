//! The values and column types that a dialect is asked about.

use typehop_plugin::{Domain, Kind, Size, Type, ValueMeta, ValueType, WriteRule, Zone};
use typehop_types::{Description, Dialects, NativeRow, value_of};

const UNSET: i32 = ValueMeta::UNSET;

/// A value, and what to call it.
pub(crate) type Sample = (String, ValueMeta);

/// Each value type, bare, at the sizes where databases tend to change types; then what columns commonly hold.
pub(crate) fn values(dialects: &Dialects) -> Vec<Sample> {
    let sizes = |value_type: &Type| -> &[(i32, i32)] {
        match value_type {
            string if *string == Type::STRING => {
                &[(1, UNSET), (100, UNSET), (5000, UNSET), (100_000, UNSET), (ValueMeta::LARGE, UNSET)]
            }
            integer if *integer == Type::INTEGER => &[(2, 0), (4, 0), (9, 0), (18, 0)],
            number if *number == Type::NUMBER => &[(8, 2)],
            big if *big == Type::BIGNUMBER => &[(20, 0), (28, 10), (70, 30)],
            date if *date == Type::DATE => &[(UNSET, ValueMeta::DATE_ONLY)],
            binary if *binary == Type::BINARY => &[(100, UNSET)],
            other if dialects.declaration(other).is_some_and(is_custom) => &[(3, UNSET), (100_000, UNSET)],
            _ => &[],
        }
    };
    let bare = dialects.value_type_names().into_iter().flat_map(|value_type| {
        let sizes = [(UNSET, UNSET)].iter().chain(sizes(&value_type));
        sizes.map(move |&(length, precision)| named(ValueMeta::sized(value_type.clone(), length, precision)))
    });
    let held = [
        Domain::integer(16),
        Domain::integer(32),
        Domain::integer(64),
        Domain::integer(64).unsigned(),
        Domain::float(32),
        Domain::float(64),
        Domain::text().length(10).fixed(),
        Domain::time(6),
        Domain::timestamp(3),
        Domain::timestamp(6).zone(Zone::Instant),
        Domain::interval(6),
        Domain::array(Domain::integer(32)),
    ];
    bare.chain(held.iter().map(|domain| (Description(domain).to_string(), value_of(domain)))).collect()
}

fn is_custom(declared: &ValueType) -> bool {
    declared.domain.as_ref().is_none_or(|domain| domain.kind == Kind::Custom)
}

/// Values at the ends of a rule's ranges, where a wrong limit shows.
pub(crate) fn at_the_limits(rule: &WriteRule) -> Vec<Sample> {
    let lengths = [rule.length.min, rule.length.max].into_iter().flatten().filter(|length| *length > 0);
    let precision = rule.precision.max.or(rule.precision.min).unwrap_or(UNSET).max(UNSET);
    let sized = |length| rule.types.iter().map(move |of| named(ValueMeta::sized(of.clone(), length, precision)));
    lengths.flat_map(sized).collect()
}

fn named(value: ValueMeta) -> Sample {
    (value.to_string(), value)
}

/// A native type with no size, a small one and its largest. Nothing for a type that is made of others.
pub fn column_types(row: &NativeRow) -> Vec<String> {
    let native = &row.native;
    let most = native.max.and_then(|max| i64::try_from(max).ok());
    let small = |size: i64| most.map_or(size, |most| most.min(size));
    let most_scale = native.max_scale.map(i64::from).or(most);
    let mut sizes = match native.size {
        Size::Element | Size::Fields | Size::Wrapper => return Vec::new(),
        Size::Labels => return vec![format!("{}('small','x large')", row.name())],
        Size::Length | Size::Significant => vec![vec![small(10)], most.into_iter().collect()],
        Size::Fraction => vec![vec![0], vec![small(3)], most.into_iter().collect()],
        Size::Mantissa => vec![vec![24], vec![small(53)]],
        Size::Digits => {
            let widest =
                most.zip(most_scale).into_iter().flat_map(|(most, scale)| [[most, 0], [most, scale.min(most)]]);
            [[small(10), small(2).min(most_scale.unwrap_or(2))]].into_iter().chain(widest).map(Vec::from).collect()
        }
        _ if native.size_required => vec![most.into_iter().collect()],
        _ => Vec::new(),
    };
    sizes.retain(|sizes| !sizes.is_empty());
    sizes.dedup();
    let bare = (!native.size_required).then(|| row.name());
    bare.into_iter().chain(sizes.iter().map(|sizes| row.spell(sizes))).chain(native.examples.clone()).collect()
}
