//! A text file's own characters, and the readings that would merge them.

use serde_json::json;
use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox, Sqlite};

use crate::{findings, print, print_from, types};

const SPELLED: &str = "n;day;flag;key\n\
    1.234,5;3 Mar 2021;TRUE;9F1B2C3D-4E5F-4A6B-8C7D-0E1F2A3B4C5D\n\
    0,25;4.11.2021;False;\n";
const OWN: [&str; 2] = ["0,25|4.11.2021|False|NULL", "1.234,5|3 Mar 2021|TRUE|9F1B2C3D-4E5F-4A6B-8C7D-0E1F2A3B4C5D"];

fn one_of_each() -> [Box<dyn Database>; 3] {
    [Box::new(Postgresql::new()), Box::new(Mariadb::new()), Box::new(Sqlite::new())]
}

#[test]
fn a_text_column_gets_the_files_characters_and_is_verified_by_them() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", SPELLED.replace("key", "ref"));
    assert_eq!(types(&sandbox, "t.csv", &[]), ["DECIMAL(6,2)", "DATE", "BOOLEAN", "UUID"]);
    for database in one_of_each() {
        database.sql("CREATE TABLE t (n text, day varchar(10), flag varchar(5), ref text)");
        for flags in [&[][..], &["--evolve"], &["--on-misfit", "text"], &["--infer", "first"]] {
            let copy = ["copy", "t.csv", database.url(), "--mode", "replace", "--verify"];
            sandbox.run(&[&copy, flags].concat()).succeeds();
            assert_eq!(database.lines("SELECT * FROM t ORDER BY n"), OWN, "{flags:?}");
        }
        sandbox.run(&["verify", "t.csv", database.url()]).succeeds();
        database
            .sql("UPDATE t SET n = '1234.50', day = '2021-03-03', flag = 'true', ref = lower(ref) WHERE n <> '0,25'");
        let differing = sandbox.run(&["verify", "t.csv", database.url(), "--json"]).exits(4).json();
        assert_eq!(differing["tables"][0]["columns"], json!(["n", "day", "flag", "ref"]));
    }
}

#[test]
fn evolution_makes_room_for_the_characters() {
    let (sandbox, database) = (Sandbox::new(), Postgresql::new());
    database.sql("CREATE TABLE t (n varchar(2), day varchar(10), size varchar(3), was int)");
    sandbox.write("t.csv", "n;day;size;was\n1.234.567,5;3 September 2021;1,5;3 September 2021\n");
    sandbox.run(&["copy", "t.csv", database.url(), "--mode", "append", "--evolve", "--verify"]).succeeds();
    assert_eq!(database.lines("SELECT * FROM t"), ["1.234.567,5|3 September 2021|1,5|3 September 2021"]);
    let length = "SELECT character_maximum_length FROM information_schema.columns WHERE column_name = 'size' \
                  AND table_name = 't'";
    assert_eq!(database.value(length), "3");
}

#[test]
fn a_column_that_is_created_as_text_gets_them_too() {
    let (sandbox, database) = (Sandbox::new(), Postgresql::new());
    sandbox.write("t.csv", "at\n2 January 2021 1:02:03.123456789 PM\n2021-01-02T00:00\n");
    sandbox.run(&["copy", "t.csv", database.url(), "--on-misfit", "text", "--verify"]).succeeds();
    assert_eq!(database.lines("SELECT at FROM t"), ["2 January 2021 1:02:03.123456789 PM", "2021-01-02T00:00"]);
    sandbox.run(&["verify", "t.csv", database.url()]).succeeds();

    sandbox.write("s.csv", SPELLED);
    for target in ["out/s.csv", "out/s.jsonl", "out/s.parquet", "out/s.orc", "s.db"] {
        sandbox.run(&["copy", "s.csv", target, "--verify"]).succeeds();
        sandbox.run(&["verify", "s.csv", target]).succeeds();
    }
    print_from(&sandbox, "out/s.orc", &[]).prints(&[r#""n":0.25"#]);
}

#[test]
fn what_may_be_codes_stays_text_and_the_remedy_reads_it() {
    for (delimiter, values, remedy, read) in [
        (',', ["7E2", "31E1", "512"], ["read-as", "v=DOUBLE"], "700.0"),
        (',', ["3e4", "5e1", "9e9"], ["read-as", "v=DOUBLE"], "30000.0"),
        (',', ["3.2", "4.7", "3.20"], ["read-as", "v=DECIMAL"], "3.2"),
        (',', ["8", "9.5", "8.0"], ["read-as", "v=DECIMAL"], "8"),
        (',', ["1500", "0.5", "1.5e3"], ["read-as", "v=DOUBLE"], "1500.0"),
        (',', [".5", "0.25", "0.5"], ["read-as", "v=DECIMAL"], "0.5"),
        (';', ["2.000", "0,5", "2000"], ["read-as", "v=DECIMAL"], "2000"),
        (';', ["4,5", "6,20", "9"], ["decimal", "comma"], "4.5"),
        (',', ["2.8", "2.9", "2.10"], ["read-as", "v=DECIMAL"], "2.8"),
    ] {
        let sandbox = Sandbox::new();
        let rows: String = values.iter().map(|value| format!("x{delimiter}{value}\n")).collect();
        sandbox.write("t.csv", format!("k{delimiter}v\n{rows}"));
        let outcome = sandbox.run(&["copy", "t.csv", "out.csv", "--verify", "--json"]).succeeds();
        let kept: String = values.iter().map(|value| format!("{{\"k\":\"x\",\"v\":\"{value}\"}}\n")).collect();
        assert_eq!(print_from(&sandbox, "out.csv", &[]).stdout, kept);
        let [finding] = findings(&outcome, "reading_in_doubt").try_into().unwrap();
        assert_eq!([&finding["table"], &finding["column"]], ["t", "v"]);
        assert_eq!([&finding["remedy"][0]["name"], &finding["remedy"][0]["value"]], remedy);
        print_from(&sandbox, "t.csv", &[&format!("--{}", remedy[0]), remedy[1]]).prints(&[&format!(":{read}}}")]);
    }
}

#[test]
fn a_column_of_numbers_in_the_target_does_not_settle_a_doubt() {
    let (sandbox, database) = (Sandbox::new(), Postgresql::new());
    database.sql("CREATE TABLE t (price numeric, stock int)");
    sandbox.write("t.csv", "price;stock\n1.000;3.000\n1.234;7\n0,50;8\n");
    let copy = ["copy", "t.csv", database.url(), "--mode", "append"];
    sandbox.run(&copy).exits(4).says(&["`stock`", "--decimal comma"]);
    sandbox.run(&[&copy[..], &["--decimal", "comma"]].concat()).succeeds();
    assert_eq!(database.lines("SELECT * FROM t"), ["1000.00|3000", "1234.00|7", "0.50|8"]);
    assert_eq!(types(&sandbox, "t.csv", &[]), ["DECIMAL(6,2)", "TEXT"]);
}

#[test]
fn plain_numbers_stay_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        "a;b;c;d;e;f\n9.5;2.0;1.50;1e-7;9,5;-0.00\n10.75;2.25;2.55;3e4;10,75;0.00\n9.5;2.0;3;5;3;1.5\n",
    );
    let inferred = ["DECIMAL(4,2)", "DECIMAL(3,2)", "DECIMAL(3,2)", "DOUBLE", "DECIMAL(4,2)", "DECIMAL(3,2)"];
    assert_eq!(types(&sandbox, "t.csv", &[]), inferred);
    sandbox.write("t.csv", "price,version\n4.5,3.9\n12.25,3.10\n19.90,3.11\n");
    assert_eq!(types(&sandbox, "t.csv", &[]), ["DECIMAL(4,2)", "TEXT"]);
    sandbox.write("t.jsonl", "{\"a\":1.1,\"b\":2E30}\n{\"a\":1.10,\"b\":5}\n");
    assert_eq!(types(&sandbox, "t.jsonl", &[]), ["DECIMAL(3,2)", "DOUBLE"]);
}

#[test]
fn from_text_file_to_text_file_standard_values_keep_their_characters() {
    let sandbox = Sandbox::new();
    let rows = "code,size,day,flag,n\n130.0,41E2,2021-03-03,TRUE,7\n130.01,2.5,2021-11-04,False,\n288,.5,,true,8\n";
    sandbox.write("t.csv", rows);
    let inferred = ["DECIMAL(5,2)", "DOUBLE", "DATE", "BOOLEAN", "INTEGER"];
    for target in ["out.csv", "out.tsv", "out.jsonl"] {
        sandbox.run(&["copy", "t.csv", target, "--verify"]).succeeds();
        sandbox.run(&["verify", "t.csv", target]).succeeds();
    }
    let written = |name| std::fs::read_to_string(sandbox.path(name)).unwrap();
    assert_eq!(written("out.csv"), rows);
    assert_eq!(written("out.tsv"), rows.replace(',', "\t"));
    assert_eq!(types(&sandbox, "out.csv", &[]), inferred);
    let numbers = [r#""code":130.0,"size":41E2,"#, r#""code":130.01,"size":2.5,"#, r#""code":288,"size":0.5,"#];
    print_from(&sandbox, "out.jsonl", &[]).prints(&numbers);
    sandbox.run(&["copy", "out.jsonl", "-"]).prints(&["130.0,41E2,", "288,0.5,"]);

    // In a file of commas, `3.000` would be read as three.
    sandbox.write("t.csv", "id;n\n1;3.000\n");
    assert_eq!(sandbox.run(&["copy", "t.csv", "-", "--decimal", "comma"]).stdout, "id,n\n1,3000\n");
}

#[test]
fn values_that_need_their_convention_reach_another_text_file_in_standard_form() {
    for (rows, standard, stored) in [
        (
            "price;qty;day\n3,75;1.500,5;30.04.2022\n2,25;12;5.6.2022\n",
            "price,qty,day\n3.75,1500.5,2022-04-30\n2.25,12,2022-06-05\n",
            ["3.75|1500.5|2022-04-30", "2.25|12|2022-06-05"],
        ),
        (
            "price;qty;day\n1,234.5;7;4/30/2022\n2.25;12;5/6/2022\n",
            "price,qty,day\n1234.5,7,2022-04-30\n2.25,12,2022-05-06\n",
            ["1234.5|7|2022-04-30", "2.25|12|2022-05-06"],
        ),
    ] {
        for (target, delimiter) in [("mid.csv", ","), ("mid.tsv", "\t")] {
            let (sandbox, database) = (Sandbox::new(), Sqlite::new());
            sandbox.write("t.csv", rows);
            sandbox.run(&["copy", "t.csv", target, "--verify"]).succeeds();
            sandbox.run(&["verify", "t.csv", target]).succeeds();
            assert_eq!(std::fs::read_to_string(sandbox.path(target)).unwrap(), standard.replace(',', delimiter));
            database.sql("CREATE TABLE mid (price numeric, qty numeric, day text)");
            sandbox.run(&["copy", target, database.url(), "--mode", "append", "--verify"]).succeeds();
            assert_eq!(database.lines("SELECT * FROM mid"), stored);
        }
    }
}

#[test]
fn a_number_in_doubt_is_still_in_doubt_after_another_text_file() {
    let (sandbox, database) = (Sandbox::new(), Sqlite::new());
    sandbox.write("t.csv", "price;qty\n3,75;1.500\n9,99;12\n");
    sandbox.run(&["copy", "t.csv", "mid.csv", "--verify"]).succeeds();
    database.sql("CREATE TABLE mid (price numeric, qty numeric)");
    let copy = ["copy", "mid.csv", database.url(), "--mode", "append", "--verify"];
    sandbox.run(&copy).exits(4).says(&["`qty`", "--decimal comma"]);
    assert_eq!(database.value("SELECT count(*) FROM mid"), "0");
    sandbox.run(&["copy", "t.csv", "mid.csv", "--mode", "replace", "--decimal", "comma"]).succeeds();
    sandbox.run(&copy).succeeds();
    assert_eq!(database.lines("SELECT * FROM mid"), ["3.75|1500", "9.99|12"]);
}

#[test]
fn a_json_number_gets_a_digit_on_each_side_of_its_point() {
    for (values, numbers) in [("5. -6. 7.e2 -.5 8.25", "5.0 -6.0 7.0e2 -0.5 8.25"), ("5, 6,25", "5.0 6.25")] {
        let sandbox = Sandbox::new();
        let rows: String = values.split(' ').map(|value| format!("x;{value}\n")).collect();
        sandbox.write("t.csv", format!("k;v\n{rows}"));
        sandbox.run(&["copy", "t.csv", "out.jsonl", "--verify"]).succeeds();
        let lines: String = numbers.split(' ').map(|number| format!("{{\"k\":\"x\",\"v\":{number}}}\n")).collect();
        assert_eq!(std::fs::read_to_string(sandbox.path("out.jsonl")).unwrap(), lines);
    }
}

#[test]
fn a_named_decimal_mark_settles_two_spellings_of_one_number() {
    for (rows, mark) in [("x;10\nx;10.00\nx;3.99\n", "point"), ("x;10\nx;10,00\nx;3,99\n", "comma")] {
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", format!("k;v\n{rows}"));
        let outcome = sandbox.run(&["copy", "t.csv", "t.db", "--json"]).succeeds();
        let [finding] = findings(&outcome, "reading_in_doubt").try_into().unwrap();
        assert_eq!([&finding["remedy"][1]["name"], &finding["remedy"][1]["value"]], ["decimal", mark]);
        assert_eq!(types(&sandbox, "t.csv", &["--decimal", mark]), ["TEXT", "DECIMAL(4,2)"]);
        print_from(&sandbox, "t.csv", &["--decimal", mark]).prints(&[":10}", ":10.00}", ":3.99}"]);
    }
}

#[test]
fn a_late_twin_is_found_and_floats_of_any_size_are_not_taken_for_codes() {
    let (sandbox, mut chance) = (Sandbox::new(), fastrand::Rng::with_seed(6));
    let row = |n| format!("{n}.5,{}\n", json!(chance.f64() * 10f64.powi(chance.i32(-40..40))));
    let rows: String = (100..5000).map(row).collect();
    sandbox.write("t.csv", format!("late,float\n{rows}4999.50,\n"));
    assert_eq!(types(&sandbox, "t.csv", &[]), ["TEXT", "DOUBLE"]);
}

#[test]
fn files_whose_texts_differ_only_in_spelling_are_not_equal() {
    let (sandbox, database) = (Sandbox::new(), Sqlite::new());
    sandbox.write("t.csv", "v\n3.2\n3.20\n");
    sandbox.write("merged.csv", "v\n3.20\n3.20\n");
    sandbox.run(&["verify", "t.csv", "merged.csv"]).exits(4);
    sandbox.run(&["verify", "merged.csv", "t.csv"]).exits(4);
    database.sql("CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('3.2'), ('3.20')");
    sandbox.run(&["verify", database.url(), "t.csv"]).succeeds();
    sandbox.run(&["verify", database.url(), "merged.csv"]).exits(4);
}

#[test]
fn a_named_type_is_enforced_whatever_the_target() {
    for (column_type, good, bad) in [
        ("DATE", "2021-03-04", "soon"),
        ("UUID", "9f1b2c3d-4e5f-4a6b-8c7d-0e1f2a3b4c5d", "none"),
        ("INTEGER", "7", "7.5"),
        ("BOOLEAN", "true", "maybe"),
        ("JSON", "[1]", "[1"),
    ] {
        let (sandbox, read_as) = (Sandbox::new(), format!("v={column_type}"));
        sandbox.write("t.csv", format!("v\n{good}\n{bad}\n"));
        for target in ["t.db", "t.jsonl", "t.orc"] {
            let copy = ["copy", "t.csv", target, "--read-as", &read_as, "--mode", "replace"];
            sandbox.run(&copy).exits(4).says(&["row 2", bad]);
            sandbox.run(&[&copy[..], &["--on-misfit", "null", "--verify"]].concat()).succeeds();
            assert!(print_from(&sandbox, target, &[]).stdout.ends_with("{\"v\":null}\n"), "{column_type} {target}");
        }
        let as_text = print_from(&sandbox, "t.csv", &["--read-as", &read_as, "--on-misfit", "text"]);
        assert_eq!(as_text.succeeds().stdout, format!("{{\"v\":\"{good}\"}}\n{{\"v\":\"{bad}\"}}\n"));
    }
    print("t.csv", "v\n2021-03-04\nsoon\n", &["--infer", "first"]).exits(4).says(&["row 2", "soon"]);
}

#[test]
fn what_is_found_in_a_file_is_in_the_json_however_quiet() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "# by hand\nn,n\n1,2\n,\n3,4\n,\n");
    let outcome = sandbox.run(&["copy", "t.csv", "t.db", "--json", "-q"]).succeeds();
    let [blank] = findings(&outcome, "lines_left_out").try_into().unwrap();
    assert_eq!(
        [&blank["table"], &blank["count"], &blank["sample"]],
        [&json!("t"), &json!(2), &json!(["line 4", "line 6"])]
    );
    assert_eq!(findings(&outcome, "file_layout")[0]["severity"], "note");
    assert_eq!(findings(&outcome, "name_changed")[0]["column"], "n_2");
    sandbox.run(&["copy", "t.csv", "strict.csv", "--strict"]).exits(4);
    assert!(!sandbox.path("strict.csv").exists());

    sandbox.write("bad.csv", "a,b\n1,2\n3\n");
    let [bad] = findings(&sandbox.run(&["describe", "bad.csv", "--json"]).exits(1), "bad_file").try_into().unwrap();
    assert_eq!([&bad["table"], &bad["object"], &bad["sample"][0]], ["bad", "bad.csv", "line 3"]);
}
