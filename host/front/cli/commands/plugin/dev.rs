//! `typehop plugin dev`

use std::io::Write;
use std::path::Path;

use typehop::Result;
use typehop::front::printable;
use typehop::plugins::{PluginReload, WatchRound};

use crate::front::Front;
use crate::terminal::{log, output, stdout};

pub fn run(front: &Front, folder: &Path) -> Result<()> {
    let mut watch = front.engine.watch_plugin(folder, &front.control)?;
    tracing::info!("watching {}; Ctrl-C stops", folder.display());
    loop {
        let round = watch.next_round()?;
        if let Err(error) = &round.reload {
            log::error(error, front.secrets());
        }
        let text = if front.json { output::json_on_one_line(&round)? } else { printable(&account(&round)).into() };
        // With nobody left to read, it would otherwise run for ever.
        if writeln!(stdout::writer(), "{text}").is_err() {
            return Ok(());
        }
    }
}

fn account(round: &WatchRound) -> String {
    let Ok(PluginReload { changes, reports, .. }) = &round.reload else {
        return "not loaded; the last good version stays".into();
    };
    let verdict = if changes.is_empty() { "no mapping changed" } else { "these mappings changed:" };
    let mut lines = vec![format!("loaded in {} ms; {verdict}", round.elapsed.as_millis())];
    lines.extend(changes.iter().map(|change| format!("  {change}")));
    lines.extend(reports.iter().map(ToString::to_string));
    lines.join("\n")
}
