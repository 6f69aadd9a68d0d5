//! Brings a plugin from its origin, and checks its checksum and signature before anything is unpacked.

use std::path::Path;
use std::{fs, slice};

use typehop_drivers::{Drivers, Fetcher, InstallOptions, RecordedRepository};
use typehop_environment::{Caller, Environment};
use typehop_findings::{Error, ErrorKind, OrFail, Result};
use typehop_loader::Search;
use typehop_maven::{Coordinate, sha256};
use url::Url;

use super::package::{Archive, Package};
use crate::archive::MOST_BYTES;
use crate::inventory::Inventory;
use crate::origin::Origin;
use crate::signing::{SIGNATURE_EXTENSION, Signature};

const LARGEST_SIGNATURE: u64 = 1 << 20;

/// What every command that installs plugins is given.
pub struct Installer<'a> {
    pub search: Search,
    pub environment: &'a Environment,
    pub caller: &'a Caller,
    /// Cargo's, for a folder.
    pub profile: &'a str,
    pub download: InstallOptions,
    pub require_signature: bool,
    pub allow_signer_change: bool,
}

pub(super) struct Supplier<'a> {
    installer: &'a Installer<'a>,
    pub inventory: &'a Inventory,
    /// Made on first use, so that a file installs whatever Maven's settings say.
    fetcher: Option<Fetcher<'a>>,
    /// Those whose licence has been accepted.
    accepted: Vec<Coordinate>,
}

impl<'a> Supplier<'a> {
    pub fn new(installer: &'a Installer<'a>, inventory: &'a Inventory) -> Self {
        let recorded = inventory.lock.plugins.iter().filter_map(|record| coordinate_of(&record.origin));
        Self { installer, inventory, fetcher: None, accepted: recorded.map(|(artifact, _)| artifact.clone()).collect() }
    }

    /// Shows the licences of all the coordinates among these before it accepts any.
    pub fn accept_licenses<'o>(&mut self, origins: impl IntoIterator<Item = &'o Origin>) -> Result<()> {
        let mut open: Vec<_> = origins.into_iter().filter_map(coordinate_of).collect();
        open.retain(|(artifact, _)| !self.accepted.contains(artifact));
        if !open.is_empty() {
            self.fetcher()?.accept_licenses(&open)?;
            self.accepted.extend(open.into_iter().map(|(artifact, _)| artifact.clone()));
        }
        Ok(())
    }

    /// `pin` is the SHA-256 that its archive must have.
    pub fn package(&mut self, origin: &Origin, pin: Option<&str>) -> Result<Package> {
        let pin = pin.map(parse_checksum).transpose()?;
        let Origin::Folder(folder) = origin else {
            let archive = self.archive(origin)?;
            return self.checked(archive, pin.as_deref());
        };
        if pin.is_some() || self.installer.require_signature {
            return Err(Error::usage(format!("{origin} is a folder, which has no checksum and no signature"))
                .hint("give an archive, as `typehop plugin pack` makes"));
        }
        Package::of_folder(folder, self.installer.profile, self.installer.environment)
    }

    pub fn checked(&self, archive: Archive, pin: Option<&str>) -> Result<Package> {
        let Archive { origin, sha256, signature, scratch } = &archive;
        if let Some(pin) = pin.filter(|pin| !pin.eq_ignore_ascii_case(sha256)) {
            return Err(Error::failed(format!("checksum mismatch: {origin} has SHA-256 {sha256}, and not {pin}"))
                .hint("nothing was installed; check the address and the checksum with the plugin's author"));
        }
        let signer = match signature {
            Some(signature) => {
                let signer = self.inventory.trusted.signer_of(&scratch.path().join(Archive::FILE), signature);
                Some(signer.map_err(|error| error.within(origin))?)
            }
            None if self.installer.require_signature => {
                return Err(Error::failed(format!(
                    "{origin} is not signed: no .{SIGNATURE_EXTENSION} file is beside it"
                ))
                .hint("ask its author to sign it, or leave out ⟨option:require-signature⟩"));
            }
            None => None,
        };
        let mut package = Package::of_archive(archive)?;
        package.pinned = pin.is_some();
        package.signer = signer;
        Ok(package)
    }

    /// With its signature, if it has one. Neither is checked yet.
    pub fn archive(&mut self, origin: &Origin) -> Result<Archive> {
        self.installer.caller.interrupt.check()?;
        self.accept_licenses(slice::from_ref(origin))?;
        match origin {
            Origin::File(file) | Origin::Folder(file) => private_copy(file, origin.clone(), signature_beside(file)?),
            Origin::Url { url, lost_query } => {
                let maven = self.fetcher()?.repositories(None)?;
                let file = maven
                    .download_url(url)
                    .map_err(|error| if *lost_query { for_want_of_query(error) } else { error })?;
                let signature = maven.read_url_if_there(&signature_url(url))?;
                private_copy(file.path(), origin.clone(), signature.filter(|bytes| !is_other_page(bytes)))
            }
            Origin::Maven { artifact, repository } => {
                let fetcher = self.fetcher()?;
                let download = fetcher.download(artifact, repository.as_ref())?;
                let maven = fetcher.repositories(repository.as_ref())?.narrowed_to(&download.origin);
                let signature = maven.read_beside(&download.artifact, SIGNATURE_EXTENSION)?;
                let repository = RecordedRepository { address: download.origin, declared_as: download.declared_as };
                let origin = Origin::Maven { artifact: download.artifact, repository: Some(repository) };
                private_copy(&download.path, origin, signature)
            }
        }
    }

    pub fn fetcher(&mut self) -> Result<&mut Fetcher<'a>> {
        let Installer { search, environment, download, caller, .. } = self.installer;
        let fetcher = match self.fetcher.take() {
            Some(fetcher) => fetcher,
            None => Drivers::new(environment, &search.open())?.fetcher(download, caller)?,
        };
        Ok(self.fetcher.insert(fetcher))
    }
}

fn coordinate_of(origin: &Origin) -> Option<(&Coordinate, Option<&RecordedRepository>)> {
    match origin {
        Origin::Maven { artifact, repository } => Some((artifact, repository.as_ref())),
        _ => None,
    }
}

/// No login of a repository stands in for a token in the query.
fn for_want_of_query(mut error: Error) -> Error {
    match error.kind {
        ErrorKind::Interrupted => return error,
        ErrorKind::Denied => error.hints.clear(),
        _ => {}
    }
    error.hint("its URL had a query, which is not recorded: give the full URL to `typehop plugin install`")
}

fn parse_checksum(text: &str) -> Result<String> {
    let digits = text.trim().trim_start_matches("sha256:");
    if digits.len() != 64 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Error::usage(format!("`{text}` is not a SHA-256 checksum"))
            .hint("give its 64 hexadecimal digits, as `sha256sum` and `typehop plugin pack` print them"));
    }
    Ok(digits.to_lowercase())
}

fn signature_url(archive: &Url) -> Url {
    let mut url = archive.clone();
    url.set_path(&format!("{}.{SIGNATURE_EXTENSION}", archive.path()));
    url
}

/// Some sites answer every address: with a web page, or with the archive that the query names.
fn is_other_page(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"<") || bytes.starts_with(b"PK")
}

fn signature_beside(archive: &Path) -> Result<Option<Vec<u8>>> {
    let file = archive.with_added_extension(SIGNATURE_EXTENSION);
    if !file.exists() {
        return Ok(None);
    }
    refuse_larger(&file, &file.display(), LARGEST_SIGNATURE)?;
    fs::read(&file).map(Some).or_fail(|| format!("cannot read {}", file.display()))
}

fn private_copy(file: &Path, origin: Origin, signature: Option<Vec<u8>>) -> Result<Archive> {
    refuse_larger(file, &origin, MOST_BYTES)?;
    let signature =
        signature.map(|bytes| Signature::parse(&bytes)).transpose().map_err(|error| error.within(&origin))?;
    let scratch = tempfile::tempdir().or_fail(|| "cannot make a temporary folder".into())?;
    let copy = scratch.path().join(Archive::FILE);
    let sha256 = fs::copy(file, &copy).and_then(|_| sha256(&copy)).or_fail(|| format!("cannot read {origin}"))?;
    Ok(Archive { origin, sha256, signature, scratch })
}

fn refuse_larger(file: &Path, name: &dyn std::fmt::Display, limit: u64) -> Result<()> {
    if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(
            Error::failed(format!("{name} has more than {} MB", limit >> 20)).hint("check that it is the right file")
        );
    }
    Ok(())
}
