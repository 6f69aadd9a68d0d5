//! A source or a target of each kind, in a sandbox of its own.

use std::fs;
use std::path::Path;

use typehop_test_support::{Database, Embedded, Mariadb, Postgresql, Sandbox, Sqlite};

use super::cases::Kind;
use crate::with;

const TABLE: &str =
    "CREATE TABLE people (id int PRIMARY KEY, ssn varchar(11), Paid boolean, seen timestamp NULL, since date)";
const ROWS: &str = "INSERT INTO people VALUES (1, 'a-1', true, '2024-01-02 03:04:05.5', '2024-01-02')";
/// Each column is read otherwise under some flag.
const CSV: &str = "id,ssn,Paid,seen,since,größe,score,amount,born
1,a-1,true,2024-01-02 03:04:05.5,2024-01-02,1,NA,\"1,234\",01/02/2024
,,,,,,,,
2,b-2,false,2024-01-03 03:04:05.5,2024-01-03,2,5,\"2,345\",03/04/2024
";
const JSONL: &str = r#"{"id":1,"ssn":"a-1","first":1}
{"id":2,"ssn":"b-2","seen":"2024-01-03 03:04:05.5","since":"2024-01-03","größe":2,"amount":"2,345","born":"03/04/2024"}
"#;

pub struct End {
    pub kind: Kind,
    pub sandbox: Sandbox,
    /// As a command takes it.
    pub argument: String,
    /// The one that its tables are in, if it has any.
    pub schema: String,
    pub database: Option<Box<dyn Database>>,
}

impl End {
    fn new(kind: Kind) -> Self {
        let sandbox = if kind == Kind::Jdbc { Sandbox::with_drivers() } else { Sandbox::new() };
        let mut schema = "public".to_owned();
        let database: Option<Box<dyn Database>> = match kind {
            Kind::Postgresql | Kind::Saved => Some(Box::new(Postgresql::new())),
            Kind::Mariadb => {
                let database = Mariadb::new();
                schema = database.name().into();
                Some(Box::new(database))
            }
            Kind::Sqlite => {
                schema = "main".into();
                Some(Box::new(Sqlite::new()))
            }
            Kind::Jdbc => {
                schema = "PUBLIC".into();
                Some(Box::new(Embedded::h2()))
            }
            Kind::Script => {
                schema = "sales".into();
                None
            }
            _ => None,
        };
        let argument = match (&database, kind) {
            (Some(database), Kind::Saved) => {
                sandbox.run(&["connection", "add", "shop", database.url()]).succeeds();
                "@shop"
            }
            (Some(database), _) => database.url(),
            (_, Kind::Csv) => "people.csv",
            (_, Kind::Jsonl) => "people.jsonl",
            (_, Kind::Parquet) => "people.parquet",
            (_, Kind::Orc) => "people.orc",
            (_, Kind::Folder) => "people/",
            (_, Kind::Script) => "people.sql",
            _ => "-",
        };
        sandbox.write("spec.yaml", "fields:\n  exclude: [ssn]\n");
        Self { kind, sandbox, argument: argument.into(), schema, database }
    }

    /// It has the one table `people`.
    pub fn source(kind: Kind) -> Self {
        let end = Self::new(kind);
        let script = format!("{TABLE}; {ROWS};");
        match (&end.database, kind) {
            (Some(database), _) => _ = database.sql(&script),
            (_, Kind::Csv) => _ = end.sandbox.write(&end.argument, CSV),
            (_, Kind::Folder) => _ = end.sandbox.write("people/part.csv", CSV),
            (_, Kind::Jsonl) => _ = end.sandbox.write(&end.argument, JSONL),
            (_, Kind::Script) => _ = end.sandbox.write(&end.argument, TABLE.replace("people", "sales.people")),
            (_, Kind::Parquet | Kind::Orc) => {
                let rows = with::<Sqlite>(&format!("{script} ALTER TABLE people ADD raw blob DEFAULT x'61'"));
                end.sandbox.run(&["copy", rows.url(), &end.argument]).succeeds();
            }
            _ => {}
        }
        end
    }

    /// It is empty. Beside it are `shop.db`, with `people` and a view that is not carried, and `odd.csv`, with a word
    /// among numbers.
    pub fn target(kind: Kind) -> Self {
        let end = Self::new(kind);
        let shop = with::<Sqlite>(&format!("{TABLE}; {ROWS}; CREATE VIEW payers AS SELECT 1 FROM sqlite_schema"));
        fs::copy(shop.url(), end.sandbox.path("shop.db")).unwrap();
        end.sandbox.write("odd.csv", "id,n\n1,1\n2,many\n");
        end
    }

    pub fn input(&self) -> &'static str {
        if self.kind == Kind::Pipe { CSV } else { "" }
    }

    /// What a target holds, which is then removed.
    pub fn drain(&self) -> String {
        let Some(database) = &self.database else { return drain_files(&self.sandbox.path(&self.argument)) };
        let quote = if self.kind == Kind::Mariadb { '`' } else { '"' };
        let table = |name: &String| {
            let name = format!("{quote}{name}{quote}");
            format!("{name}: {:?}\n", database.lines(&format!("SELECT * FROM {name}; DROP TABLE {name}")))
        };
        database.tables().iter().map(table).collect()
    }
}

/// The names and the contents of a file or a folder, which is then removed.
pub fn drain_files(path: &Path) -> String {
    if let Ok(content) = fs::read(path) {
        fs::remove_file(path).unwrap();
        return format!("{}: {}\n", path.file_name().unwrap().display(), String::from_utf8_lossy(&content));
    }
    let mut paths: Vec<_> = fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| drain_files(path)).collect()
}
