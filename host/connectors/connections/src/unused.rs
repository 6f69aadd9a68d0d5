//! Refuses a setting that a connector would pass over, since whoever gave it expects an effect.

use typehop_connector::{Registration, Role, SettingKind};
use typehop_findings::{Error, Result};

use crate::ConnectionSettings;

/// `option_prefix` says whose options these are, such as `source-`.
pub fn refuse(
    given: &ConnectionSettings,
    registration: &dyn Registration,
    role: Role,
    option_prefix: &str,
    label: &str,
) -> Result<()> {
    let settings = [
        (SettingKind::User, "user", given.user.is_some()),
        (SettingKind::Option, "option", !given.options.is_empty()),
        (SettingKind::ConnectSql, "connect-sql", given.attributes.contains_key(ConnectionSettings::CONNECT_SQL)),
        (SettingKind::Dialect, "dialect", given.dialect.is_some()),
        (SettingKind::Schema, "schema", given.attributes.contains_key(ConnectionSettings::SCHEMA)),
        (SettingKind::DriverClass, "driver-class", given.driver_class.is_some()),
        (SettingKind::Ssh, "ssh", given.ssh.server.is_some()),
    ];
    for (setting, option, is_given) in settings {
        if is_given && !registration.uses(setting, role) {
            // What kind of database it is would not say why.
            let what = match setting {
                SettingKind::DriverClass if registration.takes_connection_settings() => "reached without JDBC",
                _ => registration.description(),
            };
            return Err(Error::usage(format!(
                "⟨option:{option_prefix}{option}⟩ does not apply to {label}, which is {what}"
            ))
            .hint(registration.instead_of(setting)));
        }
    }
    Ok(())
}
