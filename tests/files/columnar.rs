//! Parquet and ORC from another writer.

use std::fs;

use typehop_test_support::{Database, Postgresql, Sandbox};

use crate::{fixture, print_from, types};

#[test]
fn both_formats_load_with_their_own_types_and_nested_values_as_json() {
    let (sandbox, database) = (Sandbox::new(), Postgresql::new());
    let parquet = "INT8|INT32 DECIMAL(9,2)|DECIMAL(38,1)|DATE|TIMESTAMP_MICROS|BYTE_ARRAY|LIST<LIST<INT64>>|\
                   MAP<INT32, STRING>|STRUCT<`x y`: INT32 DECIMAL(5,2), tags: LIST<STRING>>";
    let orc = "TINYINT|DECIMAL(9,2)|DECIMAL(38,1)|DATE|TIMESTAMP WITH LOCAL TIME ZONE|BINARY|LIST<LIST<BIGINT>>|\
               MAP<INT, STRING>|STRUCT<`x y`: DECIMAL(5,2), tags: LIST<STRING>>";
    let values = format!(
        r#"1|-12.50|{}.5|0001-01-01|2024-02-29 18:00:00.5+00|\x00ff|[[1, null], []]|{{"7": "seven"}}|{{"x y": 0.05, "tags": ["\""]}}"#,
        "9".repeat(30)
    );
    for (name, natives) in [("types.parquet", parquet), ("types.orc", orc)] {
        assert_eq!(types(&sandbox, &fixture(name), &[]).join("|"), natives);
        sandbox.run(&["copy", &fixture(name), database.url(), "--verify"]).succeeds();
        assert_eq!(database.lines("SELECT * FROM types"), [values.clone(), format!("2{}", "|NULL".repeat(8))]);
        database.sql("DROP TABLE types");
    }
}

#[test]
fn unsigned_integers_keep_their_upper_half() {
    let sandbox = Sandbox::new();
    sandbox.run(&["copy", &fixture("unsigned.parquet"), "again.parquet"]).succeeds();
    assert_eq!(types(&sandbox, "again.parquet", &[]), ["UINT8", "UINT16", "UINT32", "UINT64"]);
    let row = r#"{"u8":255,"u16":65535,"u32":4294967295,"u64":18446744073709551615}"#;
    print_from(&sandbox, "again.parquet", &[]).succeeds().prints(&[row]);
}

#[test]
fn int96_is_a_timestamp_and_its_cut_to_microseconds_is_reported() {
    let (sandbox, database, file) = (Sandbox::new(), Postgresql::new(), fixture("int96.parquet"));
    print_from(&sandbox, &file, &[]).succeeds().prints(&["\"2011-02-03 04:05:06.123456789\""]);
    print_from(&sandbox, &fixture("int96_late.parquet"), &[]).succeeds().prints(&["\"9999-12-31 23:59:59.999999\""]);
    sandbox.run(&["ddl", &file, "--to", "postgresql"]).succeeds().prints(&["TIMESTAMP", "more than 6 digits"]);
    sandbox.run(&["copy", &file, database.url()]).exits(4).says(&["row 1", "04:05:06.123456789"]);
    assert!(database.tables().is_empty());
}

#[test]
fn a_type_that_is_only_read_is_written_as_another() {
    let sandbox = Sandbox::new();
    let copy = ["copy", &fixture("int96.parquet"), "t.parquet", "--verify"];
    sandbox.run(&copy).exits(4).says(&["LOCAL_TIMESTAMP_MICROS", "9 digits"]);
    sandbox.run(&[&copy[..], &["--column-type", "at=LOCAL_TIMESTAMP_NANOS"]].concat()).succeeds();
    assert_eq!(types(&sandbox, "t.parquet", &[]), ["LOCAL_TIMESTAMP_NANOS"]);
    sandbox.run(&["copy", &fixture("types.orc"), "t.orc", "--verify"]).succeeds();
    print_from(&sandbox, "t.orc", &[]).succeeds().prints(&[r#""price":-12.50"#]);
}

#[test]
fn what_orc_cannot_carry_is_refused_by_column() {
    let (sandbox, union) = (Sandbox::new(), fixture("union.orc"));
    print_from(&sandbox, &union, &[]).exits(4).says(&["column `either`", "union"]);
    assert_eq!(print_from(&sandbox, &union, &["--skip-column", "either"]).succeeds().stdout, "{\"id\":1}\n");
    sandbox.write("t.csv", "at\n1969-12-31 23:59:59\n1969-12-31 23:59:59.5\n");
    sandbox.run(&["copy", "t.csv", "t.orc"]).exits(4).says(&["column at, row 2"]);
    sandbox.run(&["copy", "t.csv", "t.orc", "--on-misfit", "null", "--verify"]).succeeds();
    assert_eq!(print_from(&sandbox, "t.orc", &[]).stdout, "{\"at\":\"1969-12-31 23:59:59\"}\n{\"at\":null}\n");
}

#[test]
fn pyarrows_times_before_1970_are_read_from_orc() {
    let printed = print_from(&Sandbox::new(), &fixture("early.orc"), &[]).succeeds().stdout;
    let row = |at| format!(r#"{{"at":"{at}","nested":{{"k":[null,"1969-12-31 23:59:59.999999999+00:00"]}}}}"#);
    let rows: Vec<&str> = printed.lines().collect();
    let times = ["1969-12-31 00:00:00.5", "1970-01-01 00:00:01.1", "1970-01-01 00:00:00.123456789"];
    assert_eq!([rows[0], rows[1], rows[99]], times.map(row));
}

#[test]
fn a_parquet_value_that_is_not_of_its_type_is_a_misfit() {
    let (sandbox, file) = (Sandbox::new(), fixture("odd.parquet"));
    print_from(&sandbox, &file, &[]).exits(4).says(&["column doc", "not valid JSON"]);
    sandbox.run(&["copy", &file, "t.csv", "--skip-column", "doc"]).exits(4).says(&["column time", "no clock"]);
}

#[test]
fn arrows_schema_gives_durations_their_unit_and_cannot_spoil_a_file() {
    let sandbox = Sandbox::new();
    let odd = print_from(&sandbox, &fixture("odd.parquet"), &["--skip-column", "doc", "--skip-column", "time"]);
    assert_eq!(odd.succeeds().stdout, "{\"waits\":[{\"for\":\"00:00:01.5\"}]}\n");
    assert_eq!(types(&sandbox, &fixture("int128.parquet"), &[]), ["INT64", "FIXED_LEN_BYTE_ARRAY(16)"]);
}

#[test]
fn the_names_of_partition_folders_become_columns() {
    let sandbox = Sandbox::new();
    let part = fs::read(fixture("int96.parquet")).unwrap();
    sandbox.write("t/year=2011/path=a%2Fb/0.parquet", &part);
    sandbox.write("t/year=2012/path=__HIVE_DEFAULT_PARTITION__/0.parquet", &part);
    let rows = "{\"year\":\"2011\",\"path\":\"a/b\"}\n{\"year\":\"2012\",\"path\":null}\n";
    assert_eq!(print_from(&sandbox, "t", &["--skip-column", "at"]).succeeds().stdout, rows);
    sandbox.write("t/backup/0.parquet", &part);
    print_from(&sandbox, "t", &[]).exits(1).says(&["backup is neither a part file nor a partition"]);
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let sandbox = Sandbox::new();
    let part = fs::read(fixture("unsigned.parquet")).unwrap();
    sandbox.write("sales/part-0.snappy.parquet", &part);
    sandbox.write("sales/000001_0", &part);
    sandbox.write("sales/_SUCCESS", "");
    sandbox.write("sales/.part-0.snappy.parquet.crc", "?");
    sandbox.run(&["describe", "sales/"]).succeeds().prints(&["sales\n"]);
    assert_eq!(print_from(&sandbox, "sales", &[]).succeeds().stdout.lines().count(), 2);
    sandbox.write("sales/part-2.parquet", fs::read(fixture("int96.parquet")).unwrap());
    let joined = print_from(&sandbox, "sales", &["-v"]).succeeds().says(&["part-2.parquet", "file_layout"]).stdout;
    assert!(joined.ends_with("\"u64\":null,\"at\":\"2011-02-03 04:05:06.123456789\"}\n"), "{joined}");

    sandbox.write("text/1.csv", "a,b\n1,x\n");
    sandbox.write("text/2.csv", "b,a\ny,0.5\n");
    assert_eq!(print_from(&sandbox, "text", &[]).succeeds().stdout, "{\"a\":1,\"b\":\"x\"}\n{\"a\":0.5,\"b\":\"y\"}\n");
}

/// A small ORC file, with these bytes of its postscript replaced.
fn orc_with(old: &[u8], new: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "n\n7\n");
    sandbox.run(&["copy", "t.csv", "t.orc"]).succeeds();
    let mut bytes = std::fs::read(sandbox.path("t.orc")).unwrap();
    let length = usize::from(bytes.pop().unwrap());
    let at = bytes.windows(old.len()).rposition(|window| window == old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
    bytes.push((length + new.len() - old.len()) as u8);
    sandbox.write("t.orc", bytes);
    sandbox
}

#[test]
fn an_orc_file_need_not_have_statistics_of_stripes() {
    // The version 0.12 and `metadata_length`, as against Hive 0.11's version alone.
    let whole = fs::read(orc_with(&[0x0c, 0x28], &[0x0c, 0x28]).path("t.orc")).unwrap();
    let length = whole[whole.windows(3).rposition(|window| window == [0x00, 0x0c, 0x28]).unwrap() + 3];
    let sandbox = orc_with(&[0x00, 0x0c, 0x28, length], &[0x00, 0x0b]);
    assert_eq!(print_from(&sandbox, "t.orc", &[]).succeeds().stdout, "{\"n\":7}\n");
}

#[test]
fn an_orc_footer_that_outgrows_its_block_is_damage() {
    // A `compression_block_size` of 256 KiB becomes one of 8 bytes.
    let sandbox = orc_with(&[0x18, 0x80, 0x80, 0x10], &[0x18, 0x08]);
    print_from(&sandbox, "t.orc", &[]).exits(1).says(&["more than the 8 bytes"]);
}
