//! A connection's own thread in the JVM. Waiting for it is what enforces the time-outs, whatever the driver does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use tracing::{debug, warn};
use typehop_connector::{Canceller, Endpoint, Vigil};
use typehop_driven_connector::Link;
use typehop_environment::variables::{HOP_DATABASE_CONNECTION_TIMEOUT, HOP_DATABASE_SOCKET_TIMEOUT};
use typehop_findings::{Error, ErrorKind, OrFail, Result};

use crate::failure;
use crate::jvm::Jvm;
use crate::wire::{WireReader, WireWriter};

/// Drivers recurse deeply over long statements.
const STACK_BYTES: usize = 16 << 20;
/// How long a driver gets to obey a cancel, and Java to run its shutdown hooks.
const GRACE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(200);

static NEXT_ID: AtomicI64 = AtomicI64::new(1);

pub struct JvmLink {
    id: i64,
    pub endpoint: Endpoint,
    /// Otherwise the database runs in this process, and must be let finish.
    is_remote: bool,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Result<Vec<u8>>>,
    /// The verb whose reply has not been taken.
    awaited: Option<&'static str>,
    /// Why a request was given up on. The thread may never answer again.
    abandoned: Option<Error>,
    cancelled: Arc<AtomicBool>,
    vigil: Vigil,
    /// What is run before closing.
    pub parting: Option<&'static str>,
}

pub struct JvmReply {
    bytes: Vec<u8>,
    start: usize,
}

impl JvmReply {
    pub fn reader(&self) -> WireReader<'_> {
        WireReader(&self.bytes[self.start..])
    }
}

impl JvmLink {
    pub fn new(endpoint: &Endpoint, is_remote: bool) -> Result<Self> {
        let (requests, inbox) = mpsc::channel::<Vec<u8>>();
        let (outbox, replies) = mpsc::channel();
        let environment = endpoint.environment.clone();
        let answer = move |request: Vec<u8>| Jvm::get_or_start(&environment)?.call(&request);
        // It goes on when nobody listens, to close a connection that came too late.
        let serve = move || inbox.iter().for_each(|request| _ = outbox.send(answer(request)));
        thread::Builder::new().stack_size(STACK_BYTES).spawn(serve).or_fail(|| "cannot start a thread".into())?;
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let cancelled = Arc::default();
        Ok(Self {
            id,
            endpoint: endpoint.clone(),
            is_remote,
            requests,
            replies,
            awaited: None,
            abandoned: None,
            cancelled,
            vigil: if is_remote { Vigil::start(&endpoint.label, || None) } else { Vigil::default() },
            parting: None,
        })
    }

    pub fn call(
        &mut self,
        verb: &'static str,
        arguments: impl FnOnce(&mut WireWriter) -> &mut WireWriter,
    ) -> Result<JvmReply> {
        self.send(verb, arguments)?;
        self.receive()
    }

    pub fn tell(&mut self, verb: &'static str) -> Result<()> {
        self.call(verb, |none| none).map(drop)
    }

    /// Lets the driver work while the caller does. The reply to an earlier request is dropped.
    pub fn send(
        &mut self,
        verb: &'static str,
        arguments: impl FnOnce(&mut WireWriter) -> &mut WireWriter,
    ) -> Result<()> {
        if self.is_busy() {
            _ = self.receive();
        }
        if let Some(reason) = &self.abandoned {
            return Err(reason.clone());
        }
        let mut request = request(self.id, verb);
        arguments(&mut request);
        self.awaited = Some(verb);
        self.requests.send(request.0).or_fail(|| "the driver's thread has ended".into())
    }

    pub fn is_busy(&self) -> bool {
        self.awaited.is_some()
    }

    pub fn receive(&mut self) -> Result<JvmReply> {
        let verb = self.awaited.take().unwrap_or_default();
        let bytes = self.wait(verb)?;
        let mut reply = WireReader(&bytes);
        if let Some(printed) = reply.text()?.filter(|printed| !printed.is_empty()) {
            debug!("from Java:\n{}", self.endpoint.scrub(printed.trim_end()));
        }
        if reply.integer()? != 0 {
            return Err(failure::explain(verb, reply, &self.endpoint)?);
        }
        Ok(JvmReply { start: bytes.len() - reply.0.len(), bytes })
    }

    fn wait(&mut self, verb: &str) -> Result<Vec<u8>> {
        let (limit, variable) = match verb {
            // These are work on this machine, and an embedded database loses rows unless it finishes closing.
            "load" => (None, ""),
            "close" if !self.is_remote => (None, ""),
            "connect" | "about" | "close" => (self.endpoint.timeouts.connect, HOP_DATABASE_CONNECTION_TIMEOUT),
            _ => (self.endpoint.timeouts.socket, HOP_DATABASE_SOCKET_TIMEOUT),
        };
        let _waiting = (verb != "load").then(|| self.vigil.wait());
        let start = Instant::now();
        let mut cancelled_at = None;
        loop {
            match self.replies.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                reply => return reply.or_fail(|| "the driver's thread has ended".into())?,
            }
            if let Some(limit) = limit.filter(|&limit| start.elapsed() >= limit) {
                let silent = Error::failed(format!("the database did not answer within {} s", limit.as_secs()));
                return Err(self.abandon(silent.hint(format!("check the server and the network, or raise {variable}"))));
            }
            let cancelled = self.cancelled.load(Ordering::Relaxed) && self.is_remote;
            if cancelled && cancelled_at.get_or_insert_with(Instant::now).elapsed() >= GRACE {
                return Err(self.abandon(Error::failed("cancelled")));
            }
        }
    }

    /// Cancelling stops a database in this process; aborting frees a thread that waits on a socket.
    fn abandon(&mut self, reason: Error) -> Error {
        call_aside(request(self.id, "cancel"));
        if self.is_remote {
            call_aside(request(self.id, "abort"));
        }
        self.abandoned.insert(reason.of_kind(ErrorKind::TimedOut)).clone()
    }

    pub fn cancel_from_outside(&self) -> Canceller {
        let id = self.id;
        let cancelled = self.cancelled.clone();
        Box::new(move || {
            cancelled.store(true, Ordering::Relaxed);
            call_aside(request(id, "cancel"));
        })
    }
}

impl Drop for JvmLink {
    fn drop(&mut self) {
        if Jvm::running().is_none() {
            return;
        }
        if let Some(statements) = self.parting {
            _ = self.execute(statements);
        }
        let closed = self.tell("close");
        if self.abandoned.is_some() {
            _ = self.requests.send(request(self.id, "close").0);
            if !self.is_remote {
                _ = self.replies.recv_timeout(GRACE).and_then(|_| self.replies.recv_timeout(GRACE));
            }
        } else if let Err(error) = closed {
            warn!("cannot close {}: {}", self.endpoint.label, error.message);
        }
    }
}

fn request(id: i64, verb: &str) -> WireWriter {
    let mut request = WireWriter::default();
    request.integer(id).text(verb);
    request
}

fn call_aside(request: WireWriter) {
    if let Some(jvm) = Jvm::running() {
        _ = thread::Builder::new().spawn(move || jvm.call(&request.0));
    }
}

/// If a JVM is running, ends the process through it, so that drivers delete their temporary files.
/// Otherwise, or if that hangs, it returns.
pub fn exit_through_java(exit_code: u8) {
    if Jvm::running().is_some() {
        let mut exit = request(0, "exit");
        exit.integer(exit_code);
        call_aside(exit);
        thread::sleep(GRACE);
    }
}
