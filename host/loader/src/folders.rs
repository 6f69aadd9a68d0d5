use std::path::PathBuf;

use typehop_environment::Environment;
use typehop_environment::variables::{HOP_SHARED_JDBC_FOLDERS, TYPEHOP_PLUGIN_FOLDERS};

const INSTALLED: &str = "plugins";

/// Where typehop keeps and looks for things.
#[derive(Clone, Debug)]
pub struct Folders {
    pub home: PathBuf,
    /// The folders of `HOP_SHARED_JDBC_FOLDERS`, then the home's.
    pub jdbc: Vec<PathBuf>,
    /// In order of precedence.
    pub plugins: Vec<PathBuf>,
}

impl Folders {
    pub fn new(environment: &Environment) -> Self {
        let home = environment.home();
        let shared = listed(environment, HOP_SHARED_JDBC_FOLDERS);
        Self {
            plugins: [listed(environment, TYPEHOP_PLUGIN_FOLDERS), shared.clone(), vec![home.join(INSTALLED)]].concat(),
            jdbc: [shared, vec![home.join("lib").join("jdbc")]].concat(),
            home,
        }
    }

    /// Looks for plugins in these too, after the others.
    #[must_use]
    pub fn with_plugin_folders(mut self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        self.plugins.extend(folders);
        self
    }

    /// The folder that plugins are installed in.
    pub fn installed(&self) -> PathBuf {
        self.home.join(INSTALLED)
    }

    pub fn cache(&self) -> PathBuf {
        self.home.join("cache")
    }
}

/// An empty entry is dropped: it would mean the current directory.
fn listed(environment: &Environment, variable: &str) -> Vec<PathBuf> {
    let list = environment.get(variable).unwrap_or_default();
    list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(PathBuf::from).collect()
}
