//! One line on a terminal while rows or files move.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use typehop::Event;
use typehop::front::printable;

#[derive(Default)]
pub struct RowsBar(OnceLock<ProgressBar>);

impl RowsBar {
    pub fn follow(&self, event: &Event) {
        match event {
            _ if crate::piped::is_on() => {
                super::output::json_on_one_line(event).iter().for_each(|line| crate::piped::tell(line))
            }
            Event::Planned { estimated_rows, .. } if console::user_attended_stderr() => {
                // An assessment reads again to try the spec that it writes.
                if let Some(bar) = self.0.get() {
                    bar.reset();
                    estimated_rows.iter().for_each(|total| bar.set_length(*total));
                }
                self.0.get_or_init(|| rows_bar(*estimated_rows));
            }
            Event::Rows { table, rows } => {
                if let Some(bar) = self.0.get() {
                    bar.set_message(printable(table).replace('\n', " "));
                    bar.inc(*rows);
                    // The total is the source's estimate.
                    if bar.length().is_some_and(|total| total < bar.position()) {
                        bar.set_length(bar.position());
                    }
                }
            }
            _ => {}
        }
    }

    pub fn clear(&self) {
        if let Some(bar) = self.0.get() {
            bar.finish_and_clear();
        }
    }
}

fn rows_bar(estimated_rows: Option<u64>) -> ProgressBar {
    let bar = match estimated_rows {
        Some(total @ 1..) => {
            styled(ProgressBar::new(total), "{bar:24} {human_pos} of about {human_len} rows, {eta} left  {wide_msg}")
        }
        _ => styled(ProgressBar::no_length(), "{spinner} {human_pos} rows, {elapsed}  {wide_msg}"),
    };
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

#[derive(Default)]
pub struct DownloadBar(Mutex<Option<ProgressBar>>);

impl DownloadBar {
    pub fn follow(&self, event: &Event) {
        let mut bar = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Downloading { bytes, total_bytes } => {
                let template = "downloading {bar:30} {bytes} of {total_bytes}, {bytes_per_sec}";
                let bar = bar.get_or_insert_with(|| styled(ProgressBar::new(0), template));
                bar.set_length(*total_bytes);
                bar.set_position(*bytes);
            }
            Event::Downloaded => *bar = None,
            _ => {}
        }
    }
}

/// It is cleared when it is dropped.
fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
