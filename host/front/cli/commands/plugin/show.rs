//! `typehop plugin show`

use typehop::Result;
use typehop::plugins::{PluginDetails, PluginKey, PluginState};

use crate::front::Front;
use crate::terminal::output;

pub fn run(front: &Front, id: &str) -> Result<()> {
    front.print(&front.engine.show_plugin(id)?, |details| {
        output::line(format_args!("{} {}", details.summary.id, details.summary.version))?;
        for (label, value) in facts(details) {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                output::line(format_args!("{label:<12} {value}"))?;
            }
        }
        details.summary.overrides.iter().try_for_each(output::line)
    })
}

fn facts(details: &PluginDetails) -> Vec<(&'static str, Option<String>)> {
    let PluginDetails { summary, description, license, api, requires, provenance, state, .. } = details;
    let requires = Vec::from_iter(requires.iter().map(|(id, versions)| format!("{id} {versions}")));
    let targets = |targets: &Vec<String>| if targets.is_empty() { "all".into() } else { targets.join(", ") };
    let mut facts = vec![
        ("description", description.clone()),
        ("status", Some(summary.status.to_string())),
        ("path", Some(summary.path.as_ref().map_or("built-in".into(), |path| path.display().to_string()))),
        ("licence", license.clone()),
        ("api", api.clone()),
        ("requires", Some(requires.join(", "))),
        ("dialects", Some(summary.dialects.join(", "))),
        ("value types", Some(summary.value_types.join(", "))),
        ("rules for", summary.targets.as_ref().map(targets)),
    ];
    if let Some(provenance) = provenance {
        let pinned = if provenance.pinned { " (pinned)" } else { "" };
        let signer = |key: &PluginKey| format!("{key}{}", if key.trusted { "" } else { ", which you do not trust" });
        let files = if *state == Some(PluginState::Changed) { "changed since the install" } else { "as installed" };
        facts.extend([
            ("origin", Some(provenance.origin.clone())),
            ("repository", provenance.repository.clone()),
            ("sha256", provenance.sha256.as_ref().map(|sha256| format!("{sha256}{pinned}"))),
            ("signer", Some(provenance.signer.as_ref().map_or("none".into(), signer))),
            ("files", Some(files.into())),
        ]);
    } else if summary.path.is_some() {
        facts.push(("origin", Some("not recorded".into())));
    }
    facts
}
