//! A spec from YAML or TOML. Every key is checked, since a misspelt override would otherwise do nothing.

use std::fmt::Display;

use serde_json::Value;
use typehop_findings::{Error, Result};
use typehop_types::Convert;

use super::node::Node;
use super::{ChangePolicy, Fields, Override, Spec, SpecBinding, TypeRule, VERSION, fingerprint};
use crate::OnMisfit;

pub(super) const POLICY: &str = "onIncompatibleSchemaChange";
pub(super) const POLICIES: [(&str, ChangePolicy); 4] = [
    ("abort", ChangePolicy::Abort),
    ("backfill", ChangePolicy::Backfill),
    ("disableBinding", ChangePolicy::DisableBinding),
    ("disableTask", ChangePolicy::DisableTask),
];
pub(super) const ON_REFUSAL: &str = "onRefusal";
pub(super) const ON_MISFIT: &str = "onMisfit";
pub(super) const MISFIT_POLICIES: [(&str, OnMisfit); 4] =
    [("stop", OnMisfit::Stop), ("text", OnMisfit::Text), ("null", OnMisfit::Null), ("reject", OnMisfit::Reject)];
/// What a column and a type may both be given.
const OVERRIDES: [&str; 5] = ["castToString", "DDL", "ignoreStringFormat", "convert", ON_MISFIT];
pub(super) const ALWAYS_DROP: &str = "always_drop_tables_on_backfill";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecFormat {
    Yaml,
    Toml,
}

impl Spec {
    /// From UTF-8, or from UTF-16 with a byte-order mark, which is how PowerShell saves a starting spec.
    pub fn parse(bytes: &[u8], format: SpecFormat) -> Result<Self> {
        let Some(text) = typehop_text::decode(bytes) else {
            return Err(Error::usage("it has bytes that are not UTF-8").hint("save it as UTF-8"));
        };
        let mut document: Value = match format {
            // A column may well be called `no` or `y`.
            SpecFormat::Yaml => serde_saphyr::from_str_with_options(
                &text,
                serde_saphyr::options! { strict_booleans: true, with_snippet: false },
            )
            .map_err(|error| malformed("YAML", &error))?,
            SpecFormat::Toml => toml::from_str(&text).map_err(|error| malformed("TOML", &error))?,
        };
        let mut spec = spec(&Node::root(&document))?;
        document.sort_all_objects();
        spec.fingerprint = fingerprint(&document.to_string());
        Ok(spec)
    }
}

fn malformed(format: &str, cause: &dyn Display) -> Error {
    Error::usage(format!("it is not valid {format}: {}", cause.to_string().trim_end()))
        .hint("mend that line; a spec is TOML if its name ends in .toml, and otherwise YAML")
}

/// Estuary's catalog has its tasks by name, each with its bindings.
fn of_catalog(tasks: &Node) -> Result<Spec> {
    let [name] = tasks.keys()?[..] else {
        return Err(tasks.fault("a spec is one task").hint("put the one that is meant in a file of its own"));
    };
    spec(&tasks.get(name))
}

fn spec(root: &Node) -> Result<Spec> {
    if root.has("materializations") {
        return of_catalog(&root.get("materializations"));
    }
    if let Some(version) = root.get("version").count()?.filter(|version| *version > VERSION) {
        return Err(Error::usage(format!("it is a spec of version {version}, and this release reads up to {VERSION}"))
            .hint("upgrade typehop"));
    }
    root.allow(&["version", "bindings", "otherTables", "types", "fields", POLICY, "endpoint"])?;
    let other_tables = root.get("otherTables").one_of("choice", &[("copy", true), ("skip", false)])?;
    let spec = Spec {
        bindings: root.get("bindings").list()?.iter().map(binding).collect::<Result<_>>()?,
        takes_other_tables: other_tables.unwrap_or(false),
        types: root.get("types").list()?.iter().map(type_rule).collect::<Result<_>>()?,
        fields: fields(&root.get("fields"))?,
        policy: policy(&root.get(POLICY))?.unwrap_or_default(),
        always_drop_tables_on_backfill: always_drops(root.get("endpoint"))?,
        fingerprint: String::new(),
    };
    let needs_no_bindings = other_tables.unwrap_or(!root.get("fields").is_null() || !spec.types.is_empty());
    if spec.bindings.is_empty() && !needs_no_bindings {
        return Err(
            Error::usage("it has no `bindings`").hint("`typehop describe SOURCE --emit-spec` writes a starting point")
        );
    }
    Ok(spec)
}

fn always_drops(mut node: Node) -> Result<bool> {
    for key in ["connector", "config", "advanced", "feature_flags"] {
        node.allow(&[key]).map_err(|error| error.hint("the target and its options are given on the command line"))?;
        node = node.get(key);
    }
    let flags = node.text()?.unwrap_or_default();
    let mut flags = flags.split(',').map(str::trim).filter(|flag| !flag.is_empty()).peekable();
    let is_set = flags.peek().is_some();
    match flags.find(|flag| *flag != ALWAYS_DROP) {
        Some(flag) => {
            Err(node.fault(&format!("unknown flag `{flag}`")).hint(format!("the only flag is `{ALWAYS_DROP}`")))
        }
        None => Ok(is_set),
    }
}

fn binding(node: &Node) -> Result<SpecBinding> {
    node.allow(&["source", "resource", "where", "query", "key", ON_REFUSAL, "backfill", POLICY, "fields"])?;
    let resource = node.get("resource");
    resource.allow(&["table", "schema"])?;
    let table = resource.get("table").text()?;
    let filter = node.sql("where")?;
    let query = node.sql("query")?;
    if filter.is_some() && query.is_some() {
        return Err(node.fault("it has both `where` and `query`").hint("put the condition in the query"));
    }
    Ok(SpecBinding {
        source: node.get("source").name()?.or(table.clone()).ok_or_else(|| node.fault("it names no `source` table"))?,
        schema: resource.get("schema").text()?,
        table,
        filter,
        query,
        key: node.get("key").names()?,
        rejects_refused_rows: node.get(ON_REFUSAL).one_of("policy", &[("stop", false), ("reject", true)])?
            == Some(true),
        backfill: node.get("backfill").count()?.unwrap_or(0),
        policy: policy(&node.get(POLICY))?,
        fields: fields(&node.get("fields"))?,
    })
}

fn policy(node: &Node) -> Result<Option<ChangePolicy>> {
    node.one_of("policy", &POLICIES)
}

fn fields(node: &Node) -> Result<Fields> {
    node.allow(&["recommended", "require", "include", "exclude"])?;
    let mut fields = Fields { only_required: node.get("recommended").flag()? == Some(false), ..Fields::default() };
    for required in [node.get("require"), node.get("include")] {
        for column in required.keys()? {
            if fields.require.iter().any(|(name, _)| name == column) {
                return Err(
                    node.fault(&format!("`{column}` is under both `require` and `include`, which are one list"))
                );
            }
            *fields.entry(column) = column_override(&required.get(column))?;
        }
    }
    fields.exclude = node.get("exclude").names()?;
    Ok(fields)
}

fn column_override(node: &Node) -> Result<Override> {
    node.allow(&[&OVERRIDES[..], &["expression", "rename", "nullable"]].concat())?;
    overrides(node)
}

fn type_rule(node: &Node) -> Result<TypeRule> {
    node.allow(&[&["source"], &OVERRIDES[..]].concat())?;
    let source = node.get("source").text()?.ok_or_else(|| node.fault("it names no `source` type"))?;
    Ok(TypeRule { source, given: overrides(node)? })
}

fn overrides(node: &Node) -> Result<Override> {
    // To YAML an unquoted `null` is no word.
    let says_null = node.has(ON_MISFIT) && node.get(ON_MISFIT).is_null();
    Ok(Override {
        cast_to_string: node.get("castToString").flag()?,
        ddl: node.get("DDL").text()?,
        ignore_string_format: node.get("ignoreStringFormat").flag()?,
        convert: node.get("convert").one_of("conversion", &Convert::NAMED)?,
        expression: node.sql("expression")?,
        rename: node.get("rename").text()?,
        on_misfit: node.get(ON_MISFIT).one_of("policy", &MISFIT_POLICIES)?.or(says_null.then_some(OnMisfit::Null)),
        nullable: node.get("nullable").flag()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yaml_and_toml_say_the_same() {
        let yaml = "\u{feff}bindings:\r\n  - source: a\r\n    backfill: 2\r\n    fields: {include: {no: {DDL: TEXT}}, exclude: [y, 2024]}\r\n";
        let toml =
            "[[bindings]]\nbackfill = 2\nsource = 'a'\nfields = { include.no.DDL = 'TEXT', exclude = ['y', 2024] }";
        let spec = Spec::parse(yaml.as_bytes(), SpecFormat::Yaml).unwrap();
        assert_eq!(spec, Spec::parse(toml.as_bytes(), SpecFormat::Toml).unwrap());
        assert_eq!(spec.bindings[0].fields.require[0].0, "no");
        assert_eq!(spec.bindings[0].fields.exclude, ["y", "2024"]);
    }

    #[test]
    fn an_unquoted_null_is_the_policy() {
        let policy = |text: &str, format| Spec::parse(text.as_bytes(), format).unwrap().types[0].given.on_misfit;
        assert_eq!(policy("types: [{source: DATE, onMisfit: null}]", SpecFormat::Yaml), Some(OnMisfit::Null));
        assert_eq!(policy("types = [{source = 'DATE', onMisfit = 'null'}]", SpecFormat::Toml), Some(OnMisfit::Null));
        assert_eq!(policy("types: [{source: DATE, DDL: TEXT}]", SpecFormat::Yaml), None);
    }

    #[test]
    fn a_fault_is_given_its_place_and_a_suggestion() {
        let cases = [
            (
                "bindings: [{source: a, fields: {require: {n: {ddl: X}}}}]",
                "bindings[0].fields.require.n: unknown key `ddl`; did you mean `DDL`?",
            ),
            ("bindings: [{source: a, onIncompatibleSchemaChange: abrot}]", "did you mean `abort`?"),
            ("bindings: [{source: a, backfill: -1}]", "bindings[0].backfill: expected a whole number"),
            ("bindings: [{backfill: 1}]", "bindings[0]: it names no `source`"),
            ("fields: {require: {n: {}}, include: {n: {}}}", "under both"),
            ("version: 2\nnovelty: 1", "upgrade typehop"),
            ("otherTables: skip", "it has no `bindings`"),
            ("otherTables: cpy", "otherTables: unknown choice `cpy`; did you mean `copy`?"),
            ("types: [{onMisfit: null}]", "types[0]: it names no `source` type"),
            ("types: [{source: INT, rename: n}]", "types[0]: unknown key `rename`"),
            ("fields: {require: {n: {convert: unix_millis}}}", "did you mean `unix-millis`?"),
            ("fields: {require: {n: {onMisfit: nul}}}", "did you mean `null`?"),
            ("bindings: [{source: a, where: x, query: y}]", "both `where` and `query`"),
            ("bindings: [{source: a, where: }]", "bindings[0].where: expected SQL, but found null"),
            ("fields: {require: {n: {expression: NULL}}}", "n.expression: expected SQL, but found null"),
            ("bindings: [{source: a, key: id}]", "bindings[0].key: expected a list"),
            ("", "it has no `bindings`"),
        ];
        for (yaml, expected) in cases {
            let error = Spec::parse(yaml.as_bytes(), SpecFormat::Yaml).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
