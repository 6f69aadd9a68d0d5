//! What becomes of a table that exists, and what merging and resuming need.

use typehop_connector::Connector;
use typehop_findings::{Error, Result};

use super::PlanOptions;
use crate::job::{Action, Job, Merging};
use crate::modes::Mode;

pub(super) fn check_target(target: &mut dyn Connector, options: PlanOptions<'_>) -> Result<()> {
    let what = match options.mode {
        Mode::Append if options.resume => {
            return Err(Error::usage("⟨option:resume⟩ cannot tell which rows an append has added")
                .hint("⟨option:mode⟩ upsert can be run again and again"));
        }
        Mode::Sync => "a sync",
        Mode::Upsert => "an upsert",
        _ if options.resume => "⟨option:resume⟩",
        _ => return Ok(()),
    };
    if target.as_sql_session().is_some() || target.as_source().is_none() {
        return Ok(());
    }
    Err(Error::usage(format!("{what} needs a database as its target, since a file is written whole"))
        .hint("`typehop copy` with ⟨option:mode⟩ replace writes it anew"))
}

/// `is_claimed`: an earlier run of this resumed copy gave the table its rows, from a snapshot that is gone.
pub(super) fn action_for(mode: Mode, is_claimed: bool) -> Action {
    match mode {
        Mode::Append => Action::Append,
        Mode::Upsert => Action::Merge(Merging::Upsert),
        Mode::Sync => Action::Merge(Merging::Sync),
        _ if is_claimed => Action::Merge(Merging::Sync),
        Mode::Replace => Action::Replace,
        Mode::Create => Action::Merge(Merging::Confirm),
    }
}

pub(super) fn check_key(job: &Job) -> Result<()> {
    if !matches!(job.action, Action::Merge(Merging::Upsert)) || !job.with_computed().pairing_key().is_empty() {
        return Ok(());
    }
    Err(Error::usage(format!("an upsert pairs rows by a key, and {} has none", job.source.table.name))
        .hint("name its columns with ⟨option:key⟩, or with `key` in a spec"))
}
