//! Whose code is running, so that a crash or a hang can be blamed on its plugin.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

struct PluginCall {
    plugin: &'static str,
    thread: ThreadId,
    start: Instant,
}

static RUNNING: Mutex<Vec<PluginCall>> = Mutex::new(Vec::new());

thread_local! {
    /// It needs no lock and no setting up, so a signal handler may read it.
    static ON_THIS_THREAD: Cell<Option<&'static str>> = const { Cell::new(None) };
}

fn running() -> MutexGuard<'static, Vec<PluginCall>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a call into a plugin's library, out of which nothing unwinds.
pub(crate) fn into_plugin<T>(plugin: &'static str, call: impl FnOnce() -> T) -> T {
    let thread = thread::current().id();
    running().push(PluginCall { plugin, thread, start: Instant::now() });
    ON_THIS_THREAD.set(Some(plugin));
    let outcome = call();
    ON_THIS_THREAD.set(None);
    running().retain(|call| call.thread != thread);
    outcome
}

/// The id of the plugin whose code this thread is running. A signal handler may ask.
pub fn plugin_on_this_thread() -> Option<&'static str> {
    ON_THIS_THREAD.get()
}

/// The id of a plugin that has been in one call for so long, on any thread.
pub fn plugin_stuck_for(time: Duration) -> Option<&'static str> {
    running().iter().find(|call| call.start.elapsed() >= time).map(|call| call.plugin)
}
