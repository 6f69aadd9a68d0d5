//! `typehop connection`: add, fields, edit, rename, remove, list, show and test.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use tracing::{info, warn};
use typehop::connections::{
    ConnectionDetails, ConnectionEdit, ConnectionField, ConnectionFields, ConnectionSummary, ConnectionTest,
    NewConnection,
};
use typehop::front::Secrets;
use typehop::request::{ConnectionSettings, Naming, SshSettings};
use typehop::{Error, Result};

use crate::flags::{NamingFlags, pair, with_session};
use crate::front::Front;
use crate::terminal::output;

#[derive(Subcommand)]
#[command(after_help = "Examples:
  typehop connection add shop postgresql://ann@localhost/shop
  typehop connection test shop
  typehop copy @shop shop.db")]
pub enum Command {
    /// Save a connection, in Apache Hop's format
    #[command(after_help = "Examples:\n  \
        typehop connection add shop postgresql://ann@db.example/shop --password '${SHOP_PASSWORD}'\n  \
        typehop connection add erp --type oracle --host db --database /erp --user ann --password-stdin\n  \
        typehop connection add acme jdbc:acme://db/a --driver-class com.acme.Driver --dialect postgresql")]
    Add(Box<Add>),
    /// List the fields that a dialect's connections have
    #[command(after_help = "Examples:\n  typehop connection fields oracle")]
    Fields {
        /// A dialect's id
        dialect: String,
    },
    /// Change what is named in a saved connection, and keep the rest
    #[command(after_help = "Examples:\n  \
        typehop connection edit shop --host db2.example --option sslmode=require\n  \
        typehop connection edit shop --unset password --unset option.sslmode")]
    Edit(Box<Edit>),
    /// Give a saved connection a name that is not taken
    #[command(after_help = "Examples:\n  typehop connection rename shop old-shop")]
    Rename {
        /// A saved connection's name
        name: String,
        /// The name that it is to have
        new_name: String,
    },
    /// Delete a saved connection's file; the database is not touched
    #[command(after_help = "Examples:\n  typehop connection remove shop")]
    Remove {
        /// A saved connection's name
        name: String,
    },
    /// List the saved connections
    #[command(after_help = "Examples:\n  PROJECT_HOME=~/hop-project typehop connection list")]
    List,
    /// Show a connection's URL and driver, without connecting
    #[command(after_help = "Examples:\n  typehop connection show shop")]
    Show {
        /// A saved connection's name
        name: String,
    },
    /// Connect, and report the versions, and whether the link is encrypted
    #[command(after_help = "Examples:\n  typehop connection test shop\n  \
        typehop connection test jdbc:h2:./shop --user ann --password-stdin")]
    Test {
        /// A saved connection's name, a URL or a path
        connection: String,
        #[command(flatten)]
        flags: Box<ConnectionFlags>,
    },
}

#[derive(Args)]
pub struct Add {
    /// The name, by which other commands take it as @NAME
    name: String,
    /// A URL, or a SQLite or DuckDB file. Without one, give --type, --host and --database
    url: Option<String>,
    /// Replace a connection of this name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    saved: SavedFlags,
}

#[derive(Args)]
pub struct Edit {
    /// A saved connection's name
    name: String,
    /// A URL or a file, in place of its host, port and database
    url: Option<String>,
    /// Take out url, host, port, database, user, password, schema, connect-sql, driver-class,
    /// dialect, ssh, ssh-key, ssh-password, option.KEY, attribute.KEY or field.KEY; repeat for more
    #[arg(long, value_name = "WHAT")]
    unset: Vec<String>,
    #[command(flatten)]
    saved: SavedFlags,
}

// What `add` and `edit` save.
#[derive(Args)]
struct SavedFlags {
    /// The database's dialect [default: the URL's]
    #[arg(long = "type", value_name = "DIALECT")]
    database_type: Option<String>,
    /// The server's name or address
    #[arg(long)]
    host: Option<String>,
    /// The server's port [default: the dialect's]
    #[arg(long)]
    port: Option<String>,
    /// The database's name, or the path of an embedded one
    #[arg(long, conflicts_with = "url", value_name = "NAME")]
    database: Option<String>,
    /// A field of the dialect's own, such as instanceName=SALES; repeat for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    field: Vec<(String, String)>,
    /// Best a variable such as '${DB_PASSWORD}'. Any other text is stored obscured, not encrypted
    #[arg(long, allow_hyphen_values = true, conflicts_with = "password_stdin")]
    password: Option<String>,
    /// The SSH user's password, best as a variable such as '${SSH_PASSWORD}'
    #[arg(long, allow_hyphen_values = true, value_name = "PASSWORD", conflicts_with = "ssh_password_stdin")]
    ssh_password: Option<String>,
    /// The SSH key's passphrase, best as a variable too
    #[arg(long, allow_hyphen_values = true, value_name = "PASSPHRASE", conflicts_with = "ssh_passphrase_stdin")]
    ssh_passphrase: Option<String>,
    #[command(flatten)]
    flags: ConnectionFlags,
    #[command(flatten)]
    naming: NamingFlags,
}

// What `add` saves and `test` tries.
#[derive(Args)]
pub struct ConnectionFlags {
    /// Log in as this user
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Read the password from the first line of stdin
    #[arg(long)]
    password_stdin: bool,
    /// A driver property; repeat for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    option: Vec<(String, String)>,
    /// A connection attribute; repeat for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    attribute: Vec<(String, String)>,
    /// The schema of tables that are named without one
    #[arg(long, value_name = "NAME")]
    schema: Option<String>,
    /// Statements to run once connected, separated by `;`
    #[arg(long, value_name = "SQL")]
    connect_sql: Option<String>,
    /// For a generic connection: the JDBC driver's class
    #[arg(long, value_name = "CLASS")]
    driver_class: Option<String>,
    /// For a generic connection: the dialect whose rules apply
    #[arg(long)]
    dialect: Option<String>,
    /// Reach it through a tunnel to this SSH server
    #[arg(long, value_name = "[USER@]HOST[:PORT]")]
    ssh: Option<String>,
    /// The private key for that server [default: as ssh chooses]
    #[arg(long, value_name = "FILE")]
    ssh_key: Option<PathBuf>,
    /// Read the SSH user's password from stdin, after any other password
    #[arg(long, conflicts_with = "ssh_passphrase_stdin")]
    ssh_password_stdin: bool,
    /// Read the SSH key's passphrase from stdin, after any other password
    #[arg(long)]
    ssh_passphrase_stdin: bool,
}

pub fn run(front: &Front, command: Command) -> Result<()> {
    let engine = &front.engine;
    match command {
        Command::Add(add) => {
            let Add { name, url, saved, force } = *add;
            let connection = NewConnection { force, ..saved.connection(name, url, front.secrets())? };
            front.print(&engine.add_connection(connection)?, |saved| {
                output::line(format!("saved @{} in {}", saved.name, saved.path.display()))
            })
        }
        Command::Fields { dialect } => front.print(&engine.connection_fields(&dialect)?, print_fields),
        Command::Edit(edit) => front.print(&engine.edit_connection(edit.request(front.secrets())?)?, |saved| {
            output::line(format!("changed @{} in {}", saved.name, saved.path.display()))
        }),
        Command::Rename { name, new_name } => front.print(&engine.rename_connection(&name, &new_name)?, |renamed| {
            output::line(format!("renamed @{} to @{}, in {}", renamed.old_name, renamed.name, renamed.path.display()))?;
            print_uncovered(&renamed.old_name, renamed.uncovered.as_deref())
        }),
        Command::Remove { name } => front.print(&engine.remove_connection(&name)?, |removed| {
            output::line(format!("removed @{}, which was {}", removed.name, removed.path.display()))?;
            print_uncovered(&removed.name, removed.uncovered.as_deref())
        }),
        Command::List => front.print(&engine.list_connections()?, |all| print_list(all)),
        Command::Show { name } => {
            let details = engine.show_connection(&name)?;
            details.problems.iter().for_each(|problem| warn!("{problem}"));
            front.print(&details, |details| print_details(details.clone()))
        }
        Command::Test { connection, flags } => {
            let settings = flags.settings(front.secrets())?;
            front
                .print(&engine.test_connection(&connection, settings, &front.control)?, |test| print_test(test.clone()))
        }
    }
}

impl Edit {
    fn request(self, secrets: &Secrets) -> Result<ConnectionEdit> {
        let NewConnection { name, location, database_type, fields, settings, password_is_literal, force: _ } =
            self.saved.connection(self.name, self.url, secrets)?;
        Ok(ConnectionEdit { name, location, database_type, fields, settings, password_is_literal, unset: self.unset })
    }
}

impl SavedFlags {
    fn connection(self, name: String, location: Option<String>, secrets: &Secrets) -> Result<NewConnection> {
        let url_says_where = location.as_ref().is_some_and(|url| !url.contains(SshSettings::LOCAL_PORT));
        if url_says_where && (self.host.is_some() || self.port.is_some()) {
            return Err(Error::usage("--host and --port cannot be used with a URL").hint("write them in the URL"));
        }
        let password_is_literal = self.flags.password_stdin;
        let mut settings = self.flags.settings(secrets)?;
        settings.password = settings.password.or(self.password);
        settings.ssh.password = settings.ssh.password.or(self.ssh_password);
        settings.ssh.passphrase = settings.ssh.passphrase.or(self.ssh_passphrase);
        settings.attributes.extend(Naming::from(self.naming).attributes());
        let mut fields = BTreeMap::from_iter(self.field);
        for (name, value) in [("hostname", self.host), ("port", self.port), ("databaseName", self.database)] {
            if let Some(value) = value {
                fields.insert(name.into(), value);
            }
        }
        Ok(NewConnection {
            name,
            location,
            database_type: self.database_type,
            fields,
            settings,
            password_is_literal,
            force: false,
        })
    }
}

impl ConnectionFlags {
    fn settings(self, secrets: &Secrets) -> Result<ConnectionSettings> {
        let read_if = |is_asked: bool, flag| is_asked.then(|| read_password(flag, secrets)).transpose();
        let settings = ConnectionSettings {
            user: self.user,
            password: read_if(self.password_stdin, "--password-stdin")?,
            dialect: self.dialect,
            driver_class: self.driver_class,
            options: self.option.into_iter().collect(),
            attributes: self.attribute.into_iter().collect(),
            ssh: SshSettings {
                server: self.ssh,
                key: self.ssh_key,
                passphrase: read_if(self.ssh_passphrase_stdin, "--ssh-passphrase-stdin")?,
                password: read_if(self.ssh_password_stdin, "--ssh-password-stdin")?,
            },
        };
        Ok(with_session(settings, self.schema, self.connect_sql))
    }
}

fn read_password(flag: &str, secrets: &Secrets) -> Result<String> {
    let Some(line) = io::stdin().lines().next() else {
        return Err(Error::usage("there is no password on stdin").hint(format!("pipe one in, or leave out {flag}")));
    };
    let password = line.map_err(|cause| Error::failed(format!("cannot read the password: {cause}")))?;
    secrets.add_password(&password);
    Ok(password)
}

fn print_uncovered(name: &str, path: Option<&Path>) -> Result<()> {
    path.map_or(Ok(()), |path| output::line(format!("@{name} is now the connection in {}", path.display())))
}

fn print_fields(all: &ConnectionFields) -> Result<()> {
    let row = |field: ConnectionField| {
        let ConnectionField { name, required, secret, default, choices, .. } = field;
        let flag = match name.as_str() {
            "hostname" => "--host".into(),
            "databaseName" => "--database".into(),
            "username" => "--user".into(),
            "port" | "password" => format!("--{name}"),
            "manualUrl" => "URL".into(),
            _ => format!("--field {name}=…"),
        };
        let mut notes = Vec::new();
        notes.extend(required.then(|| "required".into()));
        notes.extend(secret.then(|| "secret".into()));
        notes.extend((!choices.is_empty()).then(|| choices.join(", ")));
        let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
        [name, flag, or_dash(default.unwrap_or_default()), or_dash(notes.join("; "))]
    };
    output::wide_table(["FIELD", "GIVEN AS", "DEFAULT", "NOTES"], Vec::from_iter(all.fields.iter().cloned().map(row)))
}

fn print_list(connections: &[ConnectionSummary]) -> Result<()> {
    if connections.is_empty() {
        info!("there are no saved connections; run `typehop connection add`, or set PROJECT_HOME to a Hop project");
        return Ok(());
    }
    let mut rows = Vec::new();
    for ConnectionSummary { name, database_type, location, problem, .. } in connections.iter().cloned() {
        if let Some(problem) = problem {
            warn!("@{name}: {problem}");
        }
        rows.push([name, database_type.unwrap_or("-".into()), location.unwrap_or("-".into())]);
    }
    output::wide_table(["NAME", "TYPE", "URL"], rows)
}

fn print_details(details: ConnectionDetails) -> Result<()> {
    let driver = details.driver.map_or("native, so no Java is needed".into(), |driver| {
        let class = driver.class.unwrap_or_else(|| "any that takes the URL".into());
        match (driver.install, driver.version) {
            (Some(install), _) => format!("{class}, not installed: {install}"),
            (None, Some(version)) => format!("{class} {version}"),
            (None, None) => class,
        }
    });
    let mut facts = vec![("name", details.name), ("type", details.database_type), ("url", details.url)];
    facts.extend(details.user.map(|user| ("user", user)));
    facts.extend(details.ssh_servers.into_iter().map(|server| ("ssh", server)));
    facts.push(("driver", driver));
    facts.extend(details.options.iter().map(|(name, value)| ("option", format!("{name}={value}"))));
    facts.extend(details.attributes.iter().map(|(name, value)| ("attribute", format!("{name}={value}"))));
    facts.push(("file", details.path.display().to_string()));
    print_facts(facts)
}

fn print_test(test: ConnectionTest) -> Result<()> {
    output::line(format!("connected to {}", test.connection))?;
    let driver = test.driver.unwrap_or_else(|| "native".into());
    print_facts([("server", test.server), ("driver", driver), ("dialect", test.dialect), ("link", test.link)])?;
    print_facts(test.ssh_servers.into_iter().map(|server| ("ssh", server)))
}

fn print_facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> Result<()> {
    facts.into_iter().try_for_each(|(label, value)| output::line(format!("{label:<10} {value}")))
}
