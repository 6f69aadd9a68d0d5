use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use typehop_environment::{Environment, Interrupt};
use typehop_findings::{Error, OrFail, Result};

use crate::address::{HostAndPort, is_loopback, is_private};
use crate::complaints;
use crate::forward::Forward;
use crate::route::{Route, SshServer};
use crate::session::SshSession;

/// The way to one source or target, which all its connections share. It is opened by the first of them.
pub struct Tunnel {
    route: Route,
    environment: Environment,
    limit: Option<Duration>,
    interrupt: Arc<Interrupt>,
    state: Mutex<State>,
}

enum State {
    Unopened,
    Open(Open),
    Closed,
}

struct Open {
    forwards: BTreeMap<HostAndPort, Forward>,
    session: SshSession,
}

/// The tunnels of one call. It is a handle: its clones have the same ones.
#[derive(Clone, Default)]
pub struct Tunnels(Arc<Mutex<Vec<Arc<Tunnel>>>>);

impl Tunnels {
    /// Nothing is contacted yet. `limit` is for each login.
    pub fn add(
        &self,
        route: Route,
        environment: &Environment,
        limit: Option<Duration>,
        interrupt: &Arc<Interrupt>,
    ) -> Result<Arc<Tunnel>> {
        route.servers().try_for_each(SshServer::check)?;
        let (environment, interrupt) = (environment.clone(), interrupt.clone());
        let tunnel = Arc::new(Tunnel { route, environment, limit, interrupt, state: Mutex::new(State::Unopened) });
        locked(&self.0).push(tunnel.clone());
        Ok(tunnel)
    }

    /// For good, whoever still holds one.
    pub fn close(&self) {
        locked(&self.0).drain(..).for_each(|tunnel| *locked(&tunnel.state) = State::Closed);
    }
}

impl Tunnel {
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// The address on loopback that leads to a server.
    pub fn entrance(&self, server: &HostAndPort) -> Result<SocketAddr> {
        let far_end = self.far_end(server);
        self.with_open(|Open { forwards, session }| {
            if !forwards.contains_key(far_end) {
                let forward =
                    Forward::listen(session.launcher().clone(), session.arguments_to_reach(&far_end.to_string()));
                forwards.insert(far_end.clone(), forward.or_fail(|| "cannot listen on loopback".into())?);
            }
            Ok(forwards[far_end].address())
        })
    }

    /// For a socket file that only this user can reach, and that goes when the tunnel does.
    pub fn new_private_path(&self) -> Result<PathBuf> {
        self.with_open(|open| Ok(open.session.new_private_path()))
    }

    /// Whether any connection has come to it.
    pub fn is_used(&self) -> bool {
        matches!(&*locked(&self.state), State::Open(open) if open.forwards.values().any(Forward::is_used))
    }

    /// A name that tells a server from its namesakes in other networks, for a database that cannot say who it is.
    pub fn seen_from_outside(&self, server: &HostAndPort) -> Result<HostAndPort> {
        let HostAndPort { host, port } = self.far_end(server).clone();
        let gateway = self.with_open(|open| open.session.real_host(&self.route.server))?;
        let host = match host {
            _ if self.route.jump_hosts.is_empty() && is_loopback(&gateway) => host,
            _ if is_loopback(&host) => gateway,
            _ if is_private(&host) => format!("{host} behind {gateway}"),
            _ => host,
        };
        Ok(HostAndPort { host, port })
    }

    /// Why a connection failed, if that was the tunnel's doing. A driver sees only that its socket closed.
    pub fn fault(&self) -> Option<Error> {
        let State::Open(Open { forwards, session }) = &mut *locked(&self.state) else { return None };
        let (server, log) = (&self.route.server, session.log());
        if session.has_ended() {
            let cause = complaints::last_words(&log).map(|words| format!(": {words}")).unwrap_or_default();
            return Some(
                Error::failed(format!("the SSH tunnel through {server} has closed{cause}"))
                    .hint("check the SSH server and the network"),
            );
        }
        // A driver that has several hosts may have failed at one that it did reach.
        let (cause, hint) = complaints::failed_forwards(&log).nth(forwards.len().checked_sub(1)?)?;
        let far_ends = Vec::from_iter(forwards.keys().map(HostAndPort::to_string)).join(" or ");
        Some(Error::failed(format!("the SSH server {server} cannot reach {far_ends}: {cause}")).hint(hint))
    }

    fn far_end<'a>(&'a self, server: &'a HostAndPort) -> &'a HostAndPort {
        self.route.far_end.as_ref().unwrap_or(server)
    }

    fn with_open<T>(&self, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        let mut state = locked(&self.state);
        if matches!(*state, State::Unopened) {
            let session = SshSession::open(&self.route, &self.environment, self.limit, &self.interrupt)?;
            *state = State::Open(Open { forwards: BTreeMap::new(), session });
        }
        match &mut *state {
            State::Open(open) => work(open),
            _ => Err(Error::failed("the SSH tunnel is closed, because its call is over")),
        }
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
