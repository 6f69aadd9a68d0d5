//! A name that matches nothing is no error when a plugin runs: its rule just never answers. Nor is one that two
//! plugins give: the first wins.

use typehop_findings::Error;
use typehop_loader::{FoundPlugin, Registry};
use typehop_plugin::Context;
use typehop_types::{Dialects, Rule};

use crate::checked::{CheckedPlugin, Declarations};
use crate::report::{CheckKind, PluginCheck};

pub(crate) fn check(checked: &CheckedPlugin<'_>, report: &mut PluginCheck) {
    let registry = checked.dialects.registry();
    let manifest = &checked.plugin.manifest;
    let mut fail = |error: Error| report.add(CheckKind::Manifest, error);
    if let Some(taken) = taken_name(registry, checked.plugin) {
        fail(taken);
    }
    for (alias, id) in manifest.aliases.iter().filter(|(_, id)| !checked.provides(id)) {
        fail(Error::failed(format!("the alias `{alias}` stands for {id}, which the plugin does not provide")));
    }
    for target in manifest.rules.iter().flat_map(|rules| rules.dialects.iter().chain(&rules.except)) {
        if let Err(unknown) = registry.dialect_id(target) {
            fail(unknown.within("[rules]"));
        }
    }
    for declared in &checked.loaded.declared.value_types {
        let named = declared.storage.iter().flat_map(|storage| storage.except.iter().chain([&storage.dialect]));
        for unknown in named.filter_map(|name| not_an_id(registry, name)) {
            fail(unknown.within(format_args!("the storage of {}", declared.name)));
        }
    }
    let missing = registry.missing_value_types(checked.plugin);
    if !missing.is_empty() {
        let skipped = Error::failed(format!("its rules are skipped without the value type {}", missing.join(", ")));
        return fail(skipped.hint("install the plugin that provides it"));
    }
    for part in checked.parts() {
        value_types(checked, &part)
            .chain(source_dialects(registry, &part).chain(source_groups(checked.dialects, &part)))
            .for_each(&mut fail);
    }
    for dialect in &checked.loaded.declared.dialects {
        let parent = dialect.extends.as_ref().and_then(|id| checked.dialects.mapper(id, Context::default()).ok());
        let Some(inherited) = parent.as_ref().map(|parent| &parent.lineage().natives) else { continue };
        let is_unknown = |name: &&String| *name != "*" && !inherited.rows().iter().any(|row| row.is_called(name));
        for name in dialect.without.iter().filter(is_unknown) {
            let unknown = Error::failed(format!("{} is without {name}, which it does not inherit", dialect.id));
            fail(unknown.suggest(name, inherited.names()));
        }
    }
}

/// The first of a plugin's names for dialects and value types that another plugin gives too.
pub fn taken_name(registry: &Registry, plugin: &FoundPlugin) -> Option<Error> {
    let same = |ours: &str, theirs: &str| ours.eq_ignore_ascii_case(theirs);
    let ours = &plugin.manifest;
    registry.plugins().iter().filter(|other| !same(plugin.id(), other.id())).find_map(|other| {
        let theirs = &other.manifest;
        let dialect = ours.dialect_names().find(|name| theirs.dialect_names().any(|their| same(name, their)));
        let is_contested = |name: &&str| {
            ours.gives_way == theirs.gives_way && theirs.provided_value_types().any(|their| same(name, their))
        };
        let value_type = ours.provided_value_types().find(is_contested);
        let taken = format!("the name `{}` is taken by plugin {}", dialect.or(value_type)?, other.describe());
        Some(Error::failed(taken).hint("choose another name, or disable that plugin"))
    })
}

fn value_types<'a>(checked: &'a CheckedPlugin<'_>, part: &'a Declarations<'_>) -> impl Iterator<Item = Error> {
    let read = part.read.iter().map(|rule| (rule.title(), rule.value_type.as_slice()));
    let write = part.write.iter().map(|rule| (rule.title(), &rule.types[..]));
    let bind = part.bind.iter().map(|rule| (rule.title(), &rule.types[..]));
    read.chain(write).chain(bind).filter_map(|(title, types)| {
        let unknown = types.iter().find_map(|named| checked.dialects.value_type(named.name()).err())?;
        Some(unknown.within(format_args!("the rule `{title}`")))
    })
}

/// `from` is compared with a source's id as it stands.
fn source_dialects<'a>(registry: &'a Registry, part: &'a Declarations<'_>) -> impl Iterator<Item = Error> {
    let named = part.write.iter().flat_map(|rule| rule.from.iter().map(move |name| (rule, name)));
    named
        .filter_map(|(rule, name)| Some(not_an_id(registry, name)?.within(format_args!("the rule `{}`", rule.title()))))
}

fn source_groups(dialects: &Dialects, part: &Declarations<'_>) -> Vec<Error> {
    let known = || dialects.all().into_iter().flat_map(|lineage| lineage.dialect().groups.clone());
    let unknown = part.write.iter().filter_map(|rule| {
        let group = rule.from_group.as_ref().filter(|group| !known().any(|own| own.eq_ignore_ascii_case(group)))?;
        let error = Error::failed(format!("no dialect is in the group `{group}`")).suggest(group, known());
        Some(error.within(format_args!("the rule `{}`", rule.title())))
    });
    unknown.collect()
}

fn not_an_id(registry: &Registry, name: &str) -> Option<Error> {
    match registry.dialect_id(name) {
        Ok(id) if id.eq_ignore_ascii_case(name) => None,
        Ok(id) => Some(Error::failed(format!("it takes no alias such as `{name}`")).hint(format!("write `{id}`"))),
        Err(unknown) => Some(unknown),
    }
}
