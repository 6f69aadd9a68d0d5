//! A file at an address of its own, in no repository's layout. It is never cached, since it may change.

use std::fs;

use tempfile::NamedTempFile;
use typehop_environment::Interrupt;
use typehop_findings::{Error, ErrorKind, OrFail, Result};
use url::{Position, Url};

use crate::client::Maven;
use crate::fault::RepositoryFault;
use crate::progress::DownloadProgress;
use crate::repository::Repository;
use crate::store::FileRole;

impl Maven {
    /// Its login is the URL's own, or else that of a repository whose address it starts with.
    pub fn download_url(&self, url: &Url) -> Result<NamedTempFile> {
        let progress = DownloadProgress::new(&self.caller);
        let fetched = self.store.get_uncached(&self.site_of(url)?, &without_login(url), FileRole::Artifact(&progress));
        fetched.map_err(|fault| failure(url, &fault))
    }

    /// A small file that a site need not have.
    pub fn read_url_if_there(&self, url: &Url) -> Result<Option<Vec<u8>>> {
        match self.store.get_uncached(&self.site_of(url)?, &without_login(url), FileRole::Metadata) {
            Ok(file) => fs::read(&file).map(Some).or_fail(|| format!("cannot read {}", file.path().display())),
            Err(fault) if fault.may_mean_absent() => Ok(None),
            Err(fault) => Err(failure(url, &fault)),
        }
    }

    fn site_of(&self, url: &Url) -> Result<Repository> {
        let site = Repository::new("", &url[..Position::BeforePath])?;
        let known = self.repositories.iter().find(|repository| url.as_str().starts_with(repository.url.as_str()));
        Ok(known.cloned().unwrap_or(site))
    }
}

/// The address without the parts that may be secret: the login, and the query, in which a token may have any name.
pub fn public_part(url: &Url) -> String {
    without_login(url)[..Position::AfterPath].into()
}

fn without_login(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that can have no login.
    _ = url.set_username("");
    _ = url.set_password(None);
    url
}

fn failure(url: &Url, fault: &RepositoryFault) -> Error {
    let hint = match fault {
        RepositoryFault::Interrupted => return Interrupt::error(),
        RepositoryFault::Absent => Some("check the address"),
        RepositoryFault::NotCached => Some("leave out ⟨option:offline⟩, or give a file"),
        RepositoryFault::Status(_) | RepositoryFault::Broken(_) => Some("try again later"),
        other => other.hint(),
    };
    let error = Error::failed(format!("cannot download {}: {fault}", public_part(url)));
    let error = if matches!(fault, RepositoryFault::Denied { .. }) { error.of_kind(ErrorKind::Denied) } else { error };
    hint.into_iter().fold(error, Error::hint)
}
