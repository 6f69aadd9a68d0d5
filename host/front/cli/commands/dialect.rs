//! `typehop dialect`

use clap::Subcommand;
use typehop::Result;
use typehop::dialects::{DialectDetails, DialectSummary, DialectType, Evidence, Size};
use typehop::types::Description;

use crate::front::Front;
use crate::terminal::output;

#[derive(Subcommand)]
#[command(after_help = "Examples:
  typehop dialect list
  typehop dialect show redshift")]
pub enum Command {
    /// List every dialect, with its parent, its plugin and what it was run on
    #[command(after_help = "Examples:\n  typehop dialect list --json")]
    List,
    /// Show a dialect's types and rules, inherited ones included
    #[command(after_help = "Examples:\n  typehop dialect show redshift")]
    Show {
        /// An id or an alias, as `dialect list` gives them
        dialect: String,
    },
}

pub fn run(front: &Front, command: Command) -> Result<()> {
    match command {
        Command::List => front.print(&front.engine.list_dialects()?, |dialects| {
            output::table(["ID", "NAME", "EXTENDS", "PLUGIN", "ALIASES", "RUN ON"], dialects.iter().cloned().map(row))
        }),
        Command::Show { dialect } => front.print(&front.engine.show_dialect(&dialect)?, print_details),
    }
}

fn row(dialect: DialectSummary) -> [String; 6] {
    let DialectSummary { id, name, extends, plugin, aliases, evidence, .. } = dialect;
    [id, name, extends.unwrap_or_default(), plugin, aliases.join(", "), in_brief(evidence).into()]
}

fn in_brief(evidence: Evidence) -> &'static str {
    match evidence {
        Evidence::Engine => "engine",
        Evidence::Ddl => "engine, DDL only",
        Evidence::Mock => "driver and mock",
        Evidence::Parser => "vendor's parser",
        Evidence::Unconfirmed => "nothing, and unconfirmed",
        _ => "nothing",
    }
}

fn print_details(details: &DialectDetails) -> Result<()> {
    let summary = &details.summary;
    output::line(format_args!("{} ({}), from the plugin `{}`", summary.id, summary.name, summary.plugin))?;
    let ancestors = &details.ancestry[1..];
    let facts = [
        ("extends", (!ancestors.is_empty()).then(|| ancestors.join(", "))),
        ("run on", Some(summary.evidence.words().to_owned())),
        ("manual", summary.manual.clone()),
        ("URL", details.url.clone()),
        ("driver", details.driver_class.clone()),
    ];
    for (label, fact) in facts {
        if let Some(fact) = fact {
            output::line(format_args!("{label:9}{fact}"))?;
        }
    }
    output::line("")?;
    output::table(["TYPE", "LIMIT", "SINCE", "WITH NO SIZE, HOLDS"], details.types.iter().map(type_row))?;
    if !details.rules.is_empty() {
        output::line("")?;
        output::table(["PLUGIN", "RULE"], details.rules.iter().cloned().map(|rule| [rule.plugin, rule.name]))?;
    }
    Ok(())
}

fn type_row(DialectType { native, name, domain, .. }: &DialectType) -> [String; 4] {
    let limit = match (native.size, native.max, native.max_scale) {
        (Size::Digits, Some(precision), Some(scale)) => format!("({precision},{scale})"),
        (_, Some(max), _) => format!("({max})"),
        _ => String::new(),
    };
    [name.clone(), limit, native.since.clone().unwrap_or_default(), Description(domain).to_string()]
}
