//! The flags of every command with a SOURCE or a TARGET.

use std::path::PathBuf;

use clap::Args;
use typehop::request::{ConnectionSettings, Naming, SourceEnd, SshSettings, TargetEnd};

use super::files::{SourceFileFlags, TargetFileFlags};
use super::pair;

macro_rules! end_flags {
    ($name:ident, $end:literal, $heading:literal, $password_variable:literal, $files:ty) => {
        #[derive(Args)]
        #[command(next_help_heading = $heading)]
        pub struct $name {
            #[arg(id = concat!($end, "-user"), long = concat!($end, "-user"), value_name = "NAME")]
            #[arg(help = concat!("Log in as this user; the password is read from ", $password_variable))]
            user: Option<String>,
            /// A driver property; repeat for more
            #[arg(id = concat!($end, "-option"), long = concat!($end, "-option"), value_name = "KEY=VALUE", value_parser = pair)]
            options: Vec<(String, String)>,
            /// A connection attribute, such as SUPPORTS_TIMESTAMP_DATA_TYPE=N; repeat for more
            #[arg(id = concat!($end, "-attribute"), long = concat!($end, "-attribute"), value_name = "KEY=VALUE", value_parser = pair)]
            attributes: Vec<(String, String)>,
            /// The schema of tables that are named without one
            #[arg(id = concat!($end, "-schema"), long = concat!($end, "-schema"), value_name = "NAME")]
            schema: Option<String>,
            /// Statements to run once connected, separated by `;`
            #[arg(id = concat!($end, "-connect-sql"), long = concat!($end, "-connect-sql"), value_name = "SQL")]
            connect_sql: Option<String>,
            /// The dialect, if it is not the one that the URL implies
            #[arg(id = concat!($end, "-dialect"), long = concat!($end, "-dialect"), value_name = "DIALECT")]
            dialect: Option<String>,
            /// The JDBC driver's class, if it is not the dialect's
            #[arg(id = concat!($end, "-driver-class"), long = concat!($end, "-driver-class"), value_name = "CLASS")]
            driver_class: Option<String>,
            /// Reach it through a tunnel to this SSH server
            #[arg(id = concat!($end, "-ssh"), long = concat!($end, "-ssh"), value_name = "[USER@]HOST[:PORT]")]
            ssh: Option<String>,
            /// The private key for that server [default: as ssh chooses]
            #[arg(id = concat!($end, "-ssh-key"), long = concat!($end, "-ssh-key"), value_name = "FILE")]
            ssh_key: Option<PathBuf>,
            #[command(flatten)]
            files: $files,
        }

        impl $name {
            fn settings(&self) -> ConnectionSettings {
                let settings = ConnectionSettings {
                    user: self.user.clone(),
                    password: None,
                    dialect: self.dialect.clone(),
                    driver_class: self.driver_class.clone(),
                    options: self.options.iter().cloned().collect(),
                    attributes: self.attributes.iter().cloned().collect(),
                    ssh: SshSettings { server: self.ssh.clone(), key: self.ssh_key.clone(), ..SshSettings::default() },
                };
                with_session(settings, self.schema.clone(), self.connect_sql.clone())
            }
        }
    };
}

end_flags!(SourceFlags, "source", "Source connection", "TYPEHOP_SOURCE_PASSWORD", SourceFileFlags);
end_flags!(TargetFlags, "target", "Target connection", "TYPEHOP_TARGET_PASSWORD", TargetFileFlags);

impl SourceFlags {
    pub fn skipped_columns(&self) -> Vec<String> {
        self.files.skip_column.clone()
    }

    pub fn at(self, location: String) -> SourceEnd {
        SourceEnd { location, connection: self.settings(), file: self.files.into(), slice: None }
    }
}

impl TargetFlags {
    pub fn at(self, location: String, naming: Naming) -> TargetEnd {
        let TargetFileFlags { target_format, target_delimiter, .. } = self.files;
        let format = target_format.map(Into::into);
        TargetEnd {
            location,
            connection: self.settings(),
            naming,
            format,
            delimiter: target_delimiter,
            file: self.files.options(),
        }
    }
}

/// Two attributes have flags of their own.
pub fn with_session(
    mut settings: ConnectionSettings,
    schema: Option<String>,
    sql: Option<String>,
) -> ConnectionSettings {
    if let Some(schema) = schema {
        settings.attributes.insert(ConnectionSettings::SCHEMA.into(), schema);
    }
    if let Some(sql) = sql {
        settings.attributes.insert(ConnectionSettings::CONNECT_SQL.into(), sql);
    }
    settings
}
