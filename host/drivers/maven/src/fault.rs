//! Why one repository did not give a file.

use std::fmt::{self, Display};
use std::io;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RepositoryFault {
    Absent,
    /// It has none of the wanted versions; these are its newest.
    Lists(String),
    Status(u16),
    /// 401 or 403, and whether a login was sent.
    Denied {
        status: u16,
        logged_in: bool,
    },
    /// Its login in `settings.xml` cannot be made out, so it is not asked.
    Login(String),
    Certificate(String),
    TimedOut,
    Unreachable(String),
    Proxy(String),
    /// The connection broke before the answer was whole.
    Broken(String),
    /// The caller asked to stop.
    Interrupted,
    NotCached,
    TooLarge(u64),
    Checksum(String),
    /// Our own cache cannot be read or written, which is no repository's fault.
    Cache(String),
    Other(String),
}

impl RepositoryFault {
    pub fn cache(error: io::Error) -> Self {
        Self::Cache(error.to_string())
    }

    /// Whether asking again in a moment may help.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Status(429 | 500..) | Self::Broken(_))
    }

    /// Whether every other file would meet the same fate.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Certificate(_) | Self::TimedOut | Self::Unreachable(_) | Self::Proxy(_))
    }

    /// An object store refuses a file that it lacks, and so does a link that was signed for another file.
    pub fn may_mean_absent(&self) -> bool {
        matches!(self, Self::Absent | Self::Denied { .. } | Self::Status(400) | Self::TooLarge(_))
    }

    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::Absent | Self::Lists(_) => "check the version, or name a repository that has it with ⟨option:repo⟩",
            Self::Denied { logged_in: true, .. } => {
                "check the user name and password, or the token, and what they may read"
            }
            Self::Login(_) => {
                "correct that <server>; ${env.NAME} in it stands for a variable, which may hold the password"
            }
            Self::Denied { .. } => {
                "put a login in a <server> of Maven's settings.xml, and name it with ⟨option:repo⟩ ID::URL"
            }
            Self::Certificate(_) => {
                "add its authority to the system's certificates, or name a PEM file in SSL_CERT_FILE"
            }
            Self::TimedOut => "try again, or wait longer with ⟨option:timeout⟩",
            Self::Unreachable(_) => "check the address and the network; behind a proxy, set HTTPS_PROXY",
            Self::Proxy(_) => "check the proxy in Maven's settings.xml, or in HTTPS_PROXY and HTTP_PROXY",
            Self::NotCached => "run once without ⟨option:offline⟩, with the same repository, to fill the cache",
            Self::Checksum(_) => "nothing was installed; try again, and if it persists tell the repository's owner",
            Self::Cache(_) => "set TYPEHOP_HOME to a folder that you can write to, on a disk with room",
            Self::Status(_) | Self::Broken(_) => "try again later, or use a mirror with ⟨option:repo⟩",
            Self::Interrupted | Self::TooLarge(_) | Self::Other(_) => return None,
        })
    }
}

impl Display for RepositoryFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => write!(out, "not found (404)"),
            Self::Lists(versions) => write!(out, "no version fits; the newest that it lists: {versions}"),
            Self::Status(status) => write!(out, "the server answered {status}"),
            Self::Denied { status: 401, logged_in: false } => write!(out, "authentication is required (401)"),
            Self::Denied { status: 401, .. } => write!(out, "authentication failed (401): the login was refused"),
            Self::Denied { status, .. } => write!(out, "access is forbidden ({status})"),
            Self::Certificate(cause) => write!(out, "its TLS certificate is not trusted: {cause}"),
            Self::TimedOut => write!(out, "timed out"),
            Self::Unreachable(cause) => write!(out, "cannot connect: {cause}"),
            Self::Proxy(cause) => write!(out, "the proxy failed: {cause}"),
            Self::Broken(cause) => write!(out, "the download was interrupted: {cause}"),
            Self::Interrupted => write!(out, "interrupted"),
            Self::NotCached => write!(out, "not in the cache, and not asked because this run is offline"),
            Self::TooLarge(limit) => write!(out, "the file is larger than the limit of {} MiB", limit >> 20),
            Self::Checksum(problem) => write!(out, "checksum {problem}"),
            Self::Cache(cause) => write!(out, "cannot use the cache: {cause}"),
            Self::Login(problem) | Self::Other(problem) => out.write_str(problem),
        }
    }
}

impl From<ureq::Error> for RepositoryFault {
    fn from(error: ureq::Error) -> Self {
        use io::ErrorKind as Kind;
        let tls = |error: &rustls::Error| match error {
            rustls::Error::InvalidCertificate(cause) => Self::Certificate(cause.to_string()),
            other => Self::Other(format!("TLS failed: {other}")),
        };
        match error {
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::Rustls(error) => tls(&error),
            ureq::Error::ConnectProxyFailed(cause) => Self::Proxy(cause),
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => Self::Unreachable(error.to_string()),
            ureq::Error::Io(error) => match (error.get_ref().and_then(|cause| cause.downcast_ref()), error.kind()) {
                (Some(cause), _) => tls(cause),
                (_, Kind::TimedOut) => Self::TimedOut,
                (_, Kind::UnexpectedEof | Kind::ConnectionReset | Kind::ConnectionAborted | Kind::BrokenPipe) => {
                    Self::Broken(error.to_string())
                }
                _ => Self::Unreachable(error.to_string()),
            },
            other => Self::Other(other.to_string()),
        }
    }
}
