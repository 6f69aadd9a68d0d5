//! A repository's address, kept apart from its login so that no message can show a password.

use std::fmt::{self, Display};
use std::path;
use std::sync::OnceLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use typehop_findings::{Error, Result};
use ureq::http::{HeaderName, HeaderValue};
use url::Url;

use crate::fault::RepositoryFault;

pub type Header = (HeaderName, HeaderValue);

#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: String,
}

impl Login {
    pub fn header(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password)))
    }
}

#[derive(Clone)]
pub struct Repository {
    /// Its name in `settings.xml`; empty if it has none.
    pub id: String,
    /// The id of the repository of `settings.xml` that it is, or mirrors. Central itself has none.
    pub declared_as: Option<String>,
    /// Has no login, and ends in a slash.
    pub url: Url,
    pub login: Option<Login>,
    /// The `httpHeaders` of its server, such as a token.
    pub headers: Vec<Header>,
    /// Set once it is plain that asking again would only waste another wait.
    pub down: OnceLock<RepositoryFault>,
}

impl Repository {
    pub fn central() -> Result<Self> {
        Self::new("central", &maven_toolbox::Resolver::default().repository.base_url)
    }

    /// `URL` or `ID::URL`, as on Maven's command line.
    pub fn parse(text: &str) -> Result<Self> {
        match text.split_once("::") {
            Some((id, address)) if !id.contains([':', '/']) => Self::new(id, address),
            _ => Self::new("", text),
        }
    }

    /// `address` is an https, http or file URL, or the path of a folder.
    pub fn new(id: &str, address: &str) -> Result<Self> {
        // The address is not repeated: a password in a malformed one cannot be told from the rest.
        let invalid = |problem: &dyn Display| {
            Error::usage(format!("a repository's address is not valid: {problem}"))
                .hint("write https://HOST/PATH, http://HOST/PATH, file:///PATH or the path of a folder")
                .hint("in a login before the host, write `/`, `?` and `#` as %2F, %3F and %23")
        };
        let mut url = if address.contains("://") || address.starts_with("file:") {
            Url::parse(address).map_err(|cause| invalid(&cause))?
        } else {
            let folder = path::absolute(address).ok().filter(|folder| folder.is_dir());
            let url = folder.and_then(|folder| Url::from_directory_path(folder).ok());
            url.ok_or_else(|| invalid(&"it is neither a URL nor a folder"))?
        };
        if !matches!(url.scheme(), "https" | "http" | "file") {
            return Err(invalid(&"its scheme is not supported"));
        }
        if url.query().is_some() || url.fragment().is_some() || (url.scheme() != "file" && url.path().contains('@')) {
            return Err(invalid(&"it has `?`, `#` or `@` after the host"));
        }
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty() || url.password().is_some())
            .then(|| Login { user: decode(url.username()), password: decode(url.password().unwrap_or_default()) });
        // These fail only for file URLs, which have no login.
        _ = url.set_username("");
        _ = url.set_password(None);
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { id: id.into(), declared_as: None, url, login, headers: Vec::new(), down: OnceLock::new() })
    }

    pub fn is_folder(&self) -> bool {
        self.url.scheme() == "file"
    }
}

impl Display for Repository {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url.fmt(out)
    }
}
