//! Where a plugin comes from.

use std::fmt::{self, Display};
use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};
use typehop_drivers::RecordedRepository;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::MANIFEST_FILE;
use typehop_maven::{Coordinate, public_part};
use url::{Position, Url};

use crate::project::PluginProject;

/// It is shown and stored without a URL's login and query.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) enum Origin {
    File(PathBuf),
    Folder(PathBuf),
    Url {
        url: Url,
        /// It had a query when it was given, which its record lacks.
        lost_query: bool,
    },
    /// The repository is known once the archive has been downloaded.
    Maven {
        artifact: Coordinate,
        repository: Option<RecordedRepository>,
    },
}

impl Origin {
    /// What an operator gives.
    pub fn parse(source: &Path) -> Result<Self> {
        match source.to_str() {
            _ if source.is_dir() || (source.ends_with(MANIFEST_FILE) && source.exists()) => {
                PluginProject::locate(source).map(Self::Folder)
            }
            // A link is not followed: it may come to point at a later version.
            _ if source.exists() => {
                path::absolute(source).map(Self::File).or_fail(|| format!("cannot read {}", source.display()))
            }
            Some(text) if text.contains("://") => match Url::parse(text) {
                Ok(url) if url.scheme() == "file" => Self::parse(&url.to_file_path().map_err(|()| not_a_url())?),
                _ => Self::url(text, false),
            },
            // A login before a host, with no scheme.
            Some(text) if text.contains(':') && text.contains('@') => Err(not_a_url()),
            Some(text) if is_coordinate(text) => Self::coordinate(text, None),
            _ => Err(Error::usage(format!("{} does not exist", source.display()))
                .hint("give an archive, a plugin's folder, a URL or GROUP:ARTIFACT:VERSION")),
        }
    }

    /// What the manifest of a plugin from here gives under `[sources]`. It never leads from a server to this machine's
    /// files, nor from an archive to a folder, whose build would be run.
    pub fn join(&self, text: &str) -> Result<Self> {
        let joined = match self {
            _ if text.contains("://") => return Self::url(text, false),
            _ if is_coordinate(text) => return Self::coordinate(text, None),
            Self::Url { url, .. } => return Self::url(url.join(text).map_err(|_| not_a_url())?.as_str(), false),
            Self::Maven { .. } => None,
            Self::File(file) => Some(file.with_file_name("").join(text)).filter(|path| !path.is_dir()),
            Self::Folder(folder) => Some(folder.join(text)),
        };
        match joined {
            Some(folder) if folder.is_dir() => PluginProject::locate(&folder).map(Self::Folder),
            Some(file) => Ok(Self::File(file)),
            None => Err(Error::failed(format!("`{text}` cannot be followed from {self}"))
                .hint("give that plugin in the same command")),
        }
    }

    fn url(text: &str, lost_query: bool) -> Result<Self> {
        // A password with an unescaped `/` may pass for a port and a path.
        let is_cut_login = |url: &Url| url.port().is_some() && url[Position::BeforePath..].contains('@');
        let is_sound = |url: &Url| matches!(url.scheme(), "http" | "https") && !is_cut_login(url);
        Url::parse(text).ok().filter(is_sound).map(|url| Self::Url { url, lost_query }).ok_or_else(not_a_url)
    }

    fn coordinate(text: &str, repository: Option<RecordedRepository>) -> Result<Self> {
        let artifact: Coordinate = text.parse()?;
        let has_extension = text.matches(':').count() > 2;
        Ok(Self::Maven { artifact: if has_extension { artifact } else { artifact.with_extension("zip")? }, repository })
    }

    /// That of its archive.
    pub fn file_name(&self) -> Option<String> {
        match self {
            Self::File(file) => Some(file.file_name()?.to_string_lossy().into_owned()),
            Self::Folder(_) => None,
            Self::Url { url, .. } => url.path_segments()?.next_back().map(String::from),
            Self::Maven { artifact, .. } => Some(artifact.file_name()),
        }
    }

    pub fn repository(&self) -> Option<&str> {
        match self {
            Self::Maven { repository: Some(repository), .. } => Some(&repository.address),
            _ => None,
        }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Url { .. } | Self::Maven { .. })
    }
}

fn is_coordinate(text: &str) -> bool {
    text.matches(':').count() >= 2
}

/// The text is not repeated: a password in a malformed URL cannot be told from the rest.
fn not_a_url() -> Error {
    Error::usage("a plugin's URL is not valid")
        .hint("write https://HOST/PATH or http://HOST/PATH")
        .hint("in a login write `/`, `?` and `#` as %2F, %3F and %23, and in a path `@` as %40")
}

impl Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) | Self::Folder(path) => path.display().fmt(out),
            Self::Url { url, .. } => public_part(url).fmt(out),
            Self::Maven { artifact, .. } => artifact.fmt(out),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    file: Option<PathBuf>,
    folder: Option<PathBuf>,
    url: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    had_query: bool,
    coordinate: Option<String>,
    repository: Option<String>,
    declared_as: Option<String>,
}

impl From<Origin> for Stored {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::File(file) => Self { file: Some(file), ..Self::default() },
            Origin::Folder(folder) => Self { folder: Some(folder), ..Self::default() },
            Origin::Url { url, lost_query } => {
                Self { url: Some(public_part(&url)), had_query: lost_query || url.query().is_some(), ..Self::default() }
            }
            Origin::Maven { artifact, repository } => {
                let (repository, declared_as) =
                    repository.map_or((None, None), |it| (Some(it.address), it.declared_as));
                Self { coordinate: Some(artifact.to_string()), repository, declared_as, ..Self::default() }
            }
        }
    }
}

impl TryFrom<Stored> for Origin {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let Stored { file, folder, url, had_query, coordinate, repository, declared_as } = stored;
        let repository = repository.map(|address| RecordedRepository { address, declared_as });
        let origin = match (file, folder, url, coordinate) {
            (Some(file), None, None, None) => Ok(Self::File(file)),
            (None, Some(folder), None, None) => Ok(Self::Folder(folder)),
            (None, None, Some(url), None) => Self::url(&url, had_query),
            (None, None, None, Some(coordinate)) => Self::coordinate(&coordinate, repository),
            _ => Err(Error::failed("an origin has one of file, folder, url and coordinate")),
        };
        origin.map_err(|error| error.message)
    }
}
