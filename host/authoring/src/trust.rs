//! `trusted-keys.toml`: the keys whose signatures the operator accepts. Nothing else ever adds to it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use typehop_findings::{Error, Result};
use typehop_loader::{Search, text_of};

use crate::lock::PluginLock;
use crate::shelf::Shelf;
use crate::signing::{Signature, Signer};
use crate::stored;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrustedKeys {
    format: u32,
    #[serde(default, rename = "key", skip_serializing_if = "Vec::is_empty")]
    keys: Vec<TrustedKey>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TrustedKey {
    name: Option<String>,
    public: Signer,
}

/// A public key that signs plugins.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginKey {
    /// As minisign shows it.
    pub id: String,
    /// What the operator calls it.
    pub name: Option<String>,
    /// In base64.
    pub key: String,
    /// Whether the operator trusts it now.
    pub trusted: bool,
    /// The ids of the installed plugins that it signed.
    pub plugins: Vec<String>,
}

/// Its id, and its name if it has one.
impl std::fmt::Display for PluginKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.name {
            Some(name) => write!(out, "{} ({name})", self.id),
            None => out.write_str(&self.id),
        }
    }
}

impl TrustedKeys {
    pub fn of(search: &Search) -> Result<Self> {
        let repair = "undo the edit, or delete the file and trust the keys again";
        Ok(stored::read(&file_of(search), FORMAT, repair)?.unwrap_or(Self { format: FORMAT, keys: Vec::new() }))
    }

    pub fn has(&self, signer: &Signer) -> bool {
        self.keys.iter().any(|key| key.public == *signer)
    }

    /// The trusted key that made this signature of this file.
    pub fn signer_of(&self, file: &Path, signature: &Signature) -> Result<Signer> {
        let id = signature.key_id();
        let claimed: Vec<&Signer> = self.keys.iter().map(|key| &key.public).filter(|key| key.id() == id).collect();
        if claimed.is_empty() {
            return Err(Error::failed(format!("it is signed with the key {id}, which you do not trust"))
                .hint("get that public key from its author, and run `typehop plugin key trust FILE`"));
        }
        for signer in claimed {
            if signature.is_of(file, signer)? {
                return Ok(signer.clone());
            }
        }
        Err(Error::failed(format!("it does not match its signature by the key {id}")).hint(
            "it was changed after it was signed: get both files again, and if that does not help, tell its author",
        ))
    }

    pub fn describe(&self, signer: &Signer, lock: &PluginLock) -> PluginKey {
        let trusted = self.keys.iter().find(|key| key.public == *signer);
        let signed = lock.plugins.iter().filter(|record| record.signer.as_ref() == Some(signer));
        PluginKey {
            id: signer.id(),
            name: trusted.and_then(|key| key.name.clone()),
            key: signer.base64(),
            trusted: trusted.is_some(),
            plugins: signed.map(|record| record.id.clone()).collect(),
        }
    }

    fn write(&self, search: &Search) -> Result<()> {
        stored::write(&file_of(search), "Written by `typehop plugin key`.", self)
    }
}

fn file_of(search: &Search) -> PathBuf {
    search.folders.home.join("trusted-keys.toml")
}

pub fn list_keys(search: &Search) -> Result<Vec<PluginKey>> {
    let (trusted, lock) = (TrustedKeys::of(search)?, PluginLock::of(search)?);
    Ok(trusted.keys.iter().map(|key| trusted.describe(&key.public, &lock)).collect())
}

/// `key` is a public key's file, which also names it, or its base64 line.
pub fn trust_key(search: &Search, key: &str, name: Option<&str>) -> Result<PluginKey> {
    let (public, file_name) = match Signer::parse(key) {
        Some(public) => (public, None),
        None => (public_key_in(Path::new(key))?, Path::new(key).file_stem().and_then(|stem| stem.to_str())),
    };
    let _turn = Shelf::lock(search)?;
    let (mut trusted, lock) = (TrustedKeys::of(search)?, PluginLock::of(search)?);
    match trusted.keys.iter_mut().find(|key| key.public == public) {
        Some(known) => known.name = name.map(String::from).or(known.name.take()),
        None => trusted.keys.push(TrustedKey { name: name.or(file_name).map(String::from), public: public.clone() }),
    }
    trusted.write(search)?;
    Ok(trusted.describe(&public, &lock))
}

/// Neither the path nor the text is repeated unless the path is a file: either might be a secret key.
fn public_key_in(file: &Path) -> Result<Signer> {
    let hint = "give the .pub file of `typehop plugin key new` or of `minisign -G`, or that file's second line";
    if !file.is_file() {
        return Err(Error::usage("the key is neither a file nor a minisign public key").hint(hint));
    }
    let not_one = || Error::usage(format!("{} does not hold one minisign public key", file.display())).hint(hint);
    Signer::parse(&text_of(file)?).ok_or_else(not_one)
}

/// `key` is an id, a name or the base64 line. What the key signed stays installed.
pub fn withdraw_key(search: &Search, key: &str) -> Result<PluginKey> {
    let _turn = Shelf::lock(search)?;
    let (mut trusted, lock) = (TrustedKeys::of(search)?, PluginLock::of(search)?);
    // minisign leaves out an id's leading zeros.
    let is_id = |id: String| id.trim_start_matches('0').eq_ignore_ascii_case(key.trim_start_matches('0'));
    let is_meant =
        |it: &&TrustedKey| it.name.as_deref() == Some(key) || is_id(it.public.id()) || it.public.base64() == key;
    let meant: Vec<Signer> = trusted.keys.iter().filter(is_meant).map(|it| it.public.clone()).collect();
    let [signer] = &meant[..] else {
        let problem = if meant.is_empty() { "no trusted key is" } else { "several trusted keys are" };
        return Err(Error::failed(format!("{problem} called `{key}`"))
            .hint("give one's id, as `typehop plugin key list` shows it"));
    };
    let withdrawn = PluginKey { trusted: false, ..trusted.describe(signer, &lock) };
    trusted.keys.retain(|it| it.public != *signer);
    trusted.write(search)?;
    for id in &withdrawn.plugins {
        tracing::warn!(
            "plugin `{id}` was signed with it, and is still installed; `typehop plugin remove {id}` deletes it"
        );
    }
    Ok(withdrawn)
}
