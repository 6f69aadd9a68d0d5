//! TLS that checks the server's own name through an SSH tunnel.
//!
//! The driver checks only the name that it connects to. So it talks to a private socket instead, and this starts TLS
//! on its behalf: <https://dev.mysql.com/doc/dev/mysql-server/latest/page_protocol_connection_phase.html>.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use futures_util::future::select;
use mysql::SslOpts;
use rustls::crypto::ring;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixListener, UnixStream};
use tokio::sync::oneshot;
use tokio_rustls::TlsConnector;
use typehop_findings::{OrFail, Result};

const HEADER_BYTES: usize = 4;
const SEQUENCE: usize = 3;
/// A request for TLS is the start of the client's first packet.
const TLS_REQUEST_BYTES: usize = 32;
/// The flag `CLIENT_SSL`, in the second byte of the capabilities.
const CLIENT_SSL: u8 = 0x08;
const OK: u8 = 0x00;
const ERROR: u8 = 0xff;

pub struct TlsRelay {
    failure: Arc<Mutex<Option<String>>>,
    _running: oneshot::Sender<()>,
}

#[derive(Clone)]
struct Upstream {
    entrance: SocketAddr,
    name: ServerName<'static>,
    connector: TlsConnector,
    failure: Arc<Mutex<Option<String>>>,
}

impl TlsRelay {
    /// Carries what comes to `socket` to `entrance`, where the server must show a certificate for `host`.
    pub fn start(socket: PathBuf, entrance: SocketAddr, host: &str, options: &SslOpts) -> Result<Self> {
        let name = ServerName::try_from(host.to_owned()).or_fail(|| format!("no certificate can name {host}"))?;
        let upstream = Upstream { entrance, name, connector: connector(options)?, failure: Arc::default() };
        let cannot_listen = || format!("cannot listen at {}", socket.display());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().or_fail(cannot_listen)?;
        let listener = runtime.block_on(async { UnixListener::bind(&socket) }).or_fail(cannot_listen)?;
        let (running, stopped) = oneshot::channel();
        let relay = Self { failure: upstream.failure.clone(), _running: running };
        let serve = async move {
            while let Ok((driver, _)) = listener.accept().await {
                tokio::spawn(upstream.clone().carry(driver));
            }
        };
        let run = move || drop(runtime.block_on(select(Box::pin(serve), stopped)));
        thread::Builder::new().spawn(run).or_fail(cannot_listen)?;
        Ok(relay)
    }

    /// Why TLS could not be started, if it could not. The driver sees only that its socket closed.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn connector(options: &SslOpts) -> Result<TlsConnector> {
    let certificates = |path: &Path| {
        let read: Result<Vec<_>, _> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
        read.or_fail(|| format!("cannot read the certificate {}", path.display()))
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(options.root_cert_path().map(certificates).transpose()?.unwrap_or_default());
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds wherever Rust does")]
    let builder = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().or_fail(|| "cannot set up TLS".into())?;
    let builder = builder.with_root_certificates(roots);
    let config = match options.client_identity() {
        None => builder.with_no_client_auth(),
        Some(identity) => {
            let unusable = || format!("cannot use the key {}", identity.priv_key_path().display());
            let key = PrivateKeyDer::from_pem_file(identity.priv_key_path()).or_fail(unusable)?;
            builder.with_client_auth_cert(certificates(identity.cert_chain_path())?, key).or_fail(unusable)?
        }
    };
    Ok(Arc::new(config).into())
}

impl Upstream {
    async fn carry(self, mut driver: UnixStream) -> io::Result<()> {
        let mut server = TcpStream::connect(self.entrance).await?;
        server.set_nodelay(true)?;
        let greeting = read_packet(&mut server).await?;
        driver.write_all(&greeting).await?;

        let mut login = read_packet(&mut driver).await?;
        let fail = |cause: String| *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(cause);
        if !offers_tls(&greeting) {
            fail("the server does not support TLS".into());
            return Ok(());
        }
        let start = login.get_mut(..HEADER_BYTES + TLS_REQUEST_BYTES).ok_or(io::ErrorKind::InvalidData)?;
        start[HEADER_BYTES + 1] |= CLIENT_SSL;
        let mut request = start.to_vec();
        request[..SEQUENCE].copy_from_slice(&TLS_REQUEST_BYTES.to_le_bytes()[..SEQUENCE]);
        server.write_all(&request).await?;
        let secured = self.connector.connect(self.name, server).await.inspect_err(|error| fail(error.to_string()));

        // The request has taken one number, so the two sides count differently until the login is over.
        let (mut from_server, mut to_server) = tokio::io::split(secured?);
        let (mut from_driver, mut to_driver) = driver.split();
        let upwards = async {
            let mut packet = login;
            while packet[SEQUENCE] != 0 {
                packet[SEQUENCE] = packet[SEQUENCE].wrapping_add(1);
                send(&mut to_server, &packet).await?;
                packet = read_packet(&mut from_driver).await?;
            }
            send(&mut to_server, &packet).await?;
            tokio::io::copy(&mut from_driver, &mut to_server).await
        };
        let downwards = async {
            let mut is_logged_in = false;
            while !is_logged_in {
                let mut packet = read_packet(&mut from_server).await?;
                is_logged_in = matches!(packet.get(HEADER_BYTES), Some(&(OK | ERROR)));
                packet[SEQUENCE] = packet[SEQUENCE].wrapping_sub(1);
                send(&mut to_driver, &packet).await?;
            }
            tokio::io::copy(&mut from_server, &mut to_driver).await
        };
        // Whichever side closes first closes the other.
        select(Box::pin(upwards), Box::pin(downwards)).await.factor_first().0.map(drop)
    }
}

/// The capabilities follow the server's version, which ends in a zero, and 13 more bytes.
fn offers_tls(greeting: &[u8]) -> bool {
    let mut after_version = greeting[HEADER_BYTES..].iter().skip_while(|&&byte| byte != 0).skip(1);
    after_version.nth(13 + 1).is_some_and(|flags| flags & CLIENT_SSL != 0)
}

/// With its header.
async fn read_packet(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut packet = vec![0; HEADER_BYTES];
    from.read_exact(&mut packet).await?;
    let length = u32::from_le_bytes([packet[0], packet[1], packet[2], 0]);
    packet.resize(HEADER_BYTES + length as usize, 0);
    from.read_exact(&mut packet[HEADER_BYTES..]).await?;
    Ok(packet)
}

async fn send(to: &mut (impl AsyncWrite + Unpin), packet: &[u8]) -> io::Result<()> {
    to.write_all(packet).await?;
    to.flush().await
}
