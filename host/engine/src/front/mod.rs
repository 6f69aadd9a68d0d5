//! What a program needs that, like the command line, is a whole front to the engine.

mod secrets;

pub use secrets::{Secrets, holds_login, is_doubtful};
pub use typehop_connector::{MASK, abridged, is_secret, redact};
pub use typehop_file_connector::panic_will_be_caught;
pub use typehop_jdbc_connector::exit_through_java;
pub use typehop_loader::{TRIAL_SURVIVED, plugin_on_this_thread, try_library};
pub use typehop_text::{is_unprintable, printable, spell_options};
