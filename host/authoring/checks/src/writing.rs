//! Every value can be written, as a type that the table lists, and that reads back as what it holds.

use typehop_findings::{Exit, Result};
use typehop_plugin::{Key, ValueMeta};
use typehop_types::{Declared, Fit, Level, Mapper, Rule, Written};

use crate::checked::CheckedPlugin;
use crate::report::{CheckKind, PluginCheck};
use crate::samples::{Sample, at_the_limits, values};

pub(crate) fn check(checked: &CheckedPlugin<'_>, report: &mut PluginCheck) {
    let common = values(checked.dialects);
    for mapper in &checked.mappers {
        let own_layers = mapper.lineage().layers.iter().filter(|layer| layer.plugin.id == checked.loaded.id);
        let limits: Vec<Sample> = own_layers.flat_map(|layer| layer.write()).flat_map(at_the_limits).collect();
        let mut seen = Vec::new();
        for (name, value) in common.iter().chain(&limits) {
            let mut keyed = value.clone();
            keyed.key = Some(Key::Primary);
            for value in [value, &keyed] {
                report.values += 1;
                let Some((check, cause, message)) = fault(checked, mapper, name, value) else { continue };
                // One wrong rule spoils many values, and the first says it all.
                if !seen.contains(&(check, cause.clone())) {
                    report.add(check, format_args!("{}: {message}", mapper.id()));
                    seen.push((check, cause));
                }
            }
        }
    }
    if report.problems.iter().all(|problem| problem.check != CheckKind::Listed) {
        named_types(checked, report);
    }
}

/// The check that fails, what causes that, and the whole story.
fn fault(
    checked: &CheckedPlugin<'_>,
    mapper: &Mapper,
    name: &str,
    value: &ValueMeta,
) -> Option<(CheckKind, String, String)> {
    // In another plugin's dialect, only this plugin's value types and rules are its business.
    let is_own = checked.provides(mapper.id())
        || checked.loaded.declared.value_types.iter().any(|declared| declared.name == value.value_type);
    let written = match mapper.write(value) {
        Ok(written) => written,
        // A rule refused it on purpose.
        Err(error) if error.exit == Exit::Protected => return None,
        Err(error) if is_own || error.plugin.as_deref() == Some(&*checked.loaded.id) => {
            return Some((CheckKind::Writable, error.hints.concat(), format!("{name} cannot be written: {error}")));
        }
        Err(_) => return None,
    };
    if !is_own && written.rule.plugin != *checked.loaded.id {
        return None;
    }
    let Written { column_type, rule, .. } = &written;
    let (check, fault) = match written.domain {
        None => (CheckKind::Listed, "which is not among its native types".to_owned()),
        Some(_) => {
            (CheckKind::Stable, drift(mapper, value, &written).unwrap_or_else(|error| Some(format!("but {error}")))?)
        }
    };
    Some((check, rule.to_string(), format!("{name} is written as {column_type} ({rule}), {fault}")))
}

/// How a second writing differs from the first.
fn drift(mapper: &Mapper, value: &ValueMeta, first: &Written) -> Result<Option<String>> {
    let reading = mapper.read(&Declared::new(&first.column_type))?;
    let mut read = reading.value.clone();
    read.key = value.key;
    let story = |second: &Written| {
        format!("which is read as {} ({}) and then written as {}", reading.value, reading.rule, second.column_type)
    };
    let second = mapper.write(&read)?;
    if mapper.read(&Declared::new(&second.column_type))?.column_type != reading.column_type {
        return Ok(Some(story(&second)));
    }
    let mut casts = mapper.dialects().declaration(&value.value_type).into_iter().flat_map(|declared| &declared.casts);
    if read.value_type == value.value_type || casts.any(|cast| cast.domain.kind == reading.domain.kind) {
        return Ok(None);
    }
    // Within one dialect a column keeps its type even if it is misread, so the rules are asked alone as well.
    read.origin = None;
    let by_rules = mapper.write(&read)?;
    let fit = mapper.judge(value, &by_rules.column_type)?.fit;
    let is_sound = |fit: &Fit| fit.level < Level::Checked || fit.rare;
    Ok((is_sound(&first.fit) && !is_sound(&fit)).then(|| format!("{}, which loses values", story(&by_rules))))
}

/// A rule that needs an attribute or a closure's consent answers no sample, but its type can still be looked up.
fn named_types(checked: &CheckedPlugin<'_>, report: &mut PluginCheck) {
    for rule in checked.parts().flat_map(|part| part.write) {
        let Some(column_type) = rule.column_type.as_ref().filter(|column_type| !column_type.contains('{')) else {
            continue;
        };
        let lists = |mapper: &Mapper| mapper.read_typed(column_type).is_ok_and(|reading| reading.native.is_some());
        if !checked.mappers.is_empty() && !checked.mappers.iter().any(lists) {
            let title = rule.title();
            report.add(
                CheckKind::Listed,
                format_args!("the rule `{title}` gives {column_type}, which is no native type"),
            );
        }
    }
}
