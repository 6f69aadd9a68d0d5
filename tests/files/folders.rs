//! Folders, patterns and archives, and folders of partitions.

use std::fs;
use std::io::Write;

use typehop_test_support::{Database, Sandbox, Sqlite};

use crate::print_from;

fn tables(sandbox: &Sandbox, source: &str, flags: &[&str]) -> Vec<String> {
    let target = Sqlite::new();
    sandbox.run(&[&["copy", source, target.url(), "--verify"], flags].concat()).succeeds();
    target
        .tables()
        .iter()
        .map(|name| format!("{name}:{}", target.value(&format!("SELECT count(*) FROM \"{name}\""))))
        .collect()
}

#[test]
fn a_folder_is_tables_or_parts_by_what_is_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/customers.csv", "id,name\n1,Ann\n");
    sandbox.write("shop/orders.json", r#"[{"id": 1, "total": 2}, {"id": 2, "total": 3}]"#);
    sandbox.write("shop/log/day=1/part-0.csv", "n\n1\n");
    sandbox.write("shop/README.md", "About");
    assert_eq!(tables(&sandbox, "shop", &[]), ["customers:1", "log:1", "orders:2"]);
    assert_eq!(tables(&sandbox, "shop/c*.csv", &[]), ["shop:1"]);

    sandbox.write("grown/jan.csv", "id\n1\n");
    sandbox.write("grown/feb.csv", "city,id\nOslo,2\n");
    let joined = print_from(&sandbox, "grown", &[]).succeeds().says(&["`city` is NULL"]);
    assert_eq!(joined.stdout, "{\"city\":\"Oslo\",\"id\":2}\n{\"city\":null,\"id\":1}\n");
    assert_eq!(tables(&sandbox, "grown", &["--files-are", "tables"]), ["feb:1", "jan:1"]);
    sandbox.run(&["copy", "grown", "columnar/", "--files-are", "tables", "--target-format", "parquet"]).succeeds();
    assert_eq!(print_from(&sandbox, "columnar", &["--files-are", "parts"]).succeeds().stdout, joined.stdout);
    sandbox.run(&["copy", "none/*.csv", "-"]).exits(1);
}

#[test]
fn a_folder_that_typehop_wrote_reads_back_as_its_tables() {
    let source = Sqlite::new();
    source.sql(r#"CREATE TABLE a (n int); CREATE TABLE "a/b" (n int); CREATE TABLE _c (n int); INSERT INTO a VALUES (1); INSERT INTO "a/b" VALUES (1), (2); INSERT INTO _c VALUES (3)"#);
    for format in ["csv", "json", "jsonl", "parquet", "orc", "arrow", "xlsx"] {
        let sandbox = Sandbox::new();
        sandbox.run(&["copy", source.url(), "out/", "--target-format", format, "--verify"]).succeeds();
        let found = tables(&sandbox, "out", &[]);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.rsplit(':').next().unwrap())),
            ["1", "1", "2"],
            "{format}: {found:?}"
        );
    }
}

#[test]
fn archives_are_read_and_bombs_are_not() {
    let sandbox = Sandbox::new();
    let mut archive = zip::ZipWriter::new(fs::File::create(sandbox.path("all.zip")).unwrap());
    for (name, content) in [("top/a.csv", "x\n1\n"), ("top/b.csv", "y\n1\n2\n"), ("__MACOSX/top/._a.csv", "")] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    assert_eq!(tables(&sandbox, "all.zip", &[]), ["a:1", "b:2"]);

    sandbox.write("wide.csv", format!("n\n{}", format!("{}\n", "x".repeat(1 << 20)).repeat(8)));
    sandbox.run(&["copy", "wide.csv", "wide.csv.zst", "--verify"]).succeeds();
    let packed = fs::read(sandbox.path("wide.csv.zst")).unwrap();
    sandbox.write("bomb.csv.zst", packed.repeat(5000));
    sandbox.run(&["copy", "bomb.csv.zst", "out.db"]).exits(1).says(&["limit of 900 times"]);
    sandbox.write("cut.csv.zst", &packed[..packed.len() - 6]);
    sandbox.run(&["copy", "cut.csv.zst", "out.db"]).exits(1).says(&["cut short"]);
}

#[test]
fn partitions_are_written_whole_and_read_with_their_types() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "id,year,city\n1,2023,a/b=c\n2,2024,\n3,2023,a/b=c\n");
    let write = [
        "copy",
        "t.csv",
        "out/",
        "--target-format",
        "parquet",
        "--partition-by",
        "year",
        "--partition-by",
        "city",
        "--verify",
    ];
    sandbox.run(&write).succeeds();
    assert!(sandbox.path("out/year=2023/city=a%2Fb%3Dc/part-00001.parquet").exists());
    print_from(&sandbox, "out", &["--read-as", "year=INTEGER"])
        .succeeds()
        .prints(&[r#"{"id":2,"year":2024,"city":null}"#]);
    sandbox.run(&write).exits(4).says(&["already exists"]);
    sandbox.write("t.csv", "id,year,city\n9,2025,x\n");
    let replace = [&write[..], &["--mode", "replace"]].concat();
    sandbox.run(&replace).succeeds();
    assert!(!sandbox.path("out/year=2023").exists());
    sandbox.write("out/notes.txt", "mine");
    assert_ne!(sandbox.run(&replace).code, Some(0));
    assert!(sandbox.path("out/notes.txt").exists());
}
