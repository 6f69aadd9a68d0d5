//! A plugin's code runs in this process, so nothing can go on after it crashes. But the user can be told whose it was.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use typehop::Exit;
use typehop::front::plugin_on_this_thread;

const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGABRT, "aborted (SIGABRT)"),
    (libc::SIGSEGV, "crashed (SIGSEGV)"),
    (libc::SIGBUS, "crashed (SIGBUS)"),
    (libc::SIGILL, "crashed (SIGILL)"),
    (libc::SIGFPE, "crashed (SIGFPE)"),
    (libc::SIGTRAP, "crashed (SIGTRAP)"),
];

/// What each signal did before, and goes on doing outside a plugin.
static EARLIER: OnceLock<[libc::sigaction; CRASHES.len()]> = OnceLock::new();

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// Call it before a JVM starts, which then passes on the signals that are not its own.
pub fn blame_plugins() {
    // SAFETY: all zeroes is a valid action, and the handlers only read, write to stderr and end the process.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_crash as Handler as usize;
        // The thread's own stack may be what has run out.
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        _ = EARLIER.set(CRASHES.map(|(signal, _)| {
            let mut earlier = mem::zeroed();
            libc::sigaction(signal, &action, &mut earlier);
            earlier
        }));
        libc::atexit(on_exit);
    }
}

/// A plugin that exits with 0 would otherwise pass for a finished command.
extern "C" fn on_exit() {
    end_if_in_plugin("ended the process");
}

extern "C" fn on_crash(signal: c_int, details: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(index) = CRASHES.iter().position(|(crash, _)| *crash == signal) else { return };
    end_if_in_plugin(CRASHES[index].1);
    let Some(earlier) = EARLIER.get().map(|all| &all[index]) else { return };
    // SAFETY: the system gave us this action, and its flag says which sort of function it holds.
    unsafe {
        if earlier.sa_flags & libc::SA_SIGINFO != 0 {
            mem::transmute::<usize, Handler>(earlier.sa_sigaction)(signal, details, context);
        } else {
            libc::sigaction(signal, earlier, ptr::null_mut());
            libc::raise(signal);
        }
    }
}

/// It takes no lock and no memory, since the plugin may have held or spoilt either.
fn end_if_in_plugin(deed: &str) {
    let Some(id) = plugin_on_this_thread() else { return };
    let hint = "\nhint: report this to the plugin's author; `typehop plugin disable ";
    for part in ["error: plugin `", id, "`: its code ", deed, hint, id, "` turns it off\n"] {
        // SAFETY: the pointer and the length are those of a live string.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
    // SAFETY: it runs no more code of this process.
    unsafe { libc::_exit(Exit::Failed as c_int) }
}
