//! `typehop plugin install`, `outdated`, `upgrade`, `sync` and `verify`

use std::path::PathBuf;

use clap::Args;
use tracing::info;
use typehop::plugins::{
    PluginInstallRequest, PluginInstallStatus, PluginInstalled, PluginOutdated, PluginState, PluginSyncRequest,
    PluginUpgradeRequest, PluginVerified, SignatureOptions,
};
use typehop::{Error, Result};

use crate::flags::DownloadFlags;
use crate::front::Front;
use crate::terminal::output;

#[derive(Args)]
pub struct Install {
    /// An archive, a plugin's folder, or the URL or GROUP:ARTIFACT:VERSION of an archive
    #[arg(required = true, value_name = "FILE|DIR|URL|COORDINATE")]
    source: Vec<PathBuf>,
    /// The SHA-256 that the archive must have; with several, one for each, in their order
    #[arg(long, value_name = "HEX")]
    sha256: Vec<String>,
    #[command(flatten)]
    how: InstallFlags,
}

#[derive(Args)]
pub struct Outdated {
    #[command(flatten)]
    plugins: Ids,
    #[command(flatten)]
    download: DownloadFlags,
}

#[derive(Args)]
pub struct Upgrade {
    #[command(flatten)]
    plugins: Ids,
    #[command(flatten)]
    how: InstallFlags,
}

#[derive(Args)]
pub struct Sync {
    /// Install exactly what this lock file records, and remove the other recorded plugins [default: the home's]
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    #[command(flatten)]
    how: InstallFlags,
}

#[derive(Args)]
pub struct Ids {
    /// The installed plugins to look at [default: all]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

#[derive(Args)]
struct InstallFlags {
    /// Refuse a plugin that is not signed
    #[arg(long)]
    require_signature: bool,
    /// Let an unsigned version, or another signer's, replace a signed one
    #[arg(long)]
    allow_signer_change: bool,
    /// The cargo profile to build a folder with
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
    #[command(flatten)]
    download: DownloadFlags,
}

impl InstallFlags {
    fn signatures(&self) -> SignatureOptions {
        SignatureOptions { require_signature: self.require_signature, allow_signer_change: self.allow_signer_change }
    }
}

pub fn install(front: &Front, Install { source: mut sources, sha256, how }: Install) -> Result<()> {
    let request = PluginInstallRequest {
        source: sources.remove(0),
        also: sources,
        sha256,
        signatures: how.signatures(),
        profile: Some(how.profile),
        download: how.download.into(),
    };
    front.print(&front.engine.install_plugin(&request, &front.control)?, |first| {
        [first].into_iter().chain(&first.also).try_for_each(print_installed)
    })
}

pub fn outdated(front: &Front, Outdated { plugins, download }: Outdated) -> Result<()> {
    let request = PluginUpgradeRequest { plugins: plugins.ids, download: download.into(), ..Default::default() };
    front.print(&front.engine.outdated_plugins(&request, &front.control)?, |rows| {
        if rows.is_empty() {
            info!("no newer version was found");
            return Ok(());
        }
        let cells = |PluginOutdated { id, version, newest_version, origin, pinned, .. }| {
            [id, if pinned { format!("{version} (pinned)") } else { version }, newest_version, origin]
        };
        output::wide_table(["ID", "INSTALLED", "NEWEST", "ORIGIN"], rows.iter().cloned().map(cells))
    })
}

pub fn upgrade(front: &Front, Upgrade { plugins, how }: Upgrade) -> Result<()> {
    let request = PluginUpgradeRequest {
        plugins: plugins.ids,
        signatures: how.signatures(),
        profile: Some(how.profile),
        download: how.download.into(),
    };
    print_all(front, front.engine.upgrade_plugins(&request, &front.control)?)
}

pub fn sync(front: &Front, Sync { lock, how }: Sync) -> Result<()> {
    let signatures = how.signatures();
    let request = PluginSyncRequest { lock, signatures, profile: Some(how.profile), download: how.download.into() };
    print_all(front, front.engine.sync_plugins(&request, &front.control)?)
}

pub fn verify(front: &Front, Ids { ids }: Ids) -> Result<()> {
    let plugins = front.engine.verify_plugins(&ids)?;
    front.print(&plugins, |plugins| {
        if plugins.is_empty() {
            info!("no plugin is installed, so there is nothing to verify");
            return Ok(());
        }
        let cells = |PluginVerified { id, version, status, files, .. }| {
            [id, version, format!("{status:?}").to_lowercase(), files.join(", ")]
        };
        output::wide_table(["ID", "VERSION", "STATUS", "FILES"], plugins.iter().cloned().map(cells))
    })?;
    let count = |states: &[PluginState]| plugins.iter().filter(|it| states.contains(&it.status)).count() as u64;
    let (damaged, untrusted) = (count(&[PluginState::Changed, PluginState::Missing]), count(&[PluginState::Untrusted]));
    if damaged > 0 {
        return Err(Error::protected(format!("the lock file does not match {}", output::counted(damaged, "plugin")))
            .hint("`typehop plugin sync` restores what it records"));
    }
    if untrusted > 0 {
        return Err(Error::protected(format!(
            "you do not trust the signer of {}",
            output::counted(untrusted, "plugin")
        ))
        .hint("`typehop plugin show ID` names the key; trust it again, or remove the plugin"));
    }
    Ok(())
}

fn print_all(front: &Front, plugins: Vec<PluginInstalled>) -> Result<()> {
    if plugins.is_empty() {
        info!("the lock file records no plugin, so there is nothing to do");
    }
    front.print(&plugins, |plugins| plugins.iter().try_for_each(print_installed))
}

fn print_installed(plugin: &PluginInstalled) -> Result<()> {
    let PluginInstalled { id, version, replaced, provenance, .. } = plugin;
    match plugin.status {
        PluginInstallStatus::Unchanged => output::line(format_args!("{id} {version} is unchanged")),
        PluginInstallStatus::Removed => output::line(format_args!("removed {id} {version}")),
        _ => {
            tracing::debug!("it is in {}", plugin.path.display());
            let replaced = replaced.as_ref().map_or(String::new(), |version| format!(", in place of {version}"));
            let signed = provenance.signer.as_ref().map_or(String::new(), |key| format!(", signed by {key}"));
            output::line(format_args!("installed {id} {version}{replaced}{signed}"))?;
            plugin.overrides.iter().try_for_each(|overridden| output::line(format_args!("  {overridden}")))
        }
    }
}
