use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use typehop_connector::{MASK, is_secret, redact, redact_user};

use crate::ssh::SshSettings;

/// How to connect, besides where. Each setting wins over the URL's, and over a saved connection's.
///
/// `Debug` masks its secrets, and its serialised form does not.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConnectionSettings {
    /// Whom to log in as.
    pub user: Option<String>,
    /// That user's password.
    pub password: Option<String>,
    /// The dialect, if it is not the one that the URL implies.
    pub dialect: Option<String>,
    /// The JDBC driver's class, if it is not the dialect's.
    pub driver_class: Option<String>,
    /// The driver's properties.
    pub options: BTreeMap<String, String>,
    /// Apache Hop's connection attributes, such as [`Self::SCHEMA`] and [`Self::CONNECT_SQL`].
    pub attributes: BTreeMap<String, String>,
    /// The SSH tunnel through which it is reached.
    pub ssh: SshSettings,
}

impl ConnectionSettings {
    /// The attribute that holds the schema of tables that are named without one.
    pub const SCHEMA: &str = "PREFERRED_SCHEMA_NAME";
    /// The attribute that holds the statements to run once connected, separated by `;`.
    pub const CONNECT_SQL: &str = "SQL_CONNECT";

    pub(crate) fn is_empty(&self) -> bool {
        let Self { user, password, dialect, driver_class, options, attributes, ssh } = self;
        [user, password, dialect, driver_class].iter().all(|it| it.is_none())
            && options.is_empty()
            && attributes.is_empty()
            && ssh.is_empty()
    }
}

impl fmt::Debug for ConnectionSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut attributes = masked(&self.attributes);
        if let Some(sql) = attributes.get_mut(Self::CONNECT_SQL) {
            *sql = MASK.into();
        }
        out.debug_struct("ConnectionSettings")
            .field("user", &self.user.as_deref().map(redact_user))
            .field("password", &self.password.as_ref().map(|_| MASK))
            .field("dialect", &self.dialect)
            .field("driver_class", &self.driver_class)
            .field("options", &masked(&self.options))
            .field("attributes", &attributes)
            .field("ssh", &self.ssh)
            .finish()
    }
}

/// Options, attributes or fields, as they may be shown.
pub(crate) fn masked(pairs: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let shown = |name: &str, value: &str| if is_secret(name) { MASK.into() } else { redact(value) };
    pairs.iter().map(|(name, value)| (name.clone(), shown(name, value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_shows_no_secret() {
        let settings = ConnectionSettings {
            user: Some("ann:hunter2".into()),
            password: Some("hunter2".into()),
            options: [("token".into(), "hunter2".into()), ("proxy".into(), "http://a:hunter2@gate".into())].into(),
            attributes: [(ConnectionSettings::CONNECT_SQL.into(), "PRAGMA key = 'hunter2'".into())].into(),
            ssh: SshSettings {
                server: Some("ann:hunter2@gate".into()),
                password: Some("hunter2".into()),
                passphrase: Some("hunter2".into()),
                key: None,
            },
            ..ConnectionSettings::default()
        };
        let shown = format!("{settings:?}");
        assert!(shown.contains("ann") && !shown.contains("hunter2"), "{shown}");
    }
}
