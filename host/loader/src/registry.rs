use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use typehop_findings::{Error, Result};
use typehop_plugin::Dialect;

use crate::{FoundPlugin, LinkedPlugin, LoadedPlugin, Loader, RuleSet, discovery};

/// The plugins that a command sees. It never changes; a reload makes a new one.
#[derive(Clone)]
pub struct Registry {
    plugins: Vec<FoundPlugin>,
    disabled: Vec<FoundPlugin>,
}

/// A dialect with the plugin that declares it.
#[derive(Clone)]
pub struct Ancestor {
    pub plugin: Arc<LoadedPlugin>,
    index: usize,
}

impl Ancestor {
    pub fn dialect(&self) -> &Dialect {
        &self.plugin.declared.dialects[self.index]
    }
}

impl Registry {
    /// Reads manifests only. Libraries are opened untried: a command uses a [`Search`](crate::Search).
    pub fn open(folders: &[PathBuf], linked: &[LinkedPlugin]) -> Self {
        let found = discovery::find(folders, &Loader::default()).into_iter();
        Self::of(found.chain(linked.iter().copied().map(FoundPlugin::linked)), &BTreeSet::new())
    }

    /// Of plugins with one id, the first wins. `disabled` has ids in lower case.
    pub fn of(found: impl IntoIterator<Item = FoundPlugin>, disabled: &BTreeSet<String>) -> Self {
        let mut plugins: Vec<FoundPlugin> = Vec::new();
        for plugin in found {
            match plugins.iter_mut().find(|earlier| earlier.id().eq_ignore_ascii_case(plugin.id())) {
                Some(earlier) => earlier.replaces.push(plugin),
                None => plugins.push(plugin),
            }
        }
        plugins.sort_by_key(|plugin| plugin.id().to_lowercase());
        let (disabled, plugins) =
            plugins.into_iter().partition(|plugin| disabled.contains(&plugin.id().to_lowercase()));
        let mut registry = Self { plugins, disabled };
        registry.check_requirements();
        registry
    }

    /// Repeats, because a plugin that fails takes those that need it along.
    fn check_requirements(&mut self) {
        loop {
            let mut sound = self.plugins.iter().enumerate().filter(|(_, plugin)| plugin.fault.is_none());
            let Some((index, fault)) = sound.find_map(|(index, plugin)| Some((index, self.unmet(plugin)?))) else {
                return;
            };
            self.plugins[index].fault = Some(fault);
        }
    }

    fn unmet(&self, plugin: &FoundPlugin) -> Option<Error> {
        plugin.manifest.requires.iter().find_map(|(id, wanted)| {
            if self.disabled.iter().any(|disabled| disabled.id().eq_ignore_ascii_case(id)) {
                return Some(Error::failed(format!("it needs plugin `{id}`, which is disabled")).hint(enabling(id)));
            }
            let why = match self.plugin(id) {
                None => "which is not installed".to_owned(),
                Some(found) if found.fault.is_some() => "which is broken".to_owned(),
                Some(found) if wanted.matches(&found.manifest.version()) => return None,
                Some(found) => format!("but {} is installed", found.manifest.version()),
            };
            let unmet = Error::failed(format!("it needs plugin `{id}` {wanted}, {why}"));
            Some(unmet.hint("install that with `typehop plugin install`"))
        })
    }

    /// By id.
    pub fn plugins(&self) -> &[FoundPlugin] {
        &self.plugins
    }

    /// Loads the dialects' plugins on another thread, while `work`, which needs them all, makes a start.
    pub fn loading_ahead<T>(&self, work: impl FnOnce() -> T) -> T {
        let providers = self.plugins.iter().filter(|plugin| plugin.manifest.provided_dialects().next().is_some());
        thread::scope(|scope| {
            // A plugin remembers its failure, for `work` to meet.
            scope.spawn(|| providers.rev().for_each(|plugin| _ = plugin.load()));
            work()
        })
    }

    /// Those that were found, and play no part.
    pub fn disabled(&self) -> &[FoundPlugin] {
        &self.disabled
    }

    pub fn plugin(&self, id: &str) -> Option<&FoundPlugin> {
        self.plugins.iter().find(|plugin| plugin.id().eq_ignore_ascii_case(id))
    }

    /// What is wrong with plugins, as far as can be told without loading any.
    pub fn faults(&self) -> impl Iterator<Item = Error> {
        self.plugins.iter().filter_map(|plugin| Some(plugin.fault.clone()?.in_plugin(plugin.id())))
    }

    /// A sentence for each plugin that is passed over for another of its id in the same searched folder.
    pub fn twins(&self) -> impl Iterator<Item = String> {
        self.plugins.iter().flat_map(|used| {
            let twins = used.replaces.iter().filter(|other| other.rank.is_some() && other.rank == used.rank);
            twins.map(|other| {
                let [(version, plugin), (other_version, other)] =
                    [&*used, other].map(|it| (it.manifest.version(), it.describe()));
                format!("version {version} of plugin {plugin} is used, and not {other_version} of {other}; delete one")
            })
        })
    }

    /// Every dialect that a manifest lists, sorted, each once.
    pub fn dialect_ids(&self) -> Vec<&str> {
        let mut ids: Vec<_> = self.plugins.iter().flat_map(|plugin| plugin.manifest.provided_dialects()).collect();
        ids.sort_by_cached_key(|id| id.to_uppercase());
        ids.dedup_by(|one, other| one.eq_ignore_ascii_case(other));
        ids
    }

    pub fn aliases(&self) -> impl Iterator<Item = (&str, &str)> {
        self.plugins.iter().flat_map(|plugin| &plugin.manifest.aliases).map(|(alias, id)| (&**alias, &**id))
    }

    /// The id that a dialect's id or alias, in any letter case, stands for.
    pub fn dialect_id(&self, name: &str) -> Result<&str> {
        let ids = self.plugins.iter().flat_map(|plugin| plugin.manifest.provided_dialects()).map(|id| (id, id));
        let mut names = ids.chain(self.aliases());
        names.find_map(|(known, id)| known.eq_ignore_ascii_case(name.trim()).then_some(id)).ok_or_else(|| {
            let provides = |plugin: &&FoundPlugin| {
                let mut names = plugin.manifest.provided_dialects().chain(plugin.manifest.aliases.keys().map(|a| &**a));
                names.any(|known| known.eq_ignore_ascii_case(name.trim()))
            };
            if let Some(id) = self.disabled.iter().find(provides).map(FoundPlugin::id) {
                return Error::unknown(format!("the dialect `{name}` is in plugin `{id}`, which is disabled"))
                    .hint(enabling(id));
            }
            let known = self.dialect_ids().into_iter().chain(self.aliases().map(|(alias, _)| alias));
            Error::unknown(format!("unknown dialect `{name}`"))
                .suggest(name, known.map(str::to_lowercase))
                .hint("`typehop dialect list` shows them all")
        })
    }

    /// The one plugin that provides a dialect.
    pub fn provider(&self, dialect_id: &str) -> Result<&FoundPlugin> {
        let provides = |plugin: &&FoundPlugin| {
            plugin.manifest.provided_dialects().any(|provided| provided.eq_ignore_ascii_case(dialect_id))
        };
        match self.plugins.iter().filter(provides).collect::<Vec<_>>()[..] {
            [] => Err(Error::unknown(format!("no plugin provides the dialect `{dialect_id}`"))),
            [only] => Ok(only),
            [first, second, ..] => Err(Error::failed(format!(
                "two plugins provide the dialect {dialect_id}: {} and {}",
                first.describe(),
                second.describe()
            ))
            .hint("remove or disable one; a plugin replaces another only if it has the same id")),
        }
    }

    /// The dialect, then its ancestors. Loads the plugins that declare them.
    pub fn ancestry(&self, name: &str) -> Result<Vec<Ancestor>> {
        let mut line = vec![self.declaration(self.dialect_id(name)?)?];
        while let Some(child) = line.last()
            && let Some(parent) = &child.dialect().extends
        {
            let parent = self.dialect_id(parent).map_err(|_| {
                let orphan = format!("{} extends {parent}, which no plugin provides", child.dialect().id);
                Error::failed(orphan)
                    .in_plugin(&child.plugin.id)
                    .suggest(parent, self.dialect_ids())
                    .hint("install the plugin that provides it")
            })?;
            let ids: Vec<&str> = line.iter().map(|ancestor| ancestor.dialect().id.as_str()).collect();
            if ids.iter().any(|id| id.eq_ignore_ascii_case(parent)) {
                let cycle = format!("inheritance cycle: {} extends {parent}", ids.join(" extends "));
                return Err(Error::failed(cycle).in_plugin(&child.plugin.id).hint("remove one `extends`"));
            }
            line.push(self.declaration(parent)?);
        }
        Ok(line)
    }

    pub fn lineage_ids(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.ancestry(name)?.iter().map(|ancestor| ancestor.dialect().id.clone()).collect())
    }

    fn declaration(&self, id: &str) -> Result<Ancestor> {
        let plugin = self.provider(id)?.load()?;
        let index = plugin.declared.dialects.iter().position(|dialect| dialect.id.eq_ignore_ascii_case(id));
        let index = index.ok_or_else(|| Error::failed(format!("it does not declare {id}")).in_plugin(&plugin.id))?;
        Ok(Ancestor { plugin, index })
    }

    pub fn value_type_provider(&self, name: &str) -> Option<&FoundPlugin> {
        let provides = |plugin: &&FoundPlugin| {
            plugin.manifest.provided_value_types().any(|provided| provided.eq_ignore_ascii_case(name))
        };
        self.plugins.iter().filter(provides).min_by_key(|plugin| plugin.manifest.gives_way)
    }

    /// The value types that a plugin's rules need and that nobody provides. Its rules are skipped if there is one.
    pub fn missing_value_types<'a>(&self, plugin: &'a FoundPlugin) -> Vec<&'a str> {
        let is_core = |name: &str| typehop_plugin::Type::CORE.iter().any(|core| core.name().eq_ignore_ascii_case(name));
        let needed = plugin.manifest.rules.iter().flat_map(|rules| &rules.value_types).map(String::as_str);
        needed.filter(|name| !is_core(name) && self.value_type_provider(name).is_none()).collect()
    }

    /// The rule plugins that reach a dialect, in the order they are asked: nearest target, then priority, then id.
    pub fn rule_plugins(&self, ancestry: &[String]) -> Result<Vec<Arc<LoadedPlugin>>> {
        let mut reaching = Vec::new();
        for plugin in self.plugins.iter().filter(|plugin| self.missing_value_types(plugin).is_empty()) {
            let Some(rules) = &plugin.manifest.rules else { continue };
            let ids =
                |names: &[String]| names.iter().map(|name| self.dialect_id(name).unwrap_or(name).into()).collect();
            let targets = RuleSet { dialects: ids(&rules.dialects), except: ids(&rules.except), ..Default::default() };
            if let Some(distance) = targets.distance(ancestry) {
                for needed in rules.value_types.iter().filter_map(|name| self.value_type_provider(name)) {
                    needed.load()?;
                }
                reaching.push((distance, Reverse(rules.priority), plugin.load()?));
            }
        }
        reaching.sort_by_key(|(distance, priority, _)| (*distance, *priority));
        Ok(reaching.into_iter().map(|(.., plugin)| plugin).collect())
    }
}

fn enabling(id: &str) -> String {
    format!("run `typehop plugin enable {id}`")
}
