//! Excel's workbooks. `tests/python` has other libraries read and write them.

use rust_xlsxwriter::{Format, Formula, Workbook};
use typehop_test_support::{Database, Sandbox, Sqlite};

use crate::{print_from, types};

#[test]
fn a_sheet_gives_what_its_cells_store() {
    let (sandbox, mut book) = (Sandbox::new(), Workbook::new());
    let (date, rounded) = (Format::new().set_num_format("d mmm yy"), Format::new().set_num_format("0"));
    let sheet = book.add_worksheet();
    sheet.merge_range(0, 0, 0, 3, "Sales in March", &rounded).unwrap();
    sheet.write_row(2, 0, ["code", "price", "day", "sum"]).unwrap();
    for (row, day, sum) in [(3, 59.0, "3"), (4, 45351.0, "#N/A")] {
        sheet.write(row, 0, "007").unwrap().write_number_with_format(row, 1, 1.25, &rounded).unwrap();
        sheet
            .write_number_with_format(row, 2, day, &date)
            .unwrap()
            .write(row, 3, Formula::new("=A1").set_result(sum))
            .unwrap();
    }
    book.save(sandbox.path("sales.xlsx")).unwrap();
    assert_eq!(types(&sandbox, "sales.xlsx", &[]), ["TEXT", "DECIMAL(3,2)", "DATE", "INTEGER"]);
    print_from(&sandbox, "sales.xlsx", &[]).exits(4).says(&["line 5", "--null '#N/A'"]);
    assert_eq!(
        print_from(&sandbox, "sales.xlsx", &["--null", "#N/A"]).succeeds().says(&["title", "merged"]).stdout,
        "{\"code\":\"007\",\"price\":1.25,\"day\":\"1900-02-28\",\"sum\":3}\n{\"code\":\"007\",\"price\":1.25,\"day\":\"2024-02-29\",\"sum\":null}\n"
    );
    let whole = std::fs::read(sandbox.path("sales.xlsx")).unwrap();
    sandbox.write("cut.xlsx", &whole[..whole.len() - 30]);
    print_from(&sandbox, "cut.xlsx", &[]).exits(1).says(&["cut short"]);
}

#[test]
fn cells_of_mixed_types_and_cells_under_no_name_are_told() {
    let (sandbox, mut book) = (Sandbox::new(), Workbook::new());
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["a", "b"]).unwrap().write_row(1, 0, [1, 2, 3]).unwrap().write(2, 0, "1").unwrap();
    book.save(sandbox.path("t.xlsx")).unwrap();
    let outcome = print_from(&sandbox, "t.xlsx", &[]).succeeds().says(&["types_merged", "no name for `column_3`"]);
    assert_eq!(outcome.stdout, "{\"a\":\"1\",\"b\":2,\"column_3\":3}\n{\"a\":\"1\",\"b\":null,\"column_3\":null}\n");
    assert_eq!(outcome.stderr.matches("column_3").count(), 1, "{}", outcome.stderr);
}

#[test]
fn tables_go_to_sheets_and_back() {
    let (sandbox, source, back) = (Sandbox::new(), Sqlite::new(), Sqlite::new());
    source.sql(
        "CREATE TABLE a (s text, n int, r real, d date);
         INSERT INTO a VALUES ('=1+1', 999999999999999, 0.1, '1900-01-01'), ('', -1, 1e300, '9999-12-31'), (' _x0041_' || char(13, 10, 1), 0, -2, NULL), (NULL, NULL, NULL, NULL);
         CREATE TABLE \"a table whose name is too long for a sheet\" (n int); CREATE TABLE b (n int); INSERT INTO b VALUES (NULL), (1)",
    );
    sandbox.run(&["copy", source.url(), "all.xlsx", "--verify"]).succeeds().says(&["its sheet is named"]);
    sandbox.run(&["copy", "all.xlsx", back.url()]).succeeds();
    let query = "SELECT hex(s), s IS NULL, n, r, d FROM a; SELECT * FROM b";
    assert_eq!(back.lines(query), source.lines(query));
    sandbox.run(&["copy", source.url(), "all.xlsx", "--table", "b"]).exits(4).says(&["already exists"]);
    sandbox
        .run(&["copy", source.url(), "all.xlsx", "--table", "b", "--mode", "replace"])
        .exits(4)
        .says(&["has the sheet a"]);
    sandbox.run(&["verify", source.url(), "all.xlsx"]).succeeds();
}

#[test]
fn what_excel_cannot_hold_is_a_misfit() {
    let sandbox = Sandbox::new();
    for value in ["1234567890123456", "1899-12-31", "2024-01-01 00:00:00.000001", &"x".repeat(32_768)] {
        sandbox.write("a.csv", format!("v\n{value}\n"));
        sandbox.run(&["copy", "a.csv", "a.xlsx"]).exits(4);
        assert!(!sandbox.path("a.xlsx").exists());
    }
    sandbox.write("a.csv", "v\n1234567890123456\n");
    sandbox.run(&["copy", "a.csv", "a.xlsx", "--on-misfit", "text", "--verify"]).succeeds();
}
