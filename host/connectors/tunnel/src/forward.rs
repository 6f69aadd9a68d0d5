//! A port on loopback, each connection to which is handed to `ssh`.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::group::Launcher;

pub struct Forward {
    address: SocketAddr,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    is_used: AtomicBool,
    is_closed: AtomicBool,
}

impl Forward {
    pub fn listen(launcher: Launcher, arguments: Vec<String>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let forward = Self { address: listener.local_addr()?, state: Arc::default() };
        let state = forward.state.clone();
        thread::Builder::new().spawn(move || {
            for connection in listener.incoming().take_while(|_| !state.is_closed.load(Ordering::SeqCst)) {
                state.is_used.store(true, Ordering::SeqCst);
                if let Err(error) = connection.and_then(|connection| carry(connection, &launcher, &arguments)) {
                    tracing::debug!("a connection did not enter the SSH tunnel: {error}");
                }
            }
        })?;
        Ok(forward)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn is_used(&self) -> bool {
        self.state.is_used.load(Ordering::SeqCst)
    }
}

/// The master takes the socket over, so no byte passes through this process.
fn carry(connection: TcpStream, launcher: &Launcher, arguments: &[String]) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut ssh = launcher.command_on("ssh", connection)?.args(arguments).spawn()?;
    thread::Builder::new().spawn(move || ssh.wait()).map(drop)
}

impl Drop for Forward {
    fn drop(&mut self) {
        self.state.is_closed.store(true, Ordering::SeqCst);
        // This wakes the listener's thread.
        _ = TcpStream::connect(self.address);
    }
}
