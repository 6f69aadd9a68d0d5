//! Sources on the web.

use typehop_test_support::Sandbox;
use typehop_test_support::web::{Reply, Server};

const ROWS: &str = "id,name\n1,ann\n2,bob\n";

#[test]
fn a_file_is_fetched_whole_with_or_without_its_length() {
    let mut sandbox = Sandbox::new();
    sandbox.write("people.csv", ROWS);
    let (server, authority) = Server::https(&sandbox.path(""), |request| match request.target.split_once('?') {
        Some((_, "chunked")) => Reply::Chunked { is_whole: true },
        Some((_, "chunked-and-cut")) => Reply::Chunked { is_whole: false },
        Some((_, "cut")) => Reply::Cut,
        Some((_, "moved")) => Reply::redirect("/people.csv"),
        Some((_, "sig=s3cret")) => Reply::status(403),
        _ => Reply::File,
    });
    let url = |query: &str| format!("{}people.csv?{query}", server.url);
    sandbox.run(&["copy", &url(""), "-"]).exits(1).says(&["certificate"]);
    sandbox.write("authority.pem", authority);
    sandbox.set("SSL_CERT_FILE", "authority.pem");
    for query in ["", "chunked", "moved"] {
        assert_eq!(sandbox.run(&["copy", &url(query), "-"]).succeeds().stdout, ROWS);
    }
    for query in ["cut", "chunked-and-cut"] {
        assert_eq!(sandbox.run(&["copy", &url(query), "-"]).exits(1).says(&["cannot fetch"]).stdout, "");
    }
    assert!(!sandbox.run(&["copy", &url("sig=s3cret"), "-"]).exits(1).says(&["403"]).stderr.contains("s3cret"));
    sandbox.run(&["copy", "people.csv", &url("")]).exits(2).says(&["only be a source"]);
}

#[test]
fn a_signed_address_is_in_no_statement() {
    let sandbox = Sandbox::new();
    sandbox.write("people.csv", ROWS);
    sandbox.run(&["copy", "people.csv", "people.parquet"]).succeeds();
    let server = Server::http(&sandbox.path(""), |_| Reply::File);
    let outcome = sandbox.run(&["ddl", &format!("{}people.parquet?ticket=s3cret", server.url), "--to", "spark"]);
    let outcome = outcome.exits(2).says(&["--location"]);
    assert!(!(outcome.stdout + &outcome.stderr).contains("s3cret"));
}
