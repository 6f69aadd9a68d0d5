//! The count of what a script has besides its tables.

use indexmap::{IndexMap, IndexSet};

#[derive(Debug, Default)]
pub struct LeftOut {
    /// By kind. A name counts once, since dumps create some objects twice.
    named: IndexMap<String, IndexSet<String>>,
    counted: IndexMap<String, usize>,
}

impl LeftOut {
    /// `kind` is singular, such as `INSERT statement`.
    pub(crate) fn count(&mut self, kind: &str) {
        *self.counted.entry(kind.to_owned()).or_default() += 1;
    }

    pub(crate) fn name(&mut self, kind: &str, name: impl ToString) {
        self.named.entry(kind.to_owned()).or_default().insert(name.to_string());
    }

    pub(crate) fn retain(&mut self, kind: &str, keeps: impl Fn(&String) -> bool) {
        if let Some(names) = self.named.get_mut(kind) {
            names.retain(keeps);
        }
    }

    /// What has a name, as a database lists it: `view sales`.
    pub fn objects(&self) -> Vec<String> {
        self.named.iter().flat_map(|(kind, names)| names.iter().map(move |name| format!("{kind} {name}"))).collect()
    }

    /// All the rest: `3 INSERT statements`.
    pub fn counts(&self) -> Vec<String> {
        self.counted.iter().map(|(kind, count)| counted(kind, *count)).collect()
    }
}

fn counted(kind: &str, count: usize) -> String {
    match (count, kind.strip_suffix("cy")) {
        (1, _) => format!("1 {kind}"),
        (_, Some(stem)) => format!("{count} {stem}cies"),
        _ if kind.ends_with(['x', 's']) => format!("{count} {kind}es"),
        _ => format!("{count} {kind}s"),
    }
}
