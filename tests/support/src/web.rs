//! A loopback server that is a repository, a web site or a proxy, and misbehaves on request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Clone, Debug)]
pub struct Request {
    /// A path, or the host and port of a CONNECT.
    pub target: String,
    headers: Vec<String>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

pub enum Reply {
    /// The file in the server's folder, or 404.
    File,
    /// A status, and header lines that each end in CRLF.
    Status(u16, String),
    /// Half of the file, and then the connection is closed.
    Cut,
    /// Half of the file, and then nothing until the client leaves.
    Stall,
    Silence,
    /// The file, with no length beforehand.
    Chunked {
        is_whole: bool,
    },
    /// Joins the client to this loopback port, as a proxy does.
    Tunnel(u16),
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self::Status(status, String::new())
    }

    pub fn redirect(to: &str) -> Self {
        Self::Status(302, format!("Location: {to}\r\n"))
    }
}

type Behaviour = dyn Fn(&Request) -> Reply + Send + Sync;

pub struct Server {
    pub port: u16,
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn http(folder: &impl AsRef<Path>, behaviour: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(folder.as_ref().into(), None, Arc::new(behaviour))
    }

    /// Also returns the certificate, in PEM, of the authority that signed the server's.
    pub fn https(
        folder: &impl AsRef<Path>,
        behaviour: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> (Self, String) {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(DnType::CommonName, "typehop test authority");
        let authority = CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        #[expect(deprecated, reason = "ring is the only provider that is built")]
        let tls =
            ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate.into()], key).unwrap();
        (Self::start(folder.as_ref().into(), Some(Arc::new(tls)), Arc::new(behaviour)), authority.pem())
    }

    fn start(folder: PathBuf, tls: Option<Arc<ServerConfig>>, behaviour: Arc<Behaviour>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = format!("{}://127.0.0.1:{port}/", if tls.is_some() { "https" } else { "http" });
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let site = Arc::new(Site { folder, behaviour, requests: requests.clone() });
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (site, tls) = (site.clone(), tls.clone());
                thread::spawn(move || match tls {
                    Some(tls) => site.serve(StreamOwned::new(ServerConnection::new(tls).unwrap(), &socket), &socket),
                    None => site.serve(&socket, &socket),
                });
            }
        });
        Self { port, url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// How many requests were for a path with this ending.
    pub fn count(&self, ending: &str) -> usize {
        self.requests().iter().filter(|request| request.target.ends_with(ending)).count()
    }
}

struct Site {
    folder: PathBuf,
    behaviour: Arc<Behaviour>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Site {
    fn serve(&self, mut stream: impl Read + Write, socket: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
        let headers: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(target) = headers.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
        let request = Request { target: target.into(), headers };
        self.requests.lock().unwrap().push(request.clone());
        let mut send = |status: u16, headers: &str, body: &[u8], sent: usize| {
            let head =
                format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body[..sent]].concat())?;
            stream.flush()
        };
        let wait = || io::copy(&mut { socket }, &mut io::sink()).map(drop);
        let path = request.target.trim_start_matches('/').split('?').next().unwrap_or_default();
        match ((self.behaviour)(&request), fs::read(self.folder.join(path))) {
            (Reply::Status(status, headers), _) => send(status, &headers, b"", 0),
            (Reply::Silence, _) => wait(),
            (Reply::Tunnel(port), _) => tunnel(socket, port),
            (_, Err(_)) => send(404, "", b"", 0),
            (Reply::File, Ok(body)) => send(200, "", &body, body.len()),
            (Reply::Chunked { is_whole }, Ok(body)) => {
                let head = format!("HTTP/1.1 200 -\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n", body.len());
                let end: &[u8] = if is_whole { b"\r\n0\r\n\r\n" } else { b"\r\n" };
                stream.write_all(&[head.as_bytes(), &body, end].concat()).and_then(|()| stream.flush())
            }
            (Reply::Cut, Ok(body)) => send(200, "", &body, body.len() / 2),
            (Reply::Stall, Ok(body)) => send(200, "", &body, body.len() / 2).and_then(|()| wait()),
        }
    }
}

fn tunnel(mut client: &TcpStream, port: u16) -> io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", port))?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write))
    };
    thread::scope(|scope| {
        scope.spawn(|| pump(client, &server));
        pump(&server, client)
    })
}
