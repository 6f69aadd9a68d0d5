//! `typehop plugin new` and `update-api`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use typehop::Result;
use typehop::plugins::{NewPlugin, PluginKind, PluginLanguage};

use crate::front::Front;
use crate::terminal::output;

#[derive(Args)]
pub struct Arguments {
    /// Its last part is the plugin's id, and its dialect's or value type's
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What it adds
    #[arg(long, default_value = "dialect")]
    kind: KindName,
    /// The dialect's parent [default: generic], or the dialect that rules target [default: postgresql]
    #[arg(long, value_name = "DIALECT")]
    extends: Option<String>,
    /// Declare it all in plugin.toml, so that it needs no compiler
    #[arg(long)]
    toml: bool,
    /// Take the API from this plugin-api folder of typehop's sources [default: a copy, written to DIR/api]
    #[arg(long, value_name = "PATH")]
    api_path: Option<PathBuf>,
    /// Take the API from this git repository instead
    #[arg(long, value_name = "URL", conflicts_with = "api_path")]
    api_git: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    Dialect,
    Rules,
    ValueType,
}

pub fn run(front: &Front, Arguments { folder, kind, extends, toml, api_path, api_git }: Arguments) -> Result<()> {
    let kind = match kind {
        KindName::Dialect => PluginKind::Dialect,
        KindName::Rules => PluginKind::Rules,
        KindName::ValueType => PluginKind::ValueType,
    };
    let language = match api_git {
        _ if toml => PluginLanguage::Toml,
        Some(url) => PluginLanguage::Git(url),
        None => PluginLanguage::Path(api_path),
    };
    let written = front.engine.new_plugin(NewPlugin { folder: folder.clone(), kind, extends, language })?;
    front.print(&written, |written| {
        written.files.iter().try_for_each(|file| output::line(format_args!("wrote {file}")))?;
        tracing::info!("edit it while `typehop plugin dev {}` runs", folder.display());
        Ok(())
    })
}

pub fn update_api(front: &Front, folder: &Path) -> Result<()> {
    front.print(&front.engine.update_plugin_api(folder)?, |updated| {
        let (path, replaced) = (updated.path.display(), &updated.replaced);
        output::line(format_args!("wrote API {} to {path}, in place of {replaced}", updated.version))
    })
}
