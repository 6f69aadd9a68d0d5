//! <https://learn.microsoft.com/en-us/sql/connect/jdbc/building-the-connection-url>
//!
//! SQL Server through Microsoft's own driver.

use typehop_plugin::*;

pub fn dialect() -> Dialect {
    Dialect::new("MSSQLNATIVE", "MS SQL Server (Native)")
        .extends("MSSQL")
        .manual("https://learn.microsoft.com/en-us/sql/t-sql/data-types/data-types-transact-sql")
        .rules(rules())
        .session(Session::new().property("sendTimeAsDatetime", "false"))
        .url(
            Url::new()
                .prefixes(["jdbc:sqlserver:"])
                .derived(|settings| Ok(Address::new(url(settings))))
                .fields([UrlField::required("host")])
                .fields(["port", "database", "instanceName"].map(UrlField::optional))
                .fields([UrlField::optional("usingIntegratedSecurity").one_of(["true", "false"]).defaults_to("false")])
                .driver_class("com.microsoft.sqlserver.jdbc.SQLServerDriver")
                .certificate_host_property("hostNameInCertificate"),
        )
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .bind([]).kind([Kind::Date, Kind::Time, Kind::Timestamp]).named("this driver knows java.time").with(Binding::new())
}

fn url(settings: &Settings) -> String {
    let mut url = format!("jdbc:sqlserver://{}", settings.get("host"));
    match (settings.get("port").parse::<u16>(), settings.get("instanceName")) {
        (Ok(port @ 1..), _) => url += &format!(":{port}"),
        (_, "") => {}
        (_, instance) => url += &format!("\\{instance}"),
    }
    match settings.get("database") {
        "" => {}
        name if name.contains([';', '=', '{', '}']) => url += &format!(";databaseName={{{}}}", name.replace('}', "}}")),
        name => url += &format!(";databaseName={name}"),
    }
    if settings.get("usingIntegratedSecurity").eq_ignore_ascii_case("true") {
        url += ";integratedSecurity=true";
    }
    url
}
