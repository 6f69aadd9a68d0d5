//! `typehop driver`: list, install, outdated, upgrade, remove, verify, sync and export.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use tracing::info;
use typehop::drivers::{
    Dependency, DriverExportRequest, DriverInstallRequest, DriverInstalled, DriverOutdated, DriverPreview,
    DriverSummary, DriverSyncRequest, DriverUpgradeRequest, DriversRemoved, InstallStatus, JarCheck, JarState,
    LicenseCategory,
};
use typehop::{Error, Result};

use crate::flags::DownloadFlags;
use crate::front::Front;
use crate::terminal::output;

#[derive(Args)]
#[command(after_help = "Examples:\n  typehop driver list\n  typehop driver install h2")]
pub struct Arguments {
    /// The driver folder [default: the first of HOP_SHARED_JDBC_FOLDERS that is not a lib/jdbc]
    #[arg(long, global = true, value_name = "DIR")]
    target: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the known drivers, and which are installed
    #[command(after_help = "Examples:\n  typehop driver list\n  typehop driver list --installed --json")]
    List {
        /// Show only the drivers that are there
        #[arg(long)]
        installed: bool,
    },
    /// Download drivers with their dependencies
    #[command(after_help = "Examples:\n  typehop driver install h2 postgresql:42.7.4\n  \
        typehop driver install oracle --accept-license --repo https://mirror.example/maven\n  \
        typehop driver install com.example:example-jdbc:1.4 --dry-run")]
    Install {
        /// ID, ID:VERSION or GROUP:ARTIFACT:VERSION
        #[arg(required = true, value_name = "DRIVER")]
        drivers: Vec<String>,
        /// A version, a range such as [2,3), or `latest`
        #[arg(long, value_name = "V")]
        driver_version: Option<String>,
        /// Print the dependencies and their licences, and install nothing
        #[arg(long)]
        dry_run: bool,
        /// Download and install again, even if the driver is there
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        download: DownloadFlags,
    },
    /// Show the installed drivers that have a newer release
    #[command(after_help = "Examples:\n  typehop driver outdated\n  typehop driver outdated h2 --json")]
    Outdated(Upgrade),
    /// Bring installed drivers to their newest release
    #[command(after_help = "Examples:\n  typehop driver upgrade\n  typehop driver upgrade oracle --accept-license")]
    Upgrade(Upgrade),
    /// Delete installed drivers, except for jars that another driver needs
    #[command(visible_alias = "uninstall", after_help = "Examples:\n  typehop driver remove h2")]
    Remove {
        /// An id, or the GROUP:ARTIFACT of a driver that was installed by its coordinate
        #[arg(required = true, value_name = "DRIVER")]
        drivers: Vec<String>,
    },
    /// Check the installed jars against the lock file, offline
    #[command(
        after_help = "Examples:\n  typehop driver verify\n  typehop driver verify oracle --target /opt/hop/lib/jdbc"
    )]
    Verify {
        /// The drivers to check [default: all]
        #[arg(value_name = "DRIVER")]
        drivers: Vec<String>,
    },
    /// Install what HOP_DRIVERS_DOWNLOAD lists, or else what the folder's lock file pins
    #[command(after_help = "Examples:\n  HOP_DRIVERS_DOWNLOAD=h2,duckdb typehop driver sync\n  \
        typehop driver sync --lock drivers.lock")]
    Sync {
        /// Install exactly what this lock file pins, and remove other installed drivers
        #[arg(long, value_name = "FILE")]
        lock: Option<PathBuf>,
        #[command(flatten)]
        download: DownloadFlags,
    },
    /// Copy installed drivers and their lock file, for a machine with no network
    #[command(after_help = "Examples:\n  typehop driver export --to usb/drivers\n  \
        typehop driver sync --lock usb/drivers/drivers.lock    # on the other machine")]
    Export {
        /// The drivers to copy [default: all]
        #[arg(value_name = "DRIVER")]
        drivers: Vec<String>,
        /// The folder to write
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
    },
}

#[derive(Args)]
struct Upgrade {
    /// The installed drivers to look at [default: all]
    #[arg(value_name = "DRIVER")]
    drivers: Vec<String>,
    #[command(flatten)]
    download: DownloadFlags,
}

pub fn run(front: &Front, Arguments { target, command }: Arguments) -> Result<()> {
    let Front { engine, control, .. } = front;
    match command {
        Command::List { installed } => {
            let mut drivers = engine.list_drivers(target.as_deref())?;
            if installed {
                // A driver that several databases share is shown once, under the id that removes it.
                drivers.retain(|driver| driver.by_hand || driver.installed_as.as_ref() == Some(&driver.id));
            }
            front.print(&drivers, |drivers| print_list(drivers, installed))
        }
        Command::Install { drivers, driver_version, dry_run, force, download } => {
            let request = DriverInstallRequest { drivers, driver_version, force, target, download: download.into() };
            if dry_run {
                front.print(&engine.preview_drivers(&request, control)?, |all| all.iter().try_for_each(print_preview))
            } else {
                front.print(&engine.install_drivers(&request, control)?, |all| all.iter().try_for_each(print_installed))
            }
        }
        Command::Sync { lock, download } => {
            let request = DriverSyncRequest { lock, target, download: download.into() };
            front.print(&engine.sync_drivers(&request, control)?, |all| all.iter().try_for_each(print_installed))
        }
        Command::Outdated(Upgrade { drivers, download }) => {
            let request = DriverUpgradeRequest { drivers, target, download: download.into() };
            front.print(&engine.outdated_drivers(&request, control)?, |all| print_outdated(all))
        }
        Command::Upgrade(Upgrade { drivers, download }) => {
            let request = DriverUpgradeRequest { drivers, target, download: download.into() };
            let drivers = engine.upgrade_drivers(&request, control)?;
            if drivers.is_empty() {
                info!("no driver was installed by typehop, so there is nothing to upgrade");
            }
            front.print(&drivers, |all| all.iter().try_for_each(print_installed))
        }
        Command::Export { drivers, to } => {
            let exported = engine.export_drivers(&DriverExportRequest { drivers, to, target })?;
            front.print(&exported, |all| all.iter().try_for_each(print_exported))
        }
        Command::Remove { drivers } => front
            .print(&engine.remove_drivers(&drivers, target.as_deref())?, |all| all.iter().try_for_each(print_removed)),
        Command::Verify { drivers } => {
            let jars = engine.verify_drivers(&drivers, target.as_deref())?;
            front.print(&jars, |jars| print_jars(jars))?;
            verdict(&jars)
        }
    }
}

fn print_list(rows: &[DriverSummary], only_installed: bool) -> Result<()> {
    if rows.is_empty() {
        info!("no driver is installed; `typehop driver install ID` adds one");
        return Ok(());
    }
    let cells = |row: DriverSummary| {
        let version = row.installed_version.unwrap_or_else(|| if row.installed { "yes" } else { "-" }.into());
        // `remove` takes no id for such a jar.
        if only_installed && row.by_hand {
            let jar = row.path.as_deref().and_then(Path::file_name).unwrap_or_default().display().to_string();
            return ["-".into(), "-".into(), "-".into(), format!("{version} (by hand)"), jar];
        }
        [
            row.id,
            row.database.unwrap_or_else(|| "-".into()),
            row.license_category.map_or("-".into(), |category| format!("{category:?}")),
            if row.by_hand { format!("{version} (by hand)") } else { version },
            // With its group, which `--json` has, the table would not fit.
            row.artifact
                .map_or("no download; add it by hand".into(), |it| format!("{}:{}", it.artifact(), it.version())),
        ]
    };
    let mut shown = BTreeSet::new();
    let rows = rows.iter().cloned().map(cells).filter(|row| shown.insert(row.clone()));
    output::table(["ID", "DATABASE", "LIC", "INSTALLED", "ARTIFACT"], rows)
}

fn print_preview(preview: &DriverPreview) -> Result<()> {
    let gate = if preview.license.category == LicenseCategory::X { ", needs --accept-license" } else { "" };
    output::line(format!("{}: category {:?}{gate}: {}", preview.id, preview.license.category, preview.license))?;
    Dependency::flatten(&preview.tree).into_iter().try_for_each(|(depth, dependency)| {
        let names: Vec<&str> = dependency.licenses.iter().map(|license| license.name.as_str()).collect();
        let licenses = if names.is_empty() { "no licence declared".into() } else { names.join(" / ") };
        output::line(format!("{}{}  ({licenses})", "  ".repeat(depth + 1), dependency.artifact))
    })
}

fn print_outdated(rows: &[DriverOutdated]) -> Result<()> {
    if rows.is_empty() {
        info!("no installed driver has a newer release");
        return Ok(());
    }
    let cells = |row: DriverOutdated| [row.id, row.version, row.newest_version, row.folder.display().to_string()];
    output::wide_table(["ID", "INSTALLED", "NEWEST", "FOLDER"], rows.iter().cloned().map(cells))
}

fn print_exported(DriverInstalled { id, version, folder, .. }: &DriverInstalled) -> Result<()> {
    output::line(format!("exported {id} {version} to {}", folder.display()))
}

fn print_installed(driver: &DriverInstalled) -> Result<()> {
    let DriverInstalled { id, version, previous_version, folder, status, jars, .. } = driver;
    let folder = folder.display();
    match status {
        InstallStatus::Unchanged => output::line(format!("{id} {version} is already installed in {folder}")),
        InstallStatus::Installed => {
            let replaced = previous_version.as_ref().map(|old| format!(", in place of {old}")).unwrap_or_default();
            output::line(format!("installed {id} {version} in {folder}{replaced}\n  {}", jars.join("\n  ")))
        }
    }
}

fn print_removed(removed: &DriversRemoved) -> Result<()> {
    output::line(format!("removed {} from {}", removed.ids.join(", "), removed.folder.display()))?;
    removed.deleted.iter().try_for_each(|file| output::line(format!("  {file}")))
}

fn print_jars(jars: &[JarCheck]) -> Result<()> {
    if jars.is_empty() {
        info!("no driver was installed by typehop, so there is nothing to verify");
        return Ok(());
    }
    let cells = |jar: &JarCheck| {
        let status = match jar.status {
            JarState::ByHand => "by hand".into(),
            status => format!("{status:?}").to_lowercase(),
        };
        [if jar.id.is_empty() { "-" } else { &jar.id }.into(), status, jar.path.display().to_string()]
    };
    output::wide_table(["ID", "STATUS", "JAR"], jars.iter().map(cells))
}

fn verdict(jars: &[JarCheck]) -> Result<()> {
    let count = |states: &[JarState]| jars.iter().filter(|jar| states.contains(&jar.status)).count();
    let (bad, unlisted) = (count(&[JarState::Changed, JarState::Missing]), count(&[JarState::Unlisted]));
    if bad > 0 {
        let listed = bad + count(&[JarState::Ok]);
        return Err(Error::protected(format!("{bad} of {listed} jars are missing or fail their checksum"))
            .hint("`typehop driver sync --target DIR` restores the jars that a folder's lock file pins"));
    }
    if unlisted > 0 {
        return Err(Error::protected(format!(
            "the lock file does not list {}",
            output::counted(unlisted as u64, "jar")
        ))
        .hint("delete what you did not put there; keep your own jars in another folder of HOP_SHARED_JDBC_FOLDERS")
        .hint("`typehop driver verify DRIVER` checks only that driver's jars"));
    }
    Ok(())
}
