//! `typehop sync`: make a target equal to its source, once or again and again.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Args;
use typehop::copy::Mode;
use typehop::{CopyRequest, Error, ErrorKind, Exit, Result};

use super::copy;
use crate::flags::MoveFlags;
use crate::front::Front;
use crate::signals::stop_on_signal;
use crate::terminal::{log, output};

#[derive(Args)]
#[command(after_help = "Examples:
  typehop sync mariadb://localhost/shop postgresql://localhost/shop
  typehop sync orders.csv shop.db --key id --dry-run
  typehop sync @live @reports --every 5m")]
pub struct Arguments {
    /// Sync again at this interval, such as 30s, 5m or 1h, until interrupted; a lost connection does not end it
    #[arg(long, value_name = "INTERVAL", value_parser = interval, conflicts_with = "dry_run")]
    every: Option<Duration>,
    #[command(flatten)]
    moving: MoveFlags,
}

fn interval(text: &str) -> Result<Duration, String> {
    let (number, unit) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    let seconds = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)].into_iter().find(|(own, _)| *own == unit);
    match (number.parse::<u32>(), seconds) {
        (Ok(number @ 1..), Some((_, seconds))) => Ok(Duration::from_secs(u64::from(number) * seconds)),
        _ => Err("give a whole number and s, m, h or d, such as 5m".into()),
    }
}

pub fn run(front: &Front, Arguments { every, moving }: Arguments) -> Result<()> {
    let (stop, stopped) = mpsc::channel();
    let control = front.control.clone();
    stop_on_signal(move || {
        _ = stop.send(());
        control.cancel()
    });
    let is_dry_run = moving.dry_run;
    let request = CopyRequest { mode: Mode::Sync, ..moving.into() };
    let Some(every) = every else {
        return if is_dry_run { copy::preview(front, &request) } else { copy::copy(front, &request) };
    };
    if request.source.location == "-" {
        return Err(Error::usage("--every cannot read stdin again").hint("give a file"));
    }
    let mut has_synced = false;
    loop {
        let start = Instant::now();
        match once(front, &request) {
            Ok(()) => has_synced = true,
            // A first run that cannot even connect has more likely been given a wrong address.
            Err(error)
                if error.exit == Exit::Failed
                    && error.kind != ErrorKind::Interrupted
                    && (has_synced || error.is_transient()) =>
            {
                log::error(&error, front.secrets());
                tracing::info!("trying again at the next interval");
            }
            Err(error) => return Err(error),
        }
        if stopped.recv_timeout(every.saturating_sub(start.elapsed())) == Ok(()) {
            return Ok(());
        }
    }
}

/// As JSON, each run is a line.
fn once(front: &Front, request: &CopyRequest) -> Result<()> {
    if !front.json {
        return copy::copy(front, request);
    }
    let report = front.engine.sync(request, &front.control);
    front.findings.show_report(&report);
    output::code(output::json_on_one_line(&report)?)?;
    report.error.map_or(Ok(()), Err)
}
