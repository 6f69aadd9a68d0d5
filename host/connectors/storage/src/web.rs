//! A file on the web. It is only ever fetched whole, since a signed address allows nothing else.

use std::error::Error as _;
use std::fmt::{self, Display};
use std::io::Write;
use std::sync::Arc;

use reqwest::Client;
use typehop_environment::Interrupt;
use typehop_findings::{Error, OrFail, Result};
use url::{Position, Url};

use crate::blob::Blob;
use crate::network::{LONGEST_SILENCE, Network};

pub fn is_on_web(location: &str) -> bool {
    ["https://", "http://"].iter().any(|scheme| location.starts_with(scheme))
}

#[derive(Clone)]
pub struct WebFile {
    url: Url,
    network: Network,
}

impl WebFile {
    /// Nothing is contacted.
    pub fn at(location: &str, interrupt: &Arc<Interrupt>) -> Result<Blob> {
        let url = Url::parse(location).map_err(|cause| Error::usage(format!("the URL is not valid: {cause}")))?;
        Ok(Blob::on_web(Self { url, network: Network::new(interrupt)? }))
    }

    pub(crate) fn path(&self) -> &str {
        self.url.path()
    }

    pub(crate) fn download(&self, into: &mut dyn Write) -> Result<()> {
        let failed = |cause| self.failure(cause);
        let client = Client::builder().read_timeout(LONGEST_SILENCE).https_only(self.url.scheme() == "https");
        let client = client.user_agent("typehop").build().map_err(failed)?;
        let answer = self.network.wait(async { client.get(self.url.clone()).send().await?.error_for_status() })?;
        let mut answer = answer.map_err(failed)?;
        while let Some(piece) = self.network.wait(answer.chunk())?.map_err(failed)? {
            into.write_all(&piece).or_fail(|| format!("cannot put {self} in a temporary file"))?;
        }
        Ok(())
    }

    fn failure(&self, cause: reqwest::Error) -> Error {
        let cause = cause.without_url();
        let root = std::iter::successors(cause.source(), |&cause| cause.source()).last().unwrap_or(&cause);
        Error::failed(format!("cannot fetch {self}: {root}")).hint("check the address, and that the server is up")
    }
}

/// Without its login and its query, which may be secret.
impl Display for WebFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}://{}", self.url.scheme(), &self.url[Position::BeforeHost..Position::AfterPath])
    }
}
