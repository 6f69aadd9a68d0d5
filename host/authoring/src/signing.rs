//! Keys and signatures in minisign's formats.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use minisign::{KeyAlgorithm, KeyPair, PublicKey, SecretKey, SecretKeyBox, SignatureBox};
use serde::{Deserialize, Serialize};
use typehop_environment::variables::TYPEHOP_KEY_PASSWORD;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::text_of;

use crate::stored::write_whole;

/// A signature lies beside its archive, under the archive's name with this added.
pub(crate) const SIGNATURE_EXTENSION: &str = "minisig";

/// A public key. It is stored as its base64 line.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Signer(PublicKey);

impl Signer {
    /// `text` is a `.pub` file's, or only its last line.
    pub fn parse(text: &str) -> Option<Self> {
        let mut keys = text.lines().filter_map(|line| PublicKey::from_base64(line).ok());
        // Of several, it is not plain which is meant.
        match (keys.next(), keys.next()) {
            (Some(key), None) => Some(Self(key)),
            _ => None,
        }
    }

    pub fn id(&self) -> String {
        key_id(self.0.keynum())
    }

    pub fn base64(&self) -> String {
        self.0.to_base64()
    }
}

impl TryFrom<String> for Signer {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("this is not a minisign public key")
    }
}

impl From<Signer> for String {
    fn from(signer: Signer) -> Self {
        signer.base64()
    }
}

/// As minisign shows it.
fn key_id(number: &[u8]) -> String {
    number.iter().rev().map(|byte| format!("{byte:02X}")).collect()
}

pub(crate) struct Signature(SignatureBox);

impl Signature {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        SignatureBox::from_string(&typehop_text::decode_lossy(bytes).0).map(Self).map_err(|cause| {
            Error::failed(format!("its signature cannot be read: {cause}"))
                .hint(format!("get its .{SIGNATURE_EXTENSION} file again, or tell its author"))
        })
    }

    /// The key that it claims to be made with.
    pub fn key_id(&self) -> String {
        key_id(self.0.keynum())
    }

    pub fn is_of(&self, file: &Path, signer: &Signer) -> Result<bool> {
        let data = File::open(file).or_fail(|| format!("cannot read {}", file.display()))?;
        let (quiet, prints_data, allows_legacy) = (true, false, true);
        Ok(minisign::verify(&signer.0, &self.0, data, quiet, prints_data, allows_legacy).is_ok())
    }
}

pub(crate) struct SigningKey(SecretKey);

impl SigningKey {
    pub fn read(file: &Path, password: Option<&str>) -> Result<Self> {
        let text = text_of(file)?;
        if let Ok(key) = SecretKey::from_unencrypted_box(SecretKeyBox::from(text.clone())) {
            return Ok(Self(key));
        }
        if !is_encrypted(&text) {
            return Err(Error::usage(format!("{} is not a minisign secret key", file.display()))
                .hint("give the .key file of `typehop plugin key new`, or of `minisign -G`"));
        }
        let hint = format!("put its password in {TYPEHOP_KEY_PASSWORD}");
        let Some(password) = password else {
            return Err(Error::usage(format!("{} is encrypted", file.display())).hint(hint));
        };
        let opened = SecretKey::from_box(SecretKeyBox::from(text), Some(password.into()));
        opened.map(Self).or_fail(|| format!("cannot open {}", file.display())).map_err(|error| error.hint(hint))
    }

    pub fn id(&self) -> String {
        key_id(self.0.keynum())
    }

    /// Writes the signature beside the archive, and gives its path. `comment` is signed with it.
    pub fn sign(&self, archive: &Path, comment: &str) -> Result<PathBuf> {
        let cannot_sign = || format!("cannot sign {}", archive.display());
        let data = File::open(archive).or_fail(cannot_sign)?;
        let signature = minisign::sign(None, &self.0, data, Some(comment), None).or_fail(cannot_sign)?;
        let file = archive.with_added_extension(SIGNATURE_EXTENSION);
        write_whole(&file, &signature.to_bytes()).map(|()| file)
    }
}

/// Whether the file is a secret key that needs a password.
pub fn is_encrypted_key(file: &Path) -> bool {
    text_of(file).is_ok_and(|text| is_encrypted(&text))
}

fn is_encrypted(text: &str) -> bool {
    let bytes = text.lines().nth(1).and_then(|line| BASE64_STANDARD.decode(line.trim()).ok());
    bytes.is_some_and(|bytes| SecretKey::from_bytes(&bytes).is_ok_and(|key| key.is_encrypted()))
}

/// A new pair of keys for signing plugins.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KeyMade {
    /// As minisign shows it.
    pub id: String,
    /// The public key, in base64.
    pub key: String,
    /// The file to sign with, and to keep to oneself.
    pub secret_file: PathBuf,
    /// The file to give to operators.
    pub public_file: PathBuf,
    /// Whether the secret file needs a password.
    pub encrypted: bool,
}

/// Writes `NAME.key` and `NAME.pub`, and never over a file.
pub fn new_key(name: &Path, password: Option<&str>) -> Result<KeyMade> {
    let has_extension = name.extension().is_some_and(|extension| extension == "key" || extension == "pub");
    let name = if has_extension { name.with_extension("") } else { name.to_owned() };
    if name.file_name().is_none() {
        return Err(Error::usage("the key has no name").hint("give one such as `acme`, for acme.key and acme.pub"));
    }
    let [secret_file, public_file] = ["key", "pub"].map(|extension| name.with_added_extension(extension));
    if let Some(file) = [&secret_file, &public_file].into_iter().find(|file| file.symlink_metadata().is_ok()) {
        return Err(Error::usage(format!("{} exists already", file.display())).hint("choose another name"));
    }
    let cannot_make = || "cannot make a key".to_owned();
    // The only algorithm that every release of minisign has.
    let pair = match password {
        Some(password) => KeyPair::generate_encrypted_keypair(KeyAlgorithm::Ed25519, Some(password.into())),
        None => KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519),
    };
    let KeyPair { pk: public, sk: secret } = pair.or_fail(cannot_make)?;
    let comment = if password.is_some() { "minisign encrypted secret key" } else { "minisign secret key" };
    write_private(&secret_file, &secret.to_box(Some(comment)).or_fail(cannot_make)?.to_bytes())?;
    write_whole(&public_file, &public.to_box().or_fail(cannot_make)?.to_bytes())?;
    let signer = Signer(public);
    Ok(KeyMade { id: signer.id(), key: signer.base64(), secret_file, public_file, encrypted: password.is_some() })
}

fn write_private(file: &Path, bytes: &[u8]) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut write = || {
        fs::create_dir_all(file.with_file_name(""))?;
        options.write(true).create_new(true).open(file)?.write_all(bytes)
    };
    write().or_fail(|| format!("cannot write {}", file.display()))
}
