//! Work that waits on a server or a plugin runs in its own thread, so that a cancelled call can return without it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use typehop_environment::Interrupt;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::plugin_stuck_for;

use super::Call;

/// How long the servers get to answer a cancel and a rollback.
const GRACE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(100);
/// As a main thread has. The parsers' limits on nesting count on it.
const STACK: usize = 8 << 20;

impl Call {
    /// The work's SSH tunnels end with it, even if its thread is left behind.
    pub fn supervise<T: Send + 'static>(&self, work: impl FnOnce(&Call) -> Result<T> + Send + 'static) -> Result<T> {
        let outcome = self.in_own_thread(work);
        if let Some(locator) = self.locator.get() {
            locator.tunnels.close();
        }
        outcome
    }

    fn in_own_thread<T: Send + 'static>(&self, work: impl FnOnce(&Call) -> Result<T> + Send + 'static) -> Result<T> {
        let (working, ended) = mpsc::channel::<()>();
        let call = self.clone();
        let logger = tracing::dispatcher::get_default(Clone::clone);
        let worker = thread::Builder::new().stack_size(STACK).spawn(move || {
            let _working = working;
            let outcome = tracing::dispatcher::with_default(&logger, || work(&call));
            outcome.map_err(|error| call.caller.interrupt.explain(error))
        });
        let worker = worker.or_fail(|| "cannot start a thread".into())?;
        let mut raised_at = None;
        while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            if self.caller.interrupt.is_raised() && raised_at.get_or_insert_with(Instant::now).elapsed() >= GRACE {
                return Err(abandoned());
            }
        }
        worker.join().unwrap_or_else(|fault| panic::resume_unwind(fault))
    }
}

fn abandoned() -> Error {
    match plugin_stuck_for(GRACE / 2) {
        Some(id) => Interrupt::error().hint(format!("plugin `{id}` was not answering; report this to its author")),
        None => Interrupt::error(),
    }
}
