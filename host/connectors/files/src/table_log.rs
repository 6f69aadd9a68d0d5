//! Delta Lake, Iceberg and their like keep deleted and uncommitted rows in their data files. Only a log tells
//! which rows count, so such a folder is not a table in parts.

use std::path::Path;

use typehop_findings::{Code, Finding, Findings, Result};

use crate::location::Entry;

/// The entry that each format keeps in its table's folder.
const MARKS: [(&str, &str); 6] = [
    ("_delta_log", "a Delta Lake table"),
    (".hoodie", "a Hudi table"),
    ("snapshot/LATEST", "a Paimon table"),
    ("_spark_metadata", "the output of a Spark stream"),
    ("_orc_acid_version", "a transactional Hive table"),
    ("_metadata_acid", "a transactional Hive table"),
];

/// Refuses a folder that is such a table, or a part of one.
pub fn check(folder: &Path, findings: &Findings) -> Result<()> {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let Some((root, owner)) = owner_of(&real) else { return Ok(()) };
    refuse(&root.display().to_string(), owner, findings)
}

/// The same for the objects under a prefix, by their paths below it.
pub fn check_listing(prefix: &str, entries: &[Entry], findings: &Findings) -> Result<()> {
    let owner_of = |(path, _): &Entry| {
        let marked = MARKS.iter().find(|(mark, _)| format!("/{path}/").contains(&format!("/{mark}/")));
        marked.map(|(_, owner)| *owner).or(path.contains(".metadata.json").then_some("an Iceberg table"))
    };
    entries.iter().find_map(owner_of).map_or(Ok(()), |owner| refuse(prefix, owner, findings))
}

fn refuse(root: &str, owner: &str, findings: &Findings) -> Result<()> {
    let message = format!("{root} is {owner}, whose files may hold deleted rows; its log is not read");
    let finding = Finding::new(Code::TableLogIgnored, message)
        .object(root)
        .advice("export the table to plain Parquet with the engine that wrote it, and copy that");
    if findings.allows(Code::TableLogIgnored) {
        findings.add(finding);
        return Ok(());
    }
    Err(finding.option("allow", Code::TableLogIgnored.word(), "reads every file, deleted rows included").into())
}

/// The table's own folder, and what it is. Its files may be in folders of any name, at any depth.
fn owner_of(folder: &Path) -> Option<(&Path, &'static str)> {
    folder.ancestors().find_map(|root| {
        let marked = MARKS.iter().find(|(mark, _)| root.join(mark).exists()).map(|(_, owner)| *owner);
        // Other things have a `metadata` folder too, so only the places of Iceberg's own files count.
        let inner = folder.strip_prefix(root).ok()?.iter().next().map(|name| name.to_string_lossy());
        let is_iceberg = inner.is_none_or(|name| name == "data" || name.contains('=')) && is_iceberg(root);
        Some((root, marked.or(is_iceberg.then_some("an Iceberg table"))?))
    })
}

fn is_iceberg(folder: &Path) -> bool {
    let Ok(entries) = folder.join("metadata").read_dir() else { return false };
    entries.flatten().any(|entry| entry.file_name().to_string_lossy().contains(".metadata.json"))
}
