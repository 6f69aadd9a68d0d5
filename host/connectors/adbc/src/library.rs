//! Finds a driver's library, and keeps what must be one in a process.

use std::collections::BTreeMap;
use std::env::split_paths;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use adbc_core::options::AdbcVersion;
use adbc_core::{LOAD_FLAG_ALLOW_RELATIVE_PATHS, LOAD_FLAG_SEARCH_SYSTEM};
use adbc_driver_manager::{ManagedDatabase, ManagedDriver};
use typehop_connector::real_path;
use typehop_environment::Environment;
use typehop_environment::variables::{ADBC_DRIVER_PATH, CONDA_PREFIX, VIRTUAL_ENV, XDG_CONFIG_HOME};
use typehop_findings::{Error, Result};

/// A library that is unloaded leaves its threads without their code.
static LOADED: Mutex<Vec<ManagedDriver>> = Mutex::new(Vec::new());
/// Two openings of one file would not see each other's changes, and a process's own lock does not keep it out.
static OPEN_FILES: Mutex<BTreeMap<PathBuf, Weak<ManagedDatabase>>> = Mutex::new(BTreeMap::new());

pub fn load(driver: &str, entrypoint: Option<&str>, environment: &Environment) -> Result<ManagedDriver> {
    let folders = manifest_folders(environment);
    let flags = LOAD_FLAG_SEARCH_SYSTEM | LOAD_FLAG_ALLOW_RELATIVE_PATHS;
    // By its name, a driver whose library cannot be loaded is said not to be there.
    let manifest = folders.iter().map(|folder| folder.join(format!("{driver}.toml"))).find(|file| file.is_file());
    let load = |version| {
        let name = manifest.as_deref().unwrap_or(Path::new(driver));
        ManagedDriver::load_from_name(name, entrypoint.map(str::as_bytes), version, flags, Some(folders.clone()))
    };
    let loaded = load(AdbcVersion::V110).or_else(|_| load(AdbcVersion::V100)).map_err(|error| {
        let is_path = Path::new(driver).extension().is_some() || Path::new(driver).is_absolute();
        let unloaded = Error::unknown(format!("cannot load the ADBC driver `{driver}`: {}", error.message));
        if manifest.is_some() {
            return unloaded
                .hint("if it needs a newer system library than the one that is loaded, name that in LD_PRELOAD");
        }
        if is_path {
            return unloaded.hint("give the path of the driver's library, or of its manifest");
        }
        let folders = Vec::from_iter(folders.iter().map(|folder| folder.display().to_string())).join(", ");
        unloaded
            .hint(format!("install it, as with `dbc install {driver}`, so that {driver}.toml is in {folders}"))
            .hint("or name its library with the option driver=PATH")
    })?;
    LOADED.lock().unwrap_or_else(PoisonError::into_inner).push(loaded.clone());
    Ok(loaded)
}

/// Where ADBC's driver managers look before the system's folder, in their order.
fn manifest_folders(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(environment.path(ADBC_DRIVER_PATH).into_iter().flat_map(split_paths));
    let prefixes = [VIRTUAL_ENV, CONDA_PREFIX].into_iter().filter_map(|variable| environment.path(variable));
    folders.extend(prefixes.map(|prefix| prefix.join("etc/adbc/drivers")));
    let in_home = |path| environment.user_home().map(|home| home.join(path));
    folders.extend(if cfg!(target_os = "macos") {
        in_home("Library/Application Support/ADBC/Drivers")
    } else {
        environment.path(XDG_CONFIG_HOME).map(|config| config.join("adbc/drivers")).or(in_home(".config/adbc/drivers"))
    });
    folders
}

/// The database in this file, which is opened unless a connection has it open.
pub fn shared(file: &Path, open: impl FnOnce() -> Result<ManagedDatabase>) -> Result<Arc<ManagedDatabase>> {
    let mut files = OPEN_FILES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = files.entry(real_path(file)).or_default();
    let database = match known.upgrade() {
        Some(database) => database,
        None => Arc::new(open()?),
    };
    *known = Arc::downgrade(&database);
    Ok(database)
}

/// Lets go of a database. If that closes it, nobody opens its file meanwhile.
pub fn release(database: Arc<ManagedDatabase>) {
    let _files = OPEN_FILES.lock().unwrap_or_else(PoisonError::into_inner);
    drop(database);
}
