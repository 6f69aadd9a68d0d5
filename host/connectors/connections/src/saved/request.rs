//! What `connection add` and `edit` are asked to save.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use typehop_connector::redact;

use crate::ConnectionSettings;
use crate::settings::masked;

/// The two requests differ in one field.
macro_rules! request {
    ($(#[$about:meta])* $name:ident { $(#[$about_own:meta])* $own:ident: $type:ty }) => {
        $(#[$about])*
        ///
        /// `Debug` masks its secrets, and its serialised form does not.
        #[derive(Clone, Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// By which a source or a target is `@name`.
            pub name: String,
            /// A URL or a path, in place of a host, a port and a database. A login or an option in it is saved too.
            pub location: Option<String>,
            /// Hop's type of connection, which is a dialect's id. An edit takes only one that extends the saved type,
            /// or that it extends.
            pub database_type: Option<String>,
            /// Under Hop's names: `hostname`, `port`, `databaseName` and the dialect's own.
            pub fields: BTreeMap<String, String>,
            /// `dialect` and `driver_class` are those of a generic connection.
            pub settings: ConnectionSettings,
            /// The password was not typed as a field is, so only a variable that is the whole of it counts as one.
            pub password_is_literal: bool,
            $(#[$about_own])*
            pub $own: $type,
        }

        impl fmt::Debug for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.debug_struct(stringify!($name))
                    .field("name", &self.name)
                    .field("location", &self.location.as_deref().map(redact))
                    .field("database_type", &self.database_type)
                    .field("fields", &masked(&self.fields))
                    .field("settings", &self.settings)
                    .field("password_is_literal", &self.password_is_literal)
                    .field(stringify!($own), &self.$own)
                    .finish()
            }
        }
    };
}

request! {
    /// A connection to save.
    NewConnection {
        /// Whether it may take the place of a connection of the same name.
        force: bool
    }
}

request! {
    /// Changes to a saved connection. What is left out stays as it is.
    ConnectionEdit {
        /// What to take out first: `url`, `host`, `port`, `database`, `user`, `password`, `schema`, `connect-sql`,
        /// `driver-class`, `dialect`, `ssh`, `ssh-key`, `ssh-password`, `option.KEY`, `attribute.KEY` or `field.KEY`.
        unset: Vec<String>
    }
}
