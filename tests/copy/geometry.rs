//! Shapes, between PostGIS, MySQL 9 and MariaDB.

use typehop_test_support::{Database, Mariadb, Mysql, Postgresql, Sandbox, Sqlite};

use crate::{copy, verify, with};

const TYPES: &str =
    "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 1";
const REJECTING: [&str; 5] = ["--mode", "append", "--on-misfit", "reject", "--verify"];

/// Those that only PostGIS holds.
const BEYOND_MYSQL: [&str; 12] = [
    "POINT EMPTY",
    "SRID=4326;MULTIPOINT(EMPTY, 1 2)",
    "POLYGON EMPTY",
    "POINT(1 2 3)",
    "POINTM(1 2 3)",
    "SRID=3857;LINESTRING ZM (1 2 3 4, 5 6 7 8)",
    "GEOMETRYCOLLECTION(CIRCULARSTRING(0 0, 1 1, 2 0))",
    "CURVEPOLYGON(COMPOUNDCURVE(CIRCULARSTRING(0 0, 1 1, 2 0), (2 0, 0 0)))",
    "MULTICURVE((0 0, 1 1), CIRCULARSTRING(0 0, 1 1, 2 0))",
    "MULTISURFACE(((0 0, 4 0, 4 4, 0 0)))",
    "POLYHEDRALSURFACE Z (((0 0 0, 0 1 0, 1 1 0, 0 0 0)))",
    "TIN(((0 0, 0 1, 1 0, 0 0)))",
];

fn postgis(script: &str) -> Postgresql {
    with(&format!("CREATE EXTENSION postgis; {script}"))
}

fn rows(shapes: &[&str]) -> String {
    shapes.iter().zip(1..).map(|(shape, id)| format!("({id}, '{shape}')")).collect::<Vec<_>>().join(", ")
}

#[test]
fn shapes_go_to_mysql_or_mariadb_and_back_with_their_srid() {
    let source = postgis(
        "CREATE TABLE t (id int PRIMARY KEY, place geometry(Point,4326), area geometry(MultiPolygon,3857), other geometry);
         INSERT INTO t VALUES (1, 'SRID=4326;POINT(174.7633 -36.8485)',
             'SRID=3857;MULTIPOLYGON(((0 0, 4 0, 4 4, 0 0), (2 1, 3 1, 3 2, 2 1)))', 'SRID=900913;LINESTRING(0.1 1e-300, -0 4)'),
           (2, NULL, NULL, 'GEOMETRYCOLLECTION(MULTIPOINT(1 2, 3 4), GEOMETRYCOLLECTION EMPTY)'),
           (3, NULL, NULL, (SELECT ST_MakeLine(ST_Point(n / 7.0, n)) FROM generate_series(1, 100000) n))",
    );
    let middles: [Box<dyn Database>; 2] = [Box::new(Mysql::new()), Box::new(Mariadb::new())];
    for middle in &middles {
        copy(&source, &**middle, &[]).succeeds();
        let seen = "SELECT ST_SRID(place), ST_Area(area), ST_SRID(other) FROM t WHERE id = 1";
        assert_eq!(middle.lines(seen), ["4326|7.5|900913"]);
        verify(&source, &**middle, &[]).succeeds();

        let back = Postgresql::new();
        copy(&**middle, &back, &["--verify"]).succeeds();
        assert_eq!(back.lines(TYPES), ["geometry(Point,4326)", "geometry(MultiPolygon,3857)", "geometry"]);
        assert!(back.sql("TABLE t ORDER BY id") == source.sql("TABLE t ORDER BY id"));
    }
    let [mysql, maria] = middles;
    assert_eq!(
        mysql.lines("SELECT ST_Longitude(place), ST_Latitude(place) FROM t WHERE id = 1"),
        ["174.7633|-36.8485"]
    );
    maria.sql("UPDATE t SET other = ST_GeomFromWKB(ST_AsWKB(other), 3857) WHERE id = 1");
    verify(&source, &*maria, &[]).exits(4).says(&["other"]);
}

#[test]
fn what_only_postgis_holds_stays_whole_there_and_is_a_misfit_or_text_elsewhere() {
    let shapes = rows(&[&BEYOND_MYSQL[..], &["POINT(1 2)"]].concat());
    let source = postgis(&format!(
        "CREATE TABLE t (id int, g geometry, high geometry(PointZ,4979), far geography(Point));
         INSERT INTO t VALUES {shapes}; UPDATE t SET high = 'SRID=4979;POINT(1 2 3)', far = 'POINT(10 20)'"
    ));
    let twin = Postgresql::new();
    copy(&source, &twin, &["--verify"]).succeeds();
    assert_eq!(twin.lines(TYPES), source.lines(TYPES));
    assert_eq!(twin.sql("TABLE t ORDER BY id"), source.sql("TABLE t ORDER BY id"));

    let target = Mysql::new();
    copy(&source, &target, &[]).exits(4).says(&["cannot hold an empty Point"]);
    copy(&source, &target, &["--on-misfit", "reject", "--verify"]).succeeds();
    let high = source.value("SELECT DISTINCT high FROM t");
    assert_eq!(target.lines("SELECT ST_AsText(g), high, ST_Latitude(far) FROM t"), [format!("POINT(1 2)|{high}|20")]);
}

#[test]
fn well_known_text_and_binary_are_read_as_postgis_reads_them() {
    let good = [
        &BEYOND_MYSQL[..],
        &[
            " point ( 1e3 -.5 ) ",
            "MULTIPOINT((1 2), (3 4))",
            "00000003E93FF000000000000040000000000000004008000000000000",
        ],
    ]
    .concat();
    let bad = [
        "",
        "round",
        "POINT(1)",
        "POINT(1 2) x",
        "POINT(1 2, 3 4)",
        "LINESTRING(1 2)",
        "LINESTRING(1 2, 3 4 5)",
        "POLYGON((0 0, 4 0, 4 4, 0 1))",
        "0101000000",
        "0102000000FFFFFFFF",
        "SRID=1000000;POINT(1 2)",
        "POINT(1 NaN)",
        "CIRCULARSTRING(0 0, 1 1)",
        "COMPOUNDCURVE((0 0, 1 1), (5 5, 6 6))",
        "CURVEPOLYGON(CIRCULARSTRING(0 0, 1 1, 2 0))",
    ];
    let deep = format!("{}POINT(1 2){}", "GEOMETRYCOLLECTION(".repeat(9000), ")".repeat(9000));
    let all = rows(&[&good[..], &bad, &[&deep]].concat());
    let source: Sqlite = with(&format!("CREATE TABLE t (id int, g text); INSERT INTO t VALUES {all}"));
    let target = postgis(&format!(
        "CREATE TABLE t (id int, g geometry); CREATE TABLE own (LIKE t); INSERT INTO own VALUES {}",
        rows(&good)
    ));
    copy(&source, &target, &REJECTING).succeeds();
    assert_eq!(target.sql("TABLE t ORDER BY id"), target.sql("TABLE own ORDER BY id"));
}

#[test]
fn a_shape_that_its_column_would_refuse_or_change_is_a_misfit() {
    let shapes = [
        "POINT(1 2)",
        "SRID=4326;POINT(3 4)",
        "SRID=3857;POINT(1 2)",
        "MULTIPOINT(1 2)",
        "POINT(1 2 3)",
        "POINT(200 2)",
        "0101000000000000000000F03F0000000000000040",
    ];
    let source: Sqlite = with(&format!("CREATE TABLE t (id int, g text); INSERT INTO t VALUES {}", rows(&shapes)));
    let target = postgis("CREATE TABLE t (id int, g geography(Point,4326))");
    copy(&source, &target, &REJECTING).succeeds();
    assert_eq!(
        target.lines("SELECT ST_AsEWKT(g) FROM t ORDER BY id"),
        ["SRID=4326;POINT(1 2)", "SRID=4326;POINT(3 4)"]
    );

    let target: Mysql = with("CREATE TABLE t (id int, g POINT NOT NULL SRID 3857)");
    copy(&source, &target, &REJECTING).succeeds();
    assert_eq!(target.lines("SELECT id FROM t ORDER BY id"), ["1", "3", "6"]);
}

#[test]
fn without_postgis_or_in_a_file_shapes_are_text_that_postgis_reads() {
    let source: Mariadb =
        with("CREATE TABLE t (id int, g POINT); INSERT INTO t VALUES (1, ST_GeomFromText('POINT(1 2)', 4326))");
    let text = "0101000020E6100000000000000000F03F0000000000000040";
    let (sandbox, plain) = (Sandbox::new(), Postgresql::newest());
    copy(&source, &plain, &["--verify"]).succeeds().says(&["g becomes TEXT", "CREATE EXTENSION IF NOT EXISTS postgis"]);
    assert_eq!(plain.value("SELECT g FROM t"), text);
    sandbox.run(&["copy", source.url(), "t.csv", "--query", "SELECT g FROM t", "--verify"]).succeeds();
    assert_eq!(std::fs::read_to_string(sandbox.path("t.csv")).unwrap(), format!("g\n{text}\n"));
}

#[test]
fn a_binary_column_may_have_well_known_binary_or_mysqls_own_bytes() {
    let point = "0101000000000000000000F03F0000000000000040";
    let source: Sqlite = with(&format!(
        "CREATE TABLE t (id int, g blob); INSERT INTO t VALUES (1, x'{point}'), (2, x'E6100000{point}'), (3, x'0102')"
    ));
    let target: Mariadb = with("CREATE TABLE t (id int, g GEOMETRY)");
    copy(&source, &target, &REJECTING).succeeds();
    assert_eq!(target.lines("SELECT ST_AsText(g), ST_SRID(g) FROM t ORDER BY id"), ["POINT(1 2)|0", "POINT(1 2)|4326"]);
    copy(&target, &source, &["--mode", "replace", "--verify"]).succeeds();
    assert_eq!(source.value("SELECT hex(g) FROM t WHERE id = 1"), point);
}

#[test]
fn text_is_in_its_columns_reference_system_and_never_evolves_the_column() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "id,g\n1,POINT(13.4 52.5)\n2,n/a\n3,POINT(200 100)\n");
    let targets: [(Box<dyn Database>, &[&str]); 4] = [
        (Box::new(postgis("CREATE TABLE t (id bigint, g geometry(Point,4326))")), &["1|4326", "3|4326"]),
        (Box::new(postgis("CREATE TABLE t (id bigint, g geography)")), &["1|4326"]),
        (Box::new(with::<Mariadb>("CREATE TABLE t (id bigint, g POINT REF_SYSTEM_ID=4326)")), &["1|4326", "3|4326"]),
        (Box::new(with::<Mysql>("CREATE TABLE t (id bigint, g POINT SRID 4326)")), &["1|4326"]),
    ];
    for (target, held) in targets {
        let run = sandbox.run(&[&["copy", "t.csv", target.url(), "--evolve"], &REJECTING[..]].concat()).succeeds();
        assert!(!run.stderr.contains("table_altered"), "{}", run.stderr);
        assert_eq!(target.lines("SELECT id, ST_SRID(g) FROM t ORDER BY id"), held);
    }
}

#[test]
fn mysql_is_asked_about_an_srid_and_evolution_can_free_one() {
    let source = postgis(
        "CREATE TABLE t (id int PRIMARY KEY, g geometry(Point,4979)); INSERT INTO t VALUES (1, 'SRID=4979;POINT(1 2)')",
    );
    let target = Mysql::new();
    copy(&source, &target, &["--dry-run"]).says(&["keep their srid 4979", "type_unavailable"]);
    copy(&source, &target, &["--verify"]).succeeds();
    assert_eq!(target.value("SELECT hex(left(g, 4)) FROM t"), "73130000");

    let target: Mysql = with("CREATE TABLE t (id int PRIMARY KEY, g POINT SRID 3857 COMMENT 'kept')");
    copy(&source, &target, &["--mode", "append", "--evolve", "--verify"]).succeeds();
    assert!(target.sql("SHOW CREATE TABLE t")[0][1].contains("`g` point DEFAULT NULL COMMENT 'kept'"));
}

#[test]
fn a_table_with_one_of_postgiss_names_or_a_value_that_is_no_shape_fails_no_copy() {
    let source: Mariadb = with(
        "CREATE TABLE geography (id int); CREATE TABLE place (id int); INSERT INTO place VALUES (1);
         ALTER TABLE place ADD g POINT NOT NULL",
    );
    let target = Postgresql::new();
    copy(&source, &target, &["--verify"]).succeeds().says(&["g becomes TEXT", "may be named geometry or geography"]);
    assert_eq!(target.lines("TABLE place"), ["1|"]);
}

#[test]
fn a_dump_keeps_its_columns_srid() {
    let sandbox = Sandbox::new();
    sandbox.write("dump.sql", "CREATE TABLE t (p point NOT NULL /*!80003 SRID 4326 */, v vector(3) DEFAULT NULL);");
    let script = sandbox.run(&["ddl", "dump.sql", "--from", "mysql", "--to", "postgresql"]).succeeds();
    script.prints(&["CREATE EXTENSION IF NOT EXISTS postgis", "p GEOMETRY(Point,4326) NOT NULL", "v VECTOR(3)"]);
}
