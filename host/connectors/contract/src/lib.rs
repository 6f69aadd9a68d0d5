//! What a connector can do, one trait for each ability: [`Catalog`], [`Source`], [`Sink`] and [`SqlSession`].
//!
//! A [`Connector`] hands out those that it has, and a function takes the narrowest that it needs.

mod catalog;
mod catalog_queries;
mod connection_string;
mod connector;
mod declared_queries;
mod endpoint;
mod family;
mod field;
mod file_options;
pub mod jdbc_url;
mod paths;
mod recognition;
mod registration;
mod repertoire;
mod safeguards;
mod scan;
mod screen;
mod secret_names;
mod secrets;
mod secrets_in_sql;
mod security;
mod server;
mod shown;
mod sink;
mod source;
mod sql;
mod sql_session;
pub mod tagged;
mod trigger_reach;
mod upkeep;
mod vigil;

pub use catalog::Catalog;
pub use catalog_queries::{children_by_query, query_table};
pub use connection_string::{abridged, may_be_connection_string, password_in_user, secrets_in};
pub use connector::{Connector, Versions};
pub use declared_queries::{
    ask, ask_texts, can_list, check_all_listed, enforces_foreign_keys, texts_of, with_parameters,
};
pub use endpoint::{Endpoint, Role, Timeouts};
pub use family::{FamilyCatalog, Fetch, NoFamily, ServerFamily, StandingTransaction, Wrapper};
pub use field::{Field, Inlet};
pub use file_options::{Convention, FileFormat, FileOptions, Inference};
pub use paths::{followed, real_path};
pub use recognition::{Recognised, Recognition, dialect_of_scheme};
pub use registration::{Connectors, DriverStatus, JdbcTerms, LocationForm, Registration, SettingKind};
pub use repertoire::{Repertoire, Repertoires};
pub use safeguards::{Handover, NoSafeguards, Safeguards, StandIn, Undo};
pub use scan::{KeyRange, KeyValue, Scan, TableOrQuery};
pub use screen::{RowScreen, Screen};
pub use secret_names::{MASK, is_secret};
pub use secrets::{quotable_forms, redact, redact_user, scrub};
pub use secrets_in_sql::secrets_in_sql;
pub use security::Security;
pub use server::{ServerSettings, is_plain_server};
pub use shown::{shown, shown_key};
pub use sink::{Publishing, Sink};
pub use source::Source;
pub use sql::column_list;
pub use sql_session::{Reopen, SqlSession, reopening};
pub use trigger_reach::{Trigger, losses_by_counting, mentions, reached_by_triggers};
pub use typehop_environment::Canceller;
pub use typehop_tunnel::{HostAndPort, Tunnel};
pub use upkeep::{Advance, Attachment, ByDialect, Rebuild, Upkeep};
pub use vigil::Vigil;
