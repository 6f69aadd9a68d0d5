//! Runs the network's calls to their end, one at a time.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use typehop_environment::Interrupt;
use typehop_findings::{OrFail, Result};

/// A large object may take any time, as long as it keeps coming.
pub(crate) const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(crate) struct Network {
    runtime: Arc<Runtime>,
    interrupt: Arc<Interrupt>,
}

impl Network {
    pub fn new(interrupt: &Arc<Interrupt>) -> Result<Self> {
        #[allow(deprecated, reason = "the other provider needs a second C library")]
        let provider = rustls::crypto::ring::default_provider();
        _ = provider.install_default();
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = Arc::new(runtime.or_fail(|| "cannot start the network's runtime".into())?);
        Ok(Self { runtime, interrupt: interrupt.clone() })
    }

    /// Gives up at an interrupt.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.finish(async {
            let mut work = pin!(work);
            while !self.interrupt.is_raised() {
                if let Ok(done) = tokio::time::timeout(POLL, &mut work).await {
                    return Ok(done);
                }
            }
            Err(Interrupt::error())
        })
    }

    pub fn finish<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }
}
