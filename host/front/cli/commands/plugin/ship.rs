//! `typehop plugin pack`, `remove`, `disable` and `enable`

use std::path::PathBuf;

use clap::Args;
use typehop::Result;
use typehop::plugins::{PluginChanged, PluginPackRequest, is_encrypted_key};

use super::key::ask_password;
use crate::flags::pair;
use crate::front::Front;
use crate::terminal::output;

#[derive(Args)]
pub struct Pack {
    /// The plugin's folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The archive to write [default: ID-VERSION.zip]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add a library that is already built, for a platform such as macos-aarch64; repeat for more
    #[arg(long, value_name = "PLATFORM=FILE", value_parser = pair)]
    library: Vec<(String, String)>,
    /// The cargo profile to build with
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
    /// Sign it with this minisign secret key, into a .minisig file beside it
    #[arg(long, value_name = "KEYFILE")]
    sign: Option<PathBuf>,
}

pub fn pack(front: &Front, Pack { folder, out, library, profile, sign }: Pack) -> Result<()> {
    let library = library.into_iter().map(|(platform, file)| (platform, file.into())).collect();
    let password = match sign.as_ref().filter(|key| is_encrypted_key(key)) {
        Some(key) => ask_password(&format!("The password of {}:", key.display()))?,
        None => None,
    };
    let request = PluginPackRequest { folder, out, library, profile: Some(profile), sign, password };
    front.print(&front.engine.pack_plugin(&request)?, |packed| {
        output::line(format_args!("packed {} {} into {}", packed.id, packed.version, packed.path.display()))?;
        output::line(format_args!("sha256 {}", packed.sha256))?;
        match packed.signature.as_ref().zip(packed.key_id.as_ref()) {
            Some((file, key)) => output::line(format_args!("signed with {key} into {}", file.display())),
            None => Ok(()),
        }
    })
}

pub fn print_change(front: &Front, changed: &PluginChanged) -> Result<()> {
    front.print(changed, |changed| output::line(format_args!("{} {}", changed.status, changed.id)))
}
