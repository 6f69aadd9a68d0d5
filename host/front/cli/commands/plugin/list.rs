//! `typehop plugin list`

use typehop::Result;
use typehop::plugins::{PluginStatus, PluginSummary};

use crate::front::Front;
use crate::terminal::output;

pub fn run(front: &Front) -> Result<()> {
    front.print(&front.engine.list_plugins(), |plugins| {
        output::table(["ID", "VERSION", "STATUS", "PROVIDES", "FROM"], plugins.iter().map(row))?;
        // Under the table, where a long reason is not wrapped.
        for plugin in plugins {
            if matches!(plugin.status, PluginStatus::Skipped(_) | PluginStatus::Broken(_)) {
                output::line(format_args!("\n{}: {}", plugin.id, plugin.status))?;
            }
        }
        for plugin in plugins.iter().filter(|plugin| !plugin.overrides.is_empty()) {
            output::line(format_args!("\n{} {}:", plugin.id, plugin.version))?;
            plugin.overrides.iter().try_for_each(|overridden| output::line(format_args!("  {overridden}")))?;
        }
        Ok(())
    })
}

fn row(plugin: &PluginSummary) -> [String; 5] {
    let status = match plugin.status {
        PluginStatus::Ok => "ok",
        PluginStatus::Disabled => "disabled",
        PluginStatus::Skipped(_) => "skipped",
        PluginStatus::Broken(_) => "broken",
    };
    let mut provides = [plugin.dialects.clone(), plugin.value_types.clone()].concat();
    match plugin.targets.as_deref() {
        None => {}
        Some([]) => provides.push("rules for all".into()),
        Some(targets) => provides.push(format!("rules for {}", targets.join(", "))),
    }
    let mut place = plugin.path.as_ref().map_or("built-in".into(), |folder| folder.display().to_string());
    place.extend(plugin.replaces.iter().map(|other| format!(", replaces {other}")));
    [plugin.id.clone(), plugin.version.clone(), status.into(), provides.join(", "), place]
}
