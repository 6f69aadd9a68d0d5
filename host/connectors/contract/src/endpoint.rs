use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use typehop_environment::{Caller, Environment};
use typehop_findings::Findings;
use typehop_plugin::Context;
use typehop_tunnel::Tunnel;

use crate::{FileOptions, is_secret, password_in_user, quotable_forms, scrub, secrets_in, secrets_in_sql};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Must exist, and is never changed.
    Source,
    /// A file is made if it is missing.
    Target,
    /// A target that is only looked at, as in a dry run: a missing file has no tables, and is not made.
    Preview,
}

/// `None` is unbounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timeouts {
    pub connect: Option<Duration>,
    pub socket: Option<Duration>,
}

/// Where and how to connect, with variables resolved. It holds secrets, so it has no `Debug`.
#[derive(Clone)]
pub struct Endpoint {
    /// A URL, which may hold a password, or a path.
    pub location: String,
    /// What to call it in messages.
    pub label: String,
    pub role: Role,
    /// These win over what `location` says.
    pub user: Option<String>,
    pub password: Option<String>,
    /// Driver properties, secret ones included.
    pub properties: BTreeMap<String, String>,
    /// If it is not the one that the location implies.
    pub dialect: Option<String>,
    pub driver_class: Option<String>,
    /// For the rules. The connector adds what the server says of itself.
    pub context: Context,
    /// The schema of a table that is named without one.
    pub preferred_schema: Option<String>,
    /// Statements to run once connected.
    pub connect_sql: Vec<String>,
    /// What joins the snapshot that another process holds.
    pub snapshot: Option<String>,
    pub timeouts: Timeouts,
    /// Every connection to the server must go through it.
    pub tunnel: Option<Arc<Tunnel>>,
    pub files: FileOptions,
    /// Where the connector puts what it learns of the data.
    pub findings: Findings,
    pub environment: Environment,
    pub caller: Caller,
}

impl Endpoint {
    /// Adds a finding about rows that are being read, and fails if it is a blocker.
    pub fn heed(&self, finding: Option<typehop_findings::Finding>) -> typehop_findings::Result<()> {
        let blocks = finding.as_ref().is_some_and(|finding| self.findings.would_block(finding));
        self.findings.extend(finding);
        if blocks { self.findings.check() } else { Ok(()) }
    }

    /// A driver's message, without this endpoint's secrets.
    pub fn scrub(&self, message: &str) -> String {
        let secrets = self.secrets().into_iter().chain(self.password.as_deref());
        scrub(message, &Vec::from_iter(secrets.flat_map(quotable_forms)))
    }

    /// The same for a message that is not about the login. There, to mask a name that equals the password would give it away.
    pub fn scrub_after_login(&self, message: &str) -> String {
        scrub(message, &Vec::from_iter(self.secrets().into_iter().flat_map(quotable_forms)))
    }

    /// Those that are part of some text which a message might quote. `password` is not.
    pub fn secrets(&self) -> Vec<&str> {
        let in_url = secrets_in(&self.location).into_iter().map(|secret| &self.location[secret]);
        let in_properties = self.properties.iter().filter(|(name, _)| is_secret(name)).map(|(_, value)| value.as_str());
        let in_sql = self.connect_sql.iter().flat_map(|sql| secrets_in_sql(sql).into_iter().map(|secret| &sql[secret]));
        let users = self.user.iter().chain(self.properties.get("user"));
        in_url.chain(in_properties).chain(in_sql).chain(users.filter_map(|user| password_in_user(user))).collect()
    }
}
