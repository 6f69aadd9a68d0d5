//! Fetches one URL, with time-outs, back-off and redirects that never weaken the connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tracing::debug;
use typehop_environment::Interrupt;
use ureq::http::Response;
use ureq::http::header::AUTHORIZATION;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, Body, Proxy};
use url::{Position, Url};

use crate::dns::OncePerHost;
use crate::fault::RepositoryFault;
use crate::landing::Landing;
use crate::parallel::CONNECTIONS;
use crate::proxy::Proxies;
use crate::repository::Repository;

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How soon a pause ends after an interrupt.
const NAP: Duration = Duration::from_millis(20);
const MOST_REDIRECTS: usize = 10;

/// One for each proxy that was needed.
type Agents = Mutex<HashMap<Option<Proxy>, Agent>>;

pub struct Http {
    timeout: Duration,
    proxies: Proxies,
    agents: Arc<Agents>,
    interrupt: Arc<Interrupt>,
}

impl Http {
    /// An interrupt closes its connections, so that no request waits out a silent server.
    pub fn new(timeout: Duration, proxies: Proxies, interrupt: Arc<Interrupt>) -> Self {
        let agents = Arc::<Agents>::default();
        let watched = Arc::downgrade(&agents);
        interrupt.watch(Box::new(move || {
            if let Some(agents) = watched.upgrade() {
                agents.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().for_each(Agent::shutdown);
            }
        }));
        Self { timeout, proxies, agents, interrupt }
    }

    pub fn get(&self, repository: &Repository, url: &Url, landing: &Landing) -> Result<(), RepositoryFault> {
        let mut attempt = 1;
        loop {
            let mut pause = FIRST_PAUSE * (1 << (attempt - 1));
            let outcome = self.follow(repository, url).and_then(|(response, logged_in)| {
                let asked = header(&response, "retry-after").and_then(|seconds| seconds.parse().ok());
                pause = asked.map_or(pause, Duration::from_secs).min(LONGEST_PAUSE);
                match response.status().as_u16() {
                    200 => {
                        let length = response.body().content_length();
                        landing
                            .fill(response.into_body().into_reader(), length, |error| ureq::Error::from(error).into())
                    }
                    404 | 410 => Err(RepositoryFault::Absent),
                    status @ (401 | 403) => Err(RepositoryFault::Denied { status, logged_in }),
                    status => Err(RepositoryFault::Status(status)),
                }
            });
            self.check_interrupt()?;
            match outcome {
                Err(fault) if fault.is_passing() && attempt < ATTEMPTS => {
                    debug!("{}: {fault}; again in {pause:?}", &url[..Position::AfterPath])
                }
                outcome => return outcome,
            }
            self.rest(pause)?;
            attempt += 1;
        }
    }

    fn rest(&self, pause: Duration) -> Result<(), RepositoryFault> {
        let start = Instant::now();
        while start.elapsed() < pause {
            thread::sleep(NAP);
            self.check_interrupt()?;
        }
        Ok(())
    }

    fn check_interrupt(&self) -> Result<(), RepositoryFault> {
        if self.interrupt.is_raised() { Err(RepositoryFault::Interrupted) } else { Ok(()) }
    }

    /// The answer at the end of any redirects, and whether the login was sent there.
    fn follow(&self, repository: &Repository, url: &Url) -> Result<(Response<Body>, bool), RepositoryFault> {
        // A query may hold a token.
        debug!("GET {}", &url[..Position::AfterPath]);
        let mut url = url.clone();
        for redirects in 0..=MOST_REDIRECTS {
            let proxy = self.proxies.choose(&url)?;
            let mut request = self.agent(&proxy).get(url.as_str());
            // An interrupt that came before the agent was made did not close it.
            self.check_interrupt()?;
            let login = if url.origin() == repository.url.origin() { repository.login.as_ref() } else { None };
            let headers = if redirects == 0 { repository.headers.as_slice() } else { &[] };
            for (name, value) in headers {
                request = request.header(name, value);
            }
            if let Some(login) = login
                && headers.iter().all(|(name, _)| name != AUTHORIZATION)
            {
                request = request.header(AUTHORIZATION, login.header());
            }
            let response = request.call().map_err(|error| match (RepositoryFault::from(error), &proxy) {
                (RepositoryFault::Unreachable(cause), Some(proxy)) => {
                    RepositoryFault::Proxy(format!("{}:{}: {cause}", proxy.host(), proxy.port()))
                }
                (fault, _) => fault,
            })?;
            let location = match header(&response, "location") {
                Some(location) if response.status().is_redirection() => location,
                _ => return Ok((response, login.is_some() || !headers.is_empty())),
            };
            let next = url
                .join(location)
                .map_err(|cause| RepositoryFault::Other(format!("it redirects to a bad address: {cause}")))?;
            if next.scheme() != "https" && next.scheme() != url.scheme() {
                return Err(RepositoryFault::Other(format!(
                    "its redirect from {} to {} was refused",
                    url.scheme(),
                    next.scheme()
                )));
            }
            url = next;
        }
        Err(RepositoryFault::Other(format!("it redirects more than {MOST_REDIRECTS} times")))
    }

    /// Made on first use, because reading the system's certificates takes a moment.
    fn agent(&self, proxy: &Option<Proxy>) -> Agent {
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || {
            let timeout = Some(self.timeout);
            let config = Agent::config_builder()
                .user_agent(concat!("typehop/", env!("CARGO_PKG_VERSION")))
                .http_status_as_error(false)
                .max_redirects(0)
                .max_idle_connections_per_host(CONNECTIONS)
                .timeout_resolve(timeout)
                .timeout_connect(timeout)
                .timeout_recv_response(timeout)
                .timeout_per_read(timeout)
                .timeout_per_write(timeout)
                .proxy(proxy.clone())
                .tls_config(tls())
                .build();
            Agent::with_parts(config, DefaultConnector::default(), OncePerHost::default())
        };
        agents.entry(proxy.clone()).or_insert_with(new).clone()
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn tls() -> TlsConfig {
    let found = rustls_native_certs::load_native_certs();
    found.errors.iter().for_each(|error| tracing::warn!("some certificates could not be read: {error}"));
    let roots: Vec<_> = found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds wherever Rust does")]
    let provider = rustls::crypto::ring::default_provider();
    TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build()
}
