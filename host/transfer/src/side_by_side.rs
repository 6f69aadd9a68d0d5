use std::thread;

use typehop_findings::{Error, Result};

/// Does both at the same time. If both fail, the error is the first's.
pub(crate) fn side_by_side<A: Send, B>(
    first: impl FnOnce() -> Result<A> + Send,
    second: impl FnOnce() -> Result<B>,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let other = scope.spawn(first);
        let own = second();
        Ok((joined(other)?, own?))
    })
}

pub(crate) fn joined<T>(thread: thread::ScopedJoinHandle<'_, Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| Err(Error::failed("work stopped on a fault in typehop")))
}
