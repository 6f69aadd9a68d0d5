//! Reading a column: rule plugins, the dialect, its ancestors, value types, the standard mapping, text.

use typehop_environment::variables::HOP_DB_DDL_COMPATIBLE;
use typehop_findings::{Error, Result, is_slip};
use typehop_plugin::{Column, Domain, Kind, Origin, ReadRule, Size, Special, Type, Unit, ValueMeta, ValueType};

use crate::convert::converted_reading;
use crate::declared::column_for;
use crate::mapper::{SUPPORTS_TIMESTAMP, Steps};
use crate::rule::{NameRegex, admits};
use crate::sizes::{is_counted, length_of};
use crate::spelling::Spelling;
use crate::table::ListedType;
use crate::wanted::bare_domain;
use crate::{Declared, Description, Layer, Mapper, NativeRow, Rule, RuleName, Typing, standard};

#[derive(Clone, Debug)]
pub struct Reading {
    /// Its facets are `domain`.
    pub value: ValueMeta,
    pub domain: Domain,
    /// The type in the words of the dialect's table.
    pub column_type: String,
    /// The name of the table's row, if it lists the type.
    pub native: Option<String>,
    /// If not, nothing knows the type, and its values travel as their text.
    pub known: bool,
    /// The type is shorthand for one with a counter.
    pub serial: bool,
    pub typing: Typing,
    pub rule: RuleName,
    pub steps: Vec<String>,
}

struct Claim {
    value: ValueMeta,
    rule: RuleName,
    by_rule_plugin: bool,
}

impl Mapper {
    pub fn read(&self, declared: &Declared) -> Result<Reading> {
        self.read_named(None, "", declared, self.listed(declared))
    }

    pub fn read_column(&self, table: &str, column: &str, declared: &Declared) -> Result<Reading> {
        self.read_named(Some(table).filter(|table| !table.is_empty()), column, declared, self.listed(declared))
    }

    /// Narrows a target column to what it is sure to store. A code page takes all that came from a code page of the
    /// same dialect, and otherwise only ASCII.
    pub fn narrow_to_sure(&self, target: &mut Reading, source: Option<&Reading>) {
        let in_code_page = |reading: &Reading| {
            let origin = reading.value.origin.as_ref().filter(|origin| self.context().extends(&origin.dialect))?;
            self.lineage().natives.find(&origin.column_type).ok()?.filter(|found| found.row.native.code_page)
        };
        if let Some(found) = in_code_page(target)
            && source.and_then(in_code_page).is_none()
        {
            target.domain = found.domain;
        }
    }

    /// Whether a column of this type can store a NULL as one.
    pub fn has_null(&self, reading: &Reading) -> bool {
        !self.lineage().natives.find(&reading.column_type).ok().flatten().is_some_and(|found| found.row.native.no_null)
    }

    /// Whether a column of this type can be part of a key.
    pub fn can_be_key(&self, reading: &Reading) -> bool {
        !self.lineage().natives.find(&reading.column_type).ok().flatten().is_some_and(|found| found.row.native.no_key)
    }

    /// Reads a type that a person wrote, and refuses one that the database would. A type that no table lists is text,
    /// unless the dialect is without it, or it looks like a slip for one that is listed.
    pub fn read_typed(&self, column_type: &str) -> Result<Reading> {
        let natives = &self.lineage().natives;
        let found = natives.find(column_type)?;
        let has_sizes = |found: &&ListedType<'_>| !found.sizes.is_empty() || found.row.native.sized_by.is_some();
        if let Some(flaw) = found.as_ref().filter(has_sizes).and_then(|found| found.flaw.as_ref()) {
            return Err(Error::usage(format!("`{column_type}` is no type of {}: {flaw}", self.id())));
        }
        let reading = self.read_named(None, "", &Declared::new(column_type), found)?;
        if reading.known {
            return Ok(reading);
        }
        let spelling = Spelling::parse(column_type)?;
        let error = Error::usage(format!("unknown type `{}` in {}", column_type.trim(), self.id()));
        let error = match spelling.words.split_first() {
            Some((first, [_, ..])) if natives.names().any(|name| name == first) => {
                error.hint("if it ends in a column's options, such as a default or a key, leave those out")
            }
            Some(_) if !natives.lacks(&spelling) && !is_slip(&spelling.name(), natives.names()) => return Ok(reading),
            _ => error,
        };
        Err(error
            .suggest(&spelling.name(), natives.names())
            .hint(format!("`typehop dialect show {}` lists its types", self.id().to_lowercase())))
    }

    fn read_named(
        &self,
        table: Option<&str>,
        name: &str,
        declared: &Declared,
        found: Option<ListedType<'_>>,
    ) -> Result<Reading> {
        if let Some(reading) = converted_reading(declared) {
            return Ok(reading);
        }
        let mut steps = self.steps();
        let mut column = column_for(declared, found.as_ref());
        column.table = table.map(str::to_owned);
        column.name = name.to_owned();
        let mut domain = (declared.domain.as_deref().cloned())
            .or_else(|| found.as_ref().map(possible_values))
            .or_else(|| standard::domain_of(&column));
        steps.note(|| match (&found, &domain) {
            (Some(found), Some(domain)) => {
                format!("{}: {} (JDBC {}) holds {}", found.row.plugin.id, found.text, column.jdbc, Description(domain))
            }
            _ => format!("{} lists no type {}", self.id(), column.native_name),
        });

        let row = found.as_ref().map(|found| found.row);
        let claim = self.claim(&column, row, &mut domain, &mut steps)?;
        let known = claim.is_some() || domain.is_some();
        let domain = domain.unwrap_or_else(|| Domain::custom(&column.native_name));
        let Claim { mut value, rule, by_rule_plugin } = claim.unwrap_or_else(|| Claim {
            value: standard::string_for(&domain),
            rule: RuleName::host("nothing claims it, so it is text"),
            by_rule_plugin: false,
        });
        steps.note(|| format!("{value}, by {rule}"));

        let serial_of = row.and_then(|row| row.native.serial_of.clone());
        // A rule plugin's reading must show even between two databases of one dialect.
        let was_parsed = found.is_some() && declared.reported.is_none();
        if !by_rule_plugin && (was_parsed || Spelling::parse(&declared.column_type).is_ok()) {
            let column_type = serial_of.clone().unwrap_or_else(|| match &found {
                // Where a type enforces nothing, its name is all that it says.
                Some(found) if !domain.has(Special::Anything) && domain.kind != Kind::Any => found.text.clone(),
                _ => declared.column_type.trim().to_owned(),
            });
            value.origin = Some(Origin::new(self.id(), column_type));
        }
        value.facets = Some(domain.clone());
        Ok(Reading {
            value,
            domain,
            column_type: found.as_ref().map_or(column.column_type, shortest_spelling),
            native: row.map(NativeRow::name),
            known,
            serial: serial_of.is_some(),
            typing: declared.typing.clone(),
            rule,
            steps: steps.finish(),
        })
    }

    /// Whoever claims a column that no table lists also says what it holds.
    fn claim(
        &self,
        column: &Column,
        row: Option<&NativeRow>,
        domain: &mut Option<Domain>,
        steps: &mut Steps,
    ) -> Result<Option<Claim>> {
        let value_types = self.dialects().value_types();
        // It restores the mapping of Hop 2.18, which asks no rules and counts a number's scale in its length.
        let is_compatible = self.context().variable_is_on(HOP_DB_DDL_COMPATIBLE);
        let standard = domain.as_ref().and_then(|domain| self.standard(column, domain, is_compatible));
        let mut claim = None;
        if is_compatible {
            steps.note(|| format!("{HOP_DB_DDL_COMPATIBLE} is on: no rules are asked"));
        } else {
            claim = self.claim_by_rules(column, row, standard.as_ref(), steps)?;
        }
        if claim.is_none() {
            let natural = domain.as_ref().map(|domain| standard::triple_of(domain).value_type);
            let custom = domain.as_ref().and_then(|domain| domain.name.as_deref());
            let mut takers = value_types.iter().filter(|(_, declared)| {
                let by_name = |name: &String| name.eq_ignore_ascii_case(&column.native_name);
                natural.as_ref() == Some(&declared.name)
                    || custom.is_some_and(|custom| custom.eq_ignore_ascii_case(declared.name.name()))
                    || declared.claims.iter().any(by_name)
            });
            claim = takers.next().map(|(plugin, declared)| Claim {
                value: ValueMeta::sized(
                    declared.name.clone(),
                    size_of_unlisted(column, row, declared),
                    ValueMeta::UNSET,
                ),
                rule: RuleName { plugin: plugin.id.to_string(), name: format!("value type {}", declared.name) },
                by_rule_plugin: false,
            });
        }
        match (&mut claim, standard, &value_types.fault) {
            (None, Some(value), _) => {
                let rule = RuleName::host(format!("standard mapping of JDBC {}", column.jdbc));
                return Ok(Some(Claim { value, rule, by_rule_plugin: false }));
            }
            // The broken plugin might have claimed it.
            (None, None, Some(fault)) => return Err(fault.clone()),
            (Some(claim), ..) if domain.as_ref().is_none_or(|domain| domain.kind == Kind::Custom) => {
                let declared = value_types.get(&claim.value.value_type).map(|(_, declared)| declared);
                if declared.is_some() || domain.is_none() {
                    // Nothing is known of it, so nothing that its kind may hold is ruled out.
                    let bare = bare_domain(&claim.value, declared);
                    let specials = bare.kind.usual_specials();
                    let is_own = |listed: &Domain| bare.kind == Kind::Custom && listed.name == bare.name;
                    match domain.as_ref().filter(|listed| is_own(listed)) {
                        Some(listed) if claim.value.length == ValueMeta::UNSET => {
                            claim.value.length = length_of(listed)
                        }
                        Some(_) => {}
                        None => *domain = Some(bare.holding(specials)),
                    }
                }
            }
            _ => {}
        }
        Ok(claim)
    }

    fn claim_by_rules(
        &self,
        column: &Column,
        row: Option<&NativeRow>,
        standard: Option<&ValueMeta>,
        steps: &mut Steps,
    ) -> Result<Option<Claim>> {
        for layer in &self.lineage().layers {
            for (rule, pattern) in layer.read().iter().zip(&layer.patterns) {
                if !names_match(rule, pattern.as_ref(), column, row) {
                    continue;
                }
                let Some(mut value) = self.answer_read(layer, rule, column, standard)? else { continue };
                match self.dialects().value_type(value.value_type.name()) {
                    Ok(value_type) => value.value_type = value_type,
                    Err(absent) => {
                        let rule = rule.source(&layer.plugin);
                        return Err(absent.within(format_args!("rule `{}`", rule.name)).in_plugin(&rule.plugin));
                    }
                }
                let rule = rule.source(&layer.plugin);
                return Ok(Some(Claim { value, rule, by_rule_plugin: layer.is_rule_plugin() }));
            }
            if layer.storage().is_none() {
                steps.note(|| layer.silence("read", layer.read().len()));
            }
        }
        Ok(None)
    }

    fn answer_read(
        &self,
        layer: &Layer,
        rule: &ReadRule,
        column: &Column,
        standard: Option<&ValueMeta>,
    ) -> Result<Option<ValueMeta>> {
        if !self.conditions_hold(&layer.plugin, rule, (column.numeric_length(), column.numeric_scale()), column)? {
            return Ok(None);
        }
        if let Some(hook) = rule.derive {
            return self.ask(&layer.plugin, hook, column);
        }
        Ok(rule.value_type.clone().map(|value_type| {
            let means_the_same = |other: &&ValueMeta| {
                other.value_type == value_type
                    || [&other.value_type, &value_type].iter().all(|one| Type::NUMBERS.contains(one))
            };
            let (length, precision) = standard
                .filter(means_the_same)
                .map_or((ValueMeta::UNSET, ValueMeta::UNSET), |standard| (standard.length, standard.precision));
            ValueMeta::sized(
                value_type.clone(),
                rule.as_length.unwrap_or(length),
                rule.as_precision.unwrap_or(precision),
            )
        }))
    }

    fn standard(&self, column: &Column, domain: &Domain, is_compatible: bool) -> Option<ValueMeta> {
        let mut value = standard::read(column, domain)?;
        if value.value_type == Type::TIMESTAMP && self.is_turned_off(SUPPORTS_TIMESTAMP) {
            value = ValueMeta::new(Type::DATE);
        }
        if is_compatible && Type::NUMBERS.contains(&value.value_type) && value.precision > 0 {
            value.length = value.total_digits();
        }
        Some(value)
    }
}

/// The length of a column that a value type claims by its name alone, if the type's values have one.
fn size_of_unlisted(column: &Column, row: Option<&NativeRow>, declared: &ValueType) -> i32 {
    let is_spelled = row.is_none() && column.column_type.contains('(') && column.precision > 0;
    if is_spelled && declared.domain.as_ref().is_some_and(is_counted) { column.precision } else { ValueMeta::UNSET }
}

/// What a source column may hold, which can be more than a target column is sure to.
fn possible_values(found: &ListedType<'_>) -> Domain {
    let domain = found.domain.clone();
    if found.row.native.code_page { domain.with([Special::NonAscii]).unit(Unit::Characters) } else { domain }
}

fn names_match(rule: &ReadRule, pattern: Option<&NameRegex>, column: &Column, row: Option<&NativeRow>) -> bool {
    let is_named =
        |name: &String| name.eq_ignore_ascii_case(&column.native_name) || row.is_some_and(|row| row.is_called(name));
    admits(&rule.jdbc, &column.jdbc)
        && (rule.native.is_empty() || rule.native.iter().any(is_named))
        && pattern.is_none_or(|pattern| pattern.matches(&column.native_name) || pattern.matches(&column.column_type))
}

/// Without a number of fraction digits that is the default anyway, which a driver cannot tell from none.
fn shortest_spelling(found: &ListedType<'_>) -> String {
    let native = &found.row.native;
    let is_default = native.size == Size::Fraction && !native.size_required && found.domain == found.row.domain(&[]);
    if is_default { found.row.name() } else { found.text.clone() }
}
