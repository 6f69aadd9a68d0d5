//! Checks the templates and words of a declaration as it loads, with no look at other plugins.

mod flaw;
mod placeholders;
mod spellings;
mod template;
mod words;

use std::fmt::Display;

pub use flaw::Flaw;
use placeholders::{BINDING_SQL, LIMIT_QUERY, PLAIN_SQL};
pub use placeholders::{COLUMN_TYPE, TEMPLATE_KEYS, TemplateKey};
use serde::Serialize;
use serde_json::Value;
pub use spellings::{Habit, Operation};
use typehop_findings::Error;
use typehop_plugin::{BindRule, Dialect, Native, Plugin, Syntax, Url, ValueType, WriteRule};

/// The fatal ones come first.
pub(crate) fn flaws(plugin: &Plugin) -> Vec<Flaw> {
    let mut all = Flaws::default();
    for dialect in &plugin.dialects {
        all.add(format_args!("dialect {}", dialect.id), Flaws::of_dialect(dialect).0);
    }
    for value_type in &plugin.value_types {
        all.add(format_args!("value type {}", value_type.name), Flaws::of_value_type(value_type).0);
    }
    let mut rules = Flaws::of_types(&plugin.natives, &plugin.write, &plugin.bind);
    rules.check_syntax(&plugin.syntax);
    all.add("[rules]", rules.0);
    all.0.sort_by_key(|flaw| !flaw.is_fatal);
    all.0
}

/// For a query whose placeholders turn on what its dialect inherits. One that is wrong would find nothing, and say
/// nothing, so every doubt is an error.
pub fn check_placeholders(template: &str, takes: &'static [&'static str]) -> Result<(), Error> {
    let key = placeholders::key("", takes, &[]);
    let mut flaws = template::check(template, &key).into_iter().map(|flaw| flaw.error);
    flaws.next().or_else(|| template::in_a_string(template, &key)).map_or(Ok(()), Err)
}

#[derive(Default)]
struct Flaws(Vec<Flaw>);

impl Flaws {
    fn add(&mut self, place: impl Display, flaws: impl IntoIterator<Item = Flaw>) {
        self.0.extend(flaws.into_iter().map(|flaw| flaw.within(&place)));
    }

    fn of_dialect(dialect: &Dialect) -> Self {
        let mut flaws = Self::of_types(&dialect.natives, &dialect.write, &dialect.bind);
        flaws.check_syntax(&dialect.syntax);
        flaws.check_url(&dialect.url);
        flaws.check_templates("session", &dialect.session);
        let text_sql = dialect.session.adbc.iter().flat_map(|adbc| &adbc.text_sql);
        flaws.add("session.adbc.text_sql", text_sql.flat_map(|sql| of_binding(sql)));
        flaws
    }

    fn of_value_type(value_type: &ValueType) -> Self {
        let mut flaws = Self::default();
        flaws.add("column_type", value_type.column_type.iter().flat_map(|text| template::check(text, &COLUMN_TYPE)));
        for storage in &value_type.storage {
            let stored = Self::of_types(&storage.natives, &storage.write, &storage.bind);
            flaws.add(format_args!("storage in {}", storage.dialect), stored.0);
        }
        flaws
    }

    fn of_types(natives: &[Native], write: &[WriteRule], bind: &[BindRule]) -> Self {
        let mut flaws = Self::default();
        for Native { name, since, needs, limits_known_if, likely, .. } in natives {
            let queries = limits_known_if.values().flat_map(|sql| template::check(sql, &LIMIT_QUERY));
            flaws.add(format_args!("the type {name}: limits_known_if"), queries);
            flaws.add(format_args!("the type {name}: since"), since.as_deref().and_then(words::version));
            flaws.add(format_args!("the type {name}: likely"), likely.iter().flat_map(|it| of_binding(&it.unless)));
            let statements = needs.iter().flat_map(|needs| needs.possible_if.iter().chain([&needs.statement]));
            flaws.add(
                format_args!("the type {name}: needs"),
                statements.flat_map(|sql| template::check(sql, &PLAIN_SQL)),
            );
        }
        for (number, rule) in (1..).zip(write) {
            let answers =
                rule.column_type.iter().map(|text| ("as", text)).chain(rule.or.iter().map(|text| ("or", text)));
            for (key, text) in answers {
                flaws.add(format_args!("write rule {number}: {key}"), template::check(text, &COLUMN_TYPE));
            }
        }
        for (number, rule) in (1..).zip(bind) {
            let Some(with) = &rule.with else { continue };
            for (key, sql) in [("read_sql", &with.read_sql), ("write_sql", &with.write_sql)] {
                flaws.add(format_args!("bind rule {number}: {key}"), sql.iter().flat_map(|sql| of_binding(sql)));
            }
        }
        flaws
    }

    fn check_syntax(&mut self, syntax: &Syntax) {
        self.add("syntax.grammar", words::grammar(syntax.get_grammar()));
        self.add("syntax.on_delete", words::actions(syntax.get_on_delete()));
        self.add("syntax.on_update", words::actions(syntax.get_on_update()));
        self.add("syntax.expressions", spellings::check(syntax.get_expressions()));
        self.check_templates("syntax", syntax);
    }

    fn check_url(&mut self, url: &Url) {
        self.add("url.prefixes", url.prefixes.iter().filter_map(|prefix| words::url_prefix(prefix)));
        self.add("url.patterns", url.patterns.iter().flat_map(|pattern| words::url_pattern(pattern, &url.fields)));
    }

    /// Checks the keys of [`TEMPLATE_KEYS`] that lie in the dialect's table of this name.
    fn check_templates(&mut self, name: &str, table: &impl Serialize) {
        let table = serde_json::to_value(table).unwrap_or_default();
        for key in TEMPLATE_KEYS {
            let Some(path) = key.path.strip_prefix(name).and_then(|path| path.strip_prefix('.')) else { continue };
            let given = path.split('.').fold(&table, |table, part| &table[part]);
            let templates = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
            self.add(key.path, templates.iter().filter_map(Value::as_str).flat_map(|text| template::check(text, key)));
        }
    }
}

fn of_binding(sql: &str) -> Vec<Flaw> {
    let mut flaws = template::check(sql, &BINDING_SQL);
    if flaws.is_empty() && !sql.contains("{}") {
        flaws.push(Flaw::doubt(Error::failed("its SQL leaves the value out").hint("put `{}` where that goes")));
    }
    flaws
}
