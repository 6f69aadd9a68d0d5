//! Maven settings that were written for other builds too: profiles, tokens and encrypted passwords.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::operator::Operator;
use typehop_test_support::web::{Reply, Server};

/// An active profile with these properties, and repositories that are each an id and a URL.
fn profile(properties: &str, repositories: &[(&str, &str)]) -> String {
    let repository = |(id, url): &(&str, &str)| format!("<repository><id>{id}</id><url>{url}</url></repository>");
    format!(
        "<profiles><profile><id>p</id><properties>{properties}</properties><repositories>{}</repositories></profile>\
         </profiles><activeProfiles><activeProfile>p</activeProfile></activeProfiles>",
        repositories.iter().map(repository).collect::<String>()
    )
}

fn server(body: &str) -> String {
    format!("<servers><server><id>corp</id>{body}</server></servers>")
}

#[test]
fn a_profiles_properties_are_filled_in_and_its_unusable_repositories_are_passed_over() {
    let operator = Operator::new();
    let base = format!("<base>{}</base>", operator.repository.url());
    let unusable = [("bucket", "s3://bucket/maven"), ("later", "${env.LATER_URL}"), ("typo", "${bsae}")];
    operator.set_settings(&profile(&base, &[&unusable[..], &[("central", "${base}")]].concat()));
    operator.driver("install acme").succeeds().says(&["`bucket`", "passed over", "variable LATER_URL", "`bsae`"]);
    assert_eq!(operator.install("acme --force").succeeds().stderr, "");

    // What stands in for the public repository is never passed over for it.
    operator.set_settings(&profile("", &[("central", "${env.LATER_URL}")]));
    operator.driver("install acme --force").exits(1).says(&["variable LATER_URL"]);
    operator.set_settings("<mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>s3://bucket</url></mirror></mirrors>");
    operator.driver("install acme --force").exits(2).says(&["mirror `m`"]);
    operator.install("acme --force").succeeds();
    assert!(operator.elsewhere.requests().is_empty());
}

#[test]
fn a_token_goes_only_to_its_own_server() {
    let mut operator = Operator::new();
    let storage = Server::http(&operator.repository, |_| Reply::File);
    let to = storage.url.clone();
    let private = Server::http(&operator.repository, move |request| match request.header("private-token") {
        Some("t0ken") => Reply::redirect(&format!("{to}{}", &request.target[1..])),
        _ => Reply::status(401),
    });
    operator.set_settings(&server(
        "<configuration><httpHeaders><property><name>Private-Token</name><value>${env.CORP_TOKEN}</value></property>\
         </httpHeaders></configuration>",
    ));
    let corp = format!("corp::{}", private.url);
    operator.install_from(&corp, "acme").exits(1).says(&["server `corp`", "variable CORP_TOKEN, which is not set"]);
    assert!(private.requests().is_empty());
    operator.set("CORP_TOKEN", "t0ken");
    let shown = operator.install_from(&corp, "acme -vv").succeeds().stderr;
    assert!(!shown.contains("t0ken") && !operator.lock_text().contains("t0ken"));
    operator.install_from(&storage.url, "acme --force").succeeds();
    assert!(storage.requests().iter().all(|request| request.header("private-token").is_none()));
}

#[test]
fn a_password_that_maven_encrypted_is_decrypted() {
    // From `mvn --encrypt-master-password` and `mvn --encrypt-password`.
    const MASTER: &str = "{oyA+LaONbtAH8rxq8A/EIC51AdceVa/zNV1pa5I29IQ=}";
    const OTHER_MASTER: &str = "{XsCwuF5EsaUHMpz2DJDB66cviQYRD0F5J5iMj0R/dik=}";
    const PASSWORD: &str = "{dLek08NEEYwHIFdSKtgQXvqUBBukVEHt73R0xjCvlBeKHmg5O16aA96GhxB5UZIV}";
    let operator = Operator::new();
    let login = format!("Basic {}", BASE64_STANDARD.encode("staff:longer than one block"));
    let private = Server::http(&operator.repository, move |request| {
        if request.header("authorization") == Some(&login) { Reply::File } else { Reply::status(401) }
    });
    operator.set_settings(&server(&format!("<username>staff</username><password>since May {PASSWORD}</password>")));
    let secure =
        |file: &str, body: String| operator.write(file, format!("<settingsSecurity>{body}</settingsSecurity>"));
    let install = || operator.install_from(&format!("corp::{}", private.url), "acme --force");

    secure("settings-security.xml", format!("<master>{OTHER_MASTER}</master>"));
    install().exits(1).says(&["was not encrypted with the master password in", "settings-security.xml"]);
    assert!(private.requests().is_empty());
    let moved = secure("stick/security.xml", format!("<master>{MASTER}</master>"));
    secure("settings-security.xml", format!("<relocation>{}</relocation>", moved.display()));
    install().succeeds();
}
