//! The file that a path stands for.

use std::path::{self, Path, PathBuf};

const MOST_LINKS: usize = 40;

/// A link keeps pointing at the file, even one that is yet to be made.
pub fn followed(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(next) = path.read_link() else { break };
        path = path.parent().unwrap_or(Path::new("")).join(next);
    }
    path
}

/// Absolute and without links, whether or not it exists yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = followed(path);
    let path = path::absolute(&path).unwrap_or(path);
    let resolved = |known: &Path| {
        let mut real = known.canonicalize().ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.clone())
}
