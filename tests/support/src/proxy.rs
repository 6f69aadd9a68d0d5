//! A proxy on loopback that knows where a client's statements begin, and can disturb any one of them.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

/// What happens to one statement.
pub enum Verdict {
    Pass,
    /// The connection is cut in its place.
    CutBefore,
    /// The server runs it, and the connection is cut in place of its answer, once the closure has run.
    CutAfter(Box<dyn FnOnce() + Send>),
}

type Judge = Arc<dyn Fn(&str) -> Verdict + Send + Sync>;

pub struct Proxy {
    /// The database's URL by way of the proxy, with no TLS.
    pub url: String,
    port: u16,
    is_closed: Arc<AtomicBool>,
    answered: Arc<AtomicUsize>,
}

impl Proxy {
    /// `judge` sees each statement's text before the server does, and stalls the statement for as long as it takes.
    pub fn start(url: &str, judge: impl Fn(&str) -> Verdict + Send + Sync + 'static) -> Self {
        let (start, rest) = url.split_once("127.0.0.1:").unwrap();
        let (server_port, database) = rest.split_once('/').unwrap();
        let (server_port, is_postgresql) = (server_port.parse::<u16>().unwrap(), url.starts_with("postgresql"));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (judge, is_closed): (Judge, _) = (Arc::new(judge), Arc::new(AtomicBool::new(false)));
        let answered = Arc::new(AtomicUsize::new(0));
        let (closed, bytes) = (is_closed.clone(), answered.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !closed.load(Ordering::SeqCst)) {
                let (server, judge) = (TcpStream::connect(("127.0.0.1", server_port)).unwrap(), judge.clone());
                let bytes = bytes.clone();
                thread::spawn(move || {
                    _ = relay((&client, &server), is_postgresql, &judge, bytes);
                    _ = (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
                });
            }
        });
        let no_tls = if is_postgresql { "sslmode=disable" } else { "ssl-mode=DISABLED" };
        Self { url: format!("{start}127.0.0.1:{port}/{database}?{no_tls}"), port, is_closed, answered }
    }

    /// What the server has sent so far.
    pub fn bytes(&self) -> usize {
        self.answered.load(Ordering::SeqCst)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn relay(
    (client, server): (&TcpStream, &TcpStream),
    is_postgresql: bool,
    judge: &Judge,
    bytes: Arc<AtomicUsize>,
) -> io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let swallow = Arc::new(Mutex::new(None));
    let (from, to, swallowing) = (server.try_clone()?, client.try_clone()?, swallow.clone());
    thread::spawn(move || answer(from, to, &swallowing, &bytes));
    let (mut input, mut output, mut is_first) = (BufReader::new(client), server, true);
    // The extended protocol sends a statement in several messages, which end with a Sync.
    let (mut held, mut prepared) = (Vec::new(), String::new());
    loop {
        let (message, statement) = match is_postgresql {
            true => postgresql_message(&mut input, std::mem::take(&mut is_first))?,
            false => mysql_packet(&mut input)?,
        };
        if message[0] == b'P' && is_postgresql || !is_postgresql && message[3..].starts_with(&[0, 0x16]) {
            prepared = String::from_utf8_lossy(&message[5..]).into_owned();
        }
        let is_part = is_postgresql && b"PBDE".contains(&message[0]);
        held.extend(message);
        if is_part {
            continue;
        }
        // A scan of a range is told with its text, which was sent when it was prepared.
        let is_range = statement.as_deref() == Some("(prepared)") && prepared.contains(" >= ");
        let statement = statement.map(|text| if is_range { text + &std::mem::take(&mut prepared) } else { text });
        match statement.map_or(Verdict::Pass, |text| judge(&text)) {
            Verdict::Pass => output.write_all(&std::mem::take(&mut held))?,
            Verdict::CutBefore => return Ok(()),
            Verdict::CutAfter(then) => {
                let (answered, wait): (_, Receiver<()>) = mpsc::channel();
                *swallow.lock().unwrap() = Some(answered);
                output.write_all(&held)?;
                _ = wait.recv();
                then();
                return Ok(());
            }
        }
    }
}

fn answer(mut server: TcpStream, mut client: TcpStream, swallow: &Mutex<Option<Sender<()>>>, bytes: &AtomicUsize) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = server.read(&mut buffer) {
        if swallow.lock().unwrap().take().is_some() {
            return;
        }
        bytes.fetch_add(length, Ordering::SeqCst);
        if client.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    swallow.lock().unwrap().take();
    _ = client.shutdown(Shutdown::Both);
}

fn read_more(input: &mut impl Read, message: &mut Vec<u8>, length: usize) -> io::Result<()> {
    let start = message.len();
    message.resize(start + length, 0);
    input.read_exact(&mut message[start..])
}

/// <https://www.postgresql.org/docs/current/protocol-message-formats.html>
fn postgresql_message(input: &mut impl Read, is_startup: bool) -> io::Result<(Vec<u8>, Option<String>)> {
    let (mut message, head) = (Vec::new(), if is_startup { 4 } else { 5 });
    read_more(input, &mut message, head)?;
    let length = u32::from_be_bytes(message[head - 4..].try_into().unwrap());
    read_more(input, &mut message, length as usize - 4)?;
    let statement = match message[0] {
        b'Q' => Some(String::from_utf8_lossy(&message[head..]).into_owned()),
        b'S' => Some("(prepared)".to_owned()),
        _ => None,
    };
    Ok((message, statement))
}

/// A command is a packet with the sequence number 0. Those that count are COM_QUERY and COM_STMT_EXECUTE.
fn mysql_packet(input: &mut impl Read) -> io::Result<(Vec<u8>, Option<String>)> {
    let mut packet = Vec::new();
    read_more(input, &mut packet, 4)?;
    let length = u32::from_le_bytes([packet[0], packet[1], packet[2], 0]);
    read_more(input, &mut packet, length as usize)?;
    let statement = match packet[3..] {
        [0, 0x03, ref text @ ..] => Some(String::from_utf8_lossy(text).into_owned()),
        [0, 0x17, ..] => Some("(prepared)".to_owned()),
        _ => None,
    };
    Ok((packet, statement))
}
