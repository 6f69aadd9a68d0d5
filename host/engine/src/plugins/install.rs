use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use typehop_authoring::{
    Installer, PluginInstalled, PluginOutdated, PluginVerified, RELEASE_PROFILE, install, outdated, sync, upgrade,
    verify,
};
use typehop_connector::redact;
use typehop_findings::Result;

use crate::call::Call;
use crate::drivers::DownloadOptions;
use crate::{Control, Engine};

/// Plugins to check and install, all or none. Their libraries will run with this process's rights.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginInstallRequest {
    /// An archive, a plugin's folder, or the URL or Maven coordinate of an archive.
    pub source: PathBuf,
    /// Further sources, in any order.
    pub also: Vec<PathBuf>,
    /// The SHA-256 that each source's archive must have, in the same order; or none.
    pub sha256: Vec<String>,
    /// The cargo profile to build a folder with. Without one, it is `release`.
    pub profile: Option<String>,
    /// What is asked of their signatures.
    pub signatures: SignatureOptions,
    /// For a URL or a coordinate.
    pub download: DownloadOptions,
}

/// Without the sources' passwords.
impl fmt::Debug for PluginInstallRequest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |source: &PathBuf| redact(&source.to_string_lossy());
        out.debug_struct("PluginInstallRequest")
            .field("source", &shown(&self.source))
            .field("also", &Vec::from_iter(self.also.iter().map(shown)))
            .field("sha256", &self.sha256)
            .field("profile", &self.profile)
            .field("signatures", &self.signatures)
            .field("download", &self.download)
            .finish()
    }
}

/// Installed plugins to look for newer versions of, where each came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginUpgradeRequest {
    /// Their ids. With none, all are meant.
    pub plugins: Vec<String>,
    /// The cargo profile to build a folder with. Without one, it is `release`.
    pub profile: Option<String>,
    /// What is asked of the new versions' signatures.
    pub signatures: SignatureOptions,
    /// How their origins are reached.
    pub download: DownloadOptions,
}

/// Installs exactly what a lock file records, and removes the other recorded plugins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginSyncRequest {
    /// Another home's `plugins.lock`. Without one, it is this home's.
    pub lock: Option<PathBuf>,
    /// The cargo profile to build a folder with. Without one, it is `release`.
    pub profile: Option<String>,
    /// What is asked of their signatures.
    pub signatures: SignatureOptions,
    /// How their origins are reached.
    pub download: DownloadOptions,
}

/// A signature that is there must always be good, and made with a trusted key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignatureOptions {
    /// Refuse a plugin that has no signature.
    pub require_signature: bool,
    /// Let an unsigned version, or another signer's, take the place of a signed one.
    pub allow_signer_change: bool,
}

impl Engine {
    /// Each takes the place of an installed version. The report is of the first source, and has the others.
    pub fn install_plugin(&self, request: &PluginInstallRequest, control: &Control) -> Result<PluginInstalled> {
        let PluginInstallRequest { source, also, sha256, profile, signatures, download } = request;
        let sources = Vec::from_iter([source].into_iter().chain(also).cloned());
        let mut installed = self.with_installer(profile, *signatures, download, control, |call, installer| {
            sources.iter().for_each(|source| call.wording.secrets.add_url(&source.to_string_lossy()));
            install(installer, &sources, sha256)
        })?;
        let mut first = installed.remove(0);
        first.also = installed;
        Ok(first)
    }

    /// The installed plugins that have a newer version. Nothing is installed, built or loaded.
    pub fn outdated_plugins(&self, request: &PluginUpgradeRequest, control: &Control) -> Result<Vec<PluginOutdated>> {
        let PluginUpgradeRequest { plugins, profile, signatures, download } = request;
        self.with_installer(profile, *signatures, download, control, |_, installer| outdated(installer, plugins))
    }

    /// Brings installed plugins to their newest version: all of them, or none.
    pub fn upgrade_plugins(&self, request: &PluginUpgradeRequest, control: &Control) -> Result<Vec<PluginInstalled>> {
        let PluginUpgradeRequest { plugins, profile, signatures, download } = request;
        self.with_installer(profile, *signatures, download, control, |_, installer| upgrade(installer, plugins))
    }

    /// Brings the home to what a lock file records.
    pub fn sync_plugins(&self, request: &PluginSyncRequest, control: &Control) -> Result<Vec<PluginInstalled>> {
        let PluginSyncRequest { lock, profile, signatures, download } = request;
        self.with_installer(profile, *signatures, download, control, |_, installer| sync(installer, lock.as_deref()))
    }

    /// Compares these plugins, or all of the home's, with the lock file. A difference is no error: see each status.
    pub fn verify_plugins(&self, ids: &[String]) -> Result<Vec<PluginVerified>> {
        self.short_call(|_| verify(&self.search(), ids))
    }

    fn with_installer<T>(
        &self,
        profile: &Option<String>,
        SignatureOptions { require_signature, allow_signer_change }: SignatureOptions,
        download: &DownloadOptions,
        control: &Control,
        work: impl FnOnce(&Call, &Installer) -> Result<T>,
    ) -> Result<T> {
        self.call(control, |call| {
            let installer = Installer {
                search: self.search(),
                environment: self.environment(),
                caller: &call.caller,
                profile: profile.as_deref().unwrap_or(RELEASE_PROFILE),
                download: download.install_options(call, false)?,
                require_signature,
                allow_signer_change,
            };
            let outcome = work(call, &installer);
            self.reload_plugins();
            outcome
        })
    }
}
