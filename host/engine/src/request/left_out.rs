//! The file that gets what a command leaves out.

use std::fs;
use std::path::Path;

use typehop_findings::{Error, OrFail, Result};
use typehop_transfer::ObjectPlan;

use crate::call::Call;

/// `others` are the command's other files, none of which it may overwrite.
pub fn check<'a>(file: Option<&Path>, others: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    if file == Path::new("-") {
        return Err(Error::usage("⟨option:left-out⟩ takes a file, and not stdout").hint("name one, such as rest.sql"));
    }
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sql")) {
        return Err(Error::usage(format!("⟨option:left-out⟩ writes SQL, and {} does not end in .sql", file.display()))
            .hint("name a file such as rest.sql"));
    }
    if others.into_iter().any(|other| is_same_file(file, other)) {
        return Err(Error::usage(format!("{} cannot also take what is left out", file.display()))
            .hint("name another file with ⟨option:left-out⟩"));
    }
    Ok(())
}

pub fn write(call: &Call, file: Option<&Path>, objects: &ObjectPlan) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let script = objects.script(&call.wording.findings(call.findings.list()));
    fs::write(file, script).or_fail(|| format!("cannot write {}", file.display()))
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    real(one) == real(other)
}
