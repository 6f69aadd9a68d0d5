//! What the command line cannot show: the part of the caller, and a bare fetch.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use typehop_environment::variables::{HOP_DRIVERS_DOWNLOAD, HOP_DRIVERS_MAVEN_REPO};
use typehop_environment::{Caller, Environment, Event};
use typehop_findings::{ErrorKind, Exit};
use typehop_loader::Registry;
use walkdir::WalkDir;

use crate::{AcceptedBy, Drivers, InstallOptions};

fn environment(home: &Path, repository: &str) -> Environment {
    Environment::isolated(home).with(HOP_DRIVERS_MAVEN_REPO, repository)
}

/// A loopback repository that has only jars. It starts each with `answer`, says so, and then falls silent.
fn stalling_repository(answer: &'static str) -> (String, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let (stalled, has_stalled) = mpsc::channel();
    let serve = move |mut socket: TcpStream| {
        let lines = BufReader::new(&socket).lines().map_while(Result::ok);
        let head: String = lines.take_while(|line| !line.is_empty()).collect();
        if !head.contains(".jar ") {
            return socket.write_all(b"HTTP/1.1 404 -\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
        socket.write_all(answer.as_bytes())?;
        _ = stalled.send(());
        io::copy(&mut socket, &mut io::sink()).map(drop)
    };
    thread::spawn(move || listener.incoming().flatten().try_for_each(serve));
    (url, has_stalled)
}

#[test]
fn an_interrupt_ends_a_stalled_download_and_leaves_nothing_of_it() {
    for answer in [
        "",
        "HTTP/1.1 200 -\r\nContent-Length: 8\r\n\r\nhalf",
        "HTTP/1.1 200 -\r\nConnection: close\r\n\r\nhalf",
        "HTTP/1.1 503 -\r\nRetry-After: 60\r\nContent-Length: 0\r\n\r\n",
    ] {
        let home = tempfile::tempdir().unwrap();
        let (url, has_stalled) = stalling_repository(answer);
        let plugins = Registry::open(&[], &[]);
        let drivers = Drivers::new(&environment(home.path(), &url), &plugins).unwrap();
        let caller = Caller::default();
        let error = thread::scope(|scope| {
            let install = scope.spawn(|| drivers.install(&["h2:2".into()], None, &InstallOptions::default(), &caller));
            has_stalled.recv_timeout(Duration::from_secs(60)).unwrap();
            // Time to start waiting.
            thread::sleep(Duration::from_millis(100));
            let raised = Instant::now();
            caller.interrupt.raise();
            let error = install.join().unwrap().unwrap_err();
            assert!(raised.elapsed() < Duration::from_secs(10), "{answer}");
            error
        });
        assert_eq!(error.kind, ErrorKind::Interrupted, "{answer}");
        let files = WalkDir::new(home.path()).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let names: Vec<_> = files.map(|file| file.file_name().to_owned()).collect();
        assert_eq!(names, ["h2-2.pom.seen"], "{answer}");
    }
}

#[test]
fn the_caller_is_asked_about_a_licence_and_told_of_the_download() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir_all(home.path().join("g/a/1")).unwrap();
    fs::write(home.path().join("g/a/1/a-1.jar"), "jar").unwrap();
    let environment = environment(home.path(), home.path().to_str().unwrap()).with(HOP_DRIVERS_DOWNLOAD, "g:a:1");
    let plugins = Registry::open(&[], &[]);
    let drivers = Drivers::new(&environment, &plugins).unwrap();
    let sync = |caller: &Caller| drivers.sync(None, &InstallOptions::default(), caller);

    let refusal = sync(&Caller::default()).unwrap_err();
    assert_eq!(refusal.hints.last().unwrap(), "in a container, set HOP_DRIVERS_ACCEPT_LICENSE=true");

    let events = Arc::new(Mutex::new(Vec::new()));
    let heard = events.clone();
    let caller = Caller {
        listener: Some(Arc::new(move |event| heard.lock().unwrap().push(event))),
        asker: Some(Arc::new(|question| question.starts_with("g:a:1 is under"))),
        ..Caller::default()
    };
    assert_eq!(sync(&caller).unwrap()[0].jars, ["a-1.jar"]);
    let downloading = |bytes| Event::Downloading { bytes, total_bytes: 3 };
    assert_eq!(*events.lock().unwrap(), [downloading(0), downloading(3), Event::Downloaded]);
}

#[test]
fn a_fetch_brings_one_checked_file_and_installs_nothing() {
    let home = tempfile::tempdir().unwrap();
    let published = home.path().join("g/a/1");
    fs::create_dir_all(&published).unwrap();
    for (file, content) in [("a-1.zip", "zip"), ("a-1.tar", "tar"), ("a-1.bad", ""), ("a-1.bad.sha1", &"0".repeat(40))]
    {
        fs::write(published.join(file), content).unwrap();
    }
    let environment = environment(home.path(), home.path().to_str().unwrap());
    let plugins = Registry::open(&[], &[]);
    let drivers = Drivers::new(&environment, &plugins).unwrap();
    let options = InstallOptions { accepted_by: Some(AcceptedBy::Option), ..InstallOptions::default() };
    let caller = Caller::default();
    let mut fetcher = drivers.fetcher(&options, &caller).unwrap();
    let mut fetch = |coordinate: &str| fetcher.download(&coordinate.parse()?, None);

    assert_eq!(fs::read(fetch("g:a:zip:1").unwrap().path).unwrap(), b"zip");
    assert_eq!(fs::read(fetch("g:a:tar:1").unwrap().path).unwrap(), b"tar");
    assert!(fetch("g:a:bad:1").unwrap_err().message.contains("checksum mismatch"));
    assert_eq!(fetch("g:a").unwrap_err().exit, Exit::Usage);
    assert!(!drivers.target.exists());
}
