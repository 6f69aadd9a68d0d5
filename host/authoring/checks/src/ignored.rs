//! A key that means nothing where it stands is passed over when a plugin runs. A limit that is lost in that way
//! makes a type claim values that it does not hold.

use typehop_plugin::{Dialect, Domain, Kind, Native, Size, WriteRule};
use typehop_types::server::{mysql, postgresql};
use typehop_types::{Mapper, Rule};

use crate::checked::{CheckedPlugin, Declarations};
use crate::report::{CheckKind, PluginCheck};

pub(crate) fn check(checked: &CheckedPlugin<'_>, report: &mut PluginCheck) {
    let mut add = |place: String, faults: Vec<String>| {
        faults.iter().for_each(|fault| report.add(CheckKind::Ignored, format_args!("{place}: {fault}")));
    };
    for Declarations { natives, read, write, bind, .. } in checked.parts() {
        natives.iter().for_each(|native| add(format!("the type {}", native.name), of_native(native)));
        let place = |title: String| format!("the rule `{title}`");
        read.iter().for_each(|rule| add(place(rule.title()), of_rule(rule)));
        write.iter().for_each(|rule| add(place(rule.title()), [of_rule(rule), of_answer(rule)].concat()));
        bind.iter().for_each(|rule| add(place(rule.title()), of_rule(rule)));
    }
    for mapper in checked.mappers.iter().filter(|mapper| checked.provides(mapper.id())) {
        add(format!("dialect {}", mapper.id()), of_dialect(mapper));
    }
    for declared in &checked.loaded.declared.value_types {
        add(format!("the value type {}", declared.name), declared.domain.iter().flat_map(of_domain).collect());
    }
}

fn failing<const N: usize>(tests: [(bool, &str); N]) -> Vec<String> {
    tests.into_iter().filter(|(fails, _)| *fails).map(|(_, fault)| fault.to_owned()).collect()
}

fn of_dialect(mapper: &Mapper) -> Vec<String> {
    let Dialect { session, syntax, .. } = mapper.lineage().dialect();
    let helps_the_driver =
        [&session.column_types, &session.indexes, &session.left_out].into_iter().flatten().any(|sql| !sql.is_empty());
    let has_own_catalog = [Some(postgresql::PROTOCOL), Some(mysql::PROTOCOL)].contains(&mapper.server().protocol());
    failing([
        (
            helps_the_driver && has_own_catalog,
            "its protocol does not run the queries of `session`; use `server.queries`, or say `server.protocol = \"\"`",
        ),
        (
            syntax.get_transactional_ddl() && !mapper.syntax().get_transactional_ddl(),
            "`transactional_ddl` is not believed of a server with this protocol",
        ),
    ])
}

fn of_native(native: &Native) -> Vec<String> {
    let has_limits = native.max.is_some() || native.max_scale.is_some() || native.size_required;
    let mut faults = failing([
        (native.size == Size::None && has_limits, "it takes no size to limit; say what its brackets mean with `size`"),
        (native.size_required && native.max.is_none() && native.size != Size::None, "`size_required` needs `max`"),
        (!can_size(native.size, native.domain.kind), "its `size` changes nothing in a domain of this kind"),
    ]);
    faults.extend([&native.domain].into_iter().chain(native.cases.iter().map(|case| &case.domain)).flat_map(of_domain));
    faults
}

fn can_size(size: Size, kind: Kind) -> bool {
    let changed = match size {
        Size::Length => "length",
        Size::Digits | Size::Significant => "significant",
        Size::Fraction => "scale",
        Size::Mantissa => "bits",
        Size::Labels => "labels",
        Size::Element => "element",
        _ => return true,
    };
    keys_of(kind).contains(&changed)
}

fn of_domain(domain: &Domain) -> Vec<String> {
    let keys = keys_of(domain.kind);
    let given = serde_json::to_value(domain).unwrap_or_default();
    let kind = given["kind"].as_str().unwrap_or_default();
    let is_read = |key: &str| ["kind", "with", "without", "extra"].contains(&key) || keys.contains(&key);
    let limits = if keys.is_empty() { "no limits".to_owned() } else { keys.join(", ") };
    let unread = given.as_object().into_iter().flat_map(|given| given.keys()).filter(|key| !is_read(key));
    let mut faults: Vec<String> =
        unread.map(|key| format!("`{key}` means nothing in a domain of kind {kind}, which has {limits}")).collect();
    faults.extend(domain.element.iter().flat_map(|element| of_domain(element)));
    faults
}

fn keys_of(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Integer => &["bits", "unsigned", "min", "max"],
        Kind::Decimal => &["digits", "scale", "significant", "bits", "unsigned"],
        Kind::Float => &["bits", "unsigned"],
        Kind::Text => &["length", "unit", "fixed"],
        Kind::Json => &["length", "unit"],
        Kind::Binary | Kind::Bits => &["length", "fixed"],
        Kind::Date => &["earliest", "latest"],
        Kind::Timestamp => &["earliest", "latest", "scale", "step", "zone"],
        Kind::Time => &["scale", "step", "zone"],
        Kind::Duration => &["max", "scale", "step"],
        Kind::Interval => &["max", "max_months", "scale", "step"],
        Kind::Enum | Kind::Set => &["labels"],
        Kind::Array => &["element"],
        Kind::Custom => &["name", "length", "fixed", "bits", "limits"],
        _ => &[],
    }
}

fn of_rule(rule: &impl Rule) -> Vec<String> {
    let conditions = rule.conditions();
    let is_empty = [conditions.length, conditions.precision]
        .iter()
        .any(|range| range.min.zip(range.max).is_some_and(|(min, max)| min > max));
    failing([(is_empty, "it never answers, because a `min` is above its `max`")])
}

fn of_answer(rule: &WriteRule) -> Vec<String> {
    failing([(rule.refuse.is_some() && rule.column_type.is_some(), "it refuses, so its `as` is never written")])
}
