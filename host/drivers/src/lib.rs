//! Knows each database's JDBC driver, installs it and finds it again.
//!
//! Make a [`Drivers`], then:
//! - [`Drivers::locate`] or [`Drivers::locate_class`] for the jars to load;
//! - [`Drivers::install`], or [`Drivers::offer`] to ask the caller first;
//! - [`Drivers::fetcher`] for other files, through the repositories and the licence gate.

mod drivers;
mod entry;
mod export;
mod fetcher;
mod folder;
mod gate;
mod install;
mod inventory;
mod jar;
mod known_licenses;
mod license;
mod list;
mod locate;
mod lock;
mod maintain;
mod preview;
mod registry;
mod servers;
mod sync;
#[cfg(test)]
mod tests;
mod upgrade;
mod verified;
mod wanted;

pub use drivers::Drivers;
pub use entry::{Entry, Publication};
pub use fetcher::{Fetcher, RecordedRepository};
pub use install::{DriverInstalled, InstallOptions, InstallStatus};
pub use license::{AcceptedBy, DriverLicense, LicenseCategory};
pub use list::DriverSummary;
pub use locate::Located;
pub use maintain::{DriversRemoved, JarCheck, JarState};
pub use preview::DriverPreview;
pub use registry::built_in_driver_names;
pub use typehop_maven::{Coordinate, Dependency, Download, PomLicense, RepositoryOptions};
pub use upgrade::DriverOutdated;
pub use verified::has_checksum;
