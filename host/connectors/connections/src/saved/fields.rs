//! The fields that a dialect's saved connections have.

use serde::Serialize;
use typehop_connector::is_secret;
use typehop_findings::{Error, Result};
use typehop_plugin::{Context, UrlField};
use typehop_types::Dialects;

use crate::hop::field_name;

/// What a connection of one type is made from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionFields {
    /// The dialect's id.
    #[serde(rename = "type")]
    pub database_type: String,
    /// Those of its URL, and then the login.
    pub fields: Vec<ConnectionField>,
}

/// One of the `fields` of a connection to save.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionField {
    /// Hop's name for it, such as `hostname`.
    pub name: String,
    /// Whether every connection needs it, unless it is given a whole URL.
    pub required: bool,
    /// Whether it is stored obscured, and never shown.
    pub secret: bool,
    /// What it is when it is left out.
    pub default: Option<String>,
    /// Its values, if it takes only some.
    pub choices: Vec<String>,
}

pub fn fields(dialects: &Dialects, dialect: &str) -> Result<ConnectionFields> {
    let lineage = dialects.lineage(dialect)?;
    if dialects.mapper(dialect, Context::default())?.syntax().get_is_file_format() {
        return Err(Error::usage(format!("{} is a file format, which has no connections", lineage.id()))
            .hint("give a file's path as the source or the target"));
    }
    let login = ["username", "password"].map(UrlField::optional);
    let field = |field: UrlField| {
        let UrlField { name, required, default, choices, .. } = field;
        let usual_port = if name == "port" { lineage.url.default_port } else { None };
        let default = default.or(usual_port.map(|port| port.to_string()));
        let name = field_name(&name).to_owned();
        ConnectionField { required: required && default.is_none(), secret: is_secret(&name), name, default, choices }
    };
    let fields = lineage.url_fields().into_iter().chain(login).map(field).collect();
    Ok(ConnectionFields { database_type: lineage.id().into(), fields })
}
