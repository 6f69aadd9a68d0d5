//! A source gives the rows that a scan asks for, or says that it cannot.

use typehop_connections::{ConnectionSettings, Locator};
use typehop_connector::{Connector, Connectors, Field, KeyRange, KeyValue, Role, Scan, TableOrQuery};
use typehop_file_connector::FileRegistration;
use typehop_findings::Result;
use typehop_loader::Registry;
use typehop_mysql_connector::MysqlRegistration;
use typehop_postgresql_connector::PostgresqlRegistration;
use typehop_schema::TableName;
use typehop_sqlite_connector::SqliteRegistration;
use typehop_test_support::{Sandbox, plugins};
use typehop_types::Dialects;
use typehop_values::Cell;

use crate::one_of_each;

const ITEMS: &str = "CREATE TABLE item (id INTEGER, name VARCHAR(9));
    INSERT INTO item VALUES (10, 'ten'), (2, 'two'), (NULL, 'none'), (-1, 'it''s less'), (5, 'five')";

/// A source, and the field that reads its items' names.
fn open(sandbox: &Sandbox, location: &str) -> (Box<dyn Connector>, [Field; 1]) {
    let folder = sandbox.path("plugins");
    plugins::install_bundled(&folder);
    let connectors =
        Connectors::new(&[&PostgresqlRegistration, &MysqlRegistration, &SqliteRegistration, &FileRegistration]);
    let dialects = Dialects::new(Registry::open(&[folder], &[]));
    let environment = typehop::Environment::isolated("home");
    let locator = Locator::new(connectors, dialects, environment, Default::default(), Default::default());
    let mut source = locator.locate(location, Role::Source, ConnectionSettings::default()).unwrap().open().unwrap();
    let table = source.describe(&TableName::new("item")).unwrap().unwrap();
    let reading = source.mapper().read(&table.columns[1].declared).unwrap();
    let field = Field::new(source.mapper(), "name", reading).unwrap();
    (source, [field])
}

fn names(source: &mut dyn Connector, scan: Scan<'_>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    source.source()?.read(&scan, &mut |batch| {
        for cell in batch.columns[0].cells() {
            let Cell::Text(name) = cell else { panic!("{cell:?}") };
            names.push(name.to_owned());
        }
        Ok(())
    })?;
    Ok(names)
}

fn ids(start: Option<i128>, end: Option<i128>) -> Option<KeyRange<'static>> {
    Some(KeyRange { column: "id", start: start.map(KeyValue::Integer), end: end.map(KeyValue::Integer) })
}

#[test]
fn a_database_filters_and_sorts_a_table_or_a_query() {
    for database in one_of_each() {
        database.sql(ITEMS);
        let sandbox = Sandbox::new();
        let (mut source, fields) = open(&sandbox, database.url());
        let mut read = |scan| names(source.as_mut(), scan).unwrap();
        let table = TableName::new("item");
        for from in [TableOrQuery::Table(&table), TableOrQuery::Query("SELECT id, name FROM item -- all")] {
            let by_id = Scan { order: &["id"], ..Scan::new(from, &fields) };
            assert_eq!(read(Scan { range: ids(None, None), ..by_id }), ["it's less", "two", "five", "ten"]);
            assert_eq!(read(Scan { range: ids(None, Some(5)), ..by_id }), ["it's less", "two"]);
            assert_eq!(read(Scan { range: ids(Some(5), None), ..by_id }), ["five", "ten"]);

            let filter = Some("id = 2 OR id = 10 -- the even ones");
            assert_eq!(read(Scan { filter, ..by_id }), ["two", "ten"]);
            assert_eq!(read(Scan { filter, range: ids(Some(3), Some(11)), ..by_id }), ["ten"]);

            let range =
                KeyRange { column: "name", start: Some(KeyValue::Text("it's less")), end: Some(KeyValue::Text("two")) };
            assert_eq!(read(Scan { range: Some(range), order: &["name"], ..by_id }), ["it's less", "none", "ten"]);
        }
    }
}

#[test]
fn a_file_refuses_what_only_a_database_can_do() {
    let sandbox = Sandbox::new();
    sandbox.write("item.csv", "id,name\n2,two\n1,one\n");
    let (mut source, fields) = open(&sandbox, sandbox.path("item.csv").to_str().unwrap());
    let table = TableName::new("item");
    let plain = Scan::new(TableOrQuery::Table(&table), &fields);
    assert_eq!(names(source.as_mut(), plain).unwrap(), ["two", "one"]);
    for (scan, how) in [
        (Scan { filter: Some("id = 1"), ..plain }, "with a filter"),
        (Scan { range: ids(Some(1), None), ..plain }, "by a range of keys"),
        (Scan { order: &["id"], ..plain }, "in a given order"),
    ] {
        let refusal = names(source.as_mut(), scan).unwrap_err();
        assert_eq!(refusal.message, format!("table item cannot be read {how}: that takes a database"));
    }
}
