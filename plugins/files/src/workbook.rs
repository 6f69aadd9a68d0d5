//! Excel's cells. A sheet declares nothing, so these are also the types that its values are inferred to have.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LIMITS: &str = "https://support.microsoft.com/office/1672b34d-7043-467e-8e27-269d656771c3";

pub fn dialect() -> Dialect {
    let finite = |domain: Domain| domain.without([Nan, Infinity]);
    crate::format("XLSX", "Excel workbooks", LIMITS).natives([
        Native::new("BOOLEAN", Domain::boolean()),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT"]),
        Native::new("BIGINT", Domain::integer(64)),
        Native::new("DECIMAL", finite(Domain::unlimited_decimal())).aliases(["NUMERIC"]).digits(2000, 2000),
        Native::new("REAL", finite(Domain::float(32))),
        Native::new("DOUBLE", finite(Domain::float(64))),
        Native::new("TEXT", Domain::text().length(32_767).unit(Unit::Utf16)).aliases(["STRING"]),
        Native::new("DATE", Domain::date().years(1900, 9999)),
        Native::new("TIME", Domain::time(3)).fraction(3),
        Native::new("TIMESTAMP", Domain::timestamp(3).years(1900, 9999)).fraction(3),
        Native::new("JSON", Domain::json()).read_only(),
        Native::new("UUID", Domain::uuid()).read_only(),
    ])
}
