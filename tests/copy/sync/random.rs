//! Both sides change at random, the source while it is read, and runs are killed. Each sync that finishes must leave
//! the target as the source was after one of its transactions.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use fastrand::Rng;
use typehop_test_support::{Database, Mariadb, Postgresql, Sqlite};

use crate::route;

const ROUNDS: usize = 4;
const CUSTOMERS: u32 = 200;
/// Enough for ranges of keys to be drawn.
const ORDERS: u32 = 11_000;
const TABLES: [&str; 6] = ["clock", "customers", "orders", "parts", "tags", "visits"];

fn first_state() -> String {
    let values = |rows: u32, row: &dyn Fn(u32) -> String| Vec::from_iter((1..=rows).map(row)).join(", ");
    format!(
        "CREATE TABLE clock (n int NOT NULL);
         CREATE TABLE customers (id int PRIMARY KEY, seat int NOT NULL UNIQUE, boss int, name varchar(30),
           FOREIGN KEY (boss) REFERENCES customers (id));
         CREATE TABLE orders (id bigint PRIMARY KEY, customer int NOT NULL, note varchar(30), amount int NOT NULL,
           FOREIGN KEY (customer) REFERENCES customers (id));
         CREATE TABLE parts (kind varchar(10) NOT NULL, place int NOT NULL, stock int, PRIMARY KEY (kind, place));
         CREATE TABLE tags (name varchar(30) NOT NULL PRIMARY KEY, uses int);
         CREATE TABLE visits (hour_of_day int, page varchar(10));
         INSERT INTO clock VALUES (0); INSERT INTO customers VALUES {}; INSERT INTO orders VALUES {};
         INSERT INTO parts VALUES {}; INSERT INTO tags VALUES {}; INSERT INTO visits VALUES {};",
        values(CUSTOMERS, &|n| format!("({n}, {n}, NULL, 'name {n}')")),
        values(ORDERS, &|n| format!("({}, {}, 'note {n}', {n})", n * 3, n % CUSTOMERS + 1)),
        values(90, &|n| format!("('k{}', {n}, {n})", n % 3)),
        values(90, &|n| format!("('tag{n}', {n})")),
        values(90, &|n| format!("({}, {})", n % 7, ["NULL", "'a'", "'b'"][n as usize % 3])),
    )
}

/// Statements that mean the same on each database, and keep every constraint. `fresh` is in no row yet.
fn change(random: &mut Rng, fresh: u32) -> String {
    let [customer, other] = [(); 2].map(|()| random.u32(2..=CUSTOMERS));
    let (order, small) = (random.u32(1..=ORDERS) * 3, random.u32(1..=90));
    let text = ["NULL", "''", "'é'", "'É'", "'x'", "'x '", "'it''s'"][random.usize(..7)];
    match random.u8(..12) {
        0 => format!("UPDATE orders SET amount = {fresh}, note = {text} WHERE id = {order}"),
        1 => format!("DELETE FROM orders WHERE id BETWEEN {order} AND {order} + 20"),
        2 => format!("INSERT INTO orders VALUES ({fresh} * 3 + 1, 1, {text}, 0), (-{fresh}, 1, {text}, 1)"),
        3 => format!("UPDATE orders SET id = {fresh} * 3 + 2 WHERE id = {order}"),
        // Two unique values swap places.
        4 => format!(
            "UPDATE customers SET seat = -seat WHERE seat IN ({customer}, {other});
             UPDATE customers SET seat = {customer} + {other} + seat WHERE seat < 0"
        ),
        // A new parent takes the children of one that goes.
        5 => format!(
            "INSERT INTO customers VALUES ({fresh}, {fresh}, 1, {text});
             UPDATE orders SET customer = {fresh} WHERE customer = {customer};
             UPDATE customers SET boss = {fresh} WHERE boss = {customer} OR id = {other};
             DELETE FROM customers WHERE id = {customer}"
        ),
        6 => format!("UPDATE customers SET name = {text} WHERE id = {customer}"),
        7 => format!("UPDATE parts SET place = {fresh}, stock = NULL WHERE place = {small}"),
        8 => {
            format!("UPDATE tags SET name = 'TAG{small}', uses = {fresh} WHERE uses = {small} AND name = 'tag{small}'")
        }
        9 => format!("UPDATE tags SET uses = -1 WHERE uses = {small}"),
        10 => format!("INSERT INTO visits VALUES ({small} % 7, 'a'), (NULL, {text})"),
        _ => format!("DELETE FROM visits WHERE hour_of_day = {small} % 7 AND page IS NULL"),
    }
}

fn changes(random: &mut Rng, first_fresh: u32) -> String {
    Vec::from_iter((0..5).map(|at| change(random, first_fresh + at))).join(";\n")
}

fn transaction(seed: u64, number: u32) -> String {
    let changes = changes(&mut Rng::with_seed(seed << 32 | u64::from(number)), 20_000 + number * 5);
    format!("BEGIN; {changes}; UPDATE clock SET n = {number}; COMMIT;")
}

#[track_caller]
fn assert_equal(model: &Sqlite, target: &dyn Database, what: &str) {
    for table in TABLES {
        let [mut expected, mut found] = [model, target].map(|it| it.lines(&format!("SELECT * FROM {table}")));
        expected.sort();
        found.sort();
        let first = expected.iter().zip(&found).find(|(one, other)| one != other);
        assert_eq!((first, expected.len()), (None, found.len()), "{table} of {what}");
    }
}

struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

fn stays_equal(source: &dyn Database, target: &dyn Database, seed: u64) {
    let (model, sandbox, mut random) = (Sqlite::new(), route::sandbox(), Rng::with_seed(seed));
    [&model, source].into_iter().for_each(|database| _ = database.sql(&first_state()));
    let (from, to, is_over) = (route::url(source), route::url(target), AtomicBool::new(false));
    let (mut replayed, mut took) = (0, None);
    for round in 0..ROUNDS {
        let command = ["sync", &from, &to, "--jobs", if round % 2 == 0 { "1" } else { "3" }];
        let mut written = source.value("SELECT n FROM clock").parse::<u32>().unwrap();
        is_over.store(false, Ordering::SeqCst);
        thread::scope(|scope| {
            let _stop = StopOnDrop(&is_over);
            scope.spawn(|| {
                // So many leave most of each table as it was.
                for _ in (0..25).take_while(|_| !is_over.load(Ordering::SeqCst)) {
                    written += 1;
                    source.sql(&transaction(seed, written));
                }
            });
            let mut doomed = sandbox.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(took.unwrap_or(std::time::Duration::from_millis(600)).mul_f32(random.f32()));
            doomed.kill().unwrap();
            doomed.wait().unwrap();
            let start = Instant::now();
            sandbox.run(&command).succeeds();
            took = Some(start.elapsed());
        });
        let seen = target.value("SELECT n FROM clock").parse().unwrap();
        (replayed + 1..=seen).for_each(|number| _ = model.sql(&transaction(seed, number)));
        replayed = seen;
        assert_equal(&model, target, &format!("{to} from {from}, in round {round}"));
        target.sql(&changes(&mut random, 900_000 + round as u32 * 5));
    }
}

fn database(at: usize) -> Box<dyn Database> {
    match at % 3 {
        0 => Box::new(Postgresql::new()),
        1 => Box::new(Mariadb::new()),
        _ => {
            let sqlite = Sqlite::new();
            // Otherwise its writer would only wait.
            sqlite.sql("PRAGMA journal_mode = WAL");
            Box::new(sqlite)
        }
    }
}

fn stays_equal_from(source: usize) {
    for stride in route::STRIDES {
        stays_equal(&*database(source), &*database(source + stride), (source * 3 + stride) as u64);
    }
}

#[test]
fn a_target_follows_postgresql() {
    stays_equal_from(0);
}

#[test]
fn a_target_follows_mariadb() {
    stays_equal_from(1);
}

#[test]
fn a_target_follows_sqlite() {
    stays_equal_from(2);
}
