//! Object storage, on an S3 server.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use typehop_test_support::{Bucket, Database, Postgresql, Sqlite};

use crate::with;

/// 19 MB that do not compress, and then a value that is no integer.
const ROWS: &str = "CREATE TABLE a AS SELECT n, (SELECT string_agg(md5(n || '-' || m), '') FROM generate_series(1, 30) m) s FROM generate_series(1, 20000) n;
    CREATE TABLE b AS SELECT 1 AS id, 'x' AS name";

/// A port that leads to this one, and the count of the bytes that come back.
fn counting(port: u16) -> (u16, Arc<AtomicUsize>) {
    let (listener, bytes) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (own, counter) = (listener.local_addr().unwrap().port(), bytes.clone());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (mut server, counter) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), counter.clone());
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
            thread::spawn(move || {
                let mut buffer = [0; 1 << 16];
                while let Ok(length @ 1..) = server.read(&mut buffer) {
                    counter.fetch_add(length, Ordering::SeqCst);
                    _ = client.write_all(&buffer[..length]);
                }
            });
        }
    });
    (own, bytes)
}

#[test]
fn tables_go_to_a_bucket_and_back_whole_or_not_at_all() {
    let (bucket, source): (_, Postgresql) = (Bucket::default(), with(ROWS));
    let (port, fetched) = counting(bucket.port());
    let sandbox = bucket.sandbox(port);
    sandbox.run(&["copy", source.url(), "s3://shop/all/", "--target-format", "parquet", "--verify"]).succeeds();
    sandbox
        .run(&["copy", source.url(), "s3://shop/all/", "--table", "b"])
        .exits(4)
        .says(&["s3://shop/all/", "already exists"]);
    let ddl = sandbox.run(&["ddl", "s3://shop/all/b.parquet", "--to", "spark"]).succeeds().stdout;
    assert!(ddl.contains("LOCATION 's3://shop/all/b.parquet'"), "{ddl}");
    let back = Postgresql::new();
    sandbox.run(&["copy", "s3://shop/all", back.url()]).succeeds();
    let digest = "SELECT md5(string_agg(s, '' ORDER BY n)) FROM a; SELECT * FROM b";
    assert_eq!(back.lines(digest), source.lines(digest));

    let before = fetched.load(Ordering::SeqCst);
    sandbox.run(&["copy", "s3://shop/all/a.parquet", Sqlite::new().url(), "--skip-column", "s"]).succeeds();
    assert!(fetched.load(Ordering::SeqCst) - before < 1_000_000);

    sandbox.run(&["copy", source.url(), "s3://shop/b.csv.zst", "--table", "b"]).succeeds();
    assert_eq!(sandbox.run(&["copy", "s3://shop/*.zst", "-"]).succeeds().stdout, "id,name\n1,x\n");

    let failing = "SELECT s, 1 / (20000 - n) AS q FROM a";
    sandbox.run(&["copy", source.url(), "s3://shop/broken.csv", "--query", failing]).exits(1);
    assert!(bucket.has("b.csv.zst") && !bucket.has("broken.csv"));
    assert_eq!(bucket.unfinished_uploads(), 0);

    let mut stranger = bucket.sandbox(port);
    let refused = stranger.set("AWS_SECRET_ACCESS_KEY", "wrong-secret").run(&["copy", "s3://shop/all/", "-"]).exits(1);
    assert!(refused.stderr.contains("AWS_ACCESS_KEY_ID") && !refused.stderr.contains("wrong-secret"));
}
