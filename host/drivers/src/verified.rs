//! Remembers which files were found to match their lock file, so that a command need not read them again.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use typehop_loader::Stamp;

/// The name of the folder holds the version of its layout.
const LAYOUT: &str = "verified-jars-v1";

/// The file is read only if its stamp has changed since it last passed.
pub fn has_checksum(path: &Path, sha256: &str, cache: &Path) -> bool {
    let mut name = DefaultHasher::new();
    path.hash(&mut name);
    let records = cache.join(LAYOUT);
    let record = records.join(format!("{:016x}", name.finish()));
    // Taken first, so that a change during the reading leaves a record that matches nothing.
    let Some(stamp) = Stamp::of(path) else { return false };
    let expected = format!("{sha256} {stamp:?}");
    if fs::read_to_string(&record).is_ok_and(|recorded| recorded == expected) {
        return true;
    }
    let is_intact = typehop_maven::sha256(path).is_ok_and(|actual| actual == sha256);
    // A dry run must make no home. One that is missing or cannot be written costs only time.
    if is_intact && cache.parent().is_some_and(Path::is_dir) {
        _ = fs::create_dir_all(records).and_then(|()| fs::write(record, expected));
    }
    is_intact
}
