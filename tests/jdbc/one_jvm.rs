//! A process has one JVM, which serves every environment's drivers.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use typehop::{Control, CopyRequest, Engine, Event};
use typehop_connections::{ConnectionSettings, Locator};
use typehop_connector::{Connector, Connectors, Role};
use typehop_environment::Environment;
use typehop_findings::Result;
use typehop_jdbc_connector::JdbcRegistration;
use typehop_loader::Registry;
use typehop_test_support::{DRIVERS, Sandbox, build_folder, plugins};
use typehop_types::Dialects;

fn locator(sandbox: &Sandbox, drivers: &Path) -> Locator {
    let plugin_folders = [sandbox.path("plugins")];
    plugins::install_bundled(&plugin_folders[0]);
    let dialects = Dialects::new(Registry::open(&plugin_folders, &[]));
    let environment =
        Environment::of_process().with("TYPEHOP_HOME", sandbox.home()).with("HOP_SHARED_JDBC_FOLDERS", drivers);
    Locator::new(Connectors::new(&[&JdbcRegistration]), dialects, environment, Default::default(), Default::default())
}

fn open(locator: &Locator, url: &str) -> Result<Box<dyn Connector>> {
    locator.locate(url, Role::Source, ConnectionSettings::default())?.open()
}

fn value(connector: &mut Box<dyn Connector>, sql: &str) -> String {
    connector.sql_session().unwrap().query(sql).unwrap().concat().remove(0).unwrap()
}

#[test]
fn a_driver_that_arrives_while_the_jvm_runs_is_used_at_once() {
    let sandbox = Sandbox::new();
    let locator = locator(&sandbox, &sandbox.path("jdbc"));
    let add = |prefix: &str| {
        let mut jars = fs::read_dir(&*DRIVERS).unwrap().map(Result::unwrap);
        let jar = jars.find(|jar| jar.file_name().to_string_lossy().starts_with(prefix)).unwrap();
        sandbox.write(Path::new("jdbc").join(jar.file_name()), fs::read(jar.path()).unwrap());
    };
    add("h2-");
    let mut first = open(&locator, "jdbc:h2:mem:").unwrap();
    assert!(open(&locator, "jdbc:hsqldb:mem:a").is_err_and(|error| error.message.contains("not installed")));
    add("hsqldb-");
    assert!(open(&locator, "jdbc:hsqldb:mem:a").unwrap().versions().server.starts_with("HSQL"));
    assert_eq!(value(&mut first, "SELECT 1"), "1");
}

#[test]
fn two_environments_use_their_own_versions_of_a_driver_at_once() {
    const OLDER: &str = "2.2.224";
    let sandbox = Sandbox::new();
    let folder = build_folder().join("jdbc-older-driver");
    let target = folder.to_str().unwrap();
    sandbox
        .run(&["driver", "install", "h2", "--driver-version", OLDER, "--accept-license", "--target", target])
        .succeeds();
    let with_older = locator(&sandbox, &folder);
    let other_sandbox = Sandbox::new();
    let with_usual = locator(&other_sandbox, &DRIVERS);

    // It fails unless Java is running already, and spoils nothing for the others.
    let environment = with_older.environment.clone().with("JAVA_HOME", sandbox.path("no-java"));
    let mut without_java = with_older.clone();
    without_java.environment = environment;
    _ = open(&without_java, "jdbc:h2:mem:");

    let mut older = open(&with_older, "jdbc:h2:mem:shop").unwrap();
    let mut usual = open(&with_usual, "jdbc:h2:mem:shop").unwrap();
    assert_eq!(value(&mut older, "SELECT H2VERSION()"), OLDER);
    assert_ne!(value(&mut usual, "SELECT H2VERSION()"), OLDER);
}

fn engine_with(sandbox: &Sandbox, drivers: &Path) -> Engine {
    Engine::new(Environment::of_process().with("TYPEHOP_HOME", sandbox.home()).with("HOP_SHARED_JDBC_FOLDERS", drivers))
}

#[test]
fn a_file_that_one_copy_of_a_driver_has_open_is_refused_to_another() {
    let sandbox = Sandbox::with_drivers();
    let own_drivers = sandbox.path("jdbc");
    for jar in fs::read_dir(&*DRIVERS).unwrap().map(Result::unwrap) {
        if jar.file_name().to_string_lossy().starts_with("duckdb") {
            sandbox.write(own_drivers.join(jar.file_name()), fs::read(jar.path()).unwrap());
        }
    }
    let target = sandbox.path("both.duckdb").display().to_string();
    let request = |table: &str| {
        let source = sandbox.write(format!("{table}.csv"), "n\n1\n");
        CopyRequest::new(source.display().to_string(), &target)
    };
    let (first, second) = (request("first"), request("second"));
    let other_engine = engine_with(&sandbox, &own_drivers);

    let (tell, meanwhile) = mpsc::channel();
    let control = Control::new().on_event({
        let (other_engine, second) = (other_engine.clone(), second.clone());
        move |event| {
            if matches!(event, Event::Planned { .. }) {
                tell.send(other_engine.copy(&second, &Control::new()).error).unwrap();
            }
        }
    });
    engine_with(&sandbox, &DRIVERS).copy(&first, &control).into_result().unwrap();
    assert!(meanwhile.recv().unwrap().unwrap().message.contains("another copy of its driver"));

    other_engine.copy(&second, &Control::new()).into_result().unwrap();
    let tables = "SELECT table_name FROM information_schema.tables ORDER BY 1";
    assert_eq!(crate::lines(&sandbox, &target, tables), ["first", "second"]);
}

#[test]
fn derby_lets_go_of_its_folder_when_a_call_is_over() {
    let sandbox = Sandbox::with_drivers();
    let engine = engine_with(&sandbox, &DRIVERS);
    let source = sandbox.write("t.csv", "n\n7\n").display().to_string();
    let url = format!("jdbc:derby:{}", sandbox.path("db").display());
    let request = CopyRequest { verify: true, ..CopyRequest::new(source, format!("{url};create=true")) };
    for _ in 0..2 {
        engine.copy(&request, &Control::new()).into_result().unwrap();
        assert_eq!(crate::lines(&sandbox, &url, r#"SELECT * FROM "t""#), ["7"]);
        fs::remove_dir_all(sandbox.path("db")).unwrap();
    }
}
