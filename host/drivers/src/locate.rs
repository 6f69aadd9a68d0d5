//! Finds the jars that a connection has to load.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use tracing::warn;
use typehop_findings::{Error, Result};

use crate::Drivers;
use crate::entry::Entry;
use crate::inventory::{Inventory, RecordedDriver};
use crate::jar::JarContents;
use crate::license::LicenseCategory;
use crate::verified::has_checksum;
use crate::wanted::by_hand;

/// A driver that is ready to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    pub version: Option<String>,
    /// One class path, in absolute paths. For a driver added by hand it has every jar added by hand.
    pub jars: Vec<PathBuf>,
    /// The driver classes in those jars, the likeliest first. Try each until one takes the URL.
    pub classes: Vec<String>,
}

impl Drivers<'_> {
    /// The driver of a dialect or a driver id. If it is not there, the error says how to install it.
    pub fn locate(&self, dialect: &str) -> Result<Located> {
        let entry = self.entry(dialect)?;
        let mut inventory = Inventory::read(&self.folders)?;
        let class = entry.class.as_deref();
        let found = match inventory.installed_for(entry) {
            Some(installed) => Some(from_installed(installed, class, &self.cache)?),
            None => search(&mut inventory, class, Some(entry), &self.cache)?,
        };
        found.ok_or_else(|| self.not_installed(entry))
    }

    /// The driver that has this class, for the generic connection.
    pub fn locate_class(&self, class: &str) -> Result<Located> {
        search(&mut Inventory::read(&self.folders)?, Some(class), None, &self.cache)?.ok_or_else(|| {
            let entries = self.registry.entries().filter(|entry| entry.class.as_deref() == Some(class));
            // Of the databases that share a driver, the one that the class is named after.
            match entries.min_by_key(|entry| !class.contains(&entry.id)) {
                Some(entry) => self.not_installed(entry),
                None => {
                    Error::unknown(format!("no jar in {} has the class {class}", self.folder_list())).hint(format!(
                        "run `typehop driver install GROUP:ARTIFACT:VERSION`, or copy the driver's jar into {}",
                        self.target.display()
                    ))
                }
            }
        })
    }

    /// Every driver that is there, for a URL that no dialect claims: the installed ones, then the jars added by hand.
    pub fn locate_all(&self) -> Result<Vec<Located>> {
        let mut inventory = Inventory::read(&self.folders)?;
        let class = |installed: &RecordedDriver| self.registry.get(&installed.driver.id)?.ok()?.class.as_deref();
        let passed_over = |error: &Error| warn!("{}, so it is not loaded; {}", error.message, error.hints.join("; "));
        let installed = inventory.installed.iter().map(|it| from_installed(it, class(it), &self.cache));
        let mut all: Vec<Located> = installed.flat_map(|located| located.inspect_err(passed_over)).collect();
        if !inventory.loose.is_empty() {
            all.push(describe(None, inventory.loose.drain(..).map(|jar| jar.path).collect(), None));
        }
        Ok(all)
    }

    fn not_installed(&self, entry: &Entry) -> Error {
        let error = Error::failed(format!("the JDBC driver for {} is not installed", entry.database));
        match &entry.publication {
            Some(publication) if publication.license.category == LicenseCategory::X => error.hint(format!(
                "read its licence, {}, then run `typehop driver install {} --accept-license`",
                publication.license, entry.id
            )),
            Some(_) => error.hint(format!("run `typehop driver install {}`", entry.id)),
            None => by_hand(error, entry, &self.target),
        }
    }
}

/// Looks for the class among the installed drivers, then among the jars added by hand.
fn search(
    inventory: &mut Inventory,
    class: Option<&str>,
    entry: Option<&Entry>,
    cache: &Path,
) -> Result<Option<Located>> {
    let has_class = |contents: &JarContents| class.is_some_and(|class| contents.has_class(class));
    // A driver's own jar counts for more than one that another driver depends on.
    let place = |installed: &RecordedDriver| installed.jars().iter().position(|jar| has_class(&JarContents::open(jar)));
    let holders = inventory.installed.iter().filter_map(|installed| Some((place(installed)?, installed)));
    if let Some((place, installed)) = holders.min_by_key(|(place, _)| *place) {
        let version = installed.driver.jars[place].artifact.version().into();
        return Ok(Some(Located { version: Some(version), ..from_installed(installed, class, cache)? }));
    }
    let by_class = inventory.loose.iter().position(|jar| has_class(&jar.contents));
    let by_name = || inventory.loose.iter().position(|jar| entry.is_some_and(|entry| jar.is_driver_of(entry)));
    let Some(place) = by_class.or_else(by_name) else { return Ok(None) };
    let version = inventory.loose[place].version(entry);
    inventory.loose[..=place].rotate_right(1);
    Ok(Some(describe(version, inventory.loose.iter().map(|jar| jar.path.clone()).collect(), class)))
}

fn from_installed(installed: &RecordedDriver, class: Option<&str>, cache: &Path) -> Result<Located> {
    let driver = &installed.driver;
    let jars = installed.jars();
    let fault = |what: &str, jar: &Path| {
        Error::failed(format!("the driver `{}` has {what} {}", driver.id, jar.display()))
            .hint(format!("`typehop driver sync --target {}` restores it", installed.folder.display()))
    };
    if let Some(lost) = jars.iter().find(|jar| !jar.exists()) {
        return Err(fault("lost", lost));
    }
    if let Some((changed, _)) =
        jars.iter().zip(&driver.jars).find(|(path, jar)| !has_checksum(path, &jar.sha256, cache))
    {
        return Err(fault("a jar that differs from its lock file,", changed));
    }
    Ok(describe(Some(driver.artifact.version().into()), jars, class))
}

fn describe(version: Option<String>, jars: Vec<PathBuf>, class: Option<&str>) -> Located {
    let mut contents: Vec<JarContents> = jars.iter().map(|jar| JarContents::open(jar)).collect();
    let expected = class.filter(|class| contents.iter().any(|jar| jar.has_class(class))).map(String::from);
    let classes: IndexSet<String> =
        expected.into_iter().chain(contents.iter_mut().flat_map(JarContents::drivers)).collect();
    Located { version, jars, classes: classes.into_iter().collect() }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::io::Write;

    use typehop_environment::{Caller, Environment};
    use typehop_loader::Registry;
    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;
    use crate::InstallOptions;

    fn write_jar(path: &Path, files: &[(&str, &[u8])]) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut jar = ZipWriter::new(File::create(path).unwrap());
        for (name, content) in files {
            jar.start_file(*name, SimpleFileOptions::default()).unwrap();
            jar.write_all(content).unwrap();
        }
        jar.finish().unwrap();
    }

    #[test]
    fn a_driver_is_found_as_soon_as_it_is_added_and_an_installed_one_comes_first() {
        let home = tempfile::tempdir().unwrap();
        let jdbc = home.path().join("lib/jdbc");
        let repository = home.path().join("repository");
        let environment = Environment::isolated(home.path());
        let plugins = Registry::open(&[], &[]);
        let drivers = Drivers::new(&environment, &plugins).unwrap();
        let advice = |error: Error| error.hints.join(" ");
        assert!(advice(drivers.locate("H2").unwrap_err()).contains("`typehop driver install h2`"));
        assert!(
            advice(drivers.locate_class("com.mysql.cj.jdbc.Driver").unwrap_err()).contains("mysql --accept-license")
        );
        assert!(advice(drivers.locate("netezza").unwrap_err()).contains("by hand"));

        let services = ("META-INF/services/java.sql.Driver", &b"# all\norg.h2.Other\norg.h2.Driver\n"[..]);
        let contents = [("org/h2/Driver.class", &b""[..]), services];
        let by_hand = [jdbc.join("h2-1.4.jar"), jdbc.join("extension.jar")];
        write_jar(&by_hand[0], &contents);
        write_jar(&by_hand[1], &[]);
        let classes = vec!["org.h2.Driver".into(), "org.h2.Other".into()];
        let expected = Located { version: Some("1.4".into()), jars: by_hand.to_vec(), classes };
        assert_eq!(drivers.locate("h2").unwrap(), expected);

        write_jar(&repository.join("com/h2database/h2/2/h2-2.jar"), &contents);
        let mut options = InstallOptions::default();
        options.repositories.repositories.push(repository.display().to_string());
        drivers.install(&["h2:2".into()], None, &options, &Caller::default()).unwrap();
        let installed = jdbc.join("h2-2.jar");
        let expected = Located { version: Some("2".into()), jars: vec![installed.clone()], ..expected };
        assert_eq!(drivers.locate("h2").unwrap(), expected);
        assert_eq!(drivers.locate_class("org.h2.Driver").unwrap(), expected);

        let all: Vec<_> = drivers.locate_all().unwrap().into_iter().map(|driver| driver.jars).collect();
        assert_eq!(all, [vec![installed.clone()], vec![by_hand[1].clone(), by_hand[0].clone()]]);

        fs::write(&installed, "cut short").unwrap();
        assert!(drivers.locate("h2").unwrap_err().message.contains("differs from its lock file"));
        fs::remove_file(installed).unwrap();
        assert!(advice(drivers.locate("h2").unwrap_err()).contains("driver sync"));
        assert_eq!(drivers.locate_all().unwrap().len(), 1);
    }
}
