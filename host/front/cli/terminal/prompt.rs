use std::io::{self, IsTerminal, Write};

use console::Term;
use typehop::front::printable;
use typehop::{Error, Result};

/// Anything but a yes is a no.
pub fn confirm(question: &str) -> bool {
    let mut answer = String::new();
    let asked =
        write!(io::stderr(), "{} [y/N] ", printable(question)).and_then(|()| io::stdin().read_line(&mut answer));
    asked.is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// It is not echoed. `None` if there is no terminal to ask at.
pub fn password(question: &str) -> Result<Option<String>> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Ok(None);
    }
    let asked = write!(io::stderr(), "{} ", printable(question)).and_then(|()| Term::stderr().read_secure_line());
    asked.map(Some).map_err(|cause| Error::failed(format!("cannot read the password: {cause}")))
}
