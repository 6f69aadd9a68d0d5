//! Checks a plugin's declarations and example cases, with no server.

mod cases;
mod checked;
mod hidden;
mod ignored;
mod mappings;
mod names;
mod report;
mod samples;
mod writing;

pub use cases::CASES_FILE;
pub use mappings::{MappingChange, changes};
pub use names::taken_name;
pub use report::{CheckKind, PluginCheck, PluginProblem};
pub use samples::column_types;
use typehop_loader::{Flaw, FoundPlugin};
use typehop_types::Dialects;

use crate::checked::CheckedPlugin;

/// Checks one plugin among the others, and runs the cases in its folder.
pub fn check(dialects: &Dialects, plugin: &FoundPlugin) -> PluginCheck {
    let mut report = PluginCheck::new(plugin.id());
    let flaws = plugin.flaws();
    for Flaw { error, is_fatal } in &flaws {
        report.add(if *is_fatal { CheckKind::Manifest } else { CheckKind::Ignored }, error);
    }
    if flaws.iter().any(|flaw| flaw.is_fatal) {
        return report;
    }
    match CheckedPlugin::new(dialects, plugin) {
        Err(fault) => report.add(CheckKind::Manifest, fault),
        Ok(checked) => {
            report.dialects = checked.mappers.iter().map(|mapper| mapper.id().to_owned()).collect();
            names::check(&checked, &mut report);
            ignored::check(&checked, &mut report);
            writing::check(&checked, &mut report);
            hidden::check(&checked, &mut report);
            if let Some(folder) = &plugin.folder {
                cases::run(dialects, &folder.join(CASES_FILE), &mut report);
            }
        }
    }
    report
}
