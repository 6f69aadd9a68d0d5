//! `copy --mode upsert`.

use typehop_test_support::{Database, Postgresql, Sandbox};

use super::counts;
use crate::{copy, one_of_each, with};

#[test]
fn rows_are_merged_by_key_and_none_is_deleted() {
    for target in one_of_each() {
        let source: Postgresql = with(
            "CREATE TABLE t (a int, b varchar(5), n int, PRIMARY KEY (a, b));
             INSERT INTO t VALUES (1, 'x', 1), (1, 'y', 2), (5, 'x', 3)",
        );
        target.sql(
            "CREATE TABLE t (a int, b varchar(5), n int, own int DEFAULT 0, PRIMARY KEY (a, b));
             INSERT INTO t VALUES (1, 'x', 1, 7), (1, 'y', 0, 8), (3, 'z', 0, 9), (9, 'z', 0, 9)",
        );
        assert_eq!(
            counts(&copy(&source, &*target, &["--mode", "upsert", "--verify", "--json"]).succeeds().json()),
            [1, 1, 0]
        );
        assert_eq!(
            target.lines("SELECT * FROM t ORDER BY 1, 2"),
            ["1|x|1|7", "1|y|2|8", "3|z|0|9", "5|x|3|0", "9|z|0|9"]
        );
    }
}

#[test]
fn a_key_that_is_missing_or_repeats_is_refused() {
    let sandbox = Sandbox::new();
    let (keyed, keyless): (Postgresql, Postgresql) =
        (with("CREATE TABLE t (id int PRIMARY KEY, n int)"), with("CREATE TABLE t (id int, n int)"));
    sandbox.write("t.csv", "id,n\n1,1\n1,2\n");
    let upsert = |target: &Postgresql| sandbox.run(&["copy", "t.csv", target.url(), "--mode", "upsert"]);
    upsert(&keyed).exits(4).says(&["2 rows of t in the source have id = 1"]);
    upsert(&keyless).exits(2).says(&["key"]);
    assert_eq!(keyed.value("SELECT count(*) FROM t"), "0");
}
