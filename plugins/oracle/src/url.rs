//! The thin driver's URL, which has a form for each way of naming a database, and its properties for TLS.

use typehop_plugin::{Address, Settings, Url, UrlField};

const TCPS_PORT: &str = "2484";

pub fn url() -> Url {
    Url::new()
        .prefixes(["jdbc:oracle:"])
        .derived(|settings| {
            Ok(with_security(Address::new(format!("jdbc:oracle:thin:@{}", database(settings))), settings))
        })
        .fields(fields())
        .driver_class("oracle.jdbc.driver.OracleDriver")
        .default_port(1521)
        .no_options_in_url()
}

fn fields() -> Vec<UrlField> {
    let switch = |name, usual| UrlField::optional(name).one_of(["true", "false"]).defaults_to(usual);
    let forms = ["AUTOMATIC", "SID", "SERVICE_NAME", "TNS_ALIAS", "DESCRIPTOR"];
    let mut fields = vec![
        UrlField::optional("host"),
        UrlField::optional("port"),
        UrlField::required("database"),
        UrlField::optional("connectionType").one_of(forms).defaults_to("AUTOMATIC"),
        UrlField::optional("tnsAdmin"),
        switch("useTcps", "false"),
        switch("sslServerDnMatch", "true"),
        UrlField::optional("sslServerCertDn"),
        UrlField::optional("tlsCredentialType").one_of(["NONE", "WALLET", "JKS"]).defaults_to("NONE"),
        UrlField::optional("walletDirectory"),
        UrlField::optional("walletPassword"),
    ];
    for store in ["trustStore", "keyStore"] {
        fields.extend(["File", "Password", "Type"].map(|part| UrlField::optional(format!("{store}{part}"))));
    }
    fields
}

fn database(settings: &Settings) -> String {
    let host = settings.get("host");
    let given = settings.get("database");
    let port = Some(settings.get("port")).filter(|port| !["", "-1"].contains(port));
    let name = given.trim_start_matches(['/', ':']);
    let form = Some(settings.get("connectionType")).filter(|form| !form.is_empty()).unwrap_or("AUTOMATIC");
    let is_automatic = form == "AUTOMATIC";
    if matches!(form, "TNS_ALIAS" | "DESCRIPTOR") || is_automatic && host.is_empty() && port.is_none() && name == given
    {
        return given.to_owned();
    }
    if uses_tcps(settings) {
        let is_service = form == "SERVICE_NAME" || is_automatic && given.starts_with('/');
        let key = if is_service { "service_name" } else { "sid" };
        let port = port.unwrap_or(TCPS_PORT);
        return format!(
            "(description=(address=(protocol=tcps)(host={host})(port={port}))(connect_data=({key}={name})))"
        );
    }
    let port = port.unwrap_or("1521");
    match form {
        "SERVICE_NAME" => format!("//{host}:{port}/{name}"),
        _ if is_automatic && name != given => format!("{host}:{port}{given}"),
        _ => format!("{host}:{port}:{name}"),
    }
}

fn uses_tcps(settings: &Settings) -> bool {
    settings.get("useTcps").eq_ignore_ascii_case("true")
}

/// The host fills in each `{field}`, so passwords are not seen here.
fn with_security(address: Address, settings: &Settings) -> Address {
    let mut address = address.property("oracle.net.tns_admin", "{tnsAdmin}");
    let credentials = settings.get("tlsCredentialType");
    if uses_tcps(settings) || matches!(credentials, "WALLET" | "JKS") {
        let matches_name = !settings.get("sslServerDnMatch").eq_ignore_ascii_case("false");
        address = address
            .property("oracle.net.ssl_server_dn_match", matches_name.to_string())
            .property("oracle.net.ssl_server_cert_dn", "{sslServerCertDn}");
    }
    match credentials {
        "WALLET" if !settings.get("walletDirectory").is_empty() => {
            let wallet = format!("(SOURCE=(METHOD=FILE)(METHOD_DATA=(DIRECTORY={})))", settings.get("walletDirectory"));
            address
                .property("oracle.net.wallet_location", wallet)
                .property("oracle.net.wallet_password", "{walletPassword}")
        }
        "JKS" => ["trustStore", "keyStore"].into_iter().fold(address, |address, store| {
            address
                .property(format!("javax.net.ssl.{store}"), format!("{{{store}File}}"))
                .property(format!("javax.net.ssl.{store}Password"), format!("{{{store}Password}}"))
                .property(format!("javax.net.ssl.{store}Type"), format!("{{{store}Type}}"))
        }),
        _ => address,
    }
}
