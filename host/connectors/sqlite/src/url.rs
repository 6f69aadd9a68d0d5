//! The path in a `sqlite:` URL. After three slashes, SQLAlchemy reads a relative path and most others an absolute one.

use std::path::{self, Path};

use typehop_connector::secrets_in;
use typehop_findings::{Error, Result};

pub fn path_in(url: &str) -> Result<String> {
    let rest = url.split_once(':').map_or(url, |(_, rest)| rest);
    if rest.contains(['?', '%']) || !secrets_in(url).is_empty() {
        return Err(Error::usage("a sqlite: URL holds only a path, with no login, option or % escape").hint(
            "give the file's path as it is, and a PRAGMA with ⟨option:source-option⟩ or ⟨option:target-option⟩",
        ));
    }
    let name = rest.trim_start_matches('/');
    if name.is_empty() || name.starts_with(":memory:") || name.starts_with("file:") {
        return Err(Error::usage("the sqlite: URL names no file").hint("give the path of one"));
    }
    let is_on_drive = cfg!(windows) && Path::new(name).is_absolute();
    match rest.len() - name.len() {
        _ if is_on_drive => Ok(name.into()),
        0 | 2 => Ok(name.into()),
        3 if name.starts_with("./") || name.starts_with("../") => Ok(name.into()),
        3 => the_possible_one(name),
        _ => Ok(format!("/{name}")),
    }
}

fn the_possible_one(name: &str) -> Result<String> {
    let (relative, absolute) = (format!("./{name}"), format!("/{name}"));
    let has_folder = |path: &str| Path::new(path).parent().is_some_and(Path::is_dir);
    // The root is always there, so it does not count against a file that is here.
    let is_only_here = !name.contains('/') && Path::new(&relative).exists() && !Path::new(&absolute).exists();
    let is_same = path::absolute(name).is_ok_and(|whole| whole == Path::new(&absolute));
    match (has_folder(&relative), has_folder(&absolute) && !is_only_here) {
        (true, false) => Ok(name.into()),
        (false, true) => Ok(absolute),
        _ if is_same => Ok(absolute),
        (both, _) => {
            let why = if both { "" } else { ", and the folder of neither exists" };
            Err(Error::usage(format!("a sqlite: URL with three slashes may mean {relative} or {absolute}{why}"))
                .hint("give the path itself; or write ./ after the three slashes, or a fourth slash"))
        }
    }
}
