//! JSON documents, and the habits of CSV that an option reads.

use std::fs;

use typehop_test_support::{Database, Sandbox, Sqlite};

use crate::{print, print_from};

#[test]
fn json_has_its_rows_in_an_array_under_a_key_or_one_after_the_other() {
    let rows = "{\"id\":1,\"s\":\"],\\\"\"}\n{\"id\":2,\"s\":null}\n";
    let array = "[\n  {\n    \"id\": 1,\n    \"s\": \"],\\\"\"\n  },\n  {\"id\": 2}\n]\n";
    assert_eq!(print("a.json", array, &[]).succeeds().stdout, rows);
    assert_eq!(print("a.json", array[1..].replace("},", "}").replace("\n]", ""), &[]).succeeds().stdout, rows);
    let wrapped = format!(r#"{{"total": 2, "data": {array}}}"#);
    assert_eq!(print("a.json", &wrapped, &[]).succeeds().says(&["left out: total"]).stdout, rows);
    let twice = format!(r#"{{"a": {array}, "b": {array}, "c": {wrapped}}}"#);
    print("a.json", &twice, &[]).exits(2).says(&["--json-key a"]);
    assert_eq!(print("a.json", &twice, &["--json-key", "c.data"]).succeeds().stdout, rows);
    for cut in 1..array.len() - 1 {
        assert_eq!(print("a.json", &array[..cut], &[]).exits(1).stdout, "");
    }
    print("a.json", "[".repeat(100_000), &[]).exits(1);
}

#[test]
fn spellings_that_have_one_meaning_need_no_option() {
    assert_eq!(
        print("a.csv", "id,d\n1,\"Jan 31, 2024\"\n", &[]).succeeds().stdout,
        "{\"id\":1,\"d\":\"2024-01-31\"}\n"
    );
    assert_eq!(print("a.csv", "id,n\n1,\"1,249.90\"\n", &[]).succeeds().stdout, "{\"id\":1,\"n\":1249.90}\n");
    assert_eq!(print("a.csv", "a,b\r\n1,2\r\n,\r\n,", &[]).succeeds().stdout, "{\"a\":1,\"b\":2}\n");
    for label in ["latin-1", "Latin_1", "cp1252"] {
        print("a.csv", b"s\ncaf\xe9\n", &["--encoding", label]).succeeds().prints(&["café"]);
    }
    print("a.csv", "s\ncafé\n", &["--encoding", "utf-8-sig"]).succeeds();
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "t\n9:30\n");
    sandbox.run(&["copy", "a.csv", "a.parquet", "--column-type", "t=TIME_MICROS"]).succeeds();
    print_from(&sandbox, "a.parquet", &[]).prints(&["09:30:00"]);
}

#[test]
fn a_finding_names_the_option_that_reads_a_habit() {
    for (value, flag, given, read) in [
        ("1/13/99", "--date-format", "v=%m/%d/%y", "\"1999-01-13\""),
        ("20240131", "--date-format", "v=%Y%m%d", "\"2024-01-31\""),
        ("1706659200", "--date-format", "v=%s", "\"2024-01-31 00:00:00+00:00\""),
        ("\"($1,200.50)\"", "--money", "v", "-1200.50"),
    ] {
        let file = format!("id,v\n1,{value}\n");
        print("a.csv", &file, &[]).succeeds().says(&[flag]);
        assert_eq!(print("a.csv", &file, &[flag, given]).succeeds().stdout, format!("{{\"id\":1,\"v\":{read}}}\n"));
    }
    print("a.csv", "id,v\n1,$1\n2,€1\n", &["--money", "v"]).exits(4).says(&["another currency"]);
    for text in ["call us", "(see note 3)", "R$7.00", "(-2)", "1 2", "2024-01-02"] {
        print("a.csv", format!("id,v\n1,$1\n2,{text}\n"), &["--money", "v"]).exits(4).says(&["no amount"]);
    }
    let by_format = |value, format| print("a.csv", format!("id,v\n1,{value}\n"), &["--date-format", format]);
    by_format("31.01.2024 10:00:00.5", "v=%d.%m.%Y %H:%M:%S.%f").succeeds().prints(&["2024-01-31 10:00:00.5"]);
    by_format("01/02/24", "v=%d/%m/%Y").exits(4);
    by_format("2024-01-31 10:00 PST", "v=%F %H:%M %Z").exits(2).says(&["%z"]);
    print("a.csv", "id,v\n1,soon\n", &["--date-format", "v=%Y%m%d"]).exits(4).says(&["not in the format"]);
    assert_eq!(
        print("a.csv", "c,n\nNA,NA\nNO,1\n", &["--null-in", "n=NA"]).stdout,
        "{\"c\":\"NA\",\"n\":null}\n{\"c\":\"NO\",\"n\":1}\n"
    );
    print("a.csv", "c\n1\n", &["--money", "d"]).exits(2);
}

#[test]
fn backslashes_are_read_when_asked() {
    let quoted = "id,t\n1,\"say \\\"hi\\\" ok\"\n";
    print("a.csv", quoted, &[]).exits(1).says(&["--backslashes"]);
    print("a.csv", quoted, &["--backslashes"]).succeeds().prints(&[r#""say \"hi\" ok""#]);
    let exported =
        print("a.tsv", "1\t\"a\\tb\\\nc\\\\\n2\t\\N\n3\t\n", &["--backslashes", "--no-header"]).succeeds().stdout;
    assert_eq!(Vec::from_iter(exported.lines().map(|row| &row[25..])), [r#""\"a\tb\nc\\"}"#, "null}", r#"""}"#]);
}

#[test]
fn an_odd_layout_is_named() {
    print("a.tsv", "id\tt\n1\t\"Rosie\n2\tfoo\n3\tbar\"\n", &["--strict"])
        .exits(4)
        .says(&["look like rows", "--no-quotes"]);
    print("a.txt", "ID   NAME\n1    Bob\n", &[]).succeeds().says(&["fixed widths"]);
    print("a.csv", [&b"PK\x03\x04"[..], &[0; 99]].concat(), &[]).exits(1).says(&[".xlsx"]);
    print("a.csv", b"\xef\xbb\xbfa\ncaf\xe9\n", &["--encoding", "latin1"]).exits(1).says(&["byte-order mark"]);
    let (sandbox, target) = (Sandbox::new(), Sqlite::new());
    sandbox.write("a.csv", "a,b\n1,2\n3\n4,5\n\n(2 rows affected)\n");
    sandbox.run(&["copy", "a.csv", target.url(), "--on-misfit", "reject", "--verify"]).succeeds();
    assert_eq!(target.lines("SELECT a + b FROM a"), ["3", "9"]);
    assert!(fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap().contains("(2 rows affected)"));
}

#[test]
fn csv_is_written_for_other_readers() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", "{\"s\":\"=1+1\",\"n\":null}\n{\"s\":\"'@x\",\"n\":-1}\n{\"s\":\"NIL\",\"n\":2}\n");
    let written = |flags: &[&str]| {
        let outcome = sandbox.run(&[&["copy", "a.jsonl", "b.csv", "--mode", "replace"], flags].concat()).succeeds();
        (fs::read_to_string(sandbox.path("b.csv")).unwrap(), outcome)
    };
    let (plain, outcome) = written(&["--target-null", "NIL", "--verify"]);
    assert_eq!(plain, "s,n\n=1+1,NIL\n'@x,-1\n\"NIL\",2\n");
    outcome.says(&["formulas (1)"]);
    assert_eq!(written(&["--excel", "--verify"]).0, "\u{feff}s,n\r\n'=1+1,\r\n''@x,-1\r\nNIL,2\r\n");
    assert!(written(&["--target-no-header"]).0.starts_with("=1+1,\n"));
}

#[test]
fn a_file_that_is_written_without_a_header_verifies_by_the_order_of_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "id,name\n1,ann\n2,id\n");
    sandbox.run(&["copy", "a.csv", "b.csv", "--target-no-header", "--verify"]).succeeds();
    sandbox.run(&["verify", "a.csv", "b.csv", "--target-no-header"]).succeeds();
    for other in ["ann,1\nid,2\n", "1\n2\n", "id,name\n1,ann\n2,id\n"] {
        sandbox.write("b.csv", other);
        sandbox.run(&["verify", "a.csv", "b.csv", "--target-no-header"]).exits(4);
    }
}
